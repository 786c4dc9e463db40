#include "search/search.h"

#include "analysis/shared_copies.h"
#include "base/memory.h"
#include "base/system/clock.h"
#include "data/resample/unseen_levels.h"
#include "search/auto/effort.h"
#include "search/auto/plan_log.h"
#include "search/destination.h"
#include "search/ensembling.h"
#include "search/held_out.h"
#include "search/member_fits.h"
#include "search/resume.h"
#include "search/returned_scores.h"
#include "search/schedule/resources.h"
#include "search/schedule/scheduler.h"
#include "search/strategy/tuner.h"

#include <math.h>

/* The final fit has more rows than a cell, and may calibrate too. */
#define FINAL_TIMEOUT_FACTOR 10
/* No search records cells faster. */
#define MAX_CELLS_A_SECOND 5e5

enum {
    OUTER_STREAM = 2,
    FOLDS_FOR_LOO = 10
};

static bool has_test(const gt_options *options) {
    return options->test || options->test_data || options->test_fraction > 0;
}

static bool check_options(const gt_options *options, GError **error) {
    if ((options->test || options->test_data) && options->test_fraction > 0)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "give --test or --test-fraction, not both");
    if (options->outer && (options->validation || options->validation_data))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--outer splits the rows anew, so it does not go with --validation; use "
                       "--test");
    return true;
}

/* ---- Setting up ---- */

static bool open_outer_table(gt_session *session, GError **error) {
    gt_result *result = session->result;
    gt_split_settings settings = {.cv = session->options->outer};
    result->outer_params = g_ptr_array_new_with_free_func(g_free);
    result->outer_splits = gt_session_split(session, settings, OUTER_STREAM, error);
    if (!result->outer_splits)
        return false;
    result->outer = gt_score_table_new(result->metrics, result->outer_splits->count);
    result->outer_predictions =
        gt_prediction_store_new(result->outer, result->frame, result->outer_splits, NULL, error);
    return result->outer_predictions != NULL;
}

static bool open_score_table(gt_session *session, size_t n_splits, GError **error) {
    gt_result *result = session->result;
    for (size_t m = 0; !result->is_auto && m < result->n_learners; m++)
        if (!gt_tuner_check(result->learners[m].space, session->options, n_splits, error))
            return false;
    result->score_table = gt_score_table_new(result->metrics, n_splits);
    return true;
}

static bool make_splits(gt_session *session, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    if (result->frame)
        result->splits =
            gt_splits_new(result->frame, session->search_rows, session->validation,
                          &session->split_settings, options->seed, &result->notes, error);
    else
        result->splits = gt_split_bare_rows(result->n_rows, options, error);
    return result->splits != NULL;
}

static bool count_candidates(const gt_session *session, double *total, GError **error) {
    *total = session->portfolio ? GT_MAX_STORED_TRIALS : 0;
    for (size_t m = 0; !session->portfolio && m < session->result->n_learners; m++) {
        double count = 0;
        if (!gt_tuner_count(session->result->learners[m].space, session->options, &count, error))
            return false;
        *total += count;
    }
    return true;
}

/* Under a time budget, the mere table for leave-one-out on many rows may be too large. */
static bool replace_hopeless_loo(gt_session *session, double n_candidates, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    size_t n_splits = result->splits->count;
    if (!options->splits.loo || options->time_budget <= 0 || !result->frame ||
        n_splits <= FOLDS_FOR_LOO ||
        n_candidates * (double)n_splits <=
            fmin(GT_MAX_CELLS, MAX_CELLS_A_SECOND * options->time_budget))
        return true;
    gt_warn(&result->notes, "out_of_time",
            "Leave-one-out would need %zu fits of each candidate, so %d folds were used; raise "
            "--time-budget, or give fewer values.",
            n_splits, FOLDS_FOR_LOO);
    session->split_settings = (gt_split_settings){.cv = FOLDS_FOR_LOO};
    g_clear_pointer(&result->splits, gt_splits_free);
    return make_splits(session, error);
}

/* The stored predictions, and the leaders' where not all outputs are stored, count as memory. */
static void cap_predictions(gt_session *session, double n_candidates) {
    const gt_result *result = session->result;
    size_t cap = gt_prediction_cap(session->options, result->frame);
    gt_prediction_store_set_cap(result->predictions, cap);
    unsigned outputs = 0;
    for (size_t m = 0; m < result->n_learners; m++)
        outputs |= result->learners[m].outputs;
    size_t size = gt_out_of_fold_size(gt_prediction_store_rows(result->predictions), outputs);
    double n_numbers = fmin(n_candidates * (double)size, 2 * (double)cap);
    session->memory -= MIN((size_t)n_numbers * sizeof(double), session->memory / 2);
}

/* They may follow the time budget, so a run that resumes keeps those that it began with. */
static bool choose_auto_splits(gt_session *session, const gt_origin *origin, GError **error) {
    const gt_options *options = session->options;
    const gt_frame *frame = session->result->frame;
    if (session->validation.n_rows > 0 || gt_auto_is_given_splits(&options->splits, frame))
        return true;
    session->split_settings = gt_auto_splits(session->portfolio, options, frame);
    g_autoptr(gt_journal) earlier =
        origin && !origin->is_out ? gt_journal_copy(origin->home) : NULL;
    if (earlier && !gt_plan_log_read_splits(earlier, &session->split_settings, error))
        return false;
    if (!options->out || options->force || !gt_destination_holds_search(options->out))
        return true;
    g_autoptr(gt_journal) own = gt_journal_open(options->out, false, error);
    return own && gt_plan_log_read_splits(own, &session->split_settings, error);
}

static bool open_tables(gt_session *session, const gt_job *job, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    session->split_settings = options->splits;
    if (!job->data)
        return open_score_table(session, MAX(options->splits.repeats, 1), error);
    if (!gt_returns_scores(result) && !gt_check_scorable(result->frame, error))
        return false;
    if (result->is_auto && !choose_auto_splits(session, job->origin, error))
        return false;
    if (!make_splits(session, error))
        return false;
    double n_candidates = 0;
    if (!count_candidates(session, &n_candidates, error))
        return false;
    if (!replace_hopeless_loo(session, n_candidates, error))
        return false;
    if (!open_score_table(session, result->splits->count, error))
        return false;
    if (gt_returns_scores(result)) {
        result->score_table->times_held_out = gt_splits_times_held_out(result->splits);
        return true;
    }
    if (!gt_warn_of_unseen_levels(result->frame, result->splits, &result->notes, error))
        return false;
    result->predictions = gt_prediction_store_new(result->score_table, result->frame,
                                                  result->splits, &result->notes, error);
    if (!result->predictions)
        return false;
    cap_predictions(session, n_candidates);
    if (options->no_refit && result->splits->count > 1 && (options->save || has_test(options)))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--no-refit leaves no model to %s unless there is one split, as with "
                       "--holdout",
                       options->save ? "save" : "test");
    if (options->outer && !open_outer_table(session, error)) {
        g_prefix_error(error, gt_spelled("--outer: "));
        return false;
    }
    return true;
}

/* ---- Nested cross-validation ---- */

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

static bool search_outer(gt_session *session, GError **error) {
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

/* ---- The winner ---- */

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

/* Also gives the cost of the winner's fit. */
static bool find_winner(gt_session *session, gt_fit_cost *cost, GError **error) {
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
    result->best_params = gt_candidate_format(result->best->space, result->best->values);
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

/* With one split, --no-refit gives the model as it was scored. `rows` has room for its rows. */
static gt_refit plan_final(gt_session *session, uint32_t *rows) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    gt_refit fit =
        gt_session_refit(session, gt_learner_of(result, result->best), result->best->values);
    fit.held_out = session->test;
    fit.outputs = session->test.n_rows ? result->metrics->outputs : 0;
    if (options->no_refit) {
        fit.train = gt_splits_train(result->splits, 0, rows);
        fit.seed = gt_split_seed(options->seed, 0, 0);
    }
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
    bool finished = session->options->time_budget > 0 ? fit_final_in_time(session, fit, cost, error)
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
        g_autofree char *params = gt_candidate_format(trial->space, trial->values);
        const char *model = trial->space->schema->table->name;
        if (!result->splits && result->score_table->n_splits == 1)
            return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "no candidate succeeded; %s%s%s: %s", model,
                           *params ? " " : "", params, trial->reason);
        const char *unit = result->splits ? "split" : "repeat";
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED,
                       "no candidate succeeded on every %s; %s%s%s, on %s %zu: %s", unit, model,
                       *params ? " " : "", params, unit, trial->failed_split + 1, trial->reason);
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

/* The search is analysed here while a runner makes the winner's final fit. */
static bool conclude(gt_session *session, gt_fit_cost cost, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    bool refit = result->best && !session->progress.cancelled && !gt_returns_scores(result) &&
                 (!options->no_refit || result->splits->count == 1);
    g_autofree uint32_t *rows = GT_NEW(uint32_t, refit ? result->splits->max_train : 0, error);
    if (!rows)
        return false;
    g_auto(gt_refit) fit = refit ? plan_final(session, rows) : (gt_refit){0};
    g_autoptr(GError) unstarted = NULL;
    if (refit)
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

static void sum_up(const gt_session *session, size_t n_workers) {
    gt_result *result = session->result;
    result->strategy = session->options->strategy;
    result->select = session->options->select;
    result->seed = session->options->seed;
    result->workers = n_workers;
    result->n_run = session->progress.n_run;
    result->n_resumed = session->progress.n_resumed;
    result->started = session->progress.started;
    result->seconds = gt_now() - session->progress.started;
    result->cancelled = session->progress.cancelled;
}

bool gt_search(const gt_job *job, gt_delivery deliver, gt_result **result, GError **error) {
    *result = NULL;
    g_auto(gt_session) session = {0};
    if (!check_options(job->options, error))
        return false;
    if (!gt_session_open(&session, job, false, error))
        return false;
    if (!open_tables(&session, job, error))
        return false;
    if (!gt_resume(&session, job->origin, error))
        return false;
    if (job->on_start && !job->on_start(session.result, job, error))
        return false;
    if (session.portfolio && session.journal &&
        !gt_plan_log_write_splits(session.journal, &session.split_settings, error))
        return false;
    gt_fit_cost cost = {0};
    if (!find_winner(&session, &cost, error))
        return false;
    if (session.result->best && session.result->outer && !search_outer(&session, error))
        return false;
    size_t n_workers = gt_worker_pool_n_workers(session.pool);
    bool done = conclude(&session, cost, error);
    if (!session.result->analysis.ranked)
        return false;
    sum_up(&session, n_workers);
    gt_resume_report_damage(&session);
    /* While the folder is still locked. */
    bool delivered =
        !session.result->cancelled && deliver(session.result, job, !done, done ? error : NULL);
    if (delivered && done)
        done = gt_resume_finish(&session, error);
    *result = g_steal_pointer(&session.result);
    return delivered && done;
}
