#include "ksvm/sigma.h"

#include "base/compare.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

/* kernlab draws half as many pairs as there are rows, which is noisy for a small set. */
#define MIN_PAIRS 2000

/* R's default quantile, which interpolates. */
static double quantile(const double *sorted, size_t count, double share) {
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    double above = sorted[smaller(below + 1, count - 1)];
    return sorted[below] + (position - (double)below) * (above - sorted[below]);
}

bool sigma_estimate(gridtune_call *call, const kernel_rows *training, double *sigma) {
    size_t n_rows = training->rows.n_rows;
    size_t n_pairs = larger(n_rows / 2, MIN_PAIRS);
    double *distances = call->allocate(call, GRIDTUNE_CALL, n_pairs, sizeof *distances);
    if (!distances)
        return false;
    gt_random random = {call->seed};
    size_t count = 0;
    for (size_t pair = 0; pair < n_pairs; pair++) {
        row_view a = kernel_row_at(training, gt_random_below(&random, n_rows));
        row_view b = kernel_row_at(training, gt_random_below(&random, n_rows));
        distances[count] = kernel_squared_distance(a, b);
        count += distances[count] > 0;
    }
    qsort(distances, count, sizeof *distances, gt_compare_doubles);
    *sigma = count == 0
                 ? 1
                 : (1 / quantile(distances, count, 0.1) + 1 / quantile(distances, count, 0.9)) / 2;
    if (isinf(*sigma))
        return call->fail(call, "the rows are too close together for gamma=auto; use scale=true");
    return true;
}
