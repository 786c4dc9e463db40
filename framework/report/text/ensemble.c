#include "report/text/ensemble.h"

#include "report/content/labels.h"
#include "report/content/trials.h"
#include "report/document/text_table.h"

#include <math.h>

static void report_cost(gt_document *document, const gt_ensemble *ensemble) {
    gt_ensemble_cost cost = ensemble->cost;
    if (cost.row_seconds == 0)
        return;
    g_autofree char *size = g_format_size(cost.bytes);
    double microseconds = 1e6 * cost.row_seconds;
    gt_document_fact(document, "Cost", "%s%sabout %.*f microseconds a row to predict, on one core",
                     cost.bytes ? size : "", cost.bytes ? ", and " : "", microseconds < 10 ? 1 : 0,
                     fmax(microseconds, 0.1));
}

void gt_report_calibration(gt_document *document, gt_calibration calibration) {
    if (calibration.smoothing > 0)
        gt_document_fact(document, "Calibrated", "temperature %g, smoothing %g",
                         calibration.temperature, calibration.smoothing);
    else if (calibration.temperature != 1)
        gt_document_fact(document, "Calibrated", "temperature %g", calibration.temperature);
}

void gt_report_ensemble(gt_document *document, const gt_result *result) {
    const gt_ensemble *ensemble = result->ensemble;
    if (!ensemble || !ensemble->is_used)
        return;
    const gt_blend *blend = &ensemble->blend;
    g_auto(gt_text_table) table = {0};
    g_autofree char *metric = gt_result_metric_label(result, 0);
    gt_text_table_column(&table, GT_RIGHT, "weight");
    gt_text_table_column(&table, GT_RIGHT, metric);
    gt_text_table_column(&table, GT_LEFT, "model");
    gt_text_table_column(&table, GT_LEFT, "parameters");
    for (size_t m = 0; m < blend->n_members; m++) {
        const gt_trial *trial = blend->members[m].trial;
        g_autofree char *params = gt_candidate_format(trial->space, trial->values);
        gt_text_table_cell(&table, "%.3f", blend->members[m].weight);
        gt_text_table_cell(&table, "%s", GT_SCORE(trial->scores[0], result->best->scores[0]));
        gt_text_table_cell(&table, "%s", gt_trial_model(trial));
        gt_text_table_cell(&table, "%s", params);
    }
    gt_document_heading(document, "The ensemble's members");
    gt_document_table(document, &table);
    gt_report_calibration(document, blend->calibration);
    if (ensemble->residual_model)
        gt_document_fact(document, "Residuals",
                         "%s corrects the sum; the ensemble's score is from before that",
                         ensemble->residual_model);
    if (ensemble->has_lookup)
        gt_document_fact(document, "Copies",
                         "a repeat of a training row gets nearly its response; the score is for "
                         "new rows");
    report_cost(document, ensemble);
}
