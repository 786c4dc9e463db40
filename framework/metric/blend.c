#include "metric/blend.h"

#include "base/compare.h"
#include "base/memory.h"
#include "metric/tally.h"

#include <math.h>
#include <string.h>

gt_predictions gt_blend_new(size_t n_rows, size_t n_classes, unsigned outputs, GError **error) {
    gt_predictions blend = {.n_rows = n_rows,
                            .n_classes = n_classes,
                            .outputs = n_classes ? outputs | GT_OUTPUT_PROBABILITIES : 0};
    blend.numbers = GT_NEW(double, gt_predictions_count(blend), error);
    return blend;
}

static void add_values(double *sums, const double *values, gt_subset rows, double weight) {
    for (size_t i = 0; i < rows.n_rows; i++)
        sums[i] += weight * values[gt_subset_row(rows, i)];
}

static void add_probabilities(double *sums, const double *probabilities, size_t n_classes,
                              gt_subset rows, double weight) {
    for (size_t i = 0; i < rows.n_rows; i++) {
        const double *row = probabilities + gt_subset_row(rows, i) * n_classes;
        for (size_t k = 0; k < n_classes; k++)
            sums[i * n_classes + k] += weight * sqrt(MAX(row[k], 0));
    }
}

/* Unlike the logistic function, this does not round large margins to ties. */
static void add_margins(double *sums, const double *margins, gt_subset rows, double weight) {
    for (size_t i = 0; i < rows.n_rows; i++) {
        double margin = margins[gt_subset_row(rows, i)];
        double lean = margin / (1 + fabs(margin));
        sums[2 * i] += weight * sqrt((1 - lean) / 2);
        sums[2 * i + 1] += weight * sqrt((1 + lean) / 2);
    }
}

void gt_blend_add(double *sums, gt_predictions member, gt_subset rows, double weight) {
    gridtune_output parts = gt_predictions_parts(member);
    if (member.n_classes == 0)
        add_values(sums, parts.values, rows, weight);
    else if (member.outputs & GT_OUTPUT_PROBABILITIES)
        add_probabilities(sums, parts.probabilities, member.n_classes, rows, weight);
    else if (member.outputs & GT_OUTPUT_MARGINS)
        add_margins(sums, parts.margins, rows, weight);
    else
        for (size_t i = 0; i < rows.n_rows; i++)
            sums[i * member.n_classes + (size_t)parts.values[gt_subset_row(rows, i)]] += weight;
}

static void normalise(double *row, size_t n_classes) {
    double sum = 0;
    for (size_t k = 0; k < n_classes; k++)
        sum += row[k];
    for (size_t k = 0; k < n_classes; k++)
        row[k] /= sum;
}

static void square(double *row, size_t n_classes) {
    for (size_t k = 0; k < n_classes; k++)
        row[k] *= row[k];
    normalise(row, n_classes);
}

static void temper(double *row, size_t n_classes, double power) {
    for (size_t k = 0; k < n_classes; k++)
        row[k] = exp(power * log(MAX(row[k], GT_MIN_PROBABILITY)));
    normalise(row, n_classes);
}

void gt_blend_finish(gt_predictions blend, gt_calibration calibration) {
    if (blend.n_classes == 0 || !(blend.outputs & GT_OUTPUT_PROBABILITIES))
        return;
    gridtune_output parts = gt_predictions_parts(blend);
    for (size_t i = 0; i < blend.n_rows; i++) {
        double *row = parts.probabilities + i * blend.n_classes;
        square(row, blend.n_classes);
        if (blend.outputs & GT_OUTPUT_MARGINS)
            parts.margins[i] = row[1];
        if (calibration.temperature != 1)
            temper(row, blend.n_classes, 1 / calibration.temperature);
        for (size_t k = 0; calibration.smoothing > 0 && k < blend.n_classes; k++)
            row[k] += calibration.smoothing * (1 / (double)blend.n_classes - row[k]);
        parts.values[i] = (double)gt_argmax(row, blend.n_classes);
    }
}

void gt_blend_choose_class(gt_predictions blend, size_t row) {
    if (blend.n_classes == 0)
        return;
    gridtune_output parts = gt_predictions_parts(blend);
    const double *probabilities = gt_blend_row(blend, row);
    parts.values[row] = (double)gt_argmax(probabilities, blend.n_classes);
    if (parts.margins)
        parts.margins[row] = probabilities[1];
}

double gt_blend_offset(gt_predictions blend, size_t row) {
    if (blend.n_classes == 0)
        return blend.numbers[row];
    const double *two = gt_blend_row(blend, row);
    return log(MAX(two[1], GT_MIN_PROBABILITY) / MAX(two[0], GT_MIN_PROBABILITY));
}

void gt_blend_correct(gt_predictions blend, gt_predictions corrected) {
    gridtune_output to = gt_predictions_parts(blend);
    gridtune_output from = gt_predictions_parts(corrected);
    memcpy(to.values, from.values, blend.n_rows * sizeof *to.values);
    if (!to.probabilities || !from.probabilities)
        return;
    memcpy(to.probabilities, from.probabilities, 2 * blend.n_rows * sizeof *to.probabilities);
    for (size_t i = 0; to.margins && i < blend.n_rows; i++)
        to.margins[i] = to.probabilities[2 * i + 1];
}
