/* The vector loops of the network, built for each instruction set.
 *
 * Rows pass through in tiles. A tile holds MLP_TILE floats for each unit, one for each row, so a
 * row stays in its own lane and its result does not depend on the rows beside it. A routine may
 * also compute the lanes after the last row, up to a whole vector. Nothing reads those. */
#ifndef PLUGINS_MLP_ROUTINES_H
#define PLUGINS_MLP_ROUTINES_H

#include "common/isa.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MLP_TILE = 64,
    MLP_BLOCK = 4, /* a product's rows are computed this many at a time */
    MLP_PAD = 16   /* floats in the widest vector */
};

typedef enum mlp_activation {
    MLP_SILU,
    MLP_RELU
} mlp_activation;

/* c = a b, where a is m by k and b is k by n. The arrays have room for m rounded up to MLP_BLOCK,
 * and n to MLP_PAD. */
typedef struct mlp_product {
    size_t m, n, k;
    const float *a;
    size_t a_row_stride, a_column_stride;
    const float *b;
    size_t b_stride;
    float *c;
    size_t c_stride;
    bool accumulate; /* adds to c */
} mlp_product;

typedef struct mlp_dropout {
    float rate;
    uint32_t seed;
} mlp_dropout;

/* A network's weights and what the optimiser keeps for each. */
typedef struct mlp_optimiser {
    float *weights;
    float *gradients;
    float *first_moments;
    float *second_moments;
    float *averages; /* of the weights over time */
} mlp_optimiser;

#define MLP_BETA1 0.9
#define MLP_BETA2 0.95

typedef struct mlp_step {
    float size;      /* the learning rate, corrected for the moments' bias */
    float decay;     /* the share of each weight that is lost */
    float averaging; /* the new weights' share of the averages */
} mlp_step;

typedef struct mlp_routines {
    void (*multiply)(const mlp_product *product);
    /* Writes a tile row after row, each of `n_units` floats, which is a multiple of MLP_PAD. */
    void (*transpose)(const float *tile, size_t n_units, size_t n_rows, float *rows);
    void (*activate)(mlp_activation activation, float *tile, size_t n_units, size_t n_rows);
    /* Also drops units, and writes each output's derivative by its input. */
    void (*activate_in_training)(mlp_activation activation, mlp_dropout dropout, float *tile,
                                 float *derivatives, size_t n_units, size_t n_rows);
    /* Multiplies a tile by another, entry by entry. */
    void (*scale)(float *tile, const float *factors, size_t n_units, size_t n_rows);
    /* The derivatives of the weighted loss by the outputs. With one output the loss is half the
     * squared error, and otherwise the cross-entropy of the softmax. */
    void (*loss_gradients)(const float *outputs, const float *y, const float *weights,
                           size_t n_outputs, size_t n_rows, float *gradients);
    /* Adds `part` to `sums`, and leaves it at 0. The count is a multiple of MLP_PAD. */
    void (*collect)(float *sums, float *part, size_t count);
    /* One step of AdamW, from `first` to before `end`, which are multiples of MLP_PAD. It leaves
     * the gradients at 0. */
    void (*update)(const mlp_optimiser *optimiser, mlp_step step, size_t first, size_t end);
} mlp_routines;

ISA_DECLARE(mlp_routines, mlp_routines);

#endif
