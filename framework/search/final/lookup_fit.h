/* Gives the ensemble of "auto" a lookup table, where rows repeat. Its splits keep copies together,
 * so its members are tuned for new rows, and make little of a row that they have seen. */
#ifndef GT_SEARCH_FINAL_LOOKUP_FIT_H
#define GT_SEARCH_FINAL_LOOKUP_FIT_H

#include "search/setup/session.h"

/* Follows all the fits that make `whole`, and adjusts its model and predictions. It does nothing
 * unless the table would have helped the held-out rows, each with its own response left out. */
bool gt_fit_lookup(const gt_session *session, gt_ensemble *ensemble, gt_refit *whole,
                   GError **error);

#endif
