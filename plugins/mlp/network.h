/* A network's shape, and the forward and backward pass of a tile of rows. Its weights are one array
 * of floats: the embeddings', and then each layer's. */
#ifndef PLUGINS_MLP_NETWORK_H
#define PLUGINS_MLP_NETWORK_H

#include "common/arena.h"
#include "mlp/embedding.h"
#include "mlp/settings.h"

/* Its weights have a row of `stride` floats for each input, and then a row of biases. */
typedef struct mlp_layer {
    size_t n_inputs;
    size_t n_outputs;
    size_t stride;
    size_t first_weight;
} mlp_layer;

typedef struct mlp_shape {
    mlp_embeddings embeddings;
    mlp_activation activation;
    size_t n_layers; /* the last gives the outputs: one for each class, or one in a regression */
    mlp_layer layers[MLP_MAX_LAYERS + 1];
    size_t n_weights; /* padding included */
} mlp_shape;

/* The rows of a tile, and the space that one thread needs for their passes. */
typedef struct mlp_pass {
    size_t n_rows;
    const mlp_entry *rows[MLP_TILE];
    float *tiles[MLP_MAX_LAYERS + 2]; /* each layer's inputs, and then the outputs */
    /* Only in training: */
    float y[MLP_TILE];
    float row_weights[MLP_TILE];
    float *derivatives[MLP_MAX_LAYERS + 1]; /* of the activations that gave a layer's inputs */
    float *unit_gradients;
    float *spare;
} mlp_pass;

/* What it allocates lasts as long as the model. */
bool mlp_shape_plan(gridtune_call *call, const mlp_encoding *encoding, const mlp_settings *settings,
                    mlp_shape *shape);

/* The weights arrive as 0, and the last layer's stay so. */
void mlp_initialise(const mlp_shape *shape, gt_random *random, float *weights);

void mlp_pass_allocate(scope_arena *arena, const mlp_shape *shape, bool training, mlp_pass *pass);

/* Returns the tile of outputs. */
const float *mlp_forward(const mlp_shape *shape, const float *weights, mlp_pass *pass);

/* Adds the gradients of the rows' weighted loss. `random` chooses the units to drop. */
void mlp_add_gradients(const mlp_shape *shape, const float *weights, double dropout,
                       gt_random *random, mlp_pass *pass, float *gradients);

#endif
