/* Runs fits outside any plan: the final ones, whose models are kept, or those of a winner on an
 * outer split. */
#ifndef GT_SEARCH_SCHEDULE_REFIT_H
#define GT_SEARCH_SCHEDULE_REFIT_H

#include "plugin/model/model.h"
#include "search/schedule/learner.h"
#include "search/schedule/progress.h"

typedef struct gt_refit {
    gt_learner *learner;
    gt_design *design; /* for the model, if it is kept */
    const gridtune_value *values;
    gt_subset train;
    gt_subset held_out; /* may have no rows */
    unsigned outputs;   /* for those */
    uint64_t seed;
    size_t memory;
    double timeout; /* 0 for none */
    bool is_small;  /* it takes one core, and leaves the other runners as they are */
    bool keep;
    bool calibrate;

    /* The results. gt_refit_clear frees those that the caller has not taken. */
    gt_model *model;
    gt_predictions predictions;
    bool converged;
    double seconds;  /* of predicting alone, if the model is kept */
    GError *failure; /* set by gt_refit_all alone */
} gt_refit;

void gt_refit_clear(gt_refit *fit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_refit, gt_refit_clear)

/* A fit of one part of an ensemble, on the rows of `whole`. If that has none to score, it predicts
 * some training rows, to be timed. */
gt_refit gt_refit_of_part(const gt_refit *whole, gt_learner *learner, const gridtune_value *values,
                          unsigned outputs);

/* The caller may do other work between these two. */
bool gt_refit_start(gt_worker_pool *pool, const gt_refit *fit, GError **error);
bool gt_refit_finish(gt_worker_pool *pool, gt_refit *fit, GError **error);
/* Both at once. */
bool gt_refit_run(gt_worker_pool *pool, gt_refit *fit, GError **error);

/* Asks an idle slot for the same results from its last fit, which covered the values and was made
 * with `may_keep`. */
bool gt_refit_request_fitted(gt_worker_pool *pool, size_t slot, const gt_refit *fit,
                             GError **error);
/* Takes a reply or a loss. The fit is complete once it has predictions. */
bool gt_refit_take_event(gt_worker_pool *pool, gt_refit *fit, gt_pool_event *event, GError **error);

/* Runs fits of any learners side by side, starting them in this order, as many at once as the first
 * one's memory allows. Each ends with results or a failure, which is GRIDTUNE_CANCELLED if the
 * progress was stopped first. */
void gt_refit_all(gt_worker_pool *pool, gt_progress *progress, gt_refit *const *fits,
                  size_t n_fits);

/* Whether a model that is kept can predict only in the worker that fitted it. */
bool gt_model_stays_in_worker(const gt_learner *learner);

#endif
