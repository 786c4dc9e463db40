/* Chooses the temperature and the smoothing of an ensemble's probabilities. */
#ifndef GT_ANALYSIS_ENSEMBLE_CALIBRATION_H
#define GT_ANALYSIS_ENSEMBLE_CALIBRATION_H

#include "analysis/ensemble/rows.h"

/* The negative log likelihood of a power plus a prior, and its derivatives. Without smoothing it
 * is convex. With it, the hessian is an upper bound. */
typedef struct gt_power_loss {
    double value;
    double gradient;
    double hessian;
} gt_power_loss;

/* `logs` has the logarithms of each row's probabilities, give or take a constant. Unless it is
 * NULL, `gradients` gets the value's derivative by each of them. */
gt_power_loss gt_power_loss_at(const gt_blend_rows *rows, const double *logs, double power,
                               double smoothing, double *gradients);

/* Whether the blend has probabilities, and no threshold that calibration would move. */
bool gt_takes_calibration(const gt_blend *blend);

/* Sets the calibration with the least log loss on these folds, if any gains enough. */
bool gt_calibrate(const gt_out_of_fold *oof, gt_fold_set folds, gt_blend *blend, GError **error);

#endif
