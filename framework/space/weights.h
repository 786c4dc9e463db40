/* Class weights as they are typed: "yes:3/no:1". A class that is left out weighs 1. */
#ifndef GT_SPACE_WEIGHTS_H
#define GT_SPACE_WEIGHTS_H

#include "space/axis.h"

/* The number of a value of `class.weights` that gives them. It follows "none" and "inverse". */
#define GT_GIVEN_WEIGHTS 2

/* The same weights always give the same word, if the reading has a design. */
bool gt_weights_read(const gt_reading *reading, const char *item, gridtune_value *value,
                     GError **error);

#endif
