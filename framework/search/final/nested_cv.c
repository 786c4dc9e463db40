#include "search/final/nested_cv.h"

#include "base/memory.h"
#include "base/system/clock.h"
#include "search/final/ensembling.h"
#include "search/final/member_fits.h"
#include "search/schedule/resources.h"
#include "search/schedule/scheduler.h"

/* Under a time budget it takes its time from the outer splits that follow. */
static double outer_fit_deadline(const gt_tuning *inner) {
    const gt_session *session = inner->session;
    double now = gt_now();
    double left = gt_budget_end(session) - session->reserve - now;
    return now + left / (2 * (double)(session->options->outer - inner->part) + 1);
}

/* Sets `*n_members` if an ensemble made the predictions. */
static bool run_outer_fit(const gt_tuning *inner, gt_refit *fit, size_t *n_members,
                          GError **error) {
    gt_session *session = inner->session;
    double deadline = outer_fit_deadline(inner);
    g_autoptr(gt_ensemble) ensemble = NULL;
    if (!gt_choose_ensemble(inner, deadline, &ensemble, error))
        return false;
    if (ensemble && ensemble->is_used &&
        !gt_fit_members(session, ensemble, fit, deadline, NULL, error))
        return false;
    if (ensemble && ensemble->is_used) {
        *n_members = ensemble->blend.n_members;
        return true;
    }
    if (session->options->time_budget <= 0)
        return gt_refit_run(session->pool, fit, error);
    size_t n_rows = fit->train.n_rows;
    if (!gt_refit_in_time(session, fit, inner->cost, deadline, error))
        return false;
    session->result->out_of_time |= fit->train.n_rows < n_rows;
    return true;
}

static char *name_outer_winner(const gt_result *result, const gt_trial *winner, size_t n_members) {
    if (n_members > 0)
        return g_strdup_printf("ensemble of %zu", n_members);
    g_autofree char *params = gt_candidate_format(winner->space, winner->values);
    if (result->n_learners == 1)
        return g_steal_pointer(&params);
    return g_strjoin(" ", winner->space->schema->table->name, params, NULL);
}

/* Scores one outer split with the winner of a search on its training rows. */
static bool score_outer_split(const gt_tuning *inner, gt_subset train, GError **error) {
    gt_session *session = inner->session;
    size_t split = inner->part - 1;
    const gt_trial *winner = inner->best;
    gt_result *result = session->result;
    gt_trial *outer = result->outer->trials->pdata[0];
    if (!winner) {
        g_ptr_array_add(result->outer_params, g_strdup(""));
        gt_score_table_fail(result->outer, outer, split, GT_FAILED, "no candidate was complete");
        return true;
    }
    gt_refit fit = {.learner = gt_learner_of(result, winner),
                    .values = winner->values,
                    .train = train,
                    .held_out = gt_splits_held_out(result->outer_splits, split),
                    .outputs = result->metrics->outputs,
                    .seed = gt_split_seed(session->options->seed, split + 1, GT_NONE),
                    .memory = session->memory,
                    .timeout = session->options->fit_timeout};
    g_autoptr(GError) failure = NULL;
    size_t n_members = 0;
    bool finished = run_outer_fit(inner, &fit, &n_members, &failure);
    g_ptr_array_add(result->outer_params, name_outer_winner(result, winner, n_members));
    if (!finished) {
        gt_score_table_fail(result->outer, outer, split, GT_FAILED, failure->message);
        return true;
    }
    gt_fit_stats stats = {.converged = fit.converged, .seconds = fit.seconds};
    bool done = gt_prediction_store_record(result->outer_predictions, outer, split, fit.predictions,
                                           stats, error);
    g_free(fit.predictions.numbers);
    return done;
}

static bool search_outer_split(gt_session *session, size_t split, gt_subset train, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    g_autoptr(gt_splits) splits =
        gt_splits_new(result->frame, train, (gt_subset){0}, &session->split_settings,
                      gt_split_seed(~options->seed, split + 1, 0), NULL, error);
    if (!splits)
        return false;
    g_autoptr(gt_score_table) score_table = gt_score_table_new(result->metrics, splits->count);
    g_autoptr(gt_prediction_store) store =
        gt_prediction_store_new(score_table, result->frame, splits, NULL, error);
    if (!store)
        return false;
    gt_prediction_store_set_cap(store, gt_prediction_cap(options, result->frame) / options->outer);
    gt_rung top = {.score_table = score_table, .splits = splits, .store = store};
    g_autoptr(gt_ladder) ladder =
        gt_ladder_new(top, result->frame, &session->split_settings, options->seed);
    g_auto(gt_notes) unreported = {0};
    gt_tuning inner = {
        .session = session, .ladder = ladder, .part = split + 1, .notes = &unreported};
    if (!gt_tune(&inner, error))
        return false;
    if (session->progress.cancelled)
        return true;
    return score_outer_split(&inner, train, error);
}

bool gt_run_nested_cv(gt_session *session, GError **error) {
    gt_result *result = session->result;
    if (session->progress.cancelled)
        return true;
    g_autofree uint32_t *rows = GT_NEW(uint32_t, result->outer_splits->max_train, error);
    if (!rows)
        return false;
    if (!gt_score_table_add(result->outer, NULL, NULL, error))
        return false;
    for (size_t s = 0; s < result->outer_splits->count && !session->progress.cancelled; s++)
        if (!search_outer_split(session, s, gt_splits_train(result->outer_splits, s, rows), error))
            return false;
    return true;
}
