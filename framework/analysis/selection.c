/* Which trial wins, and the order of the rest. */
#include "analysis/selection.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/radix_sort.h"

#include <stdlib.h>

static double loss_of(const gt_score_table *score_table, const gt_trial *trial) {
    return gt_score_table_loss(score_table, trial->scores[0]);
}

static const gt_trial *best_trial(const gt_score_table *score_table) {
    double least = INFINITY;
    for (size_t i = 0; i < score_table->trials->len; i++) {
        const gt_trial *trial = score_table->trials->pdata[i];
        if (trial->status == GT_OK)
            least = fmin(least, loss_of(score_table, trial));
    }
    const gt_trial *best = NULL;
    for (size_t i = 0; i < score_table->trials->len; i++) {
        const gt_trial *trial = score_table->trials->pdata[i];
        if (trial->status == GT_OK &&
            gt_score_table_ties(score_table, loss_of(score_table, trial), least) &&
            (!best || gt_trial_compare_ties(trial, best) < 0))
            best = trial;
    }
    return best;
}

/* Of two that are equally simple, the better; the earlier stays on a tie. */
static bool is_simpler(const gt_score_table *score_table, const gt_trial *a, const gt_trial *b) {
    int order = gt_candidate_compare_simplicity(a->space, a->values, b->values);
    if (order)
        return order < 0;
    return loss_of(score_table, a) < loss_of(score_table, b) &&
           !gt_score_table_ties(score_table, a->scores[0], b->scores[0]);
}

/* Simplicity means nothing between models, so the choice stays within the best trial's. */
static const gt_trial *simplest_near(const gt_score_table *score_table, const gt_trial *best) {
    double limit = loss_of(score_table, best) + best->se[0];
    const gt_trial *simplest = best;
    for (size_t i = 0; i < score_table->trials->len; i++) {
        const gt_trial *trial = score_table->trials->pdata[i];
        double loss = loss_of(score_table, trial);
        if (trial->status == GT_OK && trial->space == best->space &&
            (loss <= limit || gt_score_table_ties(score_table, loss, limit)) &&
            is_simpler(score_table, trial, simplest))
            simplest = trial;
    }
    return simplest;
}

const gt_trial *gt_select(const gt_score_table *score_table, gt_selection selection) {
    const gt_trial *best = best_trial(score_table);
    return best && selection == GT_SELECT_ONE_SE ? simplest_near(score_table, best) : best;
}

static int compare_ties(const void *a, const void *b) {
    return gt_trial_compare_ties(*(const gt_trial *const *)a, *(const gt_trial *const *)b);
}

void gt_sort_as_ties(const gt_trial **trials, size_t n) {
    qsort(trials, n, sizeof *trials, compare_ties);
}

static int compare_incomplete(const void *first, const void *second, void *user) {
    const gt_score_table *score_table = *(const gt_score_table **)user;
    const gt_trial *a = *(const gt_trial *const *)first;
    const gt_trial *b = *(const gt_trial *const *)second;
    if (!a->n_failed != !b->n_failed)
        return a->n_failed ? 1 : -1;
    if (a->n_scored != b->n_scored)
        return a->n_scored > b->n_scored ? -1 : 1;
    if (loss_of(score_table, a) != loss_of(score_table, b))
        return loss_of(score_table, a) < loss_of(score_table, b) ? -1 : 1;
    return GT_COMPARE(a->index, b->index);
}

const gt_trial **gt_rank(const gt_score_table *score_table, GError **error) {
    size_t n = score_table->trials->len;
    g_autofree gt_sort_item *keys = GT_NEW(gt_sort_item, 2 * n, error);
    if (!keys)
        return NULL;
    const gt_trial **ranked = GT_NEW(const gt_trial *, n, error);
    if (!ranked)
        return NULL;
    size_t n_complete = 0;
    for (size_t i = 0, end = n; i < n; i++) {
        const gt_trial *trial = score_table->trials->pdata[i];
        if (trial->status == GT_OK)
            keys[n_complete++] = gt_sort_item_of(loss_of(score_table, trial), i);
        else
            ranked[--end] = trial;
    }
    gt_radix_sort(keys, n_complete);
    for (size_t i = 0; i < n_complete; i++)
        ranked[i] = score_table->trials->pdata[keys[i].row];
    for (size_t first = 0, end = 1; first < n_complete; first = end++) {
        while (end < n_complete &&
               gt_score_table_ties(score_table, ranked[first]->scores[0], ranked[end]->scores[0]))
            end++;
        gt_sort_as_ties(ranked + first, end - first);
    }
    g_qsort_with_data(ranked + n_complete, (int)(n - n_complete), sizeof *ranked,
                      compare_incomplete, &score_table);
    return ranked;
}
