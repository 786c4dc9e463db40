#include "data/resample/fold_assignment.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

/* Keeps these random numbers apart from those that fits draw from the same seed. */
#define SPLITS_STREAM 0x73706c697473U

size_t gt_renumber(const gt_resampler *self, const uint32_t *labels, size_t n_labels,
                   uint32_t *numbers, GError **error) {
    g_autofree uint32_t *rank = GT_NEW(uint32_t, n_labels, error);
    if (!rank)
        return 0;
    for (size_t i = 0; i < self->n_rows; i++)
        rank[labels[self->rows[i]]] = 1;
    uint32_t count = 0;
    for (size_t label = 0; label < n_labels; label++)
        rank[label] = rank[label] ? count++ : 0;
    for (size_t i = 0; i < self->n_rows; i++)
        numbers[i] = rank[labels[self->rows[i]]];
    return count;
}

void gt_counting_sort(const uint32_t *items, size_t n, const uint32_t *keys, size_t n_keys,
                      uint32_t *sorted, size_t *starts) {
    for (size_t i = 0; i < n; i++)
        starts[keys[i]]++;
    for (size_t key = 1; key <= n_keys; key++)
        starts[key] += starts[key - 1];
    for (size_t i = n; i-- > 0;) {
        uint32_t item = items ? items[i] : (uint32_t)i;
        sorted[--starts[keys[item]]] = item;
    }
}

static gt_random draw_stream(const gt_resampler *self, size_t draw) {
    return (gt_random){gt_random_derive(self->seed ^ SPLITS_STREAM, draw)};
}

/* The units in order of their keys, and at random where those are equal. */
static uint32_t *shuffle_units(const gt_resampler *self, size_t draw, const uint32_t *keys,
                               size_t n_keys, GError **error) {
    g_autofree uint32_t *shuffled = GT_NEW(uint32_t, self->n_units, error);
    if (!shuffled)
        return NULL;
    g_autofree size_t *starts = GT_NEW(size_t, n_keys + 1, error);
    if (!starts)
        return NULL;
    uint32_t *sorted = GT_NEW(uint32_t, self->n_units, error);
    if (!sorted)
        return NULL;
    for (size_t unit = 0; unit < self->n_units; unit++)
        shuffled[unit] = (uint32_t)unit;
    gt_random random = draw_stream(self, draw);
    gt_random_shuffle(&random, shuffled, self->n_units, self->n_units);
    gt_counting_sort(shuffled, self->n_units, keys, n_keys, sorted, starts);
    return sorted;
}

/* A group counts toward the class of its last row. */
static uint32_t *shuffle_by_stratum(const gt_resampler *self, size_t draw, GError **error) {
    g_autofree uint32_t *strata = GT_NEW(uint32_t, self->n_units, error);
    if (!strata)
        return NULL;
    for (size_t i = 0; i < self->n_rows; i++)
        strata[self->units[i]] = gt_stratum_at(self, i);
    return shuffle_units(self, draw, strata, gt_n_strata(self), error);
}

/* ---- Each method gives every unit a fold ---- */

static bool assign_rows(const gt_resampler *self, size_t draw, uint32_t *unit_folds,
                        GError **error) {
    g_autofree uint32_t *order = shuffle_by_stratum(self, draw, error);
    if (!order)
        return false;
    for (size_t i = 0; i < self->n_units; i++)
        unit_folds[order[i]] = (uint32_t)(i % self->n_folds);
    return true;
}

/* The fold that so far has the least of these rows' classes. `class_shares` is folds by strata, and
 * holds each fold's share of each stratum. */
static size_t emptiest_fold(const gt_resampler *self, const uint32_t *positions, size_t n_places,
                            const double *class_shares, const size_t *fold_sizes) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t fold = 0; fold < self->n_folds; fold++) {
        double overlap = 0;
        for (size_t i = 0; i < n_places; i++)
            overlap += class_shares[fold * gt_n_strata(self) + gt_stratum_at(self, positions[i])];
        if (overlap < least || (overlap == least && fold_sizes[fold] < fold_sizes[best])) {
            least = overlap;
            best = fold;
        }
    }
    return best;
}

/* Large groups go first, while there is room to even them out. Sizes within a factor of two count
 * as equal, so that repeats differ. */
static bool assign_groups(const gt_resampler *self, size_t draw, uint32_t *unit_folds,
                          GError **error) {
    size_t strata = gt_n_strata(self);
    g_autofree uint32_t *positions = GT_NEW(uint32_t, self->n_rows, error);
    if (!positions)
        return false;
    g_autofree size_t *starts = GT_NEW(size_t, self->n_units + 1, error);
    if (!starts)
        return false;
    g_autofree size_t *sizes = GT_NEW(size_t, self->n_folds + strata, error);
    if (!sizes)
        return false;
    g_autofree double *class_shares =
        gt_allocate(self->n_folds, strata * sizeof *class_shares, error);
    if (!class_shares)
        return false;
    size_t *stratum_sizes = sizes + self->n_folds;
    for (size_t i = 0; i < self->n_rows; i++)
        stratum_sizes[gt_stratum_at(self, i)]++;
    gt_counting_sort(NULL, self->n_rows, self->units, self->n_units, positions, starts);
    /* Until the units have their folds, the array holds their sort keys. */
    for (size_t unit = 0; unit < self->n_units; unit++)
        unit_folds[unit] = 32 - g_bit_storage(starts[unit + 1] - starts[unit]);
    g_autofree uint32_t *order = shuffle_units(self, draw, unit_folds, 32, error);
    if (!order)
        return false;
    for (size_t i = 0; i < self->n_units; i++) {
        const uint32_t *members = positions + starts[order[i]];
        size_t size = starts[order[i] + 1] - starts[order[i]];
        size_t fold = emptiest_fold(self, members, size, class_shares, sizes);
        unit_folds[order[i]] = (uint32_t)fold;
        sizes[fold] += size;
        for (size_t j = 0; j < size; j++) {
            size_t stratum = gt_stratum_at(self, members[j]);
            class_shares[fold * strata + stratum] += 1 / (double)stratum_sizes[stratum];
        }
    }
    return true;
}

/* Walks through the strata, and holds out a unit whenever that brings the share nearer. */
static bool hold_out_share(const gt_resampler *self, size_t draw, uint32_t *unit_folds,
                           GError **error) {
    g_autofree uint32_t *order = shuffle_by_stratum(self, draw, error);
    if (!order)
        return false;
    g_autofree uint32_t *sizes = GT_NEW(uint32_t, self->n_units, error);
    if (!sizes)
        return false;
    for (size_t i = 0; i < self->n_rows; i++)
        sizes[self->units[i]]++;
    double seen = 0;
    double held = 0;
    for (size_t i = 0; i < self->n_units; i++) {
        double size = sizes[order[i]];
        seen += size;
        bool taken = held + size / 2 <= self->share * seen;
        unit_folds[order[i]] = !taken;
        held += taken ? size : 0;
    }
    if (held == 0 || held == seen)
        unit_folds[order[0]] = held > 0;
    return true;
}

void gt_draw_bootstrap(const gt_resampler *self, size_t draw, uint32_t *counts) {
    gt_random random = draw_stream(self, draw);
    for (bool repeated = false; !repeated;) {
        memset(counts, 0, self->n_units * sizeof *counts);
        for (size_t i = 0; i < self->n_units; i++)
            repeated |= counts[gt_random_below(&random, self->n_units)]++ > 0;
    }
}

/* Numbers the folds that the rows have from 0. Rows that always train get the next number. */
static bool number_given_folds(gt_resampler *self, uint32_t *folds, GError **error) {
    const gt_frame *frame = self->frame;
    size_t n_labels = gt_renumber(self, frame->folds, frame->n_folds + 1, folds, error);
    if (n_labels == 0)
        return false;
    if (n_labels < 2)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "--fold-column puts every row in one fold; give it at least two values");
    bool some_always_train = false;
    for (size_t i = 0; i < self->n_rows; i++)
        some_always_train |= frame->folds[self->rows[i]] == frame->n_folds;
    self->n_folds = n_labels - some_always_train;
    return true;
}

static bool take_given_folds(gt_resampler *self, uint32_t *unit_folds, GError **error) {
    g_autofree uint32_t *folds = GT_NEW(uint32_t, self->n_rows, error);
    if (!folds)
        return false;
    if (!number_given_folds(self, folds, error))
        return false;
    for (size_t i = 0; i < self->n_rows; i++)
        unit_folds[self->units[i]] = folds[i];
    for (size_t i = 0; i < self->n_rows; i++)
        if (unit_folds[self->units[i]] != folds[i])
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "--fold-column divides the group of row %u between folds; keep each "
                           "group in one fold, or leave out --group-column",
                           self->frame->source_rows[self->rows[i]] + 1);
    return true;
}

/* Finds the time at which each period but the first begins. Rows of one time stay together, so a
 * period begins at the change of time nearest to where it ideally would. */
static bool find_cuts(const gt_resampler *self, double *cuts, size_t n_cuts, GError **error) {
    size_t n = self->n_rows;
    g_autofree double *times = GT_NEW(double, n, error);
    if (!times)
        return false;
    g_autofree uint32_t *changes = GT_NEW(uint32_t, n, error);
    if (!changes)
        return false;
    for (size_t i = 0; i < n; i++)
        times[i] = self->frame->times[self->rows[i]];
    qsort(times, n, sizeof *times, gt_compare_doubles);
    size_t n_changes = 0;
    for (size_t i = 1; i < n; i++)
        if (times[i] != times[i - 1])
            changes[n_changes++] = (uint32_t)i;
    if (n_changes < n_cuts)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "--time-column has %zu different times, and these splits need at least %zu; "
                       "lower --cv, or use a finer time",
                       n_changes + 1, n_cuts + 1);
    size_t period_size = n / (n_cuts + 1); /* the first period takes the remainder too */
    for (size_t cut = 0, next = 0; cut < n_cuts; cut++, next++) {
        double ideal = self->share > 0 ? (1 - self->share) * (double)n
                                       : (double)(n - (n_cuts - cut) * period_size);
        while (next + n_cuts - cut < n_changes &&
               fabs(changes[next + 1] - ideal) < fabs(changes[next] - ideal))
            next++;
        cuts[cut] = times[changes[next]];
    }
    return true;
}

static size_t period_of(double time, const double *cuts, size_t n_cuts) {
    size_t period = 0;
    for (size_t end = n_cuts; period < end;) {
        size_t middle = (period + end) / 2;
        if (cuts[middle] <= time)
            period = middle + 1;
        else
            end = middle;
    }
    return period;
}

static bool cut_in_time(gt_resampler *self, uint32_t *unit_folds, GError **error) {
    size_t n_cuts = self->n_folds = self->share > 0 ? 1 : self->n_folds;
    g_autofree double *cuts = GT_NEW(double, MIN(n_cuts, self->n_rows), error);
    if (!cuts)
        return false;
    if (!find_cuts(self, cuts, n_cuts, error))
        return false;
    self->periods = GT_NEW(uint32_t, self->n_rows, error);
    if (!self->periods)
        return false;
    bool first_has_rows = false;
    for (size_t i = 0; i < self->n_rows; i++) {
        double time = self->frame->times[self->rows[i]];
        size_t period = period_of(time, cuts, n_cuts);
        unit_folds[i] = (uint32_t)(period ? period - 1 : n_cuts);
        self->periods[i] = (uint32_t)period_of(time + self->gap, cuts, n_cuts);
        first_has_rows |= self->periods[i] == 0;
    }
    if (self->splits && !first_has_rows) /* inner folds join such periods instead */
        return GT_FAIL(
            error, GRIDTUNE_BAD_INPUT,
            "--gap leaves the first split no rows to train on; make it shorter, or lower --cv");
    return true;
}

bool gt_assign_folds(gt_resampler *self, size_t draw, uint32_t *unit_folds, GError **error) {
    switch (self->method) {
    case GT_SPLIT_FOLDS:
        if (self->frame->groups || self->n_units < self->n_rows)
            return assign_groups(self, draw, unit_folds, error);
        return assign_rows(self, draw, unit_folds, error);
    case GT_SPLIT_GIVEN_FOLDS:
        return take_given_folds(self, unit_folds, error);
    case GT_SPLIT_FORWARD:
        return cut_in_time(self, unit_folds, error);
    case GT_SPLIT_HOLDOUT:
        self->n_folds = 1;
        return hold_out_share(self, draw, unit_folds, error);
    case GT_SPLIT_BOOTSTRAP:
        self->n_folds = 1;
        gt_draw_bootstrap(self, draw, unit_folds);
        return true;
    default:
        self->n_folds = self->n_units;
        for (size_t unit = 0; unit < self->n_units; unit++)
            unit_folds[unit] = (uint32_t)unit;
        return true;
    }
}
