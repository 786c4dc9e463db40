/* Narrows the candidates to a few good and varied ones. That makes the selection quick, and leaves
 * it less noise to fit. */
#ifndef GT_ANALYSIS_ENSEMBLE_SHORTLIST_H
#define GT_ANALYSIS_ENSEMBLE_SHORTLIST_H

#include "analysis/ensemble/blend.h"

/* Up to `max_count` of the candidates, the one with the least loss first. Each model's best come
 * next, and candidates that another's fit also answers come last. */
bool gt_shortlist(const gt_blend_member *candidates, const double *losses, size_t n_candidates,
                  size_t max_count, gt_blend *shortlist, GError **error);

#endif
