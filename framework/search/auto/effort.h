/* How much work "auto" does, and the splits and samples that suit it. Work is in seconds of one
 * core. All of this follows from the options and from what the plugins declare. */
#ifndef GT_SEARCH_AUTO_EFFORT_H
#define GT_SEARCH_AUTO_EFFORT_H

#include "search/auto/portfolio.h"
#include "search/scores/ladder.h"

/* The fits that run at full speed side by side. Without a time budget it is a fixed number, so that
 * the workers change no result. */
double gt_auto_cores(const gt_options *options);

/* The work of one search and its final fits. */
double gt_auto_work(const gt_portfolio *portfolio, const gt_options *options);

/* The first for the ensemble's residuals that the work and the memory allow; or NULL. */
const gt_proposal *gt_auto_residual_proposal(const gt_portfolio *portfolio,
                                             const gt_options *options);

bool gt_auto_is_given_splits(const gt_split_settings *settings, const gt_frame *frame);
/* Otherwise: as many splits as the work allows. */
gt_split_settings gt_auto_splits(const gt_portfolio *portfolio, const gt_options *options,
                                 const gt_frame *frame);

typedef struct gt_auto_rungs {
    size_t deciding;  /* 0, unless no good model can be fitted on all the rows */
    size_t screening; /* a lower one on which to try the proposals first; or 0 */
} gt_auto_rungs;

#define GT_SCREENING_SHARE 0.18 /* of the work */

gt_auto_rungs gt_auto_choose_rungs(const gt_portfolio *portfolio, const gt_ladder *ladder,
                                   double work);

#endif
