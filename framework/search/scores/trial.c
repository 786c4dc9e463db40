#include "search/scores/trial.h"

#include "base/compare.h"

const char *gt_status_name(gt_status status) {
    static const char *const names[] = {
        [GT_OK] = "ok",           [GT_FAILED] = "failed",   [GT_CRASHED] = "crashed",
        [GT_TIMEOUT] = "timeout", [GT_DROPPED] = "dropped", [GT_SKIPPED] = "skipped"};
    return names[status];
}

size_t gt_trial_n_values(const gt_trial *trial) {
    return trial->space ? trial->space->schema->n_parameters : 0;
}

guint gt_trial_hash(const gt_trial *trial, size_t ignored) {
    return gt_values_hash(trial->values, gt_trial_n_values(trial), ignored);
}

bool gt_trials_match(const gt_trial *a, const gt_trial *b, size_t ignored) {
    return a->space == b->space &&
           gt_values_equal(a->values, b->values, gt_trial_n_values(a), ignored);
}

int gt_trial_compare_ties(const gt_trial *a, const gt_trial *b) {
    int order = a->space && a->space == b->space
                    ? gt_candidate_compare_simplicity(a->space, a->values, b->values)
                    : 0;
    return order ? order : GT_COMPARE(a->index, b->index);
}
