#include "mlp/encoding.h"

#include "base/radix_sort.h"
#include "base/random.h"
#include "common/arena.h"

/* Quantiles come from a sample of about this many rows. */
#define SAMPLE_SIZE ((size_t)2048)
/* Scaled values approach this bound smoothly. */
#define CLIP 3.0F
/* A spread of at most this share of the values' size is rounding error. */
#define ROUNDING 1e-14

typedef struct column_range {
    double least, greatest;
} column_range;

static float scaled(const mlp_column *column, double x) {
    if (column->spread == 0)
        return 0;
    double distance = (x - column->center) / column->spread;
    float bounded = (float)(distance > 1e6 ? 1e6 : distance < -1e6 ? -1e6 : distance);
    return bounded / sqrtf(1 + bounded * bounded * (1 / (CLIP * CLIP)));
}

static void find_ranges(const gridtune_rows *rows, size_t n_columns, mlp_column *columns,
                        column_range *ranges) {
    for (size_t j = 0; j < n_columns; j++)
        ranges[j] = (column_range){INFINITY, -INFINITY};
    for (size_t i = 0; i < rows->n_rows; i++)
        for (size_t j = 0; j < n_columns; j++) {
            double x = rows->x[i * n_columns + j];
            ranges[j].least = x < ranges[j].least ? x : ranges[j].least;
            ranges[j].greatest = x > ranges[j].greatest ? x : ranges[j].greatest;
            columns[j].has_missing |= isnan(x) != 0;
        }
}

/* Sorts the column's values in one random row of each of SAMPLE_SIZE stretches of the rows, and
 * the ends of its range. Returns how many there are. */
static size_t sort_sample(const gridtune_call *call, const gridtune_rows *rows, size_t column,
                          column_range range, gt_sort_item *items) {
    gt_random random = {call->seed};
    size_t n_stretches = smaller(rows->n_rows, SAMPLE_SIZE), count = 0;
    for (size_t i = 0; i < n_stretches; i++) {
        size_t first = i * rows->n_rows / n_stretches, end = (i + 1) * rows->n_rows / n_stretches;
        size_t row = first + gt_random_below(&random, end - first);
        double x = rows->x[row * call->layout->n_columns + column];
        if (!isnan(x))
            items[count++] = gt_sort_item_of(x, 0);
    }
    items[count++] = gt_sort_item_of(range.least, 0);
    items[count++] = gt_sort_item_of(range.greatest, 0);
    gt_radix_sort(items, count);
    return count;
}

static double quantile(const gt_sort_item *sorted, size_t count, size_t part, size_t n_parts) {
    return gt_key_number(sorted[((count - 1) * part + n_parts / 2) / n_parts].key);
}

/* The spread is the interquartile range or, if that is 0, half of the whole range. */
static void learn_scale(const gt_sort_item *sorted, size_t count, mlp_column *column) {
    column->center = quantile(sorted, count, 1, 2);
    double noise = ROUNDING * fabs(column->center);
    double spread = quantile(sorted, count, 3, 4) - quantile(sorted, count, 1, 4);
    if (spread <= noise)
        spread = quantile(sorted, count, 1, 1) / 2 - quantile(sorted, count, 0, 1) / 2;
    column->spread = spread > noise ? fmin(spread, DBL_MAX) : 0;
}

static uint32_t learn_knots(const gt_sort_item *sorted, size_t count, const mlp_column *column,
                            size_t n_bins, float *knots) {
    uint32_t n_knots = 1;
    knots[0] = scaled(column, quantile(sorted, count, 0, 1));
    for (size_t bin = 1; bin <= n_bins; bin++) {
        float knot = scaled(column, quantile(sorted, count, bin, n_bins));
        if (knot > knots[n_knots - 1] + 1e-6F)
            knots[n_knots++] = knot;
    }
    return n_knots;
}

bool mlp_encoding_learn(gridtune_call *call, const gridtune_rows *rows, size_t n_bins,
                        mlp_encoding *encoding) {
    size_t n_columns = call->layout->n_columns, max_knots = n_bins + 1;
    scope_arena arena = {call, GRIDTUNE_MODEL, false};
    mlp_column *columns = arena_allocate(&arena, n_columns, sizeof *columns);
    float *knots = arena_allocate(&arena, n_columns * max_knots, sizeof *knots);
    arena.scope = GRIDTUNE_CALL;
    column_range *ranges = arena_allocate(&arena, n_columns, sizeof *ranges);
    gt_sort_item *items = arena_allocate(&arena, 2 * (SAMPLE_SIZE + 2), sizeof *items);
    if (arena.failed)
        return false;
    find_ranges(rows, n_columns, columns, ranges);
    for (size_t j = 0; j < n_columns; j++) {
        if (mlp_is_factor(call->layout->n_levels, j))
            continue;
        columns[j].n_knots = 1;
        if (ranges[j].least >= ranges[j].greatest)
            continue;
        size_t count = sort_sample(call, rows, j, ranges[j], items);
        learn_scale(items, count, &columns[j]);
        columns[j].n_knots = learn_knots(items, count, &columns[j], n_bins, knots + j * max_knots);
    }
    *encoding = (mlp_encoding){.n_columns = n_columns,
                               .n_levels = call->layout->n_levels,
                               .columns = columns,
                               .max_knots = max_knots,
                               .knots = knots};
    return true;
}

/* From 0 to n_knots - 1, whatever the numbers are. */
static float position_among(const float *knots, size_t n_knots, float value) {
    if (n_knots < 2)
        return 0;
    size_t bin = 0;
    for (size_t n_left = n_knots - 1; n_left > 1; n_left -= n_left / 2)
        bin += knots[bin + n_left / 2] <= value ? n_left / 2 : 0;
    float share = (value - knots[bin]) / (knots[bin + 1] - knots[bin]);
    share = share > 0 ? share : 0;
    return (float)bin + (share < 1 ? share : 1);
}

static mlp_entry entry_of(const mlp_encoding *encoding, size_t j, double x) {
    if (isnan(x))
        return (mlp_entry){.position = (float)mlp_n_positions(encoding, j)};
    if (mlp_is_factor(encoding->n_levels, j))
        return (mlp_entry){.position = (float)x};
    const mlp_column *column = &encoding->columns[j];
    const float *knots = encoding->knots + j * encoding->max_knots;
    float value = scaled(column, x);
    return (mlp_entry){.value = value, .position = position_among(knots, column->n_knots, value)};
}

void mlp_encode(const mlp_encoding *encoding, const double *x, size_t n_rows, mlp_entry *entries) {
    size_t n_columns = encoding->n_columns;
    for (size_t i = 0; i < n_rows; i++)
        for (size_t j = 0; j < n_columns; j++)
            entries[i * n_columns + j] = entry_of(encoding, j, x[i * n_columns + j]);
}
