/* Makes the predictions of different fits comparable before they are scored as one.
 *
 * A fit that lacks some rows of a class leans away from that class, and those are the very rows
 * that it is scored on. Pooled as they come, a constant model's predictions have an AUC of 0 under
 * leave-one-out. Rebalancing the splits removes most of that lean, and this deals with the rest.
 * Predictions are only ever made equal here, never reordered, so a model that knows
 * nothing cannot come to look good. */
#ifndef GT_SEARCH_SCORES_POOLING_H
#define GT_SEARCH_SCORES_POOLING_H

#include "search/scores/out_of_fold.h"

/* Whether, under leave-one-out, a held-out row can decide which class is commonest. A fit that only
 * names that class then names one that its row is not, and may get every row wrong. */
bool gt_commonest_class_varies(const gt_out_of_fold *oof);

/* Changes `joined`, the predictions of the first `n_splits` splits, as far as `metric` needs. Call
 * gt_out_of_fold_prepare_pool first. */
bool gt_tie_pooled_predictions(const gt_out_of_fold *oof, const gt_metric *metric,
                               gt_predictions joined, size_t n_splits, GError **error);
/* The same for the margins or, without those, the probabilities, which may then only be ranked. */
bool gt_tie_pooled_scores(const gt_out_of_fold *oof, gt_predictions joined, size_t n_splits,
                          GError **error);

#endif
