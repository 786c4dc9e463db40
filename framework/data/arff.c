/* Weka's ARFF, with dense rows. */
#include "data/reading.h"

static bool is_blank_or_comment(gt_lines line) {
    char first = *gt_lines_start(line);
    return first == '\n' || first == '%';
}

/* What follows `keyword` at the start of the line, or NULL. */
static const char *after_keyword(gt_lines line, const char *keyword) {
    const char *start = gt_lines_start(line);
    size_t size = strlen(keyword);
    if (g_ascii_strncasecmp(start, keyword, size) != 0 || !g_ascii_isspace(start[size]))
        return NULL;
    return start + size + strspn(start + size, " \t");
}

bool gt_is_arff(gt_lines head) {
    for (gt_lines line; gt_lines_next(&head, &line);)
        if (!is_blank_or_comment(line))
            return after_keyword(line, "@relation") || after_keyword(line, "@attribute");
    return false;
}

/* Moves `*at` past the name. */
static char *read_name(const char **at) {
    char quote = **at == '\'' || **at == '"' ? *(*at)++ : '\0';
    g_autoptr(GString) name = g_string_new(NULL);
    for (; **at != '\n' && (quote ? **at != quote : !strchr(" \t{", **at)); ++*at) {
        *at += **at == '\\' && (*at)[1] != '\n';
        g_string_append_c(name, **at);
    }
    *at += **at == quote;
    return gt_text_clean(name->str);
}

static bool add_attribute(gt_table *table, const char *at, size_t line, GError **error) {
    g_autofree char *name = read_name(&at);
    at += strspn(at, " \t");
    if (!*name || *at == '\n' || g_ascii_strncasecmp(at, "relational", strlen("relational")) == 0)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: an attribute needs a name, then numeric, string, date or {levels}",
                       table->source, line);
    gt_column column = {.name = g_steal_pointer(&name), .factor = *at == '{'};
    return gt_table_add_column(table, column, error);
}

static bool read_header(gt_reading *reading, GError **error) {
    gt_table *table = reading->table;
    for (gt_lines line; gt_input_line(reading->input, &line, error);) {
        if (line.size == 0)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s has no @data line after its attributes",
                           table->source);
        if (is_blank_or_comment(line) || after_keyword(line, "@relation"))
            continue;
        if (after_keyword(line, "@data") && table->columns->len > 0)
            return true;
        const char *attribute = after_keyword(line, "@attribute");
        if (!attribute)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s:%zu: expected @attribute%s",
                           table->source, line.number, table->columns->len ? " or @data" : "");
        if (!add_attribute(table, attribute, line.number, error))
            return false;
    }
    return false;
}

/* ARFF quotes with ' or ", escapes with a backslash, and may end a row with a comment. Returns the
 * separator that the row uses. */
static char rewrite_as_csv(gt_lines line, GString *csv) {
    char quote = '\0';
    char separator = GT_SPACES;
    bool in_field = false;
    g_string_truncate(csv, 0);
    for (const char *at = line.text; *at != '\n' && (quote || in_field || *at != '%'); at++) {
        if (quote ? *at == quote : !in_field && (*at == '\'' || *at == '"')) {
            quote = quote ? '\0' : *at;
            g_string_append_c(csv, '"');
            continue;
        }
        at += quote && *at == '\\' && at[1] != '\n';
        if (quote && *at == '"')
            g_string_append_c(csv, '"');
        g_string_append_c(csv, *at);
        if (!quote && *at == ',')
            separator = ',';
        in_field = !quote && !strchr(", \t", *at);
    }
    g_string_append_c(csv, '\n');
    return separator;
}

static bool add_row(gt_reading *reading, gt_splitter *splitter, gt_lines line, GError **error) {
    if (!gt_splitter_feed(splitter, line, error) || !gt_splitter_finish(splitter, error))
        return false;
    const gt_record *record = &splitter->record;
    size_t width = reading->table->columns->len;
    if (record->extent == 0)
        return true;
    if (record->n_fields < width || record->extent > width)
        return gt_reading_refuse_width(reading, record, error);
    return gt_reading_begin_row(reading, error) && gt_reading_end_row(reading, record, error);
}

bool gt_read_arff(gt_reading *reading, GError **error) {
    const char *source = reading->table->source;
    g_auto(gt_splitter) by_commas;
    g_auto(gt_splitter) by_spaces;
    gt_splitter_init(&by_commas, source, ',');
    gt_splitter_init(&by_spaces, source, GT_SPACES);
    g_autoptr(GString) csv = g_string_new(NULL);
    if (!read_header(reading, error))
        return false;
    reading->decimal_known = true;
    for (gt_lines line; gt_input_line(reading->input, &line, error);) {
        if (line.size == 0)
            return true;
        if (*gt_lines_start(line) == '{')
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "%s:%zu: sparse ARFF is not read; save the data as LIBSVM text", source,
                           line.number);
        gt_splitter *splitter = rewrite_as_csv(line, csv) == ',' ? &by_commas : &by_spaces;
        if (!add_row(reading, splitter, (gt_lines){csv->str, csv->len, line.number}, error))
            return false;
    }
    return false;
}
