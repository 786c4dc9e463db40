#include "analysis/warnings.h"

#include "analysis/target_leakage.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"
#include "search/scores/boundary.h"

#include <math.h>

enum {
    MAX_NAMED = 5,
    MIN_FOR_PERFECTION = 150, /* rows that a random guess gets wrong */
    MIN_FOR_AN_EDGE = 3       /* values: of two, the winner always has an outer one */
};

#define NORMAL_95 1.96
/* A winner whose errors are below this share of a random guess's is too good to be true. */
#define PERFECTION 0.005

/* ---- The data ---- */

/* `numbers` is NULL if they are not at hand. */
static gt_predictions winners_predictions(const gt_analysis_input *input, size_t split) {
    if (input->held_out)
        return input->held_out[split];
    return gt_prediction_store_cell(input->store, input->best, split);
}

/* Sets the winner's held-out errors against those of guessing a random row's response. It
 * finds a leak of any form, as long as the model has found it too. */
static bool is_all_but_perfect(const gt_analysis_input *input) {
    const gt_out_of_fold *oof = gt_prediction_store_rows(input->store);
    bool classes = oof->frame->design->n_classes > 0;
    const double *truth = oof->truth;
    size_t n = oof->splits->n_held_out;
    double missed = 0;
    double by_chance = 0;
    size_t n_different = 0;
    gt_random random = {0};
    for (size_t split = 0, row = 0; split < oof->splits->count; split++) {
        gt_predictions cell = winners_predictions(input, split);
        if (!cell.numbers)
            return false;
        for (size_t i = 0; i < cell.n_rows; i++, row++) {
            double miss = fabs(cell.numbers[i] - truth[row]);
            double gap = fabs(truth[gt_random_below(&random, n)] - truth[row]);
            missed += classes ? miss > 0 : miss;
            by_chance += classes ? gap > 0 : gap;
            n_different += gap > 0;
        }
    }
    /* Repeats hold out the same rows again, which is no further evidence. */
    size_t times = MAX(n / oof->frame->n_rows, 1);
    return n_different >= times * MIN_FOR_PERFECTION && missed <= PERFECTION * by_chance;
}

static bool warn_of_leaks(const gt_analysis_input *input, gt_notes *notes, GError **error) {
    const gt_out_of_fold *oof = gt_prediction_store_rows(input->store);
    g_autoptr(GPtrArray) leaks = g_ptr_array_new_with_free_func(g_free);
    bool together = false;
    if (!gt_find_leaks(oof->frame, gt_splits_rows(oof->splits), leaks, &together, error))
        return false;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(leaks->len, MAX_NAMED); i++)
        g_string_append_printf(names, "%s\"%s\"", i ? ", " : "", (const char *)leaks->pdata[i]);
    if (leaks->len > MAX_NAMED)
        g_string_append_printf(names, " and %u more", leaks->len - MAX_NAMED);
    if (together)
        gt_warn(notes, "leak",
                "The predictors %s together all but determine %s; leave out of the formula any "
                "that would not be known when predicting.",
                names->str, oof->frame->design->response);
    else if (leaks->len)
        gt_warn(notes, "leak",
                "%s %s alone all but determines %s; if it would not be known when predicting, "
                "leave it out of the formula.",
                leaks->len > 1 ? "Each of the predictors" : "The predictor", names->str,
                oof->frame->design->response);
    else if (is_all_but_perfect(input))
        gt_warn(notes, "leak",
                "The winner is almost never wrong, so the predictors all but determine %s; leave "
                "out of the formula any that would not be known when predicting.",
                oof->frame->design->response);
    return true;
}

/* ---- The winner ---- */

/* Warns, and returns true, unless all of an interval is better than the baseline. */
static bool warn_unless_better(const gt_analysis *analysis, const gt_analysis_input *input,
                               const char *subject, double low, double high, const char *score,
                               gt_notes *notes) {
    const gt_score_table *score_table = input->score_table;
    const gt_metric *metric = score_table->metrics->items[0];
    double worst =
        fmax(gt_score_table_loss(score_table, low), gt_score_table_loss(score_table, high));
    double baseline = gt_score_table_loss(score_table, analysis->baseline);
    if (worst < baseline && !gt_score_table_ties(score_table, worst, baseline))
        return false;
    gt_warn(notes, "baseline",
            "The %s's %s (%s) is not clearly better than the %.4g of always guessing the %s; "
            "try other predictors, another model or more rows.",
            subject, metric->name, score, analysis->baseline,
            gt_baseline_name(metric, gt_prediction_store_rows(input->store)->frame->design));
    return true;
}

static bool warn_of_score(const gt_analysis *analysis, const gt_analysis_input *input,
                          const char *subject, double score, double se, gt_notes *notes) {
    double reach = isnan(se) ? 0 : NORMAL_95 * se;
    g_autofree char *text = g_strdup_printf("%.4g", score);
    return warn_unless_better(analysis, input, subject, score - reach, score + reach, text, notes);
}

/* An ensemble must pass, and so must its winner. Without a corrected interval, the winner's own has
 * to do. */
static void warn_of_baseline(const gt_analysis *analysis, const gt_analysis_input *input,
                             gt_notes *notes) {
    const gt_ensemble *ensemble = input->ensemble;
    if (ensemble && ensemble->is_used &&
        warn_of_score(analysis, input, "ensemble", gt_cross_fit_score(&ensemble->blended),
                      ensemble->blended.se, notes))
        return;
    if (!analysis->uncorrected) {
        g_autofree char *text =
            g_strdup_printf("%.4g to %.4g once corrected", analysis->low, analysis->high);
        warn_unless_better(analysis, input, "winner", analysis->low, analysis->high, text, notes);
    } else if (!ensemble) {
        warn_of_score(analysis, input, "winner", input->best->scores[0], input->best->se[0], notes);
    } else if (!ensemble->is_used) {
        const gt_cross_fit *honest = gt_ensemble_score(ensemble);
        warn_of_score(analysis, input, "winner", gt_cross_fit_score(honest), honest->se, notes);
    }
}

/* Nobody gave the values that "auto" tried, so nobody could change them. */
static bool is_from_auto(const gt_trial *trial) {
    return trial->space->was_widened;
}

static void warn_of_single_class(const gt_analysis_input *input, gt_notes *notes) {
    const gt_out_of_fold *oof = gt_prediction_store_rows(input->store);
    const gt_design *design = oof->frame->design;
    if (!design->n_classes || oof->splits->n_held_out < 2)
        return;
    double only = NAN;
    for (size_t split = 0; split < oof->splits->count; split++) {
        gt_predictions cell = winners_predictions(input, split);
        if (!cell.numbers)
            return;
        only = split ? only : cell.numbers[0];
        for (size_t i = 0; i < cell.n_rows; i++)
            if (cell.numbers[i] != only)
                return;
    }
    gt_warn(notes, "single_class",
            "The winner predicts \"%s\" for every held-out row; try %s or --metric "
            "balanced_accuracy.",
            design->classes[(size_t)only],
            is_from_auto(input->best) ? gt_spelled("--costs")
                                      : "a wider grid, class.weights=inverse");
}

static void warn_of_convergence(const gt_score_table *score_table, const gt_trial *best,
                                gt_notes *notes) {
    size_t count = 0;
    for (size_t i = 0; i < score_table->trials->len; i++)
        count += !((const gt_trial *)score_table->trials->pdata[i])->converged;
    if (!best->converged && is_from_auto(best))
        gt_remark(notes, "not_converged", "Some of the winner's fits stopped before converging.");
    else if (!best->converged)
        gt_warn(notes, "not_converged",
                "Some of the winner's fits did not converge; scale the predictors, loosen the "
                "tolerance or allow more iterations.");
    else if (count)
        gt_remark(notes, "not_converged",
                  "%zu of the %u candidates had fits that did not converge; the winner had none.",
                  count, score_table->trials->len);
}

/* ---- The grid ---- */

/* "cost", or "MODEL:cost" where the score table has several models. */
static char *parameter_name(const gt_analysis *analysis, const gt_space *space, size_t parameter) {
    const char *name = space->schema->parameters[parameter].name;
    return analysis->n_comparisons > 1 ? g_strconcat(space->schema->table->name, ":", name, NULL)
                                       : g_strdup(name);
}

static bool varies(const gt_trial *trial, const gt_space *space, size_t parameter) {
    return trial->status == GT_OK && trial->space == space &&
           gt_candidate_is_active(space, trial->values, parameter);
}

/* A trial, as the key of all those that differ from it in one parameter alone. */
typedef struct line {
    const gt_trial *trial;
    size_t parameter;
} line;

static guint hash_line(const void *key) {
    const line *self = key;
    return gt_trial_hash(self->trial, self->parameter);
}

static gboolean is_same_line(const void *first, const void *second) {
    const line *a = first;
    return gt_trials_match(a->trial, ((const line *)second)->trial, a->parameter);
}

static bool score_alike(const gt_score_table *score_table, const gt_trial *a, const gt_trial *b) {
    for (size_t m = 0; m < score_table->metrics->count; m++)
        if (a->scores[m] != b->scores[m] && !isnan(a->scores[m]))
            return false;
    for (size_t split = 0; !score_table->pooled[0] && split < score_table->n_splits; split++)
        if (a->folds[split] != b->folds[split])
            return false;
    return true;
}

/* Whether trials that differ in this parameter alone always score alike. A few chance pairs, as a
 * random search has, are not enough to tell. */
static bool is_inert(const gt_score_table *score_table, const gt_space *space, size_t parameter,
                     line *lines) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_line, is_same_line);
    size_t n_trials = 0;
    size_t n_repeats = 0;
    for (size_t i = 0; i < score_table->trials->len; i++) {
        lines[i] = (line){score_table->trials->pdata[i], parameter};
        if (!varies(lines[i].trial, space, parameter))
            continue;
        const line *first = g_hash_table_lookup(firsts, &lines[i]);
        if (!first)
            g_hash_table_add(firsts, &lines[i]);
        else if (!score_alike(score_table, first->trial, lines[i].trial))
            return false;
        n_trials++;
        n_repeats += first != NULL;
    }
    return n_repeats > 0 && 3 * n_repeats >= n_trials;
}

/* The axes of a default grid are not the user's to answer for. */
static bool warn_of_inert_parameters(const gt_analysis *analysis, const gt_score_table *score_table,
                                     const gt_space *space, gt_notes *notes, GError **error) {
    if (space->default_grid)
        return true;
    g_autofree line *lines = GT_NEW(line, score_table->trials->len, error);
    if (!lines)
        return false;
    for (size_t i = 0; gt_space_searched(space, i) != GT_NONE; i++) {
        size_t parameter = gt_space_searched(space, i);
        if (!gt_space_is_given(space, parameter) || !is_inert(score_table, space, parameter, lines))
            continue;
        g_autofree char *name = parameter_name(analysis, space, parameter);
        gt_warn(notes, "no_effect",
                "Changing %s changed no score; give it one value, or values that lie further "
                "apart.",
                name);
    }
    return true;
}

/* How much worse the best trial is that has another value of the parameter. */
static double lead_on_axis(const gt_analysis *analysis, const gt_score_table *score_table,
                           const gt_trial *top, size_t parameter) {
    for (size_t i = 0; i < score_table->trials->len && analysis->ranked[i]->status == GT_OK; i++) {
        const gt_trial *other = analysis->ranked[i];
        if (varies(other, top->space, parameter) &&
            !gt_value_equal(other->values[parameter], top->values[parameter]))
            return gt_score_table_ties(score_table, other->scores[0], top->scores[0])
                       ? 0
                       : fabs(other->scores[0] - top->scores[0]);
    }
    return INFINITY;
}

/* An edge matters only where the score still improves toward it. Nobody chose a default grid's
 * edges, so there the gain must stand out from the noise. */
static void warn_of_edges(const gt_analysis *analysis, const gt_score_table *score_table,
                          gt_notes *notes) {
    const gt_trial *top = analysis->ranked[0];
    const gt_space *space = top->space;
    for (size_t i = 0; gt_space_searched(space, i) != GT_NONE; i++) {
        size_t parameter = gt_space_searched(space, i);
        bool is_default = space->default_grid || !gt_space_is_given(space, parameter);
        double noise = is_default ? fmax(top->se[0], 0) : 0;
        gt_boundary edge = gt_trial_boundary(score_table, top, parameter);
        if (!edge.side || edge.n_tried < MIN_FOR_AN_EDGE ||
            lead_on_axis(analysis, score_table, top, parameter) <= noise)
            continue;
        g_autofree char *name = parameter_name(analysis, space, parameter);
        gt_number_text value = gt_number_label(top->values[parameter].number);
        gt_warn(notes, "edge",
                "The best %s, %s, is the %s that was tried; add %s values, or use --refine.", name,
                value.text, edge.side < 0 ? "lowest" : "highest",
                edge.side < 0 ? "lower" : "higher");
    }
}

bool gt_add_warnings(const gt_analysis *analysis, const gt_analysis_input *input, gt_notes *notes,
                     GError **error) {
    const gt_score_table *score_table = input->score_table;
    if (input->store) {
        if (!warn_of_leaks(input, notes, error))
            return false;
        warn_of_baseline(analysis, input, notes);
        warn_of_single_class(input, notes);
    }
    warn_of_convergence(score_table, input->best, notes);
    if (is_from_auto(input->best))
        return true;
    warn_of_edges(analysis, score_table, notes);
    for (size_t i = 0; i < analysis->n_comparisons; i++)
        if (!warn_of_inert_parameters(analysis, score_table, analysis->comparisons[i].trial->space,
                                      notes, error))
            return false;
    return true;
}
