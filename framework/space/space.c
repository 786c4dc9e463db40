#include "space/space.h"

#include "base/compare.h"
#include "base/memory.h"
#include "space/cost_thresholds.h"
#include "space/request/request_internal.h"
#include "space/schema/parts.h"
#include "space/space_internal.h"

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

enum {
    DEFAULT_LEVELS = 5
};

/* ---- Reading ---- */

void gt_space_mark_given(gt_space *space, size_t parameter) {
    size_t place = 0;
    while (place < space->named->len && gt_space_named(space, place) != parameter)
        place++;
    if (place == space->named->len)
        g_array_append_val(space->named, parameter);
    space->dimensions[parameter].given = true;
}

/* Puts the parameter's name before the error, and returns false. */
static bool fail_in(const gt_space *space, size_t parameter, GError **error) {
    const gt_schema *schema = space->schema;
    g_prefix_error(error, "%s: %s: ", schema->table->name, schema->parameters[parameter].name);
    return false;
}

static bool read_defaults(gt_space *space, GError **error) {
    for (size_t i = 0; i < space->schema->n_parameters; i++) {
        const char *text = gt_schema_rule(space->schema, i)->texts[space->context.task].initial;
        g_auto(gt_axis) axis = {0};
        if (!gt_axis_read_own(&axis, &space->context, i, text, error))
            return fail_in(space, i, error);
        space->dimensions[i] =
            (gt_dimension){.initial = gt_axis_value(&axis, 0), .column = GT_NONE};
    }
    return true;
}

static bool read_crossed(gt_space *space, const gt_model_request *model_request, GError **error) {
    for (size_t i = 0; i < model_request->crossed->len; i++) {
        const gt_assignment *assignment = &g_array_index(model_request->crossed, gt_assignment, i);
        if (assignment->item.widens)
            continue;
        gt_space_mark_given(space, assignment->parameter);
        if (!gt_model_request_read(model_request, assignment, &space->context,
                                   &space->dimensions[assignment->parameter].axis, error))
            return false;
    }
    return true;
}

static void append_value(gt_axis *axis, gridtune_value value) {
    if (!axis->values)
        axis->values = g_array_new(FALSE, FALSE, sizeof value);
    g_array_append_val(axis->values, value);
}

static bool read_rows(gt_space *space, const gt_model_request *model_request, GError **error) {
    if (model_request->columns->len == 0)
        return true;
    space->n_columns = model_request->columns->len;
    space->n_rows = model_request->fields->len / space->n_columns;
    space->rows = GT_NEW(gridtune_value, model_request->fields->len, error);
    if (!space->rows)
        return false;
    for (size_t i = 0; i < model_request->fields->len; i++) {
        const gt_assignment *field = &g_array_index(model_request->fields, gt_assignment, i);
        gt_dimension *dimension = &space->dimensions[field->parameter];
        g_auto(gt_axis) axis = {0};
        if (field->item.kind != GT_ITEM_NONE &&
            !gt_model_request_read(model_request, field, &space->context, &axis, error))
            return false;
        space->rows[i] =
            field->item.kind != GT_ITEM_NONE ? gt_axis_value(&axis, 0) : dimension->initial;
        dimension->column = i % space->n_columns;
        append_value(&dimension->axis, space->rows[i]);
    }
    for (size_t column = 0; column < space->n_columns; column++)
        for (size_t i = column; i < model_request->fields->len; i += space->n_columns)
            if (g_array_index(model_request->fields, gt_assignment, i).item.kind != GT_ITEM_NONE)
                gt_space_mark_given(space, g_array_index(model_request->columns, size_t, column));
    return true;
}

static void add_cost_thresholds(gt_space *space, bool is_searched) {
    const gt_design *design = space->design;
    size_t parameter = space->schema->threshold;
    if (!design || !design->minimises_cost || design->n_classes != 2)
        return;
    double thresholds[GT_MAX_COST_THRESHOLDS];
    size_t count = gt_cost_thresholds(design, thresholds);
    for (size_t i = 0; i < (is_searched ? count : 1); i++)
        append_value(&space->dimensions[parameter].axis, (gridtune_value){.number = thresholds[i]});
    g_array_append_val(space->named, parameter);
}

/* Gives every other parameter its default grid, or its default. */
static bool read_rest(gt_space *space, const gt_space_settings *settings, GError **error) {
    for (size_t i = 0; i < space->schema->n_parameters; i++) {
        gt_dimension *dimension = &space->dimensions[i];
        const char *grid = gt_schema_rule(space->schema, i)->texts[space->context.task].grid;
        if (!dimension->axis.values && space->default_grid && grid) {
            if (!gt_axis_read_grid(&dimension->axis, &space->context, i, error))
                return fail_in(space, i, error);
            g_array_append_val(space->named, i);
        }
        if (!dimension->axis.values && i == space->schema->threshold)
            add_cost_thresholds(space, !settings->as_given && !settings->single);
        if (!dimension->axis.values)
            append_value(&dimension->axis, dimension->initial);
        gt_axis_merge(&dimension->axis);
    }
    return true;
}

static int compare_numbers(const void *a, const void *b) {
    double x = ((const gridtune_value *)a)->number;
    double y = ((const gridtune_value *)b)->number;
    return GT_COMPARE(x, y);
}

static void sort_if_numbers(GArray *values) {
    for (size_t i = 0; i < values->len; i++)
        if (g_array_index(values, gridtune_value, i).word)
            return;
    g_array_sort(values, compare_numbers);
}

/* Every axis has its values by now, so each earlier candidate stays one. */
static bool widen(gt_space *space, const gt_model_request *model_request, GError **error) {
    for (size_t i = 0; i < model_request->crossed->len; i++) {
        const gt_assignment *assignment = &g_array_index(model_request->crossed, gt_assignment, i);
        if (!assignment->item.widens)
            continue;
        const gridtune_parameter *declared = &space->schema->parameters[assignment->parameter];
        gt_axis *axis = &space->dimensions[assignment->parameter].axis;
        if (declared->type == GRIDTUNE_TEMPLATE || !gridtune_value_is_set(gt_axis_value(axis, 0)))
            gt_axis_clear(axis);
        gt_space_mark_given(space, assignment->parameter);
        if (!gt_model_request_read(model_request, assignment, &space->context, axis, error))
            return false;
        gt_axis_merge(axis);
        if (gt_parameter_is_numeric(declared))
            sort_if_numbers(axis->values);
        space->default_grid = false;
    }
    return true;
}

static bool asks_for_search(const gt_space *space) {
    for (size_t i = 0; i < space->schema->n_parameters; i++)
        if (space->dimensions[i].axis.several)
            return true;
    return false;
}

/* ---- Which parameters the candidates use ---- */

static bool report_unused(const gt_space *space, size_t parameter, gt_notes *notes,
                          GError **error) {
    const gt_schema *schema = space->schema;
    const char *model = schema->table->name;
    const gridtune_parameter *declared = &schema->parameters[parameter];
    if (parameter >= schema->n_own && !gt_space_admits(space, parameter)) {
        if (space->context.task == GT_REGRESSION)
            return BAD(error,
                       "%s: %s is for classification, and this is a regression; leave it out, or "
                       "give --task classification",
                       model, declared->name);
        return BAD(error, "%s: %s is for two classes, and there are %zu; leave it out", model,
                   declared->name, space->design->n_classes);
    }
    if (declared->hint && !gt_space_admits(space, parameter))
        return BAD(error, "%s: %s is not for %s; %s", model, declared->name,
                   gt_task_word(space->context.task), declared->hint);
    if (notes)
        gt_remark(notes, "inactive", "%s: %s is left out, since it has an effect only with %s.",
                  model, declared->name, declared->active);
    return true;
}

/* Keeps in `named` the given and the used, and lists the searched. */
static bool list_parameters(gt_space *space, bool single, gt_notes *notes, GError **error) {
    const gt_schema *schema = space->schema;
    guint n_kept = 0;
    for (size_t i = 0; i < space->named->len; i++) {
        size_t parameter = g_array_index(space->named, size_t, i);
        const gt_dimension *dimension = &space->dimensions[parameter];
        bool several = dimension->axis.values->len > 1 || dimension->axis.intervals;
        if (several && single)
            return BAD(error, "%s: %s has several values; give one for a fit, or run a search",
                       schema->table->name, schema->parameters[parameter].name);
        if (dimension->given && !dimension->used && !report_unused(space, parameter, notes, error))
            return false;
        if (dimension->given || dimension->used)
            g_array_index(space->named, size_t, n_kept++) = parameter;
        if (several && dimension->used)
            g_array_append_val(space->searched, parameter);
    }
    g_array_set_size(space->named, n_kept);
    return true;
}

/* ---- The space ---- */

static gt_space *empty_space(const gt_schema *schema, const gt_request *request,
                             const gt_space_settings *settings, const size_t *widths) {
    const gt_design *design = settings->design;
    gt_task forced = request ? gt_request_task(request, NULL) : GT_TASK_UNKNOWN;
    gt_space *space = g_new(gt_space, 1);
    *space = (gt_space){
        .schema = schema,
        .design = design,
        .context = {.schema = schema,
                    .design = design,
                    .task = design ? design->task : forced,
                    .p = design ? MAX(settings->p, 1) : 0,
                    .units = settings->units,
                    .levels = settings->levels ? settings->levels : DEFAULT_LEVELS,
                    .words = g_string_chunk_new(64),
                    .weights = g_hash_table_new_full(NULL, NULL, NULL, g_free)},
        .dimensions = g_new0(gt_dimension, schema->n_parameters + 1),
        .n_dimensions = schema->n_parameters,
        .named = g_array_new(FALSE, FALSE, sizeof(size_t)),
        .searched = g_array_new(FALSE, FALSE, sizeof(size_t)),
        .n_rows = 1,
        .widths = g_memdup2(widths, schema->n_steps * sizeof *widths),
    };
    space->context.widths = space->widths;
    return space;
}

static bool read_values(gt_space *space, const gt_model_request *request,
                        const gt_space_settings *settings, GError **error) {
    if (!read_defaults(space, error))
        return false;
    if (request && !read_rows(space, request, error))
        return false;
    if (request && !read_crossed(space, request, error))
        return false;
    bool is_users_grid = asks_for_search(space) || (request && request->lists_candidates);
    space->default_grid = !settings->as_given && !settings->single && !is_users_grid;
    if (!read_rest(space, settings, error))
        return false;
    return !request || widen(space, request, error);
}

/* Notes the steps of a chain whose width has one value. Returns whether any of them is new. */
static bool learn_widths(const gt_space *space, size_t *widths) {
    bool learned = false;
    for (size_t s = 0; s < space->schema->n_steps; s++) {
        size_t parameter = space->schema->parts[s].width_parameter;
        if (parameter >= space->n_dimensions || widths[s] > 0) /* as GT_NONE is */
            continue;
        const gt_axis *axis = &space->dimensions[parameter].axis;
        gridtune_value value = gt_axis_value(axis, 0);
        if (axis->values->len > 1 || axis->intervals || value.word || value.number < 1)
            continue;
        widths[s] = (size_t)value.number;
        learned = true;
    }
    return learned;
}

/* After a step whose width is searched, a value in p is worked out for each candidate. */
static bool check_values_in_p(const gt_space *space, GError **error) {
    for (size_t j = 0; space->context.p > 0 && j < space->n_dimensions; j++) {
        const gt_axis *axis = &space->dimensions[j].axis;
        for (size_t i = 0; gt_axis_p(&space->context, j) == 0 && i < axis->values->len; i++) {
            gridtune_value value = gt_axis_value(axis, i);
            if (gt_value_is_in_p(space->schema, j, value) &&
                !gt_syntax_amount(value.word, 1, &(double){0}))
                return BAD(
                    error,
                    "%s: %s: \"%s\" is a range in p, which changes with the step before it; list "
                    "single values, as in p/4,p/2,p",
                    space->schema->table->name, space->schema->parameters[j].name, value.word);
        }
    }
    return true;
}

/* A part's values may depend on the width of the step before it, so they are read again whenever
 * another such width has proved to be fixed. */
static gt_space *read_space(const gt_schema *schema, const gt_request *request,
                            const gt_space_settings *settings, GError **error) {
    g_autofree size_t *widths = g_new0(size_t, schema->n_steps);
    for (;;) {
        g_autoptr(gt_space) space = empty_space(schema, request, settings, widths);
        if (!gt_schema_serves(schema, space->context.task)) {
            gt_set_error(error, GRIDTUNE_BAD_INPUT,
                         "%s does not do %s; choose another model, or give --task",
                         schema->table->name, gt_task_word(space->context.task));
            return NULL;
        }
        if (!read_values(space, gt_request_for_model(request, schema), settings, error))
            return NULL;
        if (!learn_widths(space, widths))
            return g_steal_pointer(&space);
    }
}

gt_space *gt_space_new(const gt_schema *schema, const gt_request *request,
                       const gt_space_settings *settings, gt_notes *notes, GError **error) {
    if (settings->design && schema->table->flags & GRIDTUNE_STEP) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT,
                     "%s is a step, so a model must follow it, as in %s+MODEL", schema->table->name,
                     schema->table->name);
        return NULL;
    }
    g_autoptr(gt_space) space = read_space(schema, request, settings, error);
    if (!space)
        return NULL;
    if (!check_values_in_p(space, error))
        return NULL;
    if (!gt_space_check_templates(space, error)) {
        g_prefix_error(error, "%s: ", schema->table->name);
        return NULL;
    }
    gt_space_mark_used(space);
    if (!list_parameters(space, settings->single, notes, error))
        return NULL;
    return g_steal_pointer(&space);
}

void gt_space_free(gt_space *space) {
    if (!space)
        return;
    for (size_t i = 0; i < space->n_dimensions; i++)
        gt_axis_clear(&space->dimensions[i].axis);
    g_free(space->dimensions);
    g_string_chunk_free(space->context.words);
    g_hash_table_unref(space->context.weights);
    g_array_unref(space->named);
    g_array_unref(space->searched);
    g_free(space->widths);
    g_free(space->rows);
    g_free(space);
}

static size_t parameter_at(const GArray *parameters, size_t index) {
    return index < parameters->len ? g_array_index(parameters, size_t, index) : GT_NONE;
}

size_t gt_space_named(const gt_space *space, size_t index) {
    return parameter_at(space->named, index);
}

size_t gt_space_searched(const gt_space *space, size_t index) {
    return parameter_at(space->searched, index);
}

bool gt_space_is_given(const gt_space *space, size_t parameter) {
    return space->dimensions[parameter].given;
}
