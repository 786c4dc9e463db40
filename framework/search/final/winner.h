/* Tunes on the search's own splits, and puts the winner in the result. */
#ifndef GT_SEARCH_FINAL_WINNER_H
#define GT_SEARCH_FINAL_WINNER_H

#include "search/tuning/budget.h"

/* Sets the result's `best`, which stays NULL if no candidate succeeded, its held-out predictions
 * and any ensemble. Also gives the cost of the winner's fit. */
bool gt_find_winner(gt_session *session, gt_fit_cost *cost, GError **error);

#endif
