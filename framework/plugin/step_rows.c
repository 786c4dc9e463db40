#include "plugin/step_rows.h"

#include "base/memory.h"
#include "base/system/simd.h"
#include "data/prepare/statistics.h"

#include <math.h>

void *gt_rows_allocate(gt_rows_arena *arena, size_t count, size_t size) {
    if (arena->failed)
        return NULL;
    void *block = gt_memos_allocate(arena->memos, arena->scope, count, size, arena->error);
    arena->failed = !block;
    return block;
}

static bool is_categorical(const gridtune_layout *layout, size_t column) {
    return layout->is_categorical && layout->is_categorical[column];
}

/* ---- Scaling ---- */

/* Measures up to GT_SCALED_TOGETHER columns that lie side by side, `stride` numbers to a row. */
static void measure_columns(const gridtune_rows *rows, const double *first, size_t stride,
                            size_t count, double *scratch, gt_scaling *scalings) {
    bool has_missing = false;
    for (size_t i = 0; i < rows->n_rows; i++)
        for (size_t k = 0; k < count; k++) {
            scratch[k * rows->n_rows + i] = first[i * stride + k];
            has_missing |= isnan(first[i * stride + k]);
        }
    gt_scalings_of(scratch, rows->weights, rows->n_rows, has_missing, scalings);
}

static bool check_scaling(gt_scaling scaling, const char *name, GError **error) {
    if (!isfinite(scaling.center) || !isfinite(scaling.spread))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "the values of %s are too large to standardise; divide them by a constant",
                       name);
    return true;
}

bool gt_rows_learn_scaling(gt_rows_arena *arena, const gt_step_rows *source, size_t width,
                           bool of_response, gt_rows_scaling *scaling) {
    const gridtune_layout *layout = &source->layout;
    const gridtune_rows *rows = &source->rows;
    double *center = gt_rows_allocate(arena, width, sizeof *center);
    double *spread = gt_rows_allocate(arena, width, sizeof *spread);
    if (arena->failed)
        return false;
    g_autofree double *scratch = GT_NEW(double, GT_SCALED_TOGETHER * rows->n_rows, arena->error);
    if (!scratch)
        return false;
    gt_scaling scalings[GT_SCALED_TOGETHER];
    for (size_t j = 0; j < width; j++) {
        if (j % GT_SCALED_TOGETHER == 0)
            measure_columns(rows, rows->x + j, layout->n_columns,
                            MIN(GT_SCALED_TOGETHER, width - j), scratch, scalings);
        gt_scaling own = is_categorical(layout, j) ? (gt_scaling){.spread = 1}
                                                   : scalings[j % GT_SCALED_TOGETHER];
        if (!check_scaling(own, layout->names ? layout->names[j] : "a column", arena->error))
            return false;
        center[j] = own.center;
        spread[j] = own.spread;
    }
    *scaling = (gt_rows_scaling){.center = center, .spread = spread};
    if (!of_response)
        return true;
    measure_columns(rows, rows->y, 1, 1, scratch, scalings);
    scaling->response_center = scalings[0].center;
    scaling->response_spread = scalings[0].spread == 0 ? 1 : scalings[0].spread;
    return check_scaling(scalings[0], "the response", arena->error);
}

GT_VECTORISED static void scale_row(const double *restrict row, const gt_rows_scaling *scaling,
                                    size_t width, double *restrict scaled) {
    for (size_t j = 0; j < width; j++)
        scaled[j] = (row[j] - scaling->center[j]) / scaling->spread[j];
}

static void scale_rows(const gridtune_rows *source, size_t n_columns, size_t width,
                       const gt_rows_scaling *scaling, double *x) {
    for (size_t i = 0; i < source->n_rows; i++)
        scale_row(source->x + i * n_columns, scaling, width, x + i * width);
    for (size_t j = 0; j < width; j++)
        for (size_t i = 0; scaling->spread[j] == 0 && i < source->n_rows; i++)
            x[i * width + j] = isnan(source->x[i * n_columns + j]) ? NAN : 0;
}

bool gt_rows_narrow(gt_rows_arena *arena, const gridtune_rows *source, size_t n_columns,
                    size_t width, const gt_rows_scaling *scaling, gridtune_rows *narrowed) {
    *narrowed = *source;
    if (!scaling->center && width == n_columns)
        return true;
    double *x = gt_rows_allocate(arena, source->n_rows, width * sizeof *x);
    if (!x)
        return false;
    narrowed->x = x;
    if (scaling->center)
        scale_rows(source, n_columns, width, scaling, x);
    else
        for (size_t i = 0; i < source->n_rows; i++)
            memcpy(x + i * width, source->x + i * n_columns, width * sizeof *x);
    if (!source->y || scaling->response_spread == 0)
        return true;
    double *y = gt_rows_allocate(arena, source->n_rows, sizeof *y);
    if (!y)
        return false;
    for (size_t i = 0; i < source->n_rows; i++)
        y[i] = (source->y[i] - scaling->response_center) / scaling->response_spread;
    narrowed->y = y;
    return true;
}

/* ---- Resampling ---- */

static bool check_draws(const gridtune_draw *draws, size_t n_draws, size_t n_rows, GError **error) {
    if (!draws || n_draws == 0 || n_draws > INT32_MAX)
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "the step drew no rows, or too many");
    for (size_t i = 0; i < n_draws; i++)
        if (draws[i].row >= n_rows || draws[i].other >= n_rows ||
            !(draws[i].share >= 0 && draws[i].share <= 1))
            return GT_FAIL(error, GRIDTUNE_FIT_FAILED,
                           "draw %zu names a row that does not exist, or a share outside 0 to 1",
                           i + 1);
    return true;
}

/* The same point, measured from the nearer of its two rows. */
static gridtune_draw from_nearer(gridtune_draw draw) {
    return draw.share > 0.5 ? (gridtune_draw){draw.other, draw.row, 1 - draw.share} : draw;
}

/* Where either value is missing, it is the nearer row's. */
static double interpolate(const double *values, size_t stride, gridtune_draw draw) {
    double near = values[draw.row * stride];
    double far = values[draw.other * stride];
    return draw.share == 0 || isnan(far) ? near : near + draw.share * (far - near);
}

static void draw_row(const gt_step_rows *source, size_t width, gridtune_draw draw, double *row) {
    size_t n_columns = source->layout.n_columns;
    memcpy(row, source->rows.x + draw.row * n_columns, width * sizeof *row);
    for (size_t j = 0; draw.share > 0 && j < width; j++)
        if (!is_categorical(&source->layout, j))
            row[j] = interpolate(source->rows.x + j, n_columns, draw);
}

bool gt_rows_draw(gt_rows_arena *arena, const gt_step_rows *source, size_t width,
                  const gridtune_draw *draws, size_t n_draws, gt_step_rows *drawn) {
    const gridtune_rows *rows = &source->rows;
    if (!check_draws(draws, n_draws, rows->n_rows, arena->error))
        return false;
    double *x = gt_rows_allocate(arena, n_draws, width * sizeof *x);
    double *y = gt_rows_allocate(arena, n_draws, sizeof *y);
    double *weights = rows->weights ? gt_rows_allocate(arena, n_draws, sizeof *weights) : NULL;
    double *offsets = rows->offsets ? gt_rows_allocate(arena, n_draws, sizeof *offsets) : NULL;
    uint32_t *origins = gt_rows_allocate(arena, n_draws, sizeof *origins);
    if (arena->failed)
        return false;
    for (size_t i = 0; i < n_draws; i++) {
        gridtune_draw draw = from_nearer(draws[i]);
        draw_row(source, width, draw, x + i * width);
        y[i] = source->layout.n_classes ? rows->y[draw.row] : interpolate(rows->y, 1, draw);
        if (weights)
            weights[i] = rows->weights[draw.row];
        if (offsets)
            offsets[i] = interpolate(rows->offsets, 1, draw);
        origins[i] = (uint32_t)gt_subset_row(source->origin.rows, draw.row);
    }
    drawn->rows =
        (gridtune_rows){.n_rows = n_draws, .x = x, .y = y, .weights = weights, .offsets = offsets};
    drawn->origin = (gt_row_origin){source->origin.frame, {.n_rows = n_draws, .rows = origins}};
    return true;
}

/* ---- Picking and joining ---- */

/* NULL for NULL. */
static const double *pick_numbers(gt_rows_arena *arena, const double *numbers, size_t stride,
                                  size_t width, gt_subset which) {
    double *picked = numbers ? gt_rows_allocate(arena, which.n_rows, width * sizeof *picked) : NULL;
    for (size_t i = 0; picked && i < which.n_rows; i++)
        memcpy(picked + i * width, numbers + which.rows[i] * stride, width * sizeof *picked);
    return picked;
}

static void pick_sparse(gt_rows_arena *arena, const gridtune_rows *rows, gt_subset which,
                        gridtune_rows *picked) {
    size_t *starts = gt_rows_allocate(arena, which.n_rows + 1, sizeof *starts);
    if (!starts)
        return;
    for (size_t i = 0; i < which.n_rows; i++)
        starts[i + 1] = starts[i] + rows->starts[which.rows[i] + 1] - rows->starts[which.rows[i]];
    uint32_t *columns = gt_rows_allocate(arena, starts[which.n_rows], sizeof *columns);
    double *entries = gt_rows_allocate(arena, starts[which.n_rows], sizeof *entries);
    for (size_t i = 0; !arena->failed && i < which.n_rows; i++)
        for (size_t to = starts[i], from = rows->starts[which.rows[i]]; to < starts[i + 1]; to++) {
            columns[to] = rows->columns[from];
            entries[to] = rows->entries[from++];
        }
    picked->starts = starts;
    picked->columns = columns;
    picked->entries = entries;
}

bool gt_rows_pick(gt_rows_arena *arena, const gt_step_rows *source, size_t width, gt_subset which,
                  gt_step_rows *picked) {
    const gridtune_rows *rows = &source->rows;
    *picked = (gt_step_rows){.layout = source->layout, .rows.n_rows = which.n_rows};
    picked->layout.n_columns = width;
    picked->rows.x = pick_numbers(arena, rows->x, source->layout.n_columns, width, which);
    picked->rows.y = pick_numbers(arena, rows->y, 1, 1, which);
    picked->rows.weights = pick_numbers(arena, rows->weights, 1, 1, which);
    picked->rows.offsets = pick_numbers(arena, rows->offsets, 1, 1, which);
    if (rows->starts)
        pick_sparse(arena, rows, which, &picked->rows);
    uint32_t *origins = gt_rows_allocate(arena, which.n_rows, sizeof *origins);
    for (size_t i = 0; origins && i < which.n_rows; i++)
        origins[i] = (uint32_t)gt_subset_row(source->origin.rows, which.rows[i]);
    picked->origin = (gt_row_origin){source->origin.frame, {which.n_rows, origins}};
    return !arena->failed;
}

/* NULL if both are. Otherwise one that is NULL stands for weights of 1. */
static const double *join_numbers(gt_rows_arena *arena, const double *first, size_t n_first,
                                  const double *second, size_t n_second) {
    double *joined =
        first || second ? gt_rows_allocate(arena, n_first + n_second, sizeof *joined) : NULL;
    for (size_t i = 0; joined && i < n_first; i++)
        joined[i] = first ? first[i] : 1;
    for (size_t i = 0; joined && i < n_second; i++)
        joined[n_first + i] = second ? second[i] : 1;
    return joined;
}

bool gt_rows_join(gt_rows_arena *arena, const gridtune_rows *first, const gridtune_rows *second,
                  size_t width, gridtune_rows *joined) {
    size_t n = first->n_rows;
    size_t m = second->n_rows;
    *joined = (gridtune_rows){.n_rows = n + m};
    joined->x = join_numbers(arena, first->x, n * width, second->x, m * width);
    joined->y = join_numbers(arena, first->y, n, second->y, m);
    joined->weights = join_numbers(arena, first->weights, n, second->weights, m);
    joined->offsets = join_numbers(arena, first->offsets, n, second->offsets, m);
    return !arena->failed;
}
