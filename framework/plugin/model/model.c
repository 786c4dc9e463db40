#include "plugin/model/model.h"

#include "base/memory.h"
#include "base/threads/parallel.h"
#include "plugin/model/model_ensemble.h"
#include "space/open_parameters.h"

#include <math.h>

enum {
    /* Rows are prepared and predicted in batches of about this many numbers, which bounds memory.
     */
    BATCH_NUMBERS = 1 << 20,
    MIN_BATCH_ROWS = 512,
    MIN_ROWS_FOR_THREADS = 256
};

#define PREDICTION_MEMORY ((size_t)1 << 30)

struct gt_loaded_model {
    GMutex lock;
    gt_plugin *plugin;
    gt_schema *schema;
    gridtune_value *values;
    gt_host host;
};

gt_model *gt_model_new(void) {
    gt_model *model = g_new0(gt_model, 1);
    model->threshold = NAN;
    model->calibration = GT_NO_CALIBRATION;
    model->loaded = g_new0(gt_loaded_model, 1);
    g_mutex_init(&model->loaded->lock);
    g_atomic_ref_count_init(&model->references);
    return model;
}

gt_model *gt_model_ref(gt_model *model) {
    g_atomic_ref_count_inc(&model->references);
    return model;
}

const gt_model *gt_model_part(const gt_model *model, size_t index) {
    if (model->n_members == 0)
        return index == 0 ? model : NULL;
    if (index < model->n_members)
        return model->members[index].model;
    return index == model->n_members ? model->residual_model : NULL;
}

bool gt_model_can_save(const gt_model *model) {
    const gt_model *part = NULL;
    for (size_t i = 0; (part = gt_model_part(model, i)); i++)
        if (part->remote && part->payload_size == 0)
            return false;
    return true;
}

gt_named_columns gt_model_columns(const gt_model *model) {
    const gt_design *design = model->design;
    if (model->n_members == 0) {
        const gridtune_layout *layout = gt_recipe_layout(model->recipe);
        return (gt_named_columns){layout->n_columns, layout->names};
    }
    if (design->sparse_names)
        return (gt_named_columns){design->sparse_width,
                                  (const char *const *)design->sparse_names->pdata};
    return (gt_named_columns){design->n_dense + design->sparse_width, model->variable_names};
}

bool gt_model_settle_payload(gt_model *model, GError **error) {
    gt_writer *storage = &model->storage;
    gt_writer_reserve(storage, GT_BLOCK_ALIGNMENT);
    if (!gt_writer_check(storage, error))
        return false;
    model->payload_size = storage->size;
    model->payload = memmove(gt_align_block(storage->bytes), storage->bytes, storage->size);
    return true;
}

/* A parameter that the model does not list was inactive, or is newer: it has its default. */
static bool restore_values(const gt_model *model, gt_loaded_model *loaded, GError **error) {
    const gt_schema *schema = loaded->schema;
    size_t p = gt_recipe_layout(model->recipe)->n_columns;
    loaded->values = g_new0(gridtune_value, schema->n_parameters + 1);
    for (size_t i = 0; i < schema->n_own; i++) {
        const char *name = schema->parameters[i].name;
        const json_t *stored = json_object_get(model->params, name);
        gridtune_value *value = &loaded->values[i];
        if (!stored) {
            *value = gt_schema_default(schema, i, model->design->task, p);
            continue;
        }
        *value = (gridtune_value){.number = json_is_true(stored) ? 1 : json_number_value(stored),
                                  .word = json_string_value(stored)};
        if (!gt_schema_restore(schema, i, value))
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s does not take the model's value of %s",
                           model->name, name);
    }
    return true;
}

static void unload(gt_loaded_model *loaded) {
    gt_host_clear(&loaded->host);
    g_clear_pointer(&loaded->values, g_free);
    g_clear_pointer(&loaded->schema, gt_schema_free);
    g_clear_pointer(&loaded->plugin, gt_plugin_free);
}

static bool load(const gt_model *model, gt_loaded_model *loaded, GError **error) {
    unload(loaded);
    g_autofree char *stored = gt_stored_open_parameters(model->params);
    gt_source source = model->source;
    source.open_parameters = stored;
    loaded->plugin = gt_plugin_load(&source, error);
    if (!loaded->plugin)
        return false;
    const gridtune_plugin *table = &loaded->plugin->table;
    loaded->schema = gt_schema_new(table, error);
    if (!loaded->schema)
        return false;
    if (!restore_values(model, loaded, error))
        return false;
    const gridtune_layout *layout = gt_recipe_layout(model->recipe);
    if (!table->load ||
        !(table->flags & (layout->n_classes ? GRIDTUNE_CLASSIFIES : GRIDTUNE_REGRESSES)))
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "this version of %s cannot load such a model",
                       model->name);
    loaded->host =
        (gt_host){.plugin = loaded->plugin,
                  .context = {.layout = layout,
                              .seed = model->seed,
                              .memory = PREDICTION_MEMORY,
                              .probabilities = model->supported_outputs & GT_OUTPUT_PROBABILITIES,
                              .kept = true},
                  .supported_outputs = gt_supported_outputs(
                      table->flags, gt_schema_has_probabilities(loaded->schema, loaded->values),
                      layout->n_classes)};
    if (model->supported_outputs & ~loaded->host.supported_outputs)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the model claims more than %s can give",
                       model->name);
    return gt_host_load(&loaded->host, loaded->values, model->payload, model->payload_size, error);
}

const gt_host *gt_model_open(const gt_model *model, GError **error) {
    if (model->n_members > 0) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT,
                     "an ensemble has no one back end's format; fit a member by itself for that");
        return NULL;
    }
    gt_loaded_model *loaded = model->loaded;
    g_mutex_lock(&loaded->lock);
    if (!loaded->host.has_model)
        load(model, loaded, error);
    const gt_host *host = loaded->host.has_model ? &loaded->host : NULL;
    g_mutex_unlock(&loaded->lock);
    return host;
}

static bool check_not_cancelled(gt_canceller canceller, GError **error) {
    if (!canceller.cancelled || !canceller.cancelled(canceller.user))
        return true;
    g_clear_error(error); /* a plugin that stopped early has failed for no other reason */
    return GT_FAIL(error, GRIDTUNE_CANCELLED, "the prediction was cancelled");
}

static bool predict_batch(const gt_model *model, const gt_host *host, const gt_frame *frame,
                          gt_subset batch, gt_predictions all, GError **error) {
    g_autoptr(gridtune_rows) rows = gt_recipe_apply(model->recipe, frame, batch, error);
    if (!rows)
        return false;
    g_auto(gt_memos) memos = {0};
    gt_predict_request request = {
        .values = model->loaded->values, .rows = rows, .outputs = all.outputs, .memos = &memos};
    gt_predictions part = {0};
    if (!gt_host_predict(host, &request, &part, error))
        return false;
    gt_untrained_apply(&model->untrained, gt_predictions_parts(part).probabilities, part.n_rows,
                       part.n_classes);
    gt_predictions_copy(all, gt_subset_row(batch, 0), part);
    g_free(part.numbers);
    return true;
}

static bool predict_locally(const gt_model *model, const gt_frame *frame, unsigned outputs,
                            size_t n_threads, gt_canceller canceller, gt_predictions *predictions,
                            GError **error) {
    const gt_host *shared = gt_model_open(model, error);
    if (!shared)
        return false;
    *predictions = (gt_predictions){
        .n_rows = frame->n_rows, .n_classes = model->design->n_classes, .outputs = outputs};
    gt_host host = *shared;
    host.canceller = canceller;
    host.context.lanes = frame->n_rows < MIN_ROWS_FOR_THREADS ? 1 : MIN(n_threads, gt_n_cores());
    size_t batch_rows = MAX(BATCH_NUMBERS / (host.context.layout->n_columns + 1), MIN_BATCH_ROWS);
    g_autofree uint32_t *rows = GT_NEW(uint32_t, MIN(batch_rows, frame->n_rows), error);
    if (!rows)
        return false;
    predictions->numbers = GT_NEW(double, gt_predictions_count(*predictions), error);
    if (!predictions->numbers)
        return false;
    for (size_t first = 0; first < frame->n_rows; first += batch_rows) {
        gt_subset batch = {.n_rows = MIN(batch_rows, frame->n_rows - first),
                           .rows = first ? rows : NULL};
        for (size_t i = 0; i < batch.n_rows; i++)
            rows[i] = (uint32_t)(first + i);
        bool done = predict_batch(model, &host, frame, batch, *predictions, error);
        if (!check_not_cancelled(canceller, error) || !done) {
            g_clear_pointer(&predictions->numbers, g_free);
            return false;
        }
    }
    return true;
}

static bool check_outputs(const gt_model *model, unsigned outputs, double threshold,
                          GError **error) {
    if (!isnan(threshold) && model->design->n_classes != 2)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "a threshold needs a model of two classes");
    if (outputs && model->design->n_classes == 0)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "a regression has no probabilities");
    if (outputs & ~model->supported_outputs)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "this %s model gives no probabilities",
                       model->name);
    return true;
}

bool gt_model_predict(const gt_model *model, const gt_frame *frame, unsigned outputs,
                      double threshold, size_t n_threads, gt_canceller canceller,
                      gt_predictions *predictions, GError **error) {
    *predictions = (gt_predictions){0};
    if (!check_not_cancelled(canceller, error))
        return false;
    if (isnan(threshold))
        threshold = model->threshold;
    bool is_chosen = gt_host_chooses_classes(model->design, threshold);
    unsigned needs = outputs | (is_chosen ? GT_OUTPUT_PROBABILITIES : 0U);
    if (!check_outputs(model, needs, threshold, error))
        return false;
    bool predicted = model->remote
                         ? model->remote->predict(model->remote, frame, needs, predictions, error)
                         : (model->n_members ? gt_model_predict_members : predict_locally)(
                               model, frame, needs, n_threads, canceller, predictions, error);
    if (!predicted)
        return false;
    gt_choose_classes(*predictions, model->design, threshold);
    predictions->outputs = outputs;
    return true;
}

/* So that the values still add up to the probability that the model predicts. */
static void share_with_untrained(const gt_untrained_classes *untrained, size_t n_rows,
                                 gridtune_shapley *shapley) {
    double kept = gt_trained_share(untrained);
    shapley->base = kept * shapley->base + gt_untrained_share(untrained, shapley->label);
    for (size_t i = 0; i < n_rows * shapley->n_predictors; i++)
        shapley->values[i] *= kept;
}

bool gt_model_explain(const gt_model *model, const gridtune_rows *rows, size_t lanes,
                      gt_canceller canceller, gridtune_shapley *shapley, GError **error) {
    const gt_host *shared = gt_model_open(model, error);
    if (!shared)
        return false;
    gt_host host = *shared;
    host.canceller = canceller;
    host.context.lanes = MAX(lanes, 1);
    bool done = gt_host_explain(&host, model->loaded->values, rows, shapley, error);
    if (done && shapley->total == GRIDTUNE_TOTAL_PROBABILITY && model->untrained.count > 0)
        share_with_untrained(&model->untrained, rows->n_rows, shapley);
    return check_not_cancelled(canceller, error) && done;
}

bool gt_model_export(const gt_model *model, gt_writer *output, GError **error) {
    const gt_host *host = model->remote ? NULL : gt_model_open(model, error);
    if (!model->remote && !host)
        return false;
    if (!host || !host->plugin->table.export_model)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s has no format of its own to export",
                       model->name);
    return gt_host_write(host, "export", host->plugin->table.export_model, model->loaded->values,
                         output, error);
}

void gt_model_free(gt_model *model) {
    if (!model || !g_atomic_ref_count_dec(&model->references))
        return;
    for (size_t m = 0; m < model->n_members; m++)
        gt_model_free(model->members[m].model);
    g_free(model->members);
    gt_model_free(model->residual_model);
    g_free(model->lookup);
    g_free(model->variable_names);
    unload(model->loaded);
    g_mutex_clear(&model->loaded->lock);
    g_free(model->loaded);
    if (model->remote)
        model->remote->close(model->remote);
    gt_writer_clear(&model->storage);
    gt_source_clear(&model->source);
    gt_notes_clear(&model->notes);
    json_decref(model->training);
    json_decref(model->params);
    g_free(model->importance);
    g_free(model->residuals);
    g_free(model->untrained.labels);
    g_free(model->description);
    gt_background_free(model->background);
    g_clear_pointer(&model->recipe, gt_recipe_free);
    g_clear_pointer(&model->design, gt_design_unref);
    g_free(model->version);
    g_free(model->name);
    g_free(model);
}
