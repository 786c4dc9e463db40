/* A model's scores on labelled rows, as JSON. */
#ifndef GT_REPORT_RECORDS_SCORE_H
#define GT_REPORT_RECORDS_SCORE_H

#include "report/content/evaluation.h"
#include "report/document/json_csv.h"

json_t *gt_score_to_json(const gt_evaluation *evaluation, const gt_notes *notes);

#endif
