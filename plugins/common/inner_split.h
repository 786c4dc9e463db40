/* Lets code that was written for inner folds run on one of the host's inner splits. */
#ifndef PLUGINS_COMMON_INNER_SPLIT_H
#define PLUGINS_COMMON_INNER_SPLIT_H

#include <gridtune/plugin.h>

/* Folds for `rows->both`, as two periods: the training rows, and then the held-out ones.
 * They last for the call. */
static inline bool inner_split_folds(gridtune_call *inner, const gridtune_inner_rows *rows,
                                     gridtune_folds *folds) {
    uint32_t *of_row = inner->allocate(inner, GRIDTUNE_CALL, rows->both.n_rows, sizeof *of_row);
    for (size_t row = rows->train.n_rows; of_row && row < rows->both.n_rows; row++)
        of_row[row] = 1;
    *folds = (gridtune_folds){.count = 2, .of_row = of_row, .in_time = true, .after_gap = of_row};
    return of_row != NULL;
}

#endif
