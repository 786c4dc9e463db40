/* The entry points of the framework: a whole search or a single fit, from a table to a result. */
#ifndef GT_SEARCH_SEARCH_H
#define GT_SEARCH_SEARCH_H

#include "search/job/job.h"

/* Writes the files of a search that was not cancelled. It may add to the result's notes. */
typedef bool (*gt_delivery)(gt_result *result, const gt_job *job, bool failed, GError **error);

/* `*result` is set whenever the search came to an analysis, even if it then fails: when it was
 * cancelled, no candidate succeeded, or the final fit or the delivery failed. */
bool gt_search(const gt_job *job, gt_delivery deliver, gt_result **result, GError **error);

gt_model *gt_fit(const gt_job *job, GError **error);

/* Asks a worker what a plugin is. */
gt_plugin_info *gt_describe(const char *model, const gt_options *options, GError **error);
/* With the open parameters that `grid` names. */
gt_plugin_info *gt_describe_with(const char *model, const gt_grid *grid, const gt_options *options,
                                 GError **error);

#endif
