#include "search/search.h"

#include "base/system/clock.h"
#include "search/auto/attempt_log.h"
#include "search/final/final_fit.h"
#include "search/final/nested_cv.h"
#include "search/final/winner.h"
#include "search/setup/evaluation.h"
#include "search/setup/resume.h"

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
    if (!gt_check_evaluation_options(job->options, error))
        return false;
    if (!gt_session_open(&session, job, false, error))
        return false;
    if (!gt_set_up_evaluation(&session, job, error))
        return false;
    if (!gt_resume(&session, job->origin, error))
        return false;
    if (job->on_start && !job->on_start(session.result, job, error))
        return false;
    if (session.portfolio && session.journal &&
        !gt_attempt_log_write_splits(session.journal, &session.split_settings, error))
        return false;
    gt_fit_cost cost = {0};
    if (!gt_find_winner(&session, &cost, error))
        return false;
    if (session.result->best && session.result->outer && !gt_run_nested_cv(&session, error))
        return false;
    size_t n_workers = gt_worker_pool_n_workers(session.pool);
    bool done = gt_fit_final_and_analyse(&session, cost, error);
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
