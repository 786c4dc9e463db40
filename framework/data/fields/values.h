/* The values of variables in some rows of a table. Each field is read as a number, as missing or as
 * text. A variable that is to be a factor is then encoded, which gives each row a code among its
 * distinct values. */
#ifndef GT_DATA_FIELDS_VALUES_H
#define GT_DATA_FIELDS_VALUES_H

#include "data/fields/fields.h"

#include <stdatomic.h>

/* Stands for the column of a variable that is computed. */
#define GT_COMPUTED SIZE_MAX

typedef struct gt_distinct_value {
    const char *text; /* in the table; NULL for a number that was never text */
    double number;    /* NaN unless it reads as one */
    size_t count;
    size_t first_row; /* of the table */
    size_t level;     /* the code of its level, once that is known */
} gt_distinct_value;

typedef struct gt_values {
    size_t column;   /* or GT_COMPUTED */
    bool logical;    /* the numbers stand for FALSE and TRUE */
    bool as_written; /* it is a factor, so its text is not converted to amounts or times */
    size_t n_rows;
    double *numbers; /* NaN where a field is missing or text */
    bool *is_text;
    atomic_bool has_text;
    atomic_bool has_nan;
    atomic_bool has_padded_digits; /* a field such as "01" */

    bool encoded;
    uint32_t *codes;    /* then places in `distinct`, or GT_NO_CODE */
    gt_writer distinct; /* of gt_distinct_value, in order of appearance */
} gt_values;

/* Variables whose numbers lie one after another, as a frame holds them. Start with `{0}`. */
typedef struct gt_values_list {
    size_t count;
    gt_values *items;
    double *numbers;
    bool *is_text;
    uint32_t *codes; /* untouched, and so taking no memory, for a variable that is not encoded */
} gt_values_list;

/* Makes room for variables, each of which is computed until it is given a column. */
bool gt_values_list_init(gt_values_list *list, size_t count, size_t n_rows, GError **error);
/* Reads each variable that has a column. */
void gt_values_list_read(gt_values_list *list, gt_fields fields);
/* Makes the list that of one column, and reads it. */
bool gt_values_list_read_column(gt_values_list *list, gt_fields fields, size_t column,
                                GError **error);
/* Encodes the variables that `wanted` flags, on several threads. */
bool gt_values_list_encode(gt_values_list *list, gt_fields fields, const bool *wanted,
                           GError **error);
void gt_values_list_clear(gt_values_list *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_values_list, gt_values_list_clear)

/* The declarations of the variable's column. A computed variable has none. */
const gt_column *gt_values_column(const gt_values *values, const gt_table *table);

/* The amounts or times that the variable reads in place of its column's text; or NULL. */
static inline const double *gt_values_converted(const gt_values *values, gt_fields fields) {
    return values->column == GT_COMPUTED || values->as_written ? NULL
                                                               : fields.converted[values->column];
}

static inline bool gt_values_is_missing(const gt_values *values, size_t index) {
    return isnan(values->numbers[index]) && !values->is_text[index];
}

size_t gt_values_count_missing(const gt_values *values);
/* The index of the first field that is text; `n_rows` if there is none. */
size_t gt_values_first_text(const gt_values *values);
/* Refuses the first field that is text. `way_out` ends the message. */
bool gt_values_check_numbers(const gt_values *values, gt_fields fields, const char *way_out,
                             GError **error);

/* Keeps the flagged rows. The variable is then no longer encoded. */
void gt_values_keep(gt_values *values, const bool *kept);

/* Does nothing if the variable is encoded. */
bool gt_values_encode(gt_values *values, gt_fields fields, GError **error);

static inline size_t gt_values_n_distinct(const gt_values *values) {
    return values->distinct.size / sizeof(gt_distinct_value);
}

static inline gt_distinct_value *gt_values_distinct(const gt_values *values, size_t code) {
    return (gt_distinct_value *)values->distinct.bytes + code;
}

/* The name of a distinct value's level. Only among `all_numbers` are 1 and 1.0 the same. */
char *gt_values_level_name(const gt_values *values, const gt_table *table,
                           const gt_distinct_value *value, bool all_numbers);

/* Makes levels of an encoded variable, and gives each distinct value its level. Declared levels
 * keep their order; others are in order of value if all are numbers, and otherwise of bytes. */
bool gt_values_make_levels(gt_values *values, const gt_table *table, gt_levels *levels,
                           GError **error);

/* The level of a row that is not missing. */
static inline size_t gt_values_level(const gt_values *values, size_t index) {
    return gt_values_distinct(values, values->codes[index])->level;
}

/* Puts each row's level in place of its number, since models take a factor in that form. */
void gt_values_store_levels(gt_values *values);

#endif
