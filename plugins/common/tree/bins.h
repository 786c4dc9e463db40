/* Features cut into at most 256 bins, so that a row's place along one takes a byte. */
#ifndef PLUGINS_COMMON_TREE_BINS_H
#define PLUGINS_COMMON_TREE_BINS_H

#include "common/tree/columns.h"

enum {
    TREE_MAX_BINS = 256,
    TREE_ROW_PADDING = 64 /* `codes` is padded with zeros to a multiple of this */
};

typedef struct tree_bins {
    uint32_t column;
    tree_order order;
    uint32_t n_bins;
    uint8_t *codes; /* each row's bin */
    /* Ordered features: each bin's least and greatest value, infinite in the missing one. */
    double *low;
    double *high;
    /* TREE_UNORDERED: each key's bin, or TREE_MAX_BINS if no row has it. */
    uint16_t *key_bins;
} tree_bins;

typedef struct tree_binned {
    tree_features features;
    tree_bins *bins; /* for each feature; NULL until the rows are binned */
} tree_binned;

/* Bins the rows for the split, as tree_list_features lists them. */
bool tree_bin(gridtune_call *call, const gridtune_rows *rows, uint32_t unordered_from,
              tree_binned *binned);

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

/* The bytes that tree_bin keeps, and takes on the way. */
static inline double tree_bin_bytes(double n_rows, double n_columns) {
    return n_columns * (2 * n_rows + 16 * (n_rows < 256 ? n_rows : 256)) + 80 * n_rows;
}

#endif
