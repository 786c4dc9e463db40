/* A fitted model: how it predicts, and how it is saved. */
#ifndef PLUGINS_MLP_MODEL_H
#define PLUGINS_MLP_MODEL_H

#include "mlp/network.h"

/* A numeric response. Networks learn (y - center) / spread, and predictions keep to its range. */
typedef struct mlp_response {
    double center, spread;
    double least, greatest;
} mlp_response;

typedef struct mlp_checkpoint {
    size_t epoch;
    const float *weights; /* of one network after another */
} mlp_checkpoint;

enum {
    MLP_MAX_CHECKPOINTS = 80 /* the most epochs have 74 */
};

typedef struct mlp_model {
    mlp_encoding encoding;
    mlp_response response;
    const double *class_shares; /* of the training rows' weight */
    mlp_shape shape;
    size_t n_networks;
    /* By rising epoch. With early stopping, only those that were the best so far. */
    mlp_checkpoint checkpoints[MLP_MAX_CHECKPOINTS];
    size_t n_checkpoints;
    size_t n_epochs_run;
} mlp_model;

/* What one network predicts for a row of its tile of outputs: each class's probability, or the
 * response. */
void mlp_prediction_of(const mlp_model *model, const float *outputs, size_t row,
                       double *prediction);

bool mlp_predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                 const gridtune_output *output);
bool mlp_save(gridtune_call *call, const void *model);
bool mlp_load(gridtune_call *call, const void *bytes, size_t size, void **model);

#endif
