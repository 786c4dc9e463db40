/* Functions that the files of this folder share. */
#ifndef GT_SPACE_SPACE_INTERNAL_H
#define GT_SPACE_SPACE_INTERNAL_H

#include "space/space.h"

/* The values that a parameter can take beside one row of explicit values. */
static inline const gridtune_value *gt_space_values(const gt_space *space, size_t row,
                                                    size_t parameter, size_t *count) {
    const gt_dimension *dimension = &space->dimensions[parameter];
    bool in_file = dimension->column != GT_NONE;
    *count = in_file ? 1 : dimension->axis.values->len;
    return in_file ? &space->rows[row * space->n_columns + dimension->column]
                   : &g_array_index(dimension->axis.values, gridtune_value, 0);
}

/* Sets `given` in its dimension, and lists it among the named ones unless it is there. */
void gt_space_mark_given(gt_space *space, size_t parameter);

/* Sets `used` in each dimension. */
void gt_space_mark_used(gt_space *space);

/* Whether some candidate, or with `all` every one, meets the condition. */
bool gt_space_meets(const gt_space *space, const gt_condition *condition, bool all);

/* Refuses a placeholder with no values, and an open parameter with no placeholder. */
bool gt_space_check_templates(const gt_space *space, GError **error);

/* Whether the parameter's condition holds after the earlier `values`. */
bool gt_space_enables(const gt_space *space, const gridtune_value *values, size_t parameter);

/* False where the task or the number of classes rules the parameter out. */
bool gt_space_admits(const gt_space *space, size_t parameter);

#endif
