/* Numbers that are written with a unit: "10.76%", "$29,181", "(1.234,50 €)", "12 kg". */
#ifndef GT_DATA_TABLE_AMOUNTS_H
#define GT_DATA_TABLE_AMOUNTS_H

#include "data/table/notation.h"

typedef enum gt_unit_kind {
    GT_UNIT_NONE,
    GT_UNIT_CURRENCY,
    GT_UNIT_PERCENT,
    GT_UNIT_WORD
} gt_unit_kind;

typedef struct gt_amount {
    char digits[48]; /* with their marks */
    char unit[24];   /* what stands before and after them, without spaces */
    gt_unit_kind kind;
    bool negative;
} gt_amount;

/* Whether all of `text` is a number with at most one unit. A band such as "< 1 year" is not. */
bool gt_amount_parse(const char *text, gt_amount *amount);

/* Whether it is a negative number as accounts write one, with no unit: "(12.50)". */
bool gt_is_bracketed_number(const char *text);

/* NaN if the digits are no number under this decimal mark. The other mark groups them. */
double gt_amount_number(const gt_amount *amount, gt_mark mark);

/* Whether two units are the same, as "year" and "years" are. */
bool gt_units_match(const char *first, const char *second);

#endif
