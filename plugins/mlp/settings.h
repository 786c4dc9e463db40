/* The parameters of mlp, and their values for one call. */
#ifndef PLUGINS_MLP_SETTINGS_H
#define PLUGINS_MLP_SETTINGS_H

#include "mlp/routines.h"

#include <gridtune/plugin.h>

enum {
    MLP_MAX_LAYERS = 8, /* hidden ones */
    MLP_MAX_PARTS = 4,  /* of a batch, which threads share */
    MLP_MAX_EMBEDDING = 4
};

typedef struct mlp_settings {
    size_t n_epochs;
    size_t width;
    size_t n_hidden_layers;
    size_t n_networks;
    size_t batch_size;
    size_t n_bins;
    size_t embedding;
    size_t patience; /* 0 if the fit does not stop early */
    double learning_rate;
    double weight_decay;
    double dropout;
    mlp_activation activation;
} mlp_settings;

extern const gridtune_parameter mlp_parameters[];

size_t mlp_automatic_batch_size(size_t n_rows);
size_t mlp_automatic_embedding(size_t n_columns);

/* `n_rows`, the number of training rows, decides the batch size alone. */
mlp_settings mlp_settings_of(const gridtune_call *call, size_t n_rows);

#endif
