/* Ends a search: makes the winner's or the ensemble's final fit, and scores it on any test rows. */
#ifndef GT_SEARCH_FINAL_FINAL_FIT_H
#define GT_SEARCH_FINAL_FINAL_FIT_H

#include "search/tuning/budget.h"

/* The search is analysed here while a runner makes the fit. The result may have its analysis even
 * if this fails: when the search was cancelled, no candidate succeeded, or the final fit failed. */
bool gt_fit_final_and_analyse(gt_session *session, gt_fit_cost cost, GError **error);

#endif
