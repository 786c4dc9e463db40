/* Metrics that rest on a loss for each row. A tally holds the weight, then the weighted loss. */
#include "metric/tally.h"

#include <math.h>

static double is_wrong(const gridtune_outcome *outcome, size_t row) {
    return 1 - gt_same_class(outcome->predicted[row], outcome->truth[row]);
}

static double is_right(const gridtune_outcome *outcome, size_t row) {
    return gt_same_class(outcome->predicted[row], outcome->truth[row]);
}

static double absolute_error(const gridtune_outcome *outcome, size_t row) {
    return fabs(outcome->predicted[row] - outcome->truth[row]);
}

static double squared_error(const gridtune_outcome *outcome, size_t row) {
    return absolute_error(outcome, row) * absolute_error(outcome, row);
}

static double log_loss(const gridtune_outcome *outcome, size_t row) {
    size_t truth = (size_t)outcome->truth[row];
    double p =
        truth < outcome->n_classes ? outcome->probabilities[row * outcome->n_classes + truth] : 0;
    return -log(CLAMP(p, GT_MIN_PROBABILITY, 1 - GT_MIN_PROBABILITY));
}

/* With two classes both terms are equal, and the usual definition counts only one. */
static double brier_loss(const gridtune_outcome *outcome, size_t row) {
    double sum = outcome->truth[row] >= (double)outcome->n_classes; /* a class that is not known */
    for (size_t k = 0; k < outcome->n_classes; k++) {
        double residual = outcome->probabilities[row * outcome->n_classes + k] -
                          gt_same_class((double)k, outcome->truth[row]);
        sum += residual * residual;
    }
    return outcome->n_classes == 2 ? sum / 2 : sum;
}

static double relative_error(const gridtune_outcome *outcome, size_t row) {
    return absolute_error(outcome, row) / fabs(outcome->truth[row]);
}

static double squared_log_error(const gridtune_outcome *outcome, size_t row) {
    double residual = log1p(outcome->predicted[row]) - log1p(outcome->truth[row]);
    return residual * residual;
}

static double pinball_loss(const gridtune_outcome *outcome, size_t row, double quantile) {
    double residual = outcome->truth[row] - outcome->predicted[row];
    return MAX(quantile * residual, (quantile - 1) * residual);
}

static double huber_loss(const gridtune_outcome *outcome, size_t row, double delta) {
    double residual = absolute_error(outcome, row);
    double clipped = MIN(residual, delta);
    return clipped * (residual - clipped / 2);
}

/* Tweedie's unit deviance of the response y from the mean mu. Power 1 is Poisson's, and 2 gamma's.
 */
static double deviance(const gridtune_outcome *outcome, size_t row, double power) {
    double y = outcome->truth[row];
    double mu = outcome->predicted[row];
    if (power == 0)
        return squared_error(outcome, row);
    if (!(mu > 0))
        return mu == y ? 0 : INFINITY;
    if (power == 1)
        return 2 * ((y > 0 ? y * log(y / mu) : 0) - y + mu);
    if (power == 2)
        return 2 * (log(mu / y) + y / mu - 1);
    return 2 * (pow(y, 2 - power) / ((1 - power) * (2 - power)) +
                pow(mu, 1 - power) * (mu / (2 - power) - y / (1 - power)));
}

static inline bool add_losses(const gridtune_outcome *outcome, const gt_tallies *tallies,
                              double (*loss)(const gridtune_outcome *, size_t, double)) {
    /* Local copies, which the compiler knows that the sums do not overlap. */
    const gridtune_outcome rows = *outcome;
    const gt_tallies into = *tallies;
    double only[2] = {0};
    for (size_t i = 0; i < rows.n_rows; i++) {
        double weight = into.scale * gt_outcome_weight(&rows, i);
        double weighted = weight * loss(&rows, i, into.argument);
        if (into.blocks) {
            gt_tally_of(&into, i)[0] += weight;
            gt_tally_of(&into, i)[1] += weighted;
        } else {
            only[0] += weight;
            only[1] += weighted;
        }
    }
    into.sums[0] += only[0];
    into.sums[1] += only[1];
    return true;
}

/* One loop for each loss, with the loss inlined. */
#define DEFINE_ADD_AS(name, loss)                                                                  \
    static bool name(const gridtune_outcome *outcome, const gt_tallies *tallies,                   \
                     G_GNUC_UNUSED GError **error) {                                               \
        return add_losses(outcome, tallies, loss);                                                 \
    }

/* The same for a loss that takes no argument. */
#define DEFINE_ADD(loss)                                                                           \
    static double loss##_of_row(const gridtune_outcome *outcome, size_t row,                       \
                                G_GNUC_UNUSED double argument) {                                   \
        return loss(outcome, row);                                                                 \
    }                                                                                              \
    DEFINE_ADD_AS(add_##loss, loss##_of_row)

DEFINE_ADD(is_wrong)
DEFINE_ADD(is_right)
DEFINE_ADD(absolute_error)
DEFINE_ADD(squared_error)
DEFINE_ADD(log_loss)
DEFINE_ADD(brier_loss)
DEFINE_ADD(relative_error)
DEFINE_ADD(squared_log_error)
DEFINE_ADD_AS(add_pinball_loss, pinball_loss)
DEFINE_ADD_AS(add_huber_loss, huber_loss)
DEFINE_ADD_AS(add_deviance, deviance)

/* A row of a class that the model does not know costs as much as any that gets its prediction. */
static bool add_cost(const gridtune_outcome *outcome, const gt_tallies *tallies,
                     G_GNUC_UNUSED GError **error) {
    size_t n = outcome->n_classes;
    for (size_t i = 0; i < outcome->n_rows; i++) {
        const double *column = tallies->costs + (size_t)outcome->predicted[i];
        size_t actual = (size_t)outcome->truth[i];
        double cost = actual < n ? column[actual * n] : -INFINITY;
        for (size_t k = 0; actual >= n && k < n; k++)
            cost = fmax(cost, column[k * n]);
        double weight = tallies->scale * gt_outcome_weight(outcome, i);
        gt_tally_of(tallies, i)[0] += weight;
        gt_tally_of(tallies, i)[1] += weight * cost;
    }
    return true;
}

/* Two more sums hold the deviations from these rows' mean, and their squares. */
static bool add_spread(const gridtune_outcome *outcome, const gt_tallies *tallies, GError **error) {
    double weight = 0;
    double sum = 0;
    for (size_t i = 0; i < outcome->n_rows; i++) {
        weight += gt_outcome_weight(outcome, i);
        sum += gt_outcome_weight(outcome, i) * (outcome->truth[i] - outcome->truth[0]);
    }
    for (size_t i = 0; i < outcome->n_rows; i++) {
        double deviation = outcome->truth[i] - outcome->truth[0] - sum / weight;
        double weighted = tallies->scale * gt_outcome_weight(outcome, i) * deviation;
        double *tally = gt_tally_of(tallies, i);
        tally[2] += weighted;
        tally[3] += weighted * deviation;
    }
    return add_squared_error(outcome, tallies, error);
}

static double mean(const double *tally, G_GNUC_UNUSED size_t n_classes,
                   G_GNUC_UNUSED size_t positive) {
    return tally[1] / tally[0];
}

static double root_mean(const double *tally, size_t n_classes, size_t positive) {
    return sqrt(mean(tally, n_classes, positive));
}

static double total(const double *tally, G_GNUC_UNUSED size_t n_classes,
                    G_GNUC_UNUSED size_t positive) {
    return tally[1];
}

static double r_squared(const double *tally, G_GNUC_UNUSED size_t n_classes,
                        G_GNUC_UNUSED size_t positive) {
    double spread = tally[3] - tally[2] * (tally[2] / tally[0]);
    return spread > 1e-12 * tally[3] ? 1 - tally[1] / spread : NAN;
}

static bool is_above_zero(double number) {
    return number > 0;
}

static bool is_between_zero_and_one(double number) {
    return number > 0 && number < 1;
}

static bool is_not_negative(double number) {
    return number >= 0;
}

static bool is_not_zero(double number) {
    return number != 0;
}

static bool is_above_minus_one(double number) {
    return number > -1;
}

static bool is_tweedie_power(double number) {
    return number == 0 || number >= 1;
}

const gt_domain gt_above_zero = {"above 0", is_above_zero};
const gt_domain gt_between_zero_and_one = {"between 0 and 1", is_between_zero_and_one};
static const gt_domain tweedie_powers = {"that is 0, or at least 1", is_tweedie_power};

static const gt_domain *mape_responses(G_GNUC_UNUSED double argument) {
    static const gt_domain not_zero = {"other than 0", is_not_zero};
    return &not_zero;
}

static const gt_domain *rmsle_responses(G_GNUC_UNUSED double argument) {
    static const gt_domain above_minus_one = {"above -1", is_above_minus_one};
    return &above_minus_one;
}

static const gt_domain *deviance_responses(double power) {
    static const gt_domain not_negative = {"of 0 or more", is_not_negative};
    if (power == 0)
        return NULL;
    return power < 2 ? &not_negative : &gt_above_zero;
}

#define MEAN_LOSS .width = 2, .score = mean, .highest = INFINITY

const gt_metric_impl gt_cost_impl = {MEAN_LOSS, .add = add_cost, .lowest = -INFINITY,
                                     .counts_errors = true};
const gt_metric_impl gt_pinball_impl = {MEAN_LOSS, .add = add_pinball_loss,
                                        .constant = &gt_quantile_constant,
                                        .arguments = &gt_between_zero_and_one};
const gt_metric_impl gt_huber_impl = {MEAN_LOSS, .add = add_huber_loss,
                                      .constant = &gt_huber_constant, .arguments = &gt_above_zero};
const gt_metric_impl gt_mape_impl = {MEAN_LOSS, .add = add_relative_error,
                                     .constant = &gt_relative_median_constant,
                                     .responses = mape_responses};
const gt_metric_impl gt_tweedie_deviance_impl = {
    MEAN_LOSS, .add = add_deviance, .arguments = &tweedie_powers, .responses = deviance_responses};
const gt_metric_impl gt_fixed_deviance_impl = {MEAN_LOSS, .add = add_deviance,
                                               .responses = deviance_responses};
const gt_metric_impl gt_rmsle_impl = {.width = 2,
                                      .add = add_squared_log_error,
                                      .score = root_mean,
                                      .need = GT_NEEDS_ROWS,
                                      .highest = INFINITY,
                                      .constant = &gt_log_mean_constant,
                                      .responses = rmsle_responses};
const gt_metric_impl gt_error_impl = {
    .width = 2, .add = add_is_wrong, .score = mean, .highest = 1, .counts_errors = true};
const gt_metric_impl gt_accuracy_impl = {
    .width = 2, .add = add_is_right, .score = mean, .highest = 1, .counts_errors = true};
const gt_metric_impl gt_brier_impl = {
    .width = 2, .add = add_brier_loss, .score = mean, .highest = 2};
const gt_metric_impl gt_cross_entropy_impl = {MEAN_LOSS, .add = add_log_loss};
const gt_metric_impl gt_cross_entropy_sum_impl = {
    .width = 2, .add = add_log_loss, .score = total, .is_total = true, .highest = INFINITY};
const gt_metric_impl gt_mae_impl = {MEAN_LOSS, .add = add_absolute_error,
                                    .constant = &gt_median_constant};
const gt_metric_impl gt_mse_impl = {MEAN_LOSS, .add = add_squared_error};
const gt_metric_impl gt_rmse_impl = {.width = 2,
                                     .add = add_squared_error,
                                     .score = root_mean,
                                     .need = GT_NEEDS_ROWS,
                                     .highest = INFINITY};
const gt_metric_impl gt_r2_impl = {.width = 4,
                                   .add = add_spread,
                                   .score = r_squared,
                                   .need = GT_NEEDS_SPREAD,
                                   .lowest = -INFINITY,
                                   .highest = 1};
const gt_metric_impl gt_own_impl = {
    .width = 2, .score = mean, .need = GT_NEEDS_ROWS, .lowest = -INFINITY, .highest = INFINITY};
