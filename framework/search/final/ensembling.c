#include "search/final/ensembling.h"

#include "analysis/ensemble/rows.h"
#include "analysis/ensemble/shortlist.h"
#include "base/borrowed.h"
#include "base/memory.h"
#include "base/system/clock.h"
#include "search/schedule/resources.h"
#include "search/tuning/held_out.h"

#include <math.h>

enum {
    /* Past the cap on stored predictions, this many candidates are scored again. */
    MIN_REPEATED = 4,
    MAX_REPEATED = 24,
    MAX_COSTED = 2000 /* finding a cost takes a pass over the trials */
};

static gt_blend_member *candidate_at(const GArray *candidates, size_t index) {
    return &g_array_index(candidates, gt_blend_member, index);
}

static GArray *list_complete(const gt_score_table *table, const gt_prediction_store *store) {
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(gt_blend_member));
    for (size_t i = 0; i < table->trials->len; i++) {
        gt_blend_member candidate = {.trial = table->trials->pdata[i]};
        candidate.predictions = gt_prediction_store_trial(store, candidate.trial);
        if (candidate.trial->status == GT_OK)
            g_array_append_val(candidates, candidate);
    }
    return candidates;
}

/* Whether the predictions have all that the trial's model would be blended by. */
static bool is_stored(const gt_result *result, const gt_blend_member *candidate) {
    unsigned needed = gt_blended_output(gt_learner_of(result, candidate->trial)->outputs);
    return candidate->predictions.numbers && !(needed & ~candidate->predictions.outputs);
}

/* ---- Past the cap ---- */

/* Its loss without one of `n_folds` runs of splits. */
static double loss_without(const gt_score_table *table, const gt_trial *trial, size_t fold,
                           size_t n_folds) {
    if (n_folds == 1)
        return gt_score_table_loss(table, trial->scores[0]);
    double sum = 0;
    for (size_t split = 0; split < table->n_splits; split++)
        sum += split * n_folds / table->n_splits == fold ? 0 : trial->folds[split];
    return gt_score_table_loss(table, sum);
}

/* Every fold of the cross-fitting gets the leaders that it would have found without its own rows,
 * so that the list flatters the score as little as it can. */
static bool list_leaders(const gt_score_table *table, const GArray *candidates, size_t max_count,
                         GPtrArray *leaders, GError **error) {
    size_t n_folds = table->pooled[0] ? 1 : MIN(table->n_splits, GT_MAX_BLEND_FOLDS);
    g_autofree double *losses = GT_NEW(double, candidates->len, error);
    if (!losses)
        return false;
    gt_blend lists[GT_MAX_BLEND_FOLDS];
    for (size_t fold = 0; fold < n_folds; fold++) {
        for (size_t i = 0; i < candidates->len; i++)
            losses[i] = loss_without(table, candidate_at(candidates, i)->trial, fold, n_folds);
        if (!gt_shortlist(candidate_at(candidates, 0), losses, candidates->len, max_count,
                          &lists[fold], error))
            return false;
    }
    for (size_t rank = 0; rank < max_count; rank++)
        for (size_t fold = 0; fold < n_folds && leaders->len < max_count; fold++)
            if (rank < lists[fold].n_members &&
                !g_ptr_array_find(leaders, lists[fold].members[rank].trial, NULL))
                g_ptr_array_add(leaders, gt_borrowed(lists[fold].members[rank].trial));
    return true;
}

static size_t count_repeatable(const gt_tuning *tuning, const gt_out_of_fold *oof) {
    const gt_result *result = tuning->session->result;
    unsigned outputs = gt_result_outputs(result);
    size_t count = gt_prediction_cap(tuning->session->options, result->frame) /
                   gt_out_of_fold_size(oof, outputs);
    return CLAMP(count, MIN_REPEATED, MAX_REPEATED);
}

/* Replaces the candidates by a few leaders, which are scored again where they must be. */
static bool repeat_leaders(const gt_tuning *tuning, gt_ensemble *ensemble, GArray *candidates,
                           GError **error) {
    const gt_ensemble_input *input = &ensemble->input;
    const gt_result *result = tuning->session->result;
    g_autoptr(GPtrArray) leaders = g_ptr_array_new();
    if (!list_leaders(input->score_table, candidates,
                      count_repeatable(tuning, gt_prediction_store_rows(input->store)), leaders,
                      error))
        return false;
    gt_rung extra = {0};
    bool done = gt_repeat_trials(tuning, (const gt_trial *const *)leaders->pdata, leaders->len,
                                 &extra, error);
    ensemble->extra_table = extra.score_table;
    ensemble->extra_store = extra.store;
    if (!done)
        return false;
    g_array_set_size(candidates, 0);
    for (size_t i = 0; i < leaders->len; i++) {
        const gt_trial *twin = extra.score_table->trials->pdata[i];
        gt_blend_member candidate = {.trial = leaders->pdata[i],
                                     .predictions = gt_prediction_store_trial(extra.store, twin)};
        if (twin->status == GT_OK && is_stored(result, &candidate))
            g_array_append_val(candidates, candidate);
    }
    return true;
}

/* ---- Choosing ---- */

static void find_costs(const gt_tuning *tuning, const GArray *candidates) {
    const gt_session *session = tuning->session;
    bool are_few = candidates->len <= MAX_COSTED;
    for (size_t i = 0; i < candidates->len; i++) {
        const gt_trial *trial = candidate_at(candidates, i)->trial;
        gt_fit_cost cost = are_few ? gt_fit_cost_of(tuning->ladder, trial) : tuning->cost;
        candidate_at(candidates, i)->seconds = gt_fit_seconds(cost, session->result->n_rows);
    }
}

static gt_blend_budget budget_until(const gt_session *session, double deadline) {
    gt_capacity capacity = gt_worker_pool_capacity(session->pool);
    bool refits = gt_session_makes_model(session);
    size_t n_hosts = MAX(capacity.n_slots / capacity.slots_per_host, 1);
    return (gt_blend_budget){.seconds = refits ? deadline - gt_now() : (double)INFINITY,
                             .n_at_once =
                                 (double)MIN(capacity.n_slots, n_hosts * capacity.n_cores)};
}

bool gt_choose_ensemble(const gt_tuning *tuning, double deadline, gt_ensemble **ensemble,
                        GError **error) {
    const gt_session *session = tuning->session;
    if (!gt_session_blends(session) || session->progress.cancelled || !tuning->best ||
        tuning->best->status != GT_OK)
        return true;
    gt_rung rung = tuning->ladder->rungs[tuning->rung];
    g_autoptr(gt_ensemble) self =
        gt_ensemble_new((gt_ensemble_input){.score_table = rung.score_table,
                                            .store = rung.store,
                                            .splits = rung.splits,
                                            .winner = tuning->best,
                                            .prefers_blend = session->result->is_auto});
    g_autoptr(GArray) candidates = list_complete(rung.score_table, rung.store);
    bool are_stored = true;
    for (size_t i = 0; i < candidates->len; i++)
        are_stored &= is_stored(session->result, candidate_at(candidates, i));
    if (!are_stored && !repeat_leaders(tuning, self, candidates, error))
        return false;
    if (session->progress.cancelled)
        return true;
    find_costs(tuning, candidates);
    self->input.budget = budget_until(session, deadline);
    if (!gt_ensemble_choose(self, (const gt_blend_member *)(void *)candidates->data,
                            candidates->len, false, error))
        return false;
    if (gt_ensemble_score(self)->table)
        *ensemble = g_steal_pointer(&self);
    else
        gt_warn(tuning->notes, "no_ensemble", "There is no ensemble, because %s.",
                candidates->len ? "too few rows or groups were held out to score one"
                                : gt_spelled("time ran out; raise --time-budget"));
    return true;
}
