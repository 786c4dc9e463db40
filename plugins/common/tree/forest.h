/* A list of trees whose values add up: prediction, importance, saving and loading. */
#ifndef PLUGINS_COMMON_TREE_FOREST_H
#define PLUGINS_COMMON_TREE_FOREST_H

#include "common/tree/tree.h"

typedef enum forest_kind {
    /* Each tree estimates the response, the share of class 1 of two, or the shares of more. */
    FOREST_AVERAGED,
    /* Each tree adds to a score. Three or more classes have a score each, and take turns. */
    FOREST_BOOSTED
} forest_kind;

typedef struct decision_forest {
    decision_tree *trees;
    size_t n_trees;
    size_t width;   /* sums for each row */
    bool shares;    /* values are class weights, not numbers */
    size_t n_bytes; /* of the trees that forest_check_grown has seen */
    /* The fit sets this from its `estimate`, and its trees are taken to need no more. */
    double foreseen_bytes;
} decision_forest;

static inline size_t forest_width(const gridtune_layout *layout) {
    return layout->n_classes > 2 ? layout->n_classes : 1;
}

/* Makes room for trees from tree_finish, which are freed with the model. So is `*forest`. */
bool forest_init(gridtune_call *call, decision_forest *forest, forest_kind kind, size_t n_trees);

/* To be called as trees `first` to `end` - 1 join those before them. False, after `fail`, if
 * tree_finish ran out of memory for one, or if trees of their size cannot all fit. */
bool forest_check_grown(gridtune_call *call, decision_forest *forest, size_t first, size_t end);

/* A rule that shortens trees that have stats. `mark` sets `cut` for each node that the rule makes
 * a leaf, and for all below it. Equal `limits` mean the same rule. */
typedef struct forest_pruning {
    void (*mark)(const struct forest_pruning *pruning, const decision_tree *tree, bool *cut);
    const void *model;
    double limits[2];
} forest_pruning;

/* For `predict`: each row's `width` sums over the first `n_trees` trees, added in their order, or
 * NULL. `pruning` may be NULL. The model's memo keeps the sums for a later call with more trees,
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

size_t forest_n_leaves(const decision_forest *forest);
size_t forest_max_nodes(const decision_forest *forest, size_t first, size_t end);

/* Writes the trees as `pruning`, which may be NULL, leaves them. */
bool forest_save(gridtune_call *call, const decision_forest *forest, const forest_pruning *pruning);

/* Checks what forest_save wrote, which must be all of the bytes, and uses it where it lies. */
bool forest_load(gridtune_call *call, decision_forest *forest, forest_kind kind, const void *bytes,
                 size_t size);

#endif
