/* Estimates the memory and time of a plan's fits, which decide their order and how many of them may
 * run at once. */
#ifndef GT_SEARCH_SCHEDULE_RESOURCES_H
#define GT_SEARCH_SCHEDULE_RESOURCES_H

#include "search/schedule/learner.h"
#include "search/schedule/plan.h"
#include "worker/pool.h"

/* The bytes that all the fits on one machine may use together. */
size_t gt_memory_for_fits(const gt_options *options, const gt_frame *frame);

/* How many numbers of held-out predictions a search may store. */
size_t gt_prediction_cap(const gt_options *options, const gt_frame *frame);

/* The bytes that a plugin may use, where `n_fits` of its fits share `memory`. */
size_t gt_allowance(const gt_learner *learner, size_t memory, size_t n_fits);

/* How many of the learner's largest fits so far `memory` has room for. */
size_t gt_count_with_room(const gt_learner *learner, size_t memory);

typedef struct gt_resource_limits {
    size_t n_rows;       /* of the largest training set */
    size_t memory;       /* for all fits together */
    bool cheapest_first; /* as against a deadline, so that some candidates are complete by then */
} gt_resource_limits;

/* Asks the plugin for estimates, orders the plan by cost, and lowers `*n_at_once` to the number of
 * fits that there is memory for, which may be 0. */
bool gt_estimate_resources(gt_worker_pool *pool, gt_learner *learner, gt_plan *plan,
                           gt_resource_limits limits, size_t *n_at_once, gt_notes *notes,
                           GError **error);

#endif
