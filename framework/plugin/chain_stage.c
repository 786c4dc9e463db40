/* What fitting, loading and predicting all do with the stages of a chain. */
#include "plugin/chain.h"

#include "base/number.h"
#include "base/random.h"

#include <math.h>
#include <stdio.h>

/* Room in a column's name for its number. */
#define NUMBER_SIZE 24

static uint64_t next_serial(void) {
    static atomic_uint_fast64_t last;
    return ++last;
}

const gt_chain *gt_chain_of(gridtune_call *call) {
    return gt_call_of(call)->host->plugin->chain;
}

const gridtune_value *gt_chain_values(gridtune_call *call) {
    const gt_schema *schema = gt_chain_of(call)->schema;
    gridtune_value *values = call->allocate(call, GRIDTUNE_CALL, schema->n_own, sizeof *values);
    if (!values)
        return NULL;
    for (size_t j = 0; j < schema->n_own; j++)
        values[j] = call->values[j];
    gt_schema_resolve(schema, call->layout->n_classes ? GT_CLASSIFICATION : GT_REGRESSION,
                      call->layout->n_columns, values);
    return values;
}

const gridtune_value *gt_chain_model_values(gridtune_call *call) {
    const gt_chain *chain = gt_chain_of(call);
    const gridtune_value *values = gt_chain_values(call);
    return values ? values + chain->parts[chain->n_steps].first_value : NULL;
}

gt_rows_arena gt_chain_arena(gridtune_call *call, gt_memos *memos, gridtune_scope scope) {
    return (gt_rows_arena){.memos = memos, .scope = scope, .error = gt_call_error(call)};
}

/* The model has the seed that it would have alone, and each step one of its own. */
gt_host gt_stage_host(gridtune_call *call, const gt_stage *stage) {
    const gt_host *outer = gt_call_of(call)->host;
    const gridtune_plugin *table = &stage->host.plugin->table;
    gt_host host = stage->host;
    host.context = outer->context;
    host.context.layout = &stage->input.layout;
    host.context.class_weights = stage->host.context.class_weights;
    if (table->flags & GRIDTUNE_STEP)
        host.context.seed = gt_random_derive(call->seed, g_str_hash(table->name));
    host.supported_outputs = outer->supported_outputs;
    host.last_words = outer->last_words;
    host.canceller = outer->canceller;
    host.cell_notes = outer->cell_notes;
    host.cores = outer->cores;
    host.origin = stage->input.origin;
    return host;
}

bool gt_chain_blame(gridtune_call *call, const gt_stage *stage) {
    const gridtune_plugin *table = &stage->host.plugin->table;
    if (table->flags & GRIDTUNE_STEP)
        g_prefix_error(&gt_call_of(call)->error, "%s: ", table->name);
    return false;
}

bool gt_chain_tie_scope(gridtune_call *call, gridtune_scope scope, void (*finish)(void *),
                        void *data) {
    bool *is_tied = call->memo(call, scope, sizeof *is_tied);
    if (!is_tied)
        return false;
    if (!*is_tied)
        *is_tied = call->defer(call, scope, finish, data);
    return *is_tied;
}

/* The later stages point into the earlier ones, so they go first. */
void gt_chain_drop_stages(gt_fitted_chain *fitted, size_t first) {
    for (size_t s = fitted->chain->n_steps + 1; s-- > first;) {
        gt_stage *stage = &fitted->stages[s];
        gt_host_clear(&stage->host);
        gt_memos_clear(&stage->memos);
        *stage = (gt_stage){.host = {.plugin = stage->host.plugin}};
    }
}

static void clear_stages(void *fitted) {
    gt_chain_drop_stages(fitted, 0);
}

gt_fitted_chain *gt_fitted_chain_new(gridtune_call *call, gt_memos *memos, gridtune_scope scope) {
    const gt_chain *chain = gt_chain_of(call);
    GError **error = gt_call_error(call);
    gt_fitted_chain *fitted = gt_memos_allocate(
        memos, scope, 1, sizeof *fitted + (chain->n_steps + 1) * sizeof(gt_stage), error);
    if (!fitted)
        return NULL;
    fitted->chain = chain;
    for (size_t s = 0; s <= chain->n_steps; s++)
        fitted->stages[s].host.plugin = chain->parts[s].plugin;
    return gt_memos_defer(memos, scope, clear_stages, fitted, error) ? fitted : NULL;
}

/* ---- Layouts ---- */

static void show_scaling(gt_rows_arena *arena, const gt_rows_scaling *scaling,
                         gridtune_layout *layout) {
    double *spread = gt_rows_allocate(arena, layout->n_columns, sizeof *spread);
    for (size_t j = 0; spread && j < layout->n_columns; j++)
        spread[j] = scaling->spread[j] == 0 ? 1 : scaling->spread[j];
    layout->center = scaling->center;
    layout->spread = spread;
    if (scaling->response_spread == 0)
        return;
    layout->response_center = scaling->response_center;
    layout->response_spread = scaling->response_spread;
}

bool gt_stage_set_input(gridtune_call *call, gt_stage *stage, const gt_step_rows *source,
                        size_t width) {
    gt_rows_arena arena = gt_chain_arena(call, &stage->memos, GRIDTUNE_SPLIT);
    gridtune_layout *layout = &stage->input.layout;
    stage->input = *source;
    layout->n_columns = width;
    if (stage->scaling.center)
        show_scaling(&arena, &stage->scaling, layout);
    if (stage->host.plugin->table.flags & GRIDTUNE_FACTORS && !layout->n_levels) {
        layout->n_levels = gt_rows_allocate(&arena, width, sizeof *layout->n_levels);
        layout->levels = gt_rows_allocate(&arena, width, sizeof *layout->levels);
    }
    if (arena.failed)
        return false;
    stage->input_serial = next_serial();
    return gt_rows_narrow(&arena, &source->rows, source->layout.n_columns, width, &stage->scaling,
                          &stage->input.rows);
}

/* Sets the input column that a step's output column stands for, or GT_NONE if it is a new one. */
static bool find_source(const gt_stage *stage, size_t column, size_t *source, GError **error) {
    const gridtune_plugin *table = &stage->host.plugin->table;
    size_t n_inputs = stage->input.layout.n_columns;
    if (!table->source_column) {
        *source = table->flags & GRIDTUNE_ADDS_COLUMNS && column < n_inputs ? column : GT_NONE;
        return true;
    }
    *source = table->source_column(stage->host.model, column);
    if (*source >= n_inputs)
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED,
                       "source_column gave %zu, but there are %zu columns", *source, n_inputs);
    return true;
}

static const char *numbered_name(gt_rows_arena *arena, const char *stem, size_t number) {
    size_t size = strlen(stem) + NUMBER_SIZE;
    char *name = gt_rows_allocate(arena, size, 1);
    if (name)
        snprintf(name, size, "%s%zu", stem, number);
    return name;
}

/* New columns are numeric, and are numbered after the step's name. The others are as their sources
 * are, or numbered after the word "column" if those have no names. */
static bool describe_columns(gt_rows_arena *arena, const gt_stage *stage, gridtune_layout *output) {
    const gridtune_layout *input = &stage->input.layout;
    size_t width = output->n_columns;
    const char **names = gt_rows_allocate(arena, width, sizeof *names);
    bool *is_categorical = gt_rows_allocate(arena, width, sizeof *is_categorical);
    uint32_t *n_levels = gt_rows_allocate(arena, width, sizeof *n_levels);
    const char *const **levels = gt_rows_allocate(arena, width, sizeof *levels);
    size_t n_new = 0;
    for (size_t j = 0, source = 0; !arena->failed && j < width; j++) {
        if (!find_source(stage, j, &source, arena->error))
            return false;
        if (source == GT_NONE) {
            names[j] = numbered_name(arena, stage->host.plugin->table.name, ++n_new);
            continue;
        }
        names[j] =
            input->names ? input->names[source] : numbered_name(arena, "column ", source + 1);
        is_categorical[j] = input->is_categorical && input->is_categorical[source];
        n_levels[j] = output->n_levels ? output->n_levels[source] : 0;
        levels[j] = n_levels[j] ? output->levels[source] : NULL;
    }
    bool has_levels = output->n_levels && n_new < width;
    output->names = names;
    output->is_categorical = n_new < width ? is_categorical : NULL;
    output->levels = has_levels ? levels : NULL;
    output->n_levels = has_levels ? n_levels : NULL;
    return !arena->failed;
}

static const gridtune_value *copy_values(gt_rows_arena *arena, const gridtune_parameter *parameters,
                                         const gridtune_value *values) {
    size_t count = 0;
    while (parameters[count].name)
        count++;
    gridtune_value *copy = gt_rows_allocate(arena, count, sizeof *copy);
    for (size_t j = 0; !arena->failed && j < count; j++) {
        copy[j].number = values[j].number;
        if (!values[j].word)
            continue;
        size_t size = strlen(values[j].word) + 1;
        char *word = gt_rows_allocate(arena, size, 1);
        copy[j].word = word ? memcpy(word, values[j].word, size) : NULL;
    }
    return copy;
}

bool gt_stage_set_output(gridtune_call *call, gt_stage *stage, const gt_step_rows *source,
                         const gridtune_value *values, size_t width) {
    const gridtune_plugin *table = &stage->host.plugin->table;
    gt_rows_arena arena = gt_chain_arena(call, &stage->memos, GRIDTUNE_MODEL);
    stage->values = copy_values(&arena, table->parameters, values);
    if (arena.failed)
        return false;
    stage->output = *source;
    stage->output_serial = next_serial();
    gridtune_layout *layout = &stage->output.layout;
    layout->n_columns = width;
    if (!table->transform || !(table->width || table->source_column))
        return true;
    return describe_columns(&arena, stage, layout);
}

/* ---- Transforming ---- */

static bool check_numbers(const double *x, size_t count, bool may_be_missing, GError **error) {
    if (gt_are_finite(x, count))
        return true;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(x[i]) && !(may_be_missing && isnan(x[i])))
            return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "the step gave a value of %g", x[i]);
    return true;
}

bool gt_stage_transform(gridtune_call *call, const gt_stage *stage, const gridtune_rows *rows,
                        gt_memos *memos, gridtune_rows *output) {
    GError **error = gt_call_error(call);
    size_t width = stage->output.layout.n_columns;
    double *x = gt_memos_allocate(memos, GRIDTUNE_MODEL, rows->n_rows, width * sizeof *x, error);
    if (!x)
        return false;
    gt_host host = gt_stage_host(call, stage);
    bool is_training = rows == &stage->input.rows;
    if (!(is_training ? gt_host_transform_training : gt_host_transform)(&host, stage->values, rows,
                                                                        width, x, error))
        return false;
    output->x = x;
    output->starts = NULL;
    output->columns = NULL;
    output->entries = NULL;
    bool may_be_missing = gt_call_of(call)->host->plugin->table.flags & GRIDTUNE_MISSING;
    return check_numbers(x, rows->n_rows * width, may_be_missing, error);
}
