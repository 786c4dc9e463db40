/* Finds the rows of a validation or test table that are copies of rows that the model was fitted
 * on. The table is the user's own split, so it stays whole, and a warning gives the honest score.
 */
#ifndef GT_ANALYSIS_SHARED_COPIES_H
#define GT_ANALYSIS_SHARED_COPIES_H

#include "base/notes.h"
#include "metric/metric.h"

typedef struct gt_scored_table {
    const char *role; /* "test" */
    const gt_frame *frame;
    gt_subset rows; /* they are in one run, and all earlier rows were fitted on */
    const gt_metric *metric;
    gt_predictions predictions; /* its numbers may be NULL */
} gt_scored_table;

bool gt_warn_of_shared_copies(const gt_scored_table *table, gt_notes *notes, GError **error);

#endif
