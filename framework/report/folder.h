/* The files that a search leaves for its reader under the option "out". */
#ifndef GT_REPORT_FOLDER_H
#define GT_REPORT_FOLDER_H

#include "search/search.h"

/* Writes results.csv, result.json, predictions.csv and report.html in the job's folder, which must
 * exist. Each is first written as NAME.part, and takes its name only once it is whole. The result
 * may lack a winner or a model. */
bool gt_report_write_folder(const gt_result *result, const gt_job *job, GError **error);

#endif
