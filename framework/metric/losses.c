/* Metrics that rest on a loss for each row. A tally holds the weight, then the weighted loss. */
#include "metric/tally.h"

#include <math.h>

#define LEAST_PROBABILITY 1e-15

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

static double surprise(const gridtune_outcome *outcome, size_t row) {
    double p = outcome->probabilities[row * outcome->n_classes + (size_t)outcome->truth[row]];
    return -log(CLAMP(p, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY));
}

/* Two classes miss by the same amount, and custom counts it once. */
static double probability_error(const gridtune_outcome *outcome, size_t row) {
    double sum = 0;
    for (size_t k = 0; k < outcome->n_classes; k++) {
        double miss = outcome->probabilities[row * outcome->n_classes + k] -
                      gt_same_class((double)k, outcome->truth[row]);
        sum += miss * miss;
    }
    return outcome->n_classes == 2 ? sum / 2 : sum;
}

static inline bool add_losses(const gridtune_outcome *outcome, const gt_tallies *tallies,
                              double (*loss)(const gridtune_outcome *, size_t)) {
    /* Local copies, which the compiler knows that the sums do not overlap. */
    const gridtune_outcome rows = *outcome;
    const gt_tallies into = *tallies;
    double only[2] = {0};
    for (size_t i = 0; i < rows.n_rows; i++) {
        double weight = into.scale * gt_outcome_weight(&rows, i);
        double weighted = weight * loss(&rows, i);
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
#define DEFINE_ADD(loss)                                                                           \
    static bool add_##loss(const gridtune_outcome *outcome, const gt_tallies *tallies,             \
                           G_GNUC_UNUSED GError **error) {                                         \
        return add_losses(outcome, tallies, loss);                                                 \
    }

DEFINE_ADD(is_wrong)
DEFINE_ADD(is_right)
DEFINE_ADD(absolute_error)
DEFINE_ADD(squared_error)
DEFINE_ADD(surprise)
DEFINE_ADD(probability_error)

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

static double explained(const double *tally, G_GNUC_UNUSED size_t n_classes,
                        G_GNUC_UNUSED size_t positive) {
    double spread = tally[3] - tally[2] * (tally[2] / tally[0]);
    return spread > 1e-12 * tally[3] ? 1 - tally[1] / spread : NAN;
}

const gt_formula gt_error_formula = {.width = 2, .add = add_is_wrong, .score = mean, .highest = 1};
const gt_formula gt_accuracy_formula = {
    .width = 2, .add = add_is_right, .score = mean, .highest = 1};
const gt_formula gt_brier_formula = {
    .width = 2, .add = add_probability_error, .score = mean, .highest = 2};
const gt_formula gt_cross_entropy_formula = {
    .width = 2, .add = add_surprise, .score = mean, .highest = INFINITY};
const gt_formula gt_cross_entropy_sum_formula = {
    .width = 2, .add = add_surprise, .score = total, .is_total = true, .highest = INFINITY};
const gt_formula gt_mae_formula = {
    .width = 2, .add = add_absolute_error, .score = mean, .highest = INFINITY};
const gt_formula gt_mse_formula = {
    .width = 2, .add = add_squared_error, .score = mean, .highest = INFINITY};
const gt_formula gt_rmse_formula = {.width = 2,
                                    .add = add_squared_error,
                                    .score = root_mean,
                                    .need = GT_NEEDS_ROWS,
                                    .highest = INFINITY};
const gt_formula gt_r2_formula = {.width = 4,
                                  .add = add_spread,
                                  .score = explained,
                                  .need = GT_NEEDS_SPREAD,
                                  .lowest = -INFINITY,
                                  .highest = 1};
const gt_formula gt_own_formula = {
    .width = 2, .score = mean, .need = GT_NEEDS_ROWS, .lowest = -INFINITY, .highest = INFINITY};
