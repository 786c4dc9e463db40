#include "search/auto/attempt.h"

#include "search/strategy/fit_groups.h"

#include <math.h>

#define PROBED_ROWS 600.0 /* held out, unless that takes more than PROBED_SHARE of the splits */
#define PROBED_SHARE 0.4
#define KEPT_SHARE 0.3   /* of a configuration's fits, after the probe */
#define STEEP_FALL 0.015 /* of the loss, over the second half of the rounds */

static double loss_of(const gt_attempt *attempt, const gt_trial *trial) {
    if (trial->n_failed || trial->n_scored == 0)
        return INFINITY;
    return gt_score_table_loss(attempt->table, trial->scores[0]);
}

static double rounds_of(const gt_attempt *attempt, const gt_trial *trial) {
    size_t parameter = attempt->config.proposal->rounds;
    return parameter == GT_NONE ? 1 : trial->values[parameter].number;
}

static int compare_trials(const void *first, const void *second, void *attempt) {
    const gt_trial *a = *(const gt_trial *const *)first;
    const gt_trial *b = *(const gt_trial *const *)second;
    if (!a->n_failed != !b->n_failed)
        return a->n_failed ? 1 : -1;
    if (a->n_scored != b->n_scored)
        return a->n_scored > b->n_scored ? -1 : 1;
    if (loss_of(attempt, a) != loss_of(attempt, b))
        return loss_of(attempt, a) < loss_of(attempt, b) ? -1 : 1;
    return gt_trial_compare_ties(a, b);
}

static void rank_field(gt_attempt *attempt) {
    g_ptr_array_sort_with_data(attempt->field, compare_trials, attempt);
    const gt_trial *first = attempt->field->pdata[0];
    attempt->best = first->n_failed || first->n_scored == 0 ? NULL : first;
}

/* ---- Batches ---- */

static double probed_rows(const gt_attempt *attempt, size_t n_splits) {
    const gt_splits *splits = attempt->rung.splits;
    return (double)splits->n_held_out * (double)n_splits / (double)splits->count;
}

static size_t count_probed(const gt_attempt *attempt) {
    double wanted = PROBED_ROWS / probed_rows(attempt, 1);
    return (size_t)ceil(fmin(wanted, PROBED_SHARE * (double)attempt->rung.n_splits));
}

/* The field's work on one split, as a share of the configuration's. */
static double field_share(const gt_attempt *attempt, size_t n_fits) {
    double most = 0;
    for (size_t i = 0; i < attempt->field->len; i++)
        most = fmax(most, rounds_of(attempt, attempt->field->pdata[i]));
    return most / attempt->config.rounds * (double)n_fits / (double)attempt->n_fits;
}

static bool start_batch(gt_attempt *attempt, size_t n_splits, GError **error) {
    gt_trial **trials = (gt_trial **)attempt->field->pdata;
    g_auto(gt_fit_groups) fits = {0};
    if (!gt_fit_groups_init(&fits, trials, attempt->field->len, error))
        return false;
    if (attempt->n_splits == 0)
        attempt->n_fits = fits.count;
    attempt->n_passes += field_share(attempt, fits.count) * (double)(n_splits - attempt->n_splits);
    attempt->n_splits = n_splits;
    attempt->batch = gt_batch_run_new(&attempt->scheduler, trials, attempt->field->len, n_splits,
                                      attempt->config.proposal->n_at_once, error);
    return attempt->batch != NULL;
}

/* ---- After the probe ---- */

/* By how much of itself the loss fell over the second half of the rounds, if the last is best. */
static double last_fall(const gt_attempt *attempt) {
    const gt_trial *best = attempt->best;
    if (attempt->config.proposal->rounds == GT_NONE ||
        rounds_of(attempt, best) < attempt->config.rounds)
        return 0;
    for (size_t i = 0; i < attempt->field->len; i++) {
        const gt_trial *trial = attempt->field->pdata[i];
        if (rounds_of(attempt, trial) < 0.6 * attempt->config.rounds)
            return (loss_of(attempt, trial) - loss_of(attempt, best)) /
                   fabs(loss_of(attempt, best));
    }
    return 0;
}

double gt_attempt_gap(const gt_attempt *attempt, const gt_trial *other) {
    const gt_trial *best = attempt->best;
    if (best->status == GT_OK || attempt->table->pooled[0])
        return loss_of(attempt, best) - loss_of(attempt, other);
    gt_running_mean gap = {0};
    for (size_t split = 0; split < attempt->rung.n_splits; split++)
        if (best->cells[split] == GT_CELL_SCORED)
            gt_running_mean_add(&gap, gt_score_table_loss(attempt->table, best->folds[split]) -
                                          gt_score_table_loss(attempt->table, other->folds[split]));
    return gt_running_mean_value(gap);
}

static bool is_beaten(const gt_attempt *attempt, gt_rival rival) {
    return rival.trial && gt_attempt_gap(attempt, rival.trial) > rival.margin;
}

static bool is_worth_finishing(const gt_attempt *attempt) {
    return !is_beaten(attempt, attempt->rules.leader) && !is_beaten(attempt, attempt->rules.kin);
}

/* The fewer rows a probe holds out, the less sure its best number of rounds is. */
static bool has_likely_rounds(const gt_attempt *attempt, const gt_trial *trial) {
    double ratio = rounds_of(attempt, trial) / rounds_of(attempt, attempt->best);
    double most = probed_rows(attempt, attempt->n_splits) >= PROBED_ROWS ? 2.1 : 3;
    return ratio <= most && ratio >= 1 / (2 * most);
}

static bool narrow_field(gt_attempt *attempt, GError **error) {
    g_auto(gt_fit_groups) fits = {0};
    if (!gt_fit_groups_init(&fits, (gt_trial **)attempt->field->pdata, attempt->field->len, error))
        return false;
    size_t n_kept = (size_t)ceil(KEPT_SHARE * (double)fits.count);
    g_ptr_array_set_size(attempt->field, 0);
    for (size_t f = 0; f < n_kept; f++)
        for (size_t i = 0; i < fits.items[f].n_trials; i++) {
            gt_trial *trial = fits.items[f].trials[i];
            if (!trial->n_failed && has_likely_rounds(attempt, trial))
                g_ptr_array_add(attempt->field, trial);
        }
    return true;
}

static void end_attempt(gt_attempt *attempt) {
    const GPtrArray *trials = attempt->table->trials;
    for (size_t i = 0; i < trials->len; i++)
        for (size_t split = 0; split < attempt->n_splits; split++)
            attempt->seconds += fmax(((const gt_trial *)trials->pdata[i])->seconds[split], 0);
    attempt->is_short = attempt->best && last_fall(attempt) > STEEP_FALL;
}

bool gt_attempt_advance(gt_attempt *attempt, GError **error) {
    while (attempt->batch && gt_batch_run_is_done(attempt->batch)) {
        g_clear_pointer(&attempt->batch, gt_batch_run_free);
        rank_field(attempt);
        bool is_probe = attempt->n_splits < attempt->rung.n_splits;
        if (!is_probe || !attempt->best || !is_worth_finishing(attempt)) {
            end_attempt(attempt);
            return true;
        }
        if (!narrow_field(attempt, error))
            return false;
        if (!start_batch(attempt, attempt->rung.n_splits, error))
            return false;
    }
    return true;
}

void gt_attempt_cut(gt_attempt *attempt) {
    if (!attempt->batch)
        return;
    g_clear_pointer(&attempt->batch, gt_batch_run_free);
    attempt->was_cut = true;
    rank_field(attempt);
    end_attempt(attempt);
}

double gt_attempt_passes_left(const gt_attempt *attempt) {
    if (!attempt->batch)
        return 0;
    const gt_trial *last = attempt->field->pdata[attempt->field->len - 1];
    double share = attempt->n_splits < attempt->rung.n_splits
                       ? 1
                       : attempt->n_passes / (double)attempt->n_splits;
    return share * (double)(attempt->rung.n_splits - last->n_scored - last->n_failed);
}

/* ---- Starting ---- */

static bool open_table(gt_attempt *attempt, GError **error) {
    const gt_frame *frame = gt_prediction_store_rows(attempt->rung.store)->frame;
    attempt->table = gt_score_table_new(attempt->rung.score_table->metrics, attempt->rung.n_splits);
    attempt->store =
        gt_prediction_store_new(attempt->table, frame, attempt->rung.splits, NULL, error);
    if (!attempt->store)
        return false;
    gt_prediction_store_set_cap(attempt->store, SIZE_MAX);
    const gt_space *space = attempt->config.proposal->learner->space;
    g_autoptr(GArray) values = gt_config_candidates(&attempt->config);
    for (size_t i = 0; i < values->len; i += MAX(space->n_dimensions, 1))
        if (!gt_score_table_add(attempt->table, space, &g_array_index(values, gridtune_value, i),
                                error))
            return false;
    g_ptr_array_extend(attempt->field, attempt->table->trials, NULL, NULL);
    return true;
}

gt_attempt *gt_attempt_new(const gt_config *config, gt_attempt_rules rules, gt_rung rung,
                           const gt_scheduler *scheduler, GError **error) {
    g_autoptr(gt_attempt) attempt = g_new(gt_attempt, 1);
    *attempt = (gt_attempt){.config = *config,
                            .rules = rules,
                            .give_up = INFINITY,
                            .rung = rung,
                            .scheduler = *scheduler,
                            .field = g_ptr_array_new()};
    if (!open_table(attempt, error))
        return NULL;
    attempt->scheduler.learner = config->proposal->learner;
    gt_cell_recorder *recorder = &attempt->scheduler.recorder;
    recorder->score_table = attempt->table;
    recorder->store = attempt->store;
    recorder->splits = rung.splits;
    recorder->outputs = config->proposal->learner->outputs;
    if (!start_batch(attempt, count_probed(attempt), error))
        return NULL;
    if (!gt_attempt_advance(attempt, error))
        return NULL;
    return g_steal_pointer(&attempt);
}

/* ---- Committing ---- */

/* A cell's time holds its share of a fit. The copies share out the time of those left behind, less
 * that of the rounds past their own. */
static double copied_seconds(const gt_attempt *attempt, size_t n_copied, const gt_trial *trial,
                             size_t split) {
    double seconds = 0;
    double fitted_rounds = 0;
    for (size_t i = 0; i < attempt->table->trials->len; i++) {
        const gt_trial *other = attempt->table->trials->pdata[i];
        if (other->cells[split] != GT_CELL_SCORED || !gt_trials_share_fit(other, trial))
            continue;
        seconds += other->seconds[split];
        fitted_rounds = fmax(fitted_rounds, rounds_of(attempt, other));
    }
    double n_sharing = 0;
    double copied_rounds = 0;
    for (size_t i = 0; i < n_copied; i++) {
        if (!gt_trials_share_fit(attempt->field->pdata[i], trial))
            continue;
        n_sharing++;
        copied_rounds = fmax(copied_rounds, rounds_of(attempt, attempt->field->pdata[i]));
    }
    return seconds * copied_rounds / fitted_rounds / n_sharing;
}

static gt_trial *copy_trial(gt_attempt *attempt, size_t n_copied, const gt_trial *trial,
                            GError **error) {
    gt_rung rung = attempt->rung;
    gt_trial *copy = gt_score_table_add(rung.score_table, trial->space, trial->values, error);
    if (!copy)
        return NULL;
    gt_space_widen(attempt->config.proposal->learner->space, trial->values);
    if (trial->n_failed) {
        gt_score_table_fail(rung.score_table, copy, trial->failed_split, trial->status,
                            trial->reason);
        return copy;
    }
    if (copy->status == GT_DROPPED)
        copy->status = GT_SKIPPED;
    for (size_t split = 0; split < attempt->n_splits; split++) {
        if (trial->cells[split] != GT_CELL_SCORED)
            continue;
        gt_fit_stats stats = {trial->converged, copied_seconds(attempt, n_copied, trial, split)};
        gt_predictions cell = gt_prediction_store_cell(attempt->store, trial, split);
        if (!gt_prediction_store_record(rung.store, copy, split, cell, stats, error))
            return NULL;
    }
    if (copy->status == GT_SKIPPED && !attempt->was_cut)
        copy->status = GT_DROPPED;
    return copy;
}

bool gt_attempt_commit(gt_attempt *attempt, size_t max_trials, const gt_trial **best,
                       GError **error) {
    gt_trial **field = (gt_trial **)attempt->field->pdata;
    /* A final fit is costed by all the trials that share it, so a longer one would cost the best
     * its place where that fit is as dear as the search's. */
    for (guint i = attempt->field->len; attempt->rung.n_splits == 1 && i-- > 1;)
        if (rounds_of(attempt, field[i]) > rounds_of(attempt, field[0]))
            g_ptr_array_remove_index(attempt->field, i);
    size_t n_copied = 1;
    while (n_copied < MIN(max_trials, attempt->field->len) && field[n_copied]->status == GT_OK)
        n_copied++;
    *best = NULL;
    for (size_t i = 0; i < n_copied; i++) {
        const gt_trial *copy = copy_trial(attempt, n_copied, field[i], error);
        if (!copy)
            return false;
        if (i == 0 && copy->status == GT_OK)
            *best = copy;
    }
    return true;
}

void gt_attempt_free(gt_attempt *attempt) {
    if (!attempt)
        return;
    gt_batch_run_free(attempt->batch);
    g_ptr_array_unref(attempt->field);
    gt_prediction_store_free(attempt->store);
    gt_score_table_free(attempt->table);
    g_free(attempt);
}
