/* What a finished search says: the ranking, how the models compare, how far to trust the winner's
 * score, and what looks wrong. */
#ifndef GT_ANALYSIS_ANALYSIS_H
#define GT_ANALYSIS_ANALYSIS_H

#include "analysis/ensemble/ensemble.h"
#include "options/options.h"

/* The winner among the complete trials; NULL if there is none. */
const gt_trial *gt_select(const gt_score_table *score_table, gt_selection selection);

/* One model's best trial, and its score less the winner's, split by split. */
typedef struct gt_model_comparison {
    const gt_trial *trial;
    double difference;
    double se;
} gt_model_comparison;

typedef struct gt_analysis {
    const gt_trial **ranked;          /* every trial: the complete ones best first, then the rest */
    gt_model_comparison *comparisons; /* best first; one for each model that has a complete trial */
    size_t n_comparisons;
    double baseline;  /* the score of always giving one answer; NaN without predictions */
    double corrected; /* the bootstrap bias-corrected score; NaN if left out */
    double low;       /* its 95% interval */
    double high;
    const char *uncorrected; /* why it was left out, or NULL */
} gt_analysis;

/* What is analysed. */
typedef struct gt_analysis_input {
    const gt_score_table *score_table;
    const gt_prediction_store *store; /* NULL if the models returned scores themselves */
    const gt_trial *best;             /* may be NULL, or short of some splits */
    const gt_predictions *held_out;   /* its predictions for each split; NULL for the store's */
    const gt_ensemble *ensemble;      /* may be NULL */
    const gt_options *options;
} gt_analysis_input;

/* Fills the analysis, and adds the warnings. */
bool gt_analyse(gt_analysis *analysis, const gt_analysis_input *input, gt_notes *notes,
                GError **error);
void gt_analysis_clear(gt_analysis *analysis);

#endif
