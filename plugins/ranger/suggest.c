#include "ranger/suggest.h"

#include <math.h>

static void suggest_forest(gridtune_problem *problem, double promise, double mtry,
                           const char *more) {
    double n_rows = (double)problem->n_rows;
    double n_trees = n_rows < 3000 ? 200 : 120;
    mtry = fmin(fmax(round(mtry), 1), (double)problem->n_predictors);
    double seconds = 2.3e-9 * n_trees * n_rows * log2(n_rows + 1) * (mtry + 4);
    problem->suggest(
        problem,
        &(gridtune_suggestion){.promise = promise, .seconds = seconds, .copies = "num.trees"},
        "num.trees=%.0f mtry=%.0f min.node.size=1,4,12,30 %s", n_trees, mtry, more);
}

void ranger_suggest(gridtune_problem *problem) {
    double n_predictors = (double)problem->n_predictors;
    double root = sqrt(n_predictors);
    double mtry = problem->n_classes ? root : fmin(fmax(n_predictors / 3, root), 4 * root);
    /* On sparse rows, a random threshold costs a pass over all of them. */
    const char *extra = "random.thresholds=true replace=false sample.fraction=1";
    if (!problem->is_sparse)
        suggest_forest(problem, 0.3, 1.5 * mtry, extra);
    suggest_forest(problem, 0.2, mtry, "");
    if (!problem->is_sparse)
        suggest_forest(problem, 0.15, 3 * mtry, extra);
}
