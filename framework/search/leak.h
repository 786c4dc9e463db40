/* Predictors that give the response away on their own. */
#ifndef GT_SEARCH_LEAK_H
#define GT_SEARCH_LEAK_H

#include "data/recipe.h"

/* Adds the name of each to `names`, borrowed from the frame. Sparse columns are not examined. */
bool gt_find_leaks(const gt_frame *frame, gt_subset rows, GPtrArray *names, GError **error);

#endif
