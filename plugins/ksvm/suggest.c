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

static void suggest_for(gridtune_problem *problem, gridtune_suggestion path) {
    /* A factor adds about as much to a squared distance as a scaled number does. */
    double n_predictors = (double)problem->n_predictors;
    double radial = 1 / n_predictors;
    double laplace = 1 / sqrt(n_predictors);
    double cost = 1 / problem->weight_unit;
    const char *epsilon = problem->n_classes ? "" : "epsilon=0.05";
    path.seconds = 3 * seconds_a_fit(problem);
    problem->suggest(problem, &path, "gamma=%.2g cost=%g,%g,%g %s", 0.8 * radial, cost, 4 * cost,
                     16 * cost, epsilon);
    problem->suggest(problem, &path, "kernel=laplace gamma=%.2g cost=%g,%g,%g %s", 0.25 * laplace,
                     2 * cost, 8 * cost, 32 * cost, epsilon);
    problem->suggest(problem, &path, "gamma=%.2g cost=%g,%g,%g %s", 2.5 * radial, cost, 4 * cost,
                     16 * cost, epsilon);
    problem->suggest(problem, &path, "gamma=%.2g cost=%g,%g,%g %s", 0.15 * radial, 4 * cost,
                     24 * cost, 128 * cost, epsilon);

    gridtune_suggestion space = {.model = path.model,
                                 .promise = 0.7 * path.promise,
                                 .seconds = 2 * seconds_a_fit(problem),
                                 .is_space = true};
    epsilon = problem->n_classes ? "" : "epsilon=0.01..0.4:log";
    problem->suggest(problem, &space, "gamma=%.2g..%.2g:log cost=%g..%g:log %s", 0.03 * radial,
                     8 * radial, 0.5 * cost, 1000 * cost, epsilon);
    problem->suggest(problem, &space, "kernel=laplace gamma=%.2g..%.2g:log cost=%g..%g:log %s",
                     0.05 * laplace, 3 * laplace, cost, 250 * cost, epsilon);
}

/* Among many columns, those that say nothing drown the distances of the rest. */
static void suggest_selection(gridtune_problem *problem) {
    double top = round(fmin((double)problem->n_columns / 4, 200));
    gridtune_suggestion path = {
        .model = "select+ksvm", .promise = 0.3, .seconds = 8 * seconds_a_fit(problem)};
    problem->suggest(problem, &path, "top=%.0f,%.0f gamma=0.5/p cost=%g,%g", ceil(top / 4), top,
                     1 / problem->weight_unit, 8 / problem->weight_unit);
}

/* Where columns move together, their small differences may be what matters, and a distance sees
 * those only once each component has been scaled. */
static void suggest_whitening(gridtune_problem *problem) {
    double n_components = fmin((double)problem->n_columns, 20);
    double cost = 1 / problem->weight_unit;
    gridtune_suggestion path = {
        .model = "pca+ksvm", .promise = 0.3, .seconds = 3 * seconds_a_fit(problem)};
    problem->suggest(problem, &path, "components=%.0f gamma=%.2g cost=%g,%g,%g %s", n_components,
                     0.4 / n_components, cost, 5 * cost, 25 * cost,
                     problem->n_classes ? "" : "epsilon=0.05");
}

void ksvm_suggest(gridtune_problem *problem) {
    suggest_for(problem, (gridtune_suggestion){.promise = 0.5});
    if (problem->n_predictors >= 50)
        suggest_selection(problem);
    if (problem->is_sparse || problem->n_factors >= problem->n_predictors)
        return;
    if (problem->n_factors == 0 && problem->n_columns >= 6 && problem->n_columns <= 200 &&
        problem->n_rows >= 100)
        suggest_whitening(problem);
    suggest_for(problem, (gridtune_suggestion){.model = "normalize+ksvm", .promise = 0.35});
}
