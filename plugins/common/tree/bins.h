/* Features cut into at most 256 bins, so that a row's place along one takes a byte. */
#ifndef PLUGINS_COMMON_TREE_BINS_H
#define PLUGINS_COMMON_TREE_BINS_H

#include "common/tree/columns.h"

enum {
    TREE_MAX_BINS = 256,
    TREE_ROW_PADDING = 64 /* the codes of all rows are padded with zeros to a multiple of this */
};

typedef struct tree_bins {
    uint32_t column;
    tree_order order;
    uint32_t n_bins;
    uint32_t n_listed;
    uint32_t unlisted_bin;
    uint32_t *rows; /* as its ranking lists them */
    uint8_t *codes; /* each listed row's bin */
    /* Ordered features: each bin's least and greatest value, infinite in the missing one. */
    double *low;
    double *high;
    /* TREE_UNORDERED: each key's bin, or TREE_MAX_BINS if no row has it. */
    uint16_t *key_bins;
} tree_bins;

typedef struct tree_binned {
    tree_features features;
    tree_bins *bins; /* for each feature */
} tree_binned;

/* The split's features, as tree_list_features lists them, from its memo if they are there; or NULL.
 */
const tree_binned *tree_binned_of(gridtune_call *call, const gridtune_rows *rows,
                                  uint32_t unordered_from);

/* Every row's bin, which may be written to `room`. */
const uint8_t *tree_codes(const tree_bins *bins, uint8_t *room, size_t n_rows);

/* The bin of an ordered feature's missing values, or TREE_MAX_BINS. */
static inline uint32_t tree_missing_bin(const tree_bins *bins) {
    return bins->order == TREE_COMPLETE       ? TREE_MAX_BINS
           : bins->order == TREE_MISSING_LAST ? bins->n_bins - 1
                                              : 0;
}

/* The threshold for a node that has rows in bins `left` and `right`, and none between. */
static inline double tree_bin_threshold(const tree_bins *bins, size_t left, size_t right) {
    return tree_midpoint(bins->high[left], bins->low[right]);
}

/* The bytes that binning keeps, and takes on the way. */
static inline double tree_bin_bytes(const gridtune_layout *layout, size_t n_rows,
                                    size_t n_entries) {
    double n_columns = (double)layout->n_columns,
           n_listed = tree_n_listed(layout, n_rows, n_entries);
    double n_bins = fmin((double)n_entries, TREE_MAX_BINS * n_columns);
    return 2 * n_listed + 16 * n_bins + 200 * n_columns + 80 * (double)n_rows;
}

#endif
