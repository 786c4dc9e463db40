/* Chooses a search's metrics. The default of a regression follows the loss that its candidates
 * minimise. */
#ifndef GT_SEARCH_JOB_LOSS_METRIC_H
#define GT_SEARCH_JOB_LOSS_METRIC_H

#include "options/options.h"
#include "search/job/result.h"

/* Sets the result's metrics, and gives its design any costs. The frame must have all its classes.
 */
bool gt_choose_metrics(gt_result *result, const gt_options *options, GError **error);

/* Replaces the result's metrics if the options name none, and one metric matches the loss of every
 * candidate of every model. The learners must have their spaces. */
bool gt_follow_loss(gt_result *result, const gt_options *options, GError **error);

#endif
