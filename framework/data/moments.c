#include "data/moments.h"

#include "base/random.h"

#include <math.h>

enum {
    FEWEST_SAMPLED = 500
};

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
#pragma GCC unroll 4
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

static double weight_present(const double *values, const double *weights, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += isnan(values[i]) ? 0 : weights ? weights[i] : 1;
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
        totals[j] = plain ? (double)count : weight_present(values + j * count, weights, count);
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

/* Moves to the front the items below `pivot`, or those not above it. Returns how many they are, and
 * adds up their weight. No branch depends on the values. */
static size_t partition(gt_weighted *items, size_t count, double pivot, bool or_equal,
                        double *weight) {
    size_t front = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        gt_weighted item = items[i];
        bool moves = or_equal ? item.value <= pivot : item.value < pivot;
        items[i] = items[front];
        items[front] = item;
        front += moves;
        sum += item.weight * moves;
    }
    *weight += sum;
    return front;
}

/* Quickselect for the value at which the weight reaches `half`, given the weight `below` all items.
 * Where it does so exactly, the value is halfway to the next, and NaN if that is not an item. */
static double select_middle(gt_weighted *items, size_t count, double below, double half) {
    gt_random random = {0};
    double next = NAN; /* the least value to the right of the items in play */
    double pivot = 0;
    double slack = fabs(half) * 1e-12; /* for the rounding of fractional weights */
    while (count > 0 && below < half - slack) {
        pivot = items[gt_random_below(&random, count)].value;
        double reached = below;
        size_t n_less = partition(items, count, pivot, false, &reached);
        if (reached >= half - slack) {
            count = n_less;
            next = pivot;
            continue;
        }
        size_t n_done = n_less + partition(items + n_less, count - n_less, pivot, true, &reached);
        items += n_done;
        count -= n_done;
        below = reached;
    }
    if (fabs(below - half) > slack)
        return pivot;
    for (size_t i = 0; i < count; i++)
        next = next < items[i].value ? next : items[i].value;
    return pivot / 2 + next / 2;
}

/* NaN unless the values that make the median are between `low` and `high`. With weights, all are.
 */
static double median_between(const double *values, const double *weights, size_t count, double low,
                             double high, gt_weighted *scratch) {
    size_t n_inside = 0;
    size_t n_below = 0;
    size_t n_present = 0;
    for (size_t i = 0; i < count; i++) {
        scratch[n_inside] = (gt_weighted){values[i], weights ? weights[i] : 1};
        n_inside += (values[i] >= low) & (values[i] <= high);
        n_below += values[i] < low;
        n_present += isnan(values[i]) ? 0 : 1;
    }
    double half = (weights ? weight_present(values, weights, count) : (double)n_present) / 2;
    if ((double)n_below >= half || (!weights && (double)(n_below + n_inside) < half))
        return NAN;
    return select_middle(scratch, n_inside, (double)n_below, half);
}

/* Without weights, a sample's quantiles nearly always bracket the median, and leave few values to
 * select from (Floyd and Rivest, 1975). */
static double median_by_sample(const double *values, size_t count, gt_weighted *scratch) {
    size_t n_sampled = 0;
    size_t step = (size_t)cbrt((double)count);
    for (size_t i = 0; i < count; i += step) {
        scratch[n_sampled] = (gt_weighted){values[i], 1};
        n_sampled += isnan(values[i]) ? 0 : 1;
    }
    double middle = floor((double)n_sampled / 2) + 0.5;
    double margin = ceil(1.25 * sqrt((double)n_sampled));
    double low = select_middle(scratch, n_sampled, 0, middle - margin);
    double high = select_middle(scratch, n_sampled, 0, middle + margin);
    return median_between(values, NULL, count, low, high, scratch);
}

double gt_median_of(const double *values, const double *weights, size_t count,
                    gt_weighted *scratch) {
    double median =
        !weights && count >= FEWEST_SAMPLED ? median_by_sample(values, count, scratch) : NAN;
    if (isnan(median))
        median = median_between(values, weights, count, -INFINITY, INFINITY, scratch);
    return isnan(median) ? 0 : median;
}
