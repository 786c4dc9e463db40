#include "conformance/test_case.h"

#include "base/memory.h"
#include "space/schema/rule.h"

#include <math.h>

enum {
    QUICK_COUNT = 9
};

void *gt_case_keep(gt_case *subject, void *block) {
    g_ptr_array_add(subject->blocks, block);
    return block;
}

static const gt_schema *schema_of(const gt_case *subject) {
    return subject->problem->space->schema;
}

static gt_task task_of(const gt_case *subject) {
    return subject->problem->space->design->task;
}

static const gridtune_layout *layout_of(const gt_case *subject) {
    return subject->problem->layout;
}

static gridtune_value default_of(const gt_case *subject, size_t parameter) {
    return gt_schema_default(schema_of(subject), parameter, task_of(subject),
                             layout_of(subject)->n_columns);
}

char *gt_case_describe(const gt_case *subject, const gridtune_value *values) {
    const gt_schema *schema = schema_of(subject);
    GString *text = g_string_new(NULL);
    for (size_t j = 0; j < schema->n_own; j++) {
        if (gt_value_equal(values[j], default_of(subject, j)))
            continue;
        g_autofree char *value = gt_value_format(schema, j, values[j]);
        g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", schema->parameters[j].name,
                               value);
    }
    return g_string_free(g_string_append(text, text->len ? "" : "the defaults"), FALSE);
}

void gt_case_announce(const gt_case *subject, const char *function, const gridtune_value *values) {
    g_autofree char *described = gt_case_describe(subject, values);
    g_autofree char *text =
        g_strconcat(function, ", on ", subject->problem->name, ", at ", described,
                    subject->stage ? ", " : NULL, subject->stage, NULL);
    /* The reply must not use up, or suffer, a failed allocation that is meant for the plugin. */
    size_t countdown = gt_fail_allocation(0);
    gt_check_reply_send(subject->transport, GT_CHECK_RUNNING, text);
    gt_fail_allocation(countdown);
}

static bool is_legal(const gt_case *subject, size_t parameter, double number) {
    return gt_bounds_hold(gt_schema_bounds(schema_of(subject), parameter, task_of(subject),
                                           layout_of(subject)->n_columns),
                          number);
}

/* The default, but for a count that one fit answers whole: that is what a fit's time goes with. */
static gridtune_value starting_value(const gt_case *subject, size_t parameter) {
    const gridtune_parameter *declared = &schema_of(subject)->parameters[parameter];
    gridtune_value value = default_of(subject, parameter);
    if (subject->quick && declared->type == GRIDTUNE_INTEGER &&
        declared->sharing == GRIDTUNE_HIGHEST && is_legal(subject, parameter, QUICK_COUNT))
        value.number = fmin(value.number, QUICK_COUNT);
    return value;
}

static const gridtune_value *blank_inactive(const gt_case *subject, gridtune_value *values) {
    for (size_t j = 0; j < schema_of(subject)->n_own; j++)
        if (!gt_candidate_is_active(subject->problem->space, values, j))
            values[j] = default_of(subject, j);
    return values;
}

const gridtune_value *gt_case_defaults(gt_case *subject) {
    size_t count = schema_of(subject)->n_parameters;
    gridtune_value *values = GT_CASE_NEW(subject, gridtune_value, count + 1);
    for (size_t j = 0; j < count; j++)
        values[j] = starting_value(subject, j);
    return blank_inactive(subject, values);
}

const gridtune_value *gt_case_change(gt_case *subject, const gridtune_value *values,
                                     size_t parameter, gridtune_value value) {
    size_t size = schema_of(subject)->n_parameters * sizeof *values;
    gridtune_value *changed = gt_case_keep(subject, g_memdup2(values, size));
    changed[parameter] = value;
    return blank_inactive(subject, changed);
}

bool gt_case_word(const gt_case *subject, size_t parameter, size_t place, gridtune_value *word) {
    const gt_rule *rule = gt_schema_rule(schema_of(subject), parameter);
    if (place >= rule->words->len || !(rule->choices[task_of(subject)] & gt_choice_bit(place)))
        return false;
    *word = (gridtune_value){.word = gt_rule_word(rule, place)};
    return gt_schema_restore(schema_of(subject), parameter, word);
}

bool gt_case_number(const gt_case *subject, const gridtune_value *values, size_t parameter,
                    bool above, gridtune_value *number) {
    const gt_schema *schema = schema_of(subject);
    if (!gt_parameter_is_numeric(&schema->parameters[parameter]) || values[parameter].word)
        return false;
    double from = values[parameter].number;
    double position = gt_value_position(schema, parameter, values[parameter]);
    const double tries[] = {from / 4, from * 4, 3, 0.5, from / 2, from * 2, from + 1};
    for (size_t t = 0; t < G_N_ELEMENTS(tries); t++) {
        bool whole = schema->parameters[parameter].type == GRIDTUNE_INTEGER;
        *number = (gridtune_value){.number = (whole ? round(tries[t]) : tries[t]) + 0.0};
        double tried = gt_value_position(schema, parameter, *number);
        if (is_legal(subject, parameter, number->number) &&
            (above ? tried > position : tried < position))
            return true;
    }
    return false;
}

gt_fitter gt_fitter_for(gt_case *subject) {
    const gridtune_rows *held_out = subject->problem->split.held_out;
    return (gt_fitter){.subject = subject,
                       .host = {.plugin = subject->plugin,
                                .context = {.layout = layout_of(subject),
                                            .seed = subject->request->seed,
                                            .memory = subject->request->memory}},
                       .train = subject->problem->split.train,
                       .held_out = held_out ? *held_out : (gridtune_rows){0}};
}

void gt_fitter_end(gt_fitter *fitter, gridtune_scope scope) {
    gt_memos_end(&fitter->predicting, scope);
    gt_host_end(&fitter->host, scope);
}

void gt_fitter_clear(gt_fitter *fitter) {
    gt_fitter_end(fitter, GRIDTUNE_SPLIT);
}

static void set_supported_outputs(gt_fitter *fitter, const gridtune_value *values) {
    const gt_case *subject = fitter->subject;
    fitter->host.supported_outputs = gt_supported_outputs(
        subject->plugin->table.flags,
        subject->probabilities && gt_schema_has_probabilities(schema_of(subject), values),
        subject->problem->n_classes);
    fitter->host.context.probabilities = fitter->host.supported_outputs & GT_OUTPUT_PROBABILITIES;
}

/* The first score stands for both the model and its one prediction. */
static bool evaluate(gt_fitter *fitter, const gridtune_value *values, gt_predictions *score,
                     GError **error) {
    gt_case_announce(fitter->subject, "evaluate", values);
    gt_fitter_end(fitter, GRIDTUNE_MODEL);
    *score = (gt_predictions){.n_rows = 1};
    bool done = gt_host_evaluate(&fitter->host, values, &(gridtune_split){0}, score, error);
    gt_case_keep(fitter->subject, score->numbers);
    return done;
}

bool gt_fitter_fit(gt_fitter *fitter, const gridtune_value *values, GError **error) {
    if (fitter->host.plugin->table.evaluate)
        return evaluate(fitter, values, &(gt_predictions){0}, error);
    gt_case_announce(fitter->subject, "fit", values);
    gt_fitter_end(fitter, GRIDTUNE_MODEL);
    set_supported_outputs(fitter, values);
    if (gt_host_fit(&fitter->host, values, &fitter->train, error))
        return true;
    gt_fitter_end(fitter, GRIDTUNE_SPLIT);
    return false;
}

bool gt_fitter_load(gt_fitter *fitter, const void *bytes, size_t size, GError **error) {
    const gridtune_value *values = fitter->subject->values;
    gt_case_announce(fitter->subject, "load", values);
    gt_fitter_end(fitter, GRIDTUNE_SPLIT);
    set_supported_outputs(fitter, values);
    void *copy = gt_memos_allocate(&fitter->host.memos, GRIDTUNE_MODEL, size, 1, error);
    if (copy && size > 0)
        memcpy(copy, bytes, size);
    if (!copy)
        return false;
    return gt_host_load(&fitter->host, values, copy, size, error);
}

bool gt_fitter_predict(gt_fitter *fitter, const gridtune_value *values, gt_predictions *answer,
                       GError **error) {
    if (fitter->host.plugin->table.evaluate) {
        if (!evaluate(fitter, values, answer, error))
            return false;
        if (!isfinite(*answer->numbers))
            return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "the first score is %g", *answer->numbers);
        return true;
    }
    gt_case_announce(fitter->subject, "predict", values);
    gt_predict_request request = {.values = values,
                                  .rows = &fitter->held_out,
                                  .outputs = fitter->host.supported_outputs,
                                  .memos = &fitter->predicting};
    if (!gt_host_predict(&fitter->host, &request, answer, error))
        return false;
    gt_case_keep(fitter->subject, answer->numbers);
    return true;
}

bool gt_fitter_expect(gt_fitter *fitter, const gridtune_value *values, gt_predictions expected,
                      GError **error) {
    gt_predictions got;
    if (!gt_fitter_predict(fitter, values, &got, error))
        return false;
    if (fitter->host.plugin->table.evaluate && *got.numbers != *expected.numbers)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "the first score is %.17g, but was %.17g before",
                       *got.numbers, *expected.numbers);
    return gt_predictions_match(got, expected, 0, error);
}

bool gt_fitter_write(gt_fitter *fitter, const char *name,
                     bool (*function)(gridtune_call *, const void *), gt_writer *output,
                     GError **error) {
    const gridtune_value *values = fitter->subject->values;
    gt_case_announce(fitter->subject, name, values);
    gt_writer_clear(output);
    return gt_host_write(&fitter->host, name, function, values, output, error);
}

bool gt_case_alone(gt_case *subject, const gridtune_value *values, gt_predictions *answer,
                   GError **error) {
    g_auto(gt_fitter) fitter = gt_fitter_for(subject);
    *answer = (gt_predictions){0};
    if (!gt_fitter_fit(&fitter, values, NULL))
        return true;
    return gt_fitter_predict(&fitter, values, answer, error);
}

static bool match_part(const char *part, const double *got, const double *expected, size_t width,
                       size_t first_row, size_t n_rows, GError **error) {
    for (size_t i = 0; got && expected && i < n_rows * width; i++)
        if (got[i] != expected[first_row * width + i])
            return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                           "row %zu has the %s %.17g, but had %.17g from a fit of its own",
                           first_row + i / width + 1, part, got[i],
                           expected[first_row * width + i]);
    return true;
}

bool gt_predictions_match(gt_predictions got, gt_predictions expected, size_t first_row,
                          GError **error) {
    gridtune_output a = gt_predictions_parts(got);
    gridtune_output b = gt_predictions_parts(expected);
    if (!match_part("probability", a.probabilities, b.probabilities, got.n_classes, first_row,
                    got.n_rows, error))
        return false;
    if (!match_part("margin", a.margins, b.margins, 1, first_row, got.n_rows, error))
        return false;
    return match_part("prediction", a.values, b.values, 1, first_row, got.n_rows, error);
}
