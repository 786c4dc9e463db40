/* Judges what a column holds: levels, IDs, free text, or numbers with faults among them.
 * docs/data.md gives the rules. */
#ifndef GT_DATA_FIELDS_TYPE_INFERENCE_H
#define GT_DATA_FIELDS_TYPE_INFERENCE_H

#include "data/fields/values.h"

typedef enum gt_content {
    GT_CONTENT_LEVELS,
    GT_CONTENT_IDS,
    GT_CONTENT_FREE_TEXT, /* prose, names or lists, of which words() can make columns */
    GT_CONTENT_FAULTY_NUMBERS
} gt_content;

/* What an encoded column with text in it holds. */
gt_content gt_infer_content(const gt_values *values, const gt_table *table);

/* Sets the error for a column of faulty numbers, which names the first field at fault. */
void gt_refuse_faulty_numbers(const gt_values *values, const gt_table *table, GError **error);

/* Warns if a factor's levels may have been meant as numbers. */
void gt_warn_of_doubtful_factor(const gt_values *values, const gt_table *table, gt_notes *notes);

/* False, with an error, if the column should not be taken for classes without being told to. */
bool gt_check_classes(const gt_values *values, const gt_table *table, GError **error);

/* Whether all distinct values are numbers, and either fractional or too many for classes. */
bool gt_looks_like_amounts(const gt_values *values);

#endif
