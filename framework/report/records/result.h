/* A search's result for programs, as JSON and as CSV. Rows are written as they are made, so a large
 * result needs little memory. */
#ifndef GT_REPORT_RECORDS_RESULT_H
#define GT_REPORT_RECORDS_RESULT_H

#include "report/document/json_csv.h"
#include "search/job/result.h"

void gt_report_result_json(gt_document *document, const gt_result *result);
/* The same, of a result.json that has been read. */
void gt_report_stored_result(gt_document *document, json_t *result);

/* One row for each candidate, the best first. */
void gt_report_result_csv(gt_document *document, const gt_result *result);

/* One row for each of the winner's held-out predictions. */
void gt_report_held_out_csv(gt_document *document, const gt_result *result);

/* The JSON report but for its "candidates", and one of those. */
json_t *gt_result_to_json(const gt_result *result);
json_t *gt_trial_to_json(const gt_result *result, const gt_trial *trial);

#endif
