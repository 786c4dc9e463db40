#include "report/content/reasons.h"

#include "base/number.h"
#include "data/frame/mixed_rows.h"
#include "data/frame/variable_spec.h"
#include "report/content/labels.h"
#include "report/document/json_csv.h"

enum {
    MAX_VALUE_LETTERS = 40,
    MAX_DECIMALS = 6 /* a number with more is rounded */
};

/* A value below this share of a row's largest is only rounding. */
#define ROUNDING 1e-10

/* ---- Totals ---- */

static const char *kind_of(const gt_explainer_facts *facts) {
    static const char *const kinds[] = {[GRIDTUNE_TOTAL_RESPONSE] = "prediction",
                                        [GRIDTUNE_TOTAL_LOG_ODDS] = "log_odds",
                                        [GRIDTUNE_TOTAL_PROBABILITY] = "probability",
                                        [GRIDTUNE_TOTAL_MARGIN] = "decision_value"};
    if (facts->is_fitted_scale)
        return "link";
    return facts->is_choice ? "choice" : kinds[facts->total];
}

static char *response_in_words(const gt_explainer_facts *facts) {
    const gt_design *design = facts->design;
    if (facts->total == GRIDTUNE_TOTAL_LOG_RESPONSE)
        return g_strdup_printf("the logarithm of the predicted %s", design->response);
    const char *name = facts->is_rescaled ? gt_response_column(design) : design->response;
    return g_strdup_printf("the predicted %s", name);
}

/* Such as `the log odds that Churn is "Yes"`. */
static char *total_in_words(const gt_explainer_facts *facts) {
    const gt_design *design = facts->design;
    if (design->n_classes == 0)
        return response_in_words(facts);
    g_autofree char *claim =
        g_strdup_printf("%s is %s", design->response,
                        facts->label == GT_NONE ? "the row's predicted class"
                                                : gt_quote(design->classes[facts->label]).text);
    if (facts->is_choice)
        return g_strdup_printf("1 if the model predicts that %s, and otherwise 0", claim);
    if (facts->total == GRIDTUNE_TOTAL_PROBABILITY)
        return g_strdup_printf("the probability that %s", claim);
    if (facts->total == GRIDTUNE_TOTAL_MARGIN)
        return g_strdup_printf("the decision value that %s", claim);
    return g_strdup_printf("the log odds that %s%s", claim,
                           design->n_classes > 2 ? ", as the score before the softmax" : "");
}

void gt_remark_on_totals(const gt_explainer_facts *facts, gt_notes *notes) {
    g_autofree char *total = total_in_words(facts);
    gt_remark(notes, "total", "The total is %s. The Shapley values are %s%s.", total,
              facts->is_exact ? "exact" : "sampled",
              facts->is_rescaled
                  ? gt_spelled(" on the scale that was fitted, which --link shows, and are "
                               "stretched to add up on this one")
                  : "");
}

json_t *gt_explainer_to_json(const gt_explainer_facts *facts) {
    json_t *names = json_array();
    for (size_t p = 0; p < facts->predictors->count; p++) {
        g_autofree char *name = gt_predictor_name(facts->predictors, p);
        json_array_append_new(names, gt_json_text(name));
    }
    g_autofree char *total = total_in_words(facts);
    bool has_class = facts->design->n_classes > 0 && facts->label != GT_NONE;
    return json_pack("{s:o, s:s, s:b, s:b, s:o, s:o}", "total", gt_json_text(total), "total_kind",
                     kind_of(facts), "exact", facts->is_exact, "rescaled", facts->is_rescaled,
                     "class", gt_json_text(has_class ? facts->design->classes[facts->label] : NULL),
                     "predictors", names);
}

/* ---- Reasons ---- */

static void round_long_number(GString *field) {
    const char *point = strchr(field->str, '.');
    double number = 0;
    if (point && strlen(point + 1) > MAX_DECIMALS && gt_number_parse(field->str, &number))
        g_string_printf(field, "%g", number);
}

/* Writes the row's value of a predictor, as the table has it if it is one of its columns. Returns
 * false if the value is missing. */
static bool write_value(const gt_explained_row *explained, size_t predictor, const char *name,
                        GString *text) {
    const gt_frame *frame = explained->frame;
    gt_inputs inputs = gt_predictors_inputs(explained->predictors, predictor, predictor + 1);
    double value = 0;
    if (inputs.variables) {
        value = gt_frame_values(frame, inputs.variables[inputs.first])[explained->row];
    } else {
        gt_entry_range range = gt_entries_among(inputs, frame, explained->row);
        value = range.first < range.end ? frame->entries[range.first] : 0;
    }
    if (isnan(value))
        return false;
    size_t column = 0;
    if (!explained->table->sparse && gt_table_lookup(explained->table, name, &column)) {
        gt_table_append_field(explained->table, frame->source_rows[explained->row], column, text);
        round_long_number(text);
        return true;
    }
    const gt_levels *levels =
        inputs.variables ? &frame->design->dense[inputs.variables[inputs.first]].levels : NULL;
    if (levels && value >= 0 && value < (double)levels->count)
        g_string_append(text, levels->names[(size_t)value]);
    else
        g_string_append_printf(text, "%g", value);
    return true;
}

static char *reason_for(const gt_explained_row *explained, size_t predictor) {
    g_autofree char *name = gt_predictor_name(explained->predictors, predictor);
    g_autoptr(GString) field = g_string_new(NULL);
    GString *text = g_string_new(explained->table->sparse ? "column " : "");
    if (write_value(explained, predictor, name, field)) {
        g_autofree char *value = g_strstrip(g_utf8_make_valid(field->str, -1));
        bool is_long = g_utf8_strlen(value, -1) > MAX_VALUE_LETTERS;
        if (is_long)
            *g_utf8_offset_to_pointer(value, MAX_VALUE_LETTERS) = '\0';
        g_string_append_printf(text, "%s = %s%s", name, *value ? value : "\"\"",
                               is_long ? "..." : "");
    } else {
        g_string_append_printf(text, "missing %s", name);
    }
    double effect = explained->values[predictor];
    g_string_append_printf(text, " %s it by ", effect > 0 ? "raises" : "lowers");
    if (fabs(effect) >= 100 && fabs(effect) < 1e15)
        g_string_append_printf(text, "%.0f", fabs(effect));
    else
        g_string_append_printf(text, "%.3g", fabs(effect));
    return g_string_free(text, FALSE);
}

/* The predictor that ranks next after `last`, which may be GT_NONE; or GT_NONE if no value is
 * larger than `least`. */
static size_t next_largest(const gt_explained_row *explained, size_t last, double least) {
    double limit = last == GT_NONE ? INFINITY : fabs(explained->values[last]);
    double largest = least;
    size_t next = GT_NONE;
    for (size_t p = 0; p < explained->predictors->count; p++) {
        double size = fabs(explained->values[p]);
        if (size > largest && (size < limit || (size == limit && p > last))) {
            largest = size;
            next = p;
        }
    }
    return next;
}

void gt_add_reasons(const gt_explained_row *explained, size_t count, GPtrArray *reasons) {
    size_t predictor = GT_NONE;
    double least = 0;
    for (size_t rank = 0; rank < count; rank++) {
        if (rank == 0 || predictor != GT_NONE)
            predictor = next_largest(explained, predictor, least);
        if (rank == 0 && predictor != GT_NONE)
            least = ROUNDING * fabs(explained->values[predictor]);
        g_ptr_array_add(reasons, predictor == GT_NONE ? NULL : reason_for(explained, predictor));
    }
}
