#include "data/prepare/covariates.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/random.h"
#include "data/frame/variable_spec.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* These effects are learned from all training rows, with no inner folds. That is harmless only
     * while each rests on many rows. */
    ROWS_PER_BIN = 50,
    MAX_BINS = 32, /* a power of two */
    SAMPLE_SIZE = 16 * MAX_BINS,
    N_SWEEPS = 3
};

/* Bins of about equal size, by the quantiles of a sample. Missing values get the last level. */
static void bin_numbers(const double *values, gt_subset train, const gt_grouping *bins) {
    double sample[SAMPLE_SIZE];
    size_t count = 0;
    gt_random random = {0};
    for (size_t draw = 0; draw < SAMPLE_SIZE; draw++) {
        sample[count] = values[gt_subset_row(train, gt_random_below(&random, train.n_rows))];
        count += isnan(sample[count]) ? 0U : 1U;
    }
    qsort(sample, count, sizeof *sample, gt_compare_doubles);
    size_t n_bins = bins->n_levels - 1;
    double lowest[MAX_BINS];
    for (size_t bin = 0; bin < MAX_BINS; bin++)
        lowest[bin] = bin < n_bins && count > 0 ? sample[bin * count / n_bins] : INFINITY;
    for (size_t i = 0; i < train.n_rows; i++) {
        double value = values[gt_subset_row(train, i)];
        size_t bin = 0;
        for (size_t step = MAX_BINS / 2; step > 0; step /= 2)
            bin += value >= lowest[bin + step] ? step : 0;
        bins->of_row[i] = (uint32_t)(isnan(value) ? n_bins : bin);
    }
}

/* Missing values, and levels that the design lacks, get the last level. */
static void copy_codes(const double *codes, gt_subset train, const gt_grouping *levels) {
    double last = (double)(levels->n_levels - 1);
    for (size_t i = 0; i < train.n_rows; i++) {
        double code = codes[gt_subset_row(train, i)];
        levels->of_row[i] = (uint32_t)(code < last ? code : last);
    }
}

/* `n_levels` is 0 for numbers. It passes over a variable that the rows are too few for. */
static bool add_covariate(gt_covariates *covariates, const double *values, size_t n_levels,
                          gt_subset train, GError **error) {
    size_t most_levels = train.n_rows / ROWS_PER_BIN;
    if (most_levels < MAX(n_levels, 2))
        return true;
    gt_grouping *grouping = &covariates->groupings[covariates->count++];
    size_t n_groups = n_levels > 0 ? n_levels : MIN(most_levels, MAX_BINS);
    if (!gt_grouping_init(grouping, train.n_rows, n_groups + 1, error))
        return false;
    if (n_levels > 0)
        copy_codes(values, train, grouping);
    else
        bin_numbers(values, train, grouping);
    return true;
}

bool gt_covariates_init(gt_covariates *covariates, const gt_frame *frame, gt_subset train,
                        GError **error) {
    const gt_design *design = frame->design;
    covariates->within = GT_NEW(double, train.n_rows, error);
    if (!covariates->within)
        return false;
    covariates->groupings = GT_NEW(gt_grouping, design->n_dense + 1, error);
    if (!covariates->groupings)
        return false;
    if (frame->offsets && !add_covariate(covariates, frame->offsets, 0, train, error))
        return false;
    for (size_t v = 0; v < design->n_dense; v++) {
        if (gt_has_many_levels(design, v))
            continue;
        if (!add_covariate(covariates, gt_frame_values(frame, v), design->dense[v].levels.count,
                           train, error))
            return false;
    }
    return true;
}

void gt_covariates_clear(gt_covariates *covariates) {
    for (size_t c = 0; c < covariates->count; c++)
        gt_grouping_clear(&covariates->groupings[c]);
    g_free(covariates->groupings);
    g_free(covariates->within);
}

static void subtract_means(const gt_grouping *grouping, gt_target target) {
    for (size_t level = 0; level < grouping->n_levels; level++) {
        gt_level_sum sums = grouping->sums[level];
        grouping->effects[level] = sums.n_rows > 0 ? sums.sum / sums.weight : 0;
    }
    gt_add_effects(grouping, -1, target);
}

/* By chance alone the ratio is about chi-squared. The limit is Laurent and Massart's bound on that
 * distribution's tail, for a probability of exp(-8). */
static bool is_clear(gt_anova anova) {
    double limit = anova.degrees + 2 * sqrt(8 * anova.degrees) + 16;
    return anova.between_squares > limit * anova.within_variance;
}

/* Backfitting: each variable in turn takes its levels' means out of what the others have left. */
void gt_covariates_remove(const gt_covariates *covariates, const gt_grouping *factors,
                          size_t n_factors, gt_target target) {
    gt_target within = target;
    within.values = memcpy(covariates->within, target.values, target.n_rows * sizeof(double));
    bool changed = covariates->count > 0;
    for (size_t sweep = 0; sweep < N_SWEEPS && changed; sweep++) {
        for (size_t f = 0; f < n_factors; f++) {
            gt_sum_by_level(&factors[f], within);
            subtract_means(&factors[f], within);
        }
        changed = false;
        for (size_t c = 0; c < covariates->count; c++) {
            const gt_grouping *covariate = &covariates->groupings[c];
            gt_sum_by_level(covariate, within);
            if (!is_clear(gt_anova_of(covariate, within)))
                continue;
            subtract_means(covariate, within);
            gt_add_effects(covariate, -1, target);
            changed = true;
        }
    }
}
