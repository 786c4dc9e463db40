#include "report/text/summary.h"

#include "report/content/importance.h"
#include "report/content/labels.h"
#include "report/document/text_table.h"
#include "report/text/chart.h"
#include "report/text/ensemble.h"
#include "report/text/facts.h"

#include <math.h>
#include <string.h>

enum {
    MAX_IMPORTANT_SHOWN = 10
};

/* "error 0.148, auc 0.91". `scale` names the scale of a transformed response, or is NULL. */
static char *format_scores(json_t *scores, const char *scale) {
    GString *text = g_string_new(NULL);
    const char *name = NULL;
    json_t *json = NULL;
    json_object_foreach(scores, name, json) {
        double score = json_is_number(json) ? json_number_value(json) : (double)NAN;
        g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", name,
                               GT_SCORE(score, score));
    }
    if (scale)
        g_string_append_printf(text, " (%s scale)", scale);
    return g_string_free(text, FALSE);
}

static char *format_parameters(const gt_model *model) {
    GString *text = g_string_new(NULL);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(model->params, name, value) {
        if (json_is_string(value) && json_string_length(value) == 0)
            continue;
        g_string_append_printf(text, "%s%s=", text->len ? " " : "", name);
        if (json_is_number(value))
            g_string_append(text, gt_number_label(json_number_value(value)).text);
        else if (json_is_string(value))
            g_string_append(text, json_string_value(value));
        else
            g_string_append(text, json_is_true(value) ? "true" : "false");
    }
    return g_string_free(text, FALSE);
}

static void report_members(gt_document *document, const gt_model *ensemble) {
    gt_report_calibration(document, ensemble->calibration);
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_RIGHT, "weight");
    gt_text_table_column(&table, GT_LEFT, "model");
    gt_text_table_column(&table, GT_LEFT, "parameters");
    for (size_t m = 0; m < ensemble->n_members; m++) {
        g_autofree char *params = format_parameters(ensemble->members[m].model);
        gt_text_table_cell(&table, "%.3f", ensemble->members[m].weight);
        gt_text_table_cell(&table, "%s", ensemble->members[m].model->name);
        gt_text_table_cell(&table, "%s", params);
    }
    gt_document_heading(document, "Members");
    gt_document_table(document, &table);
    if (ensemble->residual_model) {
        g_autofree char *params = format_parameters(ensemble->residual_model);
        gt_document_fact(document, "Residuals", "%s %s", ensemble->residual_model->name, params);
    }
    if (ensemble->lookup)
        gt_document_fact(document, "Copies", "a lookup table has %zu distinct training rows",
                         ensemble->lookup->count);
}

static void report_description(gt_document *document, const char *description, size_t max_lines) {
    const char *end = description;
    for (size_t i = 0; i < max_lines && end; i++) {
        const char *line_end = strchr(end, '\n');
        end = line_end ? line_end + 1 : NULL;
    }
    if (!end || !*end) {
        gt_document_verbatim(document, description);
        return;
    }
    g_autofree char *start = g_strdup_printf("%.*s... cut short; \"gridtune summary\" has the rest",
                                             (int)(end - description), description);
    gt_document_verbatim(document, start);
}

void gt_report_fit(gt_document *document, const gt_model *model, size_t max_lines) {
    g_autofree char *params = format_parameters(model);
    if (model->n_members == 0)
        gt_document_fact(document, "Parameters", "%s", *params ? params : "none");
    if (model->training) {
        g_autofree char *scores = format_scores(model->training, model->design->response_scale);
        gt_document_fact(document, "Training", "%s, on the rows that it was fitted to", scores);
    }
    if (!model->converged)
        gt_document_fact(document, "Converged", "no");
    if (model->description && *model->description)
        report_description(document, model->description, max_lines);
    g_autoptr(GArray) importance = gt_most_important_columns(model, MAX_IMPORTANT_SHOWN);
    while (importance->len > 0 &&
           g_array_index(importance, gt_important_column, importance->len - 1).importance == 0)
        g_array_set_size(importance, importance->len - 1);
    if (importance->len > 0) {
        gt_document_heading(document, "Most important columns");
        gt_chart_importance(document, importance);
    }
}

void gt_report_summary(gt_document *document, const gt_model *model) {
    size_t n_columns = gt_model_columns(model).count;
    size_t n_variables = model->design->n_variables;
    gt_document_fact(document, "Model", "%s (version %s)", model->name, model->version);
    if (n_columns == 0)
        gt_document_fact(document, "Data", "%zu row%s", model->n_rows, gt_plural(model->n_rows));
    else
        gt_document_fact(document, "Data", "%zu row%s, %zu predictor%s as %zu column%s",
                         model->n_rows, gt_plural(model->n_rows), n_variables,
                         gt_plural(n_variables), n_columns, gt_plural(n_columns));
    gt_report_design(document, model->design);
    gt_report_remarks(document, &model->notes);
    if (model->n_members > 0)
        report_members(document, model);
    gt_report_fit(document, model, SIZE_MAX);
}
