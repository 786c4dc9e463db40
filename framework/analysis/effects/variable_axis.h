/* Reads a predictor's values from a frame in the user's own terms: `area` where the model has
 * `log(area)`, a date for its seconds, and a level's name for its code. */
#ifndef GT_ANALYSIS_EFFECTS_VARIABLE_AXIS_H
#define GT_ANALYSIS_EFFECTS_VARIABLE_AXIS_H

#include "analysis/effects/effects.h"
#include "data/frame/predictors.h"

typedef struct gt_variable_axis {
    const char *name; /* the column's or, if its values cannot be recovered, the variable's */
    gt_dependence_kind kind;
    const gt_variable_spec *spec; /* NULL for a numbered sparse column */
    gt_inputs input;              /* the one variable, or the sparse columns, that it reads */
    bool undo;                    /* the variable's arithmetic is undone */
} gt_variable_axis;

/* From whichever of the `inputs`, which come from one column, tells most about it. */
gt_variable_axis gt_dense_axis(const gt_design *design, gt_inputs inputs);
/* It borrows `name`. */
gt_variable_axis gt_sparse_axis(const gt_predictors *predictors, size_t predictor,
                                const char *name);

/* A number, or a level's code. NaN is missing. */
double gt_variable_axis_value(const gt_variable_axis *axis, const gt_frame *frame, size_t row);
/* The caller frees it. */
char *gt_variable_axis_label(const gt_variable_axis *axis, double value);

#endif
