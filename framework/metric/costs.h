/* What each kind of mistake costs, and the decisions that make the expected cost least. A matrix
 * has a row for each actual class and a column for each predicted one. */
#ifndef GT_METRIC_COSTS_H
#define GT_METRIC_COSTS_H

#include "data/frame/design.h"

/* The matrix that the option "costs" gives for the design's classes. Free it with g_free. */
double *gt_costs_read(const char *text, const gt_design *design, GError **error);

/* The first of the classes whose expected cost is least. */
size_t gt_cheapest_class(const double *costs, const double *probabilities, size_t n_classes);

#endif
