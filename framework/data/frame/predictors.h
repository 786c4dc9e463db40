/* A design's predictors as the user thinks of them. Variables that read the same columns are one
 * predictor: `x` with `I(x^2)`, a date with its month and weekday, or all the words of a text. */
#ifndef GT_DATA_FRAME_PREDICTORS_H
#define GT_DATA_FRAME_PREDICTORS_H

#include "data/frame/frame.h"

/* Some of a frame's inputs: the dense variables `variables[first]` to `variables[end - 1]` or, in a
 * sparse frame, the columns from `first` to before `end`. */
typedef struct gt_inputs {
    const uint32_t *variables; /* NULL in a sparse frame */
    size_t first;
    size_t end;
} gt_inputs;

/* They come in the order of their first variables. */
typedef struct gt_predictors {
    const gt_design *design;
    size_t count;
    size_t *starts; /* of each one's inputs, and their end; NULL for numbered sparse columns */
    /* The dense variables, predictor by predictor. Parts of a date and words come last in each. */
    uint32_t *variables;
} gt_predictors;

/* It borrows the design. */
gt_predictors *gt_predictors_new(const gt_design *design, GError **error);
void gt_predictors_free(gt_predictors *predictors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_predictors, gt_predictors_free)

/* The inputs of the predictors from `first` to before `end`. */
gt_inputs gt_predictors_inputs(const gt_predictors *predictors, size_t first, size_t end);

/* The column's name, or the variable's if it reads several. The caller frees it. */
char *gt_predictor_name(const gt_predictors *predictors, size_t predictor);

/* Whether a variable is one part of a date, or one word of a text. */
bool gt_is_part_of_column(const gt_variable_spec *spec);

#endif
