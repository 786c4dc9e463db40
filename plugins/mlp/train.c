/* No step depends on the number of epochs that are to come, so a longer fit passes through every
 * shorter one. The average of the weights does the work of a learning rate that falls to 0. */
#include "mlp/train.h"

#include "common/row.h"

#include <math.h>
#include <string.h>

#define WARM_UP_STEPS 20
/* The learning rate falls as the inverse square root of 1 + epochs / DECAY_EPOCHS. */
#define DECAY_EPOCHS 50
/* Step t has the weight t^AVERAGING_POWER in the average, roughly. */
#define AVERAGING_POWER 4
/* The embeddings' learning rate, as a multiple of the layers'. */
#define EMBEDDING_RATE 2

#define BLOCK_ROWS 512 /* that a thread encodes at a time */
/* A part of a batch has at least this many rows, and this many rows times weights in layers. */
#define PART_ROWS ((size_t)2 * MLP_TILE)
#define PART_WORK ((size_t)1 << 20)

/* What a thread needs to find the gradients of one part of a batch. */
typedef struct batch_part {
    _Alignas(64) mlp_pass pass;
    gt_random random;
    float *gradients; /* the first part's are the optimiser's */
} batch_part;

/* The state of one network. */
typedef struct trainer {
    mlp_optimiser optimiser;
    gt_random random;
    size_t n_steps;
    uint32_t *rows; /* those that it trains on, and then those that it holds out */
    size_t n_train;
    size_t n_held_out;
    double held_out_loss; /* a weighted sum, at the last checkpoint */
    batch_part parts[MLP_MAX_PARTS];
    double *prediction;
} trainer;

typedef struct training {
    gridtune_call *call;
    size_t n_parts;
    const mlp_settings *settings;
    const gridtune_rows *rows;
    mlp_model *model;
    mlp_entry *entries;
    float *y;
    float *row_weights; /* with a mean of 1 */
    trainer *trainers;
    size_t epoch;      /* the one under way, from 1 */
    float *checkpoint; /* where the networks write their averaged weights */
} training;

size_t mlp_next_checkpoint(size_t epoch) {
    size_t unit = 1;
    while (epoch >= 100 * unit)
        unit *= 10;
    size_t leading = epoch / unit;
    return epoch + unit * (leading < 10 ? 1 : leading < 20 ? 2 : leading < 50 ? 5 : 10);
}

static void load_tile(const training *run, const uint32_t *rows, size_t n_rows, float share,
                      mlp_pass *pass) {
    pass->n_rows = smaller(n_rows, MLP_TILE);
    for (size_t i = 0; i < pass->n_rows; i++) {
        pass->rows[i] = run->entries + rows[i] * run->model->encoding.n_columns;
        for (size_t j = 0; j < run->model->encoding.n_columns; j += 64 / sizeof(mlp_entry))
            __builtin_prefetch(pass->rows[i] + j);
        pass->y[i] = run->y[rows[i]];
        pass->row_weights[i] = run->row_weights[rows[i]] * share;
    }
}

/* `factor` multiplies the learning rate, but not the decay. */
static mlp_step scaled_step(mlp_step step, double factor) {
    step.size *= (float)factor;
    return step;
}

static void take_step(const training *run, trainer *network) {
    const mlp_routines *routines = ISA_SELECT(mlp_routines);
    const mlp_shape *shape = &run->model->shape;
    const mlp_optimiser *optimiser = &network->optimiser;
    double t = (double)++network->n_steps;
    double rate = run->settings->learning_rate * fmin(t / WARM_UP_STEPS, 1) /
                  sqrt(1 + (double)(run->epoch - 1) / DECAY_EPOCHS);
    double correction = t > 500 ? 1 : sqrt(1 - pow(MLP_BETA2, t)) / (1 - pow(MLP_BETA1, t));
    mlp_step step = {.size = (float)(rate * correction),
                     .decay = (float)fmin(rate * run->settings->weight_decay, 1),
                     .averaging = (float)((AVERAGING_POWER + 1) / (t + AVERAGING_POWER))};
    mlp_curves_to_increments(&shape->embeddings, optimiser->weights, optimiser->gradients);
    routines->update(optimiser, scaled_step(step, EMBEDDING_RATE), 0, shape->embeddings.n_weights);
    mlp_curves_from_increments(&shape->embeddings, optimiser->weights);
    for (size_t i = 0; i < shape->n_layers; i++) {
        const mlp_layer *layer = &shape->layers[i];
        size_t end = layer->first_weight + (layer->n_inputs + 1) * layer->stride;
        double factor = sqrt(64 / (double)larger(layer->n_inputs, 64));
        routines->update(optimiser, scaled_step(step, factor), layer->first_weight, end);
    }
}

/* A lone network has the cores to itself, so it cuts a large batch into parts for them. The parts
 * do not depend on the cores, and neither does the order of their sum. */
static size_t count_parts(const mlp_settings *settings, const mlp_shape *shape) {
    size_t work = settings->batch_size * (shape->n_weights - shape->embeddings.n_weights);
    size_t most = smaller(settings->batch_size / PART_ROWS, work / PART_WORK);
    return settings->n_networks > 1 ? 1 : smaller(larger(most, 1), MLP_MAX_PARTS);
}

typedef struct batch {
    const training *run;
    trainer *network;
    size_t first, end;
} batch;

/* A short last batch counts for its rows alone. */
static void add_part_gradients(void *data, size_t item, size_t lane) {
    (void)lane;
    const batch *rows = data;
    const training *run = rows->run;
    trainer *network = rows->network;
    batch_part *part = &network->parts[item];
    float share = 1 / (float)smaller(run->settings->batch_size, network->n_train);
    for (size_t at = rows->first + item * MLP_TILE; at < rows->end; at += run->n_parts * MLP_TILE) {
        load_tile(run, network->rows + at, rows->end - at, share, &part->pass);
        mlp_add_gradients(&run->model->shape, network->optimiser.weights, run->settings->dropout,
                          &part->random, &part->pass, part->gradients);
    }
}

/* With several parts there is one network, so this is on the call's own thread. */
static void train_epoch(void *data, size_t item, size_t lane) {
    (void)lane;
    const training *run = data;
    trainer *network = &run->trainers[item];
    size_t batch_size = run->settings->batch_size;
    gt_random_shuffle(&network->random, network->rows, network->n_train, network->n_train);
    for (size_t first = 0; first < network->n_train; first += batch_size) {
        batch rows = {run, network, first, smaller(first + batch_size, network->n_train)};
        work_for(run->call, run->call->lanes, run->n_parts, add_part_gradients, &rows);
        for (size_t i = 1; i < run->n_parts; i++)
            ISA_SELECT(mlp_routines)
                ->collect(network->optimiser.gradients, network->parts[i].gradients,
                          run->model->shape.n_weights);
        take_step(run, network);
    }
}

static double row_loss(const mlp_model *model, const double *prediction, double y) {
    if (model->class_shares)
        return -log(prediction[(size_t)y] + 1e-15);
    double error = (*prediction - y) / model->response.spread;
    return error * error;
}

/* Writes a network's part of the checkpoint, and finds its loss on the rows that it holds out. */
static void write_checkpoint(void *data, size_t item, size_t lane) {
    (void)lane;
    const training *run = data;
    const mlp_shape *shape = &run->model->shape;
    trainer *network = &run->trainers[item];
    mlp_pass *pass = &network->parts[0].pass;
    float *weights = run->checkpoint + item * shape->n_weights;
    memcpy(weights, network->optimiser.averages, shape->n_weights * sizeof *weights);
    mlp_curves_from_increments(&shape->embeddings, weights);
    network->held_out_loss = 0;
    for (size_t first = 0; first < network->n_held_out; first += MLP_TILE) {
        const uint32_t *rows = network->rows + network->n_train + first;
        load_tile(run, rows, network->n_held_out - first, 1, pass);
        const float *outputs = mlp_forward(shape, weights, pass);
        for (size_t i = 0; i < pass->n_rows; i++) {
            mlp_prediction_of(run->model, outputs, i, network->prediction);
            double loss = row_loss(run->model, network->prediction, run->rows->y[rows[i]]);
            network->held_out_loss += run->row_weights[rows[i]] * loss;
        }
    }
}

/* Each network holds out another fold. In time all hold out the last, so that they train on as
 * much as they can. With no folds a network trains on every row. A class that it would otherwise
 * never see is not held out. `is_seen` has a zero for each class, and is NULL in a regression. */
static void divide_rows(const gridtune_folds *folds, const gridtune_rows *rows, size_t item,
                        bool *is_seen, trainer *network) {
    size_t fold = folds ? folds->count - 1 - (folds->in_time ? 0 : item % folds->count) : 0;
    for (uint32_t row = 0; folds && is_seen && row < rows->n_rows; row++)
        is_seen[(size_t)rows->y[row]] |= gridtune_fold_trains_on(folds, fold, row);
    for (uint32_t row = 0; row < rows->n_rows; row++)
        if (!folds || gridtune_fold_trains_on(folds, fold, row) ||
            (is_seen && !is_seen[(size_t)rows->y[row]]))
            network->rows[network->n_train++] = row;
    for (uint32_t row = 0; folds && row < rows->n_rows; row++)
        if (folds->of_row[row] == fold && (!is_seen || is_seen[(size_t)rows->y[row]]))
            network->rows[network->n_train + network->n_held_out++] = row;
}

/* A new network predicts the classes' shares, or the mean response. */
static void start_at_baseline(const mlp_model *model, float *weights) {
    const mlp_layer *last = &model->shape.layers[model->shape.n_layers - 1];
    float *biases = weights + last->first_weight + last->n_inputs * last->stride;
    for (size_t k = 0; model->class_shares && k < last->n_outputs; k++)
        biases[k] = (float)log(fmax(model->class_shares[k], 1e-9) * (double)last->n_outputs);
}

static bool start_network(gridtune_call *call, const training *run, const gridtune_folds *folds,
                          size_t item) {
    const mlp_shape *shape = &run->model->shape;
    trainer *network = &run->trainers[item];
    mlp_optimiser *optimiser = &network->optimiser;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    optimiser->weights = arena_allocate(&arena, shape->n_weights, sizeof(float));
    optimiser->gradients = arena_allocate(&arena, shape->n_weights, sizeof(float));
    optimiser->first_moments = arena_allocate(&arena, shape->n_weights, sizeof(float));
    optimiser->second_moments = arena_allocate(&arena, shape->n_weights, sizeof(float));
    optimiser->averages = arena_allocate(&arena, shape->n_weights, sizeof(float));
    network->rows = arena_allocate(&arena, run->rows->n_rows, sizeof *network->rows);
    size_t n_classes = call->layout->n_classes;
    network->prediction = arena_allocate(&arena, n_classes, sizeof(double));
    bool *is_seen = n_classes ? arena_allocate(&arena, n_classes, sizeof *is_seen) : NULL;
    for (size_t i = 0; i < run->n_parts; i++) {
        batch_part *part = &network->parts[i];
        mlp_pass_allocate(&arena, shape, true, &part->pass);
        part->random.state = gt_random_derive(gt_random_derive(call->seed, item), i);
        part->gradients =
            i == 0 ? optimiser->gradients : arena_allocate(&arena, shape->n_weights, sizeof(float));
    }
    if (arena.failed)
        return false;
    network->random.state = gt_random_derive(call->seed, item);
    divide_rows(folds, run->rows, item, is_seen, network);
    mlp_initialise(shape, &network->random, optimiser->weights);
    start_at_baseline(run->model, optimiser->weights);
    return true;
}

static void encode_block(void *data, size_t item, size_t lane) {
    (void)lane;
    const training *run = data;
    const mlp_encoding *encoding = &run->model->encoding;
    size_t first = item * BLOCK_ROWS, start = first * encoding->n_columns;
    mlp_encode(encoding, run->rows->x + start, smaller(run->rows->n_rows - first, BLOCK_ROWS),
               run->entries + start);
}

static bool prepare_rows(gridtune_call *call, training *run) {
    const gridtune_rows *rows = run->rows;
    const mlp_model *model = run->model;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    run->entries =
        arena_allocate(&arena, rows->n_rows * model->encoding.n_columns, sizeof *run->entries);
    run->y = arena_allocate(&arena, rows->n_rows, sizeof *run->y);
    run->row_weights = arena_allocate(&arena, rows->n_rows, sizeof *run->row_weights);
    if (arena.failed)
        return false;
    work_for(call, call->lanes, (rows->n_rows + BLOCK_ROWS - 1) / BLOCK_ROWS, encode_block, run);
    double mean_weight = 0;
    for (size_t i = 0; i < rows->n_rows; i++)
        mean_weight += row_weight(rows, i) / (double)rows->n_rows;
    for (size_t i = 0; i < rows->n_rows; i++) {
        run->y[i] = (float)((rows->y[i] - model->response.center) / model->response.spread);
        run->row_weights[i] = (float)(row_weight(rows, i) / mean_weight);
    }
    return true;
}

static bool start_networks(gridtune_call *call, training *run, const gridtune_folds *folds) {
    run->trainers = call->allocate(call, GRIDTUNE_CALL, run->model->n_networks, sizeof(trainer));
    if (!run->trainers)
        return false;
    for (size_t i = 0; i < run->model->n_networks; i++)
        if (!start_network(call, run, folds && folds->count > 1 ? folds : NULL, i))
            return false;
    return true;
}

/* Trains up to the end of `epoch`, and leaves the weights in `run->checkpoint`. */
static bool reach_checkpoint(gridtune_call *call, training *run, size_t epoch) {
    mlp_model *model = run->model;
    size_t n_weights = model->n_networks * model->shape.n_weights;
    while (run->epoch < epoch) {
        if (call->cancelled(call))
            return false;
        run->epoch++;
        work_for(call, call->lanes, model->n_networks, train_epoch, run);
    }
    if (!run->checkpoint)
        run->checkpoint = call->allocate(call, GRIDTUNE_MODEL, n_weights, sizeof(float));
    if (!run->checkpoint)
        return false;
    work_for(call, call->lanes, model->n_networks, write_checkpoint, run);
    model->n_epochs_run = epoch;
    int is_finite = 1;
    for (size_t i = 0; i < n_weights; i++)
        is_finite &= fabsf(run->checkpoint[i]) < INFINITY;
    if (!is_finite)
        return call->fail(call, "training diverged by epoch %zu; lower learning.rate", epoch);
    return true;
}

static void keep_checkpoint(training *run) {
    mlp_model *model = run->model;
    model->checkpoints[model->n_checkpoints++] = (mlp_checkpoint){run->epoch, run->checkpoint};
    run->checkpoint = NULL;
}

static bool follow_guide(gridtune_call *call, training *run, const mlp_model *guide) {
    for (size_t i = 0; i < guide->n_checkpoints; i++) {
        if (!reach_checkpoint(call, run, guide->checkpoints[i].epoch))
            return false;
        keep_checkpoint(run);
    }
    run->model->n_epochs_run = guide->n_epochs_run;
    return true;
}

bool mlp_train(gridtune_call *call, const gridtune_rows *rows, const mlp_settings *settings,
               mlp_stopping stopping, mlp_model *model) {
    training run = {.call = call,
                    .n_parts = count_parts(settings, &model->shape),
                    .settings = settings,
                    .rows = rows,
                    .model = model};
    if (!prepare_rows(call, &run))
        return false;
    if (!start_networks(call, &run, stopping.folds))
        return false;
    if (stopping.guide)
        return follow_guide(call, &run, stopping.guide);
    double best_loss = INFINITY;
    size_t best_epoch = 0;
    for (size_t epoch = 1; epoch <= settings->n_epochs; epoch = mlp_next_checkpoint(epoch)) {
        if (!reach_checkpoint(call, &run, epoch))
            return false;
        double loss = 0;
        for (size_t i = 0; i < model->n_networks; i++)
            loss += run.trainers[i].held_out_loss;
        if (epoch == 1 || loss < best_loss || run.trainers[0].n_held_out == 0) {
            best_loss = loss;
            best_epoch = epoch;
            keep_checkpoint(&run);
        } else if (epoch - best_epoch >= larger(settings->patience, best_epoch / 2)) {
            break;
        }
    }
    return true;
}
