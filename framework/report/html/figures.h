/* The figures of the HTML report. Each writes nothing if it has nothing to show. `joined` has the
 * result's held-out predictions, and is NULL if there are none. */
#ifndef GT_REPORT_HTML_FIGURES_H
#define GT_REPORT_HTML_FIGURES_H

#include "analysis/effects/effects.h"
#include "metric/curves.h"
#include "report/document/document.h"
#include "search/job/result.h"

/* Bars for the importance of the leading predictors, and the partial dependence on each. */
void gt_figure_effects(gt_document *document, const gt_effects *effects);

/* Held-out predictions beside the truth, period by period, if the splits follow time. */
void gt_figure_time(gt_document *document, const gt_result *result, const gt_joined *joined);

/* A profile of the score over each parameter, and a heat map over the two that matter most. */
void gt_figure_scores(gt_document *document, const gt_result *result);

/* The winner's held-out predictions: confusion matrix, ROC and calibration curves, or residuals. */
bool gt_figure_held_out(gt_document *document, const gt_result *result, const gt_joined *joined,
                        GError **error);

#endif
