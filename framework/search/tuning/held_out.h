/* Gathers the winner's held-out predictions, for the reports and the caller. */
#ifndef GT_SEARCH_TUNING_HELD_OUT_H
#define GT_SEARCH_TUNING_HELD_OUT_H

#include "search/tuning/tuning.h"

/* Sets the result's `held_out`, from the rung that chose the winner. Past the cap, it first puts
 * the leaders' predictions in the journal, and fits again any of the winner's that it lacks. */
bool gt_gather_held_out(const gt_tuning *tuning, GError **error);

/* Scores some of a tuning's trials again, in the same order on a table of their own that has no
 * cap, so that its store and any journal get their cells whole. They are no part of the search, so
 * they are not counted. The caller frees the table and the store, even after a failure. */
bool gt_repeat_trials(const gt_tuning *tuning, const gt_trial *const *trials, size_t n_trials,
                      gt_rung *extra, GError **error);

#endif
