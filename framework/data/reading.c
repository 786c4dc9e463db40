#include "data/reading.h"

#include "data/bounds.h"

enum {
    DECIDING_BYTES = 1 << 20, /* that settle the decimal mark, streamed or not */
    RUN_BYTES = 8 << 20
};

/* "2.5" and "1,234.5" can have only a point; "2,5" only a comma; "1,234" and "12" either. */
static void settle_decimal(gt_reading *reading) {
    gt_table *table = reading->table;
    const char *text = (const char *)table->text.bytes;
    size_t size = MIN(table->text.size, DECIDING_BYTES);
    bool known = reading->decimal_known;
    reading->decimal_known = true;
    if (known || size == 0)
        return;
    bool has_comma = memchr(text, ',', size);
    const char *end = has_comma || memchr(text, '.', size) ? text + size : text;
    size_t points = 0;
    size_t commas = 0;
    for (const char *cell = text; cell < end && (has_comma || points == 0);
         cell += strlen(cell) + 1) {
        if (!strpbrk(cell, ".,"))
            continue;
        bool point = gt_is_number(cell, false);
        bool comma = gt_is_number(cell, true);
        points += point && !comma;
        commas += comma && !point;
    }
    table->notation.decimal_comma = commas > points;
    table->notation.certain = (points == 0) != (commas == 0);
    table->notation.point_in_doubt = reading->semicolons && points + commas == 0;
}

bool gt_reading_begin_row(gt_reading *reading, GError **error) {
    gt_table *table = reading->table;
    if (table->n_rows >= GT_MOST_ROWS)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s has more than %d rows, which is the limit",
                       table->source, GT_MOST_ROWS);
    size_t bytes = table->text.size + table->rows.size + table->offsets.size + table->entries.size;
    if (table->text.size >= DECIDING_BYTES || bytes >= RUN_BYTES)
        settle_decimal(reading);
    if (!reading->each || bytes < RUN_BYTES)
        return true;
    table->continues = true;
    if (!reading->each(table, reading->user, error))
        return false;
    table->continues = false;
    gt_table_set_size(table, 0, 0);
    table->indices.size = table->entries.size = 0;
    table->starts.size = table->sparse ? sizeof(size_t) : 0;
    return true;
}

bool gt_reading_end_row(gt_reading *reading, const gt_record *record, GError **error) {
    gt_table *table = reading->table;
    if (!gt_table_reserve(table, 1, record->size))
        return GT_FAIL(error, GRIDTUNE_NO_MEMORY, "out of memory");
    gt_table_put_row(table, table->n_rows, table->text.size, record);
    gt_table_set_size(table, table->n_rows + 1, table->text.size + record->size);
    return true;
}

bool gt_reading_refuse_width(const gt_reading *reading, const gt_record *record, GError **error) {
    size_t width = reading->table->columns->len;
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s:%zu: the row that starts %s has %zu field%s, and the table has %zu "
                   "column%s; %s",
                   reading->table->source, record->line, gt_quote(gt_record_field(record, 0)).text,
                   record->n_fields, gt_plural(record->n_fields), width, gt_plural(width),
                   record->n_fields > width
                       ? "quote any value that holds the separator, or see --separator and --skip"
                       : "complete the row or remove it, or see --separator and --skip");
}

static bool set_notation(gt_reading *reading, GError **error) {
    const gt_read_settings *settings = reading->settings;
    gt_notation *notation = &reading->table->notation;
    if (settings->na)
        gt_notation_set_missing(notation, settings->na);
    if (!settings->decimal)
        return true;
    const char *mark = settings->decimal;
    notation->decimal_comma = strcmp(mark, ",") == 0 || strcmp(mark, "comma") == 0;
    notation->certain = reading->decimal_known = true;
    return notation->decimal_comma || strcmp(mark, ".") == 0 || strcmp(mark, "point") == 0 ||
           GT_FAIL(error, GRIDTUNE_BAD_USAGE, "--decimal takes \".\" or \",\", not \"%s\"", mark);
}

static bool read_rows(gt_reading *reading, GError **error) {
    gt_lines head;
    if (!set_notation(reading, error) ||
        !gt_input_skip(reading->input, reading->settings->skip, error) ||
        !gt_input_peek(reading->input, GT_HEAD_BYTES, &head, error))
        return false;
    bool read = gt_is_arff(head)     ? gt_read_arff(reading, error)
                : gt_is_libsvm(head) ? gt_read_libsvm(reading, error)
                                     : gt_read_delimited(reading, error);
    if (read)
        settle_decimal(reading);
    return read;
}

gt_table *gt_table_read(const char *path, const gt_read_settings *settings, GError **error) {
    g_autoptr(gt_input) input = gt_input_open(path, settings->encoding, error);
    if (!input)
        return NULL;
    g_autoptr(gt_table) table = gt_table_new(gt_input_name(input), 0);
    gt_reading reading = {.input = input, .settings = settings, .table = table};
    return read_rows(&reading, error) ? g_steal_pointer(&table) : NULL;
}

bool gt_table_stream(const char *path, const gt_read_settings *settings,
                     bool (*each)(const gt_table *rows, void *user, GError **error), void *user,
                     GError **error) {
    g_autoptr(gt_input) input = gt_input_open(path, settings->encoding, error);
    if (!input)
        return false;
    g_autoptr(gt_table) table = gt_table_new(gt_input_name(input), 0);
    gt_tally tally = {0};
    table->tally = &tally;
    gt_reading reading = {
        .input = input, .settings = settings, .table = table, .each = each, .user = user};
    bool read = read_rows(&reading, error) && each(table, user, error);
    g_clear_pointer(&tally.counts, g_hash_table_unref);
    return read;
}
