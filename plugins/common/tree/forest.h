/* An ensemble of trees whose values add up: a single tree, a random forest or a boosted model.
 * It does the predicting, importance, saving and loading for all three. */
#ifndef PLUGINS_COMMON_TREE_FOREST_H
#define PLUGINS_COMMON_TREE_FOREST_H

#include "common/tree/tree.h"

typedef enum forest_kind {
    /* Each tree estimates the response, the share of class 1 of two, or the shares of more. */
    FOREST_AVERAGED,
    /* Each tree adds to a score. With k > 2 classes there are k scores, and tree t adds to score
     * t mod k. */
    FOREST_BOOSTED
} forest_kind;

typedef struct decision_forest {
    decision_tree *trees;
    size_t n_trees;
    size_t n_outputs; /* sums for each row */
    bool shares;      /* values are class weights, not numbers */
    size_t n_bytes;   /* of the trees that forest_check_grown has seen */
    /* The fit sets this from its `estimate`. It caps the size that forest_check_grown projects. */
    double estimated_bytes;
} decision_forest;

static inline size_t forest_n_outputs(const gridtune_layout *layout) {
    return layout->n_classes > 2 ? layout->n_classes : 1;
}

/* Allocates the array of trees, for tree_finish to fill. The trees are freed with the model, and
 * `*forest` must last as long as the model. */
bool forest_init(gridtune_call *call, decision_forest *forest, forest_kind kind, size_t n_trees);

/* Frees the trees before the model ends. */
void forest_free_trees(decision_forest *grown);

/* Call this after growing trees `first` to `end` - 1. False, after `fail`, if tree_finish ran
 * out of memory for one, or if a whole forest of such trees would not fit. */
bool forest_check_grown(gridtune_call *call, decision_forest *forest, size_t first, size_t end);

/* A rule that prunes trees that have stats. `mark` sets `pruned` for each node that the rule
 * makes a leaf, and for all below it. Equal `limits` mean the same rule. */
typedef struct forest_pruning {
    void (*mark)(const struct forest_pruning *pruning, const decision_tree *tree, bool *pruned);
    const void *model;
    double limits[2];
} forest_pruning;

/* For `predict`: each row's `n_outputs` sums over the first `n_trees` trees, added in their order,
 * or NULL. `pruning` may be NULL. The model's memo keeps the sums for a later call with more trees,
 * and the rows' leaves for one with other pruning. */
const double *forest_sums(gridtune_call *call, const decision_forest *forest,
                          const gridtune_rows *rows, size_t n_trees, const forest_pruning *pruning);

/* The whole of `predict` for a FOREST_AVERAGED. */
bool forest_average(gridtune_call *call, const decision_forest *forest, const gridtune_rows *rows,
                    size_t n_trees, const forest_pruning *pruning, const gridtune_output *output);

/* Writes, for each of trees `first` to `end` - 1 in turn, the leaf of each row. */
bool forest_find_leaves(gridtune_call *call, const decision_forest *forest,
                        const gridtune_rows *rows, size_t first, size_t end, uint32_t *leaves);

/* Sums the gains of each column's splits, in percent of them all. `pruning` may be NULL. */
bool forest_importance(gridtune_call *call, const decision_forest *forest,
                       const forest_pruning *pruning, double *of_columns);

/* The whole of `explain`. It gives nothing for trees that were saved without their covers. */
bool forest_explain(gridtune_call *call, const decision_forest *forest, forest_kind kind,
                    const gridtune_rows *rows, gridtune_shapley *shapley);

size_t forest_n_leaves(const decision_forest *forest);
size_t forest_max_nodes(const decision_forest *forest, size_t first, size_t end);

/* Writes the trees as `pruning`, which may be NULL, leaves them. */
bool forest_save(gridtune_call *call, const decision_forest *forest, const forest_pruning *pruning);

/* Checks what forest_save wrote, which must be all of the bytes, and uses it where it lies. */
bool forest_load(gridtune_call *call, decision_forest *forest, forest_kind kind, const void *bytes,
                 size_t size);

#endif
