/* The members of an ensemble, for people. */
#ifndef GT_REPORT_TEXT_ENSEMBLE_H
#define GT_REPORT_TEXT_ENSEMBLE_H

#include "report/document/document.h"
#include "search/job/result.h"

/* Nothing if there is none. */
void gt_report_calibration(gt_document *document, gt_calibration calibration);

/* A search's members with their weights, scores and costs; nothing if a single winner was kept. */
void gt_report_ensemble(gt_document *document, const gt_result *result);

#endif
