/* How long attempts and final fits will take, and how long an attempt may take. All is in seconds,
 * and a "pass" is a configuration's fits on one split. */
#ifndef GT_SEARCH_AUTO_COSTS_H
#define GT_SEARCH_AUTO_COSTS_H

#include "search/auto/history.h"

typedef struct gt_work_left {
    double total; /* the work that the rung was given */
    double work;  /* what has not been spent or promised */
    double time;  /* until the final fits must end */
} gt_work_left;

/* It may be fewer than the splits: after the probe, only some of a configuration's fits go on. */
double gt_expected_passes(const gt_history *history, const gt_proposal *proposal);

/* How long the final fits of the present blend would take. */
double gt_final_seconds(const gt_history *history);

/* The longest pass after which there is still time for the final fits. */
double gt_longest_pass(const gt_history *history, const gt_proposal *proposal, gt_work_left left);

/* The longest pass that leaves the other learners their share. */
double gt_fair_pass(const gt_history *history, const gt_proposal *proposal, double total_work);

#endif
