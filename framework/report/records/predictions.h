/* Writes a model's predictions for the rows of a file, as CSV or JSON, or the rows themselves as
 * the model sees them. */
#ifndef GT_REPORT_RECORDS_PREDICTIONS_H
#define GT_REPORT_RECORDS_PREDICTIONS_H

#include "options/options.h"
#include "plugin/model/model.h"
#include "report/document/json_csv.h"

/* Streams the file through the model. */
bool gt_report_predictions(gt_document *document, const gt_model *model, const char *path,
                           const gt_options *options, gt_notes *notes, GError **error);

/* The file's rows as the model's back end takes them, in LIBSVM text. */
bool gt_report_prepared(gt_document *document, const gt_model *model, const char *path,
                        const gt_read_settings *read, gt_notes *notes, GError **error);

/* CSV fields: a class by its name or a response on its original scale, and the titles of the
 * probabilities. */
void gt_csv_response(gt_document *document, const gt_design *design, double response);
void gt_csv_probability_titles(gt_document *document, const gt_design *design);

#endif
