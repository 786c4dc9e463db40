#include "report/content/labels.h"

#include "data/frame/variable_spec.h"
#include "space/candidate.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_EXACT_LABEL = 8
};

gt_number_text gt_score_text(double score, double typical, int digits) {
    gt_number_text result = {"-"};
    double size = isfinite(typical) && typical != 0 ? fabs(typical) : 0.1;
    if (isnan(score))
        return result;
    if (size < 1e-3 || fabs(score) >= 1e9) {
        g_snprintf(result.text, sizeof result.text, "%.*g", digits, score);
        return result;
    }
    if (fabs(score) < 1e-12 * size)
        score = 0; /* and not "-0.000" */
    int decimals = size < 1 ? digits + (size < 0.01) : digits - 1 - (int)log10(size);
    g_snprintf(result.text, sizeof result.text, "%.*f", MAX(decimals, 0), score);
    return result;
}

char *gt_value_label(const gt_schema *schema, size_t parameter, gridtune_value value) {
    g_autofree char *exact = gt_value_format(schema, parameter, value);
    if (value.word || value.number == floor(value.number) || strlen(exact) <= LONGEST_EXACT_LABEL)
        return g_steal_pointer(&exact);
    return g_strdup_printf("%.4g", value.number);
}

char *gt_metric_label(const char *name, const gt_design *design) {
    return design->response_scale ? g_strdup_printf("%s (%s scale)", name, design->response_scale)
                                  : g_strdup(name);
}

char *gt_result_metric_label(const gt_result *result, size_t metric) {
    const char *name = result->metrics->items[metric]->name;
    return result->predictions ? gt_metric_label(name, result->frame->design) : g_strdup(name);
}

const char *gt_response_column(const gt_design *design) {
    const gt_expression *expression = design->response_spec->expression;
    return design->response_scale ? gt_expression_sole_column(expression) : design->response;
}

const char *gt_split_word(const gt_result *result) {
    return result->splits ? "split" : "evaluation";
}
