/* Puts a run's options under those of the caller. */
#ifndef GT_RUN_STORED_OPTIONS_H
#define GT_RUN_STORED_OPTIONS_H

#include "run/run.h"

/* Sets each of the run's options that was not given, and that none of the given takes the place
 * of. A fit gets only those that decide the final model. */
bool gt_restore_options(gt_options *options, const gt_run *run, bool is_search, GError **error);

/* Takes back the run's way of proposing candidates, for a search that proposes its own. */
void gt_forget_strategy(gt_options *options, const gt_options *given);

/* Whether the options give a way of splitting the rows, in place of the run's. */
bool gt_chooses_splits(const gt_options *options);

/* Whether the job would make the run's frame, given the run's data. */
bool gt_makes_same_frame(const gt_job *job, const gt_run *run);

#endif
