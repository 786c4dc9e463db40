/* Walks rows down trees. A step waits on two loads and its branch cannot be foreseen, so several
 * walks advance together without branching, and one that has reached its leaf marks time. */
#include "common/tree/forest.h"

#include <math.h>

enum {
    ABREAST = 8,
    NODES_PER_LINE = 64 / sizeof(tree_node),
    NODES_PER_ROW = 48, /* beyond this, a block's rows touch too little of a tree to fetch it all */
    /* Rows go in blocks that stay in the cache while the trees pass over them, unless the trees are
     * the larger: then a block is long enough to repay fetching each. */
    CACHED_KEYS = 1 << 15,
    MAX_BLOCK_KEYS = 1 << 19
};

/* ---- Walking ---- */

/* `keys` has one row's key for each slot, ABREAST apart. Slot 0 is missing, which holds a leaf in
 * place. A plain step needs no missing value and no set. */
ALWAYS_INLINE const tree_node *step(const tree_node *node, const uint64_t *keys, bool plain) {
    uint64_t key = keys[(size_t)node->slot * ABREAST];
    uint64_t link = node->link;
    uint64_t right = key > node->cut;
    if (!plain) {
        uint64_t by_level = -(link / TREE_BY_LEVEL & 1);
        right |= (key == TREE_MISSING_KEY) & link;
        right ^= (right ^ tree_set_has(node, (node->cut + key) & by_level)) & by_level;
    }
    return (const tree_node *)((const char *)node + (link & ~(uint64_t)TREE_FLAGS)) + right;
}

/* Walk i takes its keys from `keys + i * spacing`. */
ALWAYS_INLINE void walk(const tree_node **at, const uint64_t *keys, size_t spacing, bool plain) {
    uint32_t moving;
    do {
        moving = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < ABREAST; i++) {
            at[i] = step(at[i], keys + i * spacing, plain);
            moving |= at[i]->link;
        }
    } while (moving);
}

/* Rows as keys, in groups of ABREAST that are laid out slot by slot. */
typedef struct row_block {
    uint64_t *keys;
    size_t n_slots;
    size_t first_row;
    size_t n_rows;
    bool complete; /* no value is missing */
} row_block;

static uint64_t *row_keys(const row_block *block, size_t row) {
    return block->keys + row / ABREAST * block->n_slots * ABREAST + row % ABREAST;
}

static void fill_keys(row_block *block, const gridtune_layout *layout, const double *x) {
    size_t n_columns = layout->n_columns;
    const uint32_t *n_levels = layout->n_levels;
    bool complete = true;
    for (size_t row = 0; row < block->n_rows; row++) {
        const double *values = x + (block->first_row + row) * n_columns;
        uint64_t *keys = row_keys(block, row) + ABREAST;
        for (size_t column = 0; column < n_columns; column++) {
            double value = values[column];
            uint64_t key = isnan(value) ? TREE_MISSING_KEY : gt_number_key(value);
            if (n_levels[column])
                key =
                    value >= 0 && value < n_levels[column] ? (uint64_t)value + 1 : TREE_MISSING_KEY;
            keys[column * ABREAST] = key;
            complete &= key != TREE_MISSING_KEY;
        }
    }
    block->complete = complete;
}

/* For sparse rows, every key but slot 0's is that of zero, except while a block has its entries. */
static void zero_keys(uint64_t *keys, size_t n_rows, size_t n_slots) {
    for (size_t row = 0; row < n_rows; row += ABREAST, keys += n_slots * ABREAST)
        for (size_t i = ABREAST; i < n_slots * ABREAST; i++)
            keys[i] = gt_number_key(0);
}

static void set_entries(const row_block *block, const gridtune_rows *rows, bool present) {
    const size_t *starts = rows->starts + block->first_row;
    for (size_t row = 0; row < block->n_rows; row++) {
        uint64_t *keys = row_keys(block, row) + ABREAST;
        for (size_t e = starts[row]; e < starts[row + 1]; e++)
            keys[(size_t)rows->columns[e] * ABREAST] =
                gt_number_key(present ? rows->entries[e] : 0);
    }
}

/* Writes whole groups. The last one's spare places have keys that are stale or zero, but valid. */
ALWAYS_INLINE void walk_groups(const decision_tree *tree, const row_block *block, uint32_t *leaves,
                               bool plain) {
    const tree_node *root = tree->nodes;
    for (size_t row = 0; row < block->n_rows; row += ABREAST) {
        const tree_node *at[ABREAST] = {root, root, root, root, root, root, root, root};
        walk(at, block->keys + row * block->n_slots, 1, plain);
#pragma GCC unroll 8
        for (size_t i = 0; i < ABREAST; i++)
            leaves[row + i] = (uint32_t)(at[i] - root);
    }
}

/* Reading a tree from end to end is far quicker than missing the cache on most of its nodes. */
ALWAYS_INLINE void fetch_tree(const decision_tree *tree) {
    for (size_t node = 0; node < tree->n_nodes; node += NODES_PER_LINE)
        __builtin_prefetch(tree->nodes + node, 0, 2);
}

static void walk_rows(const decision_tree *tree, const row_block *block, uint32_t *leaves) {
    if (tree->n_nodes < NODES_PER_ROW * block->n_rows)
        fetch_tree(tree);
    if (block->complete && !tree->by_level)
        walk_groups(tree, block, leaves, true);
    else
        walk_groups(tree, block, leaves, false);
}

/* One row down up to ABREAST trees. */
static void walk_trees(const decision_tree *trees, size_t count, const row_block *block, size_t row,
                       uint32_t *leaves) {
    const tree_node *at[ABREAST];
    bool plain = block->complete;
#pragma GCC unroll 8
    for (size_t i = 0; i < ABREAST; i++) {
        at[i] = trees[i < count ? i : 0].nodes;
        plain &= !trees[i < count ? i : 0].by_level;
    }
    if (plain)
        walk(at, row_keys(block, row), 0, true);
    else
        walk(at, row_keys(block, row), 0, false);
#pragma GCC unroll 8
    for (size_t i = 0; i < ABREAST; i++)
        leaves[i] = (uint32_t)(at[i] - trees[i < count ? i : 0].nodes);
}

/* ---- A pass of some trees over all rows ---- */

typedef struct tree_pass {
    const decision_forest *forest;
    const gridtune_layout *layout;
    const gridtune_rows *rows;
    size_t first_tree;
    size_t end_tree;
    double *sums;     /* where the leaves' values are added, or NULL */
    uint32_t *leaves; /* otherwise, where the leaves are noted */
    size_t block_rows;
    uint64_t *keys; /* these two have a block's worth for each lane */
    uint32_t *found;
} tree_pass;

/* Adds the values of `nodes`, which stand in for those of tree `t`. */
ALWAYS_INLINE void add_values(const decision_forest *forest, size_t t, const tree_node *nodes,
                              const uint32_t *leaves, size_t n_rows, double *sums) {
    size_t width = forest->width;
    if (forest->shares) {
        const tree_word *words = tree_words(&forest->trees[t]);
        for (size_t row = 0; row < n_rows; row++)
            tree_add_shares(words, nodes[leaves[row]].value, sums + row * width);
    } else {
        sums += width > 1 ? t % width : 0;
        for (size_t row = 0; row < n_rows; row++)
            sums[row * width] += nodes[leaves[row]].value.number;
    }
}

ALWAYS_INLINE void deliver(const tree_pass *pass, size_t t, size_t first_row,
                           const uint32_t *leaves, size_t n_rows) {
    const decision_forest *forest = pass->forest;
    if (pass->sums)
        add_values(forest, t, forest->trees[t].nodes, leaves, n_rows,
                   pass->sums + first_row * forest->width);
    else
        memcpy(pass->leaves + (t - pass->first_tree) * pass->rows->n_rows + first_row, leaves,
               n_rows * sizeof *leaves);
}

static void pass_row(const tree_pass *pass, const row_block *block, size_t row) {
    uint32_t leaves[ABREAST];
    for (size_t t = pass->first_tree; t < pass->end_tree; t += ABREAST) {
        size_t count = smaller(ABREAST, pass->end_tree - t);
        walk_trees(pass->forest->trees + t, count, block, row, leaves);
        for (size_t i = 0; i < count; i++)
            deliver(pass, t + i, block->first_row + row, &leaves[i], 1);
    }
}

static void pass_rows(const tree_pass *pass, const row_block *block, uint32_t *leaves) {
    if (block->n_rows <= ABREAST / 2) {
        for (size_t row = 0; row < block->n_rows; row++)
            pass_row(pass, block, row);
        return;
    }
    for (size_t t = pass->first_tree; t < pass->end_tree; t++) {
        walk_rows(&pass->forest->trees[t], block, leaves);
        deliver(pass, t, block->first_row, leaves, block->n_rows);
    }
}

static void pass_block(void *data, size_t item, size_t lane) {
    const tree_pass *pass = data;
    const gridtune_rows *rows = pass->rows;
    row_block block = {.n_slots = pass->layout->n_columns + 1,
                       .first_row = item * pass->block_rows,
                       .complete = true};
    block.keys = pass->keys + lane * pass->block_rows * block.n_slots;
    block.n_rows = smaller(pass->block_rows, rows->n_rows - block.first_row);
    if (rows->starts)
        set_entries(&block, rows, true);
    else
        fill_keys(&block, pass->layout, rows->x);
    pass_rows(pass, &block, pass->found + lane * pass->block_rows);
    if (rows->starts)
        set_entries(&block, rows, false);
}

static bool run_pass(gridtune_call *call, tree_pass pass) {
    size_t n_rows = pass.rows->n_rows;
    size_t n_slots = call->layout->n_columns + 1;
    if (n_rows == 0 || pass.first_tree == pass.end_tree)
        return true;
    size_t steps = n_rows * (n_slots + 8 * (pass.end_tree - pass.first_tree));
    size_t n_nodes = pass.forest->trees[pass.first_tree].n_nodes;
    size_t n_keys = larger(CACHED_KEYS, smaller(n_nodes * n_slots, MAX_BLOCK_KEYS));
    size_t lanes = tree_lanes(call, steps, larger(n_keys, ABREAST * n_slots) * sizeof *pass.keys);
    size_t n_blocks = round_up(n_rows * n_slots / n_keys + 1, lanes);
    pass.layout = call->layout;
    pass.block_rows = round_up((n_rows - 1) / n_blocks + 1, ABREAST);
    pass.keys = call->allocate(call, GRIDTUNE_CALL, lanes * pass.block_rows,
                               n_slots * sizeof *pass.keys + sizeof *pass.found);
    if (!pass.keys)
        return false;
    pass.found = (uint32_t *)(pass.keys + lanes * pass.block_rows * n_slots);
    if (pass.rows->starts)
        zero_keys(pass.keys, lanes * pass.block_rows, n_slots);
    work_for(call, lanes, (n_rows - 1) / pass.block_rows + 1, pass_block, &pass);
    call->release(call, pass.keys);
    return true;
}

bool forest_find_leaves(gridtune_call *call, const decision_forest *forest,
                        const gridtune_rows *rows, size_t first, size_t end, uint32_t *leaves) {
    return run_pass(call, (tree_pass){.forest = forest,
                                      .rows = rows,
                                      .first_tree = first,
                                      .end_tree = end,
                                      .leaves = leaves});
}

/* ---- Sums that carry over from one candidate to the next ---- */

typedef struct progress {
    double *sums;
    size_t n_summed;
    forest_pruning pruning; /* under which they were summed; zero for none */
    uint32_t *leaves;       /* of the trees from `first_noted` to `end_noted` - 1 */
    size_t capacity;        /* in trees */
    size_t first_noted;
    size_t end_noted;
} progress;

/* Fills `pruned` with what each node predicts once the marked ones are leaves. */
static void prune_values(const decision_tree *tree, const bool *cut, tree_node *pruned) {
    pruned[0].value = tree->stats[0].value;
    for (uint32_t node = 0; node < tree->n_nodes; node++) {
        if (!tree->nodes[node].link)
            continue;
        uint32_t left = tree_left(tree, node);
        for (uint32_t child = left; child <= left + 1; child++)
            pruned[child].value = *(cut[node] ? &pruned[node].value : &tree->stats[child].value);
    }
}

/* Makes sure that tree `t` is among those noted, and walks as many of the next as there is room
 * for, up to `end`. */
static bool note_leaves(gridtune_call *call, const decision_forest *forest,
                        const gridtune_rows *rows, progress *done, size_t t, size_t end) {
    if (t >= done->first_noted && t < done->end_noted)
        return true;
    if (!done->leaves) {
        size_t leaf_bytes = larger(rows->n_rows, 1) * sizeof *done->leaves;
        done->capacity = smaller(forest->n_trees, call->memory / 4 / leaf_bytes + 1);
        done->leaves = call->allocate(call, GRIDTUNE_MODEL, done->capacity, leaf_bytes);
        if (!done->leaves)
            return false;
    }
    if (t != done->end_noted || t == done->first_noted + done->capacity)
        done->first_noted = t;
    done->end_noted = smaller(end, done->first_noted + done->capacity);
    return forest_find_leaves(call, forest, rows, t, done->end_noted,
                              done->leaves + (t - done->first_noted) * rows->n_rows);
}

static bool add_through_leaves(gridtune_call *call, const decision_forest *forest,
                               const gridtune_rows *rows, size_t n_trees,
                               const forest_pruning *pruning, progress *done) {
    size_t max_nodes = pruning ? forest_max_nodes(forest, done->n_summed, n_trees) : 0;
    tree_arena arena = {call, GRIDTUNE_CALL, false};
    bool *cut = tree_take(&arena, max_nodes, sizeof *cut);
    tree_node *pruned = tree_take(&arena, max_nodes, sizeof *pruned);
    if (arena.failed)
        return false;
    for (size_t t = done->n_summed; t < n_trees; t++) {
        const decision_tree *tree = &forest->trees[t];
        if (!note_leaves(call, forest, rows, done, t, n_trees))
            return false;
        if (pruning) {
            pruning->mark(pruning, tree, cut);
            prune_values(tree, cut, pruned);
        }
        add_values(forest, t, pruning ? pruned : tree->nodes,
                   done->leaves + (t - done->first_noted) * rows->n_rows, rows->n_rows, done->sums);
    }
    return true;
}

static bool same_pruning(const forest_pruning *a, const forest_pruning *b) {
    return a->mark == b->mark && a->limits[0] == b->limits[0] && a->limits[1] == b->limits[1];
}

const double *forest_sums(gridtune_call *call, const decision_forest *forest,
                          const gridtune_rows *rows, size_t n_trees,
                          const forest_pruning *pruning) {
    size_t n_sums = larger(rows->n_rows, 1) * forest->width;
    forest_pruning wanted = pruning ? *pruning : (forest_pruning){0};
    progress *done = call->memo(call, GRIDTUNE_MODEL, sizeof *done);
    if (!done)
        return NULL;
    if (!done->sums) {
        done->sums = call->allocate(call, GRIDTUNE_MODEL, n_sums, sizeof *done->sums);
        if (!done->sums)
            return NULL;
    } else if (n_trees < done->n_summed || !same_pruning(&wanted, &done->pruning)) {
        memset(done->sums, 0, n_sums * sizeof *done->sums);
        done->n_summed = 0;
    }
    done->pruning = wanted;
    bool added = pruning || done->leaves
                     ? add_through_leaves(call, forest, rows, n_trees, pruning, done)
                     : run_pass(call, (tree_pass){.forest = forest,
                                                  .rows = rows,
                                                  .first_tree = done->n_summed,
                                                  .end_tree = n_trees,
                                                  .sums = done->sums});
    done->n_summed = n_trees;
    return added ? done->sums : NULL;
}

bool forest_average(gridtune_call *call, const decision_forest *forest, const gridtune_rows *rows,
                    size_t n_trees, const forest_pruning *pruning, const gridtune_output *output) {
    const double *sums = forest_sums(call, forest, rows, n_trees, pruning);
    size_t n_classes = call->layout->n_classes;
    double *means = n_classes ? output->probabilities : output->values;
    if (!sums || !means)
        return sums;
    if (n_classes == 2)
        for (size_t row = 0; row < rows->n_rows; row++) {
            means[2 * row + 1] = sums[row] / (double)n_trees;
            means[2 * row] = 1 - means[2 * row + 1];
        }
    else
        for (size_t i = 0; i < rows->n_rows * forest->width; i++)
            means[i] = n_classes == 1 ? 1 : sums[i] / (double)n_trees;
    return true;
}
