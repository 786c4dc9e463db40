/* Builds a node's histogram of gradients, one feature group at a time. In a finished histogram an
 * ordered feature's bins hold cumulative totals, so each is the left side of a split. A factor's
 * bins hold one level each. */
#ifndef PLUGINS_GBM_GROW_HISTOGRAM_H
#define PLUGINS_GBM_GROW_HISTOGRAM_H

#include "common/isa.h"
#include "common/tree/bin_stats.h"
#include "gbm/grow/feature_groups.h"

enum {
    GBM_PREFETCH_ROWS = 48
};

typedef struct gbm_histogram {
    bin_stats *stats;
    bin_stats *counts; /* their weights measure the size of a leaf; often the same as `stats` */
    bin_stats total;
    uint32_t n_rows;
} gbm_histogram;

/* Each takes whole histograms, and touches only the group's bins. */
typedef struct gbm_histogram_routines {
    /* `row_stats` has each row's weight and gradient. GBM_PREFETCH_ROWS more items of `rows` must
     * be readable. */
    void (*add_rows)(const gbm_feature_group *group, const uint32_t *rows, size_t n_rows,
                     const bin_stats *row_stats, bin_stats *stats);
    /* Adds one unfinished histogram to another. */
    void (*merge)(const gbm_feature_group *group, bin_stats *whole, const bin_stats *part);
    /* `total` is the sum over the rows that were added. */
    void (*finish)(const gbm_feature_group *group, bin_stats total, bin_stats *stats);
    void (*subtract)(const gbm_feature_group *group, bin_stats *whole, const bin_stats *part);
} gbm_histogram_routines;

ISA_DECLARE(gbm_histogram_routines, gbm_histograms);

#endif
