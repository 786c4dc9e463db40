/* Grows one tree on the gradients, always splitting the leaf with the highest gain, and adds the
 * tree to the rows' scores. */
#ifndef PLUGINS_GBM_GROW_GROW_H
#define PLUGINS_GBM_GROW_GROW_H

#include "gbm/grow/feature_groups.h"
#include "gbm/grow/partition.h"
#include "gbm/rows.h"

/* What all the trees of a fit have in common. */
typedef struct gbm_context {
    gbm_settings settings;
    const gbm_feature_groups *groups;
    gbm_response response;
    /* A weight of 1 for each row, if leaves are measured in rows that have other weights. */
    bin_stats *row_counts;
    int8_t *directions; /* of the monotone constraints, or NULL */
    gbm_sample sample;  /* these two are this round's */
    uint64_t seed;
} gbm_context;

typedef struct gbm_grower gbm_grower;

/* Scratch space for the call, or NULL. With `n_threads` above 1, gbm_grow starts parallel loops
 * through the call, so it must run on the calling thread. */
gbm_grower *gbm_grower_new(gridtune_call *call, const gbm_context *context, size_t n_threads);
size_t gbm_grower_bytes(size_t n_rows, size_t total_bins, size_t max_splits);

/* `fitted` and `label` are as `compute_derivatives` takes them. If memory runs out, `grown` is
 * left as it was. */
void gbm_grow(gbm_grower *grower, const float *fitted, size_t label, float *scores,
              decision_tree *grown);

/* The sum of the absolute gradients that the last tree was grown on. */
double gbm_gradient_size(const gbm_grower *grower);

/* A tree that adds nothing. */
void gbm_grow_empty(gbm_grower *grower, decision_tree *grown);

#endif
