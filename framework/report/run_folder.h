/* Writes the files that a search or a fit leaves under the options "out" and "save", without ever
 * losing earlier results. */
#ifndef GT_REPORT_RUN_FOLDER_H
#define GT_REPORT_RUN_FOLDER_H

#include "search/search.h"

/* Notes the request for gt_report_write_folder. A folder with no results yet gets it at once, so
 * that a search which is cut short can be taken up with "from". */
bool gt_report_start_folder(gt_result *result, const gt_job *job, GError **error);

/* Writes a search's files. No file in the folder changes until all the new ones are whole. Without
 * the option "force", results that are replaced, or that may not replace those there, go to
 * other/N. */
bool gt_report_write_folder(gt_result *result, const gt_job *job, bool failed, GError **error);

/* Does the same for the model of a single fit. */
bool gt_report_write_model(const gt_model *model, const gt_options *options, GError **error);

#endif
