#include "worker/protocol.h"

#include "base/memory.h"
#include "options/spelling.h"
#include "plugin/model/model_file.h"

#include <math.h>

void gt_values_write(gt_writer *writer, const gridtune_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gt_write_number(writer, values[i].number);
        gt_write_text(writer, values[i].word);
    }
}

void gt_values_read(gt_reader *reader, gridtune_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i].number = gt_read_number(reader);
        values[i].word = gt_read_text(reader);
    }
}

void gt_load_request_write(gt_writer *writer, const gt_source *source) {
    gt_write_count(writer, GT_REQUEST_LOAD);
    gt_write_count(writer, gt_current_spelling());
    gt_write_text(writer, source->path);
    gt_write_text(writer, source->served_name);
    gt_write_text(writer, source->open_parameters);
    gt_write_count(writer, source->n_steps);
    for (size_t s = 0; s < source->n_steps; s++)
        gt_write_text(writer, source->steps[s].path);
}

gt_source gt_load_request_read(gt_reader *reader) {
    gt_source source = {0};
    gt_use_spelling((gridtune_spelling)gt_read_count(reader));
    source.path = g_strdup(gt_read_text(reader));
    source.served_name = g_strdup(gt_read_text(reader));
    source.open_parameters = g_strdup(gt_read_text(reader));
    source.n_steps = gt_read_count(reader);
    source.steps = g_new0(gt_source, source.n_steps);
    for (size_t s = 0; s < source.n_steps; s++)
        source.steps[s].path = g_strdup(gt_read_text(reader));
    return source;
}

static void write_subset(gt_writer *writer, gt_subset subset) {
    gt_write_count(writer, subset.n_rows);
    gt_write_count(writer, subset.rows != NULL);
    if (subset.rows)
        gt_write_array(writer, subset.rows, subset.n_rows, sizeof *subset.rows);
}

static gt_subset read_subset(gt_reader *reader) {
    gt_subset subset = {.n_rows = gt_read_count(reader)};
    bool listed = gt_read_count(reader);
    if (listed)
        subset.rows = gt_read_array(reader, subset.n_rows, sizeof *subset.rows);
    return subset;
}

void gt_task_header_write(gt_writer *writer, const gt_task_header *header) {
    gt_write_count(writer, GT_REQUEST_FITS);
    gt_write_count(writer, header->new_split);
    gt_write_count(writer, header->new_group);
    gt_write_count(writer, header->share);
    gt_write_count(writer, header->keep);
    gt_write_count(writer, header->may_keep);
    gt_write_count(writer, header->is_fitted);
    gt_write_count(writer, header->send_warnings);
    gt_write_count(writer, header->outputs);
    gt_write_count(writer, header->seed);
    gt_write_count(writer, header->memory);
    gt_write_count(writer, header->lanes);
    gt_write_count(writer, header->split);
    gt_write_count(writer, header->n_scores);
    gt_write_count(writer, header->n_classes);
    gt_write_count(writer, header->host.scale);
    gt_write_count(writer, header->host.weighting);
    if (header->host.weighting == GT_WEIGHTS_GIVEN)
        gt_write_array(writer, header->host.class_weights, header->n_classes, sizeof(double));
    write_subset(writer, header->train);
    write_subset(writer, header->held_out);
}

gt_task_header gt_task_header_read(gt_reader *reader) {
    gt_task_header header = {.host.threshold = NAN};
    header.new_split = gt_read_count(reader);
    header.new_group = gt_read_count(reader);
    header.share = gt_read_count(reader);
    header.keep = gt_read_count(reader);
    header.may_keep = gt_read_count(reader);
    header.is_fitted = gt_read_count(reader);
    header.send_warnings = gt_read_count(reader);
    header.outputs = (unsigned)gt_read_count(reader);
    header.seed = gt_read_count(reader);
    header.memory = gt_read_count(reader);
    header.lanes = gt_read_count(reader);
    header.split = gt_read_count(reader);
    header.n_scores = gt_read_count(reader);
    header.n_classes = gt_read_count(reader);
    header.host.scale = gt_read_count(reader);
    header.host.weighting = (gt_weighting)gt_read_count(reader);
    if (header.host.weighting == GT_WEIGHTS_GIVEN)
        header.host.class_weights = gt_read_array(reader, header.n_classes, sizeof(double));
    header.train = read_subset(reader);
    header.held_out = read_subset(reader);
    return header;
}

void gt_fit_request_write(gt_writer *writer, gt_fit_request fit, const gridtune_value *values,
                          size_t n_values) {
    gt_write_count(writer, fit.n_cells);
    gt_write_count(writer, fit.supported_outputs);
    gt_write_count(writer, fit.probabilities);
    gt_values_write(writer, values, n_values);
}

gt_fit_request gt_fit_request_read(gt_reader *reader, gridtune_value *values, size_t n_values) {
    gt_fit_request fit = {0};
    fit.n_cells = gt_read_count(reader);
    fit.supported_outputs = (unsigned)gt_read_count(reader);
    fit.probabilities = gt_read_count(reader);
    gt_values_read(reader, values, n_values);
    return fit;
}

void gt_cell_request_write(gt_writer *writer, gt_cell_request cell, const gridtune_value *values,
                           size_t n_values) {
    gt_write_count(writer, cell.repeat);
    gt_write_number(writer, cell.threshold);
    if (!cell.repeat)
        gt_values_write(writer, values, n_values);
}

gt_cell_request gt_cell_request_read(gt_reader *reader, gridtune_value *values, size_t n_values) {
    gt_cell_request cell = {0};
    cell.repeat = gt_read_count(reader);
    cell.threshold = gt_read_number(reader);
    if (!cell.repeat)
        gt_values_read(reader, values, n_values);
    return cell;
}

void gt_estimate_request_write(gt_writer *writer, const gt_estimate_request *request) {
    gt_write_count(writer, GT_REQUEST_ESTIMATES);
    gt_write_count(writer, request->n_fits);
    gt_write_count(writer, request->n_rows);
    gt_write_count(writer, request->n_entries);
    gt_write_count(writer, request->n_columns);
    gt_write_count(writer, request->n_levels != NULL);
    if (request->n_levels)
        gt_write_array(writer, request->n_levels, request->n_columns, sizeof *request->n_levels);
    gt_write_count(writer, request->n_classes);
    gt_write_count(writer, request->memory);
    gt_write_count(writer, request->probabilities);
}

gt_estimate_request gt_estimate_request_read(gt_reader *reader) {
    gt_estimate_request request = {0};
    request.n_fits = gt_read_count(reader);
    request.n_rows = gt_read_count(reader);
    request.n_entries = gt_read_count(reader);
    request.n_columns = gt_read_count(reader);
    if (gt_read_count(reader))
        request.n_levels = gt_read_array(reader, request.n_columns, sizeof *request.n_levels);
    request.n_classes = gt_read_count(reader);
    request.memory = gt_read_count(reader);
    request.probabilities = gt_read_count(reader);
    return request;
}

void gt_estimate_write(gt_writer *writer, gridtune_demand estimate) {
    gt_write_number(writer, estimate.bytes);
    gt_write_number(writer, estimate.cost);
}

gridtune_demand gt_estimate_read(gt_reader *reader) {
    gridtune_demand estimate = {0};
    estimate.bytes = gt_read_number(reader);
    estimate.cost = gt_read_number(reader);
    return estimate;
}

void gt_prediction_request_write(gt_writer *writer, unsigned outputs, const gridtune_value *values,
                                 size_t n_values, const gt_frame *frame) {
    gt_write_count(writer, GT_REQUEST_PREDICTION);
    gt_write_count(writer, outputs);
    gt_values_write(writer, values, n_values);
    gt_frame_pack(frame, writer);
}

gt_frame *gt_prediction_request_read(gt_reader *reader, unsigned *outputs, gridtune_value *values,
                                     size_t n_values, GError **error) {
    *outputs = (unsigned)gt_read_count(reader);
    gt_values_read(reader, values, n_values);
    return gt_frame_view(reader, error);
}

bool gt_open_request_write(gt_writer *writer, const gt_model *model, const char *dirs,
                           GError **error) {
    g_auto(gt_writer) file = {0};
    if (!gt_model_serialize(model, &file, error))
        return false;
    gt_write_count(writer, GT_REQUEST_OPEN);
    gt_write_text(writer, dirs);
    gt_write_bytes(writer, file.bytes, file.size);
    return true;
}

gt_model *gt_open_request_read(gt_reader *reader, GError **error) {
    g_autofree char *dirs = g_strdup(gt_read_text(reader));
    return gt_model_parse(reader->next, reader->left, &(gt_plugin_settings){.dirs = dirs}, error);
}

void gt_cell_reply_write(gt_writer *writer, const gt_cell_reply *cell) {
    gt_write_count(writer, GT_REPLY_CELL);
    gt_write_count(writer, cell->converged);
    gt_write_number(writer, cell->seconds);
    gt_write_array(writer, cell->predictions.numbers, gt_predictions_count(cell->predictions),
                   sizeof(double));
}

bool gt_cell_reply_read(gt_reader *reader, gt_cell_reply *cell, GError **error) {
    size_t count = gt_predictions_count(cell->predictions);
    cell->converged = gt_read_count(reader);
    cell->seconds = gt_read_number(reader);
    const double *numbers = gt_read_array(reader, count, sizeof *numbers);
    if (!numbers)
        return gt_fail_garbled(error);
    cell->predictions.numbers = GT_NEW(double, count, error);
    if (!cell->predictions.numbers)
        return false;
    memcpy(cell->predictions.numbers, numbers, count * sizeof *numbers);
    return true;
}

void gt_failure_write(gt_writer *writer, gt_message_kind kind, const GError *failure) {
    gt_write_count(writer, kind);
    gt_write_count(writer, (uint64_t)failure->code);
    gt_write_text(writer, failure->message);
}

bool gt_failure_read(gt_reader *reader, GError **error) {
    gridtune_status status = (gridtune_status)gt_read_count(reader);
    const char *reason = gt_read_text(reader);
    if (!reason)
        return gt_fail_garbled(error);
    return GT_FAIL(error, status, "%s", reason);
}

void gt_warning_write(gt_writer *writer, const char *warning) {
    gt_write_count(writer, GT_REPLY_WARNING);
    gt_write_text(writer, warning);
}

const char *gt_warning_read(gt_reader *reader) {
    return gt_read_text(reader);
}

void gt_last_words_write(gt_writer *writer, const char *text) {
    gt_write_count(writer, GT_REPLY_LAST_WORDS);
    gt_write_text(writer, text);
}

const char *gt_last_words_read(gt_reader *reader) {
    const char *text = gt_read_text(reader);
    return text ? text : "";
}

bool gt_fail_garbled(GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "the worker's answer was garbled");
}
