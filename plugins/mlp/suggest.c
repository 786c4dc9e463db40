#include "mlp/suggest.h"

#include "common/interacted.h"
#include "mlp/settings.h"

#include <math.h>
#include <stdio.h>

#define MAX_RATE 0.012

typedef struct starting_point {
    double promise;
    double width, layers, bins;
    double dropout;
    double decay;  /* as a multiple of the usual one for the rows */
    double length; /* the epochs, likewise */
} starting_point;

/* The model, and the table as it gets it. */
typedef struct pipeline {
    const char *model;
    char step_values[32];
    double step_seconds;
    gridtune_problem shape;
} pipeline;

static double clamped(double value, double least, double most) {
    return fmin(fmax(value, least), most);
}

/* Decay acts at each step, so more rows need less. */
static double usual_decay(const gridtune_problem *problem) {
    return clamped(150 / (double)problem->n_rows, 0.005, 0.1);
}

/* Twice as many as are likely to be best. Two classes say the least about each row. */
static double usual_epochs(const gridtune_problem *problem) {
    double thousands = fmax((double)problem->n_rows, 100) / 1000;
    if (problem->n_classes == 0)
        return 150 * pow(thousands, -0.4);
    return (problem->n_classes == 2 ? 30 : 80) * pow(thousands, -0.25);
}

/* On few rows, the luck of one start matters. */
static double n_networks_for(const gridtune_problem *problem) {
    return problem->n_rows < 1500 ? 6 : problem->n_rows < 10000 ? 3 : 1;
}

static double seconds_an_epoch(const gridtune_problem *problem, starting_point point) {
    double n_factors = (double)problem->n_factors;
    double n_numbers = (double)problem->n_predictors - n_factors;
    double n_curves = point.bins > 0 ? (double)mlp_automatic_embedding(problem->n_predictors) : 1;
    double n_inputs = n_curves * n_numbers + MLP_MAX_EMBEDDING * n_factors;
    double n_in_layers = point.width * (n_inputs + (point.layers - 1) * point.width +
                                        (double)problem->n_classes + 4);
    double n_in_tables =
        MLP_MAX_EMBEDDING * (point.bins * n_numbers + 2 * (double)problem->n_columns);
    double nanoseconds =
        0.12 * n_in_layers + 4 * n_inputs + 2 * point.layers * point.width +
        0.4 * (n_in_layers + n_in_tables) / (double)mlp_automatic_batch_size(problem->n_rows);
    return 1e-9 * nanoseconds * (double)problem->n_rows * n_networks_for(problem);
}

static gridtune_suggestion suggestion_for(const pipeline *chain, starting_point point,
                                          double n_epochs) {
    double seconds = n_epochs * seconds_an_epoch(&chain->shape, point);
    return (gridtune_suggestion){.model = chain->model,
                                 .promise = point.promise,
                                 .seconds = chain->step_seconds + seconds,
                                 .rounds = "epochs",
                                 .rate = "learning.rate",
                                 .max_rate = MAX_RATE,
                                 .copies = "networks"};
}

/* The held-out rows of "auto" choose the epochs, so no network gives up rows to stop early. */
static void suggest_point(gridtune_problem *problem, const pipeline *chain, starting_point point) {
    double n_epochs = ceil(point.length * usual_epochs(problem));
    gridtune_suggestion suggestion = suggestion_for(chain, point, n_epochs);
    problem->suggest(problem, &suggestion,
                     "epochs=%.0f learning.rate=0.005 early.stopping=0 networks=%.0f width=%.0f "
                     "layers=%.0f bins=%.0f dropout=%g weight.decay=%.2g %s",
                     n_epochs, n_networks_for(problem), point.width, point.layers, point.bins,
                     point.dropout, point.decay * usual_decay(problem), chain->step_values);
}

static void suggest_space(gridtune_problem *problem, const pipeline *chain, double width) {
    starting_point typical = {.promise = 0.5, .width = width, .layers = 2.5, .bins = 12};
    double n_epochs = ceil(usual_epochs(problem)), decay = usual_decay(problem);
    gridtune_suggestion space = suggestion_for(chain, typical, n_epochs);
    space.is_space = true;
    problem->suggest(problem, &space,
                     "epochs=%.0f learning.rate=0.004 early.stopping=0 networks=%.0f width=%.0f "
                     "layers=2,3 bins=0,4,12,48 dropout=0..0.35 weight.decay=%.2g..%.2g:log "
                     "activation=silu,relu %s",
                     n_epochs, n_networks_for(problem), width, decay / 10, decay * 10,
                     chain->step_values);
}

/* Such columns often move together, as in spectra, and then a few components are all they hold. */
static bool has_many_numbers(const gridtune_problem *problem) {
    return problem->n_factors == 0 && problem->n_columns >= 30 && problem->n_rows >= 40 &&
           problem->n_rows <= 30 * problem->n_columns;
}

static void suggest_after_pca(gridtune_problem *problem, size_t n_components,
                              starting_point point) {
    pipeline chain = {.model = "pca+mlp", .shape = *problem};
    chain.shape.n_predictors = n_components;
    snprintf(chain.step_values, sizeof chain.step_values, "components=%zu", n_components);
    suggest_point(problem, &chain, point);
}

static void suggest_after_interact(gridtune_problem *problem, const starting_point *points,
                                   size_t n_points) {
    pipeline chain = {.model = "interact+mlp", .shape = *problem};
    chain.step_seconds = add_interactions(&chain.shape);
    if (chain.step_seconds == 0)
        return;
    snprintf(chain.step_values, sizeof chain.step_values, "columns=%zu", chain.shape.n_predictors);
    for (size_t i = 0; i < n_points; i++)
        suggest_point(problem, &chain, points[i]);
    suggest_space(problem, &chain, points[0].width);
}

void mlp_suggest(gridtune_problem *problem) {
    if (problem->is_sparse) /* the rows would arrive dense */
        return;
    bool is_large = problem->n_rows >= 8000;
    double width = problem->n_classes > 2 && problem->n_rows >= 2000 ? 128 : 64;
    double bins =
        clamped(round(sqrt((double)problem->n_rows) / 4), 4, problem->n_classes ? 16 : 48);
    double dropout = is_large && problem->n_classes == 0 ? 0 : 0.1;
    const starting_point points[] = {
        {0.8, width, 2, bins, dropout, 1, 1},
        {0.7, width, 2, 0, is_large ? dropout : 0.2, 2, 1.5},
        {0.7, width, 3, 48, 0.1, 0.3, 1},
        {0.5, 2 * width, 2, is_large ? bins : 0, 0.15, 1, 1},
    };
    pipeline plain = {.shape = *problem};
    for (size_t i = 0; i < sizeof points / sizeof *points; i++)
        suggest_point(problem, &plain, points[i]);
    suggest_space(problem, &plain, width);
    suggest_after_interact(problem, points, 3);
    if (has_many_numbers(problem))
        suggest_after_pca(problem, 10, (starting_point){0.3, 64, 2, 0, 0, 0.3, 2});
    else if (problem->n_factors == 0 && problem->n_columns >= 6 && problem->n_columns <= 40 &&
             problem->n_rows >= 100)
        suggest_after_pca(problem, problem->n_columns,
                          (starting_point){0.4, width, 2, 0, 0.2, 2, 0.7});
}
