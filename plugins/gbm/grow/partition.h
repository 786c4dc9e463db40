/* Keeps the lists of each leaf's rows while a tree grows: those in the bag, and the others.
 *
 * Both lists are cut into shards, which threads can work on side by side. A leaf has one span in
 * each shard. Read shard after shard, its rows in the bag are in rising order, however many shards
 * there are.
 *
 * While a tree has few leaves, a vector sweep over all rows at each split costs less than lists of
 * the rows out of the bag. Those are then not listed, and each row has its leaf's number. */
#ifndef PLUGINS_GBM_GROW_PARTITION_H
#define PLUGINS_GBM_GROW_PARTITION_H

#include "common/tree/bins.h"
#include "gbm/rows.h"

enum {
    GBM_MAX_SWEPT_LEAVES = 64
};

typedef struct gbm_span {
    uint32_t *rows;
    size_t count;
} gbm_span;

/* One round's division of the rows. */
typedef struct gbm_sample {
    gbm_span bag;    /* rising */
    gbm_span others; /* empty if the partition sweeps */
} gbm_sample;

typedef struct gbm_partition {
    const gbm_row_routines *row_loops;
    size_t n_padded;
    size_t n_shards;
    uint8_t *row_leaves; /* NULL unless it sweeps */
    uint32_t *rows;
    uint32_t *scratch;
    gbm_span *spans; /* for each leaf: `n_shards` in the bag, then as many out of it */
} gbm_partition;

/* A split, as the rows see it. */
typedef struct gbm_row_split {
    const uint8_t *codes; /* every row's bin */
    size_t n_bins;
    uint8_t goes_right[TREE_MAX_BINS];
    size_t left; /* the leaf that is split, which its left child replaces */
    size_t right;
} gbm_row_split;

/* The sums of the derivatives of a leaf's rows in the bag. */
typedef struct gbm_leaf_sums {
    double gradient;
    double hessian;
    size_t n_added; /* of the current span */
} gbm_leaf_sums;

/* Allocates for the call. It sweeps if `sample` does not list all the rows. */
bool gbm_partition_init(gridtune_call *call, gbm_partition *partition, const gbm_sample *sample,
                        size_t n_rows, size_t n_shards, size_t max_leaves);

static inline gbm_span *gbm_spans_of(const gbm_partition *partition, size_t leaf) {
    return partition->spans + leaf * 2 * partition->n_shards;
}

/* The number of the leaf's rows in the bag. */
size_t gbm_partition_count(const gbm_partition *partition, size_t leaf);

/* Puts all of one shard's rows in leaf 0. */
void gbm_partition_start(const gbm_partition *partition, const gbm_sample *sample, size_t shard);

void gbm_partition_split(const gbm_partition *partition, const gbm_row_split *split, size_t shard);

/* The first row of a shard of all the rows, whatever their leaves. */
static inline size_t gbm_shard_start(const gbm_partition *partition, size_t shard) {
    return partition->n_padded / TREE_ROW_PADDING * shard / partition->n_shards * TREE_ROW_PADDING;
}

/* Fills `sums` for leaves `first` to `end` - 1, adding each one's rows in rising order. */
void gbm_partition_sum(const gbm_partition *partition, size_t first, size_t end,
                       const gbm_derivatives *derivatives, gbm_leaf_sums *sums);

/* Adds each leaf's step to the scores of its rows in one shard. That uses up the spans. */
void gbm_partition_add(const gbm_partition *partition, size_t n_leaves, size_t shard,
                       const float *steps, float *scores);

#endif
