#include "search/scores/pooling.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/radix_sort.h"
#include "data/resample/rebalancing.h"

enum {
    MIN_IN_A_LEAF = 5
};

/* A straight line only approximates how scores follow the training shares. */
#define SLACK 2
#define ROUNDING 1e-9
/* Scores that all agree to this share of their size are those of a constant model. */
#define CONSTANT 1e-12

static const double *shares_of(const gt_out_of_fold *oof, size_t split) {
    return oof->training_shares + split * oof->frame->design->n_classes;
}

/* ---- Predicted classes ---- */

bool gt_commonest_class_varies(const gt_out_of_fold *oof) {
    size_t n_classes = oof->frame->design->n_classes;
    if (n_classes == 0 || !gt_splits_leave_one_out(oof->splits, oof->frame))
        return false;
    g_autofree double *totals = g_new0(double, n_classes);
    double heaviest = 0;
    for (size_t split = 0; split < oof->splits->count; split++) {
        double held_out = 0;
        for (size_t i = oof->starts[split]; i < oof->starts[split + 1]; i++) {
            double weight = oof->weights ? oof->weights[i] : 1;
            totals[(size_t)oof->truth[i]] += weight;
            held_out += weight;
        }
        heaviest = fmax(heaviest, held_out);
    }
    size_t commonest = gt_argmax(totals, n_classes);
    for (size_t label = 0; label < n_classes; label++)
        if (label != commonest && totals[commonest] - totals[label] <= heaviest)
            return true;
    return false;
}

/* If every fit only names the commonest class of its training rows, they are one constant model. */
static void tie_classes(const gt_out_of_fold *oof, gt_predictions joined, size_t n_splits) {
    for (size_t split = 0; split < n_splits; split++) {
        const double *shares = shares_of(oof, split);
        double largest = shares[gt_argmax(shares, joined.n_classes)];
        for (size_t i = oof->starts[split]; i < oof->starts[split + 1]; i++)
            if (shares[(size_t)joined.numbers[i]] < largest - ROUNDING ||
                joined.numbers[i] != joined.numbers[oof->starts[split]])
                return;
    }
    size_t commonest = gt_argmax(shares_of(oof, oof->splits->count), joined.n_classes);
    for (size_t i = 0; i < joined.n_rows; i++)
        joined.numbers[i] = (double)commonest;
}

/* ---- Scores that are ranked ---- */

/* How much the model takes each pooled row for one class. */
typedef struct class_scores {
    const gt_out_of_fold *oof;
    size_t n_splits;
    size_t n_rows;
    size_t label;
    double *first; /* row i's score is at first[i * stride] */
    size_t stride;
} class_scores;

static double *score_at(const class_scores *self, size_t row) {
    return self->first + row * self->stride;
}

/* A few splits may hold a row's copies too. */
static bool has_single_rows(const class_scores *self) {
    return self->n_rows < 2 * self->n_splits;
}

static bool is_constant_in_each_split(const class_scores *self) {
    const size_t *starts = self->oof->starts;
    for (size_t split = 0; split < self->n_splits; split++)
        for (size_t i = starts[split] + 1; i < starts[split + 1]; i++)
            if (*score_at(self, i) != *score_at(self, i - 1))
                return false;
    return true;
}

/* How far the scores rise, by least squares, from the fit that saw the least of the class to the
 * one that saw the most. What a model really knows works the other way, since the fits that saw the
 * least are scored on the most. */
static double rise_with_training_share(const class_scores *self) {
    const size_t *starts = self->oof->starts;
    double mean = 0;
    double lowest = 1;
    double highest = 0;
    for (size_t split = 0; split < self->n_splits; split++) {
        double share = shares_of(self->oof, split)[self->label];
        mean += share * (double)(starts[split + 1] - starts[split]) / (double)self->n_rows;
        lowest = fmin(lowest, share);
        highest = fmax(highest, share);
    }
    if (highest - lowest < ROUNDING)
        return 0;
    double products = 0;
    double squares = 0;
    for (size_t split = 0; split < self->n_splits; split++) {
        double deviation = shares_of(self->oof, split)[self->label] - mean;
        for (size_t i = starts[split]; i < starts[split + 1]; i++) {
            products += deviation * (*score_at(self, i) - *score_at(self, 0));
            squares += deviation * deviation;
        }
    }
    return products / squares * (highest - lowest);
}

static bool differ_by_rounding_alone(const class_scores *self) {
    for (size_t i = 1; i < self->n_rows; i++)
        if (fabs(*score_at(self, i) - *score_at(self, 0)) > CONSTANT * fabs(*score_at(self, 0)))
            return false;
    return true;
}

/* Scores that lie within this of each other say nothing of their rows' order. */
static double tie_width(const class_scores *self) {
    if (differ_by_rounding_alone(self))
        return INFINITY;
    double rise = rise_with_training_share(self);
    if (rise > 0 && !has_single_rows(self) && is_constant_in_each_split(self))
        return INFINITY;
    /* The past lacks nothing on account of the future, so there a rise is a real trend. */
    return self->oof->splits->in_time ? 0 : SLACK * rise;
}

/* Gives the sorted rows from `first` up to `end` the score of the first. */
static void tie(const class_scores *self, gt_sort_item *sorted, size_t first, size_t end) {
    for (size_t i = first + 1; i < end; i++) {
        *score_at(self, sorted[i].row) = *score_at(self, sorted[first].row);
        sorted[i].key = sorted[first].key;
    }
}

static double distance(const gt_sort_item *sorted, size_t low, size_t high) {
    return gt_key_number(sorted[high].key) - gt_key_number(sorted[low].key);
}

/* Joins neighbours into runs no wider than `width`, the nearest first. */
static bool tie_within(const class_scores *self, gt_sort_item *sorted, double width,
                       GError **error) {
    size_t n = self->n_rows;
    g_autofree gt_sort_item *gaps = GT_NEW(gt_sort_item, 2 * n, error);
    if (!gaps)
        return false;
    g_autofree size_t *other_end = GT_NEW(size_t, n, error);
    if (!other_end)
        return false;
    for (size_t i = 0; i < n; i++)
        other_end[i] = i;
    for (size_t i = 0; i + 1 < n; i++)
        gaps[i] = gt_sort_item_of(distance(sorted, i, i + 1), i);
    gt_radix_sort(gaps, n - 1);
    for (size_t i = 0; i + 1 < n; i++) {
        size_t low = other_end[gaps[i].row];
        size_t high = other_end[gaps[i].row + 1];
        if (distance(sorted, low, high) <= width) {
            other_end[low] = high;
            other_end[high] = low;
        }
    }
    for (size_t first = 0; first < n; first = other_end[first] + 1)
        tie(self, sorted, first, other_end[first] + 1);
    return true;
}

static size_t count_members(const class_scores *self, const gt_sort_item *sorted, size_t first,
                            size_t end) {
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += self->oof->truth[sorted[i].row] == (double)self->label;
    return count;
}

/* The same lean arises within any m rows that a model answers with their share, such as a leaf:
 * left out one by one, its members all get one score, and its other rows one that is 1 / (m - 1)
 * higher. Rebalancing takes further rows from some fits' leaves, which gives a few scores between.
 * Returns the end of such a leaf if one starts at `first`, and otherwise `first`. */
static size_t leaf_end(const class_scores *self, const gt_sort_item *sorted, size_t first) {
    size_t n = self->n_rows;
    size_t end = gt_equal_keys_end(sorted, n, first);
    if (count_members(self, sorted, first, end) < end - first)
        return first;
    size_t max_scores =
        self->oof->splits->rebalanced ? 2 * self->oof->frame->design->n_classes - 1 : 2;
    size_t found = first;
    for (size_t n_scores = 2; n_scores <= max_scores && end < n; n_scores++) {
        size_t last = end;
        end = gt_equal_keys_end(sorted, n, last);
        size_t size = end - first;
        if (distance(sorted, first, last) > 1 / (double)(size - 1) + ROUNDING)
            break;
        if (size >= MAX(MIN_IN_A_LEAF, 2 * n_scores) && count_members(self, sorted, last, end) == 0)
            found = end;
    }
    return found;
}

static void tie_leaves(const class_scores *self, gt_sort_item *sorted) {
    for (size_t first = 0; first < self->n_rows;
         first = gt_equal_keys_end(sorted, self->n_rows, first))
        tie(self, sorted, first, leaf_end(self, sorted, first));
}

static bool tie_class_scores(const class_scores *self, GError **error) {
    double width = tie_width(self);
    bool single_rows = has_single_rows(self);
    if (!(width > 0) && !single_rows)
        return true;
    g_autofree gt_sort_item *sorted = GT_NEW(gt_sort_item, 2 * self->n_rows, error);
    if (!sorted)
        return false;
    for (size_t i = 0; i < self->n_rows; i++)
        sorted[i] = gt_sort_item_of(*score_at(self, i), i);
    gt_radix_sort(sorted, self->n_rows);
    if (single_rows)
        tie_leaves(self, sorted);
    if (!(width > 0))
        return true;
    return tie_within(self, sorted, width, error);
}

bool gt_tie_pooled_scores(const gt_out_of_fold *oof, gt_predictions joined, size_t n_splits,
                          GError **error) {
    gridtune_output parts = gt_predictions_parts(joined);
    class_scores scores = {.oof = oof,
                           .n_splits = n_splits,
                           .n_rows = joined.n_rows,
                           .label = 1,
                           .first = parts.margins,
                           .stride = 1};
    if (parts.margins)
        return tie_class_scores(&scores, error);
    scores.stride = joined.n_classes;
    for (scores.label = 0; parts.probabilities && scores.label < joined.n_classes; scores.label++) {
        scores.first = parts.probabilities + scores.label;
        if (!tie_class_scores(&scores, error))
            return false;
    }
    return true;
}

bool gt_tie_pooled_predictions(const gt_out_of_fold *oof, const gt_metric *metric,
                               gt_predictions joined, size_t n_splits, GError **error) {
    const gt_metric_impl *impl = gt_metric_impl_of(metric);
    if (n_splits < 2 || (impl->need != GT_NEEDS_CLASSES && !impl->counts_errors))
        return true;
    if (impl->ranks)
        return gt_tie_pooled_scores(oof, joined, n_splits, error);
    if (!oof->splits->in_time)
        tie_classes(oof, joined, n_splits);
    return true;
}
