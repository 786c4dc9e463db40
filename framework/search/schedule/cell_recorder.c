#include "search/schedule/cell_recorder.h"

#include "base/memory.h"
#include "plugin/host.h"

#include <math.h>

typedef struct replay {
    const gt_cell_recorder *recorder;
    gt_trial *trial;
    size_t n_splits;
    gt_predictions *held_out;
} replay;

gt_predictions gt_cell_recorder_shape(const gt_cell_recorder *recorder, size_t split) {
    if (!recorder->store)
        return (gt_predictions){.n_rows = recorder->score_table->metrics->count};
    gt_oof_predictions none = {.outputs = recorder->outputs};
    return gt_out_of_fold_cell(gt_prediction_store_rows(recorder->store), none, split);
}

/* ---- The score table ---- */

static bool score_cell(const gt_cell_recorder *recorder, gt_trial *trial, size_t split,
                       gt_predictions cell, gt_fit_stats stats, GError **error) {
    gt_progress_note_score(recorder->progress);
    if (recorder->store)
        return gt_prediction_store_record(recorder->store, trial, split, cell, stats, error);
    gt_score_table_record(recorder->score_table, trial, split, cell.numbers, stats);
    return true;
}

static void fail_cell(const gt_cell_recorder *recorder, gt_trial *trial,
                      const gt_journal_cell *cell) {
    gt_score_table_fail(recorder->score_table, trial, cell->split, cell->status, cell->reason);
    if (recorder->store)
        gt_prediction_store_release(recorder->store, trial);
}

/* ---- Cells past the cap ---- */

bool gt_cell_recorder_journals_whole(const gt_cell_recorder *recorder) {
    const gt_prediction_store *store = recorder->store;
    return !store || gt_prediction_store_pools(store) ||
           gt_prediction_store_has_room(store, recorder->outputs);
}

/* A single split's standard errors come from its predictions, so they go with its scores. */
static size_t count_scores(const gt_score_table *table) {
    return table->metrics->count * (table->n_splits == 1 ? 2 : 1);
}

/* A caller's own metric may have changed under the same name. */
static bool scores_suffice(const gt_cell_recorder *recorder, const gt_journal_cell *cell) {
    const gt_metrics *metrics = recorder->score_table->metrics;
    if (!recorder->store || gt_prediction_store_pools(recorder->store) ||
        gt_prediction_store_is_within_cap(recorder->store))
        return false;
    for (size_t m = 0; m < metrics->count; m++)
        if (!metrics->items[m]->impl)
            return false;
    g_autofree char *names = gt_metrics_names(metrics);
    return g_str_equal(names, cell->metrics) &&
           cell->n_numbers == count_scores(recorder->score_table);
}

static gt_journal_cell cell_of(size_t split, gt_predictions predictions, gt_fit_stats stats) {
    return (gt_journal_cell){.split = split,
                             .status = GT_OK,
                             .stats = stats,
                             .outputs = predictions.outputs,
                             .numbers = predictions.numbers,
                             .n_numbers = gt_predictions_count(predictions)};
}

bool gt_cell_recorder_journal_leaders(const gt_cell_recorder *recorder, GError **error) {
    for (size_t split = 0; split < recorder->score_table->n_splits; split++) {
        const gt_leading_cells *leaders = gt_prediction_store_leaders(recorder->store, split);
        for (size_t i = 0; leaders && i < GT_MAX_LEADING_CELLS && leaders->items[i].trial; i++) {
            gt_leading_cell leader = leaders->items[i];
            gt_journal_cell cell = cell_of(split, leader.predictions, leader.stats);
            gt_journal_key key = {0};
            if (!gt_journal_find(recorder->journal, recorder->place, leader.trial, &key, error))
                return false;
            if (!gt_journal_write(recorder->journal, key, &cell, error))
                return false;
        }
    }
    return gt_journal_commit(recorder->journal, true, error);
}

/* ---- Replaying the journal ---- */

static bool are_valid(gt_predictions predictions) {
    for (size_t i = 0; i < gt_predictions_count(predictions); i++)
        if (!isfinite(predictions.numbers[i]))
            return false;
    for (size_t i = 0; predictions.n_classes && i < predictions.n_rows; i++)
        if (predictions.numbers[i] < 0 || predictions.numbers[i] >= (double)predictions.n_classes)
            return false;
    return true;
}

/* A journal's cell; `numbers` is NULL if it failed, lacks an output, or is not valid. Probabilities
 * come last, so any that are not wanted can be cut off. */
static gt_predictions stored_predictions(const gt_cell_recorder *recorder,
                                         const gt_journal_cell *cell, unsigned outputs) {
    gt_predictions wanted = gt_cell_recorder_shape(recorder, cell->split);
    wanted.outputs = recorder->store ? outputs : 0;
    if (cell->status != GT_OK || cell->metrics)
        return wanted;
    if (cell->outputs != wanted.outputs &&
        cell->outputs != (wanted.outputs | GT_OUTPUT_PROBABILITIES))
        return wanted;
    gt_predictions stored = wanted;
    stored.outputs = cell->outputs;
    stored.numbers = cell->numbers;
    if (cell->n_numbers == gt_predictions_count(stored) && (!recorder->store || are_valid(stored)))
        wanted.numbers = cell->numbers;
    return wanted;
}

static void count_resumed(const gt_cell_recorder *recorder) {
    recorder->progress->n_resumed += !recorder->is_uncounted;
}

static bool resume_cell(const gt_journal_cell *cell, void *user, GError **error) {
    const replay *of = user;
    const gt_cell_recorder *recorder = of->recorder;
    if (cell->split >= of->n_splits || gt_trial_has_cell(of->trial, cell->split))
        return true;
    if (cell->metrics && scores_suffice(recorder, cell)) {
        count_resumed(recorder);
        gt_progress_note_score(recorder->progress);
        gt_prediction_store_record_scores(recorder->store, of->trial, cell->split, cell->numbers,
                                          cell->stats);
        return true;
    }
    gt_predictions predictions = stored_predictions(recorder, cell, recorder->outputs);
    if (!predictions.numbers && !gt_cell_recorder_journals_whole(recorder))
        predictions = stored_predictions(recorder, cell, recorder->score_table->metrics->outputs);
    if (predictions.numbers) {
        count_resumed(recorder);
        return score_cell(recorder, of->trial, cell->split, predictions, cell->stats, error);
    }
    /* A failure stands only if the same is asked again, with no more time. */
    double timeout = recorder->progress->options->fit_timeout;
    if (cell->reason && cell->outputs == recorder->outputs &&
        (cell->status == GT_FAILED || cell->status == GT_CRASHED ||
         (cell->status == GT_TIMEOUT && timeout > 0 && timeout <= cell->timeout))) {
        count_resumed(recorder);
        fail_cell(recorder, of->trial, cell);
    }
    return true;
}

static size_t count_lacking(const gt_trial *trial, size_t n_splits) {
    size_t count = 0;
    for (size_t s = 0; s < n_splits; s++)
        count += !gt_trial_has_cell(trial, s);
    return count;
}

static bool add_trial(gt_cell_recorder *recorder, gt_trial *trial, size_t n_splits,
                      GError **error) {
    size_t n_lacking = count_lacking(trial, n_splits);
    gt_journal_key key = {0};
    recorder->progress->n_planned += recorder->is_uncounted ? 0 : n_lacking;
    if (n_lacking > 0 && recorder->journal) {
        replay of = {.recorder = recorder, .trial = trial, .n_splits = n_splits};
        if (!gt_journal_find(recorder->journal, recorder->place, trial, &key, error))
            return false;
        if (!gt_journal_read(recorder->journal, key, resume_cell, &of, error))
            return false;
        n_lacking = count_lacking(trial, n_splits);
    }
    if (n_lacking > 0) {
        recorder->keys[recorder->n_trials] = key;
        recorder->trials[recorder->n_trials++] = trial;
    }
    return true;
}

static bool allocate_lists(gt_cell_recorder *recorder, size_t n_trials, size_t n_splits,
                           GError **error) {
    recorder->trials = GT_NEW(gt_trial *, n_trials, error);
    if (!recorder->trials)
        return false;
    recorder->keys = GT_NEW(gt_journal_key, n_trials, error);
    if (!recorder->keys)
        return false;
    recorder->split_numbers = GT_NEW(size_t, n_splits, error);
    return recorder->split_numbers != NULL;
}

bool gt_cell_recorder_open(gt_cell_recorder *recorder, gt_trial *const *trials, size_t n_trials,
                           size_t n_splits, GError **error) {
    gt_cell_recorder_clear(recorder);
    g_autofree bool *added = GT_NEW(bool, recorder->score_table->trials->len, error);
    if (!added)
        return false;
    if (!allocate_lists(recorder, n_trials, n_splits, error))
        return false;
    for (size_t i = 0; i < n_trials; i++) {
        if (!added[trials[i]->index] && !add_trial(recorder, trials[i], n_splits, error))
            return false;
        added[trials[i]->index] = true;
        gt_progress_report(recorder->progress, false);
    }
    for (size_t s = 0; s < n_splits; s++) {
        size_t i = 0;
        while (i < recorder->n_trials && gt_trial_has_cell(recorder->trials[i], s))
            i++;
        if (i < recorder->n_trials)
            recorder->split_numbers[recorder->n_splits++] = s;
    }
    return true;
}

/* ---- Recording ---- */

static bool finish_cell(gt_cell_recorder *recorder, size_t trial, const gt_journal_cell *cell,
                        GError **error) {
    recorder->progress->n_run += !recorder->is_uncounted;
    gt_progress_report(recorder->progress, true);
    if (!recorder->journal || !cell)
        return true;
    return gt_journal_write(recorder->journal, recorder->keys[trial], cell, error);
}

static bool finish_with_scores(gt_cell_recorder *recorder, size_t trial, size_t split,
                               gt_fit_stats stats, GError **error) {
    const gt_score_table *table = recorder->score_table;
    size_t n_metrics = table->metrics->count;
    g_autofree char *names = gt_metrics_names(table->metrics);
    g_autofree double *scores = g_new(double, 2 * n_metrics);
    for (size_t m = 0; m < n_metrics; m++) {
        scores[m] = recorder->trials[trial]->folds[m * table->n_splits + split];
        scores[n_metrics + m] = recorder->trials[trial]->se[m];
    }
    gt_journal_cell cell = {.split = split,
                            .status = GT_OK,
                            .stats = stats,
                            .numbers = scores,
                            .n_numbers = count_scores(table),
                            .metrics = names};
    return finish_cell(recorder, trial, &cell, error);
}

bool gt_cell_recorder_record(gt_cell_recorder *recorder, size_t trial, size_t split,
                             gt_predictions predictions, bool converged, double seconds,
                             GError **error) {
    gt_fit_stats stats = {.converged = converged, .seconds = seconds};
    if (!score_cell(recorder, recorder->trials[trial], split, predictions, stats, error))
        return false;
    if (recorder->journal && !gt_cell_recorder_journals_whole(recorder))
        predictions = gt_prediction_store_cell(recorder->store, recorder->trials[trial], split);
    if (!predictions.numbers)
        return finish_with_scores(recorder, trial, split, stats, error);
    gt_journal_cell cell = cell_of(split, predictions, stats);
    return finish_cell(recorder, trial, &cell, error);
}

bool gt_cell_recorder_fail(gt_cell_recorder *recorder, size_t trial, size_t split, gt_status status,
                           const char *reason, bool lasting, GError **error) {
    gt_journal_cell cell = {.split = split,
                            .status = status,
                            .reason = reason,
                            .stats.seconds = NAN,
                            .outputs = recorder->outputs,
                            .timeout = recorder->progress->options->fit_timeout};
    fail_cell(recorder, recorder->trials[trial], &cell);
    return finish_cell(recorder, trial, lasting ? &cell : NULL, error);
}

/* ---- Recalling the winner's predictions ---- */

static bool copy_cell(gt_predictions *copy, gt_predictions cell, GError **error) {
    if (!cell.numbers || copy->numbers)
        return true;
    *copy = gt_predictions_duplicate(cell, error);
    return copy->numbers != NULL;
}

static bool recall_cell(const gt_journal_cell *cell, void *user, GError **error) {
    const replay *of = user;
    if (cell->split >= of->n_splits)
        return true;
    gt_predictions stored = stored_predictions(of->recorder, cell, of->recorder->outputs);
    return copy_cell(&of->held_out[cell->split], stored, error);
}

/* The journal comes first, since the store may have left out outputs that no metric uses. */
static bool recall_cells(replay *of, const gt_trial *trial, GError **error) {
    const gt_cell_recorder *recorder = of->recorder;
    if (recorder->journal) {
        gt_journal_key key = {0};
        if (!gt_journal_find(recorder->journal, recorder->place, trial, &key, error))
            return false;
        if (!gt_journal_read(recorder->journal, key, recall_cell, of, error))
            return false;
    }
    for (size_t s = 0; s < of->n_splits; s++) {
        const gt_leading_cells *leaders = gt_prediction_store_leaders(recorder->store, s);
        gt_predictions cell = gt_prediction_store_cell(recorder->store, trial, s);
        if (!cell.numbers && leaders)
            cell = gt_leading_cells_find(leaders, trial);
        if (!copy_cell(&of->held_out[s], cell, error))
            return false;
    }
    return true;
}

bool gt_cell_recorder_recall(const gt_cell_recorder *recorder, const gt_trial *trial,
                             gt_predictions **held_out, GError **error) {
    *held_out = NULL;
    if (!recorder->store)
        return true;
    size_t n_splits = recorder->score_table->n_splits;
    g_autofree gt_predictions *cells = GT_NEW(gt_predictions, n_splits, error);
    if (!cells)
        return false;
    replay of = {.recorder = recorder, .n_splits = n_splits, .held_out = cells};
    bool done = recall_cells(&of, trial, error);
    bool whole = done;
    for (size_t s = 0; s < n_splits; s++)
        whole &= cells[s].numbers != NULL;
    if (whole)
        *held_out = g_steal_pointer(&cells);
    for (size_t s = 0; cells && s < n_splits; s++)
        g_free(cells[s].numbers);
    return done;
}

void gt_cell_recorder_clear(gt_cell_recorder *recorder) {
    g_clear_pointer(&recorder->trials, g_free);
    g_clear_pointer(&recorder->keys, g_free);
    g_clear_pointer(&recorder->split_numbers, g_free);
    recorder->n_trials = recorder->n_splits = 0;
}
