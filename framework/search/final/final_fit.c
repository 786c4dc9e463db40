#include "search/final/final_fit.h"

#include "analysis/shared_copies.h"
#include "base/memory.h"
#include "search/final/member_fits.h"
#include "search/job/returned_scores.h"
#include "search/tuning/tuning.h"

/* The final fit has more rows than a cell, and may calibrate too. */
#define FINAL_TIMEOUT_FACTOR 10

/* With one split, --no-refit gives the model as it was scored. The fit is then complete if
 * the search has kept that model. `rows` has room for its rows. */
static gt_refit plan_final(gt_session *session, uint32_t *rows) {
    gt_result *result = session->result;
    if (session->leading.trial == result->best) {
        gt_refit scored = session->leading.fit;
        session->leading = (gt_leading_model){0};
        return scored;
    }
    gt_leading_model_clear(&session->leading);
    gt_refit fit =
        gt_session_final_fit(session, gt_learner_of(result, result->best), result->best->values);
    if (session->options->no_refit)
        fit.train = gt_splits_train(result->splits, 0, rows);
    fit.timeout *= FINAL_TIMEOUT_FACTOR;
    return fit;
}

static bool fit_final_in_time(gt_session *session, gt_refit *fit, gt_fit_cost cost,
                              GError **error) {
    size_t n_rows = fit->train.n_rows;
    if (!gt_refit_in_time(session, fit, cost, gt_budget_end(session), error))
        return false;
    if (fit->train.n_rows == n_rows)
        return true;
    session->result->out_of_time = true;
    gt_warn(&session->result->notes, "final_sample",
            "The final fit had time for %zu of the %zu rows; raise --time-budget, or give the "
            "winner's values to fit.",
            fit->train.n_rows, n_rows);
    return true;
}

/* A later row of a series is a new event. */
static bool check_copies(gt_session *session, const char *role, gt_subset rows,
                         gt_predictions predictions, GError **error) {
    gt_result *result = session->result;
    const gt_frame *frame = result->frame;
    if (rows.n_rows == 0 || session->options->frame.split_copies || frame->times ||
        frame->design->n_variables == 0)
        return true;
    gt_scored_table table = {role, frame, rows, result->metrics->items[0], predictions};
    return gt_warn_of_shared_copies(&table, &result->notes, error);
}

static bool keep_residuals(gt_result *result, GError **error) {
    if (result->frame->design->n_classes > 0 || !result->held_out)
        return true;
    result->model->residuals =
        gt_residuals_new(result->frame, result->splits, result->held_out, error);
    return result->model->residuals != NULL;
}

/* Without a time budget the fit has been started already. */
static bool finish_winner(gt_session *session, gt_refit *fit, gt_fit_cost cost, GError **error) {
    gt_result *result = session->result;
    bool finished = fit->model != NULL;
    if (!finished)
        finished = session->options->time_budget > 0 ? fit_final_in_time(session, fit, cost, error)
                                                     : gt_refit_finish(session->pool, fit, error);
    if (!finished) {
        g_prefix_error(error, "the final fit of %s did not finish: ", result->best_params);
        return false;
    }
    result->model = gt_session_take_model(session, fit);
    if (result->ensemble)
        result->ensemble->cost = (gt_ensemble_cost){.bytes = result->model->payload_size};
    return true;
}

static bool finish_final(gt_session *session, gt_refit *fit, gt_fit_cost cost, GError **error) {
    gt_result *result = session->result;
    if (gt_result_is_blended(result))
        result->model = g_steal_pointer(&fit->model);
    else if (!finish_winner(session, fit, cost, error))
        return false;
    gt_notes_merge(&result->notes, &result->model->notes);
    if (!keep_residuals(result, error))
        return false;
    if (!result->model->converged && result->best->converged)
        gt_warn(&result->notes, "not_converged",
                "The final fit did not converge; scale the data, or try milder values.");
    if (!gt_model_can_save(result->model) && session->options->out)
        gt_warn(&result->notes, "not_saved", "%s cannot save its models, so the folder has none.",
                result->model->name);
    result->n_test = session->test.n_rows;
    result->test_scores = g_new0(double, result->metrics->count);
    if (result->n_test == 0)
        return true;
    if (!gt_metrics_score(result->metrics, result->frame, session->test, fit->predictions,
                          result->test_scores, error))
        return false;
    return session->options->test_fraction > 0 ||
           check_copies(session, "test", session->test, fit->predictions, error);
}

static bool explain_no_winner(const gt_result *result, GError **error) {
    const GPtrArray *trials = result->score_table->trials;
    for (size_t i = 0; i < trials->len && !result->out_of_time; i++) {
        const gt_trial *trial = trials->pdata[i];
        if (!trial->reason)
            continue;
        g_autofree char *candidate = gt_candidate_format_with_model(trial->space, trial->values);
        if (!result->splits && result->score_table->n_splits == 1)
            return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "no candidate succeeded; %s: %s", candidate,
                           trial->reason);
        const char *unit = result->splits ? "split" : "repeat";
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED,
                       "no candidate succeeded on every %s; %s, on %s %zu: %s", unit, candidate,
                       unit, trial->failed_split + 1, trial->reason);
    }
    return GT_FAIL(error, GRIDTUNE_FIT_FAILED,
                   "time ran out before any candidate was complete; raise --time-budget");
}

/* Fits an ensemble, or starts the winner's fit unless a time budget has to watch it. */
static bool begin_final(gt_session *session, gt_refit *fit, GError **error) {
    gt_result *result = session->result;
    double deadline = gt_budget_end(session) + gt_budget_overrun(session->options);
    if (gt_result_is_blended(result) &&
        !gt_fit_members(session, result->ensemble, fit, deadline, &result->notes, error))
        return false;
    if (gt_result_is_blended(result) || session->options->time_budget > 0)
        return true;
    return gt_refit_start(session->pool, fit, error);
}

bool gt_fit_final_and_analyse(gt_session *session, gt_fit_cost cost, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    bool refit = result->best && !session->progress.cancelled && gt_session_makes_model(session);
    g_autofree uint32_t *rows = GT_NEW(uint32_t, refit ? result->splits->max_train : 0, error);
    if (!rows)
        return false;
    g_auto(gt_refit) fit = refit ? plan_final(session, rows) : (gt_refit){0};
    g_autoptr(GError) unstarted = NULL;
    if (refit && !fit.model)
        begin_final(session, &fit, &unstarted);
    if (gt_result_is_blended(result)) {
        gt_held_out_free(result->held_out, result->splits->count);
        result->held_out = gt_ensemble_take_held_out(result->ensemble);
    }
    gt_analysis_input input = {.score_table = result->score_table,
                               .store = result->predictions,
                               .best = result->best,
                               .held_out = result->held_out,
                               .ensemble = result->ensemble,
                               .options = options};
    if (!gt_analyse(&result->analysis, &input, &result->notes, error))
        return false;
    gt_predictions validated = result->held_out ? *result->held_out : (gt_predictions){0};
    if (result->best && !gt_returns_scores(result) &&
        !check_copies(session, "validation", session->validation, validated, error))
        return false;
    if (unstarted) {
        g_propagate_error(error, g_steal_pointer(&unstarted));
        return false;
    }
    if (refit)
        return finish_final(session, &fit, cost, error);
    if (session->progress.cancelled)
        return GT_FAIL(error, GRIDTUNE_CANCELLED, "the search was cancelled");
    if (!result->best)
        return explain_no_winner(result, error);
    return true;
}
