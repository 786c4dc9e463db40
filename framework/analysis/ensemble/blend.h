/* The trials that an ensemble is chosen from, and a choice of them with weights. */
#ifndef GT_ANALYSIS_ENSEMBLE_BLEND_H
#define GT_ANALYSIS_ENSEMBLE_BLEND_H

#include "metric/blend.h"
#include "search/scores/out_of_fold.h"
#include "search/scores/trial.h"

/* A complete trial with its held-out predictions. */
typedef struct gt_blend_member {
    const gt_trial *trial;
    gt_oof_predictions predictions;
    double seconds; /* that its final fit would take; 0 if that does not matter */
    double weight;  /* 0 while it is only a candidate */
} gt_blend_member;

typedef struct gt_blend {
    size_t n_members;
    gt_blend_member members[GT_MAX_MEMBERS]; /* the heaviest first; the weights sum to 1 */
    gt_calibration calibration;
} gt_blend;

/* The time that there is for the members' final fits. */
typedef struct gt_blend_budget {
    double seconds; /* infinite for no limit */
    double n_at_once;
} gt_blend_budget;

static inline double gt_trial_threshold(const gt_trial *trial) {
    return gt_candidate_host_values(trial->space, trial->values).threshold;
}

/* What it can predict beside values, as GT_OUTPUT_ bits. */
unsigned gt_blend_supported_outputs(const gt_blend *blend, size_t n_classes);

/* The weighted mean of the members' thresholds; NaN if none has one. */
double gt_blend_threshold(const gt_blend *blend);

#endif
