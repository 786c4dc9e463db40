/* Words such as "NA", which in a column of text may be a value as well as a mark for a missing one.
 */
#ifndef GT_DATA_FIELDS_MISSING_WORDS_H
#define GT_DATA_FIELDS_MISSING_WORDS_H

#include "data/fields/values.h"

/* Fields whose word was taken as missing, though nothing shows that it is. */
typedef struct gt_doubt {
    size_t count;
    const char *word;  /* the first of them */
    const char *other; /* a value of the column that is text */
} gt_doubt;

/* Makes text of each missing field whose word is quoted among text, as R writes it. `known` is
 * NULL, or the levels from training, which decide instead. */
gt_doubt gt_missing_resolve(gt_fields fields, const gt_levels *known, gt_values *values);

/* Reads a verbatim column with a file's notation, as some stored designs ask: such a word becomes
 * missing unless it is a `known` level. */
void gt_missing_assume(gt_fields fields, const gt_levels *known, gt_values *values);

/* If all of a file's text among the numbers is words such as "NULL", makes it missing. Returns how
 * many fields that is, and sets the table's row of the first. `trained` is
 * the variable from training, or NULL; then it must have more numbers than a scale such as None,
 * 1, 2. */
size_t gt_missing_among_numbers(gt_fields fields, const gt_variable_spec *trained,
                                gt_values *values, size_t *first_row);

/* Whether a word among these numbers could stand for 0: none is 0, and 0 is near their range. */
bool gt_could_lack_zeros(const double *numbers, size_t count);

/* Whether the word looks like one of the column's codes, as "NA" does beside "EU". */
bool gt_doubt_is_like_code(gt_doubt doubt);

#endif
