#include "report/text/runs.h"

#include "report/content/labels.h"
#include "report/document/escape.h"
#include "report/document/text_table.h"

enum {
    ROWS_SHOWN = 12
};

static void add_score(gt_text_table *table, const json_t *object, const char *name,
                      double typical) {
    gt_text_table_cell(table, "%s", GT_SCORE(gt_member_number(object, name), typical));
}

static char *metric_label(const char *name, const char *scale) {
    return gt_metric_label(name, &(gt_design){.response_scale = scale});
}

/* ---- A run whose output was not kept ---- */

static void report_searched(gt_document *document, const json_t *model) {
    g_autoptr(GString) list = g_string_new(NULL);
    const char *name = NULL;
    json_t *values = NULL;
    json_object_foreach(json_object_get(model, "searched"), name, values) {
        g_autofree char *text = gt_stored_value_format(values);
        g_string_append_printf(list, "%s%s=%s", list->len ? "; " : "", name, text);
    }
    gt_document_fact(document, "Searched", "%s: %s", gt_member_shown(model, "model"),
                     list->len ? list->str : "one candidate");
}

static void report_request(gt_document *document, const json_t *result) {
    gt_document_fact(document, "Data", "%s: %.0f rows", gt_member_shown(result, "data"),
                     gt_member_number(result, "rows"));
    gt_document_fact(document, "Formula", "%s", gt_member_shown(result, "formula"));
    gt_document_fact(document, "Task", "%s (%s)", gt_member_shown(result, "task"),
                     gt_member_shown(result, "task_reason"));
    if (gt_member_text(result, "positive"))
        gt_document_fact(document, "Positive", "%s", gt_member_text(result, "positive"));
    gt_document_fact(document, "Splits", "%s, seed %" JSON_INTEGER_FORMAT,
                     gt_member_shown(json_object_get(result, "splits"), "description"),
                     json_integer_value(json_object_get(result, "seed")));
    const json_t *models = json_object_get(result, "models");
    for (size_t i = 0; i < json_array_size(models); i++)
        report_searched(document, json_array_get(models, i));
    const json_t *remarks = json_object_get(result, "remarks");
    for (size_t i = 0; i < json_array_size(remarks); i++)
        gt_document_fact(document, "Note", "%s",
                         gt_member_shown(json_array_get(remarks, i), "message"));
    gt_document_fact(document, "Note",
                     "this folder did not keep the search's output, so this is "
                     "the gist of its result.json");
}

static void report_ranking(gt_document *document, const gt_run *run, const char *metric) {
    double typical = gt_member_number(json_object_get(run->result, "best"), "score");
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_RIGHT, "rank");
    gt_text_table_column(&table, GT_RIGHT, metric);
    gt_text_table_column(&table, GT_RIGHT, "se");
    gt_text_table_column(&table, GT_LEFT, "model");
    gt_text_table_column(&table, GT_LEFT, "parameters");
    size_t rank = 0;
    for (const json_t *row = NULL; rank < ROWS_SHOWN && (row = gt_run_ranked(run, rank)); rank++) {
        g_autofree char *values = gt_run_describe_candidate(run, row);
        gt_text_table_cell(&table, "%zu", rank + 1);
        add_score(&table, row, "score", typical);
        add_score(&table, row, "se", typical);
        gt_text_table_cell(&table, "%s", gt_member_shown(row, "model"));
        gt_text_table_cell(&table, "%s", values);
    }
    if (rank == 0)
        return;
    gt_document_heading(document, "The best %zu of %zu candidates", rank,
                        json_array_size(json_object_get(run->result, "candidates")));
    gt_document_table(document, &table);
}

static void report_winner(gt_document *document, const gt_run *run, const char *metric) {
    static const struct {
        const char *member;
        const char *label;
    } estimates[] = {
        {"best", "Held-out"}, {"corrected", "Corrected"}, {"outer", "Nested"}, {"test", "Test"}};
    const json_t *best = json_object_get(run->result, "best");
    double typical = gt_member_number(best, "score");
    if (isnan(typical))
        return;
    g_autofree char *values = gt_run_describe_candidate(run, best);
    gt_document_heading(document, "Best: %s%s%s", gt_member_shown(best, "model"),
                        *values ? " " : "", values);
    for (size_t i = 0; i < G_N_ELEMENTS(estimates); i++) {
        double score = gt_member_number(json_object_get(run->result, estimates[i].member), "score");
        if (!isnan(score))
            gt_document_fact(document, estimates[i].label, "%s %s", metric,
                             GT_SCORE(score, typical));
    }
    gt_document_fact(document, "Baseline", "%s %s", metric,
                     GT_SCORE(gt_member_number(run->result, "baseline"), typical));
}

void gt_report_run(gt_document *document, const gt_run *run) {
    const json_t *lines = json_object_get(run->request, "output");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        g_autofree char *stored = gt_stored_value_format(json_array_get(lines, i));
        g_autofree char *line = gt_visible(stored, true);
        gt_document_raw(document, "%s\n", line);
    }
    if (json_array_size(lines) > 0)
        return;
    g_autofree char *metric = metric_label(gt_member_shown(run->result, "metric"),
                                           gt_member_text(run->result, "response_scale"));
    report_request(document, run->result);
    report_ranking(document, run, metric);
    report_winner(document, run, metric);
}

/* ---- Runs side by side ---- */

static bool any_has(const json_t *runs, const char *member) {
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (!isnan(gt_member_number(json_array_get(runs, i), member)))
            return true;
    return false;
}

static char *label_of(const json_t *run) {
    return metric_label(gt_member_shown(run, "metric"), gt_member_text(run, "scale"));
}

static void report_scores(gt_document *document, const json_t *runs, bool has_one_metric) {
    static const struct {
        const char *member;
        const char *title;
    } columns[] = {{"se", "se"},
                   {"difference", "difference"},
                   {"difference_se", "se"},
                   {"corrected", "corrected"},
                   {"test", "test"}};
    const json_t *first = json_array_get(runs, 0);
    g_autofree char *metric = label_of(first);
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_LEFT, "run");
    gt_text_table_column(&table, GT_RIGHT, has_one_metric ? metric : "score");
    for (size_t j = 0; j < G_N_ELEMENTS(columns); j++)
        if (any_has(runs, columns[j].member))
            gt_text_table_column(&table, GT_RIGHT, columns[j].title);
    gt_text_table_column(&table, GT_LEFT, "winner");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        double typical = gt_member_number(has_one_metric ? first : run, "score");
        g_autofree char *own = label_of(run);
        gt_text_table_cell(&table, "%s", gt_member_shown(run, "run"));
        gt_text_table_cell(&table, "%s%s%s", has_one_metric ? "" : own, has_one_metric ? "" : " ",
                           GT_SCORE(gt_member_number(run, "score"), typical));
        for (size_t j = 0; j < G_N_ELEMENTS(columns); j++) {
            double number = gt_member_number(run, columns[j].member);
            bool is_signed = g_str_equal(columns[j].member, "difference") && number > 0;
            if (any_has(runs, columns[j].member))
                gt_text_table_cell(&table, "%s%s", is_signed ? "+" : "", GT_SCORE(number, typical));
        }
        const char *values = gt_member_shown(run, "searched");
        gt_text_table_cell(&table, "%s%s%s", gt_member_shown(run, "model"), *values ? " " : "",
                           values);
    }
    if (has_one_metric)
        gt_document_heading(document, "Held-out scores; %s is better",
                            json_is_true(json_object_get(first, "higher_is_better")) ? "higher"
                                                                                     : "lower");
    else
        gt_document_heading(document, "Held-out scores, each by its own metric");
    gt_document_table(document, &table);
}

static void report_pairing(gt_document *document, const json_t *runs) {
    const char *first = gt_member_shown(json_array_get(runs, 0), "run");
    if (any_has(runs, "difference"))
        gt_document_fact(document, "Paired",
                         "each difference is from %s, on the same held-out rows", first);
    for (size_t i = 1; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (gt_member_text(run, "reason"))
            gt_document_fact(document, "Not paired", "%s and %s: %s", first,
                             gt_member_shown(run, "run"), gt_member_text(run, "reason"));
    }
}

static const char *setting_of(const json_t *runs, size_t index, const char *name) {
    return gt_member_text(json_object_get(json_array_get(runs, index), "settings"), name);
}

static bool setting_differs(const json_t *runs, const char *name) {
    for (size_t i = 1; i < json_array_size(runs); i++)
        if (g_strcmp0(setting_of(runs, i, name), setting_of(runs, 0, name)) != 0)
            return true;
    return false;
}

static void report_settings(gt_document *document, const json_t *runs) {
    size_t n_runs = json_array_size(runs);
    g_autoptr(json_t) all = json_object();
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_LEFT, "");
    for (size_t i = 0; i < n_runs; i++) {
        json_object_update(all, json_object_get(json_array_get(runs, i), "settings"));
        gt_text_table_column(&table, GT_LEFT, gt_member_shown(json_array_get(runs, i), "run"));
    }
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
        const char *name = json_object_iter_key(at);
        if (!setting_differs(runs, name))
            continue;
        gt_text_table_cell(&table, "%s", name);
        for (size_t i = 0; i < n_runs; i++)
            gt_text_table_cell(&table, "%s",
                               setting_of(runs, i, name) ? setting_of(runs, i, name) : "-");
    }
    gt_text_table_cell(&table, "candidates");
    for (size_t i = 0; i < n_runs; i++)
        gt_text_table_cell(&table, "%.0f", gt_member_number(json_array_get(runs, i), "candidates"));
    gt_document_heading(document, "How the searches differ");
    gt_document_table(document, &table);
}

void gt_report_run_comparison(gt_document *document, const json_t *comparison) {
    const json_t *runs = json_object_get(comparison, "runs");
    report_settings(document, runs);
    report_scores(document, runs, gt_member_text(comparison, "metric") != NULL);
    report_pairing(document, runs);
}
