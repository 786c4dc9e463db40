#include "report/text/result.h"

#include "report/content/labels.h"
#include "report/content/trials.h"
#include "report/document/text_table.h"
#include "report/text/chart.h"
#include "report/text/ensemble.h"
#include "report/text/facts.h"
#include "report/text/summary.h"

#include <math.h>
#include <string.h>

enum {
    ROWS_ON_A_TERMINAL = 12,
    FAILURES_ON_A_TERMINAL = 5,
    SUMMARY_LINES_ON_A_TERMINAL = 24,
    SUMMARY_LINES_ON_A_PAGE = 1000
};

/* ---- What was searched ---- */

/* The columns that the predictors became: one count, or each model's if they differ. */
static void append_columns(GString *text, const gt_result *result) {
    bool agree = true;
    for (size_t i = 1; i < result->n_learners; i++)
        agree &= result->learners[i].shape.n_columns == result->learners[0].shape.n_columns;
    for (size_t i = 0; i < (agree ? 1 : result->n_learners); i++) {
        size_t count = result->learners[i].shape.n_columns;
        g_string_append_printf(text, "%s%zu", i ? ", " : " as ", count);
        if (i == 0)
            g_string_append_printf(text, " column%s", gt_plural(count));
        if (!agree)
            g_string_append_printf(text, " for %s", result->learners[i].info->table.name);
    }
}

static void report_data(gt_document *document, const gt_result *result) {
    g_autoptr(GString) predictors = g_string_new(NULL);
    /* A model that holds its own data does not say what its predictors are. */
    bool has_own_data = result->n_learners == 1 && result->learners[0].shape.n_columns == 0;
    if (result->predictions && !has_own_data) {
        size_t count = result->frame->design->n_variables;
        g_string_printf(predictors, ", %zu predictor%s", count, gt_plural(count));
        if (!result->is_auto)
            append_columns(predictors, result);
    }
    gt_document_fact(document, "Data", "%s: %zu row%s%s", result->source, result->n_rows,
                     gt_plural(result->n_rows), predictors->str);
}

static void append_values(GString *list, const char *separator, const gt_space *space,
                          size_t parameter) {
    g_autofree char *values = gt_space_describe(space, parameter);
    if (*values)
        g_string_append_printf(list, "%s%s=%s", list->len ? separator : "",
                               space->schema->parameters[parameter].name, values);
}

static void report_space(gt_document *document, const gt_result *result, const gt_space *space) {
    const char *model = space->schema->table->name;
    g_autoptr(GString) searched = g_string_new(NULL);
    g_autoptr(GString) fixed = g_string_new(NULL);
    size_t parameter = 0;
    for (size_t i = 0; (parameter = gt_space_searched(space, i)) != GT_NONE; i++)
        append_values(searched, "; ", space, parameter);
    for (size_t i = 0; i < space->schema->n_parameters; i++)
        if (gt_is_fixed(result, space, i))
            append_values(fixed, " ", space, i);
    gt_document_fact(document, "Searched", "%s%s: %s", model,
                     space->default_grid && searched->len ? ", default grid" : "",
                     searched->len ? searched->str : "one candidate");
    if (fixed->len)
        gt_document_fact(document, "Fixed", "%s", fixed->str);
}

/* Each model that was tried, with its number of candidates. */
static void report_portfolio(gt_document *document, const gt_result *result) {
    const GPtrArray *trials = result->score_table->trials;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t m = 0; m < result->n_learners; m++) {
        size_t count = 0;
        for (size_t i = 0; i < trials->len; i++)
            count += ((const gt_trial *)trials->pdata[i])->space == result->learners[m].space;
        if (count > 0)
            g_string_append_printf(list, "%s%s (%zu)", list->len ? ", " : "",
                                   result->learners[m].info->table.name, count);
    }
    gt_document_fact(document, "Searched", "auto: %s", list->len ? list->str : "nothing");
}

static void report_fits(gt_document *document, const gt_result *result) {
    size_t counts[GT_SKIPPED + 1] = {0};
    const GPtrArray *trials = result->score_table->trials;
    for (size_t i = 0; i < trials->len; i++)
        counts[((const gt_trial *)trials->pdata[i])->status]++;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%zu run", result->n_run);
    if (result->n_resumed)
        g_string_append_printf(text, " and %zu resumed", result->n_resumed);
    g_string_append_printf(text, ", for %u candidate%s", trials->len, gt_plural(trials->len));
    if (result->strategy != GT_STRATEGY_GRID)
        g_string_append_printf(text, gt_spelled(" from --strategy %s"),
                               gt_strategy_names[result->strategy]);
    for (gt_status status = GT_FAILED; status <= GT_SKIPPED; status++)
        if (counts[status])
            g_string_append_printf(text, "; %zu %s", counts[status],
                                   status == GT_TIMEOUT ? "timed out" : gt_status_name(status));
    if (result->cancelled || result->out_of_time)
        g_string_append(text, result->cancelled ? " (interrupted)" : " (out of time)");
    gt_document_fact(document, result->splits ? "Fits" : "Runs", "%s", text->str);
}

void gt_report_search(gt_document *document, const gt_result *result) {
    if (result->source)
        report_data(document, result);
    if (result->frame)
        gt_report_design(document, result->frame->design);
    if (result->splits)
        gt_document_fact(document, "Splits", "%s, seed %" G_GUINT64_FORMAT,
                         result->splits->description, result->seed);
    if (!result->predictions)
        gt_document_fact(document, "Goal", "the %s %s",
                         result->metrics->items[0]->higher_is_better ? "highest" : "lowest",
                         result->metrics->items[0]->name);
    if (result->is_auto)
        report_portfolio(document, result);
    for (size_t i = 0; !result->is_auto && i < result->n_learners; i++)
        report_space(document, result, result->learners[i].space);
    report_fits(document, result);
    gt_report_remarks(document, &result->notes);
}

/* ---- The leaderboard ---- */

static bool is_winner(const gt_result *result, const gt_trial *trial) {
    return result->best && trial->index == result->best->index;
}

static double typical_score(const gt_result *result, size_t metric) {
    return result->best ? result->best->scores[metric] : (double)NAN;
}

static char *label_of(const gt_trial *trial, size_t parameter) {
    if (!gt_candidate_is_active(trial->space, trial->values, parameter))
        return g_strdup("-");
    return gt_value_label(trial->space->schema, parameter, trial->values[parameter]);
}

/* "auto" has no line that says what was fixed, so its tables give all the values that it chose. */
static void add_values(gt_text_table *table, const gt_result *result, const gt_trial *trial) {
    if (result->is_auto) {
        g_autofree char *values = gt_candidate_format(trial->space, trial->values);
        gt_text_table_cell(table, "%s", values);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    size_t parameter = 0;
    for (size_t i = 0; (parameter = gt_space_searched(trial->space, i)) != GT_NONE; i++) {
        g_autofree char *label = label_of(trial, parameter);
        if (gt_candidate_is_active(trial->space, trial->values, parameter))
            g_string_append_printf(text, "%s%s=%s", text->len ? " " : "",
                                   trial->space->schema->parameters[parameter].name, label);
    }
    gt_text_table_cell(table, "%s", text->str);
}

static void add_parameter_columns(gt_text_table *table, const gt_result *result) {
    if (result->n_learners > 1) {
        gt_text_table_column(table, GT_LEFT, "model");
        gt_text_table_column(table, GT_LEFT, "parameters");
        return;
    }
    const gt_space *space = result->learners[0].space;
    size_t parameter = 0;
    for (size_t i = 0; (parameter = gt_space_searched(space, i)) != GT_NONE; i++)
        gt_text_table_column(table, GT_LEFT, space->schema->parameters[parameter].name);
}

static void add_parameter_cells(gt_text_table *table, const gt_result *result,
                                const gt_trial *trial) {
    if (result->n_learners > 1) {
        gt_text_table_cell(table, "%s", gt_trial_model(trial));
        add_values(table, result, trial);
        return;
    }
    size_t parameter = 0;
    for (size_t i = 0; (parameter = gt_space_searched(trial->space, i)) != GT_NONE; i++) {
        g_autofree char *label = label_of(trial, parameter);
        gt_text_table_cell(table, "%s", label);
    }
}

static void add_trial(gt_text_table *table, const gt_result *result, size_t rank) {
    const gt_trial *trial = result->analysis.ranked[rank];
    if (is_winner(result, trial))
        table->marked = table->cells->len / table->aligns->len;
    if (trial->status == GT_OK)
        gt_text_table_cell(table, "%zu", rank + 1);
    else
        gt_text_table_cell(table, "-");
    for (size_t i = 0; i < result->metrics->count; i++) {
        double typical = typical_score(result, i);
        gt_text_table_cell(table, "%s", GT_SCORE(trial->scores[i], typical));
        if (i == 0 && gt_has_standard_errors(result))
            gt_text_table_cell(table, "%s", GT_SCORE(trial->se[0], typical));
    }
    add_parameter_cells(table, result, trial);
    if (trial->status != GT_OK)
        gt_text_table_cell(table, "%s after %zu %s%s",
                           trial->status == GT_SKIPPED ? "stopped" : "dropped", trial->n_scored,
                           gt_split_word(result), gt_plural(trial->n_scored));
    else if (is_winner(result, trial))
        gt_text_table_cell(table, "best%s", trial->converged ? "" : ", not converged");
    else
        gt_text_table_cell(table, "%s", trial->converged ? "" : "not converged");
}

void gt_report_leaderboard(gt_document *document, const gt_result *result, size_t max_rows) {
    size_t n_trials = result->score_table->trials->len;
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_RIGHT, "rank");
    for (size_t i = 0; i < result->metrics->count; i++) {
        g_autofree char *label = gt_result_metric_label(result, i);
        gt_text_table_column(&table, GT_RIGHT, label);
        if (i == 0 && gt_has_standard_errors(result))
            gt_text_table_column(&table, GT_RIGHT, "se");
    }
    add_parameter_columns(&table, result);
    gt_text_table_column(&table, GT_LEFT, "");
    size_t n_shown = 0;
    for (size_t rank = 0; rank < n_trials; rank++) {
        const gt_trial *trial = result->analysis.ranked[rank];
        if (gt_trial_has_scores(trial) && (n_shown < max_rows || is_winner(result, trial))) {
            add_trial(&table, result, rank);
            n_shown++;
        }
    }
    if (n_shown == 0)
        return;
    if (n_shown < n_trials)
        gt_document_heading(document, "The best %zu of %zu candidates", n_shown, n_trials);
    else
        gt_document_heading(document, "Candidates");
    gt_document_table(document, &table);
}

void gt_report_comparisons(gt_document *document, const gt_result *result) {
    if (result->n_learners < 2 || result->analysis.n_comparisons == 0)
        return;
    double typical = typical_score(result, 0);
    g_auto(gt_text_table) table = {0};
    g_autofree char *metric = gt_result_metric_label(result, 0);
    gt_text_table_column(&table, GT_LEFT, "model");
    gt_text_table_column(&table, GT_RIGHT, metric);
    gt_text_table_column(&table, GT_RIGHT, "difference");
    gt_text_table_column(&table, GT_RIGHT, "se");
    gt_text_table_column(&table, GT_LEFT, "parameters");
    for (size_t i = 0; i < result->analysis.n_comparisons; i++) {
        const gt_model_comparison *comparison = &result->analysis.comparisons[i];
        bool wins = is_winner(result, comparison->trial);
        gt_text_table_cell(&table, "%s", gt_trial_model(comparison->trial));
        gt_text_table_cell(&table, "%s", GT_SCORE(comparison->trial->scores[0], typical));
        gt_text_table_cell(&table, "%s%s", comparison->difference > 0 ? "+" : "",
                           wins ? "-" : GT_SCORE(comparison->difference, typical));
        gt_text_table_cell(&table, "%s", wins ? "-" : GT_SCORE(comparison->se, typical));
        add_values(&table, result, comparison->trial);
    }
    gt_document_heading(document, "Each model's best, paired with the winner split by split");
    gt_document_table(document, &table);
}

/* Candidates that failed for one reason. */
typedef struct failures {
    const gt_trial *first;
    size_t n_more;
} failures;

static void report_failure(gt_document *document, const gt_result *result, failures alike) {
    const gt_trial *trial = alike.first;
    g_autofree char *candidate = gt_candidate_format_with_model(trial->space, trial->values);
    g_autofree char *more =
        alike.n_more ? g_strdup_printf(" (and %zu more alike)", alike.n_more) : g_strdup("");
    gt_document_fact(document, gt_status_name(trial->status), "%s, on %zu of %zu %s%s%s: %s",
                     candidate, trial->n_failed, result->score_table->n_splits,
                     gt_split_word(result), gt_plural(result->score_table->n_splits), more,
                     trial->reason ? trial->reason : "no reason was given");
}

void gt_report_failures(gt_document *document, const gt_result *result, size_t max_rows) {
    g_autofree failures *reasons = g_new0(failures, max_rows + 1);
    size_t n_reasons = 0;
    for (size_t i = 0; i < result->score_table->trials->len; i++) {
        const gt_trial *trial = result->score_table->trials->pdata[i];
        if (!gt_trial_has_failed(trial))
            continue;
        size_t r = 0;
        while (r < n_reasons && g_strcmp0(reasons[r].first->reason, trial->reason) != 0)
            r++;
        if (r == n_reasons && r < max_rows)
            reasons[n_reasons++].first = trial;
        else
            reasons[r].n_more++;
    }
    if (n_reasons > 0)
        gt_document_heading(document, "Failed %s", result->splits ? "fits" : "runs");
    for (size_t r = 0; r < n_reasons; r++)
        report_failure(document, result, reasons[r]);
    if (reasons[max_rows].n_more > 0)
        gt_document_fact(document, "", "and %zu more; --json and results.csv list them all",
                         reasons[max_rows].n_more);
}

/* ---- The answer ---- */

static void report_figure(gt_document *document, const gt_result *result, const char *label,
                          double score, const char *format, ...) G_GNUC_PRINTF(5, 6);
static void report_figure(gt_document *document, const gt_result *result, const char *label,
                          double score, const char *format, ...) {
    GT_FORMATTED(remark, format);
    g_autofree char *metric = gt_result_metric_label(result, 0);
    gt_document_figure(document, label, metric,
                       isnan(score) ? "n/a" : GT_SCORE(score, typical_score(result, 0)), remark);
}

static void report_trial(gt_document *document, const gt_result *result, const char *label,
                         const gt_trial *trial, size_t n_splits, const char *ending) {
    g_autoptr(GString) remark = g_string_new(NULL);
    if (!isnan(trial->se[0]))
        g_string_printf(remark, "se %s, ", GT_SCORE(trial->se[0], typical_score(result, 0)));
    if (trial->n_scored < n_splits)
        g_string_append_printf(remark, "on only %zu of ", trial->n_scored);
    report_figure(document, result, label, trial->scores[0], "%s%zu %s%s%s", remark->str, n_splits,
                  gt_split_word(result), gt_plural(n_splits), ending);
}

static void report_test(gt_document *document, const gt_result *result) {
    g_autoptr(GString) others = g_string_new(NULL);
    for (size_t i = 1; i < result->metrics->count; i++) {
        double score = isfinite(result->test_scores[i]) ? result->test_scores[i] : (double)NAN;
        g_string_append_printf(others, "%s%s %s", i == 1 ? "; " : ", ",
                               result->metrics->items[i]->name, GT_SCORE(score, score));
    }
    report_figure(document, result, "Test", result->test_scores[0], "%zu row%s%s", result->n_test,
                  gt_plural(result->n_test), others->str);
}

static void report_ensemble_score(gt_document *document, const gt_result *result) {
    const gt_ensemble *ensemble = result->ensemble;
    const gt_cross_fit *other = ensemble->is_ruled_out ? &ensemble->blended : &ensemble->single;
    g_autofree char *ending = g_strdup_printf(
        ", cross-fitted; %s gets %s%s", ensemble->is_ruled_out ? "an ensemble" : "a single winner",
        GT_SCORE(gt_cross_fit_score(other), typical_score(result, 0)),
        ensemble->is_used || ensemble->is_ruled_out ? "" : ", and is kept");
    report_trial(document, result, ensemble->is_ruled_out ? "Single" : "Ensemble",
                 gt_result_scored(result), result->score_table->n_splits, ending);
}

static void report_winner_scores(gt_document *document, const gt_result *result) {
    const gt_analysis *analysis = &result->analysis;
    double typical = typical_score(result, 0);
    report_trial(document, result, result->splits ? "Held-out" : "Result", result->best,
                 result->score_table->n_splits,
                 result->select == GT_SELECT_ONE_SE
                     ? "; the simplest within one standard error of the top"
                     : "");
    if (!result->predictions)
        return;
    if (!isnan(analysis->corrected))
        report_figure(document, result, "Corrected", analysis->corrected,
                      "for selection; 95%% interval %s to %s", GT_SCORE(analysis->low, typical),
                      GT_SCORE(analysis->high, typical));
    else if (analysis->uncorrected && document->markup != GT_HTML)
        report_figure(document, result, "Corrected", NAN, "left out: %s", analysis->uncorrected);
}

void gt_report_estimates(gt_document *document, const gt_result *result) {
    const gt_analysis *analysis = &result->analysis;
    if (!gt_result_is_blended(result))
        report_winner_scores(document, result);
    if (!result->predictions)
        return;
    if (result->ensemble)
        report_ensemble_score(document, result);
    const gt_trial *outer = gt_outer_trial(result);
    if (outer && gt_trial_has_scores(outer))
        report_trial(document, result, "Nested", outer, result->outer->n_splits,
                     ", each with a search of its own");
    if (result->n_test > 0 && result->test_scores)
        report_test(document, result);
    report_figure(document, result, "Baseline", analysis->baseline, "always guessing the %s",
                  gt_baseline_name(result->metrics->items[0], result->frame->design));
}

void gt_report_final_model(gt_document *document, const gt_result *result) {
    if (!result->model)
        return;
    if (result->model->n_members == 0)
        gt_document_heading(document, "The best model, fitted on %zu rows", result->model->n_rows);
    gt_report_fit(document, result->model,
                  document->markup == GT_HTML ? SUMMARY_LINES_ON_A_PAGE
                                              : SUMMARY_LINES_ON_A_TERMINAL);
}

void gt_report_result(gt_document *document, const gt_result *result) {
    gt_report_search(document, result);
    gt_report_leaderboard(document, result, ROWS_ON_A_TERMINAL);
    gt_report_comparisons(document, result);
    if (!result->is_auto)
        gt_chart_scores(document, result);
    gt_report_failures(document, result, FAILURES_ON_A_TERMINAL);
    gt_report_ensemble(document, result);
    gt_report_final_model(document, result);
    if (!result->best)
        return;
    g_autofree char *values = gt_candidate_format(result->best->space, result->best->values);
    /* The winner comes last, so that it is still on the screen when the output ends. */
    if (gt_result_is_blended(result))
        gt_document_heading(document, "Best: an ensemble of %zu model%s",
                            result->ensemble->blend.n_members,
                            gt_plural(result->ensemble->blend.n_members));
    else
        gt_document_heading(document, "Best%s: %s%s%s", result->cancelled ? " so far" : "",
                            gt_trial_model(result->best), *values ? " " : "", values);
    gt_report_estimates(document, result);
}
