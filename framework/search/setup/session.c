#include "search/setup/session.h"

#include "search/auto/auto.h"
#include "search/job/loss_metric.h"
#include "search/job/returned_scores.h"
#include "search/schedule/remote_model.h"
#include "search/schedule/resources.h"
#include "search/schedule/scheduler.h"
#include "search/setup/learners.h"
#include "search/setup/rows.h"

static bool set_up_predicting(gt_session *session, const gt_job *job, bool single, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    if (!gt_session_build_frame(session, job, error))
        return false;
    /* Another candidate of a run is fitted on the rows that its winner was. */
    if (!gt_session_divide_rows(session, single && !job->origin, error))
        return false;
    if (!gt_choose_metrics(result, options, error))
        return false;
    gt_worker_pool_set_frame(session->pool, result->frame);
    session->memory = gt_memory_for_fits(options, result->frame);
    if (result->is_auto)
        return gt_session_open_portfolio(session, error);
    for (size_t m = 0; m < result->n_learners; m++)
        gt_notes_merge(&result->learners[m].notes, &result->notes);
    for (size_t m = 0; m < result->n_learners; m++)
        if (!gt_session_open_space(session, &result->learners[m], single, error))
            return false;
    return gt_follow_loss(result, options, error);
}

/* For models that return scores. Any frame only decides the splits, so workers do not get it. */
static bool set_up_returning(gt_session *session, const gt_job *job, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    if (options->costs)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--costs needs predictions, and this model returns its own score");
    result->metrics = gt_returned_metrics(options, error);
    if (!result->metrics)
        return false;
    result->n_rows = job->data ? gt_table_n_rows(job->data) : 0;
    if (gt_has_columns(job)) {
        if (!gt_session_build_frame(session, job, error))
            return false;
        if (!gt_session_divide_rows(session, false, error))
            return false;
    }
    session->memory = gt_memory_for_fits(options, result->frame);
    const gt_design *design = result->frame ? result->frame->design : gt_empty_design();
    gt_space_settings settings = {.design = design,
                                  .p = design->n_variables,
                                  .levels = options->levels,
                                  .as_given = options->as_given};
    for (size_t m = 0; m < result->n_learners; m++) {
        gt_learner *learner = &result->learners[m];
        learner->space =
            gt_space_new(learner->info->schema, result->request, &settings, &result->notes, error);
        if (!learner->space)
            return false;
    }
    return true;
}

static bool check_job(const gt_job *job, GError **error) {
    const gt_options *options = job->options;
    if (!job->models)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "no model was named");
    if (options->halving && !job->data)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--halving samples the rows of the data, and there are none; use --race");
    if (job->data && options->splits.listed.n_rows_needed > gt_table_n_rows(job->data))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "a split lists a row past the end of the data, which have %zu",
                       gt_table_n_rows(job->data));
    if (options->splits.listed.count && (options->outer || options->test_fraction > 0))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "%s splits the rows anew, so it does not go with listed splits; use --test",
                       gt_spelled(options->outer ? "--outer" : "--test-fraction"));
    return true;
}

static bool refuse_timeout(GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                   "--fit-timeout needs workers: a fit in the calling process cannot be stopped");
}

static bool set_up_auto(gt_session *session, const gt_job *job, bool single, GError **error) {
    if (single)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "auto tries many models, so it is for search; name one model to fit");
    if (!gt_check_scoring(session->result, job, single, error))
        return false;
    if (!gt_auto_check_options(job->options, job->values, error))
        return false;
    if (job->options->fit_timeout > 0 && job->options->workers == 0)
        return refuse_timeout(error);
    return set_up_predicting(session, job, false, error);
}

bool gt_session_open(gt_session *session, const gt_job *job, bool single, GError **error) {
    const gt_options *options = session->options = job->options;
    if (!check_job(job, error))
        return false;
    gt_result *result = session->result = g_new0(gt_result, 1);
    result->source = job->data ? g_strdup(gt_table_source(job->data)) : NULL;
    session->progress = gt_progress_start(options);
    session->pool =
        gt_worker_pool_new(&(gt_pool_settings){.n_workers = options->workers,
                                               .open_executor = options->open_executor,
                                               .timeout = options->fit_timeout,
                                               .watcher = gt_progress_watcher(&session->progress)});
    if (!gt_auto_is_named(job->models, &result->is_auto, error))
        return false;
    if (result->is_auto)
        return set_up_auto(session, job, single, error);
    if (!gt_session_find_learners(session, job->models, error))
        return false;
    for (size_t m = 0; options->fit_timeout > 0 && m < result->n_learners; m++)
        if (gt_runs_in_caller(&result->learners[m].source, options->workers))
            return refuse_timeout(error);
    if (!gt_session_read_request(session, job->values, single, error))
        return false;
    if (!gt_check_scoring(result, job, single, error))
        return false;
    if (gt_returns_scores(result))
        return set_up_returning(session, job, error);
    return set_up_predicting(session, job, single, error);
}

bool gt_session_makes_model(const gt_session *session) {
    const gt_result *result = session->result;
    return !gt_returns_scores(result) &&
           (!session->options->no_refit || result->splits->count == 1);
}

gt_refit gt_session_refit(const gt_session *session, gt_learner *learner,
                          const gridtune_value *values) {
    const gt_options *options = session->options;
    bool in_order = session->options->test_fraction == 0;
    return (gt_refit){
        .learner = learner,
        .design = session->result->frame->design,
        .values = values,
        .train = {.n_rows = session->result->n_rows, .rows = in_order ? NULL : session->rows},
        .seed = gt_split_seed(options->seed, 0, GT_NONE),
        .memory = session->memory,
        .timeout = options->fit_timeout,
        .keep = true,
        .calibrate = !options->no_calibration};
}

gt_refit gt_session_final_fit(const gt_session *session, gt_learner *learner,
                              const gridtune_value *values) {
    gt_refit fit = gt_session_refit(session, learner, values);
    fit.held_out = session->test;
    fit.outputs = session->test.n_rows ? session->result->metrics->outputs : 0;
    if (session->options->no_refit)
        fit.seed = gt_split_seed(session->options->seed, 0, 0);
    return fit;
}

gt_worker_pool *gt_session_own_pool(gt_session *session, const gt_frame *frame) {
    gt_worker_pool *pool =
        gt_worker_pool_new(&(gt_pool_settings){.n_workers = MIN(session->options->workers, 1),
                                               .watcher = gt_progress_watcher(&session->progress)});
    gt_worker_pool_set_frame(pool, frame);
    return pool;
}

gt_model *gt_session_take_model(gt_session *session, gt_refit *fit) {
    const gt_plugin_info *info = fit->learner->info;
    if (gt_model_stays_in_worker(fit->learner))
        fit->model->remote =
            gt_remote_model_new(g_steal_pointer(&session->pool), fit->values, info->schema->n_own);
    gt_notes_merge(&fit->model->notes, &fit->learner->notes);
    return g_steal_pointer(&fit->model);
}

void gt_session_clear(gt_session *session) {
    gt_leading_model_clear(&session->leading);
    g_clear_pointer(&session->pool, gt_worker_pool_free);
    if (session->given_up && session->journal)
        gt_journal_replace(session->journal, session->given_up, NULL);
    g_clear_pointer(&session->given_up, gt_journal_close);
    g_clear_pointer(&session->journal, gt_journal_close);
    g_clear_pointer(&session->portfolio, gt_portfolio_free);
    g_clear_pointer(&session->result, gt_result_free);
    g_clear_pointer(&session->rows, g_free);
    gt_progress_clear(&session->progress);
}
