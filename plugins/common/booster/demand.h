/* Estimates the memory and the work of a fit by LightGBM or XGBoost. */
#ifndef PLUGINS_COMMON_BOOSTER_DEMAND_H
#define PLUGINS_COMMON_BOOSTER_DEMAND_H

#include "common/booster/forest.h"

/* Bytes, measured roughly: a row's gradients and scores for one class. */
#define BOOSTER_SCORE_BYTES 32

typedef struct booster_sizes {
    double n_rounds;
    double n_leaves; /* in a tree */
    double n_bins;   /* of all the columns */
    bool stops_early;
    /* What the library takes for a column's bookkeeping, for an entry while it is binned, and for a
     * leaf in all the forms that it passes through. */
    double column_bytes;
    double entry_bytes;
    double leaf_bytes;
} booster_sizes;

static inline gridtune_demand booster_demand(const gridtune_layout *layout, size_t n_rows,
                                             size_t n_entries, booster_sizes sizes) {
    double entries = (double)n_entries;
    double scores = (double)booster_count_scores(layout);
    double trees = scores * sizes.n_rounds;
    double histogram_bins = sizes.n_leaves * sizes.n_bins;
    double bytes = (double)layout->n_columns * sizes.column_bytes + entries * sizes.entry_bytes +
                   (double)n_rows * scores * BOOSTER_SCORE_BYTES +
                   histogram_bins * 2 * sizeof(double) + trees * sizes.n_leaves * sizes.leaf_bytes;
    /* Early stopping adds a first run, on a copy of the rows. */
    if (sizes.stops_early)
        bytes += bytes + entries * (sizeof(double) + sizeof(uint32_t));
    return (gridtune_demand){.bytes = bytes,
                             .cost = trees * (entries * log2(sizes.n_leaves) + 4 * histogram_bins)};
}

#endif
