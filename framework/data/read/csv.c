/* Reads delimited tables, such as CSV and TSV. */
#include "data/read/csv_dialect.h"
#include "data/read/csv_parallel.h"
#include "data/read/csv_preview.h"
#include "data/read/table_reader.h"

static bool parse_separator(const char *text, char *separator, GError **error) {
    static const struct {
        const char *name;
        char separator;
    } named[] = {{"comma", ','},       {"semicolon", ';'},    {"tab", '\t'}, {"\\t", '\t'},
                 {"space", GT_SPACES}, {"spaces", GT_SPACES}, {"pipe", '|'}};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        *separator = named[i].separator;
        if (g_ascii_strcasecmp(text, named[i].name) == 0)
            return true;
    }
    *separator = *text;
    if (strlen(text) == 1 && g_str_is_ascii(text) && !strchr("\"\r\n", *text))
        return true;
    return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                   "--separator takes one character, or comma, semicolon, tab or space; not \"%s\"",
                   text);
}

/* The separator that a first line such as "sep=;" names for Excel; 0 if there is no such line. */
static char announced_separator(gt_lines head) {
    gt_lines line;
    if (!gt_lines_next(&head, &line))
        return '\0';
    const char *at = line.text + (*line.text == '"');
    if (g_ascii_strncasecmp(at, "sep=", strlen("sep=")) != 0)
        return '\0';
    at += strlen("sep=");
    const char rest[] = {*at, '"', ' ', '\0'};
    bool plain = *at == '\t' || *at == ' ' || (g_ascii_ispunct(*at) && *at != '"');
    return plain && at[strspn(at, rest)] == '\n' ? *at : '\0';
}

static bool find_dialect(gt_table_reader *reading, gt_csv_dialect *dialect, GError **error) {
    const gt_read_settings *settings = reading->settings;
    gt_lines head;
    if (!gt_line_reader_peek(reading->input, GT_HEAD_BYTES, &head, error))
        return false;
    size_t top = head.number;
    char separator = announced_separator(head);
    if (separator)
        gt_lines_next(&head, &(gt_lines){0});
    if (settings->separator && !parse_separator(settings->separator, &separator, error))
        return false;
    if (!gt_csv_dialect_find(head, reading->table->source, separator, settings, dialect, error))
        return false;
    return gt_line_reader_skip(reading->input, dialect->first_line - top, error);
}

static bool add_columns(gt_table *table, const gt_csv_dialect *dialect, GError **error) {
    for (size_t j = 0; j < dialect->names->len; j++) {
        const char *name = dialect->names->pdata[j];
        /* pandas gives this name to row numbers that it saved and then read back. */
        bool row_names = (j == 0 && dialect->row_names) || g_str_has_prefix(name, "Unnamed: 0");
        gt_column column = {.unnamed = !*name, .row_names = row_names};
        column.name = *name              ? g_strdup(name)
                      : column.row_names ? g_strdup("row.names")
                                         : g_strdup_printf("column.%zu", j + 1);
        column.other_name = dialect->other_names ? g_strdup(dialect->other_names->pdata[j]) : NULL;
        if (!gt_table_add_column(table, column, error))
            return false;
    }
    if (dialect->doubtful_header)
        gt_warn(&table->notes, "header",
                "%s:%zu: this row has numbers, and is taken for the header that --names replaces; "
                "add --no-header if it is data",
                table->source, dialect->doubtful_header);
    if (dialect->other_names)
        gt_warn(&table->notes, "second_header",
                "%s:%zu: this is a second header row, and is not taken for data; add --header if "
                "the first row is the only one",
                table->source, dialect->other_header);
    table->headless = dialect->headless;
    if (dialect->headless)
        gt_remark(&table->notes, "no_header",
                  "%s: the first row is data, so the columns are V1 to V%u; add --header if it "
                  "names them, or give --names",
                  table->source, dialect->names->len);
    if (dialect->n_titles > 0)
        gt_remark(&table->notes, "title", "%s: passed over %zu line%s of text above the header",
                  table->source, dialect->n_titles, gt_plural(dialect->n_titles));
    return true;
}

static bool repeats_header(const gt_csv_dialect *dialect, const gt_record *record) {
    for (size_t j = 0; j < dialect->names->len; j++) {
        const char *field = gt_record_field(record, j);
        const char *name = dialect->names->pdata[j];
        if (*field != *name || strcmp(field, name) != 0)
            return false;
    }
    return dialect->names->len > 1 && record->extent > 0;
}

static bool has_right_width(const gt_csv_dialect *dialect, const gt_record *record) {
    size_t width = dialect->names->len;
    return record->n_fields >= width &&
           (dialect->trailing ? record->extent : record->n_fields) <= width;
}

static bool add_record(gt_table_reader *reading, const gt_record *record, GError **error) {
    if (!gt_table_reader_begin_row(reading, error))
        return false;
    return gt_table_reader_end_row(reading, record, error);
}

static bool add_row(gt_table_reader *reading, const gt_csv_dialect *dialect,
                    const gt_record *record, GError **error) {
    if (!has_right_width(dialect, record))
        return gt_table_reader_refuse_width(reading, record, error);
    if (repeats_header(dialect, record))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: the header comes again; remove this line", reading->table->source,
                       record->line);
    return add_record(reading, record, error);
}

/* In a table of one column, a blank line between rows is a missing value. */
static bool add_missing_rows(gt_table_reader *reading, size_t first_line, size_t end_line,
                             GError **error) {
    gt_record missing = {.n_fields = 1, .offsets = &(uint32_t){0}, .text = &(char){0}, .size = 1};
    for (missing.line = first_line; missing.line < end_line; missing.line++)
        if (!add_record(reading, &missing, error))
            return false;
    return true;
}

static bool is_labelled_total(const gt_record *record) {
    static const char *const labels[] = {"total", "totals", "total:", "grand total", "sum"};
    const char *label = record->text;
    while (!*label)
        label++;
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if ((*label | ' ') == *labels[i] && g_ascii_strcasecmp(label, labels[i]) == 0)
            return gt_record_n_numbers(record) > 0;
    return false;
}

typedef struct csv_reader {
    gt_table_reader *reading;
    const gt_csv_dialect *dialect;
    gt_csv_tokenizer *tokenizer;
    size_t next_line; /* after the latest row */
    size_t n_rows;
    size_t n_totals;   /* rows with a label such as "Total", counted up to 2 */
    size_t total_line; /* of the latest row, if it is one of those */
} csv_reader;

static bool is_new_total(const csv_reader *self, const gt_record *record) {
    return self->n_totals < 2 && is_labelled_total(record);
}

static bool is_ordinary(const gt_record *record, const void *user) {
    const csv_reader *self = user;
    return record->extent > 0 && has_right_width(self->dialect, record) &&
           !repeats_header(self->dialect, record) && !is_new_total(self, record);
}

/* Empty fields that fill the table's width are a row of missing values: pandas writes one as ",,",
 * or as two quotes if there is one column. */
static bool is_blank_line(const gt_csv_dialect *dialect, const gt_record *record) {
    if (record->extent > 0)
        return false;
    if (!has_right_width(dialect, record))
        return true;
    return record->n_fields == 1 && !(record->offsets[0] & GT_QUOTED);
}

static bool add_line(csv_reader *self, gt_lines line, GError **error) {
    const gt_record *record = &self->tokenizer->record;
    if (!gt_csv_tokenizer_feed(self->tokenizer, line, error))
        return false;
    if (!self->tokenizer->complete || is_blank_line(self->dialect, record))
        return true;
    if (self->dialect->names->len == 1 &&
        !add_missing_rows(self->reading, self->next_line, record->line, error))
        return false;
    if (!add_row(self->reading, self->dialect, record, error))
        return false;
    self->next_line = line.number + 1;
    if (record->extent == 0)
        return true;
    bool is_total = is_new_total(self, record);
    self->n_rows++;
    self->n_totals += is_total;
    self->total_line = is_total ? record->line : 0;
    return true;
}

static bool add_lines(csv_reader *self, gt_csv_parallel *bulk, gt_lines *lines, GError **error) {
    if (self->tokenizer->complete && self->dialect->names->len > 1) {
        if (!gt_table_reader_begin_row(self->reading, error))
            return false;
        size_t n_added = gt_csv_parallel_add(bulk, lines);
        self->n_rows += n_added;
        self->total_line = n_added > 0 ? 0 : self->total_line;
    }
    for (gt_lines line; gt_lines_next(lines, &line);)
        if (!add_line(self, line, error))
            return false;
    return true;
}

/* A last row holds totals if it has a label that no earlier row has. */
static bool finish(const csv_reader *self, GError **error) {
    if (!gt_csv_tokenizer_finish(self->tokenizer, error))
        return false;
    if (self->total_line == 0 || self->n_totals > 1 || self->n_rows <= 2)
        return true;
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s:%zu: the last row holds totals; remove it, or move it up if it is data",
                   self->reading->table->source, self->total_line);
}

bool gt_read_delimited(gt_table_reader *reading, GError **error) {
    g_auto(gt_csv_dialect) dialect = {0};
    if (!find_dialect(reading, &dialect, error))
        return false;
    if (!add_columns(reading->table, &dialect, error))
        return false;
    /* A table of one column has no separator, and a line is its one field. */
    reading->table->separator = dialect.separator ? dialect.separator : '\n';
    g_auto(gt_csv_tokenizer) tokenizer;
    gt_csv_tokenizer_init(&tokenizer, reading->table->source, dialect.separator);
    csv_reader self = {reading, &dialect, &tokenizer, .next_line = dialect.first_line};
    g_auto(gt_csv_parallel)
        bulk = {.table = reading->table,
                .separator = dialect.separator,
                .expected_bytes = reading->each ? 0 : gt_line_reader_file_size(reading->input),
                .is_ordinary = is_ordinary,
                .user = &self};
    for (gt_lines lines; gt_line_reader_peek(reading->input, GT_PARALLEL_BYTES, &lines, error);) {
        if (lines.size == 0)
            return finish(&self, error);
        if (!add_lines(&self, &bulk, &lines, error))
            return false;
        gt_line_reader_advance(reading->input, lines);
    }
    return false;
}
