#include "report/content/labels.h"
#include "report/content/trends.h"
#include "report/html/figures.h"
#include "report/html/plot.h"
#include "report/text/chart.h"
#include "space/schema/schema.h"

enum {
    MAX_BARS = 10,
    MAX_FIGURES = 6
};

#define NEGLIGIBLE 0.01 /* of the highest importance */

static bool matters(const gt_effects *effects, size_t rank) {
    return gt_effect_at(effects, rank)->importance >
           NEGLIGIBLE * gt_effect_at(effects, 0)->importance;
}

static void draw_importance(gt_document *document, const gt_effects *effects) {
    size_t count = 0;
    while (count < MIN(effects->items->len, MAX_BARS) &&
           gt_effect_at(effects, count)->importance > 0)
        count++;
    const char *what = effects->design->n_classes == 0 ? "How far a prediction moves, on average,"
                       : effects->has_probabilities
                           ? "How much probability moves between classes, on average,"
                           : "How many rows change class";
    g_autofree char *which =
        count < effects->n_predictors
            ? g_strdup_printf(" The top %zu of %zu predictors.", count, effects->n_predictors)
            : g_strdup("");
    gt_document_paragraph(document, "%s when a predictor is given another row's value.%s", what,
                          which);
    gt_document_raw(document, "<div class=\"ranking\">\n");
    double top = gt_effect_at(effects, 0)->importance;
    for (size_t i = 0; i < count; i++) {
        const gt_effect *effect = gt_effect_at(effects, i);
        gt_number_text value = effects->design->n_classes
                                   ? gt_output_text(effects, effect->importance)
                                   : gt_score_text(effect->importance, top, 3);
        gt_html_bar(document, effect->predictor, value.text, effect->importance / top);
    }
    gt_document_raw(document, "</div>\n");
}

/* ---- Partial dependence ---- */

/* What all the figures share, so that their heights can be compared. */
typedef struct panel {
    gt_document *document;
    const gt_effects *effects;
    bool all_classes; /* each has a colour; otherwise a figure shows one output */
    double scale;     /* classes are drawn in percent */
    gt_axis_limits y;
} panel;

static bool shows(const panel *self, const gt_dependence *dependence, size_t output) {
    return self->all_classes || output == gt_leading_output(self->effects, dependence);
}

static void include_dependence(panel *self, const gt_dependence *dependence) {
    size_t leading = gt_leading_output(self->effects, dependence);
    for (size_t i = 0; i < dependence->points->len; i++)
        for (size_t output = 0; output < self->effects->n_outputs; output++)
            if (self->all_classes || output == leading)
                gt_axis_limits_include(
                    &self->y, self->scale * gt_point_at(dependence, i)->predictions[output]);
}

static void begin_figure(const panel *self, const gt_dependence *dependence) {
    g_autofree char *trend = gt_trend_text(self->effects, dependence);
    gt_document_raw(self->document, "<figure class=\"effect\"><figcaption><b>");
    gt_document_text(self->document, dependence->variable);
    gt_document_raw(self->document, "</b> ");
    gt_document_text(self->document, trend);
    gt_document_raw(self->document, "</figcaption>\n");
}

static void draw_shares(const panel *self, const char *label, const double *shares) {
    gt_document *document = self->document;
    gt_html_bar_begin(document, "bar stack", label);
    gt_document_raw(document, "<svg height=\"14\">");
    double start = 0;
    for (size_t k = 0; k < self->effects->n_outputs; k++) {
        gt_document_raw(document,
                        "<rect class=\"c%zu\" x=\"%.1f%%\" width=\"%.1f%%\" height=\"14\"><title>",
                        k, 100 * start, 100 * shares[k]);
        gt_document_text(document, self->effects->design->classes[k]);
        gt_document_raw(document, ": %s</title></rect>",
                        gt_output_text(self->effects, shares[k]).text);
        start += shares[k];
    }
    gt_document_raw(document, "</svg></div>\n");
}

/* A response has no natural zero, so it gets a dot on the common scale in place of a bar. */
static void draw_place(const panel *self, const char *label, double prediction) {
    double range = self->y.high - self->y.low;
    double share = range > 0 ? (prediction - self->y.low) / range : 0.5;
    gt_html_bar_begin(self->document, "bar", label);
    gt_document_raw(self->document,
                    "<svg height=\"14\" aria-hidden=\"true\"><line class=\"rule\" "
                    "x2=\"100%%\" y1=\"7\" y2=\"7\"/><circle class=\"dot\" cx=\"%.1f%%\" cy=\"7\" "
                    "r=\"4.5\"/></svg><span>%s</span></div>\n",
                    5 + 90 * share, gt_output_text(self->effects, prediction).text);
}

static void draw_point_as_row(const panel *self, const gt_dependence *dependence, size_t index) {
    const double *predictions = gt_point_at(dependence, index)->predictions;
    double prediction = predictions[gt_leading_output(self->effects, dependence)];
    g_autofree char *label = gt_point_label(dependence, index);
    if (self->all_classes)
        draw_shares(self, label, predictions);
    else if (self->effects->design->n_classes == 0)
        draw_place(self, label, prediction);
    else
        gt_html_bar(self->document, label, gt_output_text(self->effects, prediction).text,
                    self->y.high > 0 ? self->scale * prediction / self->y.high : 0);
}

static void draw_curve(const panel *self, const gt_plot *plot, const gt_dependence *dependence,
                       size_t count, size_t output) {
    g_autofree gt_point *points = g_new(gt_point, count);
    for (size_t i = 0; i < count; i++)
        points[i] = (gt_point){.x = gt_point_at(dependence, i)->x,
                               .y = self->scale * gt_point_at(dependence, i)->predictions[output]};
    if (self->all_classes) {
        g_autofree char *series = g_strdup_printf("line series c%zu", output);
        gt_plot_line(plot, series, points, count, self->effects->design->classes[output]);
        return;
    }
    gt_plot_line(plot, "line", points, count, NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *label = gt_point_label(dependence, i);
        g_autofree char *tip = g_strdup_printf(
            "%s: %s", label, gt_output_text(self->effects, points[i].y / self->scale).text);
        gt_plot_dot(plot, "dot", points[i], 3, tip);
    }
}

/* Returns how many of the points it drew. Two values, as of a flag, are no curve. */
static size_t draw_curves(const panel *self, const gt_dependence *dependence) {
    gt_axis_limits x = GT_EMPTY_LIMITS(dependence->variable);
    x.dates = dependence->kind == GT_OVER_DATES;
    size_t count = 0;
    for (; count < dependence->points->len && !isnan(gt_point_at(dependence, count)->x); count++)
        gt_axis_limits_include(&x, gt_point_at(dependence, count)->x);
    if (count <= 2)
        return 0;
    gt_plot plot = gt_plot_open(self->document, dependence->variable, GT_LOW_PLOT, x, self->y);
    for (size_t output = 0; output < self->effects->n_outputs; output++)
        if (shows(self, dependence, output))
            draw_curve(self, &plot, dependence, count, output);
    gt_plot_close(&plot);
    return count;
}

static void draw_dependence(const panel *self, const gt_dependence *dependence) {
    begin_figure(self, dependence);
    for (size_t i = draw_curves(self, dependence); i < dependence->points->len; i++)
        draw_point_as_row(self, dependence, i);
    gt_document_raw(self->document, "</figure>\n");
}

/* A date has a dependence for each of its parts, of which those that move the most are shown. */
static GPtrArray *choose_dependences(const gt_effects *effects) {
    GPtrArray *chosen = g_ptr_array_new();
    for (size_t rank = 0; rank < effects->items->len && matters(effects, rank); rank++) {
        const gt_effect *effect = gt_effect_at(effects, rank);
        double widest = 0;
        for (size_t j = 0; j < effect->dependences->len; j++)
            widest = fmax(widest, gt_dependence_range(effects, gt_dependence_at(effect, j)));
        for (size_t j = 0; j < effect->dependences->len && chosen->len < MAX_FIGURES; j++)
            if (gt_dependence_range(effects, gt_dependence_at(effect, j)) >= widest / 4)
                g_ptr_array_add(chosen, gt_dependence_at(effect, j));
    }
    return chosen;
}

static void draw_dependences(gt_document *document, const gt_effects *effects) {
    size_t n_classes = effects->design->n_classes;
    g_autoptr(GPtrArray) chosen = choose_dependences(effects);
    if (chosen->len == 0)
        return;
    panel self = {.document = document,
                  .effects = effects,
                  .all_classes = n_classes > 2 && n_classes <= GT_N_COLORS,
                  .scale = n_classes ? 100 : 1,
                  .y = GT_EMPTY_LIMITS(n_classes ? "%" : "prediction")};
    if (n_classes)
        gt_axis_limits_include(&self.y, 0);
    for (size_t i = 0; i < chosen->len; i++)
        include_dependence(&self, chosen->pdata[i]);
    g_autofree char *name =
        gt_output_name(effects, n_classes > 2 ? GT_NONE : effects->design->positive);
    gt_document_heading(document, "In which direction");
    gt_document_paragraph(
        document,
        "The mean %s, if every row had one value and were otherwise the same.%s "
        "This is what the model does, which need not be cause and effect.",
        name, n_classes > GT_N_COLORS ? " Only the class that moves most is shown." : "");
    if (self.all_classes)
        gt_class_legend(document, effects->design);
    gt_document_raw(document, "<div class=\"panel\">\n");
    for (size_t i = 0; i < chosen->len; i++)
        draw_dependence(&self, chosen->pdata[i]);
    gt_document_raw(document, "</div>\n");
}

void gt_figure_effects(gt_document *document, const gt_effects *effects) {
    if (!(gt_effect_at(effects, 0)->importance > 0)) {
        gt_document_paragraph(document, "No predictor changes the model's predictions.");
        return;
    }
    draw_importance(document, effects);
    draw_dependences(document, effects);
}
