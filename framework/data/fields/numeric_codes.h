/* Finds numbers that are not measurements: IDs, row numbers, padded codes, and sentinels that stand
 * for a missing value. docs/data.md gives the rules. */
#ifndef GT_DATA_FIELDS_NUMERIC_CODES_H
#define GT_DATA_FIELDS_NUMERIC_CODES_H

#include "data/fields/values.h"

/* Whether the numbers are whole and each is above the last. */
bool gt_numbers_rise(const gt_values *values);

/* Whether a column of numbers holds row numbers, or has an ID's name and seldom repeats a value. */
bool gt_is_numeric_id(gt_values *values, gt_fields fields, bool *is_id, GError **error);

/* Whether a column's fields are digits that are padded with zeros, as 01, 02 and 10 are. */
bool gt_are_padded_codes(const gt_values *values, gt_fields fields);

/* Warns of a value such as -999 that lies far from all others. */
void gt_warn_of_sentinels(const gt_values *values, gt_fields fields, gt_notes *notes);

#endif
