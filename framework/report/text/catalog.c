#include "report/text/catalog.h"

#include "report/content/capabilities.h"
#include "report/document/text_table.h"

#include <string.h>

static void list_plugins(gt_document *document, const GPtrArray *names, const GPtrArray *infos,
                         bool of_steps) {
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_LEFT, of_steps ? "step" : "model");
    gt_text_table_column(&table, GT_LEFT,
                         of_steps ? "what it gives the model in STEP+MODEL" : "what it is");
    size_t n_listed = 0;
    for (size_t i = 0; i < infos->len; i++) {
        const char *name = names->pdata[i];
        const gt_plugin_info *info = infos->pdata[i];
        if (of_steps != ((info->table.flags & GRIDTUNE_STEP) != 0))
            continue;
        gt_text_table_cell(&table, "%s", name);
        gt_text_table_cell(&table, "%s", info->table.title ? info->table.title : "");
        n_listed++;
    }
    if (n_listed > 0 || !of_steps)
        gt_document_table(document, &table);
}

void gt_report_models_text(gt_document *document, const GPtrArray *names, const GPtrArray *infos) {
    list_plugins(document, names, infos, false);
    list_plugins(document, names, infos, true);
}

/* A list in the value syntax, with room to wrap: "first, second|other". */
static void append_list(GString *text, const char *list) {
    g_autoptr(GString) spaced = g_string_new(list);
    g_string_replace(spaced, ",", ", ", 0);
    g_string_append(text, spaced->str);
}

/* A text of the schema, followed by what differs from it under each task. */
static char *by_task(const char *usual, const char *classification, const char *regression) {
    GString *text = g_string_new(usual);
    if (classification)
        g_string_append_printf(text, "%sfor classification: %s", text->len ? "; " : "",
                               classification);
    if (regression)
        g_string_append_printf(text, "%sfor regression: %s", text->len ? "; " : "", regression);
    return g_string_free(text, FALSE);
}

static char *describe_default(const gridtune_parameter *parameter) {
    bool unused = parameter->classification.initial && parameter->regression.initial;
    return by_task(unused ? NULL : parameter->initial, parameter->classification.initial,
                   parameter->regression.initial);
}

static char *describe_grid(const gridtune_parameter *parameter) {
    static const char *const units[] = {
        [GRIDTUNE_UNITLESS] = "",
        [GRIDTUNE_RESPONSE_UNITS] = ", times the order of magnitude of the response's spread",
        [GRIDTUNE_PER_WEIGHT] = ", over the order of magnitude of the mean weight"};
    g_autofree char *grid =
        by_task(parameter->grid, parameter->classification.grid, parameter->regression.grid);
    return g_strconcat(grid, units[parameter->grid_unit], NULL);
}

static char *describe_range(const gridtune_parameter *parameter) {
    const char *classification = parameter->classification.range;
    const char *regression = parameter->regression.range;
    g_autofree char *range =
        by_task(classification && regression ? NULL : parameter->range, classification, regression);
    GString *text = g_string_new(NULL);
    if (parameter->type == GRIDTUNE_BOOLEAN)
        g_string_append(text, "true, false");
    else if (parameter->type != GRIDTUNE_CHOICE)
        g_string_append_printf(text, "%s%s", gt_parameter_type_names[parameter->type],
                               *range ? " " : "");
    append_list(text, range);
    if (parameter->words) {
        g_string_append(text, ", or ");
        append_list(text, parameter->words);
    }
    return g_string_free(text, FALSE);
}

static void append_sentence(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void append_sentence(GString *text, const char *format, ...) {
    GT_FORMATTED(sentence, format);
    sentence[0] = g_ascii_toupper(sentence[0]);
    bool ended = g_str_has_suffix(sentence, ".");
    g_string_append_printf(text, "%s%s%s", text->len ? " " : "", sentence, ended ? "" : ".");
}

static char *describe_meaning(const gridtune_parameter *parameter) {
    GString *text = g_string_new(NULL);
    if (parameter->help && *parameter->help)
        append_sentence(text, "%s", parameter->help);
    if (parameter->active)
        append_sentence(text, "Only with %s", parameter->active);
    if (parameter->sharing == GRIDTUNE_HIGHEST || parameter->sharing == GRIDTUNE_LOWEST)
        append_sentence(text, "One fit serves all values%s%s", parameter->shared_when ? " if " : "",
                        parameter->shared_when ? parameter->shared_when : "");
    g_autoptr(GString) aliases = g_string_new(NULL);
    if (parameter->aliases) {
        append_list(aliases, parameter->aliases);
        append_sentence(text, "Also called %s", aliases->str);
    }
    return g_string_free(text, FALSE);
}

/* A terminal has no room for the meanings in a table, so each parameter gets a few lines. */
static void report_parameter(gt_document *document, const gridtune_parameter *parameter) {
    g_autofree char *initial = describe_default(parameter);
    g_autofree char *range = describe_range(parameter);
    g_autofree char *grid = describe_grid(parameter);
    g_autofree char *meaning = describe_meaning(parameter);
    gt_document_heading(document, "%s", parameter->name);
    if (*meaning) {
        gt_document_block(document);
        gt_document_raw(document, "  ");
        gt_document_wrapped(document, meaning, 2);
    }
    document->last = GT_BLOCK_FACTS;
    gt_document_fact(document, "  values", "%s", range);
    gt_document_fact(document, "  default", "%s", initial);
    if (*grid)
        gt_document_fact(document, "  grid", "%s", grid);
}

static void report_parameter_table(gt_document *document, const gt_schema *schema) {
    static const struct {
        const char *title;
        char *(*describe)(const gridtune_parameter *parameter);
    } columns[] = {{"Meaning", describe_meaning},
                   {"Values", describe_range},
                   {"Default", describe_default},
                   {"Default grid", describe_grid}};
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_LEFT, "Parameter");
    for (size_t j = 0; j < G_N_ELEMENTS(columns); j++)
        gt_text_table_column(&table, GT_LEFT, columns[j].title);
    for (size_t i = 0; i < schema->n_parameters; i++) {
        gt_text_table_cell(&table, "`%s`", schema->parameters[i].name);
        for (size_t j = 0; j < G_N_ELEMENTS(columns); j++) {
            g_autofree char *text = columns[j].describe(&schema->parameters[i]);
            gt_text_table_cell(&table, "%s", text);
        }
    }
    gt_document_table(document, &table);
}

static void report_capabilities(gt_document *document, const gt_plugin_info *info) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const gt_capability *capability = gt_capabilities; capability->key; capability++) {
        if (gt_has_capability(&info->table, capability))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", capability->label);
        if (capability->flags == GRIDTUNE_PROBABILITIES && info->table.probabilities_when)
            g_string_append_printf(text, " (with %s)", info->table.probabilities_when);
    }
    gt_document_paragraph(document, "Supports %s%s%s.", text->str,
                          info->can_save ? gt_spelled(", --save") : "",
                          info->can_export ? ", export" : "");
}

void gt_report_info(gt_document *document, const gt_plugin_info *info) {
    const gridtune_plugin *table = &info->table;
    if (document->markup == GT_TEXT) {
        gt_document_heading(document, "%s %s%s%s", table->name, table->version,
                            table->title ? ": " : "", table->title ? table->title : "");
    } else {
        gt_document_heading(document, "%s", table->name);
        if (table->title)
            gt_document_paragraph(document, "%s.", table->title);
    }
    if (table->about) {
        g_autofree char *about = g_strdelimit(g_strdup(table->about), "\n", ' ');
        gt_document_paragraph(document, "%s", about);
    }
    report_capabilities(document, info);
    if (document->markup != GT_TEXT)
        report_parameter_table(document, info->schema);
    for (size_t i = 0; document->markup == GT_TEXT && i < info->schema->n_parameters; i++)
        report_parameter(document, &info->schema->parameters[i]);
}
