#include "common/tree/sweep.h"

#include "common/vector.h"

enum {
    N_VECTORS = 8,
    SPAN_ROWS = N_VECTORS * LANES,
    /* With more, a walk is quicker. Narrow vectors have no comparison of 64-bit integers. */
    MAX_NODES = LANES < 4 ? 0 : 20 * LANES,
    WORD_BITS = 64
};

typedef uint64_t vec_keys __attribute__((vector_size(ISA_VECTOR_BYTES), may_alias, aligned(8)));
typedef uint32_t vec_leaves
    __attribute__((vector_size(ISA_VECTOR_BYTES / 2), may_alias, aligned(4)));

typedef enum split_kind {
    BY_THRESHOLD,
    MISSING_RIGHT,
    BY_LEVEL
} split_kind;

/* Whether each of its sets of keys is one word. */
static bool has_short_sets(const decision_tree *tree, const gridtune_layout *layout) {
    for (size_t i = 0; tree->by_level && i < tree->n_nodes; i++) {
        const tree_node *node = &tree->nodes[i];
        if (node->link & TREE_BY_LEVEL && (layout->n_levels[node->key_index - 1] >= WORD_BITS ||
                                           node->split_key % WORD_BITS != 0))
            return false;
    }
    return true;
}

/* Moves the rows that are at this node to its children. */
ALWAYS_INLINE void split_rows(const decision_tree *tree, uint32_t index, split_kind kind,
                              const tree_row_block *block, size_t first_row, vec_int *places) {
    const tree_node *node = &tree->nodes[index];
    int64_t to_left = tree_left(tree, index) - index;
    uint64_t set = 0;
    if (kind == BY_LEVEL)
        memcpy(&set, (const char *)node + node->split_key / 8, sizeof set);
    const uint64_t *column =
        block->keys + first_row * block->keys_per_row + (size_t)node->key_index * TREE_GROUP_ROWS;
#pragma GCC unroll 8
    for (size_t row = 0; row < SPAN_ROWS; row += LANES) {
        size_t in_group = row % TREE_GROUP_ROWS;
        vec_keys keys =
            *(const vec_keys *)(column + (row - in_group) * block->keys_per_row + in_group);
        vec_int is_right = (vec_int)(keys > node->split_key);
        if (kind == MISSING_RIGHT)
            is_right |= (vec_int)(keys == TREE_MISSING_KEY);
        if (kind == BY_LEVEL)
            is_right = -(vec_int)(set >> keys & 1);
        vec_int *place = &places[row / LANES];
        *place += (*place == index) & (to_left - is_right);
    }
}

/* Children come after their parent, so one pass over the nodes takes every row to its leaf. */
static void sweep_span(const decision_tree *tree, const tree_row_block *block, size_t first_row,
                       uint32_t *leaves) {
    vec_int places[N_VECTORS] = {0};
    for (uint32_t index = 0; index < tree->n_nodes; index++) {
        uint32_t link = tree->nodes[index].link;
        if (link & TREE_BY_LEVEL)
            split_rows(tree, index, BY_LEVEL, block, first_row, places);
        else if (link & TREE_MISSING_RIGHT && !block->complete)
            split_rows(tree, index, MISSING_RIGHT, block, first_row, places);
        else if (link)
            split_rows(tree, index, BY_THRESHOLD, block, first_row, places);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < N_VECTORS; i++)
        *(vec_leaves *)(leaves + first_row + i * LANES) =
            __builtin_convertvector(places[i], vec_leaves);
}

static size_t find_leaves(const decision_tree *tree, const gridtune_layout *layout,
                          const tree_row_block *block, uint32_t *leaves) {
    if (tree->n_nodes > MAX_NODES || !has_short_sets(tree, layout))
        return 0;
    size_t row = 0;
    for (; row + SPAN_ROWS <= block->n_rows; row += SPAN_ROWS)
        sweep_span(tree, block, row, leaves);
    return row;
}

const tree_sweep_routines ISA_NAME(tree_sweep) = {.find_leaves = find_leaves};
