/* Fits an ensemble's members side by side, and joins them into one model. */
#ifndef GT_SEARCH_FINAL_MEMBER_FITS_H
#define GT_SEARCH_FINAL_MEMBER_FITS_H

#include "search/setup/session.h"

/* Does for an ensemble that is used what gt_refit_run does for the learner and values of `fit`.
 * Members that fail, or have not ended by `deadline`, are left out and the rest are weighted anew.
 * If none is left, `fit` gets no results and the ensemble is no longer used. `notes` may be NULL.
 */
bool gt_fit_members(gt_session *session, gt_ensemble *ensemble, gt_refit *fit, double deadline,
                    gt_notes *notes, GError **error);

#endif
