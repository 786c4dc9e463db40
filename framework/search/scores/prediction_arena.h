/* The memory behind the prediction store. Many trials share one block, since a large block gets
 * huge pages, and first touching small ones costs more than scoring what goes in them. */
#ifndef GT_SEARCH_SCORES_PREDICTION_ARENA_H
#define GT_SEARCH_SCORES_PREDICTION_ARENA_H

#include "search/scores/out_of_fold.h"

/* Start with `{0}`. */
typedef struct gt_prediction_arena {
    GBytes *block; /* the latest */
    double *next;
    size_t n_free;
} gt_prediction_arena;

/* One trial's part of a block, which lasts as long as any of its parts. Start with `{0}`. */
typedef struct gt_arena_predictions {
    gt_oof_predictions predictions;
    GBytes *block;
} gt_arena_predictions;

/* Gives `stored` room for these outputs. A new block has such room for `n_trials`. */
bool gt_prediction_arena_reserve(gt_prediction_arena *arena, gt_arena_predictions *stored,
                                 const gt_out_of_fold *oof, unsigned outputs, size_t n_trials,
                                 GError **error);
void gt_prediction_arena_clear(gt_prediction_arena *arena);

/* Copies a cell in. If it lacks some output, the other cells lose that output too. */
void gt_arena_predictions_put(gt_arena_predictions *stored, const gt_out_of_fold *oof, size_t split,
                              gt_predictions cell);
void gt_arena_predictions_clear(gt_arena_predictions *stored);

#endif
