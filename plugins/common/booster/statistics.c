#include "common/booster/statistics.h"

#include "base/compare.h"
#include "common/row.h"
#include "common/work.h"

#include <math.h>
#include <stdlib.h>

/* Scatters the sampled rows within their stretches, in case the data has a period. */
#define SCATTER UINT64_C(2654435761)

size_t booster_sample(const gridtune_rows *rows, const double *numbers, size_t stride,
                      weighted_value *sample) {
    size_t count = smaller(rows->n_rows, BOOSTER_SAMPLE_ROWS);
    for (size_t i = 0; i < count; i++) {
        size_t first = i * rows->n_rows / count;
        size_t end = (i + 1) * rows->n_rows / count;
        size_t row = first + (i * SCATTER >> 16) % (end - first);
        sample[i] = (weighted_value){numbers[row * stride], row_weight(rows, row)};
    }
    return count;
}

static int compare_values(const void *left, const void *right) {
    const weighted_value *a = left;
    const weighted_value *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return GT_COMPARE(a->weight, b->weight);
}

double booster_median(weighted_value *sample, size_t count) {
    qsort(sample, count, sizeof *sample, compare_values);
    double half = 0;
    for (size_t i = 0; i < count; i++)
        half += sample[i].weight / 2;
    double cumulative = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        cumulative += sample[i].weight;
        if (cumulative == half)
            return sample[i].value / 2 + sample[i + 1].value / 2;
        if (cumulative > half)
            return sample[i].value;
    }
    return sample[count - 1].value;
}

double booster_spread(weighted_value *sample, size_t count, double center) {
    size_t n_different = 0;
    for (size_t i = 0; i < count; i++) {
        double distance = fabs(sample[i].value - center);
        if (distance > 0)
            sample[n_different++] = (weighted_value){distance, sample[i].weight};
    }
    return n_different ? booster_median(sample, n_different) : 0;
}

double booster_mode(weighted_value *sample, size_t count) {
    qsort(sample, count, sizeof *sample, compare_values);
    weighted_value mode = {0};
    weighted_value run = {.value = sample[0].value};
    for (size_t i = 0; i < count; i++) {
        if (sample[i].value != run.value)
            run = (weighted_value){.value = sample[i].value};
        run.weight += sample[i].weight;
        if (run.weight > mode.weight)
            mode = run;
    }
    return mode.value;
}
