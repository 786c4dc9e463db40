/* Maximum likelihood with Platt's softened targets, by Newton's method with halved steps. */
#include "common/svm/platt.h"

#include "common/scores.h"

#include <math.h>
#include <stdbool.h>

#define MAX_ITERATIONS 100
#define MAX_HALVINGS 34
#define FLAT_GRADIENT 1e-5
#define RIDGE 1e-12
#define SUFFICIENT_DECREASE 1e-4
/* Near 1, a point decides the fit alone, and one step says little of the fit without it. */
#define MAX_LEVERAGE 0.95

typedef struct calibration_data {
    const platt_point *points;
    size_t count;
} calibration_data;

/* The loss, with its derivatives by the slope (s) and the intercept (i). */
typedef struct loss_derivatives {
    double loss;
    double s, i;
    double ss, si, ii;
} loss_derivatives;

static loss_derivatives derivatives_at(const calibration_data *data, platt_sigmoid at) {
    loss_derivatives sum = {.ss = RIDGE, .ii = RIDGE};
    for (size_t n = 0; n < data->count; n++) {
        double x = data->points[n].decision;
        double weight = fabs(data->points[n].weight);
        double target = at.targets[data->points[n].weight > 0];
        double z = at.slope * x + at.intercept;
        double odds = exp(-fabs(z));
        double p = (z > 0 ? odds : 1) / (1 + odds);
        double first = weight * (target - p);
        double second = weight * odds / ((1 + odds) * (1 + odds));
        sum.loss += weight * ((z > 0 ? target : target - 1) * z + log(1 + odds));
        sum.s += first * x;
        sum.i += first;
        sum.ss += second * x * x;
        sum.si += second * x;
        sum.ii += second;
    }
    return sum;
}

/* Takes a Newton step, or as much of it as lowers the loss. False if none does. */
static bool newton_step(const calibration_data *data, platt_sigmoid *at, loss_derivatives *here) {
    double determinant = here->ss * here->ii - here->si * here->si;
    double slope = (here->si * here->i - here->ii * here->s) / determinant;
    double intercept = (here->si * here->s - here->ss * here->i) / determinant;
    double expected = here->s * slope + here->i * intercept;
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
        double share = ldexp(1, -halvings);
        platt_sigmoid next = *at;
        next.slope += share * slope;
        next.intercept += share * intercept;
        loss_derivatives there = derivatives_at(data, next);
        if (there.loss < here->loss + SUFFICIENT_DECREASE * share * expected) {
            *at = next;
            *here = there;
            return true;
        }
    }
    return false;
}

const gridtune_folds *platt_folds(gridtune_call *call) {
    return call->inner_folds(call, GRIDTUNE_CALL, PLATT_FOLDS);
}

platt_sigmoid platt_fit(const platt_point *points, size_t count) {
    double totals[2] = {0};
    double counts[2] = {0};
    for (size_t n = 0; n < count; n++) {
        totals[points[n].weight > 0] += fabs(points[n].weight);
        counts[points[n].weight > 0]++;
    }
    calibration_data data = {.points = points, .count = count};
    /* The targets count rows: a heavy row is no more evidence that its class is certain. */
    platt_sigmoid fit = {.intercept = log((totals[0] + 1) / (totals[1] + 1)),
                         .targets = {1 / (counts[0] + 2), (counts[1] + 1) / (counts[1] + 2)}};
    loss_derivatives here = derivatives_at(&data, fit);
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        if (fmax(fabs(here.s), fabs(here.i)) < FLAT_GRADIENT)
            break;
        if (!newton_step(&data, &fit, &here))
            break;
    }
    fit.ss = here.ss;
    fit.si = here.si;
    fit.ii = here.ii;
    return fit;
}

double platt_left_out(const platt_sigmoid *fit, platt_point point) {
    double x = point.decision;
    double log_odds = -(fit->slope * x + fit->intercept);
    double determinant = fit->ss * fit->ii - fit->si * fit->si;
    if (!(determinant > 0))
        return log_odds;
    double p = logistic(log_odds);
    double influence =
        fabs(point.weight) * (fit->ii * x * x - 2 * fit->si * x + fit->ss) / determinant;
    double leverage = fmin(influence * p * (1 - p), MAX_LEVERAGE);
    return log_odds - influence * (fit->targets[point.weight > 0] - p) / (1 - leverage);
}
