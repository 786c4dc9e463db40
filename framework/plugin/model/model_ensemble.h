/* A model that is a weighted sum of other models, its members. One more model may correct that sum
 * by what it has learned of its residuals. */
#ifndef GT_PLUGIN_MODEL_MODEL_ENSEMBLE_H
#define GT_PLUGIN_MODEL_MODEL_ENSEMBLE_H

#include "plugin/model/model.h"

/* Takes over `member`, which is no ensemble. */
void gt_model_add_member(gt_model *ensemble, gt_model *member, double weight);

/* Fills in all that follows from the members, of which there is at least one. The design must be
 * set. */
bool gt_model_complete_ensemble(gt_model *ensemble, GError **error);

/* As gt_model_predict, but with no threshold. */
bool gt_model_predict_members(const gt_model *ensemble, const gt_frame *frame, unsigned outputs,
                              size_t n_threads, gt_canceller canceller, gt_predictions *predictions,
                              GError **error);

#endif
