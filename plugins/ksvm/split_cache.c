#include "ksvm/split_cache.h"

#include "base/radix_sort.h"
#include "common/arena.h"

#include <math.h>

static bool create_subproblems(gridtune_call *call, split_cache *split, subproblem **made) {
    const class_blocks *order = &split->order;
    size_t k = order->n_classes;
    size_t n_terms = split->training.rows.n_rows * (k == 0 ? 1 : k - 1);
    split->n_subproblems = svm_n_decisions(k);
    scope_arena arena = {call, GRIDTUNE_SPLIT, false};
    uint32_t *vectors = arena_allocate(&arena, n_terms, sizeof *vectors);
    double *coefficients = arena_allocate(&arena, n_terms, sizeof *coefficients);
    double *residuals = arena_allocate(&arena, n_terms, sizeof *residuals);
    *made = arena_allocate(&arena, split->n_subproblems, sizeof **made);
    if (arena.failed)
        return false;
    subproblem *next = *made;
    subproblem room = {.vectors = vectors, .coefficients = coefficients, .residuals = residuals};
    if (k == 0)
        *next = room;
    for (room.blocks[0] = 0; room.blocks[0] < k; room.blocks[0]++)
        for (room.blocks[1] = room.blocks[0] + 1; room.blocks[1] < k; room.blocks[1]++) {
            *next++ = room;
            size_t n_rows =
                class_block_size(order, room.blocks[0]) + class_block_size(order, room.blocks[1]);
            room.vectors += n_rows;
            room.coefficients += n_rows;
            room.residuals += n_rows;
        }
    return true;
}

static bool create_workspaces(gridtune_call *call, split_cache *split) {
    /* Threads that solve different pairs each have their own kernel cache. That pays only for a
     * fit that has no other candidates to share one with. */
    split->n_workspaces = larger(call->kept ? smaller(call->lanes, split->n_subproblems) : 1, 1);
    kernel_cache_needs needs = {.source = &split->training,
                                .n_panels = split->order.n_blocks,
                                .memory = (size_t)(SVM_FIT_SHARE * (double)call->memory) /
                                          split->n_workspaces,
                                .many_kernels = !call->kept};
    for (size_t r = 0; r < needs.n_panels; r++) {
        needs.widest = larger(needs.widest, kernel_padded(class_block_size(&split->order, r)));
        needs.total_width += kernel_padded(class_block_size(&split->order, r));
    }
    size_t width = smaller(2 * needs.widest, needs.total_width);
    split->workspaces =
        call->allocate(call, GRIDTUNE_SPLIT, split->n_workspaces, sizeof(thread_workspace));
    if (!split->workspaces)
        return false;
    for (size_t s = 0; s < split->n_workspaces; s++) {
        thread_workspace *workspace = &split->workspaces[s];
        if (!solver_create(call, &needs, width, &workspace->dual))
            return false;
        workspace->points = call->allocate(call, GRIDTUNE_SPLIT, width, sizeof *workspace->points);
        if (!workspace->points)
            return false;
    }
    return true;
}

/* Sorting by norm brings copies together. One that is missed only makes doubles more likely. */
static bool find_copies(gridtune_call *call, split_cache *split) {
    size_t n_rows = split->training.rows.n_rows;
    scope_arena arena = {call, GRIDTUNE_SPLIT, false};
    split->originals = arena_allocate(&arena, n_rows, sizeof *split->originals);
    split->copy_sums = arena_allocate(&arena, n_rows, sizeof *split->copy_sums);
    gt_sort_item *sorted = arena_allocate(&arena, 2 * n_rows, sizeof *sorted);
    if (arena.failed)
        return false;
    for (uint32_t row = 0; row < n_rows; row++)
        sorted[row] = gt_sort_item_of(split->norms[row], row);
    gt_radix_sort(sorted, n_rows);
    for (size_t i = 0; i < n_rows; i++) {
        uint32_t row = sorted[i].row;
        bool is_copy =
            i > 0 && sorted[i].key == sorted[i - 1].key &&
            kernel_squared_distance(kernel_row_at(&split->training, row),
                                    kernel_row_at(&split->training, sorted[i - 1].row)) == 0;
        split->originals[row] = is_copy ? split->originals[sorted[i - 1].row] : row;
    }
    call->release(call, sorted);
    return true;
}

static bool fill_split_cache(gridtune_call *call, const gridtune_rows *rows, split_cache *split) {
    split->training = kernel_training_rows(call, rows);
    if (!class_blocks_create(call, rows, &split->order))
        return false;
    scope_arena arena = {call, GRIDTUNE_SPLIT, false};
    split->norms = arena_allocate(&arena, rows->n_rows, sizeof *split->norms);
    split->class_weights =
        arena_allocate(&arena, split->order.n_blocks, sizeof *split->class_weights);
    if (arena.failed)
        return false;
    for (size_t i = 0; i < rows->n_rows; i++) {
        split->norms[i] = kernel_quick_squared_norm(kernel_row_at(&split->training, i));
        split->largest_norm = fmax(split->largest_norm, split->norms[i]);
        split->largest_target = fmax(split->largest_target, fabs(rows->y[i]));
    }
    if (!find_copies(call, split))
        return false;
    if (!create_subproblems(call, split, &split->subproblems))
        return false;
    if (!create_subproblems(call, split, &split->other_subproblems))
        return false;
    return create_workspaces(call, split);
}

split_cache *split_cache_of(gridtune_call *call, const gridtune_rows *rows) {
    split_cache *split = call->memo(call, GRIDTUNE_SPLIT, sizeof *split);
    if (!split || split->workspaces)
        return split;
    if (!fill_split_cache(call, rows, split))
        return NULL;
    return split;
}

bool split_cache_pack_panels(gridtune_call *call, split_cache *split, kernel_precision precision) {
    if (split->panels[precision])
        return true;
    const class_blocks *order = &split->order;
    kernel_panel *panels = call->allocate(call, GRIDTUNE_SPLIT, order->n_blocks, sizeof *panels);
    if (!panels)
        return false;
    for (size_t r = 0; r < order->n_blocks; r++)
        if (!kernel_panel_create(call, GRIDTUNE_SPLIT, &split->training, order->rows,
                                 order->starts[r], class_block_size(order, r), precision,
                                 &panels[r]))
            return false;
    split->panels[precision] = panels;
    return true;
}
