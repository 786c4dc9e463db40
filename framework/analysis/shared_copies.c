#include "analysis/shared_copies.h"

#include "base/memory.h"
#include "data/frame/copies.h"
#include "metric/tally.h"

static bool is_copy(const gt_scored_table *table, const uint32_t *firsts, size_t i) {
    return firsts[table->rows.rows[i]] < table->rows.rows[0];
}

static gt_predictions row_of(gt_predictions all, size_t row, double *numbers) {
    gt_predictions one = {1, all.n_classes, all.outputs, numbers};
    gridtune_output from = gt_predictions_parts(all);
    gridtune_output to = gt_predictions_parts(one);
    *to.values = from.values[row];
    if (to.margins && from.margins)
        *to.margins = from.margins[row];
    if (to.probabilities && from.probabilities)
        memcpy(to.probabilities, from.probabilities + row * all.n_classes,
               all.n_classes * sizeof(double));
    return one;
}

static bool score_others(const gt_scored_table *table, const uint32_t *firsts, size_t n_others,
                         double *score, GError **error) {
    gt_predictions others = table->predictions;
    others.n_rows = n_others;
    size_t count = gt_predictions_count(others);
    g_autofree double *numbers = others.numbers =
        GT_NEW(double, count + others.n_classes + 2, error);
    g_autofree uint32_t *rows = numbers ? GT_NEW(uint32_t, n_others, error) : NULL;
    if (!rows)
        return false;
    for (size_t i = 0, next = 0; i < table->rows.n_rows; i++) {
        if (is_copy(table, firsts, i))
            continue;
        gt_predictions_copy(others, next, row_of(table->predictions, i, numbers + count));
        rows[next++] = table->rows.rows[i];
    }
    g_autofree gridtune_outcome *outcome =
        gt_outcome_new(table->frame, (gt_subset){n_others, rows}, others, error);
    return outcome && gt_metric_score(table->metric, outcome, score, error);
}

bool gt_warn_of_shared_copies(const gt_scored_table *table, gt_notes *notes, GError **error) {
    g_autofree uint32_t *firsts = NULL;
    if (!gt_list_copies(table->frame, &firsts, error))
        return false;
    size_t n_copies = 0;
    for (size_t i = 0; firsts && i < table->rows.n_rows; i++)
        n_copies += is_copy(table, firsts, i);
    if (n_copies == 0)
        return true;
    size_t n_others = table->rows.n_rows - n_copies;
    double score = NAN;
    if (n_others > 0 && table->predictions.numbers &&
        !score_others(table, firsts, n_others, &score, error))
        return false;
    g_autofree char *honest = isnan(score) ? g_strdup("")
                                           : g_strdup_printf(" On the other %zu, %s is %.4g.",
                                                             n_others, table->metric->name, score);
    gt_warn(notes, "copies",
            "%zu of the %zu %s rows %s, so their score may be too good; remove the copies.%s",
            n_copies, table->rows.n_rows, table->role,
            n_copies == 1 ? "is a copy of a training row" : "are copies of training rows", honest);
    return true;
}
