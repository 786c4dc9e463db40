/* The state of a tree that is being grown, which only the files of this folder see. */
#ifndef PLUGINS_GBM_GROW_GROWER_H
#define PLUGINS_GBM_GROW_GROWER_H

#include "gbm/grow/grow.h"
#include "gbm/grow/search.h"
#include "gbm/loss.h"

enum {
    GBM_MAX_SHARDS = 16,
    GBM_MIN_SHARED_ROWS = 2048 /* a loop over fewer rows is not worth sharing among threads */
};

typedef struct gbm_leaf {
    uint32_t node;
    gbm_histogram histogram;
    gbm_split_rules rules;
    gbm_bounds step_bounds;
    const gbm_feature_group *group; /* of its best split */
    uint32_t group_bin;
} gbm_leaf;

struct gbm_grower {
    gridtune_call *call;
    size_t n_threads;
    const gbm_context *context;
    const gbm_histogram_routines *histograms;
    const gbm_search_routines *searches;
    const gbm_row_routines *row_loops;
    tree_builder *builder;
    gbm_derivatives derivatives;
    double gradient_size;
    gbm_partition partition;
    gbm_residual *residuals; /* one for each row in the bag, under a robust loss */
    uint8_t *level_right;
    uint8_t *codes; /* the buffer of tree_row_bins */
    uint32_t *columns;
    bool *is_sampled;
    gbm_split *best_splits; /* two for each group */
    /* What the shards but the first add their rows to; unallocated if the groups are many. */
    gbm_histogram shard_histograms[GBM_MAX_SHARDS];
    bin_stats shard_totals[GBM_MAX_SHARDS];
    size_t n_leaves;
    gbm_leaf *leaves;
    double *gains; /* of each leaf's best split */
    gbm_leaf_sums *sums;
    float *steps;

    /* The arguments of the parallel loops. */
    const float *fitted;
    size_t label;
    float *scores;
    gbm_row_split row_split;
    gbm_leaf *searched[2]; /* the first is built from its rows; the second may be NULL */
    bool by_shard;         /* each shard has added its rows already */
};

/* Runs `body` for each shard, of a loop over `n_rows` rows in all. */
static inline void gbm_for_each_shard(gbm_grower *grower, size_t n_rows,
                                      void (*body)(void *data, size_t shard, size_t thread)) {
    work_for(grower->call, n_rows >= GBM_MIN_SHARED_ROWS ? grower->n_threads : 1,
             grower->partition.n_shards, body, grower);
}

static inline size_t gbm_leaf_number(const gbm_grower *grower, const gbm_leaf *leaf) {
    return (size_t)(leaf - grower->leaves);
}

static inline bool gbm_may_split(const gbm_grower *grower, const gbm_leaf *leaf) {
    return leaf && leaf->histogram.n_rows >= 2 * grower->context->settings.min_rows;
}

/* Builds the histogram of `built` and finds the best splits of both leaves. `sibling`, if there
 * is one, starts with their parent's histogram. */
void gbm_find_splits(gbm_grower *grower, gbm_leaf *built, gbm_leaf *sibling);

/* The smaller child's histogram is built, and the larger one's is what remains of the parent's. */
void gbm_find_child_splits(gbm_grower *grower, gbm_leaf *left, gbm_leaf *right);

/* Completes a leaf that has its rows, and its parent's rules. */
void gbm_start_leaf(gbm_grower *grower, gbm_leaf *leaf, uint32_t node, bin_stats total);

/* Fills `steps` for leaves `first` to `end` - 1. */
void gbm_set_steps(const gbm_grower *grower, size_t first, size_t end);

/* Makes a leaf's best split, and finds those of its children. */
void gbm_split_leaf(gbm_grower *grower, gbm_leaf *parent);

#endif
