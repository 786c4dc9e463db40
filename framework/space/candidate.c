#include "space/candidate.h"

#include "base/number.h"
#include "space/schema/class_weights.h"
#include "space/schema/parts.h"
#include "space/space_internal.h"

#include <math.h>

bool gt_space_enables(const gt_space *space, const gridtune_value *values, size_t parameter) {
    if (parameter == space->schema->threshold && !gt_space_admits(space, parameter))
        return false;
    return gt_condition_holds(&gt_schema_rule(space->schema, parameter)->active,
                              space->context.task, values);
}

bool gt_candidate_is_active(const gt_space *space, const gridtune_value *values, size_t parameter) {
    return gridtune_value_is_set(values[parameter]) && gt_space_enables(space, values, parameter);
}

gridtune_sharing gt_candidate_sharing(const gt_space *space, const gridtune_value *values,
                                      size_t parameter) {
    gridtune_sharing sharing = space->schema->parameters[parameter].sharing;
    if (values[parameter].word && sharing != GRIDTUNE_KEY)
        return GRIDTUNE_REFIT;
    return gt_condition_holds(&gt_schema_rule(space->schema, parameter)->shared,
                              space->context.task, values)
               ? sharing
               : GRIDTUNE_REFIT;
}

bool gt_candidate_is_covered(const gt_space *space, const gridtune_value *values,
                             size_t parameter) {
    gridtune_sharing sharing = space->schema->parameters[parameter].sharing;
    return parameter == space->schema->threshold ||
           ((sharing == GRIDTUNE_HIGHEST || sharing == GRIDTUNE_LOWEST) &&
            gt_condition_holds(&gt_schema_rule(space->schema, parameter)->shared,
                               space->context.task, values));
}

double gt_value_position(const gt_schema *schema, size_t parameter, gridtune_value value) {
    return !value.word && gt_rule_is_unlimited(gt_schema_rule(schema, parameter), value.number)
               ? INFINITY
               : value.number;
}

/* An inactive parameter is simplest, and a number is simpler than a word that stands for one. */
static int complexity_class(const gt_space *space, const gridtune_value *values, size_t parameter) {
    if (!gt_candidate_is_active(space, values, parameter))
        return 0;
    return values[parameter].word && gt_parameter_is_numeric(&space->schema->parameters[parameter])
               ? 2
               : 1;
}

int gt_candidate_compare_simplicity(const gt_space *space, const gridtune_value *a,
                                    const gridtune_value *b) {
    const gt_schema *schema = space->schema;
    for (size_t i = 0; i < schema->n_own; i++) {
        gridtune_simpler simpler = schema->parameters[i].simpler;
        if (simpler == GRIDTUNE_NEITHER)
            continue;
        int order = complexity_class(space, a, i) - complexity_class(space, b, i);
        if (order != 0)
            return order;
        double x = gt_value_position(schema, i, a[i]);
        double y = gt_value_position(schema, i, b[i]);
        if (x != y)
            return (x < y) == (simpler == GRIDTUNE_LOWER) ? -1 : 1;
    }
    return 0;
}

gt_host_values gt_candidate_host_values(const gt_space *space, const gridtune_value *values) {
    const gt_schema *schema = space->schema;
    gt_host_values host = {.scale = schema->scale != GT_NONE && values[schema->scale].number != 0,
                           .threshold = NAN};
    if (schema->threshold != GT_NONE && !values[schema->threshold].word)
        host.threshold = values[schema->threshold].number;
    if (schema->class_weights == GT_NONE)
        return host;
    gridtune_value weights = values[schema->class_weights];
    G_STATIC_ASSERT(GT_WEIGHTS_GIVEN == GT_GIVEN_WEIGHTS);
    host.weighting = (gt_weighting)weights.number;
    host.class_weights = g_hash_table_lookup(space->context.weights, weights.word);
    return host;
}

typedef gt_number_text (*number_writer)(double number);

static char *format_value(const gt_schema *schema, size_t parameter, gridtune_value value,
                          number_writer write) {
    if (value.word)
        return g_strdup(value.word);
    if (!gridtune_value_is_set(value))
        return g_strdup("(not set)");
    if (schema->parameters[parameter].type == GRIDTUNE_BOOLEAN)
        return g_strdup(value.number != 0 ? "true" : "false");
    gt_number_text number = write(value.number);
    return g_strdup(number.text);
}

char *gt_value_format(const gt_schema *schema, size_t parameter, gridtune_value value) {
    return format_value(schema, parameter, value, gt_number_format);
}

/* It is long, and tells no candidate from another. */
static bool is_fixed_template(const gt_space *space, size_t parameter) {
    return space->schema->parameters[parameter].type == GRIDTUNE_TEMPLATE &&
           space->dimensions[parameter].axis.values->len == 1;
}

/* The values as a chain's parts get them, with those in p worked out. */
static gridtune_value *resolved_copy(const gt_space *space, const gridtune_value *values) {
    gridtune_value *copy = g_memdup2(values, space->schema->n_parameters * sizeof *values);
    if (space->context.p > 0)
        gt_schema_resolve(space->schema, space->context.task, space->context.p, copy);
    return copy;
}

static char *format_candidate(const gt_space *space, const gridtune_value *given,
                              number_writer write) {
    g_autofree gridtune_value *values = resolved_copy(space, given);
    GString *text = g_string_new(NULL);
    size_t parameter = 0;
    for (size_t i = 0; (parameter = gt_space_named(space, i)) != GT_NONE; i++) {
        if (!gt_candidate_is_active(space, values, parameter) ||
            is_fixed_template(space, parameter))
            continue;
        g_autofree char *value = format_value(space->schema, parameter, values[parameter], write);
        g_string_append_printf(text, "%s%s=%s", text->len ? " " : "",
                               space->schema->parameters[parameter].name, value);
    }
    return g_string_free(text, FALSE);
}

char *gt_candidate_format(const gt_space *space, const gridtune_value *given) {
    return format_candidate(space, given, gt_number_label);
}

char *gt_candidate_format_exactly(const gt_space *space, const gridtune_value *given) {
    return format_candidate(space, given, gt_number_format);
}

char *gt_candidate_format_with_model(const gt_space *space, const gridtune_value *given) {
    g_autofree char *values = gt_candidate_format(space, given);
    return g_strconcat(space->schema->table->name, *values ? " " : "", values, NULL);
}

static json_t *value_to_json(gridtune_type type, gridtune_value value) {
    if (value.word)
        return json_string(value.word);
    if (type == GRIDTUNE_BOOLEAN)
        return json_boolean(value.number != 0);
    return type == GRIDTUNE_INTEGER && fabs(value.number) <= 0x1p53
               ? json_integer((json_int_t)value.number)
               : json_real(value.number);
}

json_t *gt_candidate_to_json(const gt_space *space, const gridtune_value *given) {
    g_autofree gridtune_value *values = resolved_copy(space, given);
    json_t *object = json_object();
    for (size_t i = 0; i < space->schema->n_parameters; i++) {
        const gridtune_parameter *declared = &space->schema->parameters[i];
        if (gt_candidate_is_active(space, values, i))
            json_object_set_new_nocheck(object, declared->name,
                                        value_to_json(declared->type, values[i]));
    }
    return object;
}
