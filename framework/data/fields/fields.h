/* Some rows of a table, together with what is needed to read their fields. */
#ifndef GT_DATA_FIELDS_FIELDS_H
#define GT_DATA_FIELDS_FIELDS_H

#include "data/frame/variable_spec.h"

typedef struct gt_fields {
    const gt_table *table;
    gt_subset rows; /* always listed */
    const gt_notation *notation;
    /* For each column whose text stands for amounts or times, their numbers in all of the table's
     * rows. NULL for any other column. */
    double *const *converted;
    const GArray *formats; /* the design's, which say what those numbers are */
} gt_fields;

/* A column's numbers in all of the table's rows, or NULL if they have to be read from text. */
static inline const double *gt_fields_numbers(gt_fields fields, size_t column) {
    const double *converted = fields.converted[column];
    return converted ? converted : gt_table_column(fields.table, column)->numbers;
}

/* `row` is the table's. A time is the seconds since 1970 that a local clock would count. */
static inline gt_field gt_fields_get(gt_fields fields, size_t row, size_t column) {
    const double *numbers = gt_fields_numbers(fields, column);
    return numbers ? gt_field_of_number(numbers[row])
                   : gt_table_field(fields.table, fields.notation, row, column);
}

/* The threads that are worth starting to go through the text of so many fields. */
size_t gt_threads_for_fields(size_t n_fields);

/* Finds the text of a few fields, and starts to fetch it into the cache. */
void gt_fields_find_texts(const gt_table *table, gt_subset rows, size_t column, const char **texts);

/* Writes finite numbers, and NaN where a value is missing. Text, or a result that is not finite, is
 * an error. */
bool gt_fields_compute(gt_fields fields, const gt_expression *expression, double *values,
                       GError **error);

size_t gt_count_nan(const double *values, size_t count);

/* Sets the error for a field that should have been a number. `way_out` ends the message. */
void gt_refuse_text(const gt_table *table, size_t row, size_t column, const char *way_out,
                    GError **error);

#endif
