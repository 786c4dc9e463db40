/* What is learned about the columns before training, and how it turns a row into floats. */
#ifndef PLUGINS_MLP_ENCODING_H
#define PLUGINS_MLP_ENCODING_H

#include <gridtune/plugin.h>

/* A saved model holds these as they are. */
typedef struct mlp_column {
    double center;
    double spread;        /* 0 for a constant column */
    uint32_t n_knots;     /* from 1; 0 for a factor of more than two levels */
    uint32_t has_missing; /* in the training rows */
} mlp_column;

typedef struct mlp_encoding {
    size_t n_columns;
    const uint32_t *n_levels; /* the layout's */
    const mlp_column *columns;
    size_t max_knots;
    const float *knots; /* `max_knots` for each column: its distinct quantiles, scaled and rising */
} mlp_encoding;

/* One column of one row. */
typedef struct mlp_entry {
    float value; /* scaled and clipped; 0 for a factor or a missing value */
    /* A level's code, or a place among the knots, where 2.5 is halfway from knot 2 to knot 3. A
     * missing value has the position after the last. */
    float position;
} mlp_entry;

/* A factor of two levels is treated as a number. */
static inline bool mlp_is_factor(const uint32_t *n_levels, size_t column) {
    return n_levels && n_levels[column] > 2;
}

/* The number of a column's levels or knots. */
static inline size_t mlp_n_positions(const mlp_encoding *encoding, size_t column) {
    return mlp_is_factor(encoding->n_levels, column) ? encoding->n_levels[column]
                                                     : encoding->columns[column].n_knots;
}

/* What it allocates lasts as long as the model. */
bool mlp_encoding_learn(gridtune_call *call, const gridtune_rows *rows, size_t n_bins,
                        mlp_encoding *encoding);

/* Writes an entry for each number of `x`, row after row. */
void mlp_encode(const mlp_encoding *encoding, const double *x, size_t n_rows, mlp_entry *entries);

#endif
