/* The best split of a node along one feature, found exactly.
 *
 * Gini impurity is the squared error of the classes' indicators, so one score serves every task:
 * if the rows of one side have weight w of the node's W, and their weighted deviations from the
 * node's mean add up to d, then the split lowers the impurity by W times |d|^2 / (w (W - w)). */
#ifndef PLUGINS_RPART_SEARCH_H
#define PLUGINS_RPART_SEARCH_H

#include "rpart/sorted.h"

/* Scores within this share of each other are tied, since rounding alone could part them. */
#define RPART_TIE 1e-10

typedef struct rpart_search {
    const double *weights;    /* by row; NULL if all 1 */
    const double *deviations; /* by row, times the weight; unless there are three or more classes */
    const uint32_t *labels;   /* by row, among three or more classes */
    const double *shares;     /* of those classes, in the node */
    size_t width;             /* the number of those classes, or 1 */
    size_t n_rows;
    size_t min_rows;
    double weight;
    double least_score; /* below which a split is no gain */
} rpart_search;

static inline double rpart_weight(const rpart_search *node, uint32_t row) {
    return node->weights ? node->weights[row] : 1;
}

typedef struct rpart_choice {
    double score;   /* 0 if there is no split */
    size_t n_right; /* along a numeric feature: how many of the last entries go right */
} rpart_choice;

/* One thread's scratch space. */
typedef struct rpart_scratch rpart_scratch;
rpart_scratch *rpart_scratch_new(gridtune_call *call);

/* `rival` is the score of another feature's split. One that is well below it may go unreported. */
rpart_choice rpart_search_numbers(const rpart_search *node, const rpart_entry *entries,
                                  size_t count, double rival, rpart_scratch *scratch);

/* Unless `level_right` is NULL, it gets the side of each key up to `n_levels`. Levels that the node
 * lacks go to the heavier side. */
rpart_choice rpart_search_levels(const rpart_search *node, const rpart_entry *entries,
                                 rpart_scratch *scratch, uint8_t *level_right, size_t n_levels);

#endif
