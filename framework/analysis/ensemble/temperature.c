#include "analysis/ensemble/temperature.h"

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
                               double *gradients) {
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
        sum.value += weight * (log(total) - power * logs[truth]);
        sum.gradient += weight * (mean - logs[truth]);
        sum.hessian += weight * (square / total - mean * mean);
        for (size_t k = 0; gradients && k < n_classes; k++)
            gradients[i * n_classes + k] =
                weight * power * (gradients[i * n_classes + k] / total - (k == truth));
    }
    return sum;
}

/* Newton's method, kept between the powers that are known to lie on either side of the best. */
static double find_power(const gt_blend_rows *rows, const double *logs) {
    double low = 1 / GT_MAX_TEMPERATURE;
    double high = GT_MAX_TEMPERATURE;
    double power = 1;
    gt_power_loss start = gt_power_loss_at(rows, logs, power, NULL);
    gt_power_loss at = start;
    for (size_t i = 0; i < MAX_ITERATIONS; i++) {
        *(at.gradient < 0 ? &low : &high) = power;
        double next = power - at.gradient / at.hessian;
        if (fabs(next - power) < TOLERANCE)
            break;
        power = next > low && next < high ? next : sqrt(low * high);
        at = gt_power_loss_at(rows, logs, power, NULL);
    }
    return start.value - at.value > MIN_GAIN ? power : 1;
}

bool gt_takes_temperature(const gt_blend *blend) {
    return gt_blend_supported_outputs(blend, 0) & GT_OUTPUT_PROBABILITIES &&
           isnan(gt_blend_threshold(blend));
}

bool gt_fit_temperature(const gt_out_of_fold *oof, gt_fold_set folds, gt_blend *blend,
                        GError **error) {
    size_t n_classes = oof->frame->design->n_classes;
    blend->temperature = 1;
    if (n_classes == 0 || !gt_takes_temperature(blend))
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
    blend->temperature = round(1000 / find_power(rows, logs)) / 1000;
    return true;
}
