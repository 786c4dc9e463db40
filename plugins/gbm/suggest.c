#include "gbm/suggest.h"

#include "common/interacted.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_SHRINKAGE 0.25
#define SKEWED 1.0

enum {
    MIN_DRAWN_ROWS = 20, /* with fewer, a sample may not fill two leaves */
    FEW_LEVELS = 10,
    MANY_LEVELS = 30,
    MAX_PAIR_COLUMNS = 45,
    MAX_FACTOR_COLUMNS = 200,
    RESIDUAL_ROUNDS = 60
};

typedef struct starting_point {
    double promise;
    double haste;  /* the shrinkage, as a multiple of the usual one for the rows */
    double splits; /* likewise */
    double length; /* and rounds times shrinkage */
    double min_rows;
    double bag_fraction;
    double column_fraction;
    bool random_thresholds;
    bool is_log; /* it fits the logarithm of the mean, if the response looks like an amount */
} starting_point;

/* They differ as much as good ones can, since it is a blend of them that counts. The first is a
 * quick one, from which the host learns how many rounds the table bears. */
static const starting_point points[] = {
    {1.0, 3, 0.6, 1.0, 4, 0.8, 0.6, false, false}, {1.0, 1, 1.0, 1.5, 3, 0.8, 0.7, true, true},
    {1.0, 1, 0.2, 1.5, 5, 0.7, 0.4, false, true},  {1.0, 1, 0.3, 2.5, 2, 0.7, 0.4, true, false},
    {0.9, 1, 2.0, 0.8, 8, 0.8, 0.4, false, false}, {0.8, 2, 0.05, 5, 5, 0.5, 0.4, true, false},
    {0.7, 1, 3.0, 1.0, 2, 0.9, 1.0, true, false},
};

static const starting_point encoded_points[] = {
    {1.0, 2, 0.5, 0.7, 8, 0.8, 0.4, true, false},
    {1.0, 1, 1.0, 0.7, 4, 0.8, 0.25, true, true},
    {0.8, 1, 0.25, 0.7, 10, 0.7, 0.25, false, false},
};

static const starting_point interacted_points[] = {
    {1.0, 2, 0.6, 1.0, 4, 0.8, 0.5, true, true},
    {0.8, 2, 0.4, 1.0, 4, 0.8, 0.4, false, false},
};

static double usual_splits(const gridtune_problem *problem) {
    return fmin(fmax(sqrt((double)problem->n_rows) / 3, 6), 160);
}

/* Of many columns, a tree needs a smaller share. */
static double column_share(const gridtune_problem *problem, double fraction) {
    double n_predictors = (double)problem->n_predictors;
    double share = fraction * fmin(sqrt(40 / n_predictors), 1);
    return fmin(fmax(share, 3 / n_predictors), 1);
}

static double seconds_a_round(const gridtune_problem *problem, double splits,
                              starting_point point) {
    double n_rows = (double)problem->n_rows;
    double columns = column_share(problem, point.column_fraction);
    double n_bins = fmin((double)problem->n_entries * 0.8, (double)problem->n_predictors * 128);
    double levels = 1 + log2(splits) / 2;
    double nanoseconds =
        point.bag_fraction * levels * (0.45 * columns * (double)problem->n_entries + n_rows) +
        splits * (columns * n_bins + 500) + 3 * n_rows;
    return 1.3e-9 * nanoseconds * (double)(problem->n_classes > 2 ? problem->n_classes : 1);
}

static double usual_shrinkage(const gridtune_problem *problem) {
    return problem->n_rows < 5000 ? 0.02 : 0.03;
}

/* Twice as many as are likely to be best. */
static double rounds_for(const gridtune_problem *problem, starting_point point) {
    double product = point.length * 10 * pow((double)problem->n_rows / 1000, 0.3);
    return ceil(product / (point.haste * usual_shrinkage(problem)));
}

typedef struct loss_values {
    char text[96];
} loss_values;

/* The loss that a regression's metric calls for, or else the one that its response does. */
static loss_values loss_for(const gridtune_problem *problem, starting_point point) {
    /* The rest of the metric's name, such as a quantile, completes the values. */
    static const char *const losses[][2] = {
        {"mae", "distribution=laplace"},
        {"pinball:", "distribution=quantile quantile="},
        {"huber:", "distribution=huber huber.delta="},
        {"poisson_deviance", "distribution=poisson"},
        {"gamma_deviance", "distribution=gamma"},
        {"tweedie_deviance:1.", "distribution=tweedie tweedie.power=1."}};
    bool is_amount = problem->response_low >= 0 && problem->response_skewness > SKEWED;
    loss_values loss = {""};
    if (point.is_log && is_amount)
        loss = (loss_values){"distribution=tweedie tweedie.power=1.3"};
    for (size_t i = 0; i < sizeof losses / sizeof *losses; i++) {
        size_t length = strlen(losses[i][0]);
        bool takes_rest = strchr(losses[i][0], ':');
        if (strncmp(problem->metric, losses[i][0], length + !takes_rest) == 0)
            snprintf(loss.text, sizeof loss.text, "%s%s", losses[i][1], problem->metric + length);
    }
    return loss;
}

/* The model, and the table as it gets it. */
typedef struct pipeline {
    const char *model;
    char step_values[32];
    double promise;
    double step_seconds;
    gridtune_problem shape;
} pipeline;

static gridtune_suggestion suggestion_for(const pipeline *chain, double splits,
                                          starting_point point) {
    double seconds =
        rounds_for(&chain->shape, point) * seconds_a_round(&chain->shape, splits, point);
    return (gridtune_suggestion){.model = chain->model,
                                 .promise = chain->promise * point.promise,
                                 .seconds = chain->step_seconds + seconds,
                                 .rounds = "n.trees",
                                 .rate = "shrinkage",
                                 .max_rate = MAX_SHRINKAGE};
}

static void suggest_point(gridtune_problem *problem, const pipeline *chain, starting_point point) {
    double splits = fmax(round(point.splits * usual_splits(problem)), 1);
    double n_rows = (double)problem->n_rows;
    double min_rows = fmin(point.min_rows * fmax(pow(n_rows / 5000, 0.35), 1), ceil(n_rows / 30));
    gridtune_suggestion suggestion = suggestion_for(chain, splits, point);
    problem->suggest(problem, &suggestion,
                     "n.trees=%.0f shrinkage=%g interaction.depth=%.0f n.minobsinnode=%.0f "
                     "bag.fraction=%g column.fraction=%.2g random.thresholds=%s second.order=true "
                     "l2.penalty=1 level.smoothing=20 %s %s",
                     rounds_for(problem, point), point.haste * usual_shrinkage(problem), splits,
                     min_rows, point.bag_fraction,
                     column_share(&chain->shape, point.column_fraction),
                     point.random_thresholds ? "true" : "false", loss_for(problem, point).text,
                     chain->step_values);
}

static void suggest_space(gridtune_problem *problem, const pipeline *chain, bool is_log) {
    if (problem->n_rows < MIN_DRAWN_ROWS)
        return;
    starting_point typical = {.promise = 0.7,
                              .haste = 1,
                              .length = 1.5,
                              .bag_fraction = 0.75,
                              .column_fraction = 0.6,
                              .is_log = is_log};
    double splits = usual_splits(problem);
    gridtune_suggestion space = suggestion_for(chain, splits, typical);
    space.is_space = true;
    problem->suggest(
        problem, &space,
        "n.trees=%.0f shrinkage=%g interaction.depth=1..%.0f:log n.minobsinnode=1..%.0f:log "
        "bag.fraction=0.5..1 column.fraction=%.2g..%.2g random.thresholds=true,false "
        "second.order=true l2.penalty=0.03..30:log level.smoothing=3..300:log %s %s",
        rounds_for(problem, typical), usual_shrinkage(problem), 4 * splits,
        fmin(fmax((double)problem->n_rows / 20, 2), 60),
        fmin(column_share(&chain->shape, 0.15), 0.5), column_share(&chain->shape, 1),
        loss_for(problem, typical).text, chain->step_values);
}

/* The more levels, the less a tree can learn of a factor by itself. */
static void suggest_encoded(gridtune_problem *problem) {
    double n_factors = (double)problem->n_factors;
    double n_targets = problem->n_classes > 2 ? (double)problem->n_classes : 1;
    if (problem->max_levels < FEW_LEVELS || n_factors * n_targets > MAX_FACTOR_COLUMNS)
        return;
    bool has_many = problem->max_levels > MANY_LEVELS;
    double n_pairs = fmin(n_factors * (n_factors - 1) / 2 * n_targets, MAX_PAIR_COLUMNS);
    /* An encoded factor may come with its codes. */
    double n_added = n_factors * (n_targets + has_many) + n_pairs;
    pipeline chain = {.model = "encode+gbm", .promise = has_many ? 0.95 : 0.4, .shape = *problem};
    chain.shape.n_predictors += (size_t)n_added;
    chain.shape.n_entries = problem->n_rows * chain.shape.n_predictors;
    chain.step_seconds = 5e-8 * (double)problem->n_rows * n_added;
    snprintf(chain.step_values, sizeof chain.step_values, "columns=%zu", chain.shape.n_predictors);
    for (size_t i = 0; i < sizeof encoded_points / sizeof *encoded_points; i++)
        suggest_point(problem, &chain, encoded_points[i]);
    suggest_space(problem, &chain, false);
}

static void suggest_interacted(gridtune_problem *problem) {
    pipeline chain = {.model = "interact+gbm", .promise = 0.55, .shape = *problem};
    chain.step_seconds = add_interactions(&chain.shape);
    if (chain.step_seconds == 0)
        return;
    snprintf(chain.step_values, sizeof chain.step_values, "columns=%zu", chain.shape.n_predictors);
    for (size_t i = 0; i < sizeof interacted_points / sizeof *interacted_points; i++)
        suggest_point(problem, &chain, interacted_points[i]);
    suggest_space(problem, &chain, false);
}

/* Short steps of deep, random trees, which together average the residuals of a row's neighbours.
 * The steps must be those of the loss that is scored. */
static void suggest_for_residuals(gridtune_problem *problem, double splits) {
    static const char *const squared_errors[] = {"rmse", "mse", "r2"};
    bool suits = problem->n_classes == 2;
    for (size_t i = 0; i < sizeof squared_errors / sizeof *squared_errors; i++)
        suits |= strcmp(problem->metric, squared_errors[i]) == 0;
    if (!suits || problem->n_rows < MIN_DRAWN_ROWS)
        return;
    starting_point point = {.bag_fraction = 1, .column_fraction = 0.6};
    double n_grown = fmin(splits, (double)problem->n_rows / 4);
    gridtune_suggestion suggestion = {.promise = 1,
                                      .seconds = RESIDUAL_ROUNDS *
                                                 seconds_a_round(problem, n_grown, point),
                                      .rate = "shrinkage",
                                      .fits_residuals = true};
    problem->suggest(problem, &suggestion,
                     "n.trees=%d shrinkage=0.014 interaction.depth=%.0f n.minobsinnode=3 "
                     "bag.fraction=1 column.fraction=%.2g random.thresholds=true second.order=true "
                     "l2.penalty=1 level.smoothing=20",
                     RESIDUAL_ROUNDS, splits, column_share(problem, point.column_fraction));
}

void gbm_suggest(gridtune_problem *problem) {
    pipeline plain = {.promise = 1, .shape = *problem};
    for (size_t i = 0; i < sizeof points / sizeof *points; i++)
        suggest_point(problem, &plain, points[i]);
    suggest_space(problem, &plain, false);
    if (strcmp(loss_for(problem, points[0]).text, loss_for(problem, points[1]).text) != 0)
        suggest_space(problem, &plain, true);
    suggest_encoded(problem);
    suggest_interacted(problem);
    suggest_for_residuals(problem, 1023);
    suggest_for_residuals(problem, 255);
    suggest_for_residuals(problem, 63);
}
