/* What the attempts so far have shown: how quick each learner is, how many rounds it needs, and how
 * much each attempt's best trial adds to a blend of them all. Only history.c changes it. */
#ifndef GT_SEARCH_AUTO_HISTORY_H
#define GT_SEARCH_AUTO_HISTORY_H

#include "search/auto/attempt.h"
#include "search/auto/portfolio.h"
#include "search/auto/sizing.h"

/* An attempt this far behind its learner's best is dropped; in units of the loss scale. */
#define GT_KIN_GAP 0.15

typedef struct gt_learner_record {
    const gt_learner *learner;
    bool is_known; /* some attempt has ended, on any rung */
    double pace;   /* measured seconds over declared ones; 1 without a time budget */
    double need;   /* as in gt_sizing */
    double weight;
    double gap;          /* of its best behind the leader, in units of the loss scale */
    double longest_pass; /* on this rung */
} gt_learner_record;

/* An attempt that gave a complete trial. */
typedef struct gt_attempt_outcome {
    gt_config config;
    const gt_trial *best;
    double loss;
    double weight;
    double pass_seconds; /* with the best's rounds */
    double product;      /* those times the rate */
} gt_attempt_outcome;

typedef struct gt_history {
    const gt_portfolio *portfolio;
    bool is_timed;
    double n_cores;
    GArray *learners; /* of gt_learner_record */

    /* For the rung at hand. */
    gt_rung rung;
    double refit_ratio; /* the time of a final fit over that of one here; 0 if there is none */
    double baseline;
    GArray *outcomes; /* of gt_attempt_outcome */
} gt_history;

gt_history gt_history_start(const gt_portfolio *portfolio, const gt_options *options);
void gt_history_clear(gt_history *self);

/* Forgets the outcomes of the rung before, and appends the configurations that deserve this one to
 * `promoted`, the best first. */
void gt_history_begin_rung(gt_history *self, gt_rung rung, double refit_ratio, GArray *promoted);

/* `best` is as gt_attempt_commit gave it. Unless it is NULL, it becomes the last outcome. */
bool gt_history_add(gt_history *self, const gt_attempt *attempt, const gt_trial *best,
                    GError **error);

static inline gt_attempt_outcome *gt_history_outcome(const gt_history *self, size_t index) {
    return &g_array_index(self->outcomes, gt_attempt_outcome, index);
}

gt_learner_record *gt_history_learner(const gt_history *self, const gt_proposal *proposal);

/* The best of one learner, or of all if that is NULL. NULL before any. */
const gt_attempt_outcome *gt_history_best(const gt_history *self, const gt_learner *learner);

/* What makes a gap large: the leader's distance from the baseline or from a perfect score,
 * whichever is less, but not less than its own uncertainty. */
double gt_history_loss_scale(const gt_history *self, const gt_attempt_outcome *leader);

gt_sizing gt_history_sizing(const gt_history *self, const gt_proposal *proposal);
/* How long the configuration's fits on one split are expected to take. */
double gt_history_pass_seconds(const gt_history *self, const gt_config *config);

#endif
