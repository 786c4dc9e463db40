/* Predicts one row that the caller has already turned into numbers, with no table in between. */
#include "api/entry.h"
#include "base/memory.h"
#include "data/frame/variable_spec.h"
#include "plugin/model/model.h"

#include <math.h>
#include <string.h>

static bool check_design(const gt_design *design, size_t n_variables, GError **error) {
    if (design->sparse_width || design->offset || (design->formats && design->formats->len))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "a model of sparse rows, offsets, dates or amounts needs gridtune_predict");
    if (n_variables != design->n_dense)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "the row has %zu numbers, but the model takes %zu", n_variables,
                       design->n_dense);
    return true;
}

static bool is_allowed(const gt_design *design, size_t variable, double value) {
    size_t n_levels = design->dense[variable].levels.count;
    if (isnan(value))
        return design->missing != GT_MISSING_FAIL;
    if (n_levels == 0)
        return isfinite(value);
    return value >= 0 && value < (double)n_levels && value == floor(value);
}

static bool predict_row(const gt_model *model, size_t n_variables, const double *row, double *value,
                        double *probabilities, GError **error) {
    gt_design *design = model->design;
    if (!check_design(design, n_variables, error))
        return false;
    g_autofree gt_missing_counts *counts = GT_NEW(gt_missing_counts, n_variables, error);
    if (!counts)
        return false;
    for (size_t v = 0; v < n_variables; v++) {
        if (!is_allowed(design, v, row[v]))
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the model does not take %g for %s", row[v],
                           gt_quote(gt_expression_name(design->dense[v].expression)).text);
        if (isnan(row[v]))
            counts[v].n_missing = 1;
    }
    gt_frame frame = {.design = design,
                      .n_rows = 1,
                      .source_rows = &(const uint32_t){0},
                      .values = row,
                      .missing_counts = counts};
    gt_predictions predicted = {0};
    if (!gt_model_predict(model, &frame, probabilities ? GT_OUTPUT_PROBABILITIES : 0, NAN, 1,
                          (gt_canceller){0}, &predicted, error))
        return false;
    if (value)
        *value = gt_design_original_scale(design, predicted.numbers[0]);
    const double *of_classes = gt_predictions_parts(predicted).probabilities;
    if (probabilities && of_classes)
        memcpy(probabilities, of_classes, design->n_classes * sizeof *probabilities);
    g_free(predicted.numbers);
    return true;
}

gridtune_status gridtune_predict_row(const gridtune_model *model, size_t n_variables,
                                     const double *row, double *value, double *probabilities,
                                     gridtune_error **error) {
    gt_entry entry = gt_enter();
    if (gt_is_given(&entry, model, "model") && gt_is_given(&entry, row, "row"))
        predict_row(model, n_variables, row, value, probabilities, &entry.error);
    return gt_leave(entry, error);
}
