#include "analysis/ensemble/temperature.h"

#include <math.h>

#define PRIOR_PRECISION 2.0 /* of the power around 1, which keeps it finite if no row is wrong */
#define MIN_GAIN 0.1        /* in penalised log likelihood */
#define TOLERANCE 2e-3

enum {
    MAX_NUMBERS = 65536,
    MIN_ROWS = 2048,
    MAX_ITERATIONS = 12
};

typedef struct problem {
    const gt_blend_rows *rows;
    const double *logs; /* of the probabilities */
    size_t n_classes;
    double unit; /* makes the weights sum to the number of different rows */
} problem;

/* The penalised negative log likelihood of a power, which is convex, and its derivatives. */
typedef struct objective {
    double value;
    double gradient;
    double hessian;
} objective;

static objective evaluate(const problem *self, double power) {
    const gt_blend_rows *rows = self->rows;
    objective sum = {.value = PRIOR_PRECISION * (power - 1) * (power - 1) / 2,
                     .gradient = PRIOR_PRECISION * (power - 1),
                     .hessian = PRIOR_PRECISION};
    for (size_t i = 0; i < rows->count; i++) {
        const double *logs = self->logs + i * self->n_classes;
        double total = 0;
        double mean = 0;
        double square = 0;
        for (size_t k = 0; k < self->n_classes; k++) {
            double share = exp(power * logs[k]);
            total += share;
            mean += share * logs[k];
            square += share * logs[k] * logs[k];
        }
        mean /= total;
        double weight = self->unit * (rows->weights ? rows->weights[i] : 1);
        double of_truth = logs[(size_t)rows->truth[i]];
        sum.value += weight * (log(total) - power * of_truth);
        sum.gradient += weight * (mean - of_truth);
        sum.hessian += weight * (square / total - mean * mean);
    }
    return sum;
}

/* Newton's method, kept between the powers that are known to lie on either side of the best. */
static double find_power(const problem *self) {
    double low = 1 / GT_MAX_TEMPERATURE;
    double high = GT_MAX_TEMPERATURE;
    double power = 1;
    objective start = evaluate(self, power);
    objective at = start;
    for (size_t i = 0; i < MAX_ITERATIONS; i++) {
        *(at.gradient < 0 ? &low : &high) = power;
        double next = power - at.gradient / at.hessian;
        if (fabs(next - power) < TOLERANCE)
            break;
        power = next > low && next < high ? next : sqrt(low * high);
        at = evaluate(self, power);
    }
    return start.value - at.value > MIN_GAIN ? power : 1;
}

static double weight_unit(const gt_blend_rows *rows, size_t max_rows) {
    double total = rows->weights ? 0 : (double)rows->count;
    for (size_t i = 0; rows->weights && i < rows->count; i++)
        total += rows->weights[i];
    double times = rows->count < max_rows ? gt_splits_times_held_out(rows->oof->splits) : 1;
    return (double)rows->count / total / times;
}

bool gt_fit_temperature(const gt_out_of_fold *oof, gt_fold_set folds, gt_blend *blend,
                        GError **error) {
    size_t n_classes = oof->frame->design->n_classes;
    blend->temperature = 1;
    if (!(gt_blend_supported_outputs(blend, n_classes) & GT_OUTPUT_PROBABILITIES) ||
        !isnan(gt_blend_threshold(blend)))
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
    problem self = {
        .rows = rows, .logs = logs, .n_classes = n_classes, .unit = weight_unit(rows, max_rows)};
    blend->temperature = round(1000 / find_power(&self)) / 1000;
    return true;
}
