/* Splits the lines to come on several threads, ahead of the one that reads them in order. Each
 * line is split as if it were a whole record, and any that is not is left to the reader. */
#ifndef GT_DATA_PRESPLIT_H
#define GT_DATA_PRESPLIT_H

#include "data/splitter.h"

typedef struct gt_presplit gt_presplit;

gt_presplit *gt_presplit_new(gt_input *input, char separator);

/* Takes one line from the input, as gt_input_line does. `*record` is that line's, if it is ready,
 * and otherwise NULL. It is right only if no quote was open, and lasts until the next call. */
bool gt_presplit_line(gt_presplit *ahead, gt_lines *line, const gt_record **record, GError **error);

void gt_presplit_free(gt_presplit *ahead);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_presplit, gt_presplit_free)

#endif
