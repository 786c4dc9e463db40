#include "search/scores/prediction_arena.h"

#include "base/memory.h"

bool gt_prediction_arena_reserve(gt_prediction_arena *arena, gt_arena_predictions *stored,
                                 const gt_out_of_fold *oof, unsigned outputs, size_t n_trials,
                                 GError **error) {
    size_t size = gt_out_of_fold_size(oof, outputs);
    if (!arena->block || arena->n_free < size) {
        gt_prediction_arena_clear(arena);
        arena->next = gt_allocate(n_trials, size * sizeof(double), error);
        if (!arena->next)
            return false;
        arena->n_free = n_trials * size;
        arena->block = g_bytes_new_take(arena->next, arena->n_free * sizeof(double));
    }
    *stored = (gt_arena_predictions){.predictions = {outputs, arena->next},
                                     .block = g_bytes_ref(arena->block)};
    arena->next += size;
    arena->n_free -= size;
    if (arena->n_free == 0)
        gt_prediction_arena_clear(arena);
    return true;
}

void gt_prediction_arena_clear(gt_prediction_arena *arena) {
    g_clear_pointer(&arena->block, g_bytes_unref);
}

/* Packs the cells closer, in place. */
static void narrow(gt_oof_predictions *predictions, const gt_out_of_fold *oof, unsigned outputs) {
    gt_oof_predictions fewer = {predictions->outputs & outputs, predictions->numbers};
    for (size_t split = 0; split < oof->splits->count; split++)
        gt_predictions_copy(gt_out_of_fold_cell(oof, fewer, split), 0,
                            gt_out_of_fold_cell(oof, *predictions, split));
    *predictions = fewer;
}

void gt_arena_predictions_put(gt_arena_predictions *stored, const gt_out_of_fold *oof, size_t split,
                              gt_predictions cell) {
    if (stored->predictions.outputs & ~cell.outputs)
        narrow(&stored->predictions, oof, cell.outputs);
    gt_predictions_copy(gt_out_of_fold_cell(oof, stored->predictions, split), 0, cell);
}

void gt_arena_predictions_clear(gt_arena_predictions *stored) {
    g_clear_pointer(&stored->block, g_bytes_unref);
    stored->predictions.numbers = NULL;
}
