#include "glm/suggest.h"

#include <math.h>
#include <string.h>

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

static void suggest_paths(gridtune_problem *problem, gridtune_suggestion path, const char *family) {
    double unit = problem->response_spread;
    problem->suggest(problem, &path, "alpha=0 lambda=%g,%g,%g,%g,%g,%g,%g,%g,%g tolerance=1e-8 %s",
                     1e-5 * unit, 3e-4 * unit, 3e-3 * unit, 0.01 * unit, 0.03 * unit, 0.1 * unit,
                     0.3 * unit, unit, 5 * unit, family);
    path.seconds *= 2;
    problem->suggest(problem, &path, "alpha=0.9 lambda=%g,%g,%g,%g,%g,%g tolerance=1e-8 %s",
                     1e-3 * unit, 3e-3 * unit, 0.01 * unit, 0.02 * unit, 0.05 * unit, 0.1 * unit,
                     family);
}

/* The effects on an amount, such as a price, tend to multiply. A logarithmic link would turn one
 * outlying number into a vast prediction, so it gets their ranks. */
static void suggest_logarithmic(gridtune_problem *problem, bool has_numbers) {
    gridtune_suggestion path = {.model = has_numbers ? "normalize+glm" : NULL,
                                .promise = 0.3,
                                .seconds = 6 * seconds_a_path(problem)};
    suggest_paths(problem, path,
                  has_numbers ? "family=poisson normalize:method=quantile" : "family=poisson");
}

void glm_suggest(gridtune_problem *problem) {
    bool has_numbers = !problem->is_sparse && problem->n_factors < problem->n_predictors;
    if (problem->response_low >= 0 && problem->response_skewness > 0.5)
        suggest_logarithmic(problem, has_numbers);
    if (strstr(problem->metric, "_deviance") && problem->n_classes == 0)
        return;
    gridtune_suggestion path = {.promise = 0.3, .seconds = seconds_a_path(problem)};
    suggest_paths(problem, path, "");
    path.model = "normalize+glm";
    path.promise = 0.25;
    if (has_numbers)
        suggest_paths(problem, path, "");
}
