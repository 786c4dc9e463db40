/* Grows one tree on the gradient, best split first, and adds it to the rows' scores. */
#ifndef PLUGINS_GBM_GROW_H
#define PLUGINS_GBM_GROW_H

#include "common/tree/cell.h"
#include "gbm/panels.h"
#include "gbm/rows.h"

enum {
    GBM_MAX_SPLITS = 49
};

/* What all the trees of a fit have in common. */
typedef struct gbm_plan {
    const gbm_panels *panels;
    gbm_response response;
    double unit;           /* a score of 1, in the model's units */
    tree_cell *row_counts; /* a cell of weight 1 for each row; NULL if the rows are unweighted */
    size_t max_splits;
    size_t min_rows;
    double shrinkage;
    uint32_t *bag; /* this round's rows, rising */
    size_t n_bag;
} gbm_plan;

typedef struct gbm_grower gbm_grower;

/* Scratch space for the call, or NULL. With `lanes` above 1, gbm_grow lends out its panels through
 * the call, and so belongs on the calling thread. */
gbm_grower *gbm_grower_new(gridtune_call *call, const gbm_plan *plan, size_t lanes);
size_t gbm_grower_bytes(size_t n_rows, size_t n_cells, size_t max_splits);

/* `fitted` and `label` are as `differentiate` takes them. If memory runs out, `grown` is left as it
 * was. */
void gbm_grow(gbm_grower *grower, const float *fitted, size_t label, float *scores,
              decision_tree *grown);

/* A tree that adds nothing. */
void gbm_grow_nothing(gbm_grower *grower, decision_tree *grown);

#endif
