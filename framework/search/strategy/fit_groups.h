/* Sorts trials into those that one fit answers, such as every `n.trees` of one depth. Pruners move
 * these together, since the best of them shifts as the rows grow. The option "no-share" changes
 * nothing here. */
#ifndef GT_SEARCH_STRATEGY_FIT_GROUPS_H
#define GT_SEARCH_STRATEGY_FIT_GROUPS_H

#include "search/scores/ladder.h"

typedef struct gt_fit_group {
    gt_trial **trials; /* in the order given */
    size_t n_trials;
} gt_fit_group;

/* Start with `{0}`. */
typedef struct gt_fit_groups {
    size_t count;
    gt_fit_group *items; /* in the order of their first trials */
    gt_trial **trials;   /* what they point into */
} gt_fit_groups;

/* The trials are of one model. */
bool gt_fit_groups_init(gt_fit_groups *groups, gt_trial *const *trials, size_t n_trials,
                        GError **error);
void gt_fit_groups_clear(gt_fit_groups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_fit_groups, gt_fit_groups_clear)

/* Reorders the groups so that the first is near the middle of the space, and any first few are
 * spread over it. */
void gt_fit_groups_spread(gt_fit_groups *groups, uint64_t seed);

bool gt_trials_share_fit(const gt_trial *a, const gt_trial *b);

/* The best of the group's complete twins on a rung, and its loss; NULL and infinite if it has none.
 */
const gt_trial *gt_fit_group_best(gt_fit_group group, const gt_ladder *ladder, size_t rung);
double gt_fit_group_loss(gt_fit_group group, const gt_ladder *ladder, size_t rung);

#endif
