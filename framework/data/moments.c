#include "data/moments.h"

#include "base/random.h"
#include "data/vectors.h"

#include <glib.h>
#include <math.h>

enum {
    FEWEST_SAMPLED = 1000
};

#define SAMPLING_ERRORS 2.5 /* standard errors on each side of a sample's median */

double gt_spread_of(double squares, double weight) {
    /* Weights that sum to less than 2 cannot be counts, and have no row to spare. */
    return sqrt(squares / fmax(weight - 1, fmin(weight, 1)));
}

/* R sums in long double and in order, so the only way to keep the adder busy is with several sums.
 * Each term is a value, or if there are `centers` its squared deviation. It is inlined, so that the
 * tests on constant arguments leave the loop. */
static inline void add_up(const double *values, const double *weights, size_t count,
                          bool may_have_gaps, const gt_scaling *centers, long double *sums) {
    long double running[GT_SCALED_TOGETHER] = {0};
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 8
        for (size_t j = 0; j < GT_SCALED_TOGETHER; j++) {
            double term = values[j * count + i];
            if (centers)
                term = (term - centers[j].center) * (term - centers[j].center);
            if (!may_have_gaps || !isnan(term))
                running[j] += weights ? (long double)weights[i] * term : term;
        }
    }
    for (size_t j = 0; j < GT_SCALED_TOGETHER; j++)
        sums[j] = running[j];
}

GT_VECTORISED static size_t count_up_to(const double *values, size_t count, double high) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += values[i] <= high;
    return found;
}

static double weight_up_to(const double *values, const double *weights, size_t count, double high) {
    if (!weights)
        return (double)count_up_to(values, count, high);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i] * (values[i] <= high);
    return total;
}

/* Rounding can give a constant a spread, so that is looked for apart. */
static bool is_constant(const double *values, size_t count, double *constant) {
    size_t i = 0;
    while (i < count && isnan(values[i]))
        i++;
    *constant = i < count ? values[i] : 0;
    while (i < count && (values[i] == *constant || isnan(values[i])))
        i++;
    return i == count;
}

void gt_scalings_of(const double *values, const double *weights, size_t count, bool may_have_gaps,
                    gt_scaling *scalings) {
    bool plain = !weights && !may_have_gaps;
    long double sums[GT_SCALED_TOGETHER];
    double totals[GT_SCALED_TOGETHER];
    if (plain)
        add_up(values, NULL, count, false, NULL, sums);
    else
        add_up(values, weights, count, true, NULL, sums);
    for (size_t j = 0; j < GT_SCALED_TOGETHER; j++) {
        totals[j] =
            plain ? (double)count : weight_up_to(values + j * count, weights, count, INFINITY);
        scalings[j].center = (double)(sums[j] / totals[j]);
    }
    if (plain)
        add_up(values, NULL, count, false, scalings, sums);
    else
        add_up(values, weights, count, true, scalings, sums);
    for (size_t j = 0; j < GT_SCALED_TOGETHER; j++) {
        double constant = 0;
        scalings[j].spread = gt_spread_of((double)sums[j], totals[j]);
        if (is_constant(values + j * count, count, &constant))
            scalings[j] = (gt_scaling){.center = constant};
    }
}

/* A search for the value at which the weight reaches a goal. */
typedef struct selection {
    const double *values; /* those still in play */
    const double *weights;
    size_t count;
    double below; /* the weight of the values that were too low */
    double above; /* the least value that is known to reach the goal */
    double *room; /* for the values, and `capacity` further on their weights */
    size_t capacity;
} selection;

/* No branch depends on the values. */
static size_t copy_between(const double *items, const double *values, size_t count, double low,
                           double high, double *copies) {
    size_t n_copies = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        copies[n_copies] = items[i];
        n_copies += (value > low) & (value < high);
    }
    return n_copies;
}

static void keep_between(selection *left, double low, double high) {
    if (left->weights) {
        double *weights = left->room + left->capacity;
        copy_between(left->weights, left->values, left->count, low, high, weights);
        left->weights = weights;
    }
    left->count = copy_between(left->values, left->values, left->count, low, high, left->room);
    left->values = left->room;
}

static double weight_reached(const selection *left, double value) {
    return left->below + weight_up_to(left->values, left->weights, left->count, value);
}

static double halfway_to_next(const selection *left, double value) {
    double next = left->above;
    for (size_t i = 0; i < left->count; i++)
        next = MIN(next, left->values[i] > value ? left->values[i] : next);
    return value / 2 + next / 2;
}

/* Quickselect. Where the weight reaches `goal` exactly, the result is halfway to the next value. */
static double select_at(selection left, double goal) {
    gt_random random = {0};
    double slack = goal * 1e-12; /* for the rounding of fractional weights */
    while (left.count > 0) {
        double pivot = left.values[gt_random_below(&random, left.count)];
        double reached = weight_reached(&left, pivot);
        if (isnan(pivot)) {
            keep_between(&left, -INFINITY, INFINITY);
        } else if (reached < goal - slack) {
            left.below = reached;
            keep_between(&left, pivot, INFINITY);
        } else if (reached > goal + slack) {
            left.above = pivot;
            keep_between(&left, -INFINITY, pivot);
        } else {
            return halfway_to_next(&left, pivot);
        }
    }
    return left.above;
}

static double sampled_quantile(const selection *all, size_t step, double errors) {
    selection sample = {.values = all->room, .above = INFINITY, .room = all->room};
    for (size_t i = 0; i < all->count; i += step) {
        all->room[sample.count] = all->values[i];
        sample.count += isnan(all->values[i]) ? 0 : 1;
    }
    double size = (double)sample.count;
    return select_at(sample, floor(size / 2 + errors * sqrt(size) / 2) + 0.5);
}

/* A sample's quantiles nearly always bracket the median, and leave few values to select from (Floyd
 * and Rivest, 1975). */
static void narrow_by_sample(selection *all, double half) {
    size_t step = (size_t)cbrt((double)all->count);
    double low = sampled_quantile(all, step, -SAMPLING_ERRORS);
    double high = sampled_quantile(all, step, SAMPLING_ERRORS);
    double below = weight_reached(all, low);
    if (below >= half || weight_reached(all, high) <= half)
        return;
    all->below = below;
    all->above = high;
    keep_between(all, low, high);
}

double gt_median_of(const double *values, const double *weights, size_t count, double *scratch) {
    selection all = {values, weights, count, .room = scratch, .capacity = count};
    double half = weight_reached(&all, INFINITY) / 2;
    all.above = half > 0 ? INFINITY : 0;
    if (!weights && 2 * half >= FEWEST_SAMPLED)
        narrow_by_sample(&all, half);
    return select_at(all, half);
}
