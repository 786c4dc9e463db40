/* A run's held-out predictions, read back from predictions.csv and scored again. */
#ifndef GT_RUN_HELD_OUT_H
#define GT_RUN_HELD_OUT_H

#include "run/run.h"

typedef struct gt_stored_predictions gt_stored_predictions;

/* NULL unless the folder has them for every split. Numbers are on the response's own scale. */
gt_stored_predictions *gt_stored_predictions_read(const gt_run *run);

/* Over all splits. 0 for NULL. */
size_t gt_stored_predictions_count(const gt_stored_predictions *self);

/* Whether each split holds out the same rows in both; and, if so, with the same responses. */
bool gt_hold_out_same_rows(const gt_stored_predictions *a, const gt_stored_predictions *b);
bool gt_have_same_responses(const gt_stored_predictions *a, const gt_stored_predictions *b);

/* The built-in metric of this name, if these predictions can serve it; otherwise NULL. */
gt_metrics *gt_stored_predictions_metric(const gt_stored_predictions *self, const char *name);

/* Arrays of doubles whose mean is the score. The first has one for each split, and is NULL where a
 * search would pool them instead. The second has the jackknife's pseudo-values for blocks of rows.
 */
GArray *gt_scores_by_split(const gt_stored_predictions *self, const gt_metric *metric);
GArray *gt_scores_by_block(const gt_stored_predictions *self, const gt_metric *metric);

void gt_stored_predictions_free(gt_stored_predictions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_stored_predictions, gt_stored_predictions_free)

#endif
