/* Every metric in two steps: rows add up to a short vector, the tally, and the score follows from
 * that. Tallies of blocks of rows can be added and scaled, so resampling needs no second look at
 * the rows. */
#ifndef GT_METRIC_TALLY_H
#define GT_METRIC_TALLY_H

#include "metric/baselines.h"
#include "metric/metric.h"

#include <math.h>

/* The log loss takes any lower probability for this. */
#define GT_MIN_PROBABILITY 1e-15

/* What a set of rows needs for a metric to mean the same on it as on many. */
typedef enum gt_need {
    GT_NEEDS_NOTHING,
    GT_NEEDS_ROWS,   /* more than one */
    GT_NEEDS_SPREAD, /* in the response */
    GT_NEEDS_CLASSES /* all of them */
} gt_need;

/* Where rows are tallied: each in that of its block, with its weight times `scale`. */
typedef struct gt_tallies {
    size_t n_blocks;
    size_t width;
    const uint8_t *blocks; /* of each row; NULL if there is one block */
    double scale;
    double *sums; /* n_blocks by width */
    /* The metric's; gt_metric_tally sets them. */
    double argument;
    const double *costs;
} gt_tallies;

static inline double *gt_tally_of(const gt_tallies *tallies, size_t row) {
    return tallies->sums + (tallies->blocks ? tallies->blocks[row] * tallies->width : 0);
}

static inline double gt_outcome_weight(const gridtune_outcome *outcome, size_t row) {
    return outcome->weights ? outcome->weights[row] : 1;
}

/* The power of two that brings a sum of weights near to 1. Scaling by it is exact, and products of
 * the scaled weights neither overflow nor vanish. */
static inline double gt_weight_unit(double sum) {
    return isnormal(sum) ? scalbn(1, -ilogb(sum)) : 1;
}

/* 1 if two classes are the same, and otherwise 0. A comparison would compile to a branch, which
 * the processor cannot predict. */
static inline double gt_same_class(double a, double b) {
    double distance = fabs(a - b);
    return (fabs(1 - distance) + 1 - distance) / 2;
}

/* The numbers that a metric takes, as its argument or as responses. */
typedef struct gt_domain {
    const char *words; /* "above 0" */
    bool (*holds)(double number);
} gt_domain;

typedef struct gt_metric_impl {
    size_t width;
    size_t width_per_class;
    bool (*add)(const gridtune_outcome *outcome, const gt_tallies *tallies, GError **error);
    double (*score)(const double *tally, size_t n_classes, size_t positive);
    gt_need need;
    bool is_total; /* it grows with the rows */
    double lowest;
    double highest;
    bool ranks;          /* it depends on the order of the predictions alone */
    bool counts_errors;  /* it is a mean over rows of what their predicted class alone decides */
    bool seeks_positive; /* it is 0 unless the positive class is predicted */
    const gt_constant *constant; /* a regression's baseline; NULL for the mean */
    const gt_domain *arguments;  /* NULL if it takes none */
    /* The responses that it takes with this argument. NULL, or a result of NULL, allows any. */
    const gt_domain *(*responses)(double argument);
} gt_metric_impl;

extern const gt_metric_impl gt_error_impl, gt_accuracy_impl, gt_balanced_accuracy_impl,
    gt_kappa_impl, gt_mcc_impl, gt_precision_impl, gt_recall_impl, gt_specificity_impl, gt_f1_impl,
    gt_auc_impl, gt_pr_auc_impl, gt_brier_impl, gt_cross_entropy_impl, gt_cross_entropy_sum_impl,
    gt_rmse_impl, gt_mse_impl, gt_mae_impl, gt_r2_impl, gt_fbeta_impl, gt_lift_impl,
    gt_pinball_impl, gt_huber_impl, gt_mape_impl, gt_rmsle_impl, gt_tweedie_deviance_impl,
    gt_fixed_deviance_impl, gt_cost_impl, gt_own_impl;

extern const gt_domain gt_above_zero, gt_between_zero_and_one;

/* The metric's formula; for a caller's own, one that stands in for it. */
static inline const gt_metric_impl *gt_metric_impl_of(const gt_metric *metric) {
    return metric->impl ? metric->impl : &gt_own_impl;
}

static inline const gt_constant *gt_metric_constant(const gt_metric *metric) {
    const gt_constant *constant = gt_metric_impl_of(metric)->constant;
    return constant ? constant : &gt_mean_constant;
}

static inline size_t gt_metric_width(const gt_metric *metric, size_t n_classes) {
    const gt_metric_impl *impl = gt_metric_impl_of(metric);
    return impl->width + impl->width_per_class * n_classes;
}

/* Adds rows to the tallies. The sum of all blocks gives the rows' score. Any other sum of blocks
 * gives its rows' score too, but only to first order for a ranking metric or a caller's own. */
bool gt_metric_tally(const gt_metric *metric, const gridtune_outcome *outcome,
                     const gt_tallies *tallies, GError **error);

/* Writes a pseudo-value for each block, whose mean is the score and whose spread gives its standard
 * error. `sums` has the blocks' tallies and then their sum, and is used up. */
void gt_metric_jackknife(const gt_metric *metric, double *sums, size_t n_blocks, size_t n_classes,
                         size_t positive, double *values);

/* NaN where the metric is not defined. */
bool gt_metric_score(const gt_metric *metric, const gridtune_outcome *outcome, double *score,
                     GError **error);

/* Borrows the arrays, of which `weights` may be NULL. */
gridtune_outcome gt_outcome_of(const gt_design *design, const double *truth, const double *weights,
                               gt_predictions predictions);

/* An outcome with its own copy of the rows' responses and weights. Free it with g_free. */
gridtune_outcome *gt_outcome_new(const gt_frame *frame, gt_subset rows, gt_predictions predictions,
                                 GError **error);

#endif
