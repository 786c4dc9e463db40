#include "ranger/suggest.h"

#include "common/interacted.h"

#include <math.h>
#include <stdio.h>

#define EXTRA_TREES "random.thresholds=true replace=false sample.fraction=1"

/* The seconds that `suggestion` comes with are those of its steps. */
static void suggest_forest(gridtune_problem *problem, gridtune_suggestion suggestion, double mtry,
                           const char *more) {
    double n_rows = (double)problem->n_rows;
    double n_trees = n_rows < 3000 ? 200 : 120;
    mtry = fmax(round(mtry), 1);
    suggestion.seconds += 2.3e-9 * n_trees * n_rows * log2(n_rows + 1) * (mtry + 4);
    suggestion.copies = "num.trees";
    problem->suggest(problem, &suggestion, "num.trees=%.0f mtry=%.0f min.node.size=1,4,12,30 %s",
                     n_trees, mtry, more);
}

static double usual_mtry(const gridtune_problem *problem, double factor) {
    double n_predictors = (double)problem->n_predictors;
    double root = sqrt(n_predictors);
    double mtry = problem->n_classes ? root : fmin(fmax(n_predictors / 3, root), 4 * root);
    return fmin(factor * mtry, n_predictors);
}

static void suggest_interacted(gridtune_problem *problem) {
    gridtune_problem shape = *problem;
    gridtune_suggestion suggestion = {
        .model = "interact+ranger", .promise = 0.3, .seconds = add_interactions(&shape)};
    if (suggestion.seconds == 0)
        return;
    char more[96];
    snprintf(more, sizeof more, EXTRA_TREES " columns=%zu", shape.n_predictors);
    suggest_forest(problem, suggestion, (double)shape.n_predictors / 3, more);
}

void ranger_suggest(gridtune_problem *problem) {
    /* On sparse rows, a random threshold costs a pass over all of them. */
    if (!problem->is_sparse)
        suggest_forest(problem, (gridtune_suggestion){.promise = 0.3}, usual_mtry(problem, 1.5),
                       EXTRA_TREES);
    suggest_forest(problem, (gridtune_suggestion){.promise = 0.2}, usual_mtry(problem, 1), "");
    if (!problem->is_sparse)
        suggest_forest(problem, (gridtune_suggestion){.promise = 0.15}, usual_mtry(problem, 3),
                       EXTRA_TREES);
    suggest_interacted(problem);
}
