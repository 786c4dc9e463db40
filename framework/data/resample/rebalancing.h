/* Gives every split's training rows the same number, or weight, of rows of each class.
 *
 * Under leave-one-out, each fit lacks a row of the very class that it is scored on, and leans away
 * from it. That spoils any ranking of different fits' predictions. So each split also leaves out
 * random rows of the other classes, and what a fit lacks then says nothing of its held-out rows. */
#ifndef GT_DATA_RESAMPLE_REBALANCING_H
#define GT_DATA_RESAMPLE_REBALANCING_H

#include "data/resample/splits.h"

/* Whether gridtune drew them, and each holds out one row, with any copies. */
bool gt_splits_leave_one_out(const gt_splits *splits, const gt_frame *frame);

/* Sets `splits->rebalanced` if they are leave-one-out or nearly so, and it costs few rows. Splits
 * that the user gave are never changed. */
bool gt_splits_rebalance(gt_splits *splits, const gt_frame *frame, GError **error);

/* Removes the surplus from a rebalanced split's training rows, and returns how many are left. */
size_t gt_remove_surplus(const gt_splits *splits, size_t split, uint32_t *rows, size_t n_rows);

#endif
