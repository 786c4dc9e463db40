/* Completes a job under the option "from", with what the earlier run was asked for.
 *
 * A folder gives names, values and the places of data. It never gives a program, a plugin's path, a
 * folder of plugins or a place to write. */
#ifndef GT_RUN_RERUN_H
#define GT_RUN_RERUN_H

#include "run/run.h"

/* Start with `{0}`. It must not move once it is in use. */
typedef struct gt_rerun {
    gt_run *run;
    gt_options options; /* the caller's, over the run's */
    gt_origin origin;
    gt_table *data; /* NULL if the caller gave it */
    gt_grid *grid;
    bool files_are_same; /* as the run's, byte for byte */
} gt_rerun;

/* Fills in `job`, which then borrows from `self`. Without the option "from" it changes nothing. */
bool gt_rerun_complete(gt_rerun *self, gt_job *job, bool is_search, GError **error);

/* Reads a table with these options and, under "from", with those of that run too. */
gt_table *gt_rerun_read(const char *path, const gt_options *options, GError **error);

void gt_rerun_clear(gt_rerun *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_rerun, gt_rerun_clear)

#endif
