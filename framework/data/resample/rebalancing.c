#include "data/resample/rebalancing.h"

#include "base/memory.h"
#include "base/random.h"
#include "data/resample/fold_assignment.h"

#define REBALANCING_STREAM UINT64_C(0x726562616c616e63)
/* Beyond one row of each class, the splits may leave out this share of the rows. */
#define MAX_SHARE_LEFT_OUT 0.1
#define ROUNDING 1e-9
#define REMOVED UINT32_MAX

enum {
    SMALL_FOLD = 5 /* folds of fewer rows than this count as leave-one-out */
};

bool gt_splits_leave_one_out(const gt_splits *splits, const gt_frame *frame) {
    const gt_resampler *self = splits->resampler;
    if (splits->listed.count || !self)
        return false;
    return (self->method == GT_SPLIT_LEAVE_ONE_OUT && !frame->groups) ||
           (self->method == GT_SPLIT_FOLDS && splits->n_held_out == splits->count &&
            splits->count == self->n_rows);
}

static bool is_nearly_leave_one_out(const gt_splits *splits) {
    gt_split_method method = splits->resampler->method;
    if (splits->listed.count)
        return false;
    return method == GT_SPLIT_LEAVE_ONE_OUT ||
           (method == GT_SPLIT_FOLDS && splits->n_held_out < SMALL_FOLD * splits->count);
}

/* Adds `sign` times each row's weight to its class's sum. */
static void add_weights(const gt_resampler *self, gt_subset rows, double sign, double *sums) {
    for (size_t i = 0; i < rows.n_rows; i++) {
        gt_class_weight row = self->row_classes[rows.rows[i]];
        sums[row.label] += sign * row.weight;
    }
}

/* Each split is to lack as much of a class as any split holds out. Returns whether that is little
 * enough. `weights` may be NULL. */
static bool plan(gt_resampler *self, const double *y, const double *weights) {
    for (size_t i = 0; i < self->n_rows; i++) {
        uint32_t row = self->rows[i];
        self->row_classes[row] =
            (gt_class_weight){.label = (size_t)y[row], .weight = weights ? weights[row] : 1};
    }
    g_autofree double *sums = g_new0(double, self->n_classes);
    memset(self->left_out, 0, self->n_classes * sizeof *self->left_out);
    for (size_t split = 0; split < self->splits->count; split++) {
        gt_subset rows = gt_splits_held_out(self->splits, split);
        add_weights(self, rows, 1, sums);
        for (size_t i = 0; i < rows.n_rows; i++) {
            size_t label = self->row_classes[rows.rows[i]].label;
            self->left_out[label] = MAX(self->left_out[label], sums[label]);
            sums[label] = 0;
        }
    }
    add_weights(self, gt_splits_rows(self->splits), 1, sums);
    double total = 0;
    double total_left_out = 0;
    for (size_t label = 0; label < self->n_classes; label++) {
        /* A class that one split holds out whole stays in the others. */
        if (self->left_out[label] >= sums[label] * (1 - ROUNDING))
            self->left_out[label] = 0;
        total += sums[label];
        total_left_out += self->left_out[label];
    }
    double one_of_each = (double)self->n_classes / (double)self->n_rows;
    return total_left_out <= (one_of_each + MAX_SHARE_LEFT_OUT) * total;
}

bool gt_splits_rebalance(gt_splits *splits, const gt_frame *frame, GError **error) {
    gt_resampler *self = splits->resampler;
    if (self->row_classes || frame->design->n_classes == 0 || !is_nearly_leave_one_out(splits))
        return true;
    self->row_classes = GT_NEW(gt_class_weight, frame->n_rows, error);
    if (!self->row_classes)
        return false;
    self->n_classes = frame->design->n_classes;
    self->left_out = g_new(double, self->n_classes);
    splits->rebalanced = plan(self, frame->y, frame->weights);
    /* A few heavy rows would cost too many light ones. */
    if (!splits->rebalanced && frame->weights)
        splits->rebalanced = plan(self, frame->y, NULL);
    return true;
}

static bool are_coprime(size_t a, size_t b) {
    while (b > 0) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a == 1;
}

/* Visits the rows in a random order, by a random stride that reaches them all, and removes each
 * that fits in what its class has still to lose. */
size_t gt_remove_surplus(const gt_splits *splits, size_t split, uint32_t *rows, size_t n_rows) {
    const gt_resampler *self = splits->resampler;
    g_autofree double *surplus = g_memdup2(self->left_out, self->n_classes * sizeof *surplus);
    add_weights(self, gt_splits_held_out(splits, split), -1, surplus);
    gt_random random = {gt_random_derive(gt_random_derive(self->seed, REBALANCING_STREAM), split)};
    size_t stride = 0;
    do
        stride = 1 + gt_random_below(&random, n_rows);
    while (!are_coprime(stride, n_rows));
    size_t next = gt_random_below(&random, n_rows);
    for (size_t i = 0; i < n_rows; i++, next = (next + stride) % n_rows) {
        gt_class_weight row = self->row_classes[rows[next]];
        if (row.weight * (1 - ROUNDING) <= surplus[row.label]) {
            surplus[row.label] -= row.weight;
            rows[next] = REMOVED;
        }
    }
    size_t n_kept = 0;
    for (size_t i = 0; i < n_rows; i++)
        if (rows[i] != REMOVED)
            rows[n_kept++] = rows[i];
    return n_kept;
}
