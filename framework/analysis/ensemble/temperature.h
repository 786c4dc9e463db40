/* Calibrates a blend's probabilities by one number. A mean of models is less sure of itself than it
 * should be, and a temperature below 1 sharpens it without changing which class leads. */
#ifndef GT_ANALYSIS_ENSEMBLE_TEMPERATURE_H
#define GT_ANALYSIS_ENSEMBLE_TEMPERATURE_H

#include "analysis/ensemble/rows.h"

/* Sets the temperature from the rows of these folds. It stays 1 unless another lowers their log
 * loss, and in a blend that has a threshold or no probabilities. */
bool gt_fit_temperature(const gt_out_of_fold *oof, gt_fold_set folds, gt_blend *blend,
                        GError **error);

#endif
