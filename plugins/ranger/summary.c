#include "ranger/summary.h"

#include "base/compare.h"
#include "common/row.h"
#include "ranger/grow.h"

#include <math.h>

enum {
    TREES_AT_ONCE = 64
};

/* Each training row's sums over the trees that did not draw it. */
typedef struct out_of_bag {
    double *sums;
    uint32_t *n_trees;
} out_of_bag;

static void add_tree(const ranger_model *model, size_t t, const uint32_t *leaves,
                     const uint32_t *counts, const out_of_bag *totals) {
    const decision_forest *forest = &model->forest;
    const decision_tree *tree = &forest->trees[t];
    for (size_t row = 0; row < model->rows.n_rows; row++) {
        tree_value value = tree->nodes[leaves[row]].value;
        totals->n_trees[row] += !counts[row];
        if (!forest->shares)
            totals->sums[row] += !counts[row] * value.number;
        else if (!counts[row])
            tree_add_shares(tree_words(tree), value, totals->sums + row * forest->n_outputs);
    }
}

static bool sum_out_of_bag(gridtune_call *call, const ranger_model *model, out_of_bag *totals) {
    const decision_forest *forest = &model->forest;
    size_t n_rows = model->rows.n_rows;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    totals->sums = arena_allocate(&arena, n_rows, forest->n_outputs * sizeof *totals->sums);
    totals->n_trees = arena_allocate(&arena, n_rows, sizeof *totals->n_trees);
    uint32_t *leaves = arena_allocate(&arena, n_rows, TREES_AT_ONCE * sizeof *leaves);
    uint32_t *counts = arena_allocate(&arena, n_rows, sizeof *counts);
    void *scratch = arena_allocate(&arena, n_rows + 1, sizeof(double));
    if (arena.failed)
        return false;
    for (size_t t = 0; t < forest->n_trees; t++) {
        size_t end = smaller(t + TREES_AT_ONCE, forest->n_trees);
        if (t % TREES_AT_ONCE == 0 &&
            !forest_find_leaves(call, forest, &model->rows, t, end, leaves))
            return false;
        ranger_draw_bag(&model->settings.sampling, t, counts, scratch);
        add_tree(model, t, leaves + t % TREES_AT_ONCE * n_rows, counts, totals);
    }
    return true;
}

/* The squared error, or 1 for the wrong class. */
static double loss(const double *sums, double n_trees, double y, size_t n_classes) {
    if (n_classes == 0)
        return (sums[0] / n_trees - y) * (sums[0] / n_trees - y);
    size_t best =
        n_classes > 2 ? gt_argmax(sums, n_classes) : n_classes == 2 && 2 * sums[0] > n_trees;
    return best != (size_t)y;
}

static bool print_out_of_bag(gridtune_call *call, const ranger_model *model) {
    const gridtune_rows *rows = &model->rows;
    size_t n_classes = call->layout->n_classes;
    out_of_bag totals;
    if (!sum_out_of_bag(call, model, &totals))
        return false;
    double sum = 0, total_weight = 0;
    for (size_t row = 0; row < rows->n_rows; row++) {
        if (!totals.n_trees[row])
            continue;
        double weight = row_weight(rows, row);
        sum += weight * loss(totals.sums + row * model->forest.n_outputs, totals.n_trees[row],
                             rows->y[row], n_classes);
        total_weight += weight;
    }
    if (total_weight > 0 && n_classes)
        call->print(call, "Out-of-bag error: %.4g\n", sum / total_weight);
    else if (total_weight > 0)
        call->print(call, "Out-of-bag RMSE:  %.4g\n", sqrt(sum / total_weight));
    return true;
}

bool ranger_describe(gridtune_call *call, const void *model) {
    const ranger_model *grown = model;
    const ranger_settings *settings = &grown->settings;
    call->print(call, "%s\n",
                call->layout->n_classes
                    ? "Probability forest: the mean of the leaves' class shares, split by Gini"
                    : "Regression forest: the mean of the leaves' means, split by variance");
    call->print(call, "Trees:            %zu\n", settings->n_trees);
    call->print(call, "Rows per tree:    %zu of %zu, %s replacement\n", settings->sampling.n_draws,
                settings->sampling.n_rows, settings->sampling.replace ? "with" : "without");
    call->print(call, "Tried per split:  %zu of %zu predictors\n", settings->mtry,
                call->layout->n_columns);
    call->print(call, "Leaves per tree:  %.1f\n",
                (double)forest_n_leaves(&grown->forest) / (double)settings->n_trees);
    return print_out_of_bag(call, grown);
}
