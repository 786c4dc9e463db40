/* Permutation importance: what a model loses when one predictor's values are shuffled. */
#ifndef GT_ANALYSIS_EFFECTS_PERMUTATION_H
#define GT_ANALYSIS_EFFECTS_PERMUTATION_H

#include "analysis/effects/sample.h"

typedef struct gt_importance {
    size_t predictor;
    double mean;
    double sd;
} gt_importance;

/* How many shuffles gt_screen_predictors makes at most. */
size_t gt_screening_shuffles(size_t n_predictors, size_t n_kept);

/* Names in `kept` about the `n_kept` predictors that move the predictions most, without shuffling
 * each one. There must be more predictors than that. */
bool gt_screen_predictors(const gt_row_sample *sample, gt_importance *kept, size_t n_kept,
                          GError **error);

typedef struct gt_permutation {
    const gt_row_sample *sample;
    const gt_metric *metric; /* NULL to measure the change in prediction */
    size_t n_repeats;
    gt_importance *importances; /* each names its predictor */
    size_t count;
    double score; /* set to the metric's, with nothing shuffled */
} gt_permutation;

/* Fills in the importances, and sorts them with the highest first. */
bool gt_permutation_run(gt_permutation *permutation, GError **error);

#endif
