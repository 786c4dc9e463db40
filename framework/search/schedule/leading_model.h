/* Holds the model of the best candidate so far, taken from the fit that scored it. On one split
 * under --no-refit that is the final model, so the winner need not be fitted again. */
#ifndef GT_SEARCH_SCHEDULE_LEADING_MODEL_H
#define GT_SEARCH_SCHEDULE_LEADING_MODEL_H

#include "search/schedule/refit.h"
#include "search/scores/score_table.h"

/* Start with `{0}`. */
typedef struct gt_leading_model {
    const gt_trial *trial; /* NULL if there is none */
    gt_refit fit;
} gt_leading_model;

/* Whether the learner's fits can give their models to the caller. */
bool gt_gives_scored_models(const gt_learner *learner);

/* Asks an idle slot for the model of `trial`, which its last fit covered. `plan` is the final fit
 * that this stands in for, but for the values. */
bool gt_leading_model_request(gt_leading_model *incoming, gt_worker_pool *pool, size_t slot,
                              const gt_trial *trial, const gt_refit *plan, GError **error);

/* Takes an event of that slot, and returns whether it was the last. A whole model then moves to
 * `held`, if its trial still leads. After a failure the final fit is simply made. */
bool gt_leading_model_receive(gt_leading_model *incoming, gt_worker_pool *pool,
                              gt_pool_event *event, const gt_trial *leader, gt_leading_model *held);

void gt_leading_model_clear(gt_leading_model *model);

#endif
