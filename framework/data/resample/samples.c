#include "data/resample/samples.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "data/resample/fold_assignment.h"

#include <stdlib.h>

/* A row's sort key is its class, followed by this many random bits that belong to its unit. */
#define RANDOM_BITS 40

struct gt_sample_order {
    size_t n_rows;
    uint32_t *rows;  /* class by class */
    bool *continues; /* the row belongs with the one before it */
    GArray *ends;    /* of size_t: where each class ends */
};

/* A unit counts under the class of its first row. */
static bool set_random_keys(const gt_frame *frame, gt_subset rows, uint64_t seed,
                            gt_sort_item *items, GError **error) {
    const uint32_t *units = frame ? gt_frame_units(frame) : NULL;
    bool has_classes = frame && frame->design->n_classes > 0;
    g_autofree uint32_t *unit_classes =
        GT_NEW(uint32_t, units ? gt_frame_n_units(frame) : 0, error);
    if (!unit_classes)
        return false;
    for (size_t i = rows.n_rows; units && has_classes && i-- > 0;)
        unit_classes[units[gt_subset_row(rows, i)]] = (uint32_t)frame->y[gt_subset_row(rows, i)];
    for (size_t i = 0; i < rows.n_rows; i++) {
        size_t row = gt_subset_row(rows, i);
        size_t unit = units ? units[row] : row;
        uint64_t stratum = 0;
        if (has_classes)
            stratum = units ? unit_classes[unit] : (uint64_t)frame->y[row];
        uint64_t drawn = gt_random_derive(seed, unit) >> (64 - RANDOM_BITS);
        items[i] = (gt_sort_item){.key = stratum << RANDOM_BITS | drawn, .row = (uint32_t)row};
    }
    return true;
}

static void set_time_keys(const gt_frame *frame, gt_subset rows, gt_sort_item *items) {
    for (size_t i = 0; i < rows.n_rows; i++) {
        size_t row = gt_subset_row(rows, rows.n_rows - 1 - i);
        items[i] = gt_sort_item_of(-frame->times[row], row);
    }
}

gt_sample_order *gt_sample_order_new(const gt_frame *frame, gt_subset rows, bool latest_first,
                                     uint64_t seed, GError **error) {
    size_t n = rows.n_rows;
    g_autoptr(gt_sample_order) order = g_new(gt_sample_order, 1);
    *order = (gt_sample_order){.n_rows = n, .ends = g_array_new(FALSE, FALSE, sizeof(size_t))};
    order->rows = GT_NEW(uint32_t, n, error);
    if (!order->rows)
        return NULL;
    order->continues = GT_NEW(bool, n, error);
    if (!order->continues)
        return NULL;
    g_autofree gt_sort_item *items = GT_NEW(gt_sort_item, 2 * n, error);
    if (!items)
        return NULL;
    bool by_time = latest_first && frame && frame->times;
    if (by_time)
        set_time_keys(frame, rows, items);
    else if (!set_random_keys(frame, rows, seed, items, error))
        return NULL;
    gt_radix_sort(items, n);
    for (size_t i = 0; i < n; i++) {
        order->rows[i] = items[i].row;
        if (by_time || i == 0)
            continue;
        order->continues[i] = items[i].key == items[i - 1].key;
        if (items[i].key >> RANDOM_BITS != items[i - 1].key >> RANDOM_BITS)
            g_array_append_val(order->ends, i);
    }
    g_array_append_val(order->ends, n);
    return g_steal_pointer(&order);
}

/* How many rows a sample has of the class from `begin` to `end`. */
static size_t count_taken(const gt_sample_order *order, size_t begin, size_t end, double share) {
    size_t due = MIN((size_t)fmax(round(share * (double)(end - begin)), 1), end - begin);
    size_t taken = due;
    while (begin + taken < end && order->continues[begin + taken] && taken < 2 * due)
        taken++;
    return taken;
}

gt_subset gt_sample_take(const gt_sample_order *order, double share, uint32_t *rows) {
    size_t n = 0;
    for (size_t k = 0, begin = 0; k < order->ends->len; k++) {
        size_t end = g_array_index(order->ends, size_t, k);
        size_t taken = count_taken(order, begin, end, share);
        memcpy(rows + n, order->rows + begin, taken * sizeof *rows);
        n += taken;
        begin = end;
    }
    qsort(rows, n, sizeof *rows, gt_compare_uint32s);
    return (gt_subset){n, rows};
}

void gt_sample_order_free(gt_sample_order *order) {
    if (!order)
        return;
    g_free(order->rows);
    g_free(order->continues);
    g_array_unref(order->ends);
    g_free(order);
}

gt_splits *gt_splits_from_samples(const gt_splits *whole, gt_row_lists *lists, GError **error) {
    gt_subset rows = gt_splits_rows(whole);
    g_autoptr(gt_splits) splits = g_new(gt_splits, 1);
    *splits = (gt_splits){
        .in_time = whole->in_time, .listed = *lists, .resampler = g_new(gt_resampler, 1)};
    *lists = (gt_row_lists){0};
    *splits->resampler =
        (gt_resampler){.splits = splits, .method = GT_SPLIT_GIVEN_FOLDS, .n_rows = rows.n_rows};
    splits->resampler->rows = GT_NEW(uint32_t, rows.n_rows, error);
    if (!splits->resampler->rows)
        return NULL;
    memcpy(splits->resampler->rows, rows.rows, rows.n_rows * sizeof *rows.rows);
    gt_count_listed_splits(splits);
    return g_steal_pointer(&splits);
}
