#include "data/table/arrays.h"

#include "base/memory.h"
#include "data/table/items.h"
#include "data/table/limits.h"

#include <stdlib.h>

enum {
    /* A matrix that lies row after row is copied in bands, which stay in the cache. */
    BAND_ROWS = 256
};

bool gt_table_can_add(const gt_table *table, const void *values, GError **error) {
    if (!table || (!values && table->n_rows > 0))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "the data or its values are NULL");
    if (table->source)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "columns cannot be added to %s; start from gridtune_data_new",
                       table->source);
    if (table->n_rows > GT_MAX_ROWS)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the data has %zu rows, and the limit is %d",
                       table->n_rows, GT_MAX_ROWS);
    return true;
}

static bool can_add_array(const gt_table *table, const gridtune_array *array, GError **error) {
    if (!array)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "the array is NULL");
    if (gt_item_size(array->type) == 0)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "%d is not a gridtune_item_type",
                       (int)array->type);
    return gt_table_can_add(table, array->items, error);
}

static bool set_name(const gt_table *table, const char *name, gt_column *column, GError **error) {
    column->name = name && g_utf8_validate(name, -1, NULL) ? gt_text_clean(name) : NULL;
    if (!column->name || !*column->name)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "column %u needs a name in UTF-8",
                       table->columns->len + 1);
    if (g_hash_table_contains(table->by_name, column->name))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the data already has a column %s",
                       gt_quote(column->name).text);
    return true;
}

/* Its numbers are not yet set. */
static bool add_number_column(gt_table *table, const char *name, gt_column_type type,
                              GError **error) {
    g_auto(gt_column) column = {.type = type};
    if (!set_name(table, name, &column, error))
        return false;
    column.numbers = gt_allocate_unset(table->n_rows, sizeof(double), error);
    if (!column.numbers)
        return false;
    return gt_table_move_column(table, &column, error);
}

static gt_column *column_at(gt_table *table, size_t column) {
    return &g_array_index(table->columns, gt_column, column);
}

static void remove_columns_from(gt_table *table, guint first) {
    for (size_t j = first; j < table->columns->len; j++)
        g_hash_table_remove(table->by_name, gt_table_name(table, j));
    g_array_set_size(table->columns, first);
}

static gridtune_array column_of(gridtune_array first_column, ptrdiff_t column_stride, size_t j) {
    first_column.items = (const char *)first_column.items + (ptrdiff_t)j * column_stride;
    return first_column;
}

static bool add_matrix(gt_table *table, size_t n_columns, const char *const *names,
                       gridtune_array first_column, ptrdiff_t column_stride, GError **error) {
    size_t first = table->columns->len;
    size_t n_rows = table->n_rows;
    for (size_t j = 0; j < n_columns; j++) {
        char made[32];
        if (!names)
            g_snprintf(made, sizeof made, "V%zu", j + 1);
        if (!add_number_column(table, names ? names[j] : made, GT_COLUMN_NUMBERS, error))
            return false;
    }
    bool by_rows = n_columns > 1 && llabs(column_stride) < llabs(first_column.stride);
    size_t band = by_rows ? BAND_ROWS : n_rows;
    for (size_t top = 0; top < n_rows; top += band)
        for (size_t j = 0; j < n_columns; j++)
            gt_items_to_numbers(gt_items_from(column_of(first_column, column_stride, j), top),
                                MIN(band, n_rows - top),
                                column_at(table, first + j)->numbers + top);
    for (size_t j = 0; j < n_columns; j++) {
        gt_column *column = column_at(table, first + j);
        if (gt_items_lost_digits(first_column.type, column->numbers, n_rows))
            gt_items_to_digits(column_of(first_column, column_stride, j), n_rows, column->numbers,
                               &column->strings);
        if (!gt_strings_check(&column->strings, error))
            return false;
    }
    return true;
}

bool gt_table_add_numbers(gt_table *table, size_t n_columns, const char *const *names,
                          const gridtune_array *first_column, ptrdiff_t column_stride,
                          GError **error) {
    if (!can_add_array(table, first_column, error))
        return false;
    guint first = table->columns->len;
    if (add_matrix(table, n_columns, names, *first_column, column_stride, error))
        return true;
    remove_columns_from(table, first);
    return false;
}

bool gt_table_add_doubles(gt_table *table, size_t n_columns, const char *const *names,
                          const double *values, GError **error) {
    gridtune_array first_column = {values, GRIDTUNE_FLOAT64,
                                   (ptrdiff_t)(n_columns * sizeof *values)};
    return gt_table_add_numbers(table, n_columns, names, &first_column, sizeof *values, error);
}

bool gt_table_add_times(gt_table *table, const char *name, const gridtune_array *times,
                        double seconds_per_unit, GError **error) {
    if (!can_add_array(table, times, error))
        return false;
    if (!isfinite(seconds_per_unit) || seconds_per_unit <= 0)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "seconds_per_unit must be above 0, not %g",
                       seconds_per_unit);
    if (!add_number_column(table, name, GT_COLUMN_TIMES, error))
        return false;
    gt_items_to_seconds(*times, table->n_rows, seconds_per_unit,
                        column_at(table, table->columns->len - 1)->numbers);
    return true;
}

bool gt_table_set_time_zone(gt_table *table, const char *name, const char *zone, GError **error) {
    if (!table || !name || !zone)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "the data, the name or the zone is NULL");
    size_t index = 0;
    if (!gt_table_find(table, name, &index, error))
        return false;
    gt_column *column = column_at(table, index);
    if (column->type != GT_COLUMN_TIMES)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "column %s does not hold times",
                       gt_quote(column->name).text);
    return gt_column_set_time_zone(column, zone, error);
}

static bool add_string(gt_strings *strings, const char *text) {
    return gt_strings_add(strings, text, text ? strnlen(text, GT_MAX_FIELD_BYTES + 1) : 0);
}

bool gt_table_add_strings(gt_table *table, const char *name, const char *const *values, bool factor,
                          GError **error) {
    if (!gt_table_can_add(table, values, error))
        return false;
    g_auto(gt_column) column = {.type = GT_COLUMN_TEXT, .factor = factor, .verbatim = true};
    if (!set_name(table, name, &column, error))
        return false;
    for (size_t i = 0; i < table->n_rows; i++)
        if (!add_string(&column.strings, values[i]))
            return GT_FAIL_AT(table, i, error, "column %s: a value must be UTF-8, of at most %d MB",
                              gt_quote(column.name).text, GT_MAX_FIELD_BYTES >> 20);
    if (!gt_strings_check(&column.strings, error))
        return false;
    return gt_table_move_column(table, &column, error);
}

static bool copy_levels(gt_column *column, size_t n_levels, const char *const *levels,
                        GError **error) {
    gt_quoted name = gt_quote(column->name);
    if (n_levels > GT_MAX_ROWS)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "column %s has %zu levels, and the limit is %d",
                       name.text, n_levels, GT_MAX_ROWS);
    for (size_t k = 0; k < n_levels; k++)
        if (!levels || !levels[k] || !add_string(&column->strings, levels[k]))
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "column %s: level %zu must be UTF-8, of at most %d MB", name.text, k + 1,
                           GT_MAX_FIELD_BYTES >> 20);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t k = 0; k < n_levels; k++)
        if (!g_hash_table_add(seen, g_strdup(levels[k])))
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "column %s has the level %s twice", name.text,
                           gt_quote(levels[k]).text);
    return gt_strings_check(&column->strings, error);
}

static bool refuse_code(const gt_table *table, const gt_column *column, gridtune_array codes,
                        int64_t first_code, GError **error) {
    size_t n_levels = gt_strings_count(&column->strings);
    size_t row = 0;
    while (gt_items_to_codes(gt_items_from(codes, row), 1, first_code, n_levels, &(uint32_t){0}))
        row++;
    double code = 0;
    gt_items_to_numbers(gt_items_from(codes, row), 1, &code);
    return GT_FAIL_AT(table, row, error, "column %s: the code %.15g is none of its %zu level%s",
                      gt_quote(column->name).text, code, n_levels, gt_plural(n_levels));
}

bool gt_table_add_codes(gt_table *table, const char *name, const gridtune_array *codes,
                        int64_t first_code, size_t n_levels, const char *const *levels, bool factor,
                        GError **error) {
    if (!can_add_array(table, codes, error))
        return false;
    g_auto(gt_column)
        column = {.type = GT_COLUMN_CODES, .factor = factor, .verbatim = true, .ordered = factor};
    if (!set_name(table, name, &column, error))
        return false;
    if (!copy_levels(&column, n_levels, levels, error))
        return false;
    column.codes = gt_allocate_unset(table->n_rows, sizeof(uint32_t), error);
    if (!column.codes)
        return false;
    if (!gt_items_to_codes(*codes, table->n_rows, first_code, n_levels, column.codes))
        return refuse_code(table, &column, *codes, first_code, error);
    return gt_table_move_column(table, &column, error);
}
