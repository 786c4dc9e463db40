/* The option "ensemble": gathers a search's candidates with their predictions and costs, and has
 * the ensemble chosen from them. member_fits.h then fits it. */
#ifndef GT_SEARCH_FINAL_ENSEMBLING_H
#define GT_SEARCH_FINAL_ENSEMBLING_H

#include "search/tuning/tuning.h"

/* For a tuning that has ended, and whose members are to be fitted by `deadline`. `*ensemble` stays
 * NULL if none was asked for, or the search was cancelled or has no complete trial. */
bool gt_choose_ensemble(const gt_tuning *tuning, double deadline, gt_ensemble **ensemble,
                        GError **error);

#endif
