#include "report/html/html.h"

#include "data/table/text.h"
#include "options/options.h"
#include "report/content/effects.h"
#include "report/content/trials.h"
#include "report/document/escape.h"
#include "report/html/figures.h"
#include "report/html/headline.h"
#include "report/html/style.h"
#include "report/text/citations.h"
#include "report/text/ensemble.h"
#include "report/text/result.h"

#include <string.h>

enum {
    COMMAND_WIDTH = 90,
    MAX_CANDIDATES_SHOWN = 12,
    MAX_FAILURES_SHOWN = 50
};

static void write_head(gt_document *document, const gt_result *result) {
    gt_document_raw(document,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" "
                    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                    "<title>gridtune: ");
    gt_document_text(document,
                     result->source ? result->source : result->learners[0].info->table.name);
    gt_document_raw(document, "</title>\n");
    gt_html_style(document);
    gt_document_raw(document, "</head>\n<body>\n<main>\n");
}

static void write_warnings(gt_document *document, const gt_notes *notes) {
    const gridtune_warning *warning = NULL;
    for (size_t i = 0; (warning = gt_note_at(notes->warnings, i)); i++) {
        if (i == 0)
            gt_document_heading(document, "Warnings");
        gt_document_paragraph(document, "%s", warning->message);
    }
}

/* Ends one section and starts the next. The style sheet hides any that stays empty. */
static void next_section(gt_document *document, const char *kind) {
    gt_document_block(document);
    gt_document_raw(document, "</section>\n<section class=\"%s\">", kind);
}

/* A report is never lost for want of its effects. */
static void write_effects(gt_document *document, const gt_result *result, const gt_job *job) {
    if (!result->model || !gt_has_effects(result->model))
        return;
    g_autoptr(GError) failure = NULL;
    g_autoptr(gt_effects) effects =
        gt_effects_of_result(result, job ? job->options : NULL, &failure);
    gt_document_heading(document, "What drives the predictions");
    if (effects)
        gt_figure_effects(document, effects);
    else if (failure->code == GRIDTUNE_CANCELLED)
        gt_document_paragraph(document,
                              "There was no time left to measure this; \"gridtune explain "
                              "--effects\" does it for the saved model.");
    else
        gt_document_paragraph(document, "This could not be measured: %s", failure->message);
}

/* One word for each NAME=VALUES, unless a blank stands inside one. */
static void add_values(GPtrArray *words, const char *values) {
    g_auto(GStrv) parts = g_strsplit(values, " ", -1);
    for (char **part = parts; *part; part++) {
        if (!strchr(*part, '=')) {
            g_ptr_array_add(words, g_strdup(values));
            return;
        }
    }
    for (char **part = parts; *part; part++)
        g_ptr_array_add(words, g_strdup(*part));
}

static void add_arguments(GPtrArray *words, const gt_result *result, const gt_job *job) {
    /* Values that a program or an earlier run gave have no spelling here, but the folder has them.
     */
    const gt_grid *own = job->options->own_grid;
    if (own && own->crossed->len + own->rows->len > 0) {
        g_ptr_array_add(words, g_strdup("--from"));
        g_ptr_array_add(words, g_strdup(job->options->out));
        return;
    }
    bool piped = g_strcmp0(result->source, "standard input") == 0;
    g_ptr_array_add(words, g_strdup(job->models));
    if (result->source)
        g_ptr_array_add(
            words, piped ? g_strdup("-")
                         : g_strconcat(*result->source == '-' ? "./" : "", result->source, NULL));
    if (job->formula)
        g_ptr_array_add(words, g_strdup(job->formula));
    if (job->values && strchr(job->values, '='))
        add_values(words, job->values);
    gt_options_to_words(job->options, words);
}

static void write_command(gt_document *document, const gt_result *result, const gt_job *job) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    add_arguments(words, result, job);
    g_autoptr(GString) line = g_string_new("gridtune search");
    for (size_t i = 0, start = 0; i < words->len; i++) {
        if (line->len - start + strlen(words->pdata[i]) > COMMAND_WIDTH) {
            g_string_append(line, " \\\n   ");
            start = line->len;
        }
        g_string_append_c(line, ' ');
        gt_append_shell_word(line, words->pdata[i]);
    }
    gt_document_heading(document, "To repeat this run");
    gt_document_verbatim(document, line->str);
}

static void write_citations(gt_document *document, const gt_result *result) {
    g_autofree const gt_plugin_info **infos = g_new(const gt_plugin_info *, result->n_learners);
    for (size_t i = 0; i < result->n_learners; i++)
        infos[i] = result->learners[i].info;
    gt_document_raw(document, "<details><summary>What to cite</summary>\n");
    gt_report_citations(document, infos, result->n_learners);
    gt_document_raw(document, "</details>\n");
}

static bool join_held_out(const gt_result *result, gt_joined **joined, GError **error) {
    if (!result->best || !result->held_out)
        return true;
    *joined = gt_join_splits(result->splits, result->held_out, error);
    if (!*joined)
        return false;
    if ((*joined)->rows.n_rows == 0)
        g_clear_pointer(joined, g_free);
    return true;
}

bool gt_report_html(gt_document *document, const gt_result *result, const gt_job *job,
                    GError **error) {
    g_autofree gt_joined *joined = NULL;
    if (!join_held_out(result, &joined, error))
        return false;
    document->markup = GT_HTML;
    write_head(document, result);
    gt_html_headline(document, result, joined);
    gt_document_raw(document, "<section class=\"warnings\">");
    write_warnings(document, &result->notes);
    next_section(document, "effects");
    write_effects(document, result, job);
    next_section(document, "time");
    gt_figure_time(document, result, joined);
    next_section(document, "predictions");
    if (!gt_figure_held_out(document, result, joined, error))
        return false;
    gt_document_block(document);
    gt_document_raw(document, "</section>\n%s<section class=\"members\">",
                    joined ? "<h2 class=\"part\">How the model was chosen</h2>\n" : "");
    gt_report_ensemble(document, result);
    next_section(document, "candidates");
    gt_report_comparisons(document, result);
    gt_report_leaderboard(document, result, MAX_CANDIDATES_SHOWN);
    next_section(document, "scores");
    /* The candidates of auto differ in many parameters at once, so profiles would mislead. */
    if (!result->is_auto)
        gt_figure_scores(document, result);
    next_section(document, "model");
    if (!gt_result_is_blended(result))
        gt_report_final_model(document, result);
    next_section(document, "failures");
    gt_report_failures(document, result, MAX_FAILURES_SHOWN);
    next_section(document, "command");
    gt_document_heading(document, "The search");
    gt_report_search(document, result);
    if (job)
        write_command(document, result, job);
    next_section(document, "citations");
    write_citations(document, result);
    gt_document_raw(document,
                    "</section>\n<footer>gridtune " GT_VERSION ", in %.2f seconds</footer>\n"
                    "</main>\n</body>\n</html>\n",
                    result->seconds);
    return true;
}

bool gt_report_html_figures(gt_document *document, const gt_result *result, GError **error) {
    g_autofree gt_joined *joined = NULL;
    if (!join_held_out(result, &joined, error))
        return false;
    document->markup = GT_HTML;
    write_head(document, result);
    gt_document_raw(document, "<section class=\"scores\">");
    gt_figure_scores(document, result);
    next_section(document, "predictions");
    if (!gt_figure_held_out(document, result, joined, error))
        return false;
    gt_document_block(document);
    gt_document_raw(document, "</section>\n</main>\n</body>\n</html>\n");
    return true;
}
