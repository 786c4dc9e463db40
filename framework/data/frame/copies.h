/* Finds the rows that are copies of others. A copy left in training gives away the row that is
 * held out. */
#ifndef GT_DATA_FRAME_COPIES_H
#define GT_DATA_FRAME_COPIES_H

#include "base/notes.h"
#include "data/frame/frame.h"

/* Sets the frame's `copies` and `n_copies`, if it has any. Its groups must have been read. */
bool gt_find_copies(gt_frame *frame, gt_notes *notes, GError **error);

/* For each row, the first of its copies or else itself, whatever its group. `*firsts` is NULL if no
 * row has a copy, and otherwise for g_free. */
bool gt_list_copies(const gt_frame *frame, uint32_t **firsts, GError **error);

#endif
