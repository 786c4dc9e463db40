/* The last fit of "auto": a model of what its ensemble got wrong on held-out rows.
 *
 * Cross-validation cannot score it. The models that predicted a row's neighbours were trained on
 * that row, so their residuals lean against its own, and any use of them looks harmful. */
#ifndef GT_SEARCH_FINAL_RESIDUAL_FIT_H
#define GT_SEARCH_FINAL_RESIDUAL_FIT_H

#include "search/setup/session.h"

/* Follows the fits of the members, which have given `whole` the sum of their predictions and, if it
 * is kept, a model. It corrects both. It does nothing if no plugin has suggested a model for it, if
 * the ensemble explains little, if a training row was never held out, or if the fit fails or has
 * not ended by `deadline`. */
bool gt_fit_residuals(gt_session *session, gt_ensemble *ensemble, gt_refit *whole, double deadline,
                      GError **error);

#endif
