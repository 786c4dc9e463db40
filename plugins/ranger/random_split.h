/* The split rule of extremely randomised trees: each feature gets one random threshold within the
 * node's range, and the best of those is taken. */
#ifndef PLUGINS_RANGER_RANDOM_SPLIT_H
#define PLUGINS_RANGER_RANDOM_SPLIT_H

#include "base/random.h"
#include "ranger/best_split.h"

typedef struct ranger_random_scratch {
    uint8_t *node_bins; /* each has room for all the rows */
    uint8_t *row_bins;  /* only for sparse rows */
    size_t n_rows;
} ranger_random_scratch;

/* The split's bin is the last on the left, whether or not the node has a row in it. */
ranger_split ranger_random_split(const ranger_node *node, gt_random *random,
                                 ranger_random_scratch scratch);

#endif
