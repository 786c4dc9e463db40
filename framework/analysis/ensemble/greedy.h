/* Greedy selection with replacement: each step adds the candidate that most improves the mean of
 * those so far, and a candidate's weight is its share of the steps. */
#ifndef GT_ANALYSIS_ENSEMBLE_GREEDY_H
#define GT_ANALYSIS_ENSEMBLE_GREEDY_H

#include "analysis/ensemble/rows.h"

typedef struct gt_greedy_input {
    const gt_out_of_fold *oof;
    gt_fold_set folds;
    const gt_metric *metric;
    gt_blend_budget budget;
    double effort; /* scales the number of rows that are looked at; 1 as a rule */
    bool spreads;  /* even weights are preferred, unless the rows speak clearly against them */
} gt_greedy_input;

/* Turns a shortlist, whose earlier candidates win ties, into a blend with no calibration. */
bool gt_select_greedily(const gt_greedy_input *input, gt_blend *blend, GError **error);

#endif
