/* The search of the model string "auto": it attempts what the policy chooses, until the work or the
 * time is spent, and leaves the trials on one rung of a ladder. */
#ifndef GT_SEARCH_AUTO_AUTO_H
#define GT_SEARCH_AUTO_AUTO_H

#include "search/auto/portfolio.h"
#include "search/schedule/scheduler.h"
#include "search/scores/ladder.h"

typedef struct gt_auto_search {
    const gt_portfolio *portfolio;
    gt_ladder *ladder;
    gt_scheduler scheduler; /* with no learner, and a recorder for rung 0 */
    size_t prediction_cap;
    bool refits;        /* final fits follow */
    double deadline;    /* by gt_now, for those too; infinite without a time budget */
    double last_resort; /* seconds by which it may be late for the sake of a first score */

    /* The results. */
    size_t rung;
    double final_seconds; /* that were left for the final fits */
} gt_auto_search;

bool gt_auto_run(gt_auto_search *search, GError **error);

/* Whether the model string is "auto". Refuses one that has it among other models. */
bool gt_auto_is_named(const char *models, bool *is_auto, GError **error);

/* Its default for --max-levels. Boosting and networks learn more from the levels themselves than
 * from their mean responses, if each has a few rows, and a step can still give them the means. */
size_t gt_auto_max_levels(size_t n_rows);

/* Refuses the values and options that "auto" would have to ignore. */
bool gt_auto_check_options(const gt_options *options, const char *values, GError **error);

#endif
