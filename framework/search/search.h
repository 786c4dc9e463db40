/* The whole job, from a table to a result. */
#ifndef GT_SEARCH_SEARCH_H
#define GT_SEARCH_SEARCH_H

#include "search/result.h"

/* What a caller asks for. `formula` and `values` may be NULL. */
typedef struct gt_job {
    const char *models;
    const char *formula;
    const gt_table *data;
    const char *values;
    const gt_options *options;
} gt_job;

/* Keeps the journal under the option "out", but writes no other file. `*result` is also set, with
 * no model, when the search was cancelled or no candidate succeeded. */
bool gt_search(const gt_job *job, gt_result **result, GError **error);

gt_model *gt_fit(const gt_job *job, GError **error);

/* Asks a worker what a plugin is. */
gt_card *gt_describe(const char *model, const gt_options *options, GError **error);

#endif
