/* Applies a fitted recipe to a frame's rows. */
#include "data/prepare/recipe_internal.h"

#include "base/memory.h"
#include "base/system/simd.h"

enum {
    /* A frame is stored by column and a plugin's rows by row, so it is transposed in tiles. */
    TILE_ROWS = 264, /* with a power of two, the columns would evict each other from the cache */
    TILE_COLUMNS = 8,
    READ_AHEAD = 4096 /* bytes: later rows of a long variable, or the next short ones */
};

void gt_rows_free(gridtune_rows *rows) {
    if (!rows)
        return;
    const void *arrays[] = {rows->x, rows->starts,  rows->columns, rows->entries,
                            rows->y, rows->weights, rows->offsets, rows->row_numbers};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free((void *)arrays[i]);
    g_free(rows);
}

static void code_factor(const gt_recipe *recipe, gt_part part, double *values, size_t count) {
    size_t start = recipe->level_starts[part.variable];
    size_t n_coded = recipe->level_starts[part.variable + 1] - start;
    size_t n_named = recipe->design->dense[part.variable].levels.count;
    const uint8_t *seen = recipe->seen + start;
    if (part.kind == GT_PART_INDICATOR) {
        double one = seen[part.level];
        double level = part.level;
        for (size_t i = 0; i < count; i++)
            values[i] = (part.level < n_named ? values[i] == level : isnan(values[i])) ? one : 0;
        return;
    }
    double unseen = recipe->flags & GRIDTUNE_MISSING      ? NAN
                    : recipe->flags & GRIDTUNE_ALL_LEVELS ? -1
                                                          : recipe->fills[part.variable];
    double missing = n_coded > n_named && seen[n_named] ? (double)n_named : unseen;
    for (size_t i = 0; i < count; i++) {
        double code = values[i];
        values[i] = isnan(code)                                    ? missing
                    : code < (double)n_named && seen[(size_t)code] ? code
                                                                   : unseen;
    }
}

double *gt_subset_gather(const double *all, gt_subset subset, double *restrict chosen) {
    if (!subset.rows)
        return memcpy(chosen, all, subset.n_rows * sizeof *all);
#pragma GCC unroll 4
    for (size_t i = 0; i < subset.n_rows; i++) {
        gt_prefetch(all + subset.rows[i], READ_AHEAD);
        chosen[i] = all[subset.rows[i]];
    }
    return chosen;
}

static void fill_part(const gt_recipe *recipe, gt_recipe_input input, gt_part part, size_t first,
                      size_t count, double *values) {
    if (part.kind == GT_PART_ENCODED && input.is_training) {
        memcpy(values, gt_target_encoder_cross_fitted(recipe->encoder, part) + first,
               count * sizeof *values);
        return;
    }
    const gt_frame *frame = input.frame;
    gt_subset subset = input.subset;
    const double *all = gt_frame_values(frame, part.variable);
    if (subset.rows)
        gt_subset_gather(all, (gt_subset){count, subset.rows + first}, values);
    else
        gt_subset_gather(all + first, (gt_subset){.n_rows = count}, values);
    if (part.kind == GT_PART_WAS_MISSING) {
        for (size_t i = 0; i < count; i++)
            values[i] = isnan(values[i]) ? 1 : 0;
    } else if (part.kind == GT_PART_ENCODED) {
        gt_target_encoder_apply(recipe->encoder, part, values, count);
    } else if (part.kind == GT_PART_INDICATOR || part.kind == GT_PART_CODE) {
        code_factor(recipe, part, values, count);
    } else if (frame->missing_counts[part.variable].n_missing > 0 &&
               !(recipe->flags & GRIDTUNE_MISSING)) {
        double fill = recipe->fills[part.variable];
        for (size_t i = 0; i < count; i++)
            values[i] = isnan(values[i]) ? fill : values[i];
    }
    if (part.kind == GT_PART_POWER)
        gt_poly_apply(recipe->bases[part.variable], part.level, values, count);
}

void gt_recipe_column(const gt_recipe *recipe, gt_recipe_input input, size_t column, size_t first,
                      size_t end, double *values) {
    const gt_part *parts = recipe->columns.parts + recipe->columns.starts[column];
    size_t n_parts = recipe->columns.starts[column + 1] - recipe->columns.starts[column];
    fill_part(recipe, input, parts[0], first, end - first, values);
    for (size_t k = 1; k < n_parts; k++) {
        for (size_t top = first; top < end; top += TILE_ROWS) {
            double more[TILE_ROWS];
            size_t count = MIN(end - top, TILE_ROWS);
            fill_part(recipe, input, parts[k], top, count, more);
            /* An overflow must stay infinite, to be refused, and not turn into a missing value. */
            for (size_t i = 0; i < count; i++)
                if (!isinf(values[top - first + i]))
                    values[top - first + i] *= more[i];
        }
    }
}

/* The frame's own values are finite, but their products and powers need not be. */
static bool can_overflow(const gt_columns *columns, size_t column) {
    size_t first = columns->starts[column];
    return columns->starts[column + 1] - first > 1 || columns->parts[first].kind == GT_PART_POWER;
}

/* False if a value is infinite. */
GT_VECTORISED static bool scale_column(const gt_recipe *recipe, size_t column, double *values,
                                       size_t count) {
    if (recipe->spread && recipe->constant[column]) {
        for (size_t i = 0; i < count; i++)
            values[i] = isnan(values[i]) ? NAN : 0;
    } else if (recipe->spread && (recipe->center[column] != 0 || recipe->spread[column] != 1)) {
        double center = recipe->center[column];
        double spread = recipe->spread[column];
        for (size_t i = 0; i < count; i++)
            values[i] = (values[i] - center) / spread;
    } else if (!can_overflow(&recipe->columns, column)) {
        return true;
    }
    size_t n_infinite = 0;
    for (size_t i = 0; i < count; i++)
        n_infinite += fabs(values[i]) == INFINITY;
    return n_infinite == 0;
}

static bool refuse_overflow(const char *column, GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "a value of %s is too large to compute with; correct it, or divide the column "
                   "by a constant",
                   column);
}

static void write_rows(double tile[TILE_COLUMNS][TILE_ROWS], size_t count, size_t across,
                       double *restrict x, size_t width) {
    for (size_t i = 0; i < count; i++, x += width) {
        gt_prefetch(x, sizeof *x * 2 * TILE_COLUMNS);
#pragma GCC unroll 8
        for (size_t j = 0; j < TILE_COLUMNS; j++)
            if (j < across)
                x[j] = tile[j][i];
    }
}

static bool fill_dense(const gt_recipe *recipe, gt_recipe_input input, double *x, GError **error) {
    gt_subset subset = input.subset;
    size_t width = recipe->columns.count;
    double tile[TILE_COLUMNS][TILE_ROWS];
    for (size_t top = 0; top < subset.n_rows; top += TILE_ROWS) {
        size_t count = MIN(subset.n_rows - top, TILE_ROWS);
        for (size_t left = 0; left < width; left += TILE_COLUMNS) {
            size_t across = MIN(width - left, TILE_COLUMNS);
            for (size_t j = 0; j < across; j++) {
                gt_recipe_column(recipe, input, left + j, top, top + count, tile[j]);
                if (!scale_column(recipe, left + j, tile[j], count))
                    return refuse_overflow(recipe->columns.names[left + j], error);
            }
            write_rows(tile, count, across, x + top * width + left, width);
        }
    }
    return true;
}

/* Walks a sparse row's entries in rising order, and the centred columns that it lacks. */
typedef struct entry_walk {
    const gt_recipe *recipe;
    const gt_frame *frame;
    size_t next;
    size_t end;
    size_t next_centred;
    uint32_t column;
    double value; /* scaled */
} entry_walk;

static entry_walk walk_row(const gt_recipe *recipe, const gt_frame *frame, size_t row) {
    return (entry_walk){.recipe = recipe,
                        .frame = frame,
                        .next = frame->starts[row],
                        .end = frame->starts[row + 1]};
}

static size_t count_centred(const gt_recipe *recipe) {
    return recipe->centred ? recipe->centred->len : 0;
}

static inline bool next_entry(entry_walk *walk) {
    const gt_recipe *recipe = walk->recipe;
    uint32_t stored = walk->next < walk->end ? walk->frame->columns[walk->next] : UINT32_MAX;
    uint32_t centred = walk->next_centred < count_centred(recipe)
                           ? g_array_index(recipe->centred, uint32_t, walk->next_centred)
                           : UINT32_MAX;
    uint32_t column = walk->column = MIN(stored, centred);
    if (column == UINT32_MAX)
        return false;
    double value = column == stored ? walk->frame->entries[walk->next++] : 0;
    if (column == centred) {
        value -= recipe->center[column];
        walk->next_centred++;
    }
    if (recipe->spread)
        value = recipe->constant[column] ? 0 : value / recipe->spread[column];
    walk->value = value;
    return true;
}

static bool densify(const gt_recipe *recipe, const gt_frame *frame, gt_subset subset, double *x,
                    GError **error) {
    for (size_t i = 0; i < subset.n_rows; i++, x += recipe->layout.n_columns) {
        for (entry_walk walk = walk_row(recipe, frame, gt_subset_row(subset, i));
             next_entry(&walk);) {
            if (isinf(walk.value))
                return refuse_overflow("a sparse column", error);
            x[walk.column] = walk.value;
        }
    }
    return true;
}

static bool make_sparse(const gt_recipe *recipe, const gt_frame *frame, gt_subset subset,
                        gridtune_rows *rows, GError **error) {
    size_t max_entries = subset.n_rows * count_centred(recipe);
    for (size_t i = 0; i < subset.n_rows; i++)
        max_entries +=
            frame->starts[gt_subset_row(subset, i) + 1] - frame->starts[gt_subset_row(subset, i)];
    size_t *starts = GT_NEW(size_t, subset.n_rows + 1, error);
    if (!starts)
        return false;
    rows->starts = starts;
    uint32_t *columns = GT_NEW(uint32_t, max_entries, error);
    if (!columns)
        return false;
    rows->columns = columns;
    double *entries = GT_NEW(double, max_entries, error);
    if (!entries)
        return false;
    rows->entries = entries;
    size_t count = 0;
    for (size_t i = 0; i < subset.n_rows; starts[++i] = count) {
        for (entry_walk walk = walk_row(recipe, frame, gt_subset_row(subset, i));
             next_entry(&walk);) {
            if (isinf(walk.value))
                return refuse_overflow("a sparse column", error);
            columns[count] = walk.column;
            entries[count] = walk.value;
            count += walk.value != 0;
        }
    }
    return true;
}

static bool make_row_numbers(const gt_frame *frame, gt_subset subset, gridtune_rows *rows,
                             GError **error) {
    uint32_t *numbers = GT_NEW(uint32_t, subset.n_rows, error);
    if (!numbers)
        return false;
    for (size_t i = 0; i < subset.n_rows; i++)
        numbers[i] = frame->source_rows[gt_subset_row(subset, i)];
    rows->row_numbers = numbers;
    return true;
}

static bool make_predictors(const gt_recipe *recipe, gt_recipe_input input, gridtune_rows *rows,
                            GError **error) {
    const gt_frame *frame = input.frame;
    gt_subset subset = input.subset;
    if (recipe->flags & GRIDTUNE_ROW_NUMBERS)
        return make_row_numbers(frame, subset, rows, error);
    if (frame->starts && (recipe->flags & GRIDTUNE_SPARSE))
        return make_sparse(recipe, frame, subset, rows, error);
    size_t row_size = recipe->layout.n_columns * sizeof(double);
    double *x = frame->starts ? gt_allocate(subset.n_rows, row_size, error)
                              : gt_reallocate(NULL, subset.n_rows, row_size, error);
    if (!x)
        return false;
    rows->x = x;
    if (frame->starts)
        return densify(recipe, frame, subset, x, error);
    return fill_dense(recipe, input, x, error);
}

static bool select_values(const double *all, gt_subset subset, double center, double spread,
                          const double **selected, GError **error) {
    if (!all)
        return true;
    double *values = GT_NEW(double, subset.n_rows, error);
    if (!values)
        return false;
    for (size_t i = 0; i < subset.n_rows; i++)
        values[i] = (all[gt_subset_row(subset, i)] - center) / spread;
    *selected = values;
    return true;
}

static gridtune_rows *prepare(const gt_recipe *recipe, gt_recipe_input input, GError **error) {
    const gt_frame *frame = input.frame;
    gt_subset subset = input.subset;
    const gridtune_layout *layout = &recipe->layout;
    g_autoptr(gridtune_rows) rows = g_new0(gridtune_rows, 1);
    rows->n_rows = subset.n_rows;
    if (!make_predictors(recipe, input, rows, error))
        return NULL;
    if (!select_values(frame->y, subset, layout->response_center, layout->response_spread, &rows->y,
                       error))
        return NULL;
    if (!select_values(frame->weights, subset, 0, layout->weight_unit, &rows->weights, error))
        return NULL;
    if (!select_values(frame->offsets, subset, 0, 1, &rows->offsets, error))
        return NULL;
    return g_steal_pointer(&rows);
}

gridtune_rows *gt_recipe_apply(const gt_recipe *recipe, const gt_frame *frame, gt_subset subset,
                               GError **error) {
    return prepare(recipe, (gt_recipe_input){frame, subset, .is_training = false}, error);
}

gridtune_rows *gt_recipe_training_rows(const gt_recipe *recipe, const gt_frame *frame,
                                       gt_subset train, GError **error) {
    return prepare(recipe, (gt_recipe_input){frame, train, .is_training = true}, error);
}
