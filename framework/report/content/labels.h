/* Short texts for scores, parameter values and metrics, as tables and charts show them. */
#ifndef GT_REPORT_CONTENT_LABELS_H
#define GT_REPORT_CONTENT_LABELS_H

#include "base/number.h"
#include "search/job/result.h"

/* A score with the decimals that give `typical` about `digits` digits. NaN is "-". */
gt_number_text gt_score_text(double score, double typical, int digits);
#define GT_SCORE(score, typical) gt_score_text(score, typical, 5).text

/* A parameter's value for a table or an axis. A long number is rounded. */
char *gt_value_label(const gt_schema *schema, size_t parameter, gridtune_value value);

/* A metric's name, with the scale of a transformed response: "rmse (log scale)". */
char *gt_metric_label(const char *name, const gt_design *design);
/* The label of one of a result's metrics. */
char *gt_result_metric_label(const gt_result *result, size_t metric);

/* The name for a response that is shown on its column's scale: "price" for log(price). */
const char *gt_response_column(const gt_design *design);

/* What a column of the score table is called: with no data it is an evaluation, not a split. */
const char *gt_split_word(const gt_result *result);

/* A single returned score has none. */
static inline bool gt_has_standard_errors(const gt_result *result) {
    return result->predictions || result->score_table->n_splits > 1;
}

#endif
