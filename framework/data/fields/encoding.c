/* Finds a variable's distinct values, and makes levels of them. */
#include "base/borrowed.h"
#include "base/compare.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/threads/parallel.h"
#include "data/fields/values.h"

#include <stdlib.h>

enum {
    TEXTS_AT_ONCE = 128
};

/* A number's bits serve as its key. Adding zero makes -0 the same as 0. */
static void *number_key(double number) {
    G_STATIC_ASSERT(sizeof(void *) == sizeof(double));
    void *key = NULL;
    number += 0.0;
    memcpy(&key, &number, sizeof key);
    return key;
}

static guint hash_number(const void *key) {
    uint64_t bits = (uintptr_t)key;
    return (guint)((bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> 32);
}

/* Adds the value of a row as a new one. Returns its code plus 1, or 0 if memory ran out. */
static uint32_t add_distinct(gt_values *values, const char *text, size_t index, size_t row) {
    gt_distinct_value value = {
        .text = text, .number = values->numbers[index] + 0.0, .first_row = row};
    gt_write_bytes(&values->distinct, &value, sizeof value);
    return values->distinct.failed ? 0 : (uint32_t)gt_values_n_distinct(values);
}

static void set_code(gt_values *values, size_t index, uint32_t code_plus_1) {
    values->codes[index] = code_plus_1 - 1;
    if (code_plus_1 > 0)
        gt_values_distinct(values, code_plus_1 - 1)->count++;
}

/* A column of codes needs no hashing. */
static bool encode_codes(gt_values *values, gt_fields fields, const gt_column *column,
                         GError **error) {
    g_autofree uint32_t *seen = GT_NEW(uint32_t, gt_strings_count(&column->strings), error);
    if (!seen)
        return false;
    for (size_t i = 0; i < values->n_rows; i++) {
        size_t row = fields.rows.rows[i];
        uint32_t given = column->codes[row];
        bool missing = gt_values_is_missing(values, i);
        if (!missing && !seen[given])
            seen[given] = add_distinct(values, gt_column_text(column, row), i, row);
        set_code(values, i, missing ? 0 : seen[given]);
    }
    return gt_writer_check(&values->distinct, error);
}

/* `seen` goes from a text, or else from a number, to its code plus 1. */
static uint32_t find_or_add(gt_values *values, GHashTable *seen, const char *text, size_t index,
                            size_t row) {
    void *number = number_key(values->numbers[index]);
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(seen, text ? text : number));
    if (found)
        return found;
    found = add_distinct(values, text, index, row);
    g_hash_table_insert(seen, text ? gt_borrowed(text) : number, GUINT_TO_POINTER(found));
    return found;
}

static bool encode_by_hashing(gt_values *values, gt_fields fields, bool by_text, GError **error) {
    g_autoptr(GHashTable) seen =
        by_text ? g_hash_table_new(g_str_hash, g_str_equal) : g_hash_table_new(hash_number, NULL);
    const char *texts[TEXTS_AT_ONCE] = {0};
    for (size_t top = 0; top < values->n_rows && !values->distinct.failed; top += TEXTS_AT_ONCE) {
        gt_subset rows = {MIN(values->n_rows - top, TEXTS_AT_ONCE), fields.rows.rows + top};
        if (by_text)
            gt_fields_find_texts(fields.table, rows, values->column, texts);
        for (size_t i = 0; i < rows.n_rows; i++) {
            bool missing = gt_values_is_missing(values, top + i);
            set_code(values, top + i,
                     missing ? 0 : find_or_add(values, seen, texts[i], top + i, rows.rows[i]));
        }
    }
    return gt_writer_check(&values->distinct, error);
}

bool gt_values_encode(gt_values *values, gt_fields fields, GError **error) {
    if (values->encoded)
        return true;
    const gt_column *column = gt_values_column(values, fields.table);
    bool by_text = values->column != GT_COMPUTED && gt_column_has_text(column);
    if (!by_text && !gt_values_check_numbers(values, fields,
                                             "give a finite one, or NaN if it is missing", error))
        return false;
    values->encoded = true;
    if (column->type == GT_COLUMN_CODES)
        return encode_codes(values, fields, column, error);
    return encode_by_hashing(values, fields, by_text, error);
}

typedef struct encoding_job {
    gt_values_list *list;
    gt_fields fields;
    const bool *wanted;
    GError **errors; /* of each variable */
} encoding_job;

static void encode_one(void *data, size_t variable, G_GNUC_UNUSED size_t thread) {
    const encoding_job *job = data;
    if (!job->wanted[variable])
        return;
    /* A copy keeps threads from writing to the same line of the cache. */
    gt_values values = job->list->items[variable];
    gt_values_encode(&values, job->fields, &job->errors[variable]);
    job->list->items[variable] = values;
}

bool gt_values_list_encode(gt_values_list *list, gt_fields fields, const bool *wanted,
                           GError **error) {
    size_t n_wanted = 0;
    for (size_t v = 0; v < list->count; v++)
        n_wanted += wanted[v];
    if (n_wanted == 0)
        return true;
    g_autofree GError **errors = GT_NEW(GError *, list->count, error);
    if (!errors)
        return false;
    gt_parallel(gt_threads_for_fields(n_wanted * fields.rows.n_rows), list->count, encode_one,
                &(encoding_job){list, fields, wanted, errors});
    bool encoded = true;
    for (size_t v = 0; v < list->count; v++) {
        if (!errors[v])
            continue;
        g_propagate_error(encoded ? error : NULL, errors[v]);
        encoded = false;
    }
    return encoded;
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
