/* What there is to say about a fitted model. */
#ifndef GT_REPORT_SUMMARY_H
#define GT_REPORT_SUMMARY_H

#include "host/model.h"
#include "report/records.h"

void gt_report_summary(gt_page *page, const gt_model *model);
/* The part that a search's report has not said already: the fit and the plugin's own account, cut
 * to `most_lines`. */
void gt_report_fit(gt_page *page, const gt_model *model, size_t most_lines);
json_t *gt_summary_to_json(const gt_model *model);

/* The prepared columns that matter most, as an object from name to importance, highest first.
 * NULL if the model does not say. */
json_t *gt_importance_to_json(const gt_model *model, size_t most);

#endif
