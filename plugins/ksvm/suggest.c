#include "ksvm/suggest.h"

#include <math.h>

/* Of one fit at a middling cost, with its calibration. */
static double seconds_a_fit(const gridtune_problem *problem) {
    double n_rows = (double)problem->n_rows;
    double n_classes = (double)problem->n_classes;
    double width =
        problem->is_sparse ? 8 * (double)problem->n_entries / n_rows : (double)problem->n_columns;
    double solving = n_classes == 0 ? 8 : 20 / n_classes;
    return 1e-9 * n_rows * n_rows * (solving + 0.04 * width) + 2e-6 * n_rows * fmax(n_classes, 1);
}

static void suggest_for(gridtune_problem *problem, const char *model, double promise) {
    /* A factor adds about as much to a squared distance as a scaled number does. */
    double n_predictors = (double)problem->n_predictors;
    double radial = 1 / n_predictors;
    double laplace = 1 / sqrt(n_predictors);
    double seconds = seconds_a_fit(problem);
    const char *epsilon = problem->n_classes ? "" : "epsilon=0.05";
    gridtune_suggestion path = {.model = model, .promise = promise, .seconds = 3 * seconds};
    problem->suggest(problem, &path, "gamma=%.2g cost=1,4,16 %s", 0.7 * radial, epsilon);
    problem->suggest(problem, &path, "kernel=laplace gamma=%.2g cost=2,8,32 %s", 0.25 * laplace,
                     epsilon);
    problem->suggest(problem, &path, "gamma=%.2g cost=4,16,64 %s", 0.12 * radial, epsilon);

    gridtune_suggestion space = {
        .model = model, .promise = 0.7 * promise, .seconds = 2 * seconds, .is_space = true};
    epsilon = problem->n_classes ? "" : "epsilon=0.01..0.4:log";
    problem->suggest(problem, &space, "gamma=%.2g..%.2g:log cost=2^-1:10 %s", 0.01 * radial,
                     5 * radial, epsilon);
    problem->suggest(problem, &space, "kernel=laplace gamma=%.2g..%.2g:log cost=2^-1:8 %s",
                     0.02 * laplace, 2 * laplace, epsilon);
}

void ksvm_suggest(gridtune_problem *problem) {
    suggest_for(problem, NULL, 0.5);
    if (!problem->is_sparse && problem->n_factors < problem->n_predictors)
        suggest_for(problem, "normalize+ksvm", 0.35);
}
