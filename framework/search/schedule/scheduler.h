/* Runs the cells of some trials on a pool's runners. It sends them in short tasks that keep the
 * runners' memos useful, and sees that a fit that fails, crashes or hangs costs only its own cells.
 */
#ifndef GT_SEARCH_SCHEDULE_SCHEDULER_H
#define GT_SEARCH_SCHEDULE_SCHEDULER_H

#include "search/schedule/cell_recorder.h"
#include "search/schedule/leading_model.h"
#include "search/schedule/learner.h"
#include "worker/pool.h"

typedef struct gt_scheduler {
    gt_worker_pool *pool;
    gt_progress *progress;
    gt_learner *learner;
    gt_cell_recorder recorder;
    size_t memory; /* for all fits together */
    gt_notes *notes;
    /* Where the best candidate's model goes, or NULL; and the fit that it stands in for. */
    gt_leading_model *leading;
    gt_refit final_fit;
    bool stopped; /* set when time runs out, or the caller cancels */
} gt_scheduler;

/* Runs the cells that the trials still lack on the splits below `n_splits`, and records them. A
 * cell that fails is no error. */
bool gt_schedule(gt_scheduler *scheduler, gt_trial *const *trials, size_t n_trials, size_t n_splits,
                 GError **error);

/* ---- The same in steps, so that several batches can share a pool ---- */

typedef struct gt_batch_run gt_batch_run;

/* Borrows the scheduler. At most `n_at_once` fits share its memory. */
gt_batch_run *gt_batch_run_new(gt_scheduler *scheduler, gt_trial *const *trials, size_t n_trials,
                               size_t n_splits, size_t n_at_once, GError **error);
/* Sets a task aside for a slot that has none; false if there is none for it. The slot `is_new` if
 * its last task was another batch's. */
bool gt_batch_run_claim(gt_batch_run *run, size_t slot, bool is_new);
/* Sends that task, once the slot is idle and has the learner's plugin. */
bool gt_batch_run_send(gt_batch_run *run, size_t slot, GError **error);
/* Takes an event of such a slot. The task is over when the slot is no longer busy. */
bool gt_batch_run_handle(gt_batch_run *run, gt_pool_event *event, GError **error);
bool gt_batch_run_is_done(const gt_batch_run *run);
/* It leaves the runners as they are. */
void gt_batch_run_free(gt_batch_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_batch_run, gt_batch_run_free)

/* The seed of the fits on one split. `part` is as for gt_journal_place. */
uint64_t gt_split_seed(uint64_t seed, size_t part, size_t split);

#endif
