#include "search/tuning/held_out.h"

#include "search/schedule/scheduler.h"

#include <math.h>

/* A sample's cells are not in the journal with all their outputs. */
static gt_cell_recorder recorder_for(const gt_tuning *tuning, gt_rung rung,
                                     const gt_learner *learner) {
    gt_cell_recorder recorder = gt_tuning_recorder(tuning->session, rung, tuning->part);
    recorder.outputs = learner->outputs;
    if (tuning->rung > 0)
        recorder.journal = NULL;
    return recorder;
}

static bool repeat_learner(const gt_tuning *tuning, gt_rung extra, gt_learner *learner,
                           GError **error) {
    gt_session *session = tuning->session;
    g_autoptr(GPtrArray) twins = g_ptr_array_new();
    for (size_t i = 0; i < extra.score_table->trials->len; i++) {
        gt_trial *twin = extra.score_table->trials->pdata[i];
        if (twin->space == learner->space)
            g_ptr_array_add(twins, twin);
    }
    if (twins->len == 0)
        return true;
    gt_progress *progress = &session->progress;
    gt_scheduler scheduler = {.pool = session->pool,
                              .progress = progress,
                              .learner = learner,
                              .recorder = recorder_for(tuning, extra, learner),
                              .memory = session->memory,
                              .notes = &session->result->notes};
    progress->deadline = gt_budget_end(session) - session->reserve;
    scheduler.recorder.is_uncounted = true;
    g_autoptr(GError) failure = NULL;
    bool done = gt_schedule(&scheduler, (gt_trial *const *)twins->pdata, twins->len,
                            extra.splits->count, &failure);
    progress->deadline = INFINITY;
    if (done || failure->code == GRIDTUNE_CANCELLED)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool gt_repeat_trials(const gt_tuning *tuning, const gt_trial *const *trials, size_t n_trials,
                      gt_rung *extra, GError **error) {
    const gt_result *result = tuning->session->result;
    extra->splits = tuning->ladder->rungs[tuning->rung].splits;
    extra->score_table = gt_score_table_new(result->metrics, extra->splits->count);
    extra->store =
        gt_prediction_store_new(extra->score_table, result->frame, extra->splits, NULL, error);
    if (!extra->store)
        return false;
    gt_prediction_store_set_cap(extra->store, SIZE_MAX);
    for (size_t i = 0; i < n_trials; i++)
        if (!gt_score_table_add(extra->score_table, trials[i]->space, trials[i]->values, error))
            return false;
    for (size_t m = 0; m < result->n_learners && !tuning->session->progress.cancelled; m++)
        if (!repeat_learner(tuning, *extra, &result->learners[m], error))
            return false;
    return true;
}

static bool repeat_winner(const gt_tuning *tuning, GError **error) {
    gt_result *result = tuning->session->result;
    gt_rung extra = {0};
    bool done = gt_repeat_trials(tuning, &result->best, 1, &extra, error);
    if (done) {
        gt_cell_recorder recorder =
            recorder_for(tuning, extra, gt_learner_of(result, result->best));
        done = gt_cell_recorder_recall(&recorder, extra.score_table->trials->pdata[0],
                                       &result->held_out, error);
    }
    g_clear_pointer(&extra.store, gt_prediction_store_free);
    gt_score_table_free(extra.score_table);
    return done;
}

/* A regression's model keeps the residuals, for its intervals. */
static bool needs_residuals(const gt_session *session, const gt_cell_recorder *recorder) {
    return recorder->store && session->result->frame->design->n_classes == 0 &&
           !session->options->no_refit && !session->options->no_calibration;
}

bool gt_gather_held_out(const gt_tuning *tuning, GError **error) {
    gt_session *session = tuning->session;
    gt_result *result = session->result;
    gt_cell_recorder recorder = recorder_for(tuning, tuning->ladder->rungs[tuning->rung],
                                             gt_learner_of(result, result->best));
    if (recorder.journal && !gt_cell_recorder_journals_whole(&recorder)) {
        if (session->progress.n_run > 0 && !gt_cell_recorder_journal_leaders(&recorder, error))
            return false;
        if (!session->progress.cancelled && !repeat_winner(tuning, error))
            return false;
        if (result->held_out)
            return true;
    }
    if (!gt_cell_recorder_recall(&recorder, result->best, &result->held_out, error))
        return false;
    if (result->held_out || session->progress.cancelled || !needs_residuals(session, &recorder))
        return true;
    return repeat_winner(tuning, error);
}
