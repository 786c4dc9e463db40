/* Saves, loads and describes a fitted chain. docs/formats.md has the saved bytes. */
#include "plugin/chain.h"

#include <math.h>

/* ---- Saving ---- */

static void write_scaling(gt_writer *writer, const gt_stage *stage) {
    const gt_rows_scaling *scaling = &stage->scaling;
    size_t count = scaling->center ? stage->input.layout.n_columns : 0;
    gt_write_count(writer, count);
    gt_write_array(writer, scaling->center, count, sizeof(double));
    gt_write_array(writer, scaling->spread, count, sizeof(double));
    gt_write_number(writer, scaling->response_center);
    gt_write_number(writer, scaling->response_spread);
}

/* A plugin's `load` gets bytes that are aligned as a block is. */
static size_t padding_at(size_t offset) {
    return -offset % GT_BLOCK_ALIGNMENT;
}

static void write_padding(gt_writer *writer) {
    static const char zeros[GT_BLOCK_ALIGNMENT];
    gt_write_bytes(writer, zeros, padding_at(writer->size));
}

static bool write_step(gridtune_call *call, const gt_stage *stage, gt_writer *writer) {
    gt_host host = gt_stage_host(call, stage);
    g_auto(gt_writer) payload = {0};
    if (!gt_host_write(&host, "save", host.plugin->table.save, stage->values, &payload,
                       gt_call_error(call)))
        return gt_chain_blame(call, stage);
    write_scaling(writer, stage);
    gt_write_count(writer, payload.size);
    write_padding(writer);
    gt_write_array(writer, payload.bytes, payload.size, 1);
    return true;
}

/* The model's `save` or `describe` writes straight to the chain's output. */
static bool pass_to_model(gridtune_call *call, const gt_fitted_chain *fitted, const char *name,
                          bool (*function)(gridtune_call *, const void *)) {
    const gridtune_value *values = gt_chain_model_values(call);
    if (!values)
        return false;
    gt_host host = gt_stage_host(call, &fitted->stages[fitted->chain->n_steps]);
    return gt_host_write(&host, name, function, values, gt_call_of(call)->output,
                         gt_call_error(call));
}

bool gt_chain_save(gridtune_call *call, const void *model) {
    const gt_fitted_chain *fitted = model;
    const gt_stage *last = &fitted->stages[fitted->chain->n_steps];
    g_auto(gt_writer) steps = {0};
    for (const gt_stage *stage = fitted->stages; stage < last; stage++)
        if (!stage->host.plugin->table.resample && !write_step(call, stage, &steps))
            return false;
    write_scaling(&steps, last);
    write_padding(&steps);
    if (!gt_writer_check(&steps, gt_call_error(call)))
        return false;
    call->write(call, steps.bytes, steps.size);
    return pass_to_model(call, fitted, "save", last->host.plugin->table.save);
}

/* ---- Loading ---- */

static bool read_scaling(gt_reader *reader, size_t width, const gridtune_layout *layout,
                         gt_rows_scaling *scaling) {
    size_t count = gt_read_count(reader);
    const double *center = gt_read_array(reader, count, sizeof(double));
    const double *spread = gt_read_array(reader, count, sizeof(double));
    scaling->response_center = gt_read_number(reader);
    scaling->response_spread = gt_read_number(reader);
    if (reader->failed || (count != 0 && count != width))
        return false;
    for (size_t j = 0; j < count; j++)
        if (!isfinite(center[j]) || !isfinite(spread[j]) || spread[j] < 0)
            return false;
    scaling->center = count ? center : NULL;
    scaling->spread = count ? spread : NULL;
    if (layout->n_classes > 0 || count == 0)
        return scaling->response_spread == 0;
    return isfinite(scaling->response_center) && isfinite(scaling->response_spread) &&
           scaling->response_spread >= 0;
}

/* One call of `load`, on its way down the chain. */
typedef struct chain_load {
    gridtune_call *call;
    gt_reader reader;
    size_t size; /* of all the bytes */
    const gt_step_rows *source;
} chain_load;

static bool load_part(chain_load *job, gt_stage *stage, const gridtune_value *values) {
    gridtune_call *call = job->call;
    gt_reader *reader = &job->reader;
    const gridtune_plugin *table = &stage->host.plugin->table;
    size_t width = job->source->layout.n_columns;
    if (table->resample)
        return gt_stage_set_input(call, stage, job->source, width);
    bool is_valid = read_scaling(reader, width, call->layout, &stage->scaling);
    bool is_step = table->flags & GRIDTUNE_STEP;
    size_t size = is_step ? gt_read_count(reader) : 0;
    gt_read_array(reader, padding_at(job->size - reader->left), 1);
    const void *bytes = is_step ? gt_read_array(reader, size, 1) : reader->next;
    if (!is_valid || reader->failed || (stage->scaling.center && !(table->flags & GRIDTUNE_SCALE)))
        return call->fail(call, "the saved model is damaged");
    if (!gt_stage_set_input(call, stage, job->source, width))
        return false;
    stage->host = gt_stage_host(call, stage);
    return gt_host_load(&stage->host, values, bytes, is_step ? size : reader->left,
                        gt_call_error(call));
}

bool gt_chain_load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    gt_fitted_chain *fitted = gt_fitted_chain_new(call, gt_call_of(call)->memos, GRIDTUNE_MODEL);
    const gridtune_value *values = gt_chain_values(call);
    if (!fitted || !values)
        return false;
    const gt_chain *chain = fitted->chain;
    gt_step_rows given = {.layout = *call->layout};
    chain_load job = {call, {.next = bytes, .left = size}, size, &given};
    for (size_t s = 0; s < chain->n_steps; s++) {
        gt_stage *stage = &fitted->stages[s];
        const gridtune_value *own = values + chain->parts[s].first_value;
        size_t width = gt_step_width(chain->schema, s, values, job.source->layout.n_columns);
        if (!load_part(&job, stage, own))
            return gt_chain_blame(call, stage);
        if (!gt_stage_set_output(call, stage, job.source, own, width))
            return gt_chain_blame(call, stage);
        job.source = &stage->output;
    }
    *model = fitted;
    return load_part(&job, &fitted->stages[chain->n_steps],
                     values + chain->parts[chain->n_steps].first_value);
}

/* ---- Describing ---- */

static bool describe_step(gridtune_call *call, const gt_stage *stage) {
    const gridtune_plugin *table = &stage->host.plugin->table;
    if (table->resample) {
        call->print(call, "Step %s: from %zu to %zu training rows\n\n", table->name,
                    stage->input.rows.n_rows, stage->output.rows.n_rows);
        return true;
    }
    call->print(call, "Step %s: from %zu to %zu columns\n", table->name,
                stage->input.layout.n_columns, stage->output.layout.n_columns);
    gt_host host = gt_stage_host(call, stage);
    if (table->describe && !gt_host_write(&host, "describe", table->describe, stage->values,
                                          gt_call_of(call)->output, gt_call_error(call)))
        return gt_chain_blame(call, stage);
    call->print(call, "\n");
    return true;
}

bool gt_chain_describe(gridtune_call *call, const void *model) {
    const gt_fitted_chain *fitted = model;
    for (size_t s = 0; s < fitted->chain->n_steps; s++)
        if (!describe_step(call, &fitted->stages[s]))
            return false;
    const gridtune_plugin *table = &fitted->stages[fitted->chain->n_steps].host.plugin->table;
    call->print(call, "Model %s\n", table->name);
    return table->describe ? pass_to_model(call, fitted, "describe", table->describe) : true;
}

size_t gt_chain_source_column(const gt_fitted_chain *fitted, size_t column) {
    for (size_t s = fitted->chain->n_steps; s-- > 0;) {
        const gt_host *step = &fitted->stages[s].host;
        if (step->plugin->table.transform && step->plugin->table.source_column)
            column = step->plugin->table.source_column(step->model, column);
    }
    return column;
}

/* The table has this function only if each of the model's columns stands for one of the chain's. */
bool gt_chain_importance(gridtune_call *call, const void *model, double *of_columns) {
    const gt_fitted_chain *fitted = model;
    gt_host host = gt_stage_host(call, &fitted->stages[fitted->chain->n_steps]);
    size_t width = host.context.layout->n_columns;
    const gridtune_value *values = gt_chain_model_values(call);
    double *of_inputs = call->allocate(call, GRIDTUNE_CALL, width, sizeof *of_inputs);
    if (!values || !of_inputs)
        return false;
    if (!gt_host_importance(&host, values, of_inputs, gt_call_error(call)))
        return false;
    for (size_t j = 0; j < width; j++)
        of_columns[gt_chain_source_column(fitted, j)] += of_inputs[j];
    return true;
}
