/* Exact Shapley values for a linear score, in which an unknown column counts as its mean. */
#ifndef PLUGINS_COMMON_SHAPLEY_LINEAR_H
#define PLUGINS_COMMON_SHAPLEY_LINEAR_H

#include <gridtune/plugin.h>

/* The score is `factor` times the sum of the intercept and each column times its slope. */
typedef struct shapley_line {
    double intercept;
    const double *slopes;
    size_t stride; /* from one column's slope to the next */
    double factor;
} shapley_line;

/* Adds the score's values and base to those in `shapley`. */
void shapley_add_line(const gridtune_call *call, shapley_line line, const gridtune_rows *rows,
                      gridtune_shapley *shapley);

#endif
