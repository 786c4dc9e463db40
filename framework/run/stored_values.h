/* Joins a run's parameter values with those that the caller gives in a job. */
#ifndef GT_RUN_STORED_VALUES_H
#define GT_RUN_STORED_VALUES_H

#include "run/run.h"

/* The run's grid, with the job's values added and its rows in place of the run's. With `widens`
 * they also add to defaults, and do not replace them. Under "as-given" they stand alone. */
gt_grid *gt_widened_grid(const gt_run *run, const gt_job *job, bool widens, GError **error);

/* The values of one of a result's candidates, but for those that the job gives. */
gt_grid *gt_candidate_grid(const json_t *candidate, const gt_job *job, GError **error);

#endif
