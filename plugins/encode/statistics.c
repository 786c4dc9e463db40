/* The statistics of one term's levels. A mean is that of the target less its common mean, so a
 * level with no rows has 0. */
#include "base/radix_sort.h"
#include "common/arena.h"
#include "common/row.h"
#include "encode/encode.h"

#include <float.h>

/* Anything but a level's code counts as one more level. */
static uint64_t code_of(const gridtune_layout *layout, const double *row, size_t column) {
    uint32_t n_levels = layout->n_levels[column];
    return row[column] >= 0 && row[column] < n_levels ? (uint64_t)row[column] : n_levels;
}

static uint64_t key_of(const encode_term *term, const gridtune_layout *layout, const double *row) {
    uint64_t key = code_of(layout, row, term->first);
    if (term->second == term->first)
        return key;
    return key * (layout->n_levels[term->second] + UINT64_C(1)) +
           code_of(layout, row, term->second);
}

const float *encode_find(const encode_term *term, const gridtune_layout *layout,
                         const double *row) {
    uint64_t key = key_of(term, layout, row);
    size_t low = 0;
    for (size_t n = term->n_levels; n > 1; n -= n / 2)
        low += term->keys[low + n / 2] <= key ? n / 2 : 0;
    size_t stride = encode_n_targets(layout->n_classes) + 1;
    return term->keys[low] == key ? term->values + low * stride : NULL;
}

/* ---- Training rows ---- */

static double target_of(const encode_training *training, size_t row, size_t target) {
    double y = training->rows->y[row];
    double value = training->n_targets > 1 ? y == (double)target : y;
    return (value - training->means[target]) / training->unit;
}

/* A numeric response is measured by its largest deviation, so that a float can hold it. */
static void find_unit(encode_training *training) {
    training->unit = training->call->layout->n_classes ? 1 : DBL_MIN;
    for (size_t i = 0; !training->call->layout->n_classes && i < training->rows->n_rows; i++)
        training->unit = fmax(training->unit, fabs(training->rows->y[i] - training->means[0]));
}

bool encode_training_init(encode_training *training, gridtune_call *call, const gridtune_rows *rows,
                          double smoothing) {
    size_t n_targets = encode_n_targets(call->layout->n_classes);
    scope_arena arena = {.call = call, .scope = GRIDTUNE_CALL};
    *training = (encode_training){
        .call = call, .rows = rows, .n_targets = n_targets, .smoothing = smoothing};
    training->means = arena_allocate(&arena, n_targets, sizeof(double));
    training->items = arena_allocate(&arena, 2 * rows->n_rows, sizeof(gt_sort_item));
    if (arena.failed)
        return false;
    double total = 0;
    for (size_t i = 0; i < rows->n_rows; i++)
        total += row_weight(rows, i);
    for (size_t i = 0; i < rows->n_rows; i++) {
        double share = row_weight(rows, i) / total;
        if (n_targets > 1)
            training->means[(size_t)rows->y[i]] += share;
        else
            training->means[0] += share * rows->y[i];
    }
    training->mean_weight = total / (double)rows->n_rows;
    find_unit(training);
    return true;
}

static double weight_of(const encode_training *training, size_t row) {
    return row_weight(training->rows, row) / training->mean_weight;
}

static void sort_rows(const encode_training *training, const encode_term *term) {
    const gridtune_layout *layout = training->call->layout;
    const gridtune_rows *rows = training->rows;
    for (uint32_t i = 0; i < rows->n_rows; i++)
        training->items[i] =
            (gt_sort_item){.key = key_of(term, layout, rows->x + i * layout->n_columns), .row = i};
    gt_radix_sort(training->items, rows->n_rows);
}

/* `sums` has one for each target, and then the weight. */
static void add_row(const encode_training *training, size_t row, double *sums) {
    double weight = weight_of(training, row);
    for (size_t k = 0; k < training->n_targets; k++)
        sums[k] += weight * target_of(training, row, k);
    sums[training->n_targets] += weight;
}

static void write_values(const encode_training *training, const double *sums, float *values) {
    double weight = sums[training->n_targets];
    for (size_t k = 0; k < training->n_targets; k++)
        values[k] = (float)(sums[k] / (weight + training->smoothing));
    values[training->n_targets] = (float)weight;
}

/* The products of different rows' targets, which average 0 if the level has no effect. */
static double strength_of(const encode_training *training, const double *sums, size_t first,
                          size_t end) {
    double products = 0;
    for (size_t k = 0; k < training->n_targets; k++) {
        products += sums[k] * sums[k];
        for (size_t i = first; i < end; i++) {
            size_t row = training->items[i].row;
            double own = weight_of(training, row) * target_of(training, row, k);
            products -= own * own;
        }
    }
    return products / (sums[training->n_targets] + training->smoothing);
}

bool encode_learn(const encode_training *training, encode_term *term, double *strength) {
    gridtune_call *call = training->call;
    const gt_sort_item *items = training->items;
    size_t n_rows = training->rows->n_rows;
    size_t stride = training->n_targets + 1;
    sort_rows(training, term);
    term->n_levels = 0;
    for (size_t i = 0; i < n_rows; i = gt_equal_keys_end(items, n_rows, i))
        term->n_levels++;
    scope_arena arena = {.call = call, .scope = GRIDTUNE_MODEL};
    uint64_t *keys = arena_allocate(&arena, term->n_levels, sizeof *keys);
    float *values = arena_allocate(&arena, term->n_levels, stride * sizeof *values);
    double *sums = call->allocate(call, GRIDTUNE_CALL, stride, sizeof *sums);
    if (arena.failed || !sums)
        return false;
    for (size_t level = 0, first = 0, end = 0; first < n_rows; first = end, level++) {
        end = gt_equal_keys_end(items, n_rows, first);
        memset(sums, 0, stride * sizeof *sums);
        for (size_t i = first; i < end; i++)
            add_row(training, items[i].row, sums);
        keys[level] = items[first].key;
        write_values(training, sums, values + level * stride);
        if (strength)
            *strength += strength_of(training, sums, first, end);
    }
    term->keys = keys;
    term->values = values;
    return true;
}

/* Adding the rows of the other folds, and not subtracting a fold's own, leaves no trace of its
 * responses even in the last bit. `sums` has room for every fold and one more. */
static void cross_fit_level(const encode_training *training, const gridtune_folds *folds,
                            size_t first, size_t end, double *sums, float *values) {
    size_t stride = training->n_targets + 1;
    double *others = sums + folds->count * stride;
    memset(sums, 0, folds->count * stride * sizeof *sums);
    for (size_t i = first; i < end; i++) {
        size_t row = training->items[i].row;
        size_t fold = folds->in_time ? folds->after_gap[row] : folds->of_row[row];
        if (fold < folds->count)
            add_row(training, row, sums + fold * stride);
    }
    for (size_t i = first; i < end; i++) {
        size_t row = training->items[i].row;
        size_t own = folds->of_row[row];
        memset(others, 0, stride * sizeof *others);
        for (size_t fold = 0; fold < (folds->in_time ? own : folds->count); fold++)
            for (size_t k = 0; fold != own && k < stride; k++)
                others[k] += sums[fold * stride + k];
        write_values(training, others, values + row * stride);
        if (!folds->in_time && folds->count > 1)
            values[row * stride + stride - 1] *= (float)folds->count / (float)(folds->count - 1);
    }
}

bool encode_cross_fit(const encode_training *training, const encode_term *term,
                      const gridtune_folds *folds, float *values) {
    gridtune_call *call = training->call;
    size_t n_rows = training->rows->n_rows;
    size_t stride = training->n_targets + 1;
    double *sums = call->allocate(call, GRIDTUNE_CALL, folds->count + 1, stride * sizeof *sums);
    if (!sums)
        return false;
    sort_rows(training, term);
    for (size_t first = 0, end = 0; first < n_rows; first = end) {
        end = gt_equal_keys_end(training->items, n_rows, first);
        if (end - first > 1)
            cross_fit_level(training, folds, first, end, sums, values);
        else
            memset(values + training->items[first].row * stride, 0, stride * sizeof *values);
    }
    return !call->cancelled(call);
}
