#include "metric/tally.h"

#include "base/memory.h"

#include <math.h>

gridtune_outcome gt_outcome_of(const gt_design *design, const double *truth, const double *weights,
                               gt_predictions predictions) {
    gridtune_output parts = gt_predictions_parts(predictions);
    return (gridtune_outcome){.n_rows = predictions.n_rows,
                              .n_classes = design->n_classes,
                              .positive = design->positive,
                              .truth = truth,
                              .weights = weights,
                              .predicted = parts.values,
                              .probabilities = parts.probabilities,
                              .margins = parts.margins,
                              .class_names = (const char *const *)design->classes};
}

gridtune_outcome *gt_outcome_new(const gt_frame *frame, gt_subset rows, gt_predictions predictions,
                                 GError **error) {
    gridtune_outcome *outcome =
        gt_allocate(1, sizeof *outcome + 2 * rows.n_rows * sizeof(double), error);
    if (!outcome)
        return NULL;
    double *truth = (double *)(outcome + 1);
    double *weights = frame->weights ? truth + rows.n_rows : NULL;
    for (size_t i = 0; i < rows.n_rows; i++) {
        truth[i] = frame->y[gt_subset_row(rows, i)];
        if (weights)
            weights[i] = frame->weights[gt_subset_row(rows, i)];
    }
    *outcome = gt_outcome_of(frame->design, truth, weights, predictions);
    return outcome;
}

static bool check_parts(const gt_metric *metric, const gridtune_outcome *outcome, GError **error) {
    bool margins_serve = metric->outputs == GT_OUTPUT_MARGINS && outcome->margins;
    if (!metric->outputs || outcome->probabilities || margins_serve)
        return true;
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s needs probabilities, which this model does not give; choose another metric",
                   metric->name);
}

/* ---- A caller's own metric ---- */

/* It sees what it asked for, whatever else the run happens to hold. */
static gridtune_outcome as_asked(const gt_metric *metric, gridtune_outcome outcome) {
    if (!metric->outputs) {
        outcome.probabilities = NULL;
        outcome.margins = NULL;
    }
    return outcome;
}

/* Copies to `*buffer` the rows of one array that are outside a block, and moves `*buffer` past
 * them. */
static const double *copy_outside(const double *array, size_t width, size_t n_rows,
                                  const uint8_t *blocks, size_t block, double **buffer) {
    if (!array)
        return NULL;
    double *copy = *buffer;
    double *next = copy;
    for (size_t i = 0; i < n_rows; i++) {
        for (size_t j = 0; j < width; j++)
            next[j] = array[i * width + j];
        next += blocks[i] != block ? width : 0;
    }
    *buffer += n_rows * width;
    return copy;
}

static double score_without(const gt_metric *metric, gridtune_outcome rest, const uint8_t *blocks,
                            size_t block, size_t n_inside, double *buffer) {
    size_t n = rest.n_rows;
    rest.n_rows -= n_inside;
    rest.truth = copy_outside(rest.truth, 1, n, blocks, block, &buffer);
    rest.weights = copy_outside(rest.weights, 1, n, blocks, block, &buffer);
    rest.predicted = copy_outside(rest.predicted, 1, n, blocks, block, &buffer);
    rest.margins = copy_outside(rest.margins, 1, n, blocks, block, &buffer);
    rest.probabilities =
        copy_outside(rest.probabilities, rest.n_classes, n, blocks, block, &buffer);
    return metric->own.score(&rest, metric->own.user);
}

typedef struct block_effect {
    size_t n_rows;
    double weight;
    double influence; /* how far it moves the score, times the weight of the other rows */
} block_effect;

/* Nothing is known of the metric, so the jackknife makes a mean of it: each block gets the value
 * that its rows would need to move a mean as they move the score. */
static bool tally_own(const gt_metric *metric, gridtune_outcome outcome, const gt_tallies *tallies,
                      GError **error) {
    size_t n_numbers = outcome.n_rows * (4 + (outcome.probabilities ? outcome.n_classes : 0));
    g_autofree block_effect *effects = GT_NEW(block_effect, tallies->n_blocks, error);
    if (!effects)
        return false;
    g_autofree double *buffer = GT_NEW(double, n_numbers, error);
    if (!buffer)
        return false;
    double weight = 0;
    for (size_t i = 0; i < outcome.n_rows; i++) {
        block_effect *effect = &effects[tallies->blocks ? tallies->blocks[i] : 0];
        effect->n_rows++;
        effect->weight += gt_outcome_weight(&outcome, i);
        weight += gt_outcome_weight(&outcome, i);
    }
    double score = metric->own.score(&outcome, metric->own.user);
    double influence = 0;
    for (size_t block = 0; tallies->blocks && block < tallies->n_blocks; block++) {
        block_effect *effect = &effects[block];
        if (effect->n_rows == 0 || effect->n_rows == outcome.n_rows)
            continue;
        double rest =
            score_without(metric, outcome, tallies->blocks, block, effect->n_rows, buffer);
        effect->influence = isfinite(rest) ? (score - rest) * (weight - effect->weight) : 0;
        influence += effect->influence;
    }
    for (size_t block = 0; block < tallies->n_blocks; block++) {
        double *tally = tallies->sums + block * tallies->width;
        tally[0] += tallies->scale * effects[block].weight;
        tally[1] += tallies->scale * (effects[block].weight * (score - influence / weight) +
                                      effects[block].influence);
    }
    return true;
}

/* ---- Any metric ---- */

bool gt_metric_tally(const gt_metric *metric, const gridtune_outcome *outcome,
                     const gt_tallies *tallies, GError **error) {
    if (!check_parts(metric, outcome, error))
        return false;
    if (!metric->impl)
        return tally_own(metric, as_asked(metric, *outcome), tallies, error);
    gt_tallies with_argument = *tallies;
    with_argument.argument = metric->argument;
    with_argument.costs = metric->costs;
    return metric->impl->add(outcome, &with_argument, error);
}

bool gt_metric_score(const gt_metric *metric, const gridtune_outcome *outcome, double *score,
                     GError **error) {
    if (!check_parts(metric, outcome, error))
        return false;
    if (!metric->impl) {
        gridtune_outcome asked = as_asked(metric, *outcome);
        *score = metric->own.score(&asked, metric->own.user);
        return true;
    }
    gt_tallies tallies = {.n_blocks = 1,
                          .width = gt_metric_width(metric, outcome->n_classes),
                          .scale = 1,
                          .argument = metric->argument,
                          .costs = metric->costs};
    g_autofree double *sums = tallies.sums = GT_NEW(double, tallies.width, error);
    if (!sums)
        return false;
    if (!metric->impl->add(outcome, &tallies, error))
        return false;
    *score = metric->impl->score(sums, outcome->n_classes, outcome->positive);
    return true;
}

void gt_metric_jackknife(const gt_metric *metric, double *sums, size_t n_blocks, size_t n_classes,
                         size_t positive, double *values) {
    const gt_metric_impl *impl = gt_metric_impl_of(metric);
    size_t width = gt_metric_width(metric, n_classes);
    double n = (double)n_blocks;
    const double *all = sums + n_blocks * width;
    double score = impl->score(all, n_classes, positive);
    double drift = 0;
    for (size_t block = 0; block < n_blocks; block++) {
        double *rest = sums + block * width;
        for (size_t j = 0; j < width; j++)
            rest[j] = all[j] - rest[j];
        double without = impl->score(rest, n_classes, positive);
        values[block] = isfinite(without) ? (impl->is_total ? n : n - 1) * (score - without) : 0;
        drift += values[block];
    }
    for (size_t block = 0; block < n_blocks; block++)
        values[block] += score - drift / n;
}
