#include "analysis/ensemble/calibration.h"

#include <math.h>

#define PRIOR_PRECISION 4.0 /* of the power around 1, which keeps it finite if no row is wrong */
#define MIN_GAIN 0.1        /* in penalised log likelihood */
#define TOLERANCE 2e-3

enum {
    MAX_NUMBERS = 65536,
    MIN_ROWS = 2048,
    MAX_ITERATIONS = 12
};

/* What makes the rows' weights sum to the number of different rows. */
static double weight_unit(const gt_blend_rows *rows) {
    double total = rows->weights ? 0 : (double)rows->count;
    for (size_t i = 0; rows->weights && i < rows->count; i++)
        total += rows->weights[i];
    return rows->n_distinct / total;
}

gt_power_loss gt_power_loss_at(const gt_blend_rows *rows, const double *logs, double power,
                               double smoothing, double *gradients) {
    size_t n_classes = rows->oof->frame->design->n_classes;
    double unit = weight_unit(rows);
    gt_power_loss sum = {.value = PRIOR_PRECISION * (power - 1) * (power - 1) / 2,
                         .gradient = PRIOR_PRECISION * (power - 1),
                         .hessian = PRIOR_PRECISION};
    for (size_t i = 0; i < rows->count; i++, logs += n_classes) {
        double total = 0;
        double mean = 0;
        double square = 0;
        for (size_t k = 0; k < n_classes; k++) {
            double share = exp(power * logs[k]);
            total += share;
            mean += share * logs[k];
            square += share * logs[k] * logs[k];
            if (gradients)
                gradients[i * n_classes + k] = share;
        }
        mean /= total;
        double weight = unit * (rows->weights ? rows->weights[i] : 1);
        size_t truth = (size_t)rows->truth[i];
        double loss = log(total) - power * logs[truth];
        double from_model = smoothing > 0 ? (1 - smoothing) * exp(-loss) : 1;
        double smoothed = from_model + smoothing / (double)n_classes;
        sum.value += weight * (smoothing > 0 ? -log(smoothed) : loss);
        weight *= from_model / smoothed; /* the chance that the row's label is not a random one */
        sum.gradient += weight * (mean - logs[truth]);
        sum.hessian += weight * (square / total - mean * mean);
        for (size_t k = 0; gradients && k < n_classes; k++)
            gradients[i * n_classes + k] =
                weight * power * (gradients[i * n_classes + k] / total - (k == truth));
    }
    return sum;
}

typedef struct scored_power {
    double power;
    double loss;
} scored_power;

/* Newton's method, kept between the powers that are known to lie on either side of the best. It
 * stays at `first` unless that gains enough. */
static scored_power find_power(const gt_blend_rows *rows, const double *logs, double first,
                               double smoothing) {
    double low = 1 / GT_MAX_TEMPERATURE;
    double high = GT_MAX_TEMPERATURE;
    double power = first;
    gt_power_loss start = gt_power_loss_at(rows, logs, power, smoothing, NULL);
    gt_power_loss at = start;
    for (size_t i = 0; i < MAX_ITERATIONS; i++) {
        *(at.gradient < 0 ? &low : &high) = power;
        double next = power - at.gradient / at.hessian;
        if (fabs(next - power) < TOLERANCE)
            break;
        power = next > low && next < high ? next : sqrt(low * high);
        at = gt_power_loss_at(rows, logs, power, smoothing, NULL);
    }
    return start.value - at.value > MIN_GAIN ? (scored_power){power, at.value}
                                             : (scored_power){first, start.value};
}

/* Smoothing rises for as long as the loss falls. It bounds what a wrong label can cost, so that the
 * other rows' probabilities can be sharper. */
static gt_calibration find_calibration(const gt_blend_rows *rows, const double *logs) {
    static const double shares[] = {0.001, 0.003, 0.01, 0.03, 0.1};
    scored_power best = find_power(rows, logs, 1, 0);
    double smoothing = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        scored_power tried = find_power(rows, logs, best.power, shares[i]);
        if (tried.loss > best.loss)
            break;
        if (tried.loss < best.loss - MIN_GAIN) {
            best = tried;
            smoothing = shares[i];
        }
    }
    return (gt_calibration){round(1000 / best.power) / 1000, smoothing};
}

bool gt_takes_calibration(const gt_blend *blend) {
    return gt_blend_supported_outputs(blend, 0) & GT_OUTPUT_PROBABILITIES &&
           isnan(gt_blend_threshold(blend));
}

bool gt_calibrate(const gt_out_of_fold *oof, gt_fold_set folds, gt_blend *blend, GError **error) {
    size_t n_classes = oof->frame->design->n_classes;
    blend->calibration = GT_NO_CALIBRATION;
    if (n_classes == 0 || !gt_takes_calibration(blend))
        return true;
    size_t max_rows = MAX(MAX_NUMBERS / n_classes, MIN_ROWS);
    g_autoptr(gt_blend_rows) rows = gt_blend_rows_new(oof, folds, max_rows, error);
    if (!rows)
        return false;
    gt_predictions predictions = gt_blend_rows_predict(rows, blend, error);
    g_autofree double *numbers = predictions.numbers;
    if (!numbers)
        return false;
    double *logs = gt_blend_sums(predictions);
    for (size_t i = 0; i < rows->count * n_classes; i++)
        logs[i] = log(MAX(logs[i], GT_MIN_PROBABILITY));
    blend->calibration = find_calibration(rows, logs);
    return true;
}
