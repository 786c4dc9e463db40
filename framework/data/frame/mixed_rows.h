/* Makes a frame of some rows of another, in which chosen inputs may have other rows' values. This
 * is how a model is asked what it would predict if a predictor were different. */
#ifndef GT_DATA_FRAME_MIXED_ROWS_H
#define GT_DATA_FRAME_MIXED_ROWS_H

#include "data/frame/predictors.h"

/* The `inputs` of each row are to come from its donor, which is a row of `frame`. */
typedef struct gt_donors {
    gt_inputs inputs;
    const gt_frame *frame;
    const uint32_t *rows;
} gt_donors;

/* Copies of rows, with their responses, weights and offsets, for predicting and scoring. */
gt_frame *gt_frame_take(const gt_frame *frame, gt_subset rows, GError **error);

/* The same with donors' values. The two frames share a design. */
gt_frame *gt_frame_mix(const gt_frame *frame, gt_subset rows, gt_donors donors, GError **error);

/* Whether two rows agree in `inputs`. Missing values agree. */
bool gt_rows_agree(gt_inputs inputs, const gt_frame *frame, size_t row, const gt_frame *other,
                   size_t other_row);

/* A sparse row's entries among some columns, as places in the frame's `columns` and `entries`. */
typedef struct gt_entry_range {
    size_t first;
    size_t end;
} gt_entry_range;

gt_entry_range gt_entries_among(gt_inputs columns, const gt_frame *frame, size_t row);

#endif
