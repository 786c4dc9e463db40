#include "svm/matrix.h"

#include <math.h>
#include <string.h>

/* A smaller matrix is filled before threads could start. */
#define PARALLEL_ROWS 256

#define NODES_IN_A_LINE (CACHE_LINE / sizeof(struct svm_node))

/* libsvm reads the first node of every row for each row of the kernel. An odd number of cache
 * lines between them spreads those nodes over the whole of the processor's cache. */
static size_t matrix_stride(size_t n_rows) {
    return ((n_rows / NODES_IN_A_LINE + 1) | 1) * NODES_IN_A_LINE;
}

/* libsvm reads only the `value` of a precomputed node, so two rows share an array: the values of
 * the second lie where the first one's indices would. */
#define SECOND_ROW_OFFSET offsetof(struct svm_node, value)
_Static_assert(2 * SECOND_ROW_OFFSET == sizeof(struct svm_node), "a value is half of a node");

static size_t matrix_nodes(size_t n_rows) {
    return (n_rows + 1) / 2 * matrix_stride(n_rows) + 1;
}

double matrix_bytes(size_t n_rows) {
    return (double)matrix_nodes(n_rows) * sizeof(struct svm_node);
}

/* The two products cancel, unless the second is added before it is rounded. */
bool matrix_matches_libsvm(void) {
    struct svm_node a[] = {{1, 0.1}, {2, 0.1}, {-1, 0}};
    struct svm_node b[] = {{1, 0.1}, {2, -0.1}, {-1, 0}};
    struct svm_model dot = {.param = {.svm_type = EPSILON_SVR, .kernel_type = LINEAR},
                            .l = 1,
                            .SV = (struct svm_node *[]){a},
                            .sv_coef = (double *[]){(double[]){1}},
                            .rho = (double[]){0}};
    return svm_predict(&dot, b) == 0;
}

bool matrix_create(gridtune_call *call, const kernel_rows *training, const uint32_t *order,
                   size_t spare, struct svm_node **rows, matrix *made) {
    size_t n_rows = training->rows.n_rows;
    *made = (matrix){.order = order, .rows = rows};
    struct svm_node *nodes =
        call->allocate(call, GRIDTUNE_SPLIT, matrix_nodes(n_rows), sizeof *nodes);
    made->norms = call->allocate(call, GRIDTUNE_SPLIT, n_rows, sizeof(double));
    if (!nodes || !made->norms)
        return false;
    if (!kernel_panel_create(call, GRIDTUNE_SPLIT, training, order, 0, n_rows, KERNEL_DOUBLE,
                             &made->panel))
        return false;
    for (size_t i = 0; i < n_rows; i++) {
        char *shared = (char *)(nodes + i / 2 * matrix_stride(n_rows));
        rows[i] = (struct svm_node *)(shared + i % 2 * SECOND_ROW_OFFSET);
        made->norms[i] = kernel_squared_norm(kernel_row_at(training, order[i]));
    }
    kernel_cache_needs needs = {.source = training,
                                .n_panels = 1,
                                .widest = made->panel.width,
                                .total_width = made->panel.width,
                                .memory = spare,
                                .one_pass = call->kept || !kernel_measures_are_costly(training)};
    if (!kernel_cache_create(call, GRIDTUNE_SPLIT, &needs, &made->dots))
        return false;
    kernel_cache_use(&made->dots,
                     &(kernel_function){.kind = KERNEL_LINEAR, .precision = KERNEL_DOUBLE});
    return true;
}

/* The vector exp and tanh can be a few units in the last place from the C library's, which libsvm
 * uses. That matters only half-way between two floats, where a double's last 28 bits are 0. */
static bool may_round_otherwise(double value) {
    const uint64_t slack = 16;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (bits + slack) % (1U << 28) < 2 * slack;
}

static double libsvm_entry(const kernel_function *kernel, double measure) {
    return kernel->kind == KERNEL_RADIAL ? exp(-kernel->gamma * measure)
                                         : tanh(kernel->gamma * measure + kernel->coef0);
}

/* A batch of rows whose dot products are known. */
typedef struct row_batch {
    const matrix *entries;
    size_t first;
    size_t count;
    const void *dots[KERNEL_BATCH];
    double *scratch; /* two rows for each lane */
} row_batch;

/* Node 0 holds the row's serial number, from 1. libsvm finds the other nodes by their place. */
static void fill_row(const matrix *entries, size_t i, const double *dots, double *scratch) {
    const kernel_function *kernel = &entries->kernel;
    size_t count = entries->panel.count;
    const double *measures = dots;
    if (kernel->kind == KERNEL_RADIAL) {
        double own = entries->norms[i];
        for (size_t j = 0; j < count; j++)
            scratch[j] = own + entries->norms[j] - 2 * dots[j];
        measures = scratch;
    }
    double *values = scratch + entries->panel.width;
    kernel_routines_for(KERNEL_DOUBLE)->apply(kernel, measures, entries->panel.width, values);
    bool exact = kernel->kind == KERNEL_LINEAR || kernel->kind == KERNEL_POLYNOMIAL;
    struct svm_node *nodes = entries->rows[i];
    nodes[0].value = (double)(i + 1);
    for (size_t j = 0; j < count; j++)
        nodes[j + 1].value = !exact && may_round_otherwise(values[j])
                                 ? libsvm_entry(kernel, measures[j])
                                 : values[j];
    if (!exact)
        nodes[i + 1].value = libsvm_entry(kernel, measures[i]);
}

/* Two rows that share an array go to one thread. */
static void fill_pair(void *data, size_t pair, size_t lane) {
    const row_batch *work = data;
    double *scratch = work->scratch + 2 * lane * work->entries->panel.width;
    for (size_t r = 2 * pair; r < smaller(2 * pair + 2, work->count); r++)
        fill_row(work->entries, work->first + r, work->dots[r], scratch);
}

bool matrix_fill(gridtune_call *call, matrix *entries, const kernel_function *kernel) {
    if (entries->filled && kernel_equal(kernel, &entries->kernel))
        return true;
    const kernel_panel *panel = &entries->panel;
    row_batch work = {.entries = entries,
                      .scratch = call->allocate(call, GRIDTUNE_CALL, 2 * call->lanes * panel->width,
                                                sizeof(double))};
    if (!work.scratch)
        return false;
    entries->kernel = *kernel;
    entries->dots.call = call;
    for (; work.first < panel->count; work.first += work.count) {
        work.count = smaller(KERNEL_BATCH, panel->count - work.first);
        kernel_cache_fetch(&entries->dots, 0, panel, entries->order + work.first, work.count,
                           work.dots);
        work_for(call, panel->count < PARALLEL_ROWS ? 1 : call->lanes, (work.count + 1) / 2,
                 fill_pair, &work);
    }
    entries->filled = true;
    return true;
}
