#include "search/held_out.h"

#include "search/schedule/scheduler.h"

#include <math.h>

/* Runs the winner alone on a table of its own, which is within any cap, so that the result and any
 * journal get its cells whole. They are no part of the search, so they are not counted. */
static bool repeat_winner(gt_session *session, gt_cell_recorder recorder, gt_splits *splits,
                          GError **error) {
    gt_result *result = session->result;
    g_autoptr(gt_score_table) table = gt_score_table_new(result->metrics, splits->count);
    g_autoptr(gt_prediction_store) store =
        gt_prediction_store_new(table, result->frame, splits, NULL, error);
    if (!store)
        return false;
    gt_prediction_store_set_cap(store, SIZE_MAX);
    gt_trial *winner = gt_score_table_add(table, result->best->space, result->best->values, error);
    if (!winner)
        return false;
    recorder.score_table = table;
    recorder.store = store;
    gt_progress *progress = &session->progress;
    gt_scheduler scheduler = {.pool = session->pool,
                              .progress = progress,
                              .learner = gt_learner_of(result, winner),
                              .recorder = recorder,
                              .memory = session->memory,
                              .notes = &result->notes};
    progress->deadline = gt_budget_end(session) - session->reserve;
    scheduler.recorder.is_uncounted = true;
    g_autoptr(GError) failure = NULL;
    bool done = gt_schedule(&scheduler, &winner, 1, splits->count, &failure);
    progress->deadline = INFINITY;
    if (done)
        return gt_cell_recorder_recall(&recorder, winner, &result->held_out, error);
    if (failure->code == GRIDTUNE_CANCELLED)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* A regression's model keeps the residuals, for its intervals. */
static bool needs_residuals(const gt_session *session, const gt_cell_recorder *recorder) {
    return recorder->store && session->result->frame->design->n_classes == 0 &&
           !session->options->no_refit && !session->options->no_calibration;
}

bool gt_gather_held_out(const gt_tuning *tuning, GError **error) {
    gt_session *session = tuning->session;
    gt_result *result = session->result;
    gt_rung rung = tuning->ladder->rungs[tuning->rung];
    gt_cell_recorder recorder = gt_tuning_recorder(session, rung, 0);
    recorder.outputs = gt_learner_of(result, result->best)->outputs;
    if (tuning->rung > 0) {
        recorder.journal = NULL;
    } else if (recorder.journal && !gt_cell_recorder_journals_whole(&recorder)) {
        if (session->progress.n_run > 0 && !gt_cell_recorder_journal_leaders(&recorder, error))
            return false;
        if (!session->progress.cancelled && !repeat_winner(session, recorder, rung.splits, error))
            return false;
        if (result->held_out)
            return true;
    }
    if (!gt_cell_recorder_recall(&recorder, result->best, &result->held_out, error))
        return false;
    if (result->held_out || session->progress.cancelled || !needs_residuals(session, &recorder))
        return true;
    return repeat_winner(session, recorder, rung.splits, error);
}
