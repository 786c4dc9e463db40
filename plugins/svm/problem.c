#include "svm/problem.h"

#include <math.h>

#define NODES_IN_A_LINE (64 / sizeof(struct svm_node))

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

double problem_bytes(size_t n_rows, size_t n_entries) {
    size_t n_nodes = n_rows <= MOST_PRECOMPUTED_ROWS ? matrix_nodes(n_rows) : n_rows;
    return (double)(n_nodes + n_entries) * sizeof(struct svm_node);
}

static bool create_matrix(gridtune_call *call, problem *split) {
    size_t n_rows = split->training.rows.n_rows;
    struct svm_node *nodes =
        call->allocate(call, GRIDTUNE_SPLIT, matrix_nodes(n_rows), sizeof *nodes);
    if (!nodes || !kernel_panel_create(call, GRIDTUNE_SPLIT, &split->training, split->order.rows, 0,
                                       n_rows, KERNEL_DOUBLE, &split->panel))
        return false;
    for (size_t i = 0; i < n_rows; i++) {
        char *shared = (char *)(nodes + i / 2 * matrix_stride(n_rows));
        split->rows.x[i] = (struct svm_node *)(shared + i % 2 * SECOND_ROW_OFFSET);
    }
    double spare = MACHINE_FIT_SHARE * (double)call->memory - problem_bytes(n_rows, 0);
    kernel_cache_plan plan = {.source = &split->training,
                              .n_slots = 1,
                              .widest = split->panel.width,
                              .total_width = split->panel.width,
                              .memory = (size_t)fmax(spare / 2, 0),
                              .many_kernels = !call->kept,
                              .one_pass = true};
    return kernel_cache_create(call, GRIDTUNE_SPLIT, &plan, &split->cache);
}

static bool copy_entries(gridtune_call *call, problem *split) {
    size_t n_rows = split->training.rows.n_rows;
    size_t n_nodes = n_rows;
    for (size_t i = 0; i < n_rows; i++)
        n_nodes += kernel_row_at(&split->training, i).count;
    struct svm_node *node = call->allocate(call, GRIDTUNE_SPLIT, n_nodes, sizeof *node);
    if (!node)
        return false;
    for (size_t i = 0; i < n_rows; i++) {
        row_view row = kernel_row_at(&split->training, split->order.rows[i]);
        split->rows.x[i] = node;
        for (size_t e = 0; e < row.count; e++)
            if (row.entries[e] != 0)
                *node++ = (struct svm_node){.index = (int)row_column(row, e) + 1,
                                            .value = row.entries[e]};
        node++->index = -1;
    }
    return true;
}

static bool create_problem(gridtune_call *call, const gridtune_rows *rows, problem *split) {
    size_t n_rows = rows->n_rows;
    split->training = kernel_training_rows(call, rows);
    if (!machine_order_create(call, rows, &split->order) ||
        !(split->rows.y = call->allocate(call, GRIDTUNE_SPLIT, n_rows, sizeof(double))) ||
        !(split->rows.x = call->allocate(call, GRIDTUNE_SPLIT, n_rows, sizeof *split->rows.x)))
        return false;
    split->rows.l = (int)n_rows;
    for (size_t i = 0; i < n_rows; i++) {
        split->rows.y[i] = rows->y[split->order.rows[i]];
        split->largest_norm =
            fmax(split->largest_norm, kernel_squared_norm(kernel_row_at(&split->training, i)));
    }
    split->precomputed = n_rows <= MOST_PRECOMPUTED_ROWS;
    return split->precomputed ? create_matrix(call, split) : copy_entries(call, split);
}

problem *problem_of_split(gridtune_call *call, const gridtune_rows *rows) {
    problem *split = call->memo(call, GRIDTUNE_SPLIT, sizeof *split);
    return split && (split->rows.x || create_problem(call, rows, split)) ? split : NULL;
}

/* Node 0 holds the row's serial number, from 1. libsvm finds the other nodes by their place. */
static void fill_row(struct svm_node *nodes, size_t serial, const double *values, size_t n_rows) {
    nodes[0].value = (double)serial;
    for (size_t j = 0; j < n_rows; j++)
        nodes[j + 1].value = values[j];
}

void problem_use_kernel(gridtune_call *call, problem *split, const kernel_function *kernel) {
    if (!split->precomputed || (split->filled && kernel_equal(kernel, &split->cache.kernel)))
        return;
    kernel_cache_use(&split->cache, kernel);
    split->cache.call = call;
    size_t n_rows = split->panel.count;
    for (size_t first = 0; first < n_rows; first += KERNEL_BATCH) {
        const void *pieces[KERNEL_BATCH];
        size_t count = smaller(KERNEL_BATCH, n_rows - first);
        kernel_cache_fetch(&split->cache, 0, &split->panel, split->order.rows + first, count,
                           pieces);
        for (size_t r = 0; r < count; r++)
            fill_row(split->rows.x[first + r], first + r + 1, pieces[r], n_rows);
    }
    split->filled = true;
}
