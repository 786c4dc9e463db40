#include "report/html/html.h"

#include "data/table/text.h"
#include "options/options.h"
#include "report/content/trials.h"
#include "report/document/escape.h"
#include "report/html/figures.h"
#include "report/text/citations.h"
#include "report/text/result.h"

#include <string.h>

enum {
    COMMAND_WIDTH = 90,
    MAX_CANDIDATES_SHOWN = 12,
    MAX_FAILURES_SHOWN = 50
};

static const char base_style[] =
    ":root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#1b2330;--soft:#5d6879;"
    "--line:#e1e5eb;--accent:#21718e;--best:#13795b;--tint:#e6f4ee;--amber:#b26a00;"
    "--glow:#fff6e5}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#12161d;--card:#1b212b;--ink:#e5e9f0;"
    "--soft:#97a3b4;--line:#2d3644;--accent:#5cb6d6;--best:#5ed3a7;--tint:#17342c;"
    "--amber:#f0b35a;--glow:#33291a}}\n"
    "*{box-sizing:border-box}\n"
    "body{margin:0;background:var(--page);color:var(--ink);overflow-wrap:anywhere;"
    "font:15px/1.5 system-ui,-apple-system,'Segoe UI',Roboto,sans-serif;"
    "font-variant-numeric:tabular-nums}\n"
    "main{max-width:1080px;margin:auto;padding:32px 20px}\n"
    "section{background:var(--card);border:1px solid var(--line);border-radius:10px;"
    "padding:20px 24px;margin:16px 0}\n"
    "section:empty{display:none}\n"
    "h1{font-size:30px;line-height:1.35;margin:4px 0 20px}\n"
    "h1 code{display:inline-block;font-size:17px;font-weight:500;vertical-align:middle;"
    "padding:3px 10px;border-radius:6px;background:var(--tint);color:var(--best)}\n"
    "h2{font-size:17px;margin:24px 0 10px}\nh2:first-child{margin-top:0}\n"
    "p{margin:8px 0}\n"
    "header>p,footer,dt,th,figcaption,small{color:var(--soft)}\n"
    "footer{text-align:center;font-size:13px}\n"
    "code,pre{font-family:ui-monospace,Menlo,Consolas,monospace}\n"
    "pre{font-size:13px;margin:12px 0 0;padding:12px 14px;border-radius:6px;"
    "background:var(--page);overflow:auto;max-height:26em}\n"
    ".command pre{white-space:pre-wrap;user-select:all}\n"
    "dl{display:grid;grid-template-columns:max-content 1fr;gap:4px 12px;margin:0}\ndd{margin:0}\n"
    ".warnings{background:var(--glow);border-color:var(--amber)}\n"
    ".warnings h2{color:var(--amber)}\n";

static const char parts_style[] =
    ".tiles{display:flex;flex-wrap:wrap;gap:12px}\n.tile small{display:block}\n"
    ".tile{flex:1 1 150px;background:var(--card);border:1px solid var(--line);border-radius:10px;"
    "padding:14px 18px}\n"
    ".tile b{display:block;font-size:28px;line-height:1.3}\n"
    ".tile:first-child b{color:var(--best)}\n"
    ".scroll{overflow-x:auto}\n"
    "table{border-collapse:collapse;width:100%;font-size:14px}\n"
    "th,td{padding:5px 12px;text-align:left;white-space:nowrap;"
    "border-bottom:1px solid var(--line)}\n"
    "th{font-weight:500}\ntr:last-child td{border:0}\n.number{text-align:right}\n"
    ".candidates td:last-child{width:100%}\n.candidates .number+.text{padding-left:2.5em}\n"
    ".marked{background:var(--tint);color:var(--best);font-weight:600}\n"
    ".figures{display:flex;flex-wrap:wrap;gap:16px 24px}\n"
    "figure{margin:0;flex:1 1 240px;min-width:0;max-width:500px}\n"
    "figure.wide{flex:0 1 auto;max-width:100%}\n"
    "figcaption{font-size:13px;margin-bottom:6px}\n"
    "svg{display:block}\n.plot{width:100%;max-width:420px}\n"
    ".heat{width:calc(var(--natural)*1.1);min-width:calc(var(--natural)*.7);max-width:100%}\n"
    "svg text{font-size:11px;fill:var(--soft)}\n"
    "svg .light{fill:#fff}\nsvg .dark{fill:#10151c}\n"
    ".rule{stroke:var(--line)}\n.guide{stroke:var(--soft);stroke-dasharray:4 4}\n"
    ".line{fill:none;stroke:var(--accent);stroke-width:2;stroke-linejoin:round}\n"
    ".faint{stroke-width:1.2;opacity:.6}\n.series{stroke:currentColor;stroke-width:1.5}\n"
    ".legend{flex-basis:100%;font-size:13px}\n.legend span{margin-right:1.2em}\n"
    ".c0{color:#3b82c4}.c1{color:#e8832a}.c2{color:#2fa162}.c3{color:#d9484f}.c4{color:#9467bd}"
    ".c5{color:#a0704f}.c6{color:#de72b8}.c7{color:#858d99}.c8{color:#b0ad1f}.c9{color:#1fb4c4}\n"
    ".dot,.bar rect{fill:var(--accent)}\n.cloud{fill:var(--accent);opacity:.35}\n"
    ".winner{fill:var(--best);stroke:var(--card);stroke-width:1.5}\n"
    ".ring{fill:none;stroke:var(--ink);stroke-width:2}\n"
    ".bar{display:grid;grid-template-columns:minmax(0,2fr) minmax(0,4fr) 5em;gap:12px;"
    "align-items:center;font-size:14px}\n"
    ".bar span:first-child{text-align:right}\n.bar svg{width:100%}\n"
    "@media(max-width:560px){main{padding:16px 10px}section{padding:16px 14px}"
    "h1{font-size:24px}h1 code{font-size:14px}.tile{padding:10px 14px}.tile b{font-size:22px}"
    "th,td{padding:5px 7px}.candidates .number+.text{padding-left:1em}"
    ".bar{grid-template-columns:minmax(0,3fr) minmax(0,2fr) 4em}}\n";

static void write_head(gt_document *document, const gt_result *result) {
    gt_document_raw(document,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" "
                    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                    "<title>gridtune: ");
    gt_document_text(document,
                     result->source ? result->source : result->learners[0].info->table.name);
    gt_document_raw(document, "</title>\n<style>\n%s%s</style>\n</head>\n<body>\n<main>\n",
                    base_style, parts_style);
}

static void write_winner(gt_document *document, const gt_result *result) {
    gt_document_raw(document, "<header>\n");
    g_autoptr(GString) subject = g_string_new(NULL);
    if (result->frame)
        g_string_printf(subject, " for %s in %s", result->frame->design->response, result->source);
    gt_document_paragraph(document, "Best%s of %u candidate%s%s",
                          result->cancelled ? " so far" : "", result->score_table->trials->len,
                          gt_plural(result->score_table->trials->len), subject->str);
    if (!result->best) {
        gt_document_raw(document, "<h1>No candidate succeeded</h1>\n</header>\n");
        return;
    }
    gt_document_raw(document, "<h1>");
    gt_document_text(document, gt_trial_model(result->best));
    g_auto(GStrv) values = g_strsplit(result->best_params, " ", -1);
    for (char **value = values; *value; value++) {
        gt_document_raw(document, " <code>");
        gt_document_text(document, *value);
        gt_document_raw(document, "</code>");
    }
    gt_document_raw(document, "</h1>\n<div class=\"tiles\">\n");
    gt_report_estimates(document, result);
    gt_document_raw(document, "</div>\n</header>\n");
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
    gt_report_citations(document, infos, result->n_learners);
}

bool gt_report_html(gt_document *document, const gt_result *result, const gt_job *job,
                    GError **error) {
    document->markup = GT_HTML;
    write_head(document, result);
    write_winner(document, result);
    gt_document_raw(document, "<section class=\"warnings\">");
    write_warnings(document, &result->notes);
    next_section(document, "scores");
    gt_figure_scores(document, result);
    next_section(document, "candidates");
    gt_report_leaderboard(document, result, MAX_CANDIDATES_SHOWN);
    gt_report_comparisons(document, result);
    next_section(document, "predictions");
    if (!gt_figure_held_out(document, result, error))
        return false;
    next_section(document, "model");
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
    document->markup = GT_HTML;
    write_head(document, result);
    gt_document_raw(document, "<section class=\"scores\">");
    gt_figure_scores(document, result);
    next_section(document, "predictions");
    if (!gt_figure_held_out(document, result, error))
        return false;
    gt_document_block(document);
    gt_document_raw(document, "</section>\n</main>\n</body>\n</html>\n");
    return true;
}
