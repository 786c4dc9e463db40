/* One split's training and held-out rows, prepared for a plugin by a recipe that is learned on the
 * training rows. A runner keeps it for as long as its tasks ask for the same. Start with `{0}`. */
#ifndef GT_WORKER_PREPARED_SPLIT_H
#define GT_WORKER_PREPARED_SPLIT_H

#include "plugin/untrained_classes.h"
#include "worker/protocol.h"

typedef struct gt_prepared_split {
    gt_writer indices; /* what these two point into */
    gt_subset train_rows;
    gt_subset held_out_rows;

    gt_recipe *recipe; /* NULL until it is prepared */
    bool scale;
    bool keep; /* the recipe also serves rows from outside the frame */
    gt_weighting weighting;
    gridtune_rows *prepared;
    gridtune_rows train; /* `prepared`, with any class weights folded in */
    gridtune_rows *held_out;
    gt_untrained_classes untrained;
    double *class_weights; /* NULL under GT_WEIGHTS_NONE */
    double *weights;
} gt_prepared_split;

/* Copies these rows, in place of those it had. Preparing reports any failure. */
void gt_prepared_split_assign(gt_prepared_split *split, gt_subset train, gt_subset held_out);

/* Whether it is prepared as the task asks. */
bool gt_prepared_split_is_current(const gt_prepared_split *split, const gt_task_header *task);
bool gt_prepared_split_prepare(gt_prepared_split *split, const gt_frame *frame, uint32_t flags,
                               const gt_task_header *task, GError **error);

void gt_prepared_split_clear(gt_prepared_split *split);

#endif
