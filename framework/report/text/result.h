/* A search's result for people to read: what was searched, the leaderboard, the failures, the final
 * model and the winner's score. */
#ifndef GT_REPORT_TEXT_RESULT_H
#define GT_REPORT_TEXT_RESULT_H

#include "report/document/document.h"
#include "search/job/result.h"

/* Writes every section. The warnings are left to the caller. */
void gt_report_result(gt_document *document, const gt_result *result);

/* The sections one by one, since the HTML report puts them in another order. */
void gt_report_search(gt_document *document, const gt_result *result);
void gt_report_leaderboard(gt_document *document, const gt_result *result, size_t max_rows);
void gt_report_comparisons(gt_document *document, const gt_result *result);
void gt_report_failures(gt_document *document, const gt_result *result, size_t max_rows);
void gt_report_final_model(gt_document *document, const gt_result *result);
/* The score of the winner, which must exist, and the figures to judge it by. */
void gt_report_estimates(gt_document *document, const gt_result *result);

#endif
