/* Turns some of a table's cells into numbers. */
#ifndef GT_DATA_CELLS_H
#define GT_DATA_CELLS_H

#include "data/design.h"

/* Rows of a table. */
typedef struct gt_cells {
    const gt_table *table;
    gt_subset rows;
} gt_cells;

/* Stands for the column of a variable that is computed. */
#define GT_COMPUTED SIZE_MAX

/* Writes one column after another: finite numbers, NaN and GT_WORD. It leaves the place of a
 * GT_COMPUTED column alone. */
void gt_cells_read(gt_cells cells, const size_t *columns, size_t n_columns, double *values);

/* Writes finite numbers and NaN. A word, or a result that is not finite, is an error. */
bool gt_cells_compute(gt_cells cells, const gt_expression *expression, double *values,
                      GError **error);

/* The place of the first GT_WORD; `count` if there is none. */
size_t gt_first_word(const double *values, size_t count);
size_t gt_count_missing(const double *values, size_t count);

/* Sets the error for a cell that should have been a number. `way_out` ends the message. */
void gt_refuse_word(const gt_table *table, size_t row, size_t column, const char *way_out,
                    GError **error);

#endif
