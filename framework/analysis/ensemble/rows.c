#include "analysis/ensemble/rows.h"

#include "base/memory.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "plugin/host.h"

enum {
    MIN_SPLITS_AS_FOLDS = 3
};

/* ---- Folds ---- */

static size_t fold_by_split(const gt_out_of_fold *oof, uint8_t *folds) {
    size_t n_splits = oof->splits->count;
    size_t n_folds = MIN(n_splits, GT_MAX_BLEND_FOLDS);
    for (size_t split = 0; split < n_splits; split++)
        memset(folds + oof->starts[split], (int)(split * n_folds / n_splits),
               oof->starts[split + 1] - oof->starts[split]);
    return n_folds;
}

static size_t fold_by_block(const gt_out_of_fold *oof, uint8_t *folds) {
    size_t n_folds = MIN(oof->n_blocks, GT_MAX_BLEND_FOLDS);
    for (size_t i = 0; i < oof->splits->n_held_out; i++)
        folds[i] = (uint8_t)(oof->blocks[i] * n_folds / oof->n_blocks);
    return n_folds;
}

/* Returns 0 on failure. */
static size_t fold_by_time(const gt_out_of_fold *oof, uint8_t *folds, GError **error) {
    size_t n = oof->splits->n_held_out;
    g_autofree gt_sort_item *items = GT_NEW(gt_sort_item, 2 * n, error);
    if (!items)
        return 0;
    for (size_t split = 0, next = 0; split < oof->splits->count; split++) {
        gt_subset rows = gt_splits_held_out(oof->splits, split);
        for (size_t i = 0; i < rows.n_rows; i++, next++)
            items[next] = gt_sort_item_of(oof->frame->times[rows.rows[i]], next);
    }
    gt_radix_sort(items, n);
    size_t fold = 0;
    for (size_t i = 0; i < n; i++) {
        bool is_later = i > 0 && items[i].key != items[i - 1].key;
        fold += is_later && i * GT_MAX_BLEND_FOLDS / n > fold;
        folds[items[i].row] = (uint8_t)fold;
    }
    return fold + 1;
}

/* Whether each row or group lies in one fold. `seen` has a zero for each. */
static bool keeps_units_whole(const gt_out_of_fold *oof, const uint8_t *folds, uint8_t *seen) {
    const uint32_t *units = gt_frame_units(oof->frame);
    for (size_t split = 0; split < oof->splits->count; split++) {
        gt_subset rows = gt_splits_held_out(oof->splits, split);
        for (size_t i = 0; i < rows.n_rows; i++) {
            uint8_t *mark = &seen[units ? units[rows.rows[i]] : rows.rows[i]];
            uint8_t fold = folds[oof->starts[split] + i];
            if (*mark && *mark != fold + 1)
                return false;
            *mark = (uint8_t)(fold + 1);
        }
    }
    return true;
}

/* Whole splits are best, since each split's score then comes from one set of weights. Returns 0 on
 * failure. */
static size_t assign_folds(const gt_out_of_fold *oof, uint8_t *folds, GError **error) {
    size_t n_folds = fold_by_split(oof, folds);
    if (oof->splits->in_time)
        return n_folds >= MIN_SPLITS_AS_FOLDS ? n_folds : fold_by_time(oof, folds, error);
    g_autofree uint8_t *seen = GT_NEW(uint8_t, gt_frame_n_units(oof->frame), error);
    if (!seen)
        return 0;
    if (n_folds >= MIN_SPLITS_AS_FOLDS && keeps_units_whole(oof, folds, seen))
        return n_folds;
    return fold_by_block(oof, folds);
}

gt_out_of_fold gt_blend_folds(const gt_out_of_fold *oof, GError **error) {
    gt_out_of_fold folded = *oof;
    folded.blocks = GT_NEW(uint8_t, oof->splits->n_held_out, error);
    if (!folded.blocks)
        return folded;
    folded.n_blocks = assign_folds(oof, folded.blocks, error);
    if (folded.n_blocks == 0)
        g_clear_pointer(&folded.blocks, g_free);
    return folded;
}

gt_fold_set gt_choosing_folds(const gt_out_of_fold *folded, size_t fold) {
    gt_fold_set own = 1U << fold;
    return folded->splits->in_time && fold > 0 ? own - 1 : ~own;
}

/* ---- Rows ---- */

static bool is_in(const gt_out_of_fold *oof, gt_fold_set folds, size_t row) {
    return folds == GT_ALL_FOLDS || folds >> oof->blocks[row] & 1;
}

static bool allocate_rows(gt_blend_rows *rows, GError **error) {
    rows->starts = GT_NEW(size_t, rows->oof->splits->count + 1, error);
    if (!rows->starts)
        return false;
    rows->places = GT_NEW(uint32_t, rows->count, error);
    if (!rows->places)
        return false;
    rows->truth = GT_NEW(double, rows->count, error);
    if (!rows->truth)
        return false;
    if (!rows->oof->weights)
        return true;
    rows->weights = GT_NEW(double, rows->count, error);
    return rows->weights != NULL;
}

gt_blend_rows *gt_blend_rows_new(const gt_out_of_fold *oof, gt_fold_set folds, size_t max_rows,
                                 GError **error) {
    size_t n_left = 0;
    for (size_t i = 0; i < oof->splits->n_held_out; i++)
        n_left += is_in(oof, folds, i);
    g_autoptr(gt_blend_rows) rows = g_new(gt_blend_rows, 1);
    *rows = (gt_blend_rows){.oof = oof, .count = MIN(n_left, max_rows)};
    if (!allocate_rows(rows, error))
        return NULL;
    rows->n_distinct =
        MIN((double)n_left / gt_splits_times_held_out(oof->splits), (double)rows->count);
    gt_random random = {folds};
    for (size_t split = 0, next = 0; split < oof->splits->count; split++) {
        for (size_t i = oof->starts[split]; i < oof->starts[split + 1]; i++) {
            if (!is_in(oof, folds, i) || gt_random_below(&random, n_left--) >= rows->count - next)
                continue;
            rows->places[next] = (uint32_t)(i - oof->starts[split]);
            rows->truth[next] = oof->truth[i];
            if (rows->weights)
                rows->weights[next] = oof->weights[i];
            next++;
        }
        rows->starts[split + 1] = next;
    }
    return g_steal_pointer(&rows);
}

void gt_blend_rows_free(gt_blend_rows *rows) {
    if (!rows)
        return;
    g_free(rows->starts);
    g_free(rows->places);
    g_free(rows->truth);
    g_free(rows->weights);
    g_free(rows);
}

void gt_blend_rows_add(const gt_blend_rows *rows, double *sums, gt_oof_predictions predictions,
                       double weight) {
    size_t width = gt_blend_width(rows->oof->frame->design->n_classes);
    for (size_t split = 0; split < rows->oof->splits->count; split++)
        gt_blend_add(sums + rows->starts[split] * width,
                     gt_out_of_fold_cell(rows->oof, predictions, split),
                     gt_blend_rows_of_split(rows, split), weight);
}

gt_predictions gt_blend_rows_predict(const gt_blend_rows *rows, const gt_blend *blend,
                                     GError **error) {
    const gt_design *design = rows->oof->frame->design;
    gt_predictions sum =
        gt_blend_new(rows->count, design->n_classes, gt_blend_outputs(0, design->n_classes), error);
    if (!sum.numbers)
        return sum;
    for (size_t m = 0; m < blend->n_members; m++)
        gt_blend_rows_add(rows, gt_blend_sums(sum), blend->members[m].predictions,
                          blend->members[m].weight);
    gt_blend_finish(sum, blend->calibration);
    gt_choose_classes(sum, design, gt_blend_threshold(blend));
    return sum;
}
