/* The public calls that save, load, describe and use a model. */
#include "api/entry.h"
#include "api/record.h"
#include "base/memory.h"
#include "data/frame/variable_spec.h"
#include "data/load/load.h"
#include "options/cancel.h"
#include "plugin/model/model_file.h"
#include "report/records/summary.h"
#include "search/job/destination.h"

struct gridtune_prediction {
    gt_predictions predictions;
    double *bounds; /* each row's lower end, and then each row's upper; may be NULL */
    gt_notes notes;
};

gridtune_status gridtune_model_save(const gridtune_model *model, const char *path,
                                    gridtune_error **error) {
    gt_entry entry = gt_enter();
    if (gt_is_given(&entry, model, "model") && gt_is_given(&entry, path, "path"))
        gt_model_save(model, path, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_model_load(const char *path, const gridtune_options *options,
                                    gridtune_model **model, gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    *model = NULL;
    if (gt_is_given(&entry, path, "path")) {
        g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_DIR)
                                    ? gt_result_path(path, GT_MODEL_FILE)
                                    : g_strdup(path);
        *model = gt_model_load(file, &entry.options->plugins, &entry.error);
    }
    return gt_leave(entry, error);
}

gridtune_status gridtune_write_model(const gridtune_model *model, gridtune_write_fn write,
                                     void *user, gridtune_error **error) {
    gt_entry entry = gt_enter();
    if (!gt_is_given(&entry, model, "model"))
        return gt_leave(entry, error);
    g_auto(gt_writer) file = {0};
    if (!gt_model_serialize(model, &file, &entry.error))
        return gt_leave(entry, error);
    if (!write((const char *)file.bytes, file.size, user))
        gt_set_error(&entry.error, GRIDTUNE_SYSTEM_ERROR, "the model could not be written");
    return gt_leave(entry, error);
}

gridtune_status gridtune_model_from_bytes(const void *bytes, size_t size,
                                          const gridtune_options *options, gridtune_model **model,
                                          gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    *model = NULL;
    if (!gt_is_given(&entry, bytes, "pointer to the bytes"))
        return gt_leave(entry, error);
    g_auto(gt_writer) aligned = {0};
    gt_write_bytes(&aligned, bytes, size);
    if (gt_writer_check(&aligned, &entry.error))
        *model = gt_model_parse(aligned.bytes, size, &entry.options->plugins, &entry.error);
    return gt_leave(entry, error);
}

static json_t *texts_to_json(const char *const *texts, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, gt_json_text(texts[i]));
    return list;
}

static void add_inputs(json_t *list, GHashTable *seen, const gt_expression *expression) {
    for (size_t op = 0; op < expression->n_ops; op++) {
        char *column = expression->ops[op].column;
        if (column && g_hash_table_add(seen, column))
            json_array_append_new(list, gt_json_text(column));
    }
}

static json_t *inputs_to_json(const gt_design *design) {
    json_t *list = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < design->n_dense; i++)
        add_inputs(list, seen, design->dense[i].expression);
    for (size_t i = 0; i < design->n_sparse_variables; i++)
        add_inputs(list, seen, design->sparse_variables[i].expression);
    if (design->offset)
        add_inputs(list, seen, design->offset->expression);
    return list;
}

static json_t *variables_to_json(const gt_design *design) {
    json_t *list = json_array();
    for (size_t i = 0; i < design->n_dense; i++) {
        const gt_levels *levels = &design->dense[i].levels;
        json_t *names =
            levels->count ? texts_to_json((const char *const *)levels->names, levels->count) : NULL;
        json_t *name = gt_json_text(gt_expression_name(design->dense[i].expression));
        json_array_append_new(list, json_pack("{s:o, s:o*}", "name", name, "levels", names));
    }
    return list;
}

gridtune_record *gridtune_model_record(const gridtune_model *model) {
    gt_entry entry = gt_enter();
    const gt_design *design = model->design;
    gt_named_columns columns = gt_model_columns(model);
    json_t *json = gt_summary_to_json(model);
    json_object_set_new(json, "inputs", inputs_to_json(design));
    json_object_set_new(json, "variables", variables_to_json(design));
    json_object_set_new(json, "prepared",
                        columns.names ? texts_to_json(columns.names, columns.count) : json_null());
    gt_leave(entry, NULL);
    return gt_record_of(json);
}

const double *gridtune_model_importance(const gridtune_model *model) {
    return model->importance;
}

size_t gridtune_model_n_classes(const gridtune_model *model) {
    return model->design->n_classes;
}

const char *gridtune_model_class(const gridtune_model *model, size_t index) {
    return index < model->design->n_classes ? model->design->classes[index] : NULL;
}

const gridtune_warning *gridtune_model_warning(const gridtune_model *model, size_t index) {
    return gt_note_at(model->notes.warnings, index);
}

void gridtune_model_free(gridtune_model *model) {
    gt_model_free(model);
}

/* The predictions must still be on the fitted scale. */
static bool add_bounds(gridtune_prediction *prediction, const gt_design *design, double margin,
                       GError **error) {
    size_t n_rows = prediction->predictions.n_rows;
    prediction->bounds = GT_NEW(double, 2 * n_rows, error);
    if (!prediction->bounds)
        return false;
    for (size_t i = 0; i < n_rows; i++) {
        double value = prediction->predictions.numbers[i];
        prediction->bounds[i] = gt_design_original_scale(design, value - margin);
        prediction->bounds[n_rows + i] = gt_design_original_scale(design, value + margin);
    }
    return true;
}

static bool predict(const gt_model *model, const gt_table *table, const gt_options *options,
                    gridtune_prediction *prediction, GError **error) {
    double margin = 0;
    if (options->interval > 0 &&
        !gt_residuals_margin(model->residuals, model->design, options->interval, &margin, error))
        return false;
    g_autoptr(gt_frame) frame =
        gt_frame_apply(model->design, table, false, &prediction->notes, error);
    gt_predictions *predicted = &prediction->predictions;
    if (!frame)
        return false;
    if (!gt_model_predict(model, frame, options->probabilities ? GT_OUTPUT_PROBABILITIES : 0,
                          options->threshold, options->workers, gt_canceller_of(options->cancel),
                          predicted, error))
        return false;
    if (options->interval > 0 && !add_bounds(prediction, model->design, margin, error))
        return false;
    for (size_t i = 0; model->design->response_scale && i < predicted->n_rows; i++)
        predicted->numbers[i] = gt_design_original_scale(model->design, predicted->numbers[i]);
    return true;
}

gridtune_status gridtune_predict(const gridtune_model *model, const gridtune_data *data,
                                 const gridtune_options *options, gridtune_prediction **prediction,
                                 gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    *prediction = NULL;
    if (!gt_is_given(&entry, model, "model") || !gt_is_given(&entry, data, "data"))
        return gt_leave(entry, error);
    *prediction = g_new0(gridtune_prediction, 1);
    if (!predict(model, data, entry.options, *prediction, &entry.error))
        g_clear_pointer(prediction, gridtune_prediction_free);
    return gt_leave(entry, error);
}

const double *gridtune_prediction_values(const gridtune_prediction *prediction) {
    return prediction->predictions.numbers;
}

const double *gridtune_prediction_probabilities(const gridtune_prediction *prediction) {
    return gt_predictions_parts(prediction->predictions).probabilities;
}

const double *gridtune_prediction_lower(const gridtune_prediction *prediction) {
    return prediction->bounds;
}

const double *gridtune_prediction_upper(const gridtune_prediction *prediction) {
    return prediction->bounds ? prediction->bounds + prediction->predictions.n_rows : NULL;
}

const gridtune_warning *gridtune_prediction_warning(const gridtune_prediction *prediction,
                                                    size_t index) {
    return gt_note_at(prediction->notes.warnings, index);
}

void gridtune_prediction_free(gridtune_prediction *prediction) {
    if (!prediction)
        return;
    g_free(prediction->predictions.numbers);
    g_free(prediction->bounds);
    gt_notes_clear(&prediction->notes);
    g_free(prediction);
}
