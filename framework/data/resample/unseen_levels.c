#include "data/resample/unseen_levels.h"

#include "base/memory.h"
#include "data/frame/variable_spec.h"

/* Levels that the design itself lacks were counted when their table was read. */
static size_t count_unseen(const double *codes, size_t n_levels, gt_subset train,
                           gt_subset held_out, bool *seen) {
    memset(seen, 0, n_levels);
    size_t n_seen = 0;
    for (size_t i = 0; i < train.n_rows && n_seen < n_levels; i++) {
        double code = codes[gt_subset_row(train, i)];
        if (code < (double)n_levels && !seen[(size_t)code]) {
            seen[(size_t)code] = true;
            n_seen++;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < held_out.n_rows && n_seen < n_levels; i++) {
        double code = codes[gt_subset_row(held_out, i)];
        count += code < (double)n_levels && !seen[(size_t)code];
    }
    return count;
}

static void warn(const gt_design *design, const size_t *counts, bool in_time, gt_notes *notes) {
    g_auto(gt_listing) variables = {0};
    size_t total = 0;
    for (size_t v = 0; v < design->n_dense; v++) {
        total += counts[v];
        if (counts[v] > 0)
            gt_listing_add(&variables, "%zu in %s", counts[v],
                           gt_expression_name(design->dense[v].expression));
    }
    const char *advice = in_time ? "a split trains only on earlier rows, so leave out a predictor "
                                   "whose levels keep being new, or make it a number"
                                 : "merge rare levels if they matter";
    if (total > 0)
        gt_warn(notes, "unseen_level",
                "%zu held-out value%s a level that the split's training rows lack, and so "
                "count%s as none of the known ones: %s; %s",
                total, total == 1 ? " has" : "s have", total == 1 ? "s" : "",
                gt_listing_finish(&variables), advice);
}

bool gt_warn_of_unseen_levels(const gt_frame *frame, const gt_splits *splits, gt_notes *notes,
                              GError **error) {
    const gt_design *design = frame->design;
    size_t max_levels = 0;
    for (size_t v = 0; v < design->n_dense; v++)
        max_levels = MAX(max_levels, design->dense[v].levels.count);
    if (max_levels == 0)
        return true;
    g_autofree bool *seen = GT_NEW(bool, max_levels, error);
    if (!seen)
        return false;
    g_autofree size_t *counts = GT_NEW(size_t, design->n_dense, error);
    if (!counts)
        return false;
    g_autofree uint32_t *rows = GT_NEW(uint32_t, splits->max_train, error);
    if (!rows)
        return false;
    for (size_t split = 0; split < splits->count; split++) {
        gt_subset train = gt_splits_train(splits, split, rows);
        for (size_t v = 0; v < design->n_dense; v++)
            if (!gt_has_many_levels(design, v))
                counts[v] += count_unseen(gt_frame_values(frame, v), design->dense[v].levels.count,
                                          train, gt_splits_held_out(splits, split), seen);
    }
    warn(design, counts, splits->in_time, notes);
    return true;
}
