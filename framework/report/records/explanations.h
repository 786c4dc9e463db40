/* Writes the Shapley values of a file's rows, or their main reasons, as CSV or JSON. */
#ifndef GT_REPORT_RECORDS_EXPLANATIONS_H
#define GT_REPORT_RECORDS_EXPLANATIONS_H

#include "options/options.h"
#include "plugin/model/model.h"
#include "report/document/document.h"

/* Streams the file through the model. */
bool gt_report_explanations(gt_document *document, const gt_model *model, const char *path,
                            const gt_options *options, gt_notes *notes, GError **error);

#endif
