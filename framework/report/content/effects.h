/* Measures what drives a model: on a table for `explain --effects`, or on a search's own rows for
 * its web report. */
#ifndef GT_REPORT_CONTENT_EFFECTS_H
#define GT_REPORT_CONTENT_EFFECTS_H

#include "analysis/effects/effects.h"
#include "search/job/result.h"

/* Importance is the loss of score if the table has the response, and else the change in prediction.
 */
gt_effects *gt_effects_on_table(const gt_model *model, const gt_table *data,
                                const gt_options *options, gt_notes *notes, GError **error);

/* A quick measure for the result's model, which must have effects. `options` are those of the
 * search, if it is still under way, and otherwise NULL. Out of time, it fails as cancelled. */
gt_effects *gt_effects_of_result(const gt_result *result, const gt_options *options,
                                 GError **error);

#endif
