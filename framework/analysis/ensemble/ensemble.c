#include "analysis/ensemble/ensemble.h"

#include "analysis/ensemble/calibration.h"
#include "analysis/ensemble/greedy.h"
#include "analysis/ensemble/shortlist.h"
#include "base/memory.h"

#include <math.h>

#define CLEARLY 2.0 /* paired standard errors */
#define FINAL_EFFORT 2.0
#define QUICK_EFFORT 0.5

/* ---- Choosing on some folds ---- */

typedef struct chooser {
    const gt_ensemble_input *input;
    const gt_metric *metric;
    const gt_blend_member *candidates;
    size_t n_candidates;
    gt_out_of_fold folded;
    double *losses; /* of the candidates, for each fold's choice and then for the final one */
} chooser;

static void clear_chooser(chooser *self) {
    g_free(self->folded.blocks);
    g_free(self->losses);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(chooser, clear_chooser)

/* The choice past the last fold's is the final one. */
static gt_fold_set folds_of_choice(const chooser *self, size_t choice) {
    return choice < self->folded.n_blocks ? gt_choosing_folds(&self->folded, choice) : GT_ALL_FOLDS;
}

/* The last of the tallies is overwritten. */
static double loss_on(const chooser *self, double *tallies, gt_fold_set folds) {
    const gt_design *design = self->folded.frame->design;
    size_t width = gt_metric_width(self->metric, design->n_classes);
    double *sum = memset(tallies + self->folded.n_blocks * width, 0, width * sizeof *sum);
    for (size_t fold = 0; fold < self->folded.n_blocks; fold++)
        for (size_t j = 0; folds >> fold & 1 && j < width; j++)
            sum[j] += tallies[fold * width + j];
    double score = gt_metric_impl_of(self->metric)->score(sum, design->n_classes, design->positive);
    return gt_score_table_loss(self->input->score_table, score);
}

static bool find_losses(chooser *self, GError **error) {
    size_t n_choices = self->folded.n_blocks + 1;
    self->losses = GT_NEW(double, n_choices * self->n_candidates, error);
    if (!self->losses)
        return false;
    for (size_t i = 0; i < self->n_candidates; i++) {
        g_autofree double *tallies =
            gt_out_of_fold_tally(&self->folded, self->metric, self->input->score_table->pooled[0],
                                 self->candidates[i].predictions, error);
        if (!tallies)
            return false;
        for (size_t choice = 0; choice < n_choices; choice++)
            self->losses[choice * self->n_candidates + i] =
                loss_on(self, tallies, folds_of_choice(self, choice));
    }
    return true;
}

static gt_blend alone(gt_blend_member member) {
    member.weight = 1;
    return (gt_blend){.n_members = 1, .members = {member}, .calibration = GT_NO_CALIBRATION};
}

static bool choose(const chooser *self, size_t choice, gt_blend *blend, gt_blend *single,
                   GError **error) {
    if (!gt_shortlist(self->candidates, self->losses + choice * self->n_candidates,
                      self->n_candidates, GT_MAX_MEMBERS, blend, error))
        return false;
    *single = alone(blend->members[0]);
    gt_greedy_input greedy = {.oof = &self->folded,
                              .folds = folds_of_choice(self, choice),
                              .metric = self->metric,
                              .budget = self->input->budget,
                              .effort = choice < self->folded.n_blocks ? 1 : FINAL_EFFORT,
                              .spreads = self->input->prefers_blend};
    if (!gt_select_greedily(&greedy, blend, error))
        return false;
    return gt_calibrate(&self->folded, greedy.folds, blend, error);
}

/* ---- Scoring on the rest ---- */

static void clear_cross_fit(gt_cross_fit *fit, size_t n_splits) {
    gt_held_out_free(fit->held_out, n_splits);
    g_clear_pointer(&fit->table, gt_score_table_free);
    *fit = (gt_cross_fit){0};
}

static bool open_cross_fit(const gt_out_of_fold *oof, gt_cross_fit *fit, GError **error) {
    size_t n_classes = oof->frame->design->n_classes;
    fit->held_out = GT_NEW(gt_predictions, oof->splits->count, error);
    if (!fit->held_out)
        return false;
    for (size_t split = 0; split < oof->splits->count; split++) {
        fit->held_out[split] = gt_blend_new(oof->starts[split + 1] - oof->starts[split], n_classes,
                                            gt_blend_outputs(0, n_classes), error);
        if (!fit->held_out[split].numbers)
            return false;
    }
    return true;
}

static void copy_row(gridtune_output to, size_t to_row, gridtune_output from, size_t from_row,
                     size_t n_classes) {
    to.values[to_row] = from.values[from_row];
    if (to.margins)
        to.margins[to_row] = from.margins[from_row];
    for (size_t k = 0; to.probabilities && from.probabilities && k < n_classes; k++)
        to.probabilities[to_row * n_classes + k] = from.probabilities[from_row * n_classes + k];
}

/* A single winner keeps its own classes, which need not be its likeliest ones. */
static bool predict_fold(const gt_blend_rows *rows, const gt_blend *blend, bool is_single,
                         gt_cross_fit *fit, GError **error) {
    gt_predictions predicted = gt_blend_rows_predict(rows, blend, error);
    g_autofree double *numbers = predicted.numbers;
    if (!numbers)
        return false;
    for (size_t split = 0; split < rows->oof->splits->count; split++) {
        gridtune_output cell = gt_predictions_parts(fit->held_out[split]);
        gt_predictions own = gt_out_of_fold_cell(rows->oof, blend->members[0].predictions, split);
        for (size_t i = rows->starts[split]; i < rows->starts[split + 1]; i++) {
            if (is_single)
                numbers[i] = own.numbers[rows->places[i]];
            copy_row(cell, rows->places[i], gt_predictions_parts(predicted), i,
                     predicted.n_classes);
        }
    }
    return true;
}

static bool find_se(const gt_prediction_store *store, gt_cross_fit *fit, GError **error) {
    const gt_out_of_fold *oof = gt_prediction_store_rows(store);
    if (!gt_out_of_fold_jackknife(oof, fit->table->metrics->items[0], fit->table->pooled[0],
                                  gt_prediction_store_trial(store, fit->trial), fit->blocks, error))
        return false;
    gt_running_mean mean = {0};
    for (size_t block = 0; block < oof->n_blocks; block++)
        gt_running_mean_add(&mean, fit->blocks[block]);
    fit->se = fmax(fit->trial->se[0], gt_running_mean_se(mean));
    return true;
}

/* It is scored as any trial is, on a table of its own. */
static bool score_cross_fit(const chooser *self, gt_cross_fit *fit, GError **error) {
    gt_splits *splits = self->input->splits;
    fit->table = gt_score_table_new(self->input->score_table->metrics, splits->count);
    g_autoptr(gt_prediction_store) store =
        gt_prediction_store_new(fit->table, self->folded.frame, splits, NULL, error);
    if (!store)
        return false;
    gt_prediction_store_set_cap(store, SIZE_MAX);
    gt_trial *trial = gt_score_table_add(fit->table, NULL, NULL, error);
    if (!trial)
        return false;
    fit->trial = trial;
    gt_fit_stats stats = {.converged = true, .seconds = NAN};
    for (size_t split = 0; split < splits->count; split++)
        if (!gt_prediction_store_record(store, trial, split, fit->held_out[split], stats, error))
            return false;
    if (trial->status == GT_OK)
        return find_se(store, fit, error);
    clear_cross_fit(fit, splits->count);
    return true;
}

static bool cross_fit(const chooser *self, gt_ensemble *ensemble, GError **error) {
    if (!open_cross_fit(&self->folded, &ensemble->blended, error))
        return false;
    if (!open_cross_fit(&self->folded, &ensemble->single, error))
        return false;
    for (size_t fold = 0; fold < self->folded.n_blocks; fold++) {
        gt_blend blend;
        gt_blend single;
        if (!choose(self, fold, &blend, &single, error))
            return false;
        g_autoptr(gt_blend_rows) rows =
            gt_blend_rows_new(&self->folded, 1U << fold, SIZE_MAX, error);
        if (!rows)
            return false;
        if (!predict_fold(rows, &blend, false, &ensemble->blended, error))
            return false;
        if (!predict_fold(rows, &single, true, &ensemble->single, error))
            return false;
    }
    if (!score_cross_fit(self, &ensemble->blended, error))
        return false;
    return score_cross_fit(self, &ensemble->single, error);
}

/* ---- The ensemble ---- */

static void compare_with_single(gt_ensemble *ensemble) {
    const gt_ensemble_input *input = &ensemble->input;
    double blended =
        gt_score_table_loss(input->score_table, gt_cross_fit_score(&ensemble->blended));
    double single = gt_score_table_loss(input->score_table, gt_cross_fit_score(&ensemble->single));
    bool differ = !gt_score_table_ties(input->score_table, blended, single);
    gt_running_mean gap = {0};
    for (size_t block = 0; block < gt_prediction_store_rows(input->store)->n_blocks; block++)
        gt_running_mean_add(&gap, ensemble->blended.blocks[block] - ensemble->single.blocks[block]);
    bool is_worse = differ && blended - single > CLEARLY * fmax(gt_running_mean_se(gap), 0);
    ensemble->is_ruled_out = isinf(blended) || (is_worse && !input->prefers_blend);
    bool is_plain =
        ensemble->blend.n_members == 1 && !gt_is_calibrated(ensemble->blend.calibration);
    ensemble->is_used = !is_plain && !ensemble->is_ruled_out &&
                        (input->prefers_blend || (differ && blended < single));
}

void gt_ensemble_keep_winner(gt_ensemble *ensemble) {
    ensemble->is_used = false;
    ensemble->blend = alone((gt_blend_member){.trial = ensemble->input.winner});
}

gt_ensemble *gt_ensemble_new(gt_ensemble_input input) {
    gt_ensemble *ensemble = g_new0(gt_ensemble, 1);
    ensemble->input = input;
    gt_ensemble_keep_winner(ensemble);
    return ensemble;
}

static void clear_scores(gt_ensemble *ensemble) {
    clear_cross_fit(&ensemble->blended, ensemble->input.splits->count);
    clear_cross_fit(&ensemble->single, ensemble->input.splits->count);
}

bool gt_ensemble_choose(gt_ensemble *ensemble, const gt_blend_member *candidates,
                        size_t n_candidates, bool is_forced, GError **error) {
    const gt_ensemble_input *input = &ensemble->input;
    clear_scores(ensemble);
    gt_ensemble_keep_winner(ensemble);
    g_auto(chooser)
        self = {.input = input,
                .metric = input->score_table->metrics->items[0],
                .candidates = candidates,
                .n_candidates = n_candidates,
                .folded = gt_blend_folds(gt_prediction_store_rows(input->store), error)};
    if (!self.folded.blocks)
        return false;
    if (n_candidates == 0 || self.folded.n_blocks < 2)
        return true;
    if (!find_losses(&self, error))
        return false;
    if (!cross_fit(&self, ensemble, error))
        return false;
    gt_blend single;
    if (!choose(&self, self.folded.n_blocks, &ensemble->blend, &single, error))
        return false;
    compare_with_single(ensemble);
    if (is_forced && ensemble->blended.table) {
        ensemble->is_used = true;
        ensemble->is_ruled_out = false;
    }
    if (!ensemble->is_used)
        gt_ensemble_keep_winner(ensemble);
    return true;
}

gt_predictions *gt_ensemble_take_held_out(gt_ensemble *ensemble) {
    gt_predictions *held_out = ensemble->blended.held_out;
    for (size_t split = 0; split < ensemble->input.splits->count; split++)
        held_out[split].outputs =
            gt_blend_supported_outputs(&ensemble->blend, held_out[split].n_classes);
    return g_steal_pointer(&ensemble->blended.held_out);
}

void gt_ensemble_free(gt_ensemble *ensemble) {
    if (!ensemble)
        return;
    clear_scores(ensemble);
    g_clear_pointer(&ensemble->extra_store, gt_prediction_store_free);
    g_clear_pointer(&ensemble->extra_table, gt_score_table_free);
    g_free(ensemble);
}

bool gt_blend_weights(const gt_prediction_store *store, const gt_trial *const *trials, size_t n,
                      double *weights, GError **error) {
    gt_blend blend = {0};
    for (size_t i = 0; i < n; i++) {
        gt_blend_member member = {.trial = trials[i],
                                  .predictions = gt_prediction_store_trial(store, trials[i])};
        if (member.predictions.numbers && blend.n_members < GT_MAX_MEMBERS)
            blend.members[blend.n_members++] = member;
    }
    gt_greedy_input greedy = {.oof = gt_prediction_store_rows(store),
                              .folds = GT_ALL_FOLDS,
                              .metric = gt_prediction_store_table(store)->metrics->items[0],
                              .budget = {.seconds = INFINITY, .n_at_once = 1},
                              .effort = QUICK_EFFORT,
                              .spreads = true};
    if (blend.n_members > 0 && !gt_select_greedily(&greedy, &blend, error))
        return false;
    for (size_t i = 0; i < n; i++) {
        weights[i] = 0;
        for (size_t m = 0; m < blend.n_members; m++)
            weights[i] += blend.members[m].trial == trials[i] ? blend.members[m].weight : 0;
    }
    return true;
}
