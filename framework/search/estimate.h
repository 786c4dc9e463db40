/* The bootstrap bias-corrected score of Tsamardinos, Greasidou and Borboudakis (2018). */
#ifndef GT_SEARCH_ESTIMATE_H
#define GT_SEARCH_ESTIMATE_H

#include "search/verdict.h"

/* Sets the verdict's `corrected`, `low` and `high`, or else `uncorrected`. `best` is complete. */
bool gt_estimate(gt_verdict *verdict, const gt_board *board, const gt_trial *best,
                 const gt_options *options, GError **error);

#endif
