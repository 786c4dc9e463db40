/* Earlier runs, for people: one run's output again, and several side by side. */
#ifndef GT_REPORT_TEXT_RUNS_H
#define GT_REPORT_TEXT_RUNS_H

#include "report/document/document.h"
#include "run/run.h"

/* What the search printed or, if the folder did not keep that, the gist of its result.json. */
void gt_report_run(gt_document *document, const gt_run *run);

/* `comparison` is from gt_compare_runs. */
void gt_report_run_comparison(gt_document *document, const json_t *comparison);

#endif
