#include "space/cost_thresholds.h"

#include <math.h>

/* To three digits of its distance from 0 or 1, so that it can be typed again. */
static double shorten(double threshold) {
    double distance = fmin(threshold, 1 - threshold);
    if (distance < 1e-12)
        return threshold;
    double unit = pow(10, 2 - floor(log10(distance)));
    return round(threshold * unit) / unit;
}

size_t gt_cost_thresholds(const gt_design *design, double thresholds[GT_MAX_COST_THRESHOLDS]) {
    static const double odds_factors[GT_MAX_COST_THRESHOLDS] = {
        1, 1 / 1.4, 1.4, 1 / 2.0, 2, 1 / 3.0, 3, 1 / 5.0, 5, 1 / 10.0, 10};
    size_t positive = design->positive;
    const double *of_negative = design->costs + 2 * (1 - positive);
    const double *of_positive = design->costs + 2 * positive;
    double false_positive = of_negative[positive] - of_negative[1 - positive];
    double false_negative = of_positive[1 - positive] - of_positive[positive];
    size_t count = false_positive > 0 && false_negative > 0 ? GT_MAX_COST_THRESHOLDS : 1;
    for (size_t i = 0; i < count; i++)
        thresholds[i] = shorten(odds_factors[i] * false_positive /
                                (odds_factors[i] * false_positive + false_negative));
    return count;
}
