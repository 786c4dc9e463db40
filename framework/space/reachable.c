/* What holds for the candidates of a space, found from the choices that they reach and without
 * listing them. */
#include "space/space_internal.h"

bool gt_space_admits(const gt_space *space, size_t parameter) {
    gt_task task = space->context.task;
    if (parameter == space->schema->threshold && space->design && space->design->n_classes != 2)
        return false;
    return gt_schema_rule(space->schema, parameter)->active.tasks & gt_choice_bit(task);
}

/* Whether some, or with `all` every, combination of the reachable choices meets the condition. */
static bool can_hold(const gt_condition *condition, const gt_choices *reachable, bool all) {
    for (size_t i = 0; i < condition->n_clauses; i++) {
        gt_clause clause = condition->clauses[i];
        gt_choices choices = reachable[clause.parameter];
        if (all ? choices & ~clause.allowed : !(choices & clause.allowed))
            return false;
    }
    return true;
}

/* For each choice or boolean, the values that candidates from one row of explicit values have. */
static void find_reachable(const gt_space *space, size_t row, gt_choices *reachable) {
    const gt_schema *schema = space->schema;
    for (size_t i = 0; i < schema->n_parameters; i++) {
        reachable[i] = 0;
        if (!gt_parameter_has_choices(&schema->parameters[i]))
            continue;
        const gt_condition *active = &gt_schema_rule(schema, i)->active;
        bool admitted = gt_space_admits(space, i);
        size_t count = 0;
        const gridtune_value *values = gt_space_values(space, row, i, &count);
        if (admitted && can_hold(active, reachable, false))
            for (size_t j = 0; j < count; j++)
                reachable[i] |= gt_choice_bit((size_t)values[j].number);
        if (!admitted || !can_hold(active, reachable, true))
            reachable[i] |= gt_choice_bit((size_t)space->dimensions[i].initial.number);
    }
}

void gt_space_mark_used(gt_space *space) {
    const gt_schema *schema = space->schema;
    g_autofree gt_choices *reachable = g_new0(gt_choices, schema->n_parameters + 1);
    for (size_t row = 0; row < space->n_rows; row++) {
        find_reachable(space, row, reachable);
        for (size_t i = 0; i < schema->n_parameters; i++)
            space->dimensions[i].used |=
                gt_space_admits(space, i) &&
                can_hold(&gt_schema_rule(schema, i)->active, reachable, false);
    }
}

bool gt_space_meets(const gt_space *space, const gt_condition *condition, bool all) {
    if (!(condition->tasks & gt_choice_bit(space->context.task)))
        return false;
    g_autofree gt_choices *reachable = g_new0(gt_choices, space->schema->n_parameters + 1);
    for (size_t row = 0; row < space->n_rows; row++) {
        find_reachable(space, row, reachable);
        if (can_hold(condition, reachable, all) != all)
            return !all;
    }
    return all;
}

/* A reachable value that fails the condition, as "solver=dual"; NULL if there is none. */
static char *find_violation(const gt_schema *schema, const gt_condition *condition,
                            const gt_choices *reachable) {
    for (size_t i = 0; i < condition->n_clauses; i++) {
        gt_clause clause = condition->clauses[i];
        gt_choices outside = reachable[clause.parameter] & ~clause.allowed;
        if (outside)
            return g_strdup_printf("%s=%s", schema->parameters[clause.parameter].name,
                                   gt_rule_word(gt_schema_rule(schema, clause.parameter),
                                                (size_t)__builtin_ctzll(outside)));
    }
    return NULL;
}

bool gt_space_has_probabilities(const gt_space *space, char **reason) {
    const gt_schema *schema = space->schema;
    g_autofree gt_choices *reachable = g_new0(gt_choices, schema->n_parameters + 1);
    g_autofree char *violation =
        schema->table->flags & GRIDTUNE_PROBABILITIES ? NULL : g_strdup(schema->table->name);
    for (size_t row = 0; !violation && row < space->n_rows; row++) {
        find_reachable(space, row, reachable);
        violation = find_violation(schema, gt_schema_probabilities(schema), reachable);
    }
    if (!violation)
        return true;
    if (reason)
        *reason = g_steal_pointer(&violation);
    return false;
}
