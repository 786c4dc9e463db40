/* Turns the training columns into the features that a tree splits on, and ranks their values.
 *
 * A column with missing values gives two features: one sorts them last, and one sorts them
 * first. The search for the best split therefore learns their side with no special case. */
#ifndef PLUGINS_COMMON_TREE_COLUMNS_H
#define PLUGINS_COMMON_TREE_COLUMNS_H

#include "common/tree/tree.h"

#include <math.h>

enum {
    TREE_ROWS_PER_ENTRY = 8 /* a column with more rows for each entry is stored as sparse */
};

typedef enum tree_feature_kind {
    TREE_COMPLETE,
    TREE_MISSING_LAST,
    TREE_MISSING_FIRST,
    TREE_UNORDERED /* a factor that splits into any two sets; missing is one more level */
} tree_feature_kind;

typedef struct tree_feature {
    uint32_t column;
    tree_feature_kind kind;
    uint32_t n_stored; /* rows that are stored: all, or a sparse column's entries */
} tree_feature;

typedef struct tree_features {
    size_t count;
    tree_feature *items;
    uint32_t *first; /* column c has features first[c] to first[c + 1] - 1 */
} tree_features;

/* Lists the features, in memory that lasts for the split of the data. Factors with
 * `unordered_from` levels or more are TREE_UNORDERED, and others are ordered by their codes.
 * Refuses more than TREE_MAX_ROWS rows. */
bool tree_list_features(gridtune_call *call, const gridtune_rows *rows, uint32_t unordered_from,
                        tree_features *features);

/* One column's distinct values, and each row's rank among them. Missing comes last, with rank
 * `n_values`. A column of sparse rows that is mostly zeros stores only its entries. */
typedef struct tree_ranking {
    size_t n_values;
    double *values;   /* rising */
    uint32_t *counts; /* n_values + 1: rows of each rank */
    size_t n_stored;
    const uint32_t *rows; /* those stored, rising; NULL if all are */
    uint32_t *ranks;      /* of each stored row */
    uint32_t zero_rank;   /* of the others; 0 if there are none */
    uint32_t *scratch;    /* n_values + 1, for the visitor's use */
} tree_ranking;

/* Entry i of a list of rows that is NULL if it has them all. */
static inline uint32_t tree_stored_row(const uint32_t *rows, size_t i) {
    return rows ? rows[i] : (uint32_t)i;
}

/* Some of a table. Zeroed, it is all of it. */
typedef struct tree_part {
    const uint32_t *sample; /* some dense rows, which then stand for the stored ones */
    size_t n_sampled;
    const bool *is_skipped; /* for each column */
} tree_part;

/* Ranks each column and calls `visit` with it, on several threads if the table is large. */
bool tree_rank_columns(gridtune_call *call, const gridtune_rows *rows,
                       const tree_features *features, tree_part part,
                       void (*visit)(void *data, size_t column, const tree_ranking *ranking),
                       void *data);

/* The threshold between neighbouring values, either of which may be the infinity that stands for
 * missing. It is above `below` unless that is infinite. */
double tree_midpoint(double below, double above);

/* Where a node sends missing values: where its own went or, if it had none, to the larger side. */
static inline bool tree_missing_right(tree_feature_kind kind, bool had_missing, double left,
                                      double right) {
    return had_missing ? kind == TREE_MISSING_LAST : right > left;
}

/* An upper bound on the rows that all the columns store, for an estimate. */
static inline double tree_n_stored(const gridtune_layout *layout, size_t n_rows, size_t n_entries) {
    return fmin((double)n_rows * (double)layout->n_columns,
                TREE_ROWS_PER_ENTRY * (double)n_entries);
}

static inline size_t tree_n_entries(const gridtune_layout *layout, const gridtune_rows *rows) {
    return rows->starts ? rows->starts[rows->n_rows] - rows->starts[0]
                        : rows->n_rows * layout->n_columns;
}

size_t tree_max_levels(const gridtune_layout *layout);

/* A power of two near the largest of the numbers. Dividing by it is exact, and keeps their squares
 * in range. */
double tree_power_of_two_scale(const double *numbers, size_t count);

#endif
