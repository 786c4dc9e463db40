/* The commands that neither search nor stream. Each does its work, and writes the outcome in the
 * format that the options ask for. */
#ifndef GT_REPORT_COMMANDS_H
#define GT_REPORT_COMMANDS_H

#include "options/options.h"
#include "plugin/model/model.h"
#include "report/document/document.h"

/* Lists the installed models. A plugin that does not load is left out, with a warning. */
void gt_report_models(gt_document *document, const gt_options *options, gt_notes *notes);

/* Lists the candidates that a search of `model` over `values` would try. */
bool gt_report_grid(gt_document *document, const char *model, const char *values,
                    const gt_options *options, gt_notes *notes, GError **error);

/* Lists how a fit would read a table's columns. `formula` may be NULL. */
bool gt_report_columns(gt_document *document, const char *formula, const gt_table *data,
                       const gt_options *options, gt_notes *notes, GError **error);

/* Scores a model on labelled rows. */
bool gt_report_score(gt_document *document, const gt_model *model, const gt_table *data,
                     const gt_options *options, gt_notes *notes, GError **error);

/* Measures what drives a model on some rows. */
bool gt_report_effects(gt_document *document, const gt_model *model, const gt_table *data,
                       const gt_options *options, gt_notes *notes, GError **error);

/* What those two write as JSON; NULL on failure. */
json_t *gt_score_record(const gt_model *model, const gt_table *data, const gt_options *options,
                        gt_notes *notes, GError **error);
json_t *gt_effects_record(const gt_model *model, const gt_table *data, const gt_options *options,
                          gt_notes *notes, GError **error);

/* Checks a plugin against its contract. If any check fails, this fails after writing them all. */
bool gt_report_checks(gt_document *document, const char *model, const gt_options *options,
                      GError **error);

#endif
