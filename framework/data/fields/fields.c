#include "data/fields/fields.h"

#include "base/system/simd.h"
#include "base/threads/parallel.h"

enum {
    FIELDS_PER_THREAD = 20000
};

size_t gt_threads_for_fields(size_t n_fields) {
    size_t n_threads = n_fields / FIELDS_PER_THREAD;
    return n_threads > 1 ? MIN(n_threads, gt_n_cores()) : 1;
}

void gt_fields_find_texts(const gt_table *table, gt_subset rows, size_t column,
                          const char **restrict texts) {
    for (size_t i = 0; i < rows.n_rows; i++) {
        texts[i] = gt_table_text(table, rows.rows[i], column);
        /* A text is read by the word or the vector, which may reach into the next line. */
        gt_prefetch(texts[i], 0);
        gt_prefetch(texts[i], 32);
    }
}

size_t gt_count_nan(const double *values, size_t count) {
    size_t n_nan = 0;
    for (size_t i = 0; i < count; i++)
        n_nan += isnan(values[i]) != 0;
    return n_nan;
}

void gt_refuse_text(const gt_table *table, size_t row, size_t column, const char *way_out,
                    GError **error) {
    gt_quoted name = gt_quote(gt_table_name(table, column));
    gt_quoted value = gt_table_quote(table, row, column);
    if (gt_table_column(table, column)->type == GT_COLUMN_FIELDS &&
        !gt_table_column(table, column)->verbatim &&
        gt_is_any_number(gt_table_text(table, row, column)))
        gt_table_set_error(table, row, error,
                           "column %s: the decimal mark of %s is in doubt; give --decimal . or "
                           "--decimal , and use that one throughout",
                           name.text, value.text);
    else
        gt_table_set_error(table, row, error, "column %s: %s is not a number; %s", name.text,
                           value.text, way_out);
}
