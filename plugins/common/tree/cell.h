/* Some rows' weight and the sum of their weighted responses, as 32-bit integers in one word. One
 * addition updates both, and totals are exact, so no result depends on the order of adding. */
#ifndef PLUGINS_COMMON_TREE_CELL_H
#define PLUGINS_COMMON_TREE_CELL_H

#include <stdint.h>

typedef uint64_t tree_cell;

/* Scale responses, and weights that are not counts, so that their sizes add up to about this. */
#define TREE_CELL_RANGE 0x1p30

static inline tree_cell tree_cell_of(uint32_t weight, int32_t sum) {
    return (uint64_t)(uint32_t)sum << 32 | weight;
}

static inline int32_t tree_cell_weight(tree_cell cell) {
    return (int32_t)(uint32_t)cell;
}

static inline int32_t tree_cell_sum(tree_cell cell) {
    return (int32_t)(cell >> 32);
}

#endif
