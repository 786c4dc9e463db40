#include "search/final/winner.h"

#include "base/system/clock.h"
#include "search/final/ensembling.h"
#include "search/tuning/held_out.h"

/* The result then holds the sample's splits and scores, so that all reports agree with it. */
static void adopt_sample(const gt_tuning *tuning) {
    gt_session *session = tuning->session;
    gt_result *result = session->result;
    gt_rung rung = gt_ladder_exchange(tuning->ladder, tuning->rung);
    result->score_table = rung.score_table;
    result->splits = rung.splits;
    result->predictions = rung.store;
    gt_progress_watch(&session->progress, result->score_table);
    gt_warn(&result->notes, "sampled",
            "The winner was chosen, and the scores were measured, on samples of %zu training rows; "
            "a model of more rows is likely to do better.",
            rung.n_rows);
}

bool gt_find_winner(gt_session *session, gt_fit_cost *cost, GError **error) {
    gt_result *result = session->result;
    gt_rung top = {
        .score_table = result->score_table, .splits = result->splits, .store = result->predictions};
    g_autoptr(gt_ladder) ladder =
        gt_ladder_new(top, result->frame, &session->split_settings, session->options->seed);
    gt_tuning tuning = {.session = session, .ladder = ladder, .notes = &result->notes};
    if (!gt_tune(&tuning, error))
        return false;
    result->best = tuning.best;
    if (!result->best)
        return true;
    *cost = tuning.cost;
    result->best_params = gt_candidate_format_exactly(result->best->space, result->best->values);
    if (!gt_gather_held_out(&tuning, error))
        return false;
    /* The outer searches are still to come, and leave only the reserve. */
    bool shares_time = result->outer && session->options->time_budget > 0;
    double deadline = shares_time ? gt_now() + session->reserve : gt_budget_end(session);
    if (!gt_choose_ensemble(&tuning, deadline, &result->ensemble, error))
        return false;
    if (tuning.rung > 0)
        adopt_sample(&tuning);
    return true;
}
