#include "glm/design/dense.h"

#include <string.h>

/* Rows that are transposed together. */
#define TRANSPOSED_ROWS 32
/* Rows that are scored together, and are still in the cache for their gradient. */
#define BLOCK_ROWS 1024
/* Columns that are weighted together, for their products with the others. */
#define PANEL_COLUMNS 32
/* Work smaller than this is done before threads could start. */
#define PARALLEL_ENTRIES 500000
#define PARALLEL_PRODUCTS 30000000

/* ---- Using the columns ---- */

static vector_set vectors_of(const glm_design *design, glm_columns columns, size_t first_row) {
    vector_set vectors = *(const vector_set *)design->stored;
    vectors.indices = columns.indices;
    vectors.count = columns.count;
    return vectors_from(vectors, first_row);
}

static void combine(const glm_design *design, glm_columns columns, glm_row_block block,
                    const double *coefficients, double *scores) {
    for (size_t k = 0; k < block.n_scores; k++)
        memset(scores + k * design->stride + block.first, 0, block.length * sizeof *scores);
    ALGEBRA->combine(scores + block.first, design->stride, block.n_scores, coefficients,
                     vectors_of(design, columns, block.first), block.length);
}

static void correlate(const glm_design *design, glm_columns columns, glm_row_block block,
                      const double *vectors, double *products) {
    ALGEBRA->cross((matrix_block){products, columns.count, ALGEBRA_WHOLE}, 1,
                   vectors_leading(vectors + block.first, design->stride, block.n_scores),
                   vectors_of(design, columns, block.first), block.length);
}

typedef struct product {
    const glm_design *design;
    matrix_block to;
    glm_columns a;
    glm_columns b;
    const double *weights;
    size_t n_panels;
    double *scratch;
    size_t scratch_size; /* for each lane */
} product;

/* The last panel of a triangle is the longest, so it goes first. */
static void add_panel(void *data, size_t item, size_t lane) {
    const product *job = data;
    const algebra_routines *routines = ALGEBRA;
    size_t i = (job->n_panels - 1 - item) * PANEL_COLUMNS, length = job->design->length;
    size_t height = smaller(PANEL_COLUMNS, job->a.count - i);
    double *scratch = job->scratch + lane * job->scratch_size;
    matrix_block rows = {job->to.entries + i * job->to.stride, job->to.stride,
                         job->to.diagonal + i};
    glm_columns reached = {job->b.indices, smaller(job->b.count, rows.diagonal + height)};
    for (size_t first = 0; first < length; first += ALGEBRA_PIECE) {
        size_t piece = smaller(ALGEBRA_PIECE, length - first);
        vector_set panel = vectors_leading(scratch, algebra_stride(piece), height);
        for (size_t r = 0; r < height; r++)
            routines->weigh(scratch + r * panel.stride, vectors_of(job->design, job->a, first),
                            i + r, job->weights + first, piece);
        routines->cross(rows, 1, panel, vectors_of(job->design, reached, first), piece);
    }
}

static bool add_products(gridtune_call *call, const glm_design *design, matrix_block to,
                         glm_columns a, glm_columns b, const double *weights) {
    size_t lanes = a.count * b.count >= PARALLEL_PRODUCTS / design->length ? call->lanes : 1;
    product job = {.design = design,
                   .to = to,
                   .a = a,
                   .b = b,
                   .weights = weights,
                   .n_panels = (a.count + PANEL_COLUMNS - 1) / PANEL_COLUMNS,
                   .scratch_size = smaller(a.count, PANEL_COLUMNS) *
                                   algebra_stride(smaller(design->length, ALGEBRA_PIECE))};
    job.scratch = glm_allocate_doubles(call, GRIDTUNE_CALL, lanes * job.scratch_size);
    if (!job.scratch)
        return false;
    work_for(call, lanes, job.n_panels, add_panel, &job);
    call->release(call, job.scratch);
    return true;
}

static glm_relative_cost relative_cost(const glm_design *design, glm_columns columns) {
    (void)design;
    (void)columns;
    return (glm_relative_cost){1, 1};
}

static const glm_storage dense = {.block_rows = BLOCK_ROWS,
                                  .combine = combine,
                                  .correlate = correlate,
                                  .add_products = add_products,
                                  .relative_cost = relative_cost};

/* ---- Making them ---- */

bool glm_source_of(gridtune_call *call, const gridtune_rows *rows, glm_source *source) {
    size_t width = call->layout->n_columns;
    *source = (glm_source){rows->x, rows->n_rows, width, width, rows->weights};
    if (!rows->starts)
        return true;
    double *x = call->allocate(call, GRIDTUNE_SPLIT, rows->n_rows, width * sizeof *x);
    if (!x)
        return false;
    for (size_t i = 0; i < rows->n_rows; i++)
        for (size_t e = rows->starts[i]; e < rows->starts[i + 1]; e++)
            x[i * width + rows->columns[e]] = rows->entries[e];
    source->x = x;
    return true;
}

/* Values are measured from the first row's, lest a large mean swamp the variance. A constant
 * column so has a variance of exactly zero. */
bool glm_compute_moments(gridtune_call *call, glm_design *design, const glm_source *source) {
    if (design->n_columns)
        return true;
    if (!glm_design_init(call, design, source->n_rows, source->width, source->weights))
        return false;
    const algebra_routines *routines = ALGEBRA;
    double *sums = design->center + 1, *squares = design->spread + 1;
    for (size_t i = 1; i < source->n_rows; i++)
        routines->add_moments(sums, squares, design->weights[i], source->x + i * source->stride,
                              source->x, source->width);
    for (size_t j = 0; j < source->width; j++)
        if (!glm_set_moments(call, design, j + 1, source->x[j] + sums[j],
                             squares[j] - sums[j] * sums[j]))
            return false;
    return true;
}

typedef struct fill_job {
    const glm_design *design;
    const glm_source *source;
    void *x;
    bool is_float;
    size_t part_rows;
} fill_job;

ALWAYS_INLINE void put(void *x, bool is_float, size_t at, double value) {
    if (is_float)
        ((float *)x)[at] = (float)value;
    else
        ((double *)x)[at] = value;
}

ALWAYS_INLINE void prefetch(const void *first, size_t n_bytes) {
    for (size_t at = 0; at < n_bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)first + at, 0, 2);
}

/* Neither the rows nor the columns are met in an order that the processor foresees, so with each
 * column a part of the next tile's rows is prefetched, and the column's own next part. */
ALWAYS_INLINE void transpose_rows(const fill_job *job, bool is_float, size_t first, size_t end) {
    const glm_design *design = job->design;
    const double *source = job->source->x;
    size_t source_stride = job->source->stride, size = is_float ? sizeof(float) : sizeof(double);
    bool has_next = end + TRANSPOSED_ROWS <= design->n_rows;
    for (size_t i = first; i < end; i++)
        put(job->x, is_float, i, 1);
    for (size_t j = 1; j < design->n_columns; j++) {
        if (has_next) {
            prefetch(source + end * source_stride + (j - 1) * TRANSPOSED_ROWS,
                     TRANSPOSED_ROWS * sizeof *source);
            prefetch((char *)job->x + (j * design->stride + end) * size, TRANSPOSED_ROWS * size);
        }
        double center = design->center[j], scale = glm_scale_of(design, j);
        for (size_t i = first; i < end; i++)
            put(job->x, is_float, j * design->stride + i,
                (source[i * source_stride + j - 1] - center) * scale);
    }
}

static void fill_part(void *data, size_t part, size_t lane) {
    (void)lane;
    const fill_job *job = data;
    size_t end = smaller((part + 1) * job->part_rows, job->design->n_rows);
    for (size_t first = part * job->part_rows; first < end; first += TRANSPOSED_ROWS) {
        if (job->is_float)
            transpose_rows(job, true, first, smaller(first + TRANSPOSED_ROWS, end));
        else
            transpose_rows(job, false, first, smaller(first + TRANSPOSED_ROWS, end));
    }
}

bool glm_fill_dense(gridtune_call *call, glm_design *design, const glm_source *source,
                    bool may_round) {
    if (design->storage)
        return true;
    if (!glm_compute_moments(call, design, source))
        return false;
    size_t n_entries = design->n_rows * design->n_columns;
    size_t lanes = n_entries >= PARALLEL_ENTRIES ? call->lanes : 1;
    fill_job job = {.design = design,
                    .source = source,
                    .is_float = may_round && n_entries > GLM_SMALL_DESIGN,
                    .part_rows = round_up(design->n_rows / lanes + 1, TRANSPOSED_ROWS)};
    job.x = call->allocate(call, GRIDTUNE_SPLIT, design->n_columns,
                           design->stride * (job.is_float ? sizeof(float) : sizeof(double)));
    vector_set *vectors = call->allocate(call, GRIDTUNE_SPLIT, 1, sizeof *vectors);
    if (!job.x || !vectors)
        return false;
    work_for(call, lanes, lanes, fill_part, &job);
    *vectors = (vector_set){.base = job.x, .is_float = job.is_float, .stride = design->stride};
    design->stored = vectors;
    design->storage = &dense;
    return true;
}

bool glm_is_rounded(const glm_design *design) {
    return design->storage == &dense && ((const vector_set *)design->stored)->is_float;
}

typedef struct pick_job {
    const glm_design *design;
    const vector_set *whole;
    const uint32_t *rows;
    float *x;
} pick_job;

static void pick_column(void *data, size_t j, size_t lane) {
    (void)lane;
    const pick_job *job = data;
    const float *column = (const float *)job->whole->base + j * job->whole->stride;
    for (size_t i = 0; i < job->design->n_rows; i++)
        job->x[j * job->design->stride + i] = column[job->rows[i]];
}

bool glm_pick_dense_rows(gridtune_call *call, glm_design *design, const glm_design *whole,
                         const uint32_t *rows) {
    pick_job job = {.design = design, .whole = whole->stored, .rows = rows};
    job.x = call->allocate(call, GRIDTUNE_GROUP, design->n_columns, design->stride * sizeof *job.x);
    vector_set *vectors = call->allocate(call, GRIDTUNE_GROUP, 1, sizeof *vectors);
    if (!job.x || !vectors)
        return false;
    work_for(call, call->lanes, design->n_columns, pick_column, &job);
    *vectors = (vector_set){.base = job.x, .is_float = true, .stride = design->stride};
    design->stored = vectors;
    design->storage = &dense;
    return true;
}
