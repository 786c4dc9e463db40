/* Deals a search's held-out rows into a few folds, so that an ensemble can be chosen on some and
 * scored on others, and gathers the predictions for the rows of some folds. */
#ifndef GT_ANALYSIS_ENSEMBLE_ROWS_H
#define GT_ANALYSIS_ENSEMBLE_ROWS_H

#include "analysis/ensemble/blend.h"

#define GT_MAX_BLEND_FOLDS 5

/* A bit for each fold. */
typedef unsigned gt_fold_set;
#define GT_ALL_FOLDS (~0U)

/* The same rows with the folds as their blocks. A row that is held out again, a group and a moment
 * in time each lie in one fold, and in time the folds follow each other. It borrows all but
 * `blocks`, which is the caller's to free, and NULL on failure. */
gt_out_of_fold gt_blend_folds(const gt_out_of_fold *oof, GError **error);

/* The folds that may choose what `fold` scores: all others or, in time, the earlier ones. The first
 * has no past, and takes the others too. */
gt_fold_set gt_choosing_folds(const gt_out_of_fold *folded, size_t fold);

/* Some of the held-out rows, split after split. */
typedef struct gt_blend_rows {
    const gt_out_of_fold *oof;
    size_t count;
    size_t *starts;   /* of each split, and the end of the last */
    uint32_t *places; /* of each row, within its split's held-out rows */
    double *truth;
    double *weights;   /* NULL if all are 1 */
    double n_distinct; /* a row that is held out several times counts once */
} gt_blend_rows;

/* The rows of the blocks in `folds`, or a random `max_rows` of them. */
gt_blend_rows *gt_blend_rows_new(const gt_out_of_fold *oof, gt_fold_set folds, size_t max_rows,
                                 GError **error);
void gt_blend_rows_free(gt_blend_rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_blend_rows, gt_blend_rows_free)

static inline gt_subset gt_blend_rows_of_split(const gt_blend_rows *rows, size_t split) {
    return (gt_subset){.n_rows = rows->starts[split + 1] - rows->starts[split],
                       .rows = rows->places + rows->starts[split]};
}

/* As gt_blend_add, for these rows of a trial's predictions. */
void gt_blend_rows_add(const gt_blend_rows *rows, double *sums, gt_oof_predictions predictions,
                       double weight);

/* A blend's predictions for these rows, with every output. The numbers are NULL on failure. */
gt_predictions gt_blend_rows_predict(const gt_blend_rows *rows, const gt_blend *blend,
                                     GError **error);

#endif
