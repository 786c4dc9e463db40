/* Under a time budget the plans follow the clock, so the journal lists them. A resumed run attempts
 * those first, and finds their cells. */
#ifndef GT_SEARCH_AUTO_PLAN_LOG_H
#define GT_SEARCH_AUTO_PLAN_LOG_H

#include "search/auto/portfolio.h"
#include "search/journal/journal.h"

bool gt_plan_log_write(gt_journal *journal, gt_journal_place place, size_t number,
                       const gt_auto_plan *plan, GError **error);

/* The plans from number 0 on, as an array of gt_auto_plan. One that the plugins no longer suggest
 * has no proposal. */
GArray *gt_plan_log_read(gt_journal *journal, gt_journal_place place, const gt_portfolio *portfolio,
                         GError **error);

/* The splits follow the budget too. A run keeps those that it began with. */
bool gt_plan_log_write_splits(gt_journal *journal, const gt_split_settings *settings,
                              GError **error);
/* Leaves `settings` alone unless the journal has some. */
bool gt_plan_log_read_splits(gt_journal *journal, gt_split_settings *settings, GError **error);

#endif
