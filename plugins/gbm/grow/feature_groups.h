/* Lays out the binned rows for building histograms. Features are put in groups whose histograms
 * fit the first-level cache. Within a group, each row lists the bins that it falls in. A sparse
 * group leaves out every feature's most frequent bin, whose total is found by subtraction.
 *
 * In a tall table, fetching the rows costs more than searching the bins. A dense group then lists
 * one byte for each feature, and spaces its features evenly in the histogram, whatever their
 * numbers of bins. */
#ifndef PLUGINS_GBM_GROW_FEATURE_GROUPS_H
#define PLUGINS_GBM_GROW_FEATURE_GROUPS_H

#include "common/tree/bins.h"

enum {
    GBM_CHUNK = 8,       /* a sparse row's list is padded to a multiple of this, */
    GBM_DUMMY_BINS = 32, /* with these unused bins, at the start of the group */
    GBM_BIN_PADDING = 16,
    GBM_CACHED_FEATURES = 16, /* whose bins fit any first-level cache, or nearly */
    /* Not a power of two, which would put the first bins of all features in one cache set. */
    GBM_FEATURE_SPACING = TREE_MAX_BINS + GBM_BIN_PADDING
};

typedef struct gbm_feature {
    const tree_bins *bins;
    uint32_t first_bin; /* within the group */
    uint32_t n_bins;
    uint32_t most_frequent_bin;
    uint32_t n_listed; /* rows in the other bins */
} gbm_feature;

typedef struct gbm_feature_group {
    gbm_feature *features; /* the ordered ones first */
    size_t n_features;
    size_t n_ordered;
    size_t first_bin;   /* within a whole histogram */
    size_t ordered_end; /* where the ordered features' bins end, padded */
    size_t total_bins;  /* with room for a vector to overrun the last feature */
    size_t
        width; /* in a dense group, the length of every row's list, a multiple of 4. Otherwise 0 */
    uint32_t *starts; /* in a sparse one, row i has chunks starts[i] to starts[i + 1] - 1 */
    uint16_t *row_bins;
    uint8_t *row_codes; /* in a tall table's dense group, in place of `row_bins` */
    bool is_cached;     /* such a group's bins fit this processor's first-level cache, or nearly */
} gbm_feature_group;

/* The distance between rows in `row_codes`: a power of two, so that none spans two cache lines. */
static inline size_t gbm_code_stride(size_t width) {
    return width > 16 ? 32 : width > 8 ? 16 : width;
}

typedef struct gbm_feature_groups {
    gbm_feature_group *items;
    size_t count;
    size_t total_bins;   /* in a whole histogram */
    size_t bins_per_row; /* listed, on average */
} gbm_feature_groups;

/* The feature groups, or NULL on failure. They are kept in the GRIDTUNE_GROUP memo, and leave
 * out the features that cannot put `min_rows` on each side. */
const gbm_feature_groups *gbm_feature_groups_of(gridtune_call *call, const gridtune_rows *rows,
                                                size_t min_rows);

#endif
