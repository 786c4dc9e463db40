#include "space/request/request_internal.h"

#include "space/grid/open_values.h"

#include <string.h>

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

const gt_model_request *gt_request_for_model(const gt_request *request, const gt_schema *schema) {
    for (size_t i = 0; request && i < request->n_models; i++)
        if (request->models[i].schema == schema)
            return &request->models[i];
    for (size_t i = 0; request && i < request->n_models; i++)
        if (request->models[i].schema->table == schema->table)
            return &request->models[i];
    return NULL;
}

/* In scikit-learn 1 is a count, and 1.0 is a share: all of them. */
static bool may_mean_all(const gridtune_parameter *declared, const gt_assignment *assignment) {
    gt_item item = assignment->item;
    if (!assignment->by_alias || declared->type != GRIDTUNE_INTEGER || !declared->hint)
        return false;
    if (item.text)
        return g_regex_match_simple("(?<![0-9.])1\\.0*(?![0-9.eE])", item.text, 0, 0);
    return item.kind == GT_ITEM_REAL && item.number == 1;
}

static bool read_values(const gt_assignment *assignment, const gt_axis_context *context,
                        gt_axis *axis, GError **error) {
    if (may_mean_all(&context->schema->parameters[assignment->parameter], assignment))
        return BAD(error, "1.0 could mean one or all");
    if (!gt_axis_add(axis, context, assignment->parameter, assignment->item, error))
        return false;
    if (assignment->line > 0 && axis->several)
        return BAD(error, "\"%s\" is several values; give each its own row", assignment->item.text);
    return true;
}

bool gt_model_request_read(const gt_model_request *model_request, const gt_assignment *assignment,
                           const gt_axis_context *context, gt_axis *axis, GError **error) {
    g_autoptr(GError) cause = NULL;
    if (read_values(assignment, context, axis, &cause))
        return true;
    const gridtune_parameter *declared = &model_request->schema->parameters[assignment->parameter];
    const gridtune_parameter *meant = gt_name_meant(model_request->schema, declared->name);
    g_autoptr(GString) reason = g_string_new(cause->message);
    if (declared->hint)
        g_string_append_printf(reason, "; %s", declared->hint);
    if (meant)
        g_string_append_printf(reason, "; another tool's %s may be %s here", declared->name,
                               meant->name);
    gt_set_error(error, GRIDTUNE_BAD_INPUT, "%s: %s: %s", model_request->schema->table->name,
                 declared->name, reason->str);
    if (assignment->line > 0 && !model_request->file)
        g_prefix_error(error, "row %zu of the grid: ", assignment->line);
    else if (assignment->line > 0)
        g_prefix_error(error, "%s:%zu: ", model_request->file, assignment->line);
    return false;
}

/* ---- Crossed values ---- */

static bool assign(gt_request *request, const char *name, gt_item item, GError **error) {
    if (!gt_request_check_name(request, name, error))
        return false;
    for (size_t model = 0; model < request->n_models; model++) {
        gt_assignment assignment = {.parameter = gt_request_find(request, model, name),
                                    .item = item};
        if (assignment.parameter == GT_NONE)
            continue;
        assignment.by_alias =
            gt_name_is_alias(request->models[model].schema, assignment.parameter, name);
        g_array_append_val(request->models[model].crossed, assignment);
    }
    return true;
}

/* ---- Values from a run's folder ---- */

static bool caller_gives(const gt_request *request, size_t model, size_t parameter) {
    const GArray *crossed = request->grid->crossed;
    for (size_t i = 0; i < crossed->len; i++) {
        const gt_grid_entry *entry = &g_array_index(crossed, gt_grid_entry, i);
        if (entry->item.source == GT_FROM_CALLER &&
            gt_request_find(request, model, entry->name) == parameter)
            return true;
    }
    return false;
}

static bool is_left_out(const gt_request *request, const gt_grid_entry *entry) {
    if (entry->item.source == GT_FROM_CALLER)
        return false;
    for (size_t model = 0; model < request->n_models; model++) {
        size_t parameter = gt_request_find(request, model, entry->name);
        if (parameter == GT_NONE)
            continue;
        bool gives_way =
            entry->item.source == GT_FROM_CANDIDATE ||
            request->models[model].schema->parameters[parameter].type == GRIDTUNE_TEMPLATE;
        if (!gives_way || !caller_gives(request, model, parameter))
            return false;
    }
    return true;
}

static bool check_starts_no_program(const gt_schema *schema, const gt_assignment *assignment,
                                    GError **error) {
    const gridtune_parameter *declared = &schema->parameters[assignment->parameter];
    if (assignment->item.source == GT_FROM_CALLER || declared->type != GRIDTUNE_TEMPLATE)
        return true;
    const char *text = assignment->item.text ? assignment->item.text : "";
    g_autofree char *bare = assignment->item.kind == GT_ITEM_SYNTAX ? gt_open_unquote(text) : NULL;
    return BAD(error,
               "%s: a program is never taken from a run's folder; if you trust this one, give it "
               "again as \"%s\": %s",
               schema->table->name, declared->name, bare ? bare : text);
}

/* ---- Checking, and the task ---- */

static void force_task(gt_request *request, bool classifies, bool regresses, const char *name,
                       const char *word) {
    if (request->task != GT_TASK_UNKNOWN || classifies == regresses)
        return;
    request->task = classifies ? GT_CLASSIFICATION : GT_REGRESSION;
    request->task_reason = g_strjoin("=", name, word, NULL);
}

static void force_by_choices(gt_request *request, const gt_schema *schema, size_t parameter,
                             const gt_axis *axis) {
    const gt_rule *rule = gt_schema_rule(schema, parameter);
    for (size_t i = 0; i < axis->values->len; i++) {
        gridtune_value value = gt_axis_value(axis, i);
        gt_choices choice = gt_choice_bit((size_t)value.number);
        force_task(request, rule->choices[GT_CLASSIFICATION] & choice,
                   rule->choices[GT_REGRESSION] & choice, schema->parameters[parameter].name,
                   value.word);
    }
}

static bool says_default(const char *text) {
    g_autofree char *lower = g_ascii_strdown(text ? text : "", -1);
    return strstr(lower, "default");
}

static bool check_assignments(gt_request *request, const gt_model_request *model_request,
                              const GArray *assignments, GError **error) {
    const gt_schema *schema = model_request->schema;
    gt_axis_context context = {.schema = schema, .levels = 2, .words = request->texts};
    size_t n_values = 0;
    for (size_t i = 0; i < assignments->len; i++) {
        const gt_assignment *assignment = &g_array_index(assignments, gt_assignment, i);
        g_auto(gt_axis) axis = {0};
        if (assignment->item.kind == GT_ITEM_NONE)
            continue;
        if (!check_starts_no_program(schema, assignment, error))
            return false;
        if (!gt_model_request_read(model_request, assignment, &context, &axis, error))
            return false;
        n_values += assignment->line == 0 ? axis.values->len : 0;
        if (n_values > 2 * GT_MAX_CANDIDATES)
            return BAD(error, "%s is given more than the limit of %zu values; take larger steps",
                       schema->table->name, 2 * GT_MAX_CANDIDATES);
        /* What "default" stands for follows the task, and so cannot settle it. */
        if (schema->parameters[assignment->parameter].type == GRIDTUNE_CHOICE &&
            !says_default(assignment->item.text))
            force_by_choices(request, schema, assignment->parameter, &axis);
    }
    return true;
}

static bool take_grid(gt_request *request, GError **error) {
    const gt_grid *grid = request->grid;
    for (guint i = grid->crossed->len; i-- > 0;)
        if (is_left_out(request, &g_array_index(grid->crossed, gt_grid_entry, i)))
            g_array_remove_index(grid->crossed, i);
    for (size_t i = 0; i < grid->crossed->len; i++) {
        const gt_grid_entry *entry = &g_array_index(grid->crossed, gt_grid_entry, i);
        if (!assign(request, entry->name, entry->item, error))
            return false;
    }
    if (gt_request_take_rows(request, error))
        return true;
    if (grid->file)
        g_prefix_error(error, "%s: ", grid->file);
    return false;
}

gt_request *gt_request_from_grid(gt_grid *grid, const gt_schema *const *schemas, size_t n_schemas,
                                 GError **error) {
    g_autoptr(gt_request) request = g_new0(gt_request, 1);
    request->grid = grid;
    request->n_models = n_schemas;
    request->models = g_new0(gt_model_request, n_schemas);
    request->texts = g_string_chunk_new(256);
    for (size_t i = 0; i < n_schemas; i++) {
        request->models[i] = (gt_model_request){
            .schema = schemas[i],
            .crossed = g_array_new(FALSE, FALSE, sizeof(gt_assignment)),
            .columns = g_array_new(FALSE, FALSE, sizeof(size_t)),
            .fields = g_array_new(FALSE, FALSE, sizeof(gt_assignment)),
        };
        force_task(request, gt_schema_serves(schemas[i], GT_CLASSIFICATION),
                   gt_schema_serves(schemas[i], GT_REGRESSION), schemas[i]->table->name, NULL);
    }
    if (!take_grid(request, error))
        return NULL;
    for (size_t i = 0; i < n_schemas; i++) {
        const gt_model_request *model_request = &request->models[i];
        if (!check_assignments(request, model_request, model_request->crossed, error))
            return NULL;
        if (!check_assignments(request, model_request, model_request->fields, error))
            return NULL;
    }
    return g_steal_pointer(&request);
}

gt_task gt_request_task(const gt_request *request, const char **reason) {
    if (reason && request->task != GT_TASK_UNKNOWN)
        *reason = request->task_reason;
    return request->task;
}

const gt_grid *gt_request_grid(const gt_request *request) {
    return request->grid;
}

void gt_request_free(gt_request *request) {
    if (!request)
        return;
    for (size_t i = 0; i < request->n_models; i++) {
        g_array_unref(request->models[i].crossed);
        g_array_unref(request->models[i].columns);
        g_array_unref(request->models[i].fields);
    }
    g_free(request->models);
    g_string_chunk_free(request->texts);
    gt_grid_free(request->grid);
    g_free(request->task_reason);
    g_free(request);
}
