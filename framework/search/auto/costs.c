#include "search/auto/costs.h"

#include <math.h>

/* One attempt may take the first share of the work, and the second times its learner's weight. */
#define ATTEMPT_SHARE 0.1
#define ATTEMPT_SHARE_BY_WEIGHT 0.2
#define UNKNOWN_WEIGHT 0.3      /* times its promise, before it has run */
#define FIXED_CONFIG_FACTOR 1.7 /* more for a configuration that has nothing to cut */
#define TIME_MARGIN 1.1

double gt_expected_passes(const gt_history *history, const gt_proposal *proposal) {
    double n_splits = (double)history->rung.n_splits;
    return proposal->n_fits > 2 ? 1 + 0.5 * (n_splits - 1) : n_splits;
}

/* In passes. Fits on a path share much of their work, so one takes more than its share. */
static double final_passes(const gt_history *history, const gt_proposal *proposal) {
    return history->refit_ratio / sqrt((double)proposal->n_fits);
}

static void sum_final_fits(const gt_history *history, double *sum, double *longest) {
    *sum = *longest = 0;
    for (size_t i = 0; i < history->outcomes->len; i++) {
        const gt_attempt_outcome *member = gt_history_outcome(history, i);
        if (member->weight == 0)
            continue;
        double n_alone = fmax(history->n_cores / (double)member->config.proposal->n_at_once, 1);
        double seconds = member->pass_seconds * final_passes(history, member->config.proposal);
        *sum += seconds * n_alone;
        *longest = fmax(*longest, seconds);
    }
}

double gt_final_seconds(const gt_history *history) {
    double sum = 0;
    double longest = 0;
    sum_final_fits(history, &sum, &longest);
    return TIME_MARGIN * fmax(sum / history->n_cores, longest);
}

double gt_longest_pass(const gt_history *history, const gt_proposal *proposal, gt_work_left left) {
    double sum = 0;
    double longest = 0;
    sum_final_fits(history, &sum, &longest);
    double n_passes = gt_expected_passes(history, proposal);
    double n_final = final_passes(history, proposal);
    double n_at_once = fmin(history->n_cores, (double)proposal->n_at_once);
    double n_waves = ceil(n_passes / n_at_once);
    double by_work =
        (left.work / TIME_MARGIN - sum) / (n_passes + n_final) * n_at_once / history->n_cores;
    double time = left.time / TIME_MARGIN;
    return fmin(by_work, fmin(time / (n_waves + n_final), (time - longest) / n_waves));
}

double gt_fair_pass(const gt_history *history, const gt_proposal *proposal, double total_work) {
    const gt_learner_record *record = gt_history_learner(history, proposal);
    double weight = record->is_known ? record->weight : UNKNOWN_WEIGHT * proposal->promise;
    double share = ATTEMPT_SHARE + ATTEMPT_SHARE_BY_WEIGHT * weight;
    if (proposal->rounds == GT_NONE && proposal->copies == GT_NONE)
        share *= FIXED_CONFIG_FACTOR;
    return share * total_work / gt_expected_passes(history, proposal);
}
