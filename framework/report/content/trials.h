/* Questions that every format of report asks about a search's trials and parameters. */
#ifndef GT_REPORT_CONTENT_TRIALS_H
#define GT_REPORT_CONTENT_TRIALS_H

#include "search/job/result.h"

static inline const char *gt_trial_model(const gt_trial *trial) {
    return trial->space->schema->table->name;
}

static inline bool gt_trial_has_failed(const gt_trial *trial) {
    return trial->status == GT_FAILED || trial->status == GT_CRASHED || trial->status == GT_TIMEOUT;
}

/* A mean over the splits that happened to work would flatter a candidate that failed. */
static inline bool gt_trial_has_scores(const gt_trial *trial) {
    return trial->n_scored > 0 && !gt_trial_has_failed(trial);
}

/* Whether the search tried several values of a parameter. */
bool gt_is_searched(const gt_space *space, size_t parameter);
/* Whether a parameter had one value throughout, and applied to at least one candidate. */
bool gt_is_fixed(const gt_result *result, const gt_space *space, size_t parameter);

/* Nested cross-validation as one trial; NULL if there was none. */
const gt_trial *gt_outer_trial(const gt_result *result);

/* The value of the option "strategy" that stands for each strategy. */
extern const char *const gt_strategy_names[];

#endif
