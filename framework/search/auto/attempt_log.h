/* Under a time budget the configurations follow the clock, so the journal lists them. A resumed run
 * attempts those first, and finds their cells. */
#ifndef GT_SEARCH_AUTO_ATTEMPT_LOG_H
#define GT_SEARCH_AUTO_ATTEMPT_LOG_H

#include "search/auto/portfolio.h"
#include "search/journal/journal.h"

bool gt_attempt_log_write(gt_journal *journal, gt_journal_place place, size_t number,
                          const gt_config *config, GError **error);

/* The configurations from number 0 on, as an array of gt_config. One that the plugins no longer
 * suggest has no proposal. */
GArray *gt_attempt_log_read(gt_journal *journal, gt_journal_place place,
                            const gt_portfolio *portfolio, GError **error);

/* The splits follow the budget too. A run keeps those that it began with. */
bool gt_attempt_log_write_splits(gt_journal *journal, const gt_split_settings *settings,
                                 GError **error);
/* Leaves `settings` alone unless the journal has some. */
bool gt_attempt_log_read_splits(gt_journal *journal, gt_split_settings *settings, GError **error);

#endif
