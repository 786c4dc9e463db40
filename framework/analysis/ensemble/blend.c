#include "analysis/ensemble/blend.h"

#include <math.h>

unsigned gt_blend_supported_outputs(const gt_blend *blend, size_t n_classes) {
    unsigned common = GT_OUTPUT_PROBABILITIES;
    for (size_t m = 0; m < blend->n_members; m++)
        common &= blend->members[m].predictions.outputs;
    return gt_blend_outputs(common, n_classes);
}

/* It is summed around the first member's, so that equal thresholds stay exact. */
double gt_blend_threshold(const gt_blend *blend) {
    if (!(gt_blend_supported_outputs(blend, 2) & GT_OUTPUT_PROBABILITIES))
        return NAN;
    bool is_set = false;
    double first = 0;
    double shift = 0;
    for (size_t m = 0; m < blend->n_members; m++) {
        double threshold = gt_trial_threshold(blend->members[m].trial);
        is_set |= !isnan(threshold);
        threshold = isnan(threshold) ? 0.5 : threshold;
        first = m == 0 ? threshold : first;
        shift += blend->members[m].weight * (threshold - first);
    }
    return is_set ? first + shift : (double)NAN;
}
