/* The default metric of a regression follows the loss that its candidates minimise. */
#ifndef GT_SEARCH_LOSS_METRIC_H
#define GT_SEARCH_LOSS_METRIC_H

#include "options/options.h"
#include "search/result.h"

/* Replaces the result's metrics if the options name none, and one metric matches the loss of every
 * candidate of every model. The learners must have their spaces. */
bool gt_follow_loss(gt_result *result, const gt_options *options, GError **error);

/* The metrics' names for "auto", which blends probabilities unless the options name a metric. */
const char *gt_metric_of_auto(gt_result *result, const gt_options *options);

#endif
