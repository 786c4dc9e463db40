/* The held-out rows of a search, split after split, and the scores of predictions for them. */
#ifndef GT_SEARCH_SCORES_OUT_OF_FOLD_H
#define GT_SEARCH_SCORES_OUT_OF_FOLD_H

#include "data/resample/splits.h"
#include "metric/tally.h"
#include "search/scores/running_mean.h"

#define GT_MAX_BLOCKS 128

typedef struct gt_out_of_fold {
    const gt_frame *frame;
    const gt_splits *splits;
    size_t *starts; /* of each split, and the end of the last */
    double *truth;
    double *weights; /* NULL if all are 1 */
    /* Resampling works on blocks, which are random sets of whole rows or groups. */
    uint8_t *blocks;
    size_t n_blocks;
    /* Each class's share of each split's training rows, and then of all the rows that were split.
     * NULL until gt_out_of_fold_prepare_pool, and in a regression. */
    double *training_shares;
} gt_out_of_fold;

/* One candidate's predictions: those of each split, one after another. */
typedef struct gt_oof_predictions {
    unsigned outputs;
    double *numbers;
} gt_oof_predictions;

bool gt_out_of_fold_init(gt_out_of_fold *oof, const gt_frame *frame, const gt_splits *splits,
                         size_t max_blocks, GError **error);
void gt_out_of_fold_clear(gt_out_of_fold *oof);

/* How many numbers a candidate's predictions take. */
size_t gt_out_of_fold_size(const gt_out_of_fold *oof, unsigned outputs);
gt_predictions gt_out_of_fold_cell(const gt_out_of_fold *oof, gt_oof_predictions predictions,
                                   size_t split);
/* Predictions for the rows from the start of `split`, with their truth. */
gridtune_outcome gt_out_of_fold_outcome(const gt_out_of_fold *oof, size_t split,
                                        gt_predictions predictions);

/* Frees an array of predictions, one for each split, with their numbers. It may be NULL. */
void gt_held_out_free(gt_predictions *held_out, size_t n_splits);

/* Whether some split lacks what a metric needs, of what the splits have between them. */
bool gt_out_of_fold_must_pool(const gt_out_of_fold *oof, gt_need need, bool *must, GError **error);

/* Whether the splits differ so much in size that a mean over them would misweigh the rows. */
bool gt_out_of_fold_is_uneven(const gt_out_of_fold *oof);

/* Call it once, before the predictions of different fits are pooled. */
bool gt_out_of_fold_prepare_pool(gt_out_of_fold *oof, GError **error);

/* The score of the first `n_splits` splits taken as one. */
bool gt_out_of_fold_pool(const gt_out_of_fold *oof, const gt_metric *metric,
                         gt_oof_predictions predictions, size_t n_splits, double *score,
                         GError **error);

/* The score of always giving one answer: see gt_baseline_name. It is learned from the rows that
 * were split or, in time, from each split's past. */
bool gt_out_of_fold_baseline(const gt_out_of_fold *oof, const gt_metric *metric, bool pooled,
                             double *score, GError **error);

/* The tally of each block, followed by that of them all. Unless `pooled`, every split counts the
 * same, as it does in a mean over splits. Free it with g_free. */
double *gt_out_of_fold_tally(const gt_out_of_fold *oof, const gt_metric *metric, bool pooled,
                             gt_oof_predictions predictions, GError **error);

/* Writes each block's jackknife pseudo-value: the score on a resample is near to the mean of these
 * over its blocks. */
bool gt_out_of_fold_jackknife(const gt_out_of_fold *oof, const gt_metric *metric, bool pooled,
                              gt_oof_predictions predictions, double *values, GError **error);

#endif
