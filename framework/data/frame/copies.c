/* Rows also repeat by chance, where the predictors take few values. New rows then repeat them too,
 * and holding out all of one kind would hide what the model knows. So repeated rows count as copies
 * only if they are unlikely rows, and there are clearly more of them than chance would give. */
#include "data/frame/copies.h"

#include "base/memory.h"
#include "data/frame/repeated_rows.h"
#include "data/frame/row_shares.h"

#include <math.h>

enum {
    MIN_UNITS = 10, /* fewer distinct rows, or joined groups, are too few to split */
    MAX_SAMPLED = 512
};

/* A row that is expected this often among the distinct rows repeats by chance. */
#define COMMON_COUNT 0.5
/* Columns are seldom independent, so chance gives more repeats than expected. */
#define DEPENDENCE_MARGIN 4
#define STANDARD_DEVIATIONS 5
/* Copies agree in their response. If this share of the sets with equal predictors does not, the
 * predictors repeat by nature, however many values they seem to have. */
#define MIXED_SHARE 0.2

/* Lists an evenly spaced sample of the distinct rows, and then each row that has a repeat. */
static uint32_t *list_rows(const gt_repeats *repeats, size_t n_rows, size_t n_sampled,
                           size_t *n_listed, GError **error) {
    g_autofree bool *repeated = GT_NEW(bool, n_rows, error);
    uint32_t *rows = repeated ? GT_NEW(uint32_t, n_sampled + n_rows / 2, error) : NULL;
    if (!rows)
        return NULL;
    size_t count = 0;
    for (size_t row = 0, n_seen = 0; row < n_rows; row++) {
        if (repeats->firsts[row] != row)
            repeated[repeats->firsts[row]] = true;
        else if (n_seen++ == count * repeats->n_distinct / n_sampled)
            rows[count++] = (uint32_t)row;
    }
    for (size_t row = 0; row < n_rows; row++)
        if (repeated[row])
            rows[count++] = (uint32_t)row;
    *n_listed = count;
    return rows;
}

static bool exceeds_chance(const gt_expected_rows *expected, size_t n_distinct) {
    size_t n_sampled = expected->sample.n_rows;
    double by_chance = 0;
    for (size_t i = 0; i < n_sampled; i++)
        by_chance += fmin(expected->counts[i], COMMON_COUNT) / 2; /* a pair has two rows */
    by_chance *= (double)n_distinct / (double)n_sampled;
    double found = 0;
    for (size_t i = n_sampled; i < expected->n_rows; i++)
        found += expected->counts[i] < COMMON_COUNT;
    return found > DEPENDENCE_MARGIN * by_chance + STANDARD_DEVIATIONS * sqrt(by_chance);
}

/* Sets `is_copied` for the first row of each set of copies. */
static bool mark_copied(const gt_frame *frame, const gt_repeats *repeats, bool *is_copied,
                        GError **error) {
    bool by_nature = (double)repeats->n_mixed >= MIXED_SHARE * (double)repeats->n_patterns;
    bool is_regression = frame->design->n_classes == 0;
    if (by_nature && !is_regression)
        return true;
    size_t n_sampled = MIN(repeats->n_distinct, MAX_SAMPLED);
    size_t n_listed = 0;
    g_autofree uint32_t *rows = list_rows(repeats, frame->n_rows, n_sampled, &n_listed, error);
    g_autofree double *counts = rows ? GT_NEW(double, n_listed, error) : NULL;
    if (!counts)
        return false;
    for (size_t i = 0; i < n_listed; i++)
        counts[i] = (double)repeats->n_distinct;
    gt_expected_rows expected = {
        .sample = {n_sampled, rows}, .n_rows = n_listed, .rows = rows, .counts = counts};
    bool done = by_nature ? gt_expect_in_column(&expected, frame->y, error)
                          : gt_expect_in_predictors(&expected, frame, error);
    if (!done)
        return false;
    if (!exceeds_chance(&expected, repeats->n_distinct))
        return true;
    for (size_t i = n_sampled; i < n_listed; i++)
        is_copied[rows[i]] = counts[i] < COMMON_COUNT;
    return true;
}

/* ---- Groups that share copies ---- */

static uint32_t find_root(uint32_t *parents, uint32_t group) {
    while (parents[group] != group)
        group = parents[group] = parents[parents[group]];
    return group;
}

/* Replaces each of `firsts` by the row's group, once groups that share a copy are joined. Returns
 * how many groups are left. */
static size_t join_groups(const gt_frame *frame, uint32_t *parents, uint32_t *firsts) {
    size_t n_left = frame->n_groups;
    for (size_t group = 0; group < frame->n_groups; group++)
        parents[group] = (uint32_t)group;
    for (size_t row = 0; row < frame->n_rows; row++) {
        uint32_t own = find_root(parents, frame->groups[row]);
        uint32_t other = find_root(parents, frame->groups[firsts[row]]);
        parents[MAX(own, other)] = MIN(own, other);
        n_left -= own != other;
    }
    for (size_t row = 0; row < frame->n_rows; row++)
        firsts[row] = find_root(parents, frame->groups[row]);
    return n_left;
}

/* Frees `*firsts` if the groups are to stay as they are. */
static bool merge_with_groups(const gt_frame *frame, uint32_t **firsts, gt_notes *notes,
                              GError **error) {
    g_autofree uint32_t *parents = GT_NEW(uint32_t, 2 * frame->n_groups, error);
    if (!parents)
        return false;
    size_t n_left = join_groups(frame, parents, *firsts);
    uint32_t *sizes = parents + frame->n_groups;
    size_t largest = 0;
    for (size_t row = 0; row < frame->n_rows; row++) {
        size_t size = ++sizes[(*firsts)[row]];
        largest = MAX(largest, size);
    }
    bool are_shared = n_left < frame->n_groups;
    if (are_shared && n_left >= MIN_UNITS && largest <= frame->n_rows / 2)
        return true;
    if (are_shared)
        gt_warn(notes, "copies",
                "some rows have copies in other groups, and joining those groups would leave too "
                "few to split, so scores may be too good; remove the copies");
    g_clear_pointer(firsts, g_free);
    return true;
}

static size_t count_copies(const uint32_t *firsts, size_t n_rows) {
    size_t count = 0;
    for (size_t row = 0; row < n_rows; row++)
        count += firsts[row] != row;
    return count;
}

bool gt_list_copies(const gt_frame *frame, uint32_t **firsts, GError **error) {
    *firsts = NULL;
    gt_repeats repeats;
    if (!gt_find_repeats(frame, &repeats, error))
        return false;
    g_autofree uint32_t *found = repeats.firsts;
    if (!found || repeats.n_distinct < MIN_UNITS)
        return true;
    g_autofree bool *is_copied = GT_NEW(bool, frame->n_rows, error);
    if (!is_copied)
        return false;
    if (!mark_copied(frame, &repeats, is_copied, error))
        return false;
    for (size_t row = 0; row < frame->n_rows; row++)
        found[row] = is_copied[found[row]] ? found[row] : (uint32_t)row;
    if (count_copies(found, frame->n_rows) > 0)
        *firsts = g_steal_pointer(&found);
    return true;
}

bool gt_find_copies(gt_frame *frame, gt_notes *notes, GError **error) {
    g_autofree uint32_t *firsts = NULL;
    if (!gt_list_copies(frame, &firsts, error))
        return false;
    if (!firsts)
        return true;
    size_t n_copies = count_copies(firsts, frame->n_rows);
    if (frame->groups && !merge_with_groups(frame, &firsts, notes, error))
        return false;
    frame->n_copies = firsts ? n_copies : 0;
    frame->copies = gt_frame_adopt(frame, g_steal_pointer(&firsts));
    return true;
}
