/* What differs for models that return scores themselves, through their plugins' `evaluate`. They
 * make no predictions and no final model, and may need no data. */
#ifndef GT_SEARCH_JOB_RETURNED_SCORES_H
#define GT_SEARCH_JOB_RETURNED_SCORES_H

#include "search/job/job.h"

/* The learners must have their infos. After gt_check_scoring, all of them do or none does. */
static inline bool gt_returns_scores(const gt_result *result) {
    return !result->is_auto && result->learners[0].info->evaluates;
}

/* Refuses a job whose models, data and options do not agree on where scores come from. */
bool gt_check_scoring(const gt_result *result, const gt_job *job, bool single, GError **error);

/* Whether there is a table with columns, from which a frame can be built. */
bool gt_has_columns(const gt_job *job);

/* The design of a search with no frame: no task, response or predictors. */
const gt_design *gt_empty_design(void);

/* The scores that the caller has named, or else one that is called "score". */
gt_metrics *gt_returned_metrics(const gt_options *options, GError **error);

/* Splits a table of which only the number of rows is known. */
gt_splits *gt_split_bare_rows(size_t n_rows, const gt_options *options, GError **error);

#endif
