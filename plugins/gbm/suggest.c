#include "gbm/suggest.h"

#include <math.h>
#include <string.h>

#define MAX_SHRINKAGE 0.25

typedef struct starting_point {
    double promise;
    double splits; /* as a multiple of the usual number for the rows */
    double min_rows;
    double bag_fraction;
    double column_fraction;
    bool random_thresholds;
    double length; /* rounds times shrinkage, likewise */
} starting_point;

/* They differ as much as good ones can, since it is a blend of them that counts. */
static const starting_point points[] = {
    {1.0, 1.0, 3, 0.8, 0.7, true, 1.5},   {1.0, 0.25, 8, 0.7, 0.5, false, 1.3},
    {0.9, 2.0, 10, 0.8, 0.4, false, 0.7}, {0.8, 0.05, 5, 0.5, 0.3, true, 5},
    {0.8, 0.35, 2, 0.7, 0.3, true, 2.5},  {0.7, 3.0, 2, 0.9, 1.0, true, 1},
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
    double n_bins = fmin((double)problem->n_entries / 2, (double)problem->n_predictors * 128);
    double levels = 1 + log2(splits) / 2;
    double nanoseconds =
        point.bag_fraction * levels * (0.45 * columns * (double)problem->n_entries + n_rows) +
        splits * (columns * n_bins + 500) + 3 * n_rows;
    return 1e-9 * nanoseconds * (double)(problem->n_classes > 2 ? problem->n_classes : 1);
}

static double shrinkage_for(const gridtune_problem *problem) {
    return problem->n_rows < 5000 ? 0.02 : 0.03;
}

/* Twice as many as are likely to be best. */
static double rounds_for(const gridtune_problem *problem, double length) {
    return ceil(length * 10 * pow((double)problem->n_rows / 1000, 0.3) / shrinkage_for(problem));
}

static gridtune_suggestion suggestion_for(const gridtune_problem *problem, double splits,
                                          starting_point point) {
    return (gridtune_suggestion){.promise = point.promise,
                                 .seconds = rounds_for(problem, point.length) *
                                            seconds_a_round(problem, splits, point),
                                 .rounds = "n.trees",
                                 .rate = "shrinkage",
                                 .max_rate = MAX_SHRINKAGE};
}

/* The loss that a regression's metric calls for, if it is not the usual one. */
static const char *loss_for(const gridtune_problem *problem) {
    static const char *const losses[][2] = {{"mae", "distribution=laplace"},
                                            {"poisson_deviance", "distribution=poisson"},
                                            {"gamma_deviance", "distribution=gamma"}};
    for (size_t i = 0; i < sizeof losses / sizeof *losses; i++)
        if (strcmp(problem->metric, losses[i][0]) == 0)
            return losses[i][1];
    return "";
}

static void suggest_point(gridtune_problem *problem, starting_point point, const char *loss) {
    double splits = fmax(round(point.splits * usual_splits(problem)), 1);
    double n_rows = (double)problem->n_rows;
    double min_rows = fmin(point.min_rows * fmax(pow(n_rows / 5000, 0.35), 1), ceil(n_rows / 30));
    gridtune_suggestion suggestion = suggestion_for(problem, splits, point);
    problem->suggest(problem, &suggestion,
                     "n.trees=%.0f shrinkage=%g interaction.depth=%.0f n.minobsinnode=%.0f "
                     "bag.fraction=%g column.fraction=%.2g random.thresholds=%s second.order=true "
                     "l2.penalty=1 level.smoothing=20 %s",
                     rounds_for(problem, point.length), shrinkage_for(problem), splits, min_rows,
                     point.bag_fraction, column_share(problem, point.column_fraction),
                     point.random_thresholds ? "true" : "false", loss);
}

void gbm_suggest(gridtune_problem *problem) {
    const char *loss = loss_for(problem);
    for (size_t i = 0; i < sizeof points / sizeof *points; i++)
        suggest_point(problem, points[i], i % 3 == 2 ? "" : loss);

    starting_point typical = {
        .promise = 0.7, .bag_fraction = 0.75, .column_fraction = 0.6, .length = 1.7};
    double splits = usual_splits(problem);
    gridtune_suggestion space = suggestion_for(problem, splits, typical);
    space.is_space = true;
    problem->suggest(
        problem, &space,
        "n.trees=%.0f shrinkage=%g interaction.depth=2..%.0f:log n.minobsinnode=1..%.0f:log "
        "bag.fraction=0.5..1 column.fraction=%.2g..%.2g random.thresholds=true,false "
        "second.order=true l2.penalty=0.03..30:log level.smoothing=3..300:log %s",
        rounds_for(problem, typical.length), shrinkage_for(problem), 4 * splits,
        fmin(fmax((double)problem->n_rows / 20, 2), 60), fmin(column_share(problem, 0.15), 0.5),
        column_share(problem, 1), loss);
}
