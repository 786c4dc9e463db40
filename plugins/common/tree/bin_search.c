#include "common/tree/bin_search.h"

enum {
    TREE_DEPTH = 8,
    /* A block of so many rows by so many features stays in the cache. */
    BLOCK_ROWS = 1024,
    MAX_FEATURES = 16,
    SEARCHES_AT_ONCE = 8, /* since each step of one waits for a load */
    STEPS_PER_VALUE = 2
};

_Static_assert(1 << TREE_DEPTH == TREE_MAX_BINS, "a search ends at a bin");

/* A binary search tree of the cuts between bins. Node i has children 2i and 2i + 1, and the root is
 * node 1. A node holds the highest key that goes left, since keys are quicker to compare. */
typedef struct cut_tree {
    uint64_t cuts[TREE_MAX_BINS];
} cut_tree;

typedef struct search_job {
    const gridtune_rows *rows;
    size_t n_columns;
    tree_bins *const *features;
    size_t n_features;
    size_t n_parts;
} search_job;

/* No number passes the cuts after its last bin, which are infinite. */
static void fill_cuts(const tree_bins *bins, cut_tree *tree) {
    for (unsigned bin = 1; bin < TREE_MAX_BINS; bin++)
        tree->cuts[(TREE_MAX_BINS + bin) >> (__builtin_ctz(bin) + 1)] =
            gt_number_key(bin < bins->n_bins ? tree_bin_threshold(bins, bin - 1, bin) : INFINITY) -
            1;
}

/* A missing value passes every cut, and so gets the last bin. */
ALWAYS_INLINE void search_rows(const cut_tree *tree, tree_bins bins, const double *values,
                               size_t stride, size_t first, size_t count) {
    uint64_t keys[SEARCHES_AT_ONCE];
    size_t nodes[SEARCHES_AT_ONCE];
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        keys[i] = gt_sort_item_of(values[(first + i) * stride], 0).key;
        nodes[i] = 1;
    }
#pragma GCC unroll 8
    for (size_t level = 0; level < TREE_DEPTH; level++)
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            nodes[i] += nodes[i] + (tree->cuts[nodes[i]] < keys[i]);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        size_t bin = smaller(nodes[i] - TREE_MAX_BINS, bins.n_bins - 1);
        bins.codes[first + i] = (uint8_t)bin;
        double x = values[(first + i) * stride];
        if (x < bins.low[bin])
            bins.low[bin] = x;
        if (x > bins.high[bin])
            bins.high[bin] = x;
    }
}

/* Inlined, it would work out the place of the tree at every step. */
__attribute__((noinline)) static void search_block(const search_job *job, const cut_tree *tree,
                                                   tree_bins bins, size_t first, size_t end) {
    const double *values = job->rows->x + bins.column;
    size_t stride = job->n_columns, row = first;
    for (; row + SEARCHES_AT_ONCE <= end; row += SEARCHES_AT_ONCE)
        search_rows(tree, bins, values, stride, row, SEARCHES_AT_ONCE);
    for (; row < end; row++)
        search_rows(tree, bins, values, stride, row, 1);
}

static void search_part(void *data, size_t part, size_t thread) {
    (void)thread;
    const search_job *job = data;
    size_t first = job->n_features * part / job->n_parts;
    size_t count = job->n_features * (part + 1) / job->n_parts - first;
    tree_bins *const *features = job->features + first;
    cut_tree trees[MAX_FEATURES];
    for (size_t f = 0; f < count; f++)
        fill_cuts(features[f], &trees[f]);
    for (size_t row = 0, n_rows = job->rows->n_rows; row < n_rows; row += BLOCK_ROWS)
        for (size_t f = 0; f < count; f++)
            search_block(job, &trees[f], *features[f], row, smaller(row + BLOCK_ROWS, n_rows));
}

void tree_search_bins(gridtune_call *call, const gridtune_rows *rows, tree_bins *const *features,
                      size_t n_features) {
    size_t n_threads = tree_job_threads(call, rows->n_rows * n_features * STEPS_PER_VALUE, 0);
    size_t n_parts = round_up((n_features + MAX_FEATURES - 1) / MAX_FEATURES, n_threads);
    search_job job = {rows, call->layout->n_columns, features, n_features,
                      smaller(n_parts, n_features)};
    work_for(call, n_threads, job.n_parts, search_part, &job);
}
