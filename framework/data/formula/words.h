/* Splits the fields of a text column into words, or into the items of a list such as "C;R;Python".
 * It chooses the vocabulary that `words(x)` stands for, and finds which rows have which words. */
#ifndef GT_DATA_FORMULA_WORDS_H
#define GT_DATA_FORMULA_WORDS_H

#include "data/formula/expression.h"
#include "data/table/subset.h"

/* For lists, the text between their items. NULL if the column holds prose. */
const char *gt_guess_list_separator(const gt_table *table, size_t column);

/* The words that are in the most rows, the commonest first, or with a `separator` the items. One
 * that is in a single row, or in all rows, is left out. A `max_words` of 0 chooses a number that
 * suits the table's size. */
GStrv gt_commonest_words(const gt_table *table, size_t column, const char *separator,
                         size_t max_words);

/* Whether both are has_word() or has_item() variables that split the same fields in the same way.
 */
bool gt_look_for_words_alike(const gt_expression *first, const gt_expression *second);

/* Computes `count` such variables in one pass over `rows`. Writes 0 or 1 for each row, one variable
 * after another. A missing value has no words. */
bool gt_find_words(const gt_table *table, const gt_notation *notation, gt_subset rows,
                   const gt_expression *const *variables, size_t count, double *values,
                   GError **error);

#endif
