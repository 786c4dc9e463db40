#include "search/scores/out_of_fold.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/random.h"
#include "metric/costs.h"
#include "plugin/untrained_classes.h"
#include "search/scores/pooling.h"

#include <math.h>

/* Splits are uneven if one holds out more than this many times the weight of another. */
#define UNEVEN 3

/* ---- The rows ---- */

static size_t unit_of(const gt_frame *frame, size_t row) {
    const uint32_t *units = gt_frame_units(frame);
    return units ? units[row] : row;
}

/* Lists the held-out rows or groups, in random order within the split where each first comes. So
 * a block mostly lies within one split, and leaving it out means scoring only that one again. */
static size_t list_units(const gt_out_of_fold *oof, uint32_t *units, uint8_t *listed) {
    gt_random random = {0};
    size_t n_units = 0;
    for (size_t split = 0; split < oof->splits->count; split++) {
        gt_subset rows = gt_splits_held_out(oof->splits, split);
        size_t first = n_units;
        for (size_t i = 0; i < rows.n_rows; i++) {
            size_t unit = unit_of(oof->frame, rows.rows[i]);
            if (!listed[unit])
                units[n_units++] = (uint32_t)unit;
            listed[unit] = true;
        }
        gt_random_shuffle(&random, units + first, n_units - first, n_units - first);
    }
    return n_units;
}

/* Gives each unit its block, in an array to free with g_free. */
static uint8_t *assign_blocks(gt_out_of_fold *oof, size_t max_blocks, GError **error) {
    size_t n_labels = gt_frame_n_units(oof->frame);
    g_autofree uint32_t *units = GT_NEW(uint32_t, n_labels, error);
    if (!units)
        return NULL;
    uint8_t *unit_blocks = GT_NEW(uint8_t, n_labels, error);
    if (!unit_blocks)
        return NULL;
    size_t n_units = list_units(oof, units, unit_blocks);
    oof->n_blocks = MIN(n_units, max_blocks);
    for (size_t i = 0; i < n_units; i++)
        unit_blocks[units[i]] = (uint8_t)(i * oof->n_blocks / n_units);
    return unit_blocks;
}

static bool allocate_rows(gt_out_of_fold *oof, GError **error) {
    size_t n = oof->splits->n_held_out;
    oof->starts = GT_NEW(size_t, oof->splits->count + 1, error);
    if (!oof->starts)
        return false;
    oof->truth = GT_NEW(double, n, error);
    if (!oof->truth)
        return false;
    oof->blocks = GT_NEW(uint8_t, n, error);
    if (!oof->blocks)
        return false;
    if (!oof->frame->weights)
        return true;
    oof->weights = GT_NEW(double, n, error);
    return oof->weights != NULL;
}

bool gt_out_of_fold_init(gt_out_of_fold *oof, const gt_frame *frame, const gt_splits *splits,
                         size_t max_blocks, GError **error) {
    *oof = (gt_out_of_fold){.frame = frame, .splits = splits};
    if (!allocate_rows(oof, error))
        return false;
    g_autofree uint8_t *unit_blocks = assign_blocks(oof, max_blocks, error);
    if (!unit_blocks)
        return false;
    for (size_t split = 0, next = 0; split < splits->count; split++) {
        gt_subset rows = gt_splits_held_out(splits, split);
        for (size_t i = 0; i < rows.n_rows; i++, next++) {
            oof->truth[next] = frame->y[rows.rows[i]];
            oof->blocks[next] = unit_blocks[unit_of(frame, rows.rows[i])];
            if (frame->weights)
                oof->weights[next] = frame->weights[rows.rows[i]];
        }
        oof->starts[split + 1] = next;
    }
    return true;
}

void gt_out_of_fold_clear(gt_out_of_fold *oof) {
    g_free(oof->starts);
    g_free(oof->truth);
    g_free(oof->weights);
    g_free(oof->blocks);
    g_free(oof->training_shares);
}

static gt_predictions shaped(const gt_out_of_fold *oof, size_t n_rows, unsigned outputs) {
    return (gt_predictions){
        .n_rows = n_rows, .n_classes = oof->frame->design->n_classes, .outputs = outputs};
}

size_t gt_out_of_fold_size(const gt_out_of_fold *oof, unsigned outputs) {
    return gt_predictions_count(shaped(oof, oof->splits->n_held_out, outputs));
}

gt_predictions gt_out_of_fold_cell(const gt_out_of_fold *oof, gt_oof_predictions predictions,
                                   size_t split) {
    size_t start = oof->starts[split];
    gt_predictions cell = shaped(oof, oof->starts[split + 1] - start, predictions.outputs);
    if (predictions.numbers)
        cell.numbers =
            predictions.numbers + gt_predictions_count(shaped(oof, start, predictions.outputs));
    return cell;
}

gridtune_outcome gt_out_of_fold_outcome(const gt_out_of_fold *oof, size_t split,
                                        gt_predictions predictions) {
    size_t start = oof->starts[split];
    return gt_outcome_of(oof->frame->design, oof->truth + start,
                         oof->weights ? oof->weights + start : NULL, predictions);
}

void gt_held_out_free(gt_predictions *held_out, size_t n_splits) {
    for (size_t split = 0; held_out && split < n_splits; split++)
        g_free(held_out[split].numbers);
    g_free(held_out);
}

/* ---- Pooling ---- */

/* Counts the classes of the rows from `start` to `end`. `seen` holds for each class the `mark` of
 * the last call that met it. */
static size_t count_classes(const gt_out_of_fold *oof, size_t start, size_t end, size_t *seen,
                            size_t mark) {
    size_t count = 0;
    for (size_t i = start; i < end; i++) {
        count += seen[(size_t)oof->truth[i]] != mark;
        seen[(size_t)oof->truth[i]] = mark;
    }
    return count;
}

static bool is_constant(const double *values, size_t n) {
    for (size_t i = 1; i < n; i++)
        if (values[i] != values[0])
            return false;
    return true;
}

bool gt_out_of_fold_must_pool(const gt_out_of_fold *oof, gt_need need, bool *must, GError **error) {
    *must = false;
    if (need == GT_NEEDS_NOTHING || oof->splits->count == 1)
        return true;
    g_autofree size_t *seen = GT_NEW(size_t, oof->frame->design->n_classes, error);
    if (!seen)
        return false;
    size_t n_classes = need == GT_NEEDS_CLASSES
                           ? count_classes(oof, 0, oof->splits->n_held_out, seen, SIZE_MAX)
                           : 0;
    for (size_t split = 0; split < oof->splits->count && !*must; split++) {
        size_t start = oof->starts[split];
        size_t end = oof->starts[split + 1];
        if (need == GT_NEEDS_CLASSES)
            *must = count_classes(oof, start, end, seen, split + 1) < n_classes;
        else if (need == GT_NEEDS_SPREAD)
            *must = is_constant(oof->truth + start, end - start);
        else
            *must = end - start == 1;
    }
    return true;
}

static double total_weight(const gridtune_outcome *outcome) {
    double total = outcome->weights ? 0 : (double)outcome->n_rows;
    for (size_t i = 0; outcome->weights && i < outcome->n_rows; i++)
        total += outcome->weights[i];
    return total;
}

bool gt_out_of_fold_is_uneven(const gt_out_of_fold *oof) {
    double lightest = INFINITY;
    double heaviest = 0;
    for (size_t split = 0; split < oof->splits->count; split++) {
        gridtune_outcome rows = gt_out_of_fold_outcome(
            oof, split, gt_out_of_fold_cell(oof, (gt_oof_predictions){0}, split));
        lightest = fmin(lightest, total_weight(&rows));
        heaviest = fmax(heaviest, total_weight(&rows));
    }
    /* A mean over single rows would ignore their weights altogether. */
    bool single_rows = oof->splits->n_held_out == oof->splits->count;
    return heaviest > (single_rows ? 1 : UNEVEN) * lightest;
}

/* Writes each class's share of the rows' weight. */
static void find_shares(const gt_frame *frame, gt_subset rows, double *shares) {
    size_t n_classes = frame->design->n_classes;
    memset(shares, 0, n_classes * sizeof *shares);
    double total = 0;
    for (size_t i = 0; i < rows.n_rows; i++) {
        double weight = gt_frame_weight(frame, rows.rows[i]);
        total += weight;
        shares[(size_t)frame->y[rows.rows[i]]] += weight;
    }
    for (size_t label = 0; label < n_classes; label++)
        shares[label] /= total;
}

bool gt_out_of_fold_prepare_pool(gt_out_of_fold *oof, GError **error) {
    const gt_splits *splits = oof->splits;
    size_t n_classes = oof->frame->design->n_classes;
    if (n_classes == 0)
        return true;
    g_autofree uint32_t *rows = GT_NEW(uint32_t, splits->max_train, error);
    if (!rows)
        return false;
    oof->training_shares = GT_NEW(double, (splits->count + 1) * n_classes, error);
    if (!oof->training_shares)
        return false;
    for (size_t split = 0; split < splits->count; split++)
        find_shares(oof->frame, gt_splits_train(splits, split, rows),
                    oof->training_shares + split * n_classes);
    find_shares(oof->frame, gt_splits_rows(splits),
                oof->training_shares + splits->count * n_classes);
    return true;
}

/* Fills `outcome` with the first splits as one, and returns the copy that it points into. */
static double *join(const gt_out_of_fold *oof, const gt_metric *metric,
                    gt_oof_predictions predictions, size_t n_splits, gridtune_outcome *outcome,
                    GError **error) {
    gt_predictions all = shaped(oof, oof->starts[n_splits], predictions.outputs);
    g_autofree double *numbers = all.numbers = GT_NEW(double, gt_predictions_count(all), error);
    if (!numbers)
        return NULL;
    for (size_t split = 0; split < n_splits; split++)
        gt_predictions_copy(all, oof->starts[split], gt_out_of_fold_cell(oof, predictions, split));
    if (oof->training_shares && !gt_tie_pooled_predictions(oof, metric, all, n_splits, error))
        return NULL;
    *outcome = gt_out_of_fold_outcome(oof, 0, all);
    return g_steal_pointer(&numbers);
}

bool gt_out_of_fold_pool(const gt_out_of_fold *oof, const gt_metric *metric,
                         gt_oof_predictions predictions, size_t n_splits, double *score,
                         GError **error) {
    gridtune_outcome outcome;
    g_autofree double *joined = join(oof, metric, predictions, n_splits, &outcome, error);
    if (!joined)
        return false;
    return gt_metric_score(metric, &outcome, score, error);
}

/* ---- The baseline ---- */

/* The one answer that the baseline gives after seeing `rows`, and the classes' shares. */
static bool best_guess(const gt_frame *frame, const gt_metric *metric, gt_subset rows,
                       double *guess, double *shares, GError **error) {
    const gt_design *design = frame->design;
    if (design->n_classes == 0) {
        g_autofree gridtune_outcome *seen =
            gt_outcome_new(frame, rows, (gt_predictions){.n_rows = rows.n_rows}, error);
        if (!seen)
            return false;
        return gt_metric_constant(metric)->find(seen, metric->argument, guess, error);
    }
    find_shares(frame, rows, shares);
    gt_untrained_classes untrained;
    if (!gt_untrained_find(&untrained, frame->y, rows.rows, rows.n_rows, design->n_classes, error))
        return false;
    gt_untrained_apply(&untrained, shares, 1, design->n_classes);
    g_free(untrained.labels);
    if (metric->costs) {
        *guess = (double)gt_cheapest_class(metric->costs, shares, design->n_classes);
        return true;
    }
    bool seeks_positive = design->n_classes == 2 && gt_metric_impl_of(metric)->seeks_positive;
    *guess = (double)(seeks_positive ? design->positive : gt_argmax(shares, design->n_classes));
    return true;
}

static void fill_guesses(gt_predictions guesses, double guess, const double *shares) {
    gridtune_output parts = gt_predictions_parts(guesses);
    for (size_t i = 0; i < guesses.n_rows; i++) {
        parts.values[i] = guess;
        if (parts.margins)
            parts.margins[i] = shares[1] - shares[0];
        if (parts.probabilities)
            memcpy(parts.probabilities + i * guesses.n_classes, shares,
                   guesses.n_classes * sizeof *shares);
    }
}

bool gt_out_of_fold_baseline(const gt_out_of_fold *oof, const gt_metric *metric, bool pooled,
                             double *score, GError **error) {
    size_t n_classes = oof->frame->design->n_classes;
    g_autofree double *shares =
        GT_NEW(double, n_classes + gt_out_of_fold_size(oof, metric->outputs), error);
    if (!shares)
        return false;
    const gt_splits *splits = oof->splits;
    g_autofree uint32_t *past = GT_NEW(uint32_t, splits->max_train, error);
    if (!past)
        return false;
    double guess = 0;
    if (!best_guess(oof->frame, metric, gt_splits_rows(splits), &guess, shares, error))
        return false;
    gt_oof_predictions predictions = {metric->outputs, shares + n_classes};
    gt_running_mean folds = {0};
    for (size_t split = 0; split < oof->splits->count; split++) {
        gt_predictions cell = gt_out_of_fold_cell(oof, predictions, split);
        if (splits->in_time && !best_guess(oof->frame, metric, gt_splits_train(splits, split, past),
                                           &guess, shares, error))
            return false;
        fill_guesses(cell, guess, shares);
        if (pooled)
            continue;
        gridtune_outcome outcome = gt_out_of_fold_outcome(oof, split, cell);
        if (!gt_metric_score(metric, &outcome, score, error))
            return false;
        gt_running_mean_add(&folds, *score);
    }
    *score = gt_running_mean_value(folds);
    if (!pooled)
        return true;
    return gt_out_of_fold_pool(oof, metric, predictions, oof->splits->count, score, error);
}

/* ---- Blocks ---- */

static bool tally_splits(const gt_out_of_fold *oof, const gt_metric *metric,
                         gt_oof_predictions predictions, gt_tallies tallies, GError **error) {
    for (size_t split = 0; split < oof->splits->count; split++) {
        gridtune_outcome outcome =
            gt_out_of_fold_outcome(oof, split, gt_out_of_fold_cell(oof, predictions, split));
        tallies.blocks = oof->blocks + oof->starts[split];
        tallies.scale = 1 / (double)oof->splits->count;
        if (!gt_metric_impl_of(metric)->is_total)
            tallies.scale /= total_weight(&outcome);
        if (!gt_metric_tally(metric, &outcome, &tallies, error))
            return false;
    }
    return true;
}

static bool tally_pool(const gt_out_of_fold *oof, const gt_metric *metric,
                       gt_oof_predictions predictions, gt_tallies tallies, GError **error) {
    gridtune_outcome outcome;
    g_autofree double *joined = join(oof, metric, predictions, oof->splits->count, &outcome, error);
    if (!joined)
        return false;
    return gt_metric_tally(metric, &outcome, &tallies, error);
}

double *gt_out_of_fold_tally(const gt_out_of_fold *oof, const gt_metric *metric, bool pooled,
                             gt_oof_predictions predictions, GError **error) {
    size_t width = gt_metric_width(metric, oof->frame->design->n_classes);
    g_autofree double *sums = gt_allocate(oof->n_blocks + 1, width * sizeof *sums, error);
    if (!sums)
        return NULL;
    gt_tallies tallies = {
        .n_blocks = oof->n_blocks, .width = width, .blocks = oof->blocks, .scale = 1, .sums = sums};
    if (!(pooled ? tally_pool : tally_splits)(oof, metric, predictions, tallies, error))
        return NULL;
    double *all = sums + oof->n_blocks * width;
    for (size_t block = 0; block < oof->n_blocks; block++)
        for (size_t j = 0; j < width; j++)
            all[j] += sums[block * width + j];
    return g_steal_pointer(&sums);
}

bool gt_out_of_fold_jackknife(const gt_out_of_fold *oof, const gt_metric *metric, bool pooled,
                              gt_oof_predictions predictions, double *values, GError **error) {
    const gt_design *design = oof->frame->design;
    g_autofree double *sums = gt_out_of_fold_tally(oof, metric, pooled, predictions, error);
    if (!sums)
        return false;
    gt_metric_jackknife(metric, sums, oof->n_blocks, design->n_classes, design->positive, values);
    return true;
}
