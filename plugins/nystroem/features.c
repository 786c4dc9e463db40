/* Makes the features a batch of rows at a time, so that the kernel values stay in the cache. */
#include "common/kernel/panel.h"
#include "nystroem/nystroem.h"
#include "nystroem/product.h"

/* Less work than this is done before threads could start. */
#define PARALLEL_PRODUCTS 4e6
/* Cancelling is noticed after this many batches. */
#define BATCHES_AT_ONCE 512

typedef struct transform_job {
    const nystroem_model *model;
    kernel_rows source;
    kernel_panel landmarks;
    nystroem_band *bands;
    size_t n_bands;
    size_t stride;         /* of a batch's kernel values */
    kernel_batch *batches; /* one for each lane */
    matrix_block output;
    size_t first_batch;
} transform_job;

static void compute_kernel(const transform_job *job, kernel_batch *batch) {
    const kernel_panel *panel = &job->landmarks;
    kernel_function kernel = {
        .kind = KERNEL_RADIAL, .precision = KERNEL_DOUBLE, .gamma = job->model->gamma};
    kernel_batch_prepare(batch, KERNEL_DOUBLE);
    for (size_t tile = 0; tile < kernel_panel_n_tiles(panel); tile++)
        kernel_panel_measure(panel, tile, KERNEL_SQUARED_DISTANCE, batch, 0, batch->count,
                             tile * panel->tile);
    const kernel_routines *routines = kernel_routines_for(KERNEL_DOUBLE);
    for (size_t r = 0; r < batch->count; r++)
        routines->apply(&kernel, batch->out[r], panel->width, batch->out[r]);
}

static void transform_batch(void *data, size_t item, size_t lane) {
    const transform_job *job = data;
    kernel_batch *batch = &job->batches[lane];
    size_t first_row = (job->first_batch + item) * KERNEL_BATCH;
    batch->count = smaller(KERNEL_BATCH, job->source.rows.n_rows - first_row);
    for (size_t r = 0; r < batch->count; r++)
        batch->rows[r] = (uint32_t)(first_row + r);
    compute_kernel(job, batch);
    vector_set values = vectors_leading(batch->out[0], job->stride, batch->count);
    matrix_block to = job->output;
    to.entries += first_row * to.stride;
    for (size_t b = 0; b < job->n_bands; b++)
        ISA_SELECT(nystroem_products)->multiply(job->bands[b], values, to);
}

/* Each band stops at the diagonal. */
static bool pack_inverse(gridtune_call *call, transform_job *job) {
    const symmetric_matrix *inverse = &job->model->inverse;
    job->n_bands = (inverse->size + NYSTROEM_BAND - 1) / NYSTROEM_BAND;
    job->bands = call->allocate(call, GRIDTUNE_CALL, job->n_bands, sizeof *job->bands);
    if (!job->bands)
        return false;
    for (size_t b = 0; b < job->n_bands; b++) {
        size_t first = b * NYSTROEM_BAND, end = smaller(first + NYSTROEM_BAND, inverse->size);
        double *entries = call->allocate(call, GRIDTUNE_CALL, end, NYSTROEM_BAND * sizeof *entries);
        if (!entries)
            return false;
        for (size_t j = first; j < end; j++)
            for (size_t k = 0; k <= j; k++)
                entries[k * NYSTROEM_BAND + j - first] = symmetric_row(inverse, j)[k];
        job->bands[b] = (nystroem_band){entries, first, end - first};
    }
    return true;
}

static bool create_batch(gridtune_call *call, const transform_job *job, kernel_batch *batch) {
    size_t height = smaller(KERNEL_BATCH, job->source.rows.n_rows);
    double *values = call->allocate(call, GRIDTUNE_CALL, height, job->stride * sizeof *values);
    if (!values)
        return false;
    for (size_t r = 0; r < height; r++)
        batch->out[r] = values + r * job->stride;
    return kernel_batch_create(call, GRIDTUNE_CALL, &job->source, batch);
}

bool nystroem_transform(gridtune_call *call, const void *model, const gridtune_rows *rows,
                        size_t width, double *output) {
    const nystroem_model *fitted = model;
    size_t count = fitted->inverse.size;
    transform_job job = {.model = fitted,
                         .source = kernel_rows_like(&fitted->landmarks, rows),
                         .output = {.stride = width, .diagonal = ALGEBRA_WHOLE}};
    job.output.entries = output;
    if (!kernel_panel_create(call, GRIDTUNE_CALL, &fitted->landmarks, NULL, 0, count, KERNEL_DOUBLE,
                             &job.landmarks))
        return false;
    if (!pack_inverse(call, &job))
        return false;
    job.stride = algebra_stride(job.landmarks.width);
    double products = (double)rows->n_rows * (double)(count * (count + call->layout->n_columns));
    size_t lanes = products < PARALLEL_PRODUCTS ? 1 : call->lanes;
    job.batches = call->allocate(call, GRIDTUNE_CALL, lanes, sizeof *job.batches);
    if (!job.batches)
        return false;
    for (size_t lane = 0; lane < lanes; lane++)
        if (!create_batch(call, &job, &job.batches[lane]))
            return false;
    size_t n_batches = (rows->n_rows + KERNEL_BATCH - 1) / KERNEL_BATCH;
    for (; job.first_batch < n_batches; job.first_batch += BATCHES_AT_ONCE) {
        if (call->cancelled(call))
            return false;
        work_for(call, lanes, smaller(BATCHES_AT_ONCE, n_batches - job.first_batch),
                 transform_batch, &job);
    }
    return true;
}
