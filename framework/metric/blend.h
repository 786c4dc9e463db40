/* The arithmetic of a weighted sum of models, for choosing an ensemble and for predicting with it.
 * A regression's values are summed. A classifier has a share for each class: its probability, or
 * else its margin squeezed between 0 and 1, or else its vote. Their square roots are summed, since
 * in a plain mean the vaguest member would set the size of every small probability. */
#ifndef GT_METRIC_BLEND_H
#define GT_METRIC_BLEND_H

#include "metric/metric.h"

#define GT_MAX_MEMBERS 32
/* A temperature lies between this and its inverse. */
#define GT_MAX_TEMPERATURE 8.0

/* Probabilities are raised to the power 1 / `temperature`, and scaled to sum to 1. Then the share
 * `smoothing` of that sum is spread evenly over the classes, as if so many labels were random. */
typedef struct gt_calibration {
    double temperature;
    double smoothing;
} gt_calibration;

#define GT_NO_CALIBRATION ((gt_calibration){.temperature = 1})

static inline bool gt_is_calibrated(gt_calibration calibration) {
    return calibration.temperature != 1 || calibration.smoothing != 0;
}

/* How many numbers are summed for each row. */
static inline size_t gt_blend_width(size_t n_classes) {
    return MAX(n_classes, 1);
}

/* The one output, of those that a model has, which is summed; 0 for its values. */
static inline unsigned gt_blended_output(unsigned outputs) {
    return outputs & GT_OUTPUT_PROBABILITIES ? GT_OUTPUT_PROBABILITIES : outputs;
}

/* What a sum can give, if all its members give `common`. */
static inline unsigned gt_blend_outputs(unsigned common, size_t n_classes) {
    return (common & GT_OUTPUT_PROBABILITIES) | (n_classes == 2 ? GT_OUTPUT_MARGINS : 0U);
}

/* A sum of no members, with at least `outputs`. Its numbers are NULL on failure. */
gt_predictions gt_blend_new(size_t n_rows, size_t n_classes, unsigned outputs, GError **error);

/* Where the members are added up. */
static inline double *gt_blend_sums(gt_predictions blend) {
    return blend.n_classes ? gt_predictions_parts(blend).probabilities : blend.numbers;
}

/* Adds some of a member's rows to as many rows of `sums`. */
void gt_blend_add(double *sums, gt_predictions member, gt_subset rows, double weight);

/* Turns a classifier's sums into probabilities: squares them, makes them sum to 1 and calibrates
 * them. It fills in the classes and the margins too. The weights must have summed to 1. */
void gt_blend_finish(gt_predictions blend, gt_calibration calibration);

/* A row's value, or its probabilities, in a finished blend. */
static inline double *gt_blend_row(gt_predictions blend, size_t row) {
    /* The probabilities come last. */
    size_t n_after = gt_blend_width(blend.n_classes) * (blend.n_rows - row);
    return blend.numbers + gt_predictions_count(blend) - n_after;
}

/* Makes a row's class and margin follow its probabilities, if it has any. */
void gt_blend_choose_class(gt_predictions blend, size_t row);

/* What a model of a finished blend's residuals gets as a row's offset: the value, or the log odds
 * of the second of two classes. */
double gt_blend_offset(gt_predictions blend, size_t row);

/* Puts that model's predictions, with any probabilities, in place of the blend's. */
void gt_blend_correct(gt_predictions blend, gt_predictions corrected);

#endif
