/* A fitted model's summary for people to read. */
#ifndef GT_REPORT_TEXT_SUMMARY_H
#define GT_REPORT_TEXT_SUMMARY_H

#include "plugin/model/model.h"
#include "report/document/document.h"

void gt_report_summary(gt_document *document, const gt_model *model);

/* The part of the summary that a search's report also shows: the parameters, training scores, the
 * plugin's own description, cut to `max_lines`, and the most important columns. */
void gt_report_fit(gt_document *document, const gt_model *model, size_t max_lines);

#endif
