#include "data/fields/missing_words.h"

static bool is_known(const gt_levels *known, const char *text) {
    return known->count > 0 && g_hash_table_contains(known->by_name, text);
}

gt_doubt gt_missing_resolve(gt_fields fields, const gt_levels *known, gt_values *values) {
    const gt_table *table = fields.table;
    size_t n_rows = fields.rows.n_rows;
    size_t column = values->column;
    gt_doubt doubt = {0};
    if (!table->separator || gt_values_converted(values, fields) || (known && known->count == 0))
        return doubt;
    size_t first = gt_values_first_text(values);
    if (first == n_rows && !known)
        return doubt;
    /* A file that quotes its text shows by a bare word that the value is missing. */
    bool quotes_text = false;
    if (first < n_rows) {
        doubt.other = gt_table_text(table, fields.rows.rows[first], column);
        quotes_text = gt_table_is_quoted(table, fields.rows.rows[first], column) &&
                      !strchr(doubt.other, table->separator) && !strpbrk(doubt.other, "\"\n");
    }
    for (size_t i = 0; i < n_rows; i++) {
        if (!gt_values_is_missing(values, i))
            continue;
        const char *text = gt_table_text(table, fields.rows.rows[i], column);
        if (!gt_is_missing_by_default(fields.notation, text))
            continue;
        bool quoted = gt_table_is_quoted(table, fields.rows.rows[i], column);
        if (!quoted && quotes_text)
            continue;
        if (known ? is_known(known, text) : quoted) {
            values->has_text = values->is_text[i] = true;
            continue;
        }
        doubt.word = doubt.word ? doubt.word : text;
        doubt.count += doubt.other && strcmp(text, doubt.word) == 0;
    }
    return doubt;
}

void gt_missing_assume(gt_fields fields, const gt_levels *known, gt_values *values) {
    size_t column = values->column;
    if (!gt_table_column(fields.table, column)->verbatim)
        return;
    for (size_t i = 0; i < fields.rows.n_rows; i++) {
        if (!values->is_text[i])
            continue;
        g_autofree char *text =
            gt_text_clean(gt_table_text(fields.table, fields.rows.rows[i], column));
        if (is_known(known, text))
            continue;
        gt_field field = gt_notation_read(fields.notation, text);
        values->numbers[i] = field.number;
        values->is_text[i] = field.kind == GT_FIELD_TEXT;
    }
}

static bool has_varied_numbers(const gt_values *values) {
    enum {
        FEW_VALUES = 10
    };
    double seen[FEW_VALUES];
    size_t count = 0;
    for (size_t i = 0; i < values->n_rows; i++) {
        double number = values->numbers[i];
        if (isnan(number))
            continue;
        size_t k = 0;
        while (k < count && seen[k] != number)
            k++;
        if (k == FEW_VALUES || number != floor(number))
            return true;
        seen[k] = number;
        count += k == count;
    }
    return false;
}

bool gt_could_lack_zeros(const double *numbers, size_t count) {
    double nearest = INFINITY;
    double farthest = 0;
    for (size_t i = 0; i < count; i++) {
        nearest = fmin(nearest, fabs(numbers[i]));
        farthest = fmax(farthest, fabs(numbers[i]));
    }
    return nearest > 0 && 10 * nearest < farthest;
}

size_t gt_missing_among_numbers(gt_fields fields, const gt_variable_spec *trained,
                                gt_values *values, size_t *first_row) {
    const gt_column *column = gt_table_column(fields.table, values->column);
    if (!values->has_text || column->type != GT_COLUMN_FIELDS || column->verbatim ||
        fields.notation->own_words_only)
        return 0;
    size_t count = 0;
    bool has_zero_word = false;
    for (size_t i = 0; i < values->n_rows; i++) {
        if (!values->is_text[i])
            continue;
        const char *text = gt_table_text(fields.table, fields.rows.rows[i], values->column);
        if (!gt_is_null_word(text))
            return 0;
        has_zero_word |= gt_is_zero_word(text);
        count++;
    }
    if (count == 0 || (!trained && !has_varied_numbers(values)))
        return 0;
    if (has_zero_word &&
        (trained ? !trained->has_missing : gt_could_lack_zeros(values->numbers, values->n_rows)))
        return 0;
    *first_row = fields.rows.rows[gt_values_first_text(values)];
    memset(values->is_text, false, values->n_rows);
    values->has_text = false;
    return count;
}

bool gt_doubt_is_like_code(gt_doubt doubt) {
    static const char capitals[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return doubt.count > 0 && strcmp(doubt.word, "NA") == 0 &&
           strlen(doubt.other) == strlen(doubt.word) && !doubt.other[strspn(doubt.other, capitals)];
}
