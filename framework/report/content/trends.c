#include "report/content/trends.h"

#include "report/content/labels.h"
#include "report/document/escape.h"

enum {
    LONGEST_NUMBER = 9,
    LONGEST_LABEL = 40
};

/* A curve still rises or falls if it never turns back by more than this share of its range. */
#define MAX_REVERSAL 0.2

static double prediction_at(const gt_dependence *dependence, size_t point, size_t output) {
    return gt_point_at(dependence, point)->predictions[output];
}

typedef struct extremes {
    size_t lowest;
    size_t highest;
    double range;
} extremes;

/* Among the first `count` points. */
static extremes extremes_of(const gt_dependence *dependence, size_t count, size_t output) {
    extremes found = {0};
    for (size_t i = 1; i < count; i++) {
        double prediction = prediction_at(dependence, i, output);
        if (prediction < prediction_at(dependence, found.lowest, output))
            found.lowest = i;
        if (prediction > prediction_at(dependence, found.highest, output))
            found.highest = i;
    }
    found.range = prediction_at(dependence, found.highest, output) -
                  prediction_at(dependence, found.lowest, output);
    return found;
}

size_t gt_leading_output(const gt_effects *effects, const gt_dependence *dependence) {
    if (effects->n_outputs == 2)
        return effects->design->positive;
    size_t leading = 0;
    double widest = 0;
    for (size_t output = 0; output < effects->n_outputs; output++) {
        double range = extremes_of(dependence, dependence->points->len, output).range;
        if (range > widest) {
            widest = range;
            leading = output;
        }
    }
    return leading;
}

double gt_dependence_range(const gt_effects *effects, const gt_dependence *dependence) {
    size_t output = gt_leading_output(effects, dependence);
    return extremes_of(dependence, dependence->points->len, output).range;
}

char *gt_output_name(const gt_effects *effects, size_t output) {
    const gt_design *design = effects->design;
    if (design->n_classes == 0)
        return g_strconcat("predicted ", gt_response_column(design), NULL);
    const char *what = effects->has_probabilities ? "probability of " : "share of rows classed as ";
    if (output == GT_NONE)
        return g_strconcat(what, "each class", NULL);
    return g_strconcat(what, design->response, " = ", design->classes[output], NULL);
}

gt_number_text gt_output_text(const gt_effects *effects, double prediction) {
    gt_number_text result = {0};
    if (effects->design->n_classes == 0)
        return gt_score_text(prediction, fmax(fabs(effects->means[0]), fabs(prediction)), 4);
    double percent = 100 * prediction;
    int decimals = percent > 0 && percent < 0.1 ? 3 : percent > 0 && percent < 1 ? 2 : 1;
    g_snprintf(result.text, sizeof result.text, "%.*f%%", decimals, percent);
    return result;
}

char *gt_point_label(const gt_dependence *dependence, size_t point) {
    const gt_dependence_point *own = gt_point_at(dependence, point);
    if (!own->label)
        return g_strdup("(missing)");
    if (dependence->kind != GT_OVER_NUMBERS || strlen(own->label) <= LONGEST_NUMBER ||
        own->x == floor(own->x))
        return gt_shorten(own->label, LONGEST_LABEL);
    return fabs(own->x) >= 1e4 && fabs(own->x) < 1e15 ? g_strdup_printf("%.0f", own->x)
                                                      : g_strdup_printf("%.5g", own->x);
}

/* The furthest that the curve goes back from its best so far, in the direction `sign`. */
static double reversal(const gt_dependence *dependence, size_t count, size_t output, double sign) {
    double best = -INFINITY;
    double furthest = 0;
    for (size_t i = 0; i < count; i++) {
        double height = sign * prediction_at(dependence, i, output);
        best = fmax(best, height);
        furthest = fmax(furthest, best - height);
    }
    return furthest;
}

static char *describe(const gt_effects *effects, const gt_dependence *dependence, size_t output) {
    bool is_curve = dependence->kind == GT_OVER_NUMBERS || dependence->kind == GT_OVER_DATES;
    size_t count = dependence->points->len;
    /* A missing value is no part of a curve, unless it is all that matters. */
    if (is_curve && count > 1 && !gt_point_at(dependence, count - 1)->label) {
        is_curve = extremes_of(dependence, count - 1, output).range > 0;
        count -= is_curve;
    }
    extremes ends = extremes_of(dependence, count, output);
    gt_number_text low = gt_output_text(effects, prediction_at(dependence, ends.lowest, output));
    gt_number_text high = gt_output_text(effects, prediction_at(dependence, ends.highest, output));
    if (g_str_equal(low.text, high.text))
        return g_strdup_printf("stays at %s", low.text);
    g_autofree char *lowest = gt_point_label(dependence, ends.lowest);
    g_autofree char *highest = gt_point_label(dependence, ends.highest);
    if (is_curve && reversal(dependence, count, output, 1) <= MAX_REVERSAL * ends.range)
        return g_strdup_printf("rises from %s at %s to %s at %s", low.text, lowest, high.text,
                               highest);
    if (is_curve && reversal(dependence, count, output, -1) <= MAX_REVERSAL * ends.range)
        return g_strdup_printf("falls from %s at %s to %s at %s", high.text, highest, low.text,
                               lowest);
    const char *word = is_curve ? "at" : dependence->kind == GT_OVER_WORDS ? "with" : "for";
    return g_strdup_printf("highest %s %s (%s), lowest %s %s (%s)", word, highest, high.text, word,
                           lowest, low.text);
}

char *gt_trend_text(const gt_effects *effects, const gt_dependence *dependence) {
    size_t output = gt_leading_output(effects, dependence);
    g_autofree char *trend = describe(effects, dependence, output);
    GString *text = g_string_new(NULL);
    if (effects->n_outputs > 2)
        g_string_printf(text, "class %s %s", effects->design->classes[output],
                        g_str_has_prefix(trend, "highest") ? "is " : "");
    g_string_append(text, trend);
    if (dependence->n_left_out > 0)
        g_string_append_printf(text, ", leaving out %zu rarer", dependence->n_left_out);
    return g_string_free(text, FALSE);
}
