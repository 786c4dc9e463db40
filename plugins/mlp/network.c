#include "mlp/network.h"

#include <math.h>
#include <string.h>

/* Biases start within this of 0, so that the units bend at different places. */
#define BIAS_REACH 1.5

bool mlp_shape_plan(gridtune_call *call, const mlp_encoding *encoding, const mlp_settings *settings,
                    mlp_shape *shape) {
    if (!mlp_embeddings_plan(call, encoding, settings->embedding, &shape->embeddings))
        return false;
    shape->activation = settings->activation;
    shape->n_layers = settings->n_hidden_layers + 1;
    shape->n_weights = shape->embeddings.n_weights;
    for (size_t i = 0; i < shape->n_layers; i++) {
        mlp_layer *layer = &shape->layers[i];
        bool is_last = i + 1 == shape->n_layers;
        layer->n_inputs = i == 0 ? shape->embeddings.n_inputs : settings->width;
        layer->n_outputs = is_last ? larger(call->layout->n_classes, 1) : settings->width;
        layer->stride = round_up(layer->n_outputs, MLP_PAD);
        layer->first_weight = shape->n_weights;
        shape->n_weights += round_up(layer->n_inputs + 1, MLP_BLOCK) * layer->stride;
    }
    return true;
}

void mlp_initialise(const mlp_shape *shape, gt_random *random, float *weights) {
    mlp_embeddings_initialise(&shape->embeddings, random, weights);
    for (size_t i = 0; i + 1 < shape->n_layers; i++) {
        const mlp_layer *layer = &shape->layers[i];
        size_t fan_in = i == 0 ? shape->embeddings.count : layer->n_inputs;
        double reach = sqrt(3 / (double)larger(fan_in, 1));
        for (size_t input = 0; input <= layer->n_inputs; input++) {
            float *row = weights + layer->first_weight + input * layer->stride;
            if (input == layer->n_inputs)
                reach = BIAS_REACH;
            for (size_t unit = 0; unit < layer->n_outputs; unit++)
                row[unit] = (float)(reach * (2 * gt_random_unit(random) - 1));
        }
    }
}

/* With room for a unit that is always 1, and for padding. */
static float *new_tile(scope_arena *arena, size_t n_units) {
    return arena_allocate(arena, round_up(n_units + 1, MLP_PAD) * MLP_TILE, sizeof(float));
}

void mlp_pass_allocate(scope_arena *arena, const mlp_shape *shape, bool training, mlp_pass *pass) {
    size_t widest = shape->embeddings.n_inputs;
    pass->tiles[0] = new_tile(arena, widest);
    for (size_t i = 0; i < shape->n_layers; i++) {
        widest = larger(widest, shape->layers[i].n_outputs);
        pass->tiles[i + 1] = new_tile(arena, shape->layers[i].n_outputs);
        if (training && i > 0)
            pass->derivatives[i] = new_tile(arena, shape->layers[i].n_inputs);
    }
    if (!training)
        return;
    pass->unit_gradients = new_tile(arena, widest);
    pass->spare = new_tile(arena, widest);
}

/* The biases are the weights of one more input, which is 1. */
static void apply_layer(const mlp_shape *shape, const float *weights, size_t i, mlp_pass *pass) {
    const mlp_layer *layer = &shape->layers[i];
    for (size_t row = 0; row < MLP_TILE; row++)
        pass->tiles[i][layer->n_inputs * MLP_TILE + row] = 1;
    ISA_SELECT(mlp_routines)
        ->multiply(&(mlp_product){.m = layer->n_outputs,
                                  .n = pass->n_rows,
                                  .k = layer->n_inputs + 1,
                                  .a = weights + layer->first_weight,
                                  .a_row_stride = 1,
                                  .a_column_stride = layer->stride,
                                  .b = pass->tiles[i],
                                  .b_stride = MLP_TILE,
                                  .c = pass->tiles[i + 1],
                                  .c_stride = MLP_TILE});
}

/* `random` is NULL outside training. */
static const float *forward(const mlp_shape *shape, const float *weights, double dropout,
                            gt_random *random, mlp_pass *pass) {
    const mlp_routines *routines = ISA_SELECT(mlp_routines);
    mlp_embed(&shape->embeddings, weights, pass->rows, pass->n_rows, pass->tiles[0]);
    apply_layer(shape, weights, 0, pass);
    for (size_t i = 1; i < shape->n_layers; i++) {
        size_t n_units = shape->layers[i].n_inputs;
        if (random) {
            mlp_dropout drawn = {.rate = (float)dropout, .seed = (uint32_t)gt_random_next(random)};
            routines->activate_in_training(shape->activation, drawn, pass->tiles[i],
                                           pass->derivatives[i], n_units, pass->n_rows);
        } else {
            routines->activate(shape->activation, pass->tiles[i], n_units, pass->n_rows);
        }
        apply_layer(shape, weights, i, pass);
    }
    return pass->tiles[shape->n_layers];
}

const float *mlp_forward(const mlp_shape *shape, const float *weights, mlp_pass *pass) {
    return forward(shape, weights, 0, NULL, pass);
}

/* Adds to the gradients of layer i's weights, and replaces the gradients of its outputs by those of
 * its inputs. */
static void layer_backward(const mlp_shape *shape, const float *weights, size_t i, mlp_pass *pass,
                           float *gradients) {
    const mlp_routines *routines = ISA_SELECT(mlp_routines);
    const mlp_layer *layer = &shape->layers[i];
    float *of_outputs = pass->unit_gradients, *spare = pass->spare;
    size_t n_padding = layer->stride - layer->n_outputs;
    memset(of_outputs + layer->n_outputs * MLP_TILE, 0, n_padding * MLP_TILE * sizeof(float));
    routines->transpose(of_outputs, layer->stride, pass->n_rows, spare);
    routines->multiply(&(mlp_product){.m = layer->n_inputs + 1,
                                      .n = layer->n_outputs,
                                      .k = pass->n_rows,
                                      .a = pass->tiles[i],
                                      .a_row_stride = MLP_TILE,
                                      .a_column_stride = 1,
                                      .b = spare,
                                      .b_stride = layer->stride,
                                      .c = gradients + layer->first_weight,
                                      .c_stride = layer->stride,
                                      .accumulate = true});
    routines->multiply(&(mlp_product){.m = layer->n_inputs,
                                      .n = pass->n_rows,
                                      .k = layer->n_outputs,
                                      .a = weights + layer->first_weight,
                                      .a_row_stride = layer->stride,
                                      .a_column_stride = 1,
                                      .b = of_outputs,
                                      .b_stride = MLP_TILE,
                                      .c = spare,
                                      .c_stride = MLP_TILE});
    pass->unit_gradients = spare;
    pass->spare = of_outputs;
}

void mlp_add_gradients(const mlp_shape *shape, const float *weights, double dropout,
                       gt_random *random, mlp_pass *pass, float *gradients) {
    const mlp_routines *routines = ISA_SELECT(mlp_routines);
    size_t last = shape->n_layers - 1;
    const float *outputs = forward(shape, weights, dropout, random, pass);
    routines->loss_gradients(outputs, pass->y, pass->row_weights, shape->layers[last].n_outputs,
                             pass->n_rows, pass->unit_gradients);
    for (size_t i = last; i > 0; i--) {
        layer_backward(shape, weights, i, pass, gradients);
        routines->scale(pass->unit_gradients, pass->derivatives[i], shape->layers[i].n_inputs,
                        pass->n_rows);
    }
    layer_backward(shape, weights, 0, pass, gradients);
    mlp_embed_backward(&shape->embeddings, pass->rows, pass->n_rows, pass->unit_gradients,
                       gradients);
}
