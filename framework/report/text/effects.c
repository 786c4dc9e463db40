#include "report/text/effects.h"

#include "report/content/labels.h"
#include "report/content/trends.h"
#include "report/document/escape.h"
#include "report/document/text_table.h"
#include "report/text/facts.h"

enum {
    MAX_PREDICTORS_SHOWN = 30,
    MAX_CLASSES_SHOWN = 8,
    LONGEST_TITLE = 16,
    LONGEST_BAR = 24
};

static void add_bar(gt_text_table *table, const gt_document *document, double share) {
    g_autoptr(GString) bar = g_string_new(NULL);
    for (long i = share > 0 ? lround(fmin(share, 1) * LONGEST_BAR) : 0; i > 0; i--)
        g_string_append(bar, document->color ? "■" : "#");
    gt_text_table_cell(table, "%s", bar->str);
}

static void report_method(gt_document *document, const gt_effects *effects) {
    g_autofree char *shuffles =
        g_strdup_printf("%zu shuffle%s of %zu rows", effects->n_repeats,
                        gt_plural(effects->n_repeats), effects->n_importance_rows);
    if (effects->metric) {
        g_autofree char *metric = gt_metric_label(effects->metric, effects->design);
        gt_document_fact(document, "Importance",
                         "how much worse %s gets, from %s, when a predictor is shuffled (%s)",
                         metric, GT_SCORE(effects->score, effects->score), shuffles);
    } else {
        gt_document_fact(document, "Importance",
                         "how far a prediction moves when a predictor is shuffled, since the data "
                         "have no response (%s)",
                         shuffles);
    }
    size_t output = effects->n_outputs == 2 ? effects->design->positive : 0;
    g_autofree char *name = gt_output_name(effects, effects->n_outputs > 2 ? GT_NONE : output);
    g_autofree char *mean =
        effects->n_outputs > 2
            ? g_strdup("")
            : g_strdup_printf(", from %s", gt_output_text(effects, effects->means[output]).text);
    gt_document_fact(document, "Dependence",
                     "where the mean %s goes%s, when every row is given one value (%zu rows)", name,
                     mean, effects->n_dependence_rows);
}

static void report_importance(gt_document *document, const gt_effects *effects) {
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_LEFT, "predictor");
    gt_text_table_column(&table, GT_RIGHT, "importance");
    gt_text_table_column(&table, GT_RIGHT, "sd");
    gt_text_table_column(&table, GT_LEFT, "");
    size_t n_shown = MIN(effects->items->len, MAX_PREDICTORS_SHOWN);
    double top = gt_effect_at(effects, 0)->importance;
    for (size_t i = 0; i < n_shown; i++) {
        const gt_effect *effect = gt_effect_at(effects, i);
        gt_text_table_cell(&table, "%s", effect->predictor);
        gt_text_table_cell(&table, "%s", gt_score_text(effect->importance, top, 4).text);
        gt_text_table_cell(&table, "%s", gt_score_text(effect->sd, top, 4).text);
        add_bar(&table, document, top > 0 ? effect->importance / top : 0);
    }
    if (n_shown < effects->n_predictors)
        gt_document_heading(document, "The %zu most important of %zu predictors", n_shown,
                            effects->n_predictors);
    gt_document_table(document, &table);
}

static void report_dependence(gt_document *document, const gt_effects *effects,
                              const gt_dependence *dependence) {
    bool all_classes = effects->n_outputs > 2 && effects->n_outputs <= MAX_CLASSES_SHOWN;
    bool has_shares = dependence->kind == GT_OVER_LEVELS || dependence->kind == GT_OVER_WORDS;
    size_t first = all_classes ? 0 : gt_leading_output(effects, dependence);
    size_t end = all_classes ? effects->n_outputs : first + 1;
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, dependence->kind == GT_OVER_NUMBERS ? GT_RIGHT : GT_LEFT,
                         dependence->kind == GT_OVER_WORDS ? "word" : "value");
    if (has_shares)
        gt_text_table_column(&table, GT_RIGHT, "rows");
    for (size_t output = first; output < end; output++) {
        g_autofree char *title =
            gt_shorten(effects->design->n_classes ? effects->design->classes[output] : "prediction",
                       LONGEST_TITLE);
        gt_text_table_column(&table, GT_RIGHT, title);
    }
    for (size_t i = 0; i < dependence->points->len; i++) {
        const gt_dependence_point *point = gt_point_at(dependence, i);
        g_autofree char *label = gt_point_label(dependence, i);
        gt_text_table_cell(&table, "%s", label);
        if (has_shares)
            gt_text_table_cell(&table, "%.1f%%", 100 * point->share);
        for (size_t output = first; output < end; output++)
            gt_text_table_cell(&table, "%s",
                               gt_output_text(effects, point->predictions[output]).text);
    }
    g_autofree char *trend = gt_trend_text(effects, dependence);
    gt_document_heading(document, "%s: %s", dependence->variable, trend);
    gt_document_table(document, &table);
}

void gt_report_effects_text(gt_document *document, const gt_model *model, const char *source,
                            const gt_effects *effects, const gt_notes *notes) {
    gt_document_fact(document, "Model", "%s (version %s)", model->name, model->version);
    gt_document_fact(document, "Data", "%s: %zu rows", source, effects->n_rows);
    report_method(document, effects);
    gt_report_remarks(document, notes);
    report_importance(document, effects);
    for (size_t i = 0; i < effects->items->len; i++) {
        const gt_effect *effect = gt_effect_at(effects, i);
        for (size_t j = 0; j < effect->dependences->len; j++)
            report_dependence(document, effects, gt_dependence_at(effect, j));
    }
}
