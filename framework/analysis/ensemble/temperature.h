/* A temperature sharpens or softens an ensemble's probabilities: they are raised to a power, which
 * is its inverse, and scaled to sum to 1. */
#ifndef GT_ANALYSIS_ENSEMBLE_TEMPERATURE_H
#define GT_ANALYSIS_ENSEMBLE_TEMPERATURE_H

#include "analysis/ensemble/rows.h"

/* The negative log likelihood of a power plus a prior, which is convex, and its derivatives. */
typedef struct gt_power_loss {
    double value;
    double gradient;
    double hessian;
} gt_power_loss;

/* `logs` has the logarithms of each row's probabilities, give or take a constant. Unless it is
 * NULL, `gradients` gets the value's derivative by each of them. */
gt_power_loss gt_power_loss_at(const gt_blend_rows *rows, const double *logs, double power,
                               double *gradients);

/* Whether the blend has probabilities, and no threshold that a temperature would move. */
bool gt_takes_temperature(const gt_blend *blend);

/* Sets the temperature with the least log loss on these folds; 1 if none gains enough. */
bool gt_fit_temperature(const gt_out_of_fold *oof, gt_fold_set folds, gt_blend *blend,
                        GError **error);

#endif
