/* Warns of a result that may mislead: a leak, a winner no better than a guess, or a grid whose
 * edge or inert parameter shows that it was badly chosen. */
#ifndef GT_ANALYSIS_WARNINGS_H
#define GT_ANALYSIS_WARNINGS_H

#include "analysis/analysis.h"

/* The winner is complete. */
bool gt_add_warnings(const gt_analysis *analysis, const gt_analysis_input *input, gt_notes *notes,
                     GError **error);

#endif
