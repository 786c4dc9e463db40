#include "data/read/table_reader.h"

#include "data/arrow/parquet.h"
#include "data/table/limits.h"

enum {
    RUN_BYTES = 8 << 20
};

bool gt_table_reader_begin_row(gt_table_reader *reading, GError **error) {
    gt_table *table = reading->table;
    if (table->n_rows >= GT_MAX_ROWS)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s has more than %d rows, which is the limit",
                       table->source, GT_MAX_ROWS);
    size_t bytes = table->text.size + table->rows.size + table->offsets.size + table->entries.size;
    if (!reading->each || bytes < RUN_BYTES)
        return true;
    table->continues = true;
    if (!reading->each(table, reading->user, error))
        return false;
    table->continues = false;
    gt_table_set_size(table, 0, 0);
    table->indices.size = table->entries.size = 0;
    table->starts.size = table->sparse || table->has_sparse_fields ? sizeof(size_t) : 0;
    return true;
}

bool gt_table_reader_end_row(gt_table_reader *reading, const gt_record *record, GError **error) {
    gt_table *table = reading->table;
    if (!gt_table_reserve(table, 1, record->size))
        return GT_FAIL(error, GRIDTUNE_NO_MEMORY, "out of memory");
    gt_table_put_row(table, table->n_rows, table->text.size, record);
    gt_table_set_size(table, table->n_rows + 1, table->text.size + record->size);
    return true;
}

bool gt_table_reader_refuse_width(const gt_table_reader *reading, const gt_record *record,
                                  GError **error) {
    size_t width = reading->table->columns->len;
    return GT_FAIL(
        error, GRIDTUNE_BAD_INPUT,
        "%s:%zu: the row that starts %s has %zu field%s, and the table has %zu "
        "column%s; %s",
        reading->table->source, record->line, gt_quote(gt_record_field(record, 0)).text,
        record->n_fields, gt_plural(record->n_fields), width, gt_plural(width),
        record->n_fields > width
            ? gt_spelled("quote any value that holds the separator, or see --separator and --skip")
            : gt_spelled("complete the row or remove it, or see --separator and --skip"));
}

static bool set_notation(gt_table_reader *reading, GError **error) {
    const gt_read_settings *settings = reading->settings;
    const char *mark = settings->decimal;
    gt_table *table = reading->table;
    table->date_order = settings->date_order;
    table->na = settings->na ? g_utf8_make_valid(settings->na, -1) : NULL;
    if (!mark)
        return true;
    if (strcmp(mark, ",") == 0 || strcmp(mark, "comma") == 0)
        table->mark = GT_MARK_COMMA;
    else if (strcmp(mark, ".") == 0 || strcmp(mark, "point") == 0)
        table->mark = GT_MARK_POINT;
    else
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "--decimal takes \".\" or \",\", not \"%s\"",
                       mark);
    return true;
}

static bool read_rows(gt_table_reader *reading, GError **error) {
    gt_lines head;
    if (!set_notation(reading, error))
        return false;
    if (!gt_line_reader_skip(reading->input, reading->settings->skip, error))
        return false;
    if (!gt_line_reader_peek(reading->input, GT_HEAD_BYTES, &head, error))
        return false;
    if (gt_is_arff(head))
        return gt_read_arff(reading, error);
    if (gt_is_libsvm(head))
        return gt_read_libsvm(reading, error);
    return gt_read_delimited(reading, error);
}

gt_table *gt_table_read(const char *path, const gt_read_settings *settings, GError **error) {
    if (gt_is_parquet(path))
        return gt_parquet_read(path, error);
    g_autoptr(gt_line_reader) input = gt_line_reader_open(path, settings->encoding, error);
    if (!input)
        return NULL;
    g_autoptr(gt_table) table = gt_table_new(gt_line_reader_name(input), 0);
    gt_table_reader reading = {.input = input, .settings = settings, .table = table};
    return read_rows(&reading, error) ? g_steal_pointer(&table) : NULL;
}

bool gt_table_stream(const char *path, const gt_read_settings *settings,
                     bool (*each)(const gt_table *rows, void *user, GError **error), void *user,
                     GError **error) {
    if (gt_is_parquet(path))
        return gt_parquet_stream(path, each, user, error);
    g_autoptr(gt_line_reader) input = gt_line_reader_open(path, settings->encoding, error);
    if (!input)
        return false;
    g_autoptr(gt_table) table = gt_table_new(gt_line_reader_name(input), 0);
    g_auto(gt_stream_counts) stream = {0};
    table->stream = &stream;
    gt_table_reader reading = {
        .input = input, .settings = settings, .table = table, .each = each, .user = user};
    if (!read_rows(&reading, error))
        return false;
    return each(table, user, error);
}
