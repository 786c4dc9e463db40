#include "data/table/table_internal.h"

#include "base/number.h"
#include "data/table/limits.h"

/* Stands in the index of loose names for one that fits several columns. */
#define SEVERAL SIZE_MAX

static void clear_column(void *data) {
    gt_column_clear(data);
}

gt_table *gt_table_new(const char *source, size_t n_rows) {
    gt_table *table = g_new0(gt_table, 1);
    table->source = g_strdup(source);
    table->n_rows = n_rows;
    table->columns = g_array_new(FALSE, FALSE, sizeof(gt_column));
    g_array_set_clear_func(table->columns, clear_column);
    table->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    table->by_loose_name = g_new0(GHashTable *, 1);
    return table;
}

void gt_table_free(gt_table *table) {
    if (!table)
        return;
    g_free(table->source);
    g_array_unref(table->columns);
    g_hash_table_unref(table->by_name);
    g_clear_pointer(table->by_loose_name, g_hash_table_unref);
    g_free(table->by_loose_name);
    g_free(table->na);
    gt_notes_clear(&table->notes);
    gt_writer *arrays[] = {&table->rows,   &table->offsets, &table->text,
                           &table->starts, &table->indices, &table->entries};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        gt_writer_clear(arrays[i]);
    g_free(table);
}

static bool index_get(GHashTable *index, const char *name, size_t *column) {
    void *value = NULL;
    bool found = g_hash_table_lookup_extended(index, name, NULL, &value);
    *column = GPOINTER_TO_SIZE(value);
    return found;
}

bool gt_table_add_column(gt_table *table, gt_column column, GError **error) {
    if (table->columns->len >= GT_MAX_COLUMNS) {
        clear_column(&column);
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s has more than %d columns, which is the limit",
                       gt_table_source(table), GT_MAX_COLUMNS);
    }
    size_t earlier = 0;
    column.repeated = index_get(table->by_name, column.name, &earlier);
    if (column.repeated)
        g_array_index(table->columns, gt_column, earlier).repeated = true;
    else
        g_hash_table_insert(table->by_name, column.name, GSIZE_TO_POINTER(table->columns->len));
    g_array_append_val(table->columns, column);
    g_clear_pointer(table->by_loose_name, g_hash_table_unref);
    return true;
}

bool gt_table_move_column(gt_table *table, gt_column *column, GError **error) {
    gt_column moved = *column;
    *column = (gt_column){0};
    return gt_table_add_column(table, moved, error);
}

bool gt_table_reserve(gt_table *table, size_t n_rows, size_t text_size) {
    if (!gt_writer_reserve(&table->rows, n_rows * sizeof(gt_stored_row)))
        return false;
    if (!gt_writer_reserve(&table->offsets, n_rows * table->columns->len * sizeof(uint32_t)))
        return false;
    return gt_writer_reserve(&table->text, text_size);
}

void gt_table_put_row(gt_table *table, size_t row, size_t start, const gt_record *record) {
    size_t size = table->columns->len * sizeof(uint32_t);
    ((gt_stored_row *)table->rows.bytes)[row] = (gt_stored_row){start, record->line};
    memcpy(table->offsets.bytes + row * size, record->offsets, size);
    memcpy(table->text.bytes + start, record->text, record->size);
}

void gt_table_set_size(gt_table *table, size_t n_rows, size_t text_size) {
    table->n_rows = n_rows;
    table->rows.size = n_rows * sizeof(gt_stored_row);
    table->offsets.size = n_rows * table->columns->len * sizeof(uint32_t);
    table->text.size = text_size;
}

size_t gt_table_n_rows(const gt_table *table) {
    return table->n_rows;
}

size_t gt_table_n_columns(const gt_table *table) {
    return table->columns->len;
}

const char *gt_table_source(const gt_table *table) {
    if (table->source)
        return table->source;
    return table->label ? table->label : "the data";
}

gt_table *gt_table_labelled(const gt_table *table, const char *label) {
    gt_table *view = g_memdup2(table, sizeof *table);
    view->label = label;
    return view;
}

const char *gt_table_name(const gt_table *table, size_t column) {
    return gt_table_column(table, column)->name;
}

static char *loose_name(const char *name) {
    return g_strdelimit(gt_text_fold(name), " _\t\n", '.');
}

/* The name that R's read.csv gives the column. */
static char *name_in_r(const char *name) {
    bool starts_well = *name == '.' || g_unichar_isalpha(g_utf8_get_char(name));
    GString *made = g_string_new(starts_well ? "" : "X");
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(made, g_unichar_isalnum(letter) ? letter : '.');
    }
    return g_string_free(made, FALSE);
}

static void add_loose_name(GHashTable *index, const char *name, size_t column) {
    char *key = loose_name(name);
    size_t earlier = 0;
    bool taken = index_get(index, key, &earlier) && earlier != column;
    g_hash_table_insert(index, key, GSIZE_TO_POINTER(taken ? SEVERAL : column));
}

static GHashTable *loose_names(const gt_table *table) {
    GHashTable **shared = table->by_loose_name;
    if (g_once_init_enter(shared)) {
        GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (size_t j = 0; j < table->columns->len; j++) {
            g_autofree char *made = name_in_r(gt_table_name(table, j));
            add_loose_name(index, gt_table_name(table, j), j);
            add_loose_name(index, made, j);
        }
        g_once_init_leave(shared, index);
    }
    return *shared;
}

static bool find_any(const gt_table *table, const char *name, size_t *column) {
    if (index_get(table->by_name, name, column))
        return true;
    g_autofree char *key = loose_name(name);
    if (index_get(loose_names(table), key, column))
        return true;
    size_t n_found = 0;
    for (size_t j = 0; j < table->columns->len; j++)
        if (g_strcmp0(gt_table_column(table, j)->other_name, name) == 0)
            *column = n_found++ ? SEVERAL : j;
    return n_found > 0;
}

bool gt_table_lookup(const gt_table *table, const char *name, size_t *column) {
    return find_any(table, name, column) && *column != SEVERAL &&
           !gt_table_column(table, *column)->repeated;
}

bool gt_table_find(const gt_table *table, const char *name, size_t *column, GError **error) {
    g_autofree char *clean = gt_text_clean(name);
    if (gt_table_lookup(table, clean, column))
        return true;
    const char *source = gt_table_source(table);
    if (find_any(table, clean, column))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s has several columns named %s; %s", source,
                       gt_quote(clean).text,
                       *column == SEVERAL ? "spell one exactly as the header does"
                                          : "give each a name of its own");
    if (table->headless)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s has no column %s: its first row looks like data, so the columns are V1 "
                       "to V%u; add --header if that row names them",
                       source, gt_quote(clean).text, table->columns->len);
    g_autofree const char **names = g_new(const char *, table->columns->len + 1);
    for (size_t j = 0; j < table->columns->len; j++)
        names[j] = gt_table_name(table, j);
    g_autofree char *suggestion = gt_suggest(clean, names, table->columns->len);
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s has no column %s%s", source, gt_quote(clean).text,
                   suggestion);
}

const char *gt_table_sparse_field(const gt_table *table, size_t row, size_t column) {
    const size_t *starts = (const size_t *)table->starts.bytes;
    const uint32_t *indices = (const uint32_t *)table->indices.bytes;
    size_t low = starts[row];
    for (size_t high = starts[row + 1]; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (indices[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == starts[row + 1] || indices[low] != column) {
        const gt_strings *omitted = &gt_table_column(table, column)->strings;
        return gt_strings_count(omitted) > 0 ? gt_strings_at(omitted, 0) : NULL;
    }
    uint32_t offset = ((const uint32_t *)table->offsets.bytes)[low];
    if (!(offset & GT_QUOTED))
        return NULL;
    return (const char *)table->text.bytes + gt_table_row(table, row)->start +
           (offset & ~GT_QUOTED);
}

gt_field gt_table_field(const gt_table *table, const gt_notation *notation, size_t row,
                        size_t column) {
    const gt_column *fields = gt_table_column(table, column);
    if (fields->numbers)
        return gt_field_of_number(fields->numbers[row]);
    const char *text = gt_table_text(table, row, column);
    if (!fields->verbatim)
        return gt_notation_read(notation, text);
    if (!gt_table_is_quoted(table, row, column))
        return gt_field_of_number(NAN);
    double number = 0;
    return gt_number_parse(text, &number) ? gt_field_of_number(number)
                                          : (gt_field){GT_FIELD_TEXT, NAN};
}

bool gt_table_row_is_empty(const gt_table *table, size_t row) {
    if (!table->separator)
        return false;
    for (size_t column = 0; column < table->columns->len; column++)
        if (*gt_table_text(table, row, column))
            return false;
    return true;
}

void gt_table_append_field(const gt_table *table, size_t row, size_t column, GString *text) {
    gt_column_type type = gt_table_column(table, column)->type;
    if (type == GT_COLUMN_FIELDS || type == GT_COLUMN_SPARSE_FIELDS)
        g_string_append(text, gt_table_text(table, row, column));
    else
        gt_column_append_value(gt_table_column(table, column), row, text);
}

gt_quoted gt_table_quote(const gt_table *table, size_t row, size_t column) {
    g_autoptr(GString) text = g_string_new(NULL);
    gt_table_append_field(table, row, column, text);
    return gt_quote(text->str);
}

void gt_table_set_error(const gt_table *table, size_t row, GError **error, const char *format,
                        ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(gt_spelled(format), arguments);
    va_end(arguments);
    if (table->rows.size > 0)
        gt_set_error(error, GRIDTUNE_BAD_INPUT, "%s:%zu: %s", table->source,
                     gt_table_row(table, row)->line, message);
    else if (table->source)
        gt_set_error(error, GRIDTUNE_BAD_INPUT, "%s: row %zu: %s", table->source,
                     table->n_rows_before + row + 1, message);
    else
        gt_set_error(error, GRIDTUNE_BAD_INPUT, "row %zu: %s", row + 1, message);
}
