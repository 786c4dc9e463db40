/* The thresholds that a search tries when costs choose the winner. */
#ifndef GT_SPACE_COST_THRESHOLDS_H
#define GT_SPACE_COST_THRESHOLDS_H

#include "data/frame/design.h"

#define GT_MAX_COST_THRESHOLDS 11

/* For two classes. The first is the threshold that is best if the probabilities are right, and the
 * rest lie ever further to each side of it. Returns how many there are. */
size_t gt_cost_thresholds(const gt_design *design, double thresholds[GT_MAX_COST_THRESHOLDS]);

#endif
