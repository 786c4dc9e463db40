/* Turns a row's entries into the inputs of the first layer.
 *
 * Each column has an embedding of up to four inputs, and a factor of many levels has two. An input
 * is a learned multiple of the entry's value, plus a number that is read from a learned table at
 * the entry's position. Between two knots the table is interpolated, so it is a piecewise-linear
 * curve. */
#ifndef PLUGINS_MLP_EMBEDDING_H
#define PLUGINS_MLP_EMBEDDING_H

#include "base/random.h"
#include "mlp/encoding.h"

typedef struct mlp_embedding {
    size_t column;
    size_t first_input;
    size_t n_inputs;
    size_t n_positions; /* 0 if there is no table */
    bool is_factor;
    /* Where its weights start, in groups of four: the multiples, and then the table. */
    size_t first_group;
} mlp_embedding;

typedef struct mlp_embeddings {
    const mlp_embedding *each;
    size_t count;
    size_t n_inputs;
    size_t n_weights; /* a multiple of MLP_PAD; they come first among a network's */
} mlp_embeddings;

/* `n_curves` is for each numeric column. What it allocates lasts as long as the model. */
bool mlp_embeddings_plan(gridtune_call *call, const mlp_encoding *encoding, size_t n_curves,
                         mlp_embeddings *embeddings);

/* The weights arrive as 0. */
void mlp_embeddings_initialise(const mlp_embeddings *embeddings, gt_random *random, float *weights);

/* Fills a tile of inputs. */
void mlp_embed(const mlp_embeddings *embeddings, const float *weights, const mlp_entry *const *rows,
               size_t n_rows, float *inputs);

/* Adds to the weights' gradients, given a tile of the inputs' gradients. */
void mlp_embed_backward(const mlp_embeddings *embeddings, const mlp_entry *const *rows,
                        size_t n_rows, const float *input_gradients, float *gradients);

/* The optimiser works on a curve's increments from knot to knot, outward from the middle one, where
 * the curve is 0. A row then moves all of the curve beyond it, which keeps the curve smooth. These
 * two convert in place. */
void mlp_curves_to_increments(const mlp_embeddings *embeddings, float *weights, float *gradients);
void mlp_curves_from_increments(const mlp_embeddings *embeddings, float *weights);

#endif
