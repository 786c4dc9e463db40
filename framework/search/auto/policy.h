/* Decides what "auto" tries next. Each learner gets a share of the work that follows its promise
 * and its weight in the blend so far, and spends it on its proposals in order, then on draws near
 * its best candidates. It runs nothing, and without a time budget it looks at no clock. */
#ifndef GT_SEARCH_AUTO_POLICY_H
#define GT_SEARCH_AUTO_POLICY_H

#include "search/auto/costs.h"

typedef struct gt_policy gt_policy;

gt_policy *gt_policy_new(const gt_portfolio *portfolio, const gt_options *options);

/* Attempts are on this rung from now on, and begin with the best configurations of the one before.
 * A final fit takes `refit_ratio` times as long as one there; 0 if there is none. */
void gt_policy_begin_rung(gt_policy *self, gt_rung rung, double refit_ratio);

/* False if nothing is worth starting now. */
bool gt_policy_choose(gt_policy *self, gt_work_left left, gt_config *config);
/* For when nothing has a score: the quickest that has not been tried. False if there is none. */
bool gt_policy_choose_quickest(const gt_policy *self, gt_config *chosen);

/* Says that a configuration is being attempted, and gives the rules for that. */
gt_attempt_rules gt_policy_start(gt_policy *self, const gt_config *config, double total_work);
/* `best` is as gt_attempt_commit gave it. */
bool gt_policy_tell(gt_policy *self, const gt_attempt *attempt, const gt_trial *best,
                    GError **error);

const gt_history *gt_policy_history(const gt_policy *self);
/* The work of this rung's attempts, with that expected of those still running. */
double gt_policy_spent(const gt_policy *self);

void gt_policy_free(gt_policy *self);

#endif
