/* Grows the trees of a random forest, each depth first and on one thread. */
#ifndef PLUGINS_RANGER_GROW_H
#define PLUGINS_RANGER_GROW_H

#include "common/tree/forest.h"
#include "ranger/bag.h"

typedef struct ranger_settings {
    size_t n_trees;
    size_t mtry;
    uint32_t min_node_size; /* nodes of this size or less are leaves */
    uint32_t max_depth;     /* UINT32_MAX for none */
    uint32_t min_bucket;
    bool random_thresholds;
    ranger_sampling sampling;
} ranger_settings;

typedef struct ranger_model {
    decision_forest forest;
    ranger_settings settings; /* as grown */
    gridtune_rows rows;       /* the training rows; none in a loaded model */
} ranger_model;

/* Fills the model's forest from its settings and rows. The trees have stats. */
bool ranger_grow(gridtune_call *call, ranger_model *model);

/* The scratch space that each thread takes. */
size_t ranger_grower_bytes(size_t n_rows);

#endif
