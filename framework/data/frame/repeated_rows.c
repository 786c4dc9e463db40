/* Rows are hashed a few columns at a time, and a row is dropped as soon as its hash is unique. So
 * most tables are settled by their first columns. Equal 64-bit hashes count as equal rows: a
 * collision would only keep two rows on one side of a split. */
#include "data/frame/repeated_rows.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>

enum {
    FIRST_COLUMNS = 2,
    FILTER_BITS_PER_ROW = 8
};

/* The rows that may still equal another, in rising order. */
typedef struct candidates {
    size_t count;
    uint32_t *rows;
    uint64_t *hashes;
} candidates;

static void candidates_clear(candidates *left) {
    g_free(left->rows);
    g_free(left->hashes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(candidates, candidates_clear)

static uint64_t hash_value(uint64_t hash, double value) {
    double canonical = isnan(value) ? NAN : value + 0.0;
    uint64_t bits = 0;
    memcpy(&bits, &canonical, sizeof bits);
    return gt_random_next(&(gt_random){hash ^ bits});
}

static void hash_column(candidates *left, const double *values) {
    for (size_t i = 0; i < left->count; i++)
        left->hashes[i] = hash_value(left->hashes[i], values[left->rows[i]]);
}

/* Hashes the predictors, or each sparse row's entries, from `first` to `end`. Returns whether
 * there are more. */
static bool hash_predictors(candidates *left, const gt_frame *frame, size_t first, size_t end) {
    for (size_t v = first; v < MIN(end, gt_frame_n_dense(frame)); v++)
        hash_column(left, gt_frame_values(frame, v));
    bool more = end < gt_frame_n_dense(frame);
    for (size_t i = 0; frame->starts && i < left->count; i++) {
        size_t start = frame->starts[left->rows[i]];
        size_t length = frame->starts[left->rows[i] + 1] - start;
        for (size_t e = start + first; e < start + MIN(end, length); e++)
            left->hashes[i] =
                hash_value(hash_value(left->hashes[i], frame->columns[e]), frame->entries[e]);
        more |= end < length;
    }
    return more;
}

/* Drops most of the rows whose hash is unique. Each slot of the filter has two bits, for "seen"
 * and "seen again", which keeps it small enough for the cache. */
static bool drop_unique(candidates *left, GError **error) {
    size_t n_slots = (size_t)1 << g_bit_storage(left->count * FILTER_BITS_PER_ROW);
    g_autofree uint8_t *filter = GT_NEW(uint8_t, n_slots / 4 + 1, error);
    if (!filter)
        return false;
    for (size_t i = 0; i < left->count; i++) {
        size_t slot = left->hashes[i] & (n_slots - 1);
        unsigned seen = 1U << 2 * (slot % 4);
        filter[slot / 4] |= (uint8_t)(seen | (filter[slot / 4] & seen) << 1);
    }
    size_t n_kept = 0;
    for (size_t i = 0; i < left->count; i++) {
        size_t slot = left->hashes[i] & (n_slots - 1);
        left->rows[n_kept] = left->rows[i];
        left->hashes[n_kept] = left->hashes[i];
        n_kept += filter[slot / 4] >> (2 * (slot % 4) + 1) & 1;
    }
    left->count = n_kept;
    return true;
}

/* For each candidate, the index of the first with the same hash. */
static uint32_t *match_hashes(const candidates *left, GError **error) {
    size_t mask = ((size_t)2 << g_bit_storage(left->count)) - 1;
    g_autofree uint32_t *table = GT_NEW(uint32_t, mask + 1, error); /* indices plus 1 */
    uint32_t *firsts = table ? GT_NEW(uint32_t, left->count, error) : NULL;
    for (size_t i = 0; firsts && i < left->count; i++) {
        size_t slot = (left->hashes[i] >> 32) & mask;
        while (table[slot] && left->hashes[table[slot] - 1] != left->hashes[i])
            slot = (slot + 1) & mask;
        if (!table[slot])
            table[slot] = (uint32_t)i + 1;
        firsts[i] = table[slot] - 1;
    }
    return firsts;
}

static bool count_patterns(const candidates *left, const double *y, gt_repeats *repeats,
                           GError **error) {
    g_autofree uint32_t *firsts = match_hashes(left, error);
    g_autofree bool *repeated = firsts ? GT_NEW(bool, 2 * left->count, error) : NULL;
    if (!repeated)
        return false;
    bool *mixed = repeated + left->count;
    for (size_t i = 0; i < left->count; i++) {
        repeated[firsts[i]] |= firsts[i] != i;
        mixed[firsts[i]] |= y[left->rows[i]] != y[left->rows[firsts[i]]];
    }
    for (size_t i = 0; i < left->count; i++) {
        repeats->n_patterns += repeated[i];
        repeats->n_mixed += mixed[i];
    }
    return true;
}

static bool list_firsts(const candidates *left, size_t n_rows, gt_repeats *repeats,
                        GError **error) {
    g_autofree uint32_t *firsts = match_hashes(left, error);
    if (!firsts)
        return false;
    for (size_t i = 0; i < left->count; i++)
        repeats->n_distinct -= firsts[i] != i;
    if (repeats->n_distinct == n_rows)
        return true;
    repeats->firsts = GT_NEW(uint32_t, n_rows, error);
    if (!repeats->firsts)
        return false;
    for (size_t row = 0; row < n_rows; row++)
        repeats->firsts[row] = (uint32_t)row;
    for (size_t i = 0; i < left->count; i++)
        repeats->firsts[left->rows[i]] = left->rows[firsts[i]];
    return true;
}

static bool list_candidates(gt_subset rows, candidates *left, GError **error) {
    left->count = rows.n_rows;
    left->rows = GT_NEW(uint32_t, left->count, error);
    left->hashes = left->rows ? GT_NEW(uint64_t, left->count, error) : NULL;
    for (size_t i = 0; left->hashes && i < left->count; i++)
        left->rows[i] = (uint32_t)gt_subset_row(rows, i);
    return left->hashes != NULL;
}

uint64_t *gt_hash_predictors(const gt_frame *frame, gt_subset rows, GError **error) {
    g_auto(candidates) all = {0};
    if (!list_candidates(rows, &all, error))
        return NULL;
    hash_predictors(&all, frame, 0, SIZE_MAX);
    return g_steal_pointer(&all.hashes);
}

bool gt_find_repeats(const gt_frame *frame, gt_repeats *repeats, GError **error) {
    *repeats = (gt_repeats){.n_distinct = frame->n_rows};
    g_auto(candidates) left = {0};
    if (!list_candidates((gt_subset){.n_rows = frame->n_rows}, &left, error))
        return false;
    bool more = true;
    for (size_t first = 0, end = FIRST_COLUMNS; more && left.count > 0; first = end, end *= 3) {
        more = hash_predictors(&left, frame, first, end);
        if (!drop_unique(&left, error))
            return false;
    }
    if (!count_patterns(&left, frame->y, repeats, error))
        return false;
    hash_column(&left, frame->y);
    return list_firsts(&left, frame->n_rows, repeats, error);
}
