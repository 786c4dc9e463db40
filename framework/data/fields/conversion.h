/* Finds the columns whose text stands for amounts, dates or times of day, and converts them to
 * numbers. These calls go through all of a table's rows. */
#ifndef GT_DATA_FIELDS_CONVERSION_H
#define GT_DATA_FIELDS_CONVERSION_H

#include "data/fields/fields.h"
#include "data/frame/column_format.h"

/* The column's kind of format, and an amount's unit. Only if the kind is not plain does the result
 * hold text, which the caller frees. */
gt_column_format gt_infer_format(gt_fields fields, size_t column);

/* The order that the column's dates show, or unknown if they fit several or need none. */
gt_date_order gt_infer_date_order(gt_fields fields, size_t column);

/* The first of the hundred years that the column's years of two digits lie in; 0 if it has none. */
int gt_infer_first_year(gt_fields fields, size_t column, gt_date_order order);

/* The decimal mark that the column's amounts show, or unknown. */
gt_mark gt_infer_amount_mark(gt_fields fields, size_t column);

typedef struct gt_conversion {
    const gt_column_format *format;
    bool in_utc; /* dates count on the clock of UTC, and not on their own */
    /* These are set: words such as "unknown" that were taken as missing, and the first one's row.
     */
    size_t n_words;
    size_t first_word;
    size_t n_bare; /* numbers other than 0 that lack the amount's unit */
} gt_conversion;

/* A number or NaN for each row. A field that breaks the format is an error. */
double *gt_convert_column(gt_fields fields, size_t column, gt_conversion *conversion,
                          GError **error);

#endif
