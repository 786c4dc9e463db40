/* Sets finished runs side by side, and pairs each with the first where their splits agree. */
#ifndef GT_RUN_COMPARISON_H
#define GT_RUN_COMPARISON_H

#include "run/run.h"

/* All that "compare --json" has; see docs/runs.md. Uses the option "metric". */
json_t *gt_compare_runs(const char *const *folders, size_t n_folders, const gt_options *options,
                        GError **error);

#endif
