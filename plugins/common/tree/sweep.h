/* Finds the leaves of a small tree by testing each of its splits on a vector of rows. That is more
 * work than a walk from the root, but no step waits for a load. */
#ifndef PLUGINS_COMMON_TREE_SWEEP_H
#define PLUGINS_COMMON_TREE_SWEEP_H

#include "common/isa.h"
#include "common/tree/tree.h"

enum {
    TREE_GROUP_ROWS = 8
};

/* Rows as keys, in groups of TREE_GROUP_ROWS that are laid out column by column. */
typedef struct tree_row_block {
    uint64_t *keys;
    size_t keys_per_row;
    size_t first_row;
    size_t n_rows;
    bool complete; /* no value is missing */
} tree_row_block;

static inline uint64_t *tree_row_keys(const tree_row_block *block, size_t row) {
    return block->keys + row / TREE_GROUP_ROWS * block->keys_per_row * TREE_GROUP_ROWS +
           row % TREE_GROUP_ROWS;
}

typedef struct tree_sweep_routines {
    /* Writes the leaves of the block's first rows, and returns their number. It is a multiple of
     * TREE_GROUP_ROWS, and 0 for a tree that is better walked. */
    size_t (*find_leaves)(const decision_tree *tree, const gridtune_layout *layout,
                          const tree_row_block *block, uint32_t *leaves);
} tree_sweep_routines;

ISA_DECLARE(tree_sweep_routines, tree_sweep);

#endif
