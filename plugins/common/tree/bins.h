/* Discretises each feature into at most 256 bins, so that a row's value takes one byte. ranger
 * and gbm build their histograms over these bins. */
#ifndef PLUGINS_COMMON_TREE_BINS_H
#define PLUGINS_COMMON_TREE_BINS_H

#include "common/tree/columns.h"

enum {
    TREE_MAX_BINS = 256,
    TREE_ROW_PADDING = 64 /* the codes of all rows are padded with zeros to a multiple of this */
};

typedef struct tree_bins {
    uint32_t column;
    tree_feature_kind kind;
    uint32_t n_bins;
    uint32_t n_stored;
    uint32_t zero_bin;
    uint32_t *rows; /* the stored rows of a sparse column; NULL if all are stored */
    uint8_t *codes; /* each stored row's bin */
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

/* The binned features of the training rows, or NULL on failure. They are computed once for each
 * split of the data. `unordered_from` is as in tree_list_features. With `may_sample`, the bins of
 * a tall column of many values are chosen on a sample of its rows. */
const tree_binned *tree_binned_of(gridtune_call *call, const gridtune_rows *rows,
                                  uint32_t unordered_from, bool may_sample);

/* Every row's bin. Those of a sparse column are written to `buffer`. */
const uint8_t *tree_row_bins(const tree_bins *bins, uint8_t *buffer, size_t n_rows);

/* The bin of an ordered feature's missing values, or TREE_MAX_BINS. */
static inline uint32_t tree_missing_bin(const tree_bins *bins) {
    return bins->kind == TREE_COMPLETE       ? TREE_MAX_BINS
           : bins->kind == TREE_MISSING_LAST ? bins->n_bins - 1
                                             : 0;
}

/* The threshold for a node that has rows in bins `left` and `right`, and none between. */
static inline double tree_bin_threshold(const tree_bins *bins, size_t left, size_t right) {
    return tree_midpoint(bins->high[left], bins->low[right]);
}

/* An estimate of the bytes that binning needs, temporary ones included. */
static inline double tree_bin_bytes(const gridtune_layout *layout, size_t n_rows,
                                    size_t n_entries) {
    double n_columns = (double)layout->n_columns,
           n_stored = tree_n_stored(layout, n_rows, n_entries);
    double n_bins = fmin((double)n_entries, TREE_MAX_BINS * n_columns);
    return 2 * n_stored + 16 * n_bins + 200 * n_columns + 80 * (double)n_rows;
}

#endif
