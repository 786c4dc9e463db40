/* Tables with a separator between their fields. */
#include "data/layout.h"
#include "data/presplit.h"
#include "data/reading.h"
#include "data/sample.h"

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
    return (strlen(text) == 1 && g_str_is_ascii(text) && !strchr("\"\r\n", *text)) ||
           GT_FAIL(error, GRIDTUNE_BAD_USAGE,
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

static bool find_layout(gt_reading *reading, gt_layout *layout, GError **error) {
    const gt_read_settings *settings = reading->settings;
    gt_lines head;
    if (!gt_input_peek(reading->input, GT_HEAD_BYTES, &head, error))
        return false;
    size_t top = head.number;
    char separator = announced_separator(head);
    if (separator)
        gt_lines_next(&head, &(gt_lines){0});
    return (!settings->separator || parse_separator(settings->separator, &separator, error)) &&
           gt_layout_find(head, reading->table->source, separator, settings, layout, error) &&
           gt_input_skip(reading->input, layout->first_line - top, error);
}

static bool add_columns(gt_table *table, const gt_layout *layout, GError **error) {
    for (size_t j = 0; j < layout->names->len; j++) {
        const char *name = layout->names->pdata[j];
        /* pandas gives this name to row numbers that it saved and then read back. */
        bool row_names = (j == 0 && layout->row_names) || g_str_has_prefix(name, "Unnamed: 0");
        gt_column column = {.unnamed = !*name, .row_names = row_names};
        column.name = *name              ? g_strdup(name)
                      : column.row_names ? g_strdup("row.names")
                                         : g_strdup_printf("column.%zu", j + 1);
        if (!gt_table_add_column(table, column, error))
            return false;
    }
    if (layout->n_titles > 0)
        gt_remark(&table->notes, "title", "%s: passed over %zu line%s of text above the header",
                  table->source, layout->n_titles, gt_plural(layout->n_titles));
    return true;
}

static bool repeats_header(const gt_layout *layout, const gt_record *record) {
    for (size_t j = 0; j < layout->names->len; j++)
        if (strcmp(gt_record_field(record, j), layout->names->pdata[j]) != 0)
            return false;
    return layout->names->len > 1;
}

static bool add_row(gt_reading *reading, const gt_layout *layout, const gt_record *record,
                    GError **error) {
    size_t width = layout->names->len;
    if (record->n_fields < width || (layout->trailing ? record->extent : record->n_fields) > width)
        return gt_reading_refuse_width(reading, record, error);
    if (repeats_header(layout, record))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: the header comes again; remove this line", reading->table->source,
                       record->line);
    return gt_reading_begin_row(reading, error) && gt_reading_end_row(reading, record, error);
}

/* In a table of one column, a blank line between rows is a missing value. */
static bool add_gaps(gt_reading *reading, size_t first_line, size_t end_line, GError **error) {
    gt_record gap = {.n_fields = 1, .offsets = &(uint32_t){0}, .text = &(char){0}, .size = 1};
    for (gap.line = first_line; gap.line < end_line; gap.line++)
        if (!gt_reading_begin_row(reading, error) || !gt_reading_end_row(reading, &gap, error))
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

/* Watches for a last row of totals: a label such as "Total" that no earlier row has. */
typedef struct totals {
    size_t n_rows;
    size_t n_labelled;
    size_t line; /* of the latest row, if it is labelled */
} totals;

static void watch_totals(totals *watch, const gt_record *record) {
    bool labelled = watch->n_labelled < 2 && is_labelled_total(record);
    watch->n_rows++;
    watch->n_labelled += labelled;
    watch->line = labelled ? record->line : 0;
}

static bool check_totals(const totals *watch, const char *source, GError **error) {
    return watch->line == 0 || watch->n_labelled > 1 || watch->n_rows <= 2 ||
           GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s:%zu: the last row holds totals; remove it, or move it up if it is data",
                   source, watch->line);
}

bool gt_read_delimited(gt_reading *reading, GError **error) {
    g_auto(gt_layout) layout = {0};
    if (!find_layout(reading, &layout, error) || !add_columns(reading->table, &layout, error))
        return false;
    reading->semicolons = layout.separator == ';';
    g_auto(gt_splitter) splitter;
    gt_splitter_init(&splitter, reading->table->source, layout.separator, '"');
    g_autoptr(gt_presplit) ahead = gt_presplit_new(reading->input, layout.separator);
    const gt_record *record = NULL;
    totals watch = {0};
    size_t expected_line = layout.first_line;
    for (gt_lines line; gt_presplit_line(ahead, &line, &record, error);) {
        if (line.size == 0)
            return gt_splitter_finish(&splitter, error) &&
                   check_totals(&watch, reading->table->source, error);
        if (!record || !splitter.complete) {
            if (!gt_splitter_feed(&splitter, line, error))
                return false;
            record = &splitter.record;
        }
        if (!splitter.complete || record->extent == 0)
            continue;
        if ((layout.names->len == 1 && !add_gaps(reading, expected_line, record->line, error)) ||
            !add_row(reading, &layout, record, error))
            return false;
        watch_totals(&watch, record);
        expected_line = line.number + 1;
    }
    return false;
}
