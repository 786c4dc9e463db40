#include "glm/suggest.h"

#include <math.h>

/* Of a whole path of penalties. */
static double seconds_a_path(const gridtune_problem *problem) {
    double n_rows = (double)problem->n_rows;
    double n_columns = (double)problem->n_columns;
    double n_entries = problem->is_sparse ? 4 * (double)problem->n_entries : n_rows * n_columns;
    if (problem->n_classes == 0)
        return 1e-9 * n_entries * (10 + 0.1 * fmin(fmin(n_columns, n_rows), 500)) + 1e-3;
    double n_outputs = problem->n_classes > 2 ? 3 * (double)problem->n_classes : 1;
    return 1e-9 * n_outputs * (60 * n_entries + 600 * n_rows) + 1e-3;
}

static void suggest_paths(gridtune_problem *problem, const char *model, double promise) {
    double seconds = seconds_a_path(problem);
    double unit = problem->response_spread;
    gridtune_suggestion ridge = {.model = model, .promise = promise, .seconds = seconds};
    problem->suggest(problem, &ridge, "alpha=0 lambda=%g,%g,%g,%g,%g,%g,%g,%g tolerance=1e-8",
                     1e-5 * unit, 3e-4 * unit, 3e-3 * unit, 0.01 * unit, 0.03 * unit, 0.1 * unit,
                     0.5 * unit, 3 * unit);
    gridtune_suggestion lasso = {.model = model, .promise = promise, .seconds = 2 * seconds};
    problem->suggest(problem, &lasso, "alpha=0.9 lambda=%g,%g,%g,%g,%g,%g tolerance=1e-8",
                     1e-3 * unit, 3e-3 * unit, 0.01 * unit, 0.02 * unit, 0.05 * unit, 0.1 * unit);
}

void glm_suggest(gridtune_problem *problem) {
    suggest_paths(problem, NULL, 0.3);
    if (!problem->is_sparse && problem->n_factors < problem->n_predictors)
        suggest_paths(problem, "normalize+glm", 0.2);
}
