/* Predicts with a model that stays in the runner that fitted it, because this process cannot load
 * it. */
#ifndef GT_SEARCH_SCHEDULE_REMOTE_MODEL_H
#define GT_SEARCH_SCHEDULE_REMOTE_MODEL_H

#include "plugin/model/model.h"
#include "search/schedule/learner.h"
#include "worker/pool.h"

/* Takes the pool, whose first runner has just made the model with these values. */
gt_remote_model *gt_remote_model_new(gt_worker_pool *pool, const gridtune_value *values,
                                     size_t n_values);

/* A stand-in that can only predict, which a new worker does with a copy of `model`. So this process
 * loads no plugin, and one that crashes, prints or hangs does it no harm. The model's plugins are
 * among the learners', and the worker starts with that of `first`. The learners and the canceller
 * must outlast the stand-in. */
gt_model *gt_model_in_worker(const gt_model *model, const gt_learner *learners, size_t n_learners,
                             gt_learner *first, gt_canceller canceller, GError **error);

#endif
