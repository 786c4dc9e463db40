/* Effects in words: what importance measures, and which way a prediction moves with a predictor. */
#ifndef GT_REPORT_CONTENT_TRENDS_H
#define GT_REPORT_CONTENT_TRENDS_H

#include "analysis/effects/effects.h"
#include "base/number.h"

/* The output to speak of: the response, the positive class, or the class that moves most. */
size_t gt_leading_output(const gt_effects *effects, const gt_dependence *dependence);

/* How far that output moves over the points. */
double gt_dependence_range(const gt_effects *effects, const gt_dependence *dependence);

/* "probability of y = yes", "share of rows classed as y = yes" or "predicted price". For GT_NONE,
 * that of "each class". The caller frees it, as it does the other texts. */
char *gt_output_name(const gt_effects *effects, size_t output);

/* A prediction, or a change in one: "26.5%" for classes. */
gt_number_text gt_output_text(const gt_effects *effects, double prediction);

/* A point's value for people: a long number is rounded, and a missing value is "(missing)". */
char *gt_point_label(const gt_dependence *dependence, size_t point);

/* "falls from 41.0% at 1 to 12.3% at 70", or "highest for monthly (36.0%), lowest for yearly
 * (12.1%)". Of many classes, it names the leading one first. */
char *gt_trend_text(const gt_effects *effects, const gt_dependence *dependence);

#endif
