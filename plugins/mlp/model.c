#include "mlp/model.h"

#include "common/payload.h"
#include "common/scores.h"

/* Fewer multiplications than this are not worth sharing among threads. */
#define PARALLEL_WORK ((size_t)1 << 24)

static size_t n_outputs_of(const mlp_model *model) {
    return model->shape.layers[model->shape.n_layers - 1].n_outputs;
}

void mlp_prediction_of(const mlp_model *model, const float *outputs, size_t row,
                       double *prediction) {
    size_t n_outputs = n_outputs_of(model);
    if (!model->class_shares) {
        const mlp_response *response = &model->response;
        double value = response->center + response->spread * outputs[row];
        value = value < response->least ? response->least : value;
        *prediction = value > response->greatest ? response->greatest : value;
        return;
    }
    for (size_t k = 0; k < n_outputs; k++)
        prediction[k] = model->class_shares[k] > 0 ? outputs[k * MLP_TILE + row] : -INFINITY;
    softmax(prediction, n_outputs, prediction);
}

typedef struct prediction_lane {
    mlp_pass pass;
    mlp_entry *entries;
    double *prediction;
} prediction_lane;

typedef struct prediction_job {
    const mlp_model *model;
    const float *weights;
    const gridtune_rows *rows;
    double *means; /* over the networks */
    prediction_lane *lanes;
} prediction_job;

static void predict_tile(void *data, size_t tile, size_t lane_number) {
    const prediction_job *job = data;
    const mlp_model *model = job->model;
    prediction_lane *lane = &job->lanes[lane_number];
    size_t first = tile * MLP_TILE, n_rows = smaller(job->rows->n_rows - first, MLP_TILE);
    size_t n_columns = model->encoding.n_columns, n_outputs = n_outputs_of(model);
    double *means = job->means + first * n_outputs;
    mlp_encode(&model->encoding, job->rows->x + first * n_columns, n_rows, lane->entries);
    lane->pass.n_rows = n_rows;
    for (size_t i = 0; i < n_rows; i++)
        lane->pass.rows[i] = lane->entries + i * n_columns;
    for (size_t network = 0; network < model->n_networks; network++) {
        const float *weights = job->weights + network * model->shape.n_weights;
        const float *outputs = mlp_forward(&model->shape, weights, &lane->pass);
        double share = 1 / (double)(network + 1);
        for (size_t i = 0; i < n_rows; i++) {
            double *mean = means + i * n_outputs;
            mlp_prediction_of(model, outputs, i, lane->prediction);
            for (size_t k = 0; k < n_outputs; k++)
                mean[k] += (lane->prediction[k] - mean[k]) * share;
        }
    }
}

/* The last one within the call's number of epochs. */
static const mlp_checkpoint *checkpoint_for(const gridtune_call *call, const mlp_model *model) {
    size_t n_epochs = mlp_settings_of(call, 0).n_epochs, i = model->n_checkpoints - 1;
    while (i > 0 && model->checkpoints[i].epoch > n_epochs)
        i--;
    return &model->checkpoints[i];
}

bool mlp_predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                 const gridtune_output *output) {
    const mlp_model *fitted = model;
    size_t work = rows->n_rows * fitted->n_networks * fitted->shape.n_weights;
    size_t n_tiles = (rows->n_rows + MLP_TILE - 1) / MLP_TILE;
    size_t n_lanes = work < PARALLEL_WORK ? 1 : call->lanes;
    size_t n_entries = smaller(rows->n_rows, MLP_TILE) * fitted->encoding.n_columns;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    prediction_job job = {.model = fitted,
                          .weights = checkpoint_for(call, fitted)->weights,
                          .rows = rows,
                          .means = fitted->class_shares ? output->probabilities : output->values,
                          .lanes = arena_allocate(&arena, n_lanes, sizeof *job.lanes)};
    for (size_t i = 0; i < n_lanes && !arena.failed; i++) {
        prediction_lane *lane = &job.lanes[i];
        mlp_pass_allocate(&arena, &fitted->shape, false, &lane->pass);
        lane->entries = arena_allocate(&arena, n_entries, sizeof *lane->entries);
        lane->prediction = arena_allocate(&arena, n_outputs_of(fitted), sizeof *lane->prediction);
    }
    if (arena.failed)
        return false;
    if (job.means)
        work_for(call, n_lanes, n_tiles, predict_tile, &job);
    return true;
}

/* The shape is not written, since it follows from the call's values and the columns. */
bool mlp_save(gridtune_call *call, const void *model) {
    const mlp_model *fitted = model;
    const mlp_encoding *encoding = &fitted->encoding;
    payload_count(call, mlp_settings_of(call, 0).embedding);
    payload_array(call, encoding->columns, encoding->n_columns, sizeof *encoding->columns);
    payload_array(call, encoding->knots, encoding->n_columns * encoding->max_knots, sizeof(float));
    if (fitted->class_shares)
        payload_array(call, fitted->class_shares, call->layout->n_classes, sizeof(double));
    else
        payload_array(call, &fitted->response, 1, sizeof fitted->response);
    payload_array(call, checkpoint_for(call, fitted)->weights,
                  fitted->n_networks * fitted->shape.n_weights, sizeof(float));
    return true;
}

static bool read_encoding(gt_reader *reader, const gridtune_layout *layout, size_t n_bins,
                          mlp_encoding *encoding) {
    *encoding = (mlp_encoding){
        .n_columns = layout->n_columns, .n_levels = layout->n_levels, .max_knots = n_bins + 1};
    encoding->columns = gt_read_array(reader, layout->n_columns, sizeof *encoding->columns);
    encoding->knots = gt_read_array(reader, layout->n_columns, (n_bins + 1) * sizeof(float));
    if (reader->failed)
        return false;
    for (size_t j = 0; j < layout->n_columns; j++)
        if (mlp_n_positions(encoding, j) == 0 || encoding->columns[j].n_knots > n_bins + 1)
            return false;
    return true;
}

bool mlp_load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    mlp_model *loaded = *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *loaded);
    if (!loaded)
        return false;
    gt_reader reader = {.next = bytes, .left = size};
    mlp_settings settings = mlp_settings_of(call, 0);
    settings.embedding = gt_read_count(&reader);
    if (settings.embedding < 1 || settings.embedding > MLP_MAX_EMBEDDING)
        return payload_damaged(call);
    if (!read_encoding(&reader, call->layout, settings.n_bins, &loaded->encoding))
        return payload_damaged(call);
    if (!mlp_shape_plan(call, &loaded->encoding, &settings, &loaded->shape))
        return false;
    const mlp_response *response = &loaded->response;
    if (call->layout->n_classes)
        loaded->class_shares = gt_read_array(&reader, call->layout->n_classes, sizeof(double));
    else
        response = gt_read_array(&reader, 1, sizeof *response);
    loaded->n_networks = settings.n_networks;
    loaded->n_checkpoints = 1;
    loaded->checkpoints[0].weights =
        gt_read_array(&reader, loaded->shape.n_weights, settings.n_networks * sizeof(float));
    if (reader.failed || reader.left)
        return payload_damaged(call);
    loaded->response = *response;
    return true;
}
