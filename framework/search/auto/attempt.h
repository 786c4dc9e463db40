/* An attempt evaluates one configuration. It runs all the configuration's candidates on the first
 * few splits, which are its probe, and only the promising ones on the rest. It has a score table of
 * its own, from which its best trials are copied to the search's. */
#ifndef GT_SEARCH_AUTO_ATTEMPT_H
#define GT_SEARCH_AUTO_ATTEMPT_H

#include "search/auto/proposal.h"
#include "search/schedule/scheduler.h"
#include "search/scores/ladder.h"

/* An attempt stops after its probe if its loss is more than `margin` above this trial's. */
typedef struct gt_rival {
    const gt_trial *trial; /* NULL for none */
    double margin;
} gt_rival;

typedef struct gt_attempt_rules {
    gt_rival leader;
    gt_rival kin;         /* the best of the same learner */
    double expected_work; /* in seconds */
} gt_attempt_rules;

typedef struct gt_attempt {
    gt_config config;
    gt_attempt_rules rules;
    gt_batch_run *batch; /* the work at hand; NULL once it has ended */
    double give_up;      /* by gt_now; for its owner */

    /* These hold once it has ended. */
    const gt_trial *best; /* on its own table; NULL if none has a score */
    bool is_short;        /* the loss was still falling at the last round */
    bool was_cut;         /* it was ended from outside */
    double n_passes;      /* its work, where 1 is all its fits on one split */
    double seconds;       /* that the fits took */

    /* Private. */
    gt_rung rung;
    gt_scheduler scheduler;
    gt_score_table *table;
    gt_prediction_store *store;
    GPtrArray *field; /* the trials that are still in the running */
    size_t n_splits;  /* that they are to have now */
    size_t n_fits;    /* in the probe */
} gt_attempt;

/* `scheduler` has all but a learner, a score table and a store. The attempt may have ended at once,
 * if the journal has its cells. */
gt_attempt *gt_attempt_new(const gt_config *config, gt_attempt_rules rules, gt_rung rung,
                           const gt_scheduler *scheduler, GError **error);

/* Goes on to its next batch, or ends, if the one at hand is done. */
bool gt_attempt_advance(gt_attempt *attempt, GError **error);
/* Ends it now, and stops the runners that work on it. */
void gt_attempt_cut(gt_attempt *attempt);

/* The passes that it has yet to start or finish, if it goes on. */
double gt_attempt_passes_left(const gt_attempt *attempt);
/* How far its best is behind another trial of the rung, on the splits that both have. */
double gt_attempt_gap(const gt_attempt *attempt, const gt_trial *other);

/* Copies up to `max_trials` of its best trials to the rung's table. `*best` is the copy of its
 * best, or NULL unless that is complete. */
bool gt_attempt_commit(gt_attempt *attempt, size_t max_trials, const gt_trial **best,
                       GError **error);

void gt_attempt_free(gt_attempt *attempt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_attempt, gt_attempt_free)

#endif
