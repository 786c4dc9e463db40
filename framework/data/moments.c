#include "data/moments.h"

#include "base/random.h"

#include <math.h>
#include <stdbool.h>

double gt_spread_of(double squares, double weight) {
    /* Weights that sum to less than 2 cannot be counts, and have no row to spare. */
    return sqrt(squares / fmax(weight - 1, fmin(weight, 1)));
}

gt_scaling gt_scaling_of(const double *values, const double *weights, size_t count) {
    size_t first = 0;
    while (first < count && isnan(values[first]))
        first++;
    size_t other = first;
    while (other < count && (values[other] == values[first] || isnan(values[other])))
        other++;
    if (other == count)
        return (gt_scaling){.center = first < count ? values[first] : 0};
    /* R sums in long double. */
    long double sum = 0;
    double total = 0;
    for (size_t i = first; i < count; i++) {
        if (!isnan(values[i])) {
            sum += weights ? (long double)weights[i] * values[i] : values[i];
            total += weights ? weights[i] : 1;
        }
    }
    double center = (double)(sum / total);
    long double squares = 0;
    for (size_t i = first; i < count; i++) {
        double square = (values[i] - center) * (values[i] - center);
        if (!isnan(values[i]))
            squares += weights ? (long double)weights[i] * square : square;
    }
    return (gt_scaling){center, gt_spread_of((double)squares, total)};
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

double gt_median_of(const double *values, const double *weights, size_t count,
                    gt_weighted *scratch) {
    size_t n = 0;
    double half = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i])) {
            scratch[n] = (gt_weighted){values[i], weights ? weights[i] : 1};
            half += scratch[n++].weight / 2;
        }
    }
    /* Quickselect. `below` is the weight to the left of the items in play, and `next` the least
     * value to their right. */
    gt_random random = {0};
    double below = 0;
    double next = INFINITY;
    double pivot = 0;
    while (n > 0) {
        pivot = scratch[gt_random_below(&random, n)].value;
        double reached = below;
        size_t n_less = partition(scratch, n, pivot, false, &reached);
        if (reached >= half && n_less > 0) {
            n = n_less;
            next = pivot;
            continue;
        }
        size_t n_done = n_less + partition(scratch + n_less, n - n_less, pivot, true, &reached);
        scratch += n_done;
        n -= n_done;
        below = reached;
        if (below >= half)
            break;
    }
    if (below != half)
        return pivot;
    for (size_t i = 0; i < n; i++)
        next = scratch[i].value < next ? scratch[i].value : next;
    return isfinite(next) ? pivot / 2 + next / 2 : pivot;
}
