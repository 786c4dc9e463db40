#include "data/frame/row_shares.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/radix_sort.h"

#include <math.h>
#include <stdlib.h>

#define NEGLIGIBLE_COUNT 1e-12

/* Sorts the items, keeps one of each value with its count, and returns how many those are. */
static size_t count_distinct(gt_sort_item *items, size_t n) {
    gt_radix_sort(items, n);
    size_t n_distinct = 0;
    for (size_t first = 0, end = 0; first < n; first = end) {
        end = gt_equal_keys_end(items, n, first);
        items[n_distinct++] =
            (gt_sort_item){.key = items[first].key, .count = (uint32_t)(end - first)};
    }
    return n_distinct;
}

static size_t count_of(const gt_sort_item *distinct, size_t n, double value) {
    uint64_t key = gt_sort_item_of(value, 0).key;
    for (; n > 1; n -= n / 2)
        distinct += distinct[n / 2].key <= key ? n / 2 : 0;
    return distinct->key == key ? distinct->count : 0;
}

/* One over the number of values that fit in the column's range, at its smallest step. */
static double resolution(const gt_sort_item *distinct, size_t n) {
    double step = INFINITY;
    double range = 0;
    for (size_t i = 1; i < n && isfinite(gt_key_number(distinct[i].key)); i++) {
        double gap = gt_key_number(distinct[i].key) - gt_key_number(distinct[i - 1].key);
        step = fmin(step, gap);
        range += gap;
    }
    return 1 / (range / step + 1);
}

/* The share of the sample that has a value, not counting the row that it came from. */
static double share_of_others(size_t count, size_t n_sampled) {
    return count > 0 ? (double)(count - 1) / (double)(n_sampled - 1) : 0;
}

bool gt_expect_in_column(const gt_expected_rows *expected, const double *values, GError **error) {
    size_t n_sampled = expected->sample.n_rows;
    g_autofree gt_sort_item *items = GT_NEW(gt_sort_item, 2 * n_sampled, error);
    if (!items)
        return false;
    for (size_t i = 0; i < n_sampled; i++)
        items[i] = gt_sort_item_of(values[expected->sample.rows[i]], i);
    size_t n_distinct = count_distinct(items, n_sampled);
    double least_share = fmin(resolution(items, n_distinct), 1 / (double)n_sampled);
    for (size_t i = 0; i < expected->n_rows; i++) {
        if (expected->counts[i] < NEGLIGIBLE_COUNT)
            continue;
        size_t count = count_of(items, n_distinct, values[expected->rows[i]]);
        expected->counts[i] *= fmax(share_of_others(count, n_sampled), least_share);
    }
    return true;
}

/* ---- Sparse rows ---- */

/* One stored value of the sample. */
typedef struct entry {
    size_t column;
    double value;
} entry;

typedef struct entry_list {
    size_t count;
    entry *items; /* sorted */
} entry_list;

static entry entry_of(size_t column, double value) {
    return (entry){column, value};
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    if (a->column != b->column)
        return GT_COMPARE(a->column, b->column);
    return GT_COMPARE(a->value, b->value);
}

/* The number of entries below `key`, and with `or_equal` those equal to it too. */
static size_t count_below(entry_list list, entry key, bool or_equal) {
    size_t low = 0;
    for (size_t high = list.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_entries(&list.items[middle], &key) < or_equal)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double share_of(entry_list list, entry key, size_t n_sampled) {
    size_t count = count_below(list, key, true) - count_below(list, key, false);
    return share_of_others(count, n_sampled);
}

static size_t count_in_column(entry_list list, size_t column) {
    return count_below(list, entry_of(column, INFINITY), true) -
           count_below(list, entry_of(column, -INFINITY), false);
}

/* The share of the sample that has no entry in a column. It is never 0. */
static double log_empty_share(entry_list list, size_t column, size_t n_sampled) {
    return log1p(-(double)count_in_column(list, column) / (double)(n_sampled + 1));
}

static entry_list list_sparse_sample(const gt_frame *frame, gt_subset sample, GError **error) {
    size_t count = 0;
    for (size_t i = 0; i < sample.n_rows; i++)
        count += frame->starts[sample.rows[i] + 1] - frame->starts[sample.rows[i]];
    entry_list list = {.items = GT_NEW(entry, count, error)};
    if (!list.items)
        return list;
    for (size_t i = 0; i < sample.n_rows; i++)
        for (size_t e = frame->starts[sample.rows[i]]; e < frame->starts[sample.rows[i] + 1]; e++)
            list.items[list.count++] = entry_of(frame->columns[e], frame->entries[e]);
    qsort(list.items, list.count, sizeof *list.items, compare_entries);
    return list;
}

static bool expect_in_sparse(const gt_expected_rows *expected, const gt_frame *frame,
                             GError **error) {
    size_t n_sampled = expected->sample.n_rows;
    entry_list list = list_sparse_sample(frame, expected->sample, error);
    if (!list.items)
        return false;
    double log_all_empty = 0;
    for (size_t i = 0; i < list.count; i += count_in_column(list, list.items[i].column))
        log_all_empty += log_empty_share(list, list.items[i].column, n_sampled);
    for (size_t i = 0; i < expected->n_rows; i++) {
        double *count = &expected->counts[i];
        double log_rest_empty = log_all_empty;
        size_t end = frame->starts[expected->rows[i] + 1];
        for (size_t e = frame->starts[expected->rows[i]]; e < end && *count >= NEGLIGIBLE_COUNT;
             e++) {
            entry key = entry_of(frame->columns[e], frame->entries[e]);
            double least_share = key.value == 1 ? 1 / (double)n_sampled : 0;
            *count *= fmax(share_of(list, key, n_sampled), least_share);
            log_rest_empty -= log_empty_share(list, key.column, n_sampled);
        }
        *count *= exp(log_rest_empty);
    }
    g_free(list.items);
    return true;
}

static bool are_negligible(const gt_expected_rows *expected) {
    for (size_t i = 0; i < expected->n_rows; i++)
        if (expected->counts[i] >= NEGLIGIBLE_COUNT)
            return false;
    return true;
}

bool gt_expect_in_predictors(const gt_expected_rows *expected, const gt_frame *frame,
                             GError **error) {
    if (frame->starts)
        return expect_in_sparse(expected, frame, error);
    for (size_t v = 0; v < gt_frame_n_dense(frame) && !are_negligible(expected); v++)
        if (!gt_expect_in_column(expected, gt_frame_values(frame, v), error))
            return false;
    return true;
}
