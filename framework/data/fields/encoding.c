/* Finds a variable's distinct values, and makes levels of them. */
#include "base/borrowed.h"
#include "base/compare.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/threads/parallel.h"
#include "data/fields/values.h"
#include "data/table/text_index.h"

#include <stdlib.h>

enum {
    /* A file's text lies row by row, so one pass serves several columns, a tile at a time. */
    TILE_ROWS = 128,
    TILE_COLUMNS = 16
};

typedef struct encoder {
    gt_values *original;
    gt_values values; /* a copy, so that threads do not write to the same line of the cache */
    const gt_column *column;
    bool by_text;
    gt_text_index seen; /* texts, or else the bytes of numbers */
    uint32_t *of_level; /* in place of that for a column of codes: a level's code plus 1, or 0 */
} encoder;

static bool start_encoder(encoder *self, gt_values *values, gt_fields fields, GError **error) {
    *self = (encoder){values, *values, .column = gt_values_column(values, fields.table)};
    self->by_text = values->column != GT_COMPUTED && gt_column_has_text(self->column);
    if (!self->by_text)
        return gt_values_check_numbers(values, fields, "give a finite one, or NaN if it is missing",
                                       error);
    if (self->column->type != GT_COLUMN_CODES)
        return true;
    self->of_level = GT_NEW(uint32_t, gt_strings_count(&self->column->strings), error);
    return self->of_level != NULL;
}

static void finish_encoder(encoder *self, bool encoded) {
    self->values.encoded = encoded;
    *self->original = self->values;
    gt_text_index_clear(&self->seen);
    g_free(self->of_level);
}

/* The value of a row becomes the last of the distinct ones. */
static bool add_distinct(gt_values *values, const char *text, size_t index, size_t row,
                         GError **error) {
    gt_distinct_value value = {
        .text = text, .number = values->numbers[index] + 0.0, .first_row = row};
    gt_write_bytes(&values->distinct, &value, sizeof value);
    return gt_writer_check(&values->distinct, error);
}

static void set_code(gt_values *values, size_t index, uint32_t code) {
    values->codes[index] = code;
    gt_values_distinct(values, code)->count++;
}

/* In this and the next, `fields` are a tile's rows, which start at `top` among the variable's. */
static bool encode_codes(encoder *self, gt_fields fields, size_t top, GError **error) {
    gt_values *values = &self->values;
    for (size_t i = top; i < top + fields.rows.n_rows; i++) {
        values->codes[i] = GT_NO_CODE;
        if (gt_values_is_missing(values, i))
            continue;
        size_t row = fields.rows.rows[i - top];
        uint32_t *known = &self->of_level[self->column->codes[row]];
        if (!*known) {
            if (!add_distinct(values, gt_column_text(self->column, row), i, row, error))
                return false;
            *known = (uint32_t)gt_values_n_distinct(values);
        }
        set_code(values, i, *known - 1);
    }
    return true;
}

static bool encode_by_hashing(encoder *self, gt_fields fields, size_t top, GError **error) {
    static const double zero = 0; /* stands for -0 too */
    gt_values *values = &self->values;
    const char *texts[TILE_ROWS] = {0};
    if (self->by_text)
        gt_fields_find_texts(fields.table, fields.rows, values->column, texts);
    for (size_t i = top; i < top + fields.rows.n_rows; i++) {
        values->codes[i] = GT_NO_CODE;
        if (gt_values_is_missing(values, i))
            continue;
        const char *text = texts[i - top];
        const void *key = text;
        if (!text)
            key = values->numbers[i] == 0 ? &zero : &values->numbers[i];
        size_t size = text ? strlen(text) : sizeof(double);
        uint32_t code = gt_text_index_find(&self->seen, key, size);
        if (code == GT_NO_CODE) {
            code = (uint32_t)self->seen.count;
            if (!gt_text_index_add(&self->seen, key, size, error))
                return false;
            if (!add_distinct(values, text, i, fields.rows.rows[i - top], error))
                return false;
        }
        set_code(values, i, code);
    }
    return true;
}

static bool encode_rows(encoder *encoders, size_t count, gt_fields fields, GError **error) {
    gt_fields tile = fields;
    for (size_t top = 0; top < fields.rows.n_rows; top += TILE_ROWS) {
        tile.rows = (gt_subset){MIN(fields.rows.n_rows - top, TILE_ROWS), fields.rows.rows + top};
        for (encoder *each = encoders; each < encoders + count; each++)
            if (!(each->of_level ? encode_codes : encode_by_hashing)(each, tile, top, error))
                return false;
    }
    return true;
}

/* Up to TILE_COLUMNS variables, none of which is encoded yet. */
static bool encode_together(gt_values *const *variables, size_t count, gt_fields fields,
                            GError **error) {
    encoder encoders[TILE_COLUMNS];
    size_t n_started = 0;
    bool encoded = true;
    for (; encoded && n_started < count; n_started++)
        encoded = start_encoder(&encoders[n_started], variables[n_started], fields, error);
    encoded = encoded && encode_rows(encoders, count, fields, error);
    for (size_t v = 0; v < n_started; v++)
        finish_encoder(&encoders[v], encoded);
    return encoded;
}

bool gt_values_encode(gt_values *values, gt_fields fields, GError **error) {
    return values->encoded || encode_together(&values, 1, fields, error);
}

typedef struct encoding_job {
    gt_fields fields;
    gt_values **variables;
    size_t n_variables;
    size_t n_groups;
    GError **errors; /* of each group */
} encoding_job;

static void encode_group(void *data, size_t group, G_GNUC_UNUSED size_t thread) {
    const encoding_job *job = data;
    size_t first = job->n_variables * group / job->n_groups;
    size_t end = job->n_variables * (group + 1) / job->n_groups;
    encode_together(job->variables + first, end - first, job->fields, &job->errors[group]);
}

bool gt_values_list_encode(gt_values_list *list, gt_fields fields, const bool *wanted,
                           GError **error) {
    g_autofree gt_values **variables = GT_NEW(gt_values *, list->count, error);
    if (!variables)
        return false;
    size_t count = 0;
    for (size_t v = 0; v < list->count; v++)
        if (wanted[v] && !list->items[v].encoded)
            variables[count++] = &list->items[v];
    if (count == 0)
        return true;
    size_t n_threads = gt_threads_for_fields(count * fields.rows.n_rows);
    size_t n_groups = MIN(count, ((count - 1) / (n_threads * TILE_COLUMNS) + 1) * n_threads);
    g_autofree GError **errors = GT_NEW(GError *, n_groups, error);
    if (!errors)
        return false;
    gt_parallel(n_threads, n_groups, encode_group,
                &(encoding_job){fields, variables, count, n_groups, errors});
    return gt_keep_first_error(errors, n_groups, error);
}

typedef struct named_value {
    char *name;
    double rank; /* decides the order before the name does */
    gt_distinct_value *value;
} named_value;

static int in_level_order(const void *left, const void *right) {
    const named_value *a = left;
    const named_value *b = right;
    return a->rank != b->rank ? GT_COMPARE(a->rank, b->rank) : strcmp(a->name, b->name);
}

char *gt_values_level_name(const gt_values *values, const gt_table *table,
                           const gt_distinct_value *value, bool all_numbers) {
    if (values->logical)
        return g_strdup(value->number != 0 ? "TRUE" : "FALSE");
    if (!value->text)
        return g_strdup(gt_number_format(value->number).text);
    if (gt_values_column(values, table)->verbatim)
        return g_strdup(value->text);
    return gt_level_name(value->text, all_numbers ? value->number : NAN);
}

static void name_values(gt_values *values, const gt_table *table, named_value *named) {
    const gt_column *column = gt_values_column(values, table);
    bool all_numbers = true;
    for (size_t k = 0; k < gt_values_n_distinct(values); k++)
        all_numbers &= !isnan(gt_values_distinct(values, k)->number);
    for (size_t k = 0; k < gt_values_n_distinct(values); k++) {
        gt_distinct_value *value = gt_values_distinct(values, k);
        double rank = all_numbers ? value->number : 0;
        named[k] = (named_value){gt_values_level_name(values, table, value, all_numbers),
                                 column->ordered ? column->codes[value->first_row] : rank, value};
    }
}

bool gt_values_make_levels(gt_values *values, const gt_table *table, gt_levels *levels,
                           GError **error) {
    size_t n_distinct = gt_values_n_distinct(values);
    g_autofree named_value *named = GT_NEW(named_value, n_distinct, error);
    if (!named)
        return false;
    char **names = GT_NEW(char *, n_distinct + 1, error);
    if (!names)
        return false;
    name_values(values, table, named);
    qsort(named, n_distinct, sizeof *named, in_level_order);
    size_t count = 0;
    for (size_t k = 0; k < n_distinct; k++) {
        if (count > 0 && strcmp(named[k].name, names[count - 1]) == 0)
            g_free(named[k].name);
        else
            names[count++] = named[k].name;
        named[k].value->level = count - 1;
    }
    if (!gt_levels_init(levels, names))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "two different values are spelled alike");
    return true;
}

void gt_values_store_levels(gt_values *values) {
    for (size_t i = 0; i < values->n_rows; i++)
        if (values->codes[i] != GT_NO_CODE)
            values->numbers[i] = (uint32_t)gt_values_level(values, i);
}
