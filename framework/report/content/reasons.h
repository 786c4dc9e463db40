/* Puts explanations into words: what their totals are, and each row's main reasons. */
#ifndef GT_REPORT_CONTENT_REASONS_H
#define GT_REPORT_CONTENT_REASONS_H

#include "analysis/shapley/explainer.h"

/* Adds the remark that says what the totals are, and how the values were found. */
void gt_remark_on_totals(const gt_explainer_facts *facts, gt_notes *notes);

/* The members "total", "total_kind", "exact", "rescaled", "class" and "predictors". */
json_t *gt_explainer_to_json(const gt_explainer_facts *facts);

/* One explained row. */
typedef struct gt_explained_row {
    const gt_predictors *predictors;
    const gt_table *table;
    const gt_frame *frame; /* made from the table */
    size_t row;            /* in the frame */
    const double *values;
} gt_explained_row;

/* Appends `count` texts to `reasons`, which frees them: "tenure = 2 raises it by 0.61", with the
 * largest first. They are NULL once no predictor is left that has any effect. */
void gt_add_reasons(const gt_explained_row *explained, size_t count, GPtrArray *reasons);

#endif
