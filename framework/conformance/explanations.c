/* The check of a plugin's `explain`. */
#include "conformance/test_case.h"
#include "data/prepare/background.h"

#include <math.h>

/* Predictions may be computed in single precision. */
#define TOLERANCE 1e-4

bool gt_fitter_explain(gt_fitter *fitter, size_t n_predictors, gridtune_shapley *shapley,
                       GError **error) {
    gt_case *subject = fitter->subject;
    size_t n_columns = fitter->host.context.layout->n_columns;
    uint32_t *predictor_of = GT_CASE_NEW(subject, uint32_t, n_columns);
    for (size_t j = 0; j < n_columns; j++)
        predictor_of[j] = (uint32_t)((n_columns - 1 - j) % n_predictors);
    /* There is room for a plugin that takes each column for a predictor. */
    *shapley = (gridtune_shapley){
        .n_predictors = n_predictors,
        .predictor_of = predictor_of,
        .means = gt_case_keep(subject, gt_column_means(&fitter->train, n_columns, error)),
        .label = subject->problem->n_classes == 2 ? 1 : shapley->label,
        .values = GT_CASE_NEW(subject, double, fitter->held_out.n_rows *n_columns)};
    if (!shapley->means)
        return false;
    gt_case_announce(subject, "explain", subject->values);
    return gt_host_explain(&fitter->host, subject->values, &fitter->held_out, shapley, error);
}

static double total_of(const gridtune_shapley *shapley, size_t row) {
    double total = shapley->base;
    for (size_t p = 0; p < shapley->n_predictors; p++)
        total += shapley->values[row * shapley->n_predictors + p];
    return total;
}

/* What `predict` should give, by the totals of the `count` classes that were explained. */
static double implied_prediction(const gridtune_shapley *of_classes, size_t count, size_t index,
                                 size_t row) {
    double total = total_of(&of_classes[index], row);
    if (of_classes->total == GRIDTUNE_TOTAL_LOG_RESPONSE)
        return exp(total);
    if (of_classes->total != GRIDTUNE_TOTAL_LOG_ODDS)
        return total;
    double sum = count == 1 ? exp(-total) : 0;
    for (size_t k = 0; k < count; k++)
        sum += exp(total_of(&of_classes[k], row) - total);
    return 1 / sum;
}

static bool check_totals(const gridtune_shapley *of_classes, size_t count, gt_predictions expected,
                         GError **error) {
    gridtune_output parts = gt_predictions_parts(expected);
    if (expected.n_classes > 0 && !parts.probabilities)
        return true;
    for (size_t row = 0; row < expected.n_rows; row++)
        for (size_t k = 0; k < count; k++) {
            double implied = implied_prediction(of_classes, count, k, row);
            double predicted =
                expected.n_classes
                    ? parts.probabilities[row * expected.n_classes + of_classes[k].label]
                    : parts.values[row];
            if (!(fabs(implied - predicted) <= TOLERANCE * (1 + fabs(predicted))))
                return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                               "the total of row %zu stands for %g, but predict gave %g", row + 1,
                               implied, predicted);
        }
    return true;
}

/* Of two classes, a row with a clearly higher margin cannot have a lower total. */
static bool check_order(const gridtune_shapley *shapley, gt_predictions expected, GError **error) {
    const double *margins = gt_predictions_parts(expected).margins;
    for (size_t row = 1; margins && row < expected.n_rows; row++) {
        double rise = margins[row] - margins[row - 1];
        if (fabs(rise) > TOLERANCE &&
            rise * (total_of(shapley, row) - total_of(shapley, row - 1)) <= 0)
            return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                           "the totals of rows %zu and %zu are not in the order of their margins",
                           row, row + 1);
    }
    return true;
}

static bool check_answers(gt_fitter *fitter, size_t n_predictors, GError **error) {
    gt_case *subject = fitter->subject;
    size_t count = subject->problem->n_classes > 2 ? subject->problem->n_classes : 1;
    gridtune_shapley *of_classes = GT_CASE_NEW(subject, gridtune_shapley, count);
    for (size_t k = 0; k < count; k++) {
        of_classes[k].label = k;
        if (!gt_fitter_explain(fitter, n_predictors, &of_classes[k], error))
            return false;
        if (of_classes[k].total != of_classes->total)
            return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "the classes have different kinds of total");
    }
    if (of_classes->total == GRIDTUNE_TOTAL_NONE)
        return true;
    if (of_classes->total == GRIDTUNE_TOTAL_MARGIN)
        return check_order(of_classes, subject->expected, error);
    return check_totals(of_classes, count, subject->expected, error);
}

static bool check_first_row_alone(gt_fitter *fitter, size_t n_predictors, GError **error) {
    gridtune_shapley together = {0};
    gridtune_shapley alone = {0};
    fitter->host.context.lanes = 3;
    if (!gt_fitter_explain(fitter, n_predictors, &together, error))
        return false;
    fitter->subject->stage = "for one row";
    fitter->host.context.lanes = 1;
    fitter->held_out.n_rows = 1;
    if (!gt_fitter_explain(fitter, n_predictors, &alone, error))
        return false;
    bool is_same = alone.total == together.total && alone.base == together.base;
    for (size_t p = 0; p < n_predictors; p++)
        is_same &= alone.values[p] == together.values[p];
    if (!is_same)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "the row has other values than in a batch");
    return true;
}

bool gt_check_explanations(gt_case *subject, GError **error) {
    g_auto(gt_writer) saved = {0};
    if (!gt_case_save(subject, &saved, error))
        return false;
    g_auto(gt_fitter) fitter = gt_fitter_for(subject);
    if (!gt_fitter_load(&fitter, saved.bytes, saved.size, error))
        return false;
    size_t n_columns = fitter.host.context.layout->n_columns;
    if (!check_answers(&fitter, n_columns, error))
        return false;
    subject->stage = "with several columns to a predictor";
    if (!check_answers(&fitter, (n_columns + 1) / 2, error))
        return false;
    return check_first_row_alone(&fitter, n_columns, error);
}
