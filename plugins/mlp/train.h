/* Trains a model's networks side by side, from one checkpoint to the next. */
#ifndef PLUGINS_MLP_TRAIN_H
#define PLUGINS_MLP_TRAIN_H

#include "mlp/model.h"

/* The epoch of the checkpoint after `epoch`: 1 to 10, 12 to 20, 25 to 50, 60 to 100, and so on. */
size_t mlp_next_checkpoint(size_t epoch);

/* What says when to stop. With neither, the networks train on all rows for all epochs. */
typedef struct mlp_stopping {
    const gridtune_folds *folds; /* the networks hold these out */
    const mlp_model *guide;      /* or they keep the epochs that an earlier run found best */
} mlp_stopping;

/* Gives checkpoints to a model that has all else. */
bool mlp_train(gridtune_call *call, const gridtune_rows *rows, const mlp_settings *settings,
               mlp_stopping stopping, mlp_model *model);

#endif
