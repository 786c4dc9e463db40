/* Reads variables' fields. encoding.c finds their distinct values. */
#include "data/fields/values.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/threads/parallel.h"

enum {
    /* The text lies row by row and the numbers column by column, so both go a tile at a time. */
    TILE_ROWS = 128,
    TILE_COLUMNS = 128,
    COPIES_PER_TEXT = 8 /* numbers that are copied in the time that it takes to read one */
};

bool gt_values_list_init(gt_values_list *list, size_t count, size_t n_rows, GError **error) {
    list->numbers = gt_reallocate(NULL, count, n_rows * sizeof(double), error);
    if (!list->numbers)
        return false;
    list->is_text = gt_allocate(count, n_rows * sizeof(bool), error);
    if (!list->is_text)
        return false;
    list->codes = gt_reallocate(NULL, count, n_rows * sizeof(uint32_t), error);
    if (!list->codes)
        return false;
    list->items = GT_NEW(gt_values, count, error);
    if (!list->items)
        return false;
    list->count = count;
    for (size_t v = 0; v < count; v++) {
        gt_values *values = &list->items[v];
        values->column = GT_COMPUTED;
        values->n_rows = n_rows;
        values->numbers = list->numbers + v * n_rows;
        values->is_text = list->is_text + v * n_rows;
        values->codes = list->codes + v * n_rows;
    }
    return true;
}

static void forget_encoding(gt_values *values) {
    values->encoded = false;
    gt_writer_clear(&values->distinct);
}

void gt_values_list_clear(gt_values_list *list) {
    for (size_t v = 0; v < list->count; v++)
        forget_encoding(&list->items[v]);
    g_free(list->items);
    g_free(list->numbers);
    g_free(list->is_text);
    g_free(list->codes);
    *list = (gt_values_list){0};
}

static bool has_padded_digits(const char *const *texts, size_t count) {
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= (texts[i][0] == '0') & ((unsigned)(texts[i][texts[i][0] != 0] - '0') <= 9);
    return found;
}

/* Writing it for every tile would pass its line of the cache from thread to thread. */
static void raise_flag(atomic_bool *flag) {
    if (!*flag)
        *flag = true;
}

/* In this and the next, `fields` are a tile's rows, which start at `top` among those of `values`.
 */
static void read_fields(gt_fields fields, gt_values *values, size_t top) {
    const gt_table *table = fields.table;
    const char *texts[TILE_ROWS];
    gt_fields_find_texts(table, fields.rows, values->column, texts);
    const char *limit = (const char *)table->text.bytes + table->text.size;
    if (gt_notation_read_all(fields.notation, texts, fields.rows.n_rows, limit,
                             values->numbers + top, values->is_text + top))
        raise_flag(&values->has_text);
    /* Codes are padded throughout, so a share of the tiles is enough to look at. */
    bool is_checked = top < 8 * TILE_ROWS || top % (64 * TILE_ROWS) == 0;
    if (is_checked && has_padded_digits(texts, fields.rows.n_rows))
        values->has_padded_digits = true;
}

/* A level that starts with a letter is no number, and most do. */
static inline gt_field read_other(gt_fields fields, const gt_column *column, size_t index,
                                  size_t row) {
    const char *level = column->type == GT_COLUMN_CODES ? gt_column_text(column, row) : NULL;
    if (level && g_ascii_isalpha(*level))
        return (gt_field){GT_FIELD_TEXT, NAN};
    return gt_table_field(fields.table, fields.notation, row, index);
}

static void read_part(gt_fields fields, gt_values *values, size_t top) {
    size_t n_rows = fields.rows.n_rows;
    double *numbers = values->numbers + top;
    const double *source = gt_values_converted(values, fields);
    source = source ? source : gt_table_column(fields.table, values->column)->numbers;
    if (source) {
        for (size_t i = 0; i < n_rows; i++)
            numbers[i] = source[fields.rows.rows[i]];
        if (gt_are_finite(numbers, n_rows))
            return;
    }
    const gt_column *column = gt_table_column(fields.table, values->column);
    if (source || column->verbatim || column->type != GT_COLUMN_FIELDS) {
        bool has_text = false;
        for (size_t i = 0; i < n_rows; i++) {
            gt_field field = source
                                 ? gt_field_of_number(numbers[i])
                                 : read_other(fields, column, values->column, fields.rows.rows[i]);
            numbers[i] = field.number;
            if (field.kind == GT_FIELD_TEXT)
                has_text = values->is_text[top + i] = true;
        }
        if (has_text)
            raise_flag(&values->has_text);
    } else {
        read_fields(fields, values, top);
    }
    if (!gt_are_finite(numbers, n_rows))
        raise_flag(&values->has_nan);
}

typedef struct tiling {
    gt_fields fields;
    gt_values_list *list;
    size_t n_across;
} tiling;

static void read_tile(void *data, size_t tile, G_GNUC_UNUSED size_t thread) {
    const tiling *tiles = data;
    size_t top = tile / tiles->n_across * TILE_ROWS;
    size_t left = tile % tiles->n_across * TILE_COLUMNS;
    gt_fields fields = tiles->fields;
    fields.rows = (gt_subset){MIN(fields.rows.n_rows - top, TILE_ROWS), fields.rows.rows + top};
    for (size_t v = left; v < MIN(left + TILE_COLUMNS, tiles->list->count); v++)
        if (tiles->list->items[v].column != GT_COMPUTED)
            read_part(fields, &tiles->list->items[v], top);
}

void gt_values_list_read(gt_values_list *list, gt_fields fields) {
    size_t n_with_text = 0;
    for (size_t v = 0; v < list->count; v++) {
        gt_values *values = &list->items[v];
        values->has_nan = values->column == GT_COMPUTED;
        n_with_text += values->column != GT_COMPUTED && !gt_fields_numbers(fields, values->column);
    }
    tiling tiles = {fields, list, .n_across = (list->count + TILE_COLUMNS - 1) / TILE_COLUMNS};
    size_t n_tiles = (fields.rows.n_rows + TILE_ROWS - 1) / TILE_ROWS * tiles.n_across;
    size_t work = fields.rows.n_rows * (n_with_text + list->count / COPIES_PER_TEXT);
    gt_parallel(gt_threads_for_fields(work), n_tiles, read_tile, &tiles);
}

bool gt_values_list_read_column(gt_values_list *list, gt_fields fields, size_t column,
                                GError **error) {
    if (!gt_values_list_init(list, 1, fields.rows.n_rows, error))
        return false;
    list->items->column = column;
    gt_values_list_read(list, fields);
    return true;
}

const gt_column *gt_values_column(const gt_values *values, const gt_table *table) {
    static const gt_column computed = {.type = GT_COLUMN_NUMBERS};
    return values->column == GT_COMPUTED ? &computed : gt_table_column(table, values->column);
}

size_t gt_values_count_missing(const gt_values *values) {
    if (!values->has_nan)
        return 0;
    size_t count = gt_count_nan(values->numbers, values->n_rows);
    size_t n_rows = values->has_text ? values->n_rows : 0;
    for (size_t i = 0; i < n_rows; i++)
        count -= values->is_text[i];
    return count;
}

size_t gt_values_first_text(const gt_values *values) {
    const bool *first = values->has_text ? memchr(values->is_text, true, values->n_rows) : NULL;
    return first ? (size_t)(first - values->is_text) : values->n_rows;
}

bool gt_values_check_numbers(const gt_values *values, gt_fields fields, const char *way_out,
                             GError **error) {
    size_t first = gt_values_first_text(values);
    if (first == values->n_rows)
        return true;
    gt_refuse_text(fields.table, fields.rows.rows[first], values->column, way_out, error);
    return false;
}

void gt_values_keep(gt_values *values, const bool *kept) {
    size_t n_kept = 0;
    for (size_t i = 0; i < values->n_rows; i++) {
        values->numbers[n_kept] = values->numbers[i];
        values->is_text[n_kept] = values->is_text[i];
        n_kept += kept[i];
    }
    values->n_rows = n_kept;
    values->has_text = gt_values_first_text(values) < n_kept;
    forget_encoding(values);
}
