/* Reads Weka's ARFF, whose rows may be dense, as in `1,0,a`, or sparse, as in `{0 1, 2 a}`. The
 * first row decides how all are stored. */
#include "base/compare.h"
#include "base/number.h"
#include "data/read/table_reader.h"
#include "data/table/limits.h"

typedef struct attribute {
    bool numeric;
    GHashTable *levels; /* NULL unless it is nominal */
    /* What a sparse row means by leaving it out, and then any other levels; see gt_column. */
    gt_strings values;
} attribute;

/* One value of the row that is being read. */
typedef struct arff_value {
    uint32_t attribute;
    uint32_t offset; /* in the row's text, with GT_QUOTED unless the value is missing */
} arff_value;

typedef struct arff {
    gt_table_reader *reader;
    GArray *attributes;
    gt_notation notation; /* for the numbers that the option "na" calls missing */
    GString *text;        /* the values of one row, with a zero after each */
    GArray *values;       /* of arff_value, in order of attribute */
    GArray *offsets;      /* of uint32_t: scratch space for a dense row */
    bool has_rows;
} arff;

static void clear_attribute(void *data) {
    attribute *declared = data;
    g_clear_pointer(&declared->levels, g_hash_table_unref);
    gt_strings_clear(&declared->values);
}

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

static const char *skip_spaces(const char *at) {
    return at + strspn(at, " \t");
}

static bool is_quote(char letter) {
    return letter == '\'' || letter == '"';
}

static char unescape(char letter) {
    switch (letter) {
    case 'n':
        return '\n';
    case 'r':
        return '\r';
    case 't':
        return '\t';
    default:
        return letter;
    }
}

/* Appends the value at `at`, which is in quotes or else runs up to one of `ends`. Returns what
 * follows it after any spaces, or NULL if its quote is not closed. */
static const char *read_value(const char *at, const char *ends, GString *text) {
    if (!is_quote(*at)) {
        size_t extent = strcspn(at, ends);
        size_t size = extent;
        while (size > 0 && g_ascii_isspace(at[size - 1]))
            size--;
        g_string_append_len(text, at, (gssize)size);
        return skip_spaces(at + extent);
    }
    char quote = *at++;
    for (; *at != quote; at++) {
        if (*at == '\n')
            return NULL;
        bool escaped = *at == '\\' && at[1] != '\n';
        at += escaped;
        g_string_append_c(text, escaped ? unescape(*at) : *at);
    }
    return skip_spaces(at + 1);
}

/* Values have commas between them; or spaces, if there is no comma outside quotes before `end`. */
static bool has_commas(const char *at, char end) {
    char quote = '\0';
    for (char before = ' '; *at != '\n'; before = *at++) {
        if (quote) {
            quote = *at == quote ? '\0' : quote;
            at += *at == '\\' && at[1] != '\n';
        } else if (*at == ',' || *at == end) {
            return *at == ',';
        } else if (is_quote(*at) && g_ascii_isspace(before)) {
            quote = *at;
        }
    }
    return false;
}

/* `at` follows the opening brace. False if the list is not closed. */
static bool read_levels(const char *at, attribute *declared) {
    const char *ends = has_commas(at, '}') ? ",}\n" : " \t}\n";
    for (at = skip_spaces(at); *at != '}'; at = skip_spaces(at + (*at == ','))) {
        if (*at == '\n')
            return false;
        GString *level = g_string_new(NULL);
        at = read_value(at, ends, level);
        if (!g_hash_table_contains(declared->levels, level->str))
            gt_strings_add(&declared->values, level->str, level->len);
        g_hash_table_add(declared->levels, g_string_free(level, FALSE));
        if (!at)
            return false;
    }
    return true;
}

static bool is_type(const char *at, const char *type) {
    return g_ascii_strncasecmp(at, type, strlen(type)) == 0;
}

static bool add_attribute(arff *file, const char *at, size_t line, GError **error) {
    gt_table *table = file->reader->table;
    g_autoptr(GString) name = g_string_new(NULL);
    at = read_value(at, " \t{\n", name);
    if (!at || name->len == 0 || *at == '\n' || is_type(at, "relational"))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: an attribute needs a name, then numeric, string, date or {levels}",
                       table->source, line);
    bool nominal = *at == '{';
    attribute declared = {
        .numeric = is_type(at, "numeric") || is_type(at, "real") || is_type(at, "integer"),
        .levels = nominal ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL};
    if (declared.numeric)
        gt_strings_add(&declared.values, "0", 1);
    bool closed = !nominal || read_levels(at + 1, &declared);
    g_array_append_val(file->attributes, declared);
    if (!closed)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: the levels of %s are not closed; end the line with }",
                       table->source, line, gt_quote(name->str).text);
    if (!gt_strings_check(&declared.values, error))
        return false;
    gt_column column = {.name = gt_text_clean(name->str),
                        .factor = nominal,
                        .verbatim = nominal || is_type(at, "string")};
    return gt_table_add_column(table, column, error);
}

static bool read_header(arff *file, GError **error) {
    gt_table_reader *reader = file->reader;
    gt_table *table = reader->table;
    for (gt_lines line; gt_line_reader_line(reader->input, &line, error);) {
        if (line.size == 0)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s has no @data line after its attributes",
                           table->source);
        if (is_blank_or_comment(line) || after_keyword(line, "@relation"))
            continue;
        if (after_keyword(line, "@data") && table->columns->len > 0)
            return true;
        const char *declaration = after_keyword(line, "@attribute");
        if (!declaration)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s:%zu: expected @attribute%s",
                           table->source, line.number, table->columns->len ? " or @data" : "");
        if (!add_attribute(file, declaration, line.number, error))
            return false;
    }
    return false;
}

static bool refuse_row(const arff *file, gt_lines line, const char *problem, GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s:%zu: %s", file->reader->table->source,
                   line.number, problem);
}

/* Adds the value at `*at` to the row, and moves past it. Only a bare "?" is missing. It is stored
 * as an empty field, and any other value as a quoted one. */
static bool take_value(arff *file, gt_lines line, uint32_t index, const char **at, const char *ends,
                       GError **error) {
    arff_value value = {.attribute = index, .offset = (uint32_t)file->text->len};
    bool bare = !is_quote(**at);
    *at = read_value(*at, ends, file->text);
    if (!*at)
        return refuse_row(file, line, "a quote opens a value and is not closed", error);
    if (file->text->len - value.offset > GT_MAX_FIELD_BYTES)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: a field is longer than %d MB, which is the limit",
                       file->reader->table->source, line.number, GT_MAX_FIELD_BYTES >> 20);
    if (bare && strcmp(file->text->str + value.offset, "?") == 0)
        g_string_truncate(file->text, value.offset);
    else
        value.offset |= GT_QUOTED;
    g_string_append_c(file->text, '\0');
    g_array_append_val(file->values, value);
    return true;
}

static const arff_value *value_at(const arff *file, size_t index) {
    return &g_array_index(file->values, arff_value, index);
}

/* The row that has been read, with `n_fields` fields that start at `file->offsets`. */
static gt_record record_of(const arff *file, gt_lines line, size_t n_fields) {
    return (gt_record){.line = line.number,
                       .n_fields = n_fields,
                       .offsets = &g_array_index(file->offsets, uint32_t, 0),
                       .text = file->text->str,
                       .size = file->text->len};
}

static bool split_dense_row(arff *file, gt_lines line, GError **error) {
    const char *at = gt_lines_start(line);
    const char *ends = has_commas(at, '%') ? ",%\n" : " \t%\n";
    for (; *at != '\n' && *at != '%'; at = skip_spaces(at + (*at == ',')))
        if (!take_value(file, line, file->values->len, &at, ends, error))
            return false;
    if (file->values->len == file->attributes->len)
        return true;
    g_array_append_vals(file->offsets, &value_at(file, 0)->offset, 1);
    gt_record record = record_of(file, line, file->values->len);
    return gt_table_reader_refuse_width(file->reader, &record, error);
}

static int compare_values(const void *first, const void *second) {
    const arff_value *a = first;
    const arff_value *b = second;
    return GT_COMPARE(a->attribute, b->attribute);
}

static bool is_rising(const arff *file) {
    for (size_t k = 1; k < file->values->len; k++)
        if (value_at(file, k - 1)->attribute >= value_at(file, k)->attribute)
            return false;
    return true;
}

/* Adds one "INDEX VALUE". */
static bool take_pair(arff *file, gt_lines line, const char **at, GError **error) {
    size_t n_digits = strspn(*at, "0123456789");
    const char *value = skip_spaces(*at + n_digits);
    if (n_digits == 0 || value == *at + n_digits || strchr(",}\n", *value))
        return refuse_row(
            file, line,
            "a sparse row is pairs of an index and a value, in braces, as in {0 1.5, 3 yes}",
            error);
    guint64 index = g_ascii_strtoull(*at, NULL, 10);
    if (index >= file->attributes->len)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: there is no attribute %.*s; they are numbered from 0 to %u",
                       file->reader->table->source, line.number, (int)MIN(n_digits, 20), *at,
                       file->attributes->len - 1);
    *at = value;
    return take_value(file, line, (uint32_t)index, at, ", \t}\n", error);
}

static bool split_sparse_row(arff *file, gt_lines line, GError **error) {
    const char *at = skip_spaces(gt_lines_start(line) + 1);
    for (; *at != '}'; at = skip_spaces(at + (*at == ',')))
        if (!take_pair(file, line, &at, error))
            return false;
    at = skip_spaces(at + 1);
    if (*at != '\n' && *at != '%')
        return refuse_row(file, line,
                          "something follows the row's }; to give weights, make them an attribute",
                          error);
    if (is_rising(file))
        return true;
    g_array_sort(file->values, compare_values);
    if (!is_rising(file))
        return refuse_row(file, line, "an index is there twice; keep one", error);
    return true;
}

/* Weka reads NaN as a missing number. */
static bool is_legal_number(const arff *file, const char *value) {
    if (gt_number_parse(value, &(double){0}) || strcmp(value, "NaN") == 0 ||
        strcmp(value, "nan") == 0)
        return true;
    return *value && gt_notation_read(&file->notation, value).kind == GT_FIELD_MISSING &&
           !gt_is_missing_by_default(&file->notation, value);
}

/* A fault is kept with its column, since it matters only if the column is used. */
static void check_declarations(const arff *file, gt_lines line) {
    gt_table *table = file->reader->table;
    for (size_t k = 0; k < file->values->len; k++) {
        size_t j = value_at(file, k)->attribute;
        uint32_t offset = value_at(file, k)->offset;
        const attribute *declared = &g_array_index(file->attributes, attribute, j);
        gt_column *column = &g_array_index(table->columns, gt_column, j);
        const char *value = file->text->str + (offset & ~GT_QUOTED);
        if (column->fault || !(offset & GT_QUOTED))
            continue;
        bool legal = declared->levels ? g_hash_table_contains(declared->levels, value)
                                      : !declared->numeric || is_legal_number(file, value);
        if (!legal)
            column->fault = g_strdup_printf(
                "%s:%zu: column %s: %s is not %s; correct it, or write ? if it is missing",
                table->source, line.number, gt_quote(column->name).text, gt_quote(value).text,
                declared->levels ? "among the levels that its @attribute line declares"
                                 : "a number");
    }
}

/* Stores a field for every attribute, those that the row left out too. */
static bool store_dense_row(arff *file, gt_lines line, GError **error) {
    for (size_t j = 0, k = 0; j < file->attributes->len; j++) {
        if (k < file->values->len && value_at(file, k)->attribute == j) {
            g_array_append_vals(file->offsets, &value_at(file, k++)->offset, 1);
            continue;
        }
        const gt_strings *omitted = &g_array_index(file->attributes, attribute, j).values;
        uint32_t offset = (uint32_t)file->text->len;
        if (gt_strings_count(omitted) > 0) {
            g_string_append(file->text, gt_strings_at(omitted, 0));
            offset |= GT_QUOTED;
        }
        g_string_append_c(file->text, '\0');
        g_array_append_val(file->offsets, offset);
        if (file->text->len > GT_MAX_ROW_BYTES)
            return refuse_row(file, line, "the row is longer than the limit once it is filled in",
                              error);
    }
    gt_record record = record_of(file, line, file->attributes->len);
    return gt_table_reader_end_row(file->reader, &record, error);
}

static bool store_sparse_row(arff *file, gt_lines line, GError **error) {
    gt_table *table = file->reader->table;
    gt_stored_row row = {.start = table->text.size, .line = line.number};
    gt_write_bytes(&table->rows, &row, sizeof row);
    gt_write_bytes(&table->text, file->text->str, file->text->len + 1);
    for (size_t k = 0; k < file->values->len; k++) {
        gt_write_bytes(&table->indices, &value_at(file, k)->attribute, sizeof(uint32_t));
        gt_write_bytes(&table->offsets, &value_at(file, k)->offset, sizeof(uint32_t));
    }
    size_t end = table->indices.size / sizeof(uint32_t);
    gt_write_bytes(&table->starts, &end, sizeof end);
    table->n_rows++;
    const gt_writer *arrays[] = {&table->rows, &table->text, &table->indices, &table->offsets,
                                 &table->starts};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        if (!gt_writer_check(arrays[i], error))
            return false;
    return true;
}

static void make_table_sparse(arff *file) {
    gt_table *table = file->reader->table;
    table->has_sparse_fields = true;
    gt_write_bytes(&table->starts, &(size_t){0}, sizeof(size_t));
    for (size_t j = 0; j < file->attributes->len; j++) {
        gt_column *column = &g_array_index(table->columns, gt_column, j);
        attribute *declared = &g_array_index(file->attributes, attribute, j);
        column->type = GT_COLUMN_SPARSE_FIELDS;
        column->strings = declared->values;
        declared->values = (gt_strings){0};
    }
}

static bool add_row(arff *file, gt_lines line, GError **error) {
    bool is_sparse = *gt_lines_start(line) == '{';
    if (is_sparse && !file->has_rows)
        make_table_sparse(file);
    file->has_rows = true;
    g_string_truncate(file->text, 0);
    g_array_set_size(file->values, 0);
    g_array_set_size(file->offsets, 0);
    bool split =
        is_sparse ? split_sparse_row(file, line, error) : split_dense_row(file, line, error);
    if (!split)
        return false;
    if (!gt_table_reader_begin_row(file->reader, error))
        return false;
    check_declarations(file, line);
    if (file->reader->table->has_sparse_fields)
        return store_sparse_row(file, line, error);
    return store_dense_row(file, line, error);
}

static bool read_file(arff *file, GError **error) {
    if (!read_header(file, error))
        return false;
    for (gt_lines line; gt_line_reader_line(file->reader->input, &line, error);) {
        if (line.size == 0)
            return true;
        if (!is_blank_or_comment(line) && !add_row(file, line, error))
            return false;
    }
    return false;
}

bool gt_read_arff(gt_table_reader *reader, GError **error) {
    g_autoptr(GArray) attributes = g_array_new(FALSE, FALSE, sizeof(attribute));
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(arff_value));
    g_autoptr(GString) text = g_string_new(NULL);
    g_array_set_clear_func(attributes, clear_attribute);
    arff file = {.reader = reader,
                 .attributes = attributes,
                 .text = text,
                 .values = values,
                 .offsets = offsets};
    reader->table->mark = GT_MARK_POINT;
    if (reader->table->na)
        gt_notation_set_missing(&file.notation, reader->table->na);
    bool read = read_file(&file, error);
    gt_notation_clear(&file.notation);
    return read;
}
