/* Works out the shape of a model from the call, and allocates it for `fit` or `load` to fill in. */
#include "xgboost/model.h"

const char *xgboost_objective(const gridtune_call *call) {
    if (call->layout->n_classes)
        return call->layout->n_classes > 2 ? "multi:softprob" : "binary:logistic";
    return call->values[OBJECTIVE].word;
}

size_t xgboost_first_factor(const gridtune_layout *layout) {
    size_t column = 0;
    while (column < layout->n_columns && !booster_count_levels(layout, column))
        column++;
    return column;
}

static booster_link link_of(const gridtune_call *call) {
    if (call->layout->n_classes)
        return call->layout->n_classes > 2 ? LINK_SOFTMAX : LINK_LOGISTIC;
    gridtune_value objective = call->values[OBJECTIVE];
    bool positive = is_word(objective, "count:poisson") || is_word(objective, "reg:gamma") ||
                    is_word(objective, "reg:tweedie");
    return positive ? LINK_EXP : LINK_IDENTITY;
}

xgboost_model *xgboost_allocate_model(gridtune_call *call, size_t n_rounds) {
    scope_arena arena = {call, GRIDTUNE_MODEL, false};
    xgboost_model *model = arena_allocate(&arena, 1, sizeof *model);
    if (!model)
        return NULL;
    booster_forest *forest = &model->forest;
    size_t n_columns = call->layout->n_columns;
    forest->link = link_of(call);
    forest->n_scores = booster_count_scores(call->layout);
    forest->n_rounds = n_rounds;
    forest->trees = arena_allocate(&arena, n_rounds * forest->n_scores, sizeof *forest->trees);
    model->stats = arena_allocate(&arena, n_rounds * forest->n_scores, sizeof *model->stats);
    forest->slots = arena_allocate(&arena, n_columns, sizeof *forest->slots);
    forest->columns = arena_allocate(&arena, n_columns, sizeof *forest->columns);
    forest->gains = arena_allocate(&arena, n_columns, sizeof *forest->gains);
    return arena.failed ? NULL : model;
}

uint32_t *xgboost_allocate_tree(gridtune_call *call, xgboost_model *model, size_t tree,
                                size_t n_splits, size_t n_words) {
    size_t n_leaves = n_splits + 1;
    scope_arena arena = {call, GRIDTUNE_MODEL, false};
    booster_split *splits = arena_allocate(&arena, n_splits, sizeof *splits);
    double *numbers = arena_allocate(&arena, 2 * (n_splits + n_leaves), sizeof *numbers);
    uint32_t *sets = arena_allocate(&arena, n_words, sizeof *sets);
    if (arena.failed)
        return NULL;
    model->forest.trees[tree] = (booster_tree){.n_splits = n_splits,
                                               .splits = splits,
                                               .leaves = numbers,
                                               .leaf_covers = numbers + n_leaves + 2 * n_splits,
                                               .sets = sets};
    model->stats[tree] = (xgboost_tree_stats){
        .n_words = n_words, .gains = numbers + n_leaves, .covers = numbers + n_leaves + n_splits};
    return sets;
}
