/* Explains any model's predictions by Shapley values, one for each of the user's predictors.
 * docs/explain.md says what they mean. */
#ifndef GT_ANALYSIS_SHAPLEY_EXPLAINER_H
#define GT_ANALYSIS_SHAPLEY_EXPLAINER_H

#include "data/frame/predictors.h"
#include "options/options.h"
#include "plugin/model/model.h"

typedef struct gt_explainer gt_explainer;

/* What holds for all of an explainer's rows. */
typedef struct gt_explainer_facts {
    const gt_design *design;
    const gt_predictors *predictors;
    gridtune_total total; /* a response is on its column's scale, unless `is_fitted_scale` */
    bool is_fitted_scale;
    bool is_choice;   /* the model has no probabilities, so `total` is 1 or 0 */
    bool is_exact;    /* nothing is sampled */
    bool is_rescaled; /* found on the fitted scale, and stretched to that of the response */
    size_t label;     /* the class of every row; GT_NONE for each row's predicted class */
} gt_explainer_facts;

typedef struct gt_explanations {
    size_t n_rows;
    double *values; /* rows by predictors */
    double *bases;
    double *totals;
    size_t *labels; /* the class that each row is explained for; 0 in a regression */
} gt_explanations;

/* Uses the options "class", "link", "seed" and "workers", and the cancel token. It borrows the
 * model. */
gt_explainer *gt_explainer_new(const gt_model *model, const gt_options *options, gt_notes *notes,
                               GError **error);
const gt_explainer_facts *gt_explainer_about(const gt_explainer *explainer);

/* How many rows to ask for at a time, to stay within a few megabytes. */
size_t gt_explainer_batch_rows(const gt_explainer *explainer);

/* Explains `n_rows` rows of a frame under the model's design, from `first`. Clear the explanations
 * even on failure. */
bool gt_explain(const gt_explainer *explainer, const gt_frame *frame, size_t first, size_t n_rows,
                gt_explanations *explanations, GError **error);

void gt_explanations_clear(gt_explanations *explanations);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_explanations, gt_explanations_clear)

void gt_explainer_free(gt_explainer *explainer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_explainer, gt_explainer_free)

#endif
