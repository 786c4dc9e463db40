/* A fitted model's summary as JSON. */
#ifndef GT_REPORT_RECORDS_SUMMARY_H
#define GT_REPORT_RECORDS_SUMMARY_H

#include "plugin/model/model.h"
#include "report/document/json_csv.h"

json_t *gt_summary_to_json(const gt_model *model);

#endif
