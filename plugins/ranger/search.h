/* Finds a node's best split among the features drawn for it. */
#ifndef PLUGINS_RANGER_SEARCH_H
#define PLUGINS_RANGER_SEARCH_H

#include "common/isa.h"
#include "common/tree/bins.h"
#include "common/tree/cell.h"

enum {
    RANGER_BATCH = 4, /* features that share one pass over the rows */
    RANGER_MAX_FEATURES = 1 << 21
};

/* A row of a tree's sample. The cell's weight is how often it was drawn. Among three or more
 * classes, a node's rows are grouped by class, and the cell's sum is the number of the group. */
typedef struct ranger_sample {
    tree_cell cell;
    uint32_t row;
    uint32_t label;
} ranger_sample;

typedef struct ranger_node {
    const ranger_sample *samples;
    size_t n_samples;
    tree_cell total;
    size_t n_groups; /* 0 unless there are three or more classes */
    const uint32_t *group_ends;
    const uint32_t *group_sizes; /* in draws */
    const tree_bins *const *features;
    size_t n_features;
    size_t n_bins; /* of them all */
    int32_t min_size;
    /* For sparse rows, a zeroed cell for each, which a search leaves zeroed. Otherwise NULL. */
    tree_cell *row_cells;
} ranger_node;

typedef struct ranger_choice {
    const tree_bins *feature; /* NULL if there is no split */
    uint32_t bin;             /* the last on the left that holds a row */
    double gain;              /* the fall in squared error or in Gini impurity */
} ranger_choice;

/* The size of the zeroed, aligned block that a search needs, and leaves zeroed. */
static inline size_t ranger_histogram_bytes(size_t n_classes) {
    return RANGER_BATCH * TREE_MAX_BINS * larger(sizeof(tree_cell), n_classes * sizeof(int32_t));
}

typedef struct ranger_search_routines {
    ranger_choice (*search)(const ranger_node *node, void *histograms);
} ranger_search_routines;

ISA_DECLARE(ranger_search_routines, ranger_searches);

#endif
