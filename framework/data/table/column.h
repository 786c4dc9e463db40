/* One column of a table: its name, its type, and its values unless they lie in a file's rows. */
#ifndef GT_DATA_TABLE_COLUMN_H
#define GT_DATA_TABLE_COLUMN_H

#include "base/writer.h"

/* A list of strings in one block of memory, some of which may be missing. Start with `{0}`. */
typedef struct gt_strings {
    gt_writer text;   /* the strings, with a zero after each */
    gt_writer starts; /* of size_t: where each is in `text`, or SIZE_MAX if it is missing */
} gt_strings;

/* Adds `size` bytes, or a missing string if `text` is NULL. False, with nothing added, unless they
 * are UTF-8 without a zero and within the limit of a field. */
bool gt_strings_add(gt_strings *strings, const char *text, size_t size);
/* False if memory ran out while strings were added. */
bool gt_strings_check(const gt_strings *strings, GError **error);
void gt_strings_clear(gt_strings *strings);

static inline size_t gt_strings_count(const gt_strings *strings) {
    return strings->starts.size / sizeof(size_t);
}

/* NULL if it is missing. */
static inline const char *gt_strings_at(const gt_strings *strings, size_t index) {
    size_t start = ((const size_t *)strings->starts.bytes)[index];
    return start == SIZE_MAX ? NULL : (const char *)strings->text.bytes + start;
}

typedef enum gt_column_type {
    /* A file's fields, which lie in the table's rows. They stay text, because only a formula or a
     * model says whether "01" is a number or a level. */
    GT_COLUMN_FIELDS,
    /* Likewise, but a row may leave its field out, which then holds the first of `strings`: "0", or
     * the first of a factor's declared levels. With no `strings`, such a field is missing. */
    GT_COLUMN_SPARSE_FIELDS,
    GT_COLUMN_NUMBERS,
    GT_COLUMN_CODES,
    GT_COLUMN_TIMES,
    GT_COLUMN_TEXT
} gt_column_type;

/* The code of a missing value. */
#define GT_NO_CODE UINT32_MAX

typedef struct gt_column {
    char *name;
    char *other_name; /* from a second header row; or NULL */
    gt_column_type type;
    bool factor;    /* declared so, by an ARFF header or by the caller */
    bool verbatim;  /* declared to be text, so a file's notation does not apply to it */
    bool ordered;   /* its levels keep their order, and are not sorted */
    bool unnamed;   /* its name was made up */
    bool row_names; /* never a predictor */
    bool repeated;  /* another column has the same name */
    char *fault;    /* why the column cannot be used, as a message; or NULL */

    double *numbers; /* NUMBERS, or TIMES in seconds since 1970; NaN is missing */
    uint32_t *codes; /* CODES */
    /* The levels of CODES, or each row's TEXT. NUMBERS have each row's digits here if some are
     * whole numbers that a double cannot tell apart, as long IDs are. */
    gt_strings strings;
    GTimeZone *time_zone; /* of TIMES; NULL if they are local times */
} gt_column;

void gt_column_clear(gt_column *column);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_column, gt_column_clear)

/* `zone` is a name such as "Europe/Paris", or an offset such as "+02:00". */
bool gt_column_set_time_zone(gt_column *column, const char *zone, GError **error);

/* Whether the column's fields have text of their own, beside any number that they stand for. */
static inline bool gt_column_has_text(const gt_column *column) {
    return !column->numbers || gt_strings_count(&column->strings) > 0;
}

/* The text of a column that has text and is not of FIELDS; NULL if the value is missing. */
static inline const char *gt_column_text(const gt_column *column, size_t row) {
    if (column->type != GT_COLUMN_CODES)
        return gt_strings_at(&column->strings, row);
    uint32_t code = column->codes[row];
    return code == GT_NO_CODE ? NULL : gt_strings_at(&column->strings, code);
}

/* Appends a value of a column that is not of FIELDS. False, with nothing added, if it is missing.
 */
bool gt_column_append_value(const gt_column *column, size_t row, GString *text);

#endif
