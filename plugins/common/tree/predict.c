/* Predicts by walking rows down trees. Each step waits for two loads, and its direction is
 * unpredictable, so several walks advance together without branching. A walk that has reached
 * its leaf stays there until the others finish. Small trees are swept instead: see sweep.h. */
#include "common/tree/forest.h"
#include "common/tree/sweep.h"

#include <math.h>

enum {
    WALKS_AT_ONCE = TREE_GROUP_ROWS,
    NODES_PER_LINE = 64 / sizeof(tree_node),
    NODES_PER_ROW = 48, /* a larger tree is not prefetched: a block reads little of it */
    /* Rows go in blocks that stay in the cache while the trees pass over them. For large trees
     * the blocks grow, so that each prefetched tree serves more rows. */
    CACHED_KEYS = 1 << 15,
    MAX_BLOCK_KEYS = 1 << 19
};

/* ---- Walking ---- */

/* `keys` has one row's keys, WALKS_AT_ONCE apart. Key 0 is always missing, which keeps a walk at
 * its leaf. `plain` promises that there is no missing value and no set of levels. */
ALWAYS_INLINE const tree_node *step(const tree_node *node, const uint64_t *keys, bool plain) {
    uint64_t key = keys[(size_t)node->key_index * WALKS_AT_ONCE];
    uint64_t link = node->link;
    uint64_t right = key > node->split_key;
    if (!plain) {
        uint64_t by_level = -(link / TREE_BY_LEVEL & 1);
        right |= (key == TREE_MISSING_KEY) & link;
        right ^= (right ^ tree_set_has(node, (node->split_key + key) & by_level)) & by_level;
    }
    return (const tree_node *)((const char *)node + (link & ~(uint64_t)TREE_FLAGS)) + right;
}

/* Walk i takes its keys from `keys + i * spacing`. */
ALWAYS_INLINE void walk(const tree_node **nodes, const uint64_t *keys, size_t spacing, bool plain) {
    uint32_t moving;
    do {
        moving = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < WALKS_AT_ONCE; i++) {
            nodes[i] = step(nodes[i], keys + i * spacing, plain);
            moving |= nodes[i]->link;
        }
    } while (moving);
}

static void fill_keys(tree_row_block *block, const gridtune_layout *layout, const double *x) {
    size_t n_columns = layout->n_columns;
    const uint32_t *n_levels = layout->n_levels;
    bool complete = true;
    for (size_t row = 0; row < block->n_rows; row++) {
        const double *values = x + (block->first_row + row) * n_columns;
        uint64_t *keys = tree_row_keys(block, row) + WALKS_AT_ONCE;
        for (size_t column = 0; column < n_columns; column++) {
            double value = values[column];
            uint64_t key = isnan(value) ? TREE_MISSING_KEY : gt_number_key(value);
            if (n_levels[column])
                key =
                    value >= 0 && value < n_levels[column] ? (uint64_t)value + 1 : TREE_MISSING_KEY;
            keys[column * WALKS_AT_ONCE] = key;
            complete &= key != TREE_MISSING_KEY;
        }
    }
    block->complete = complete;
}

/* For sparse rows, every column's key is that of zero, except while a block's entries are set. */
static void zero_keys(uint64_t *keys, size_t n_rows, size_t keys_per_row) {
    for (size_t row = 0; row < n_rows; row += WALKS_AT_ONCE, keys += keys_per_row * WALKS_AT_ONCE)
        for (size_t i = WALKS_AT_ONCE; i < keys_per_row * WALKS_AT_ONCE; i++)
            keys[i] = gt_number_key(0);
}

static void set_entries(const tree_row_block *block, const gridtune_rows *rows, bool present) {
    const size_t *starts = rows->starts + block->first_row;
    for (size_t row = 0; row < block->n_rows; row++) {
        uint64_t *keys = tree_row_keys(block, row) + WALKS_AT_ONCE;
        for (size_t e = starts[row]; e < starts[row + 1]; e++)
            keys[(size_t)rows->columns[e] * WALKS_AT_ONCE] =
                gt_number_key(present ? rows->entries[e] : 0);
    }
}

/* Writes whole groups. The rows that pad the last one have keys that are stale or zero, but
 * valid. */
ALWAYS_INLINE void walk_groups(const decision_tree *tree, const tree_row_block *block,
                               size_t first_row, uint32_t *leaves, bool plain) {
    const tree_node *root = tree->nodes;
    for (size_t row = first_row; row < block->n_rows; row += WALKS_AT_ONCE) {
        const tree_node *nodes[WALKS_AT_ONCE] = {root, root, root, root, root, root, root, root};
        walk(nodes, block->keys + row * block->keys_per_row, 1, plain);
#pragma GCC unroll 8
        for (size_t i = 0; i < WALKS_AT_ONCE; i++)
            leaves[row + i] = (uint32_t)(nodes[i] - root);
    }
}

/* Reading a tree from end to end is far quicker than missing the cache on most of its nodes. */
ALWAYS_INLINE void prefetch_tree(const decision_tree *tree) {
    for (size_t node = 0; node < tree->n_nodes; node += NODES_PER_LINE)
        __builtin_prefetch(tree->nodes + node, 0, 2);
}

static void walk_rows(const decision_tree *tree, const tree_row_block *block, size_t first_row,
                      uint32_t *leaves) {
    if (tree->n_nodes < NODES_PER_ROW * block->n_rows)
        prefetch_tree(tree);
    if (block->complete && !tree->by_level)
        walk_groups(tree, block, first_row, leaves, true);
    else
        walk_groups(tree, block, first_row, leaves, false);
}

/* One row down up to WALKS_AT_ONCE trees. */
static void walk_trees(const decision_tree *trees, size_t count, const tree_row_block *block,
                       size_t row, uint32_t *leaves) {
    const tree_node *nodes[WALKS_AT_ONCE];
    bool plain = block->complete;
#pragma GCC unroll 8
    for (size_t i = 0; i < WALKS_AT_ONCE; i++) {
        nodes[i] = trees[i < count ? i : 0].nodes;
        plain &= !trees[i < count ? i : 0].by_level;
    }
    if (plain)
        walk(nodes, tree_row_keys(block, row), 0, true);
    else
        walk(nodes, tree_row_keys(block, row), 0, false);
#pragma GCC unroll 8
    for (size_t i = 0; i < WALKS_AT_ONCE; i++)
        leaves[i] = (uint32_t)(nodes[i] - trees[i < count ? i : 0].nodes);
}

/* ---- A pass of some trees over all rows ---- */

typedef struct tree_pass {
    const decision_forest *forest;
    const gridtune_layout *layout;
    const gridtune_rows *rows;
    size_t first_tree;
    size_t end_tree;
    double *sums;     /* where the leaves' values are added, or NULL */
    uint32_t *leaves; /* otherwise, where the leaves are stored */
    size_t block_rows;
    uint64_t *keys; /* these two have a block's worth for each thread */
    uint32_t *block_leaves;
} tree_pass;

/* Adds the values of `nodes`, which stand in for those of tree `t`. */
ALWAYS_INLINE void add_values(const decision_forest *forest, size_t t, const tree_node *nodes,
                              const uint32_t *leaves, size_t n_rows, double *sums) {
    size_t n_outputs = forest->n_outputs;
    if (forest->shares) {
        const tree_word *words = tree_words(&forest->trees[t]);
        for (size_t row = 0; row < n_rows; row++)
            tree_add_shares(words, nodes[leaves[row]].value, sums + row * n_outputs);
    } else {
        sums += n_outputs > 1 ? t % n_outputs : 0;
        for (size_t row = 0; row < n_rows; row++)
            sums[row * n_outputs] += nodes[leaves[row]].value.number;
    }
}

ALWAYS_INLINE void store_leaves(const tree_pass *pass, size_t t, size_t first_row,
                                const uint32_t *leaves, size_t n_rows) {
    const decision_forest *forest = pass->forest;
    if (pass->sums)
        add_values(forest, t, forest->trees[t].nodes, leaves, n_rows,
                   pass->sums + first_row * forest->n_outputs);
    else
        memcpy(pass->leaves + (t - pass->first_tree) * pass->rows->n_rows + first_row, leaves,
               n_rows * sizeof *leaves);
}

static void pass_row(const tree_pass *pass, const tree_row_block *block, size_t row) {
    uint32_t leaves[WALKS_AT_ONCE];
    for (size_t t = pass->first_tree; t < pass->end_tree; t += WALKS_AT_ONCE) {
        size_t count = smaller(WALKS_AT_ONCE, pass->end_tree - t);
        walk_trees(pass->forest->trees + t, count, block, row, leaves);
        for (size_t i = 0; i < count; i++)
            store_leaves(pass, t + i, block->first_row + row, &leaves[i], 1);
    }
}

static void pass_rows(const tree_pass *pass, const tree_row_block *block, uint32_t *leaves) {
    if (block->n_rows <= WALKS_AT_ONCE / 2) {
        for (size_t row = 0; row < block->n_rows; row++)
            pass_row(pass, block, row);
        return;
    }
    for (size_t t = pass->first_tree; t < pass->end_tree; t++) {
        const decision_tree *tree = &pass->forest->trees[t];
        size_t n_swept = ISA_SELECT(tree_sweep)->find_leaves(tree, pass->layout, block, leaves);
        walk_rows(tree, block, n_swept, leaves);
        store_leaves(pass, t, block->first_row, leaves, block->n_rows);
    }
}

static void pass_block(void *data, size_t item, size_t thread) {
    const tree_pass *pass = data;
    const gridtune_rows *rows = pass->rows;
    tree_row_block block = {.keys_per_row = pass->layout->n_columns + 1,
                            .first_row = item * pass->block_rows,
                            .complete = true};
    block.keys = pass->keys + thread * pass->block_rows * block.keys_per_row;
    block.n_rows = smaller(pass->block_rows, rows->n_rows - block.first_row);
    if (rows->starts)
        set_entries(&block, rows, true);
    else
        fill_keys(&block, pass->layout, rows->x);
    pass_rows(pass, &block, pass->block_leaves + thread * pass->block_rows);
    if (rows->starts)
        set_entries(&block, rows, false);
}

static bool run_pass(gridtune_call *call, tree_pass pass) {
    size_t n_rows = pass.rows->n_rows;
    size_t keys_per_row = call->layout->n_columns + 1;
    if (n_rows == 0 || pass.first_tree == pass.end_tree)
        return true;
    size_t steps = n_rows * (keys_per_row + 8 * (pass.end_tree - pass.first_tree));
    size_t n_nodes = pass.forest->trees[pass.first_tree].n_nodes;
    size_t n_keys = larger(CACHED_KEYS, smaller(n_nodes * keys_per_row, MAX_BLOCK_KEYS));
    size_t n_threads = tree_job_threads(
        call, steps, larger(n_keys, WALKS_AT_ONCE * keys_per_row) * sizeof *pass.keys);
    size_t n_blocks = round_up(n_rows * keys_per_row / n_keys + 1, n_threads);
    pass.layout = call->layout;
    pass.block_rows = round_up((n_rows - 1) / n_blocks + 1, WALKS_AT_ONCE);
    pass.keys = call->allocate(call, GRIDTUNE_CALL, n_threads * pass.block_rows,
                               keys_per_row * sizeof *pass.keys + sizeof *pass.block_leaves);
    if (!pass.keys)
        return false;
    pass.block_leaves = (uint32_t *)(pass.keys + n_threads * pass.block_rows * keys_per_row);
    if (pass.rows->starts)
        zero_keys(pass.keys, n_threads * pass.block_rows, keys_per_row);
    work_for(call, n_threads, (n_rows - 1) / pass.block_rows + 1, pass_block, &pass);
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

typedef struct prediction_cache {
    double *sums;
    size_t n_summed;
    forest_pruning pruning; /* under which they were summed; zero for none */
    uint32_t *leaves;       /* of the trees from `first_cached` to `end_cached` - 1 */
    size_t capacity;        /* in trees */
    size_t first_cached;
    size_t end_cached;
} prediction_cache;

/* Fills `pruned_nodes` with what each node predicts once the marked ones are leaves. */
static void prune_values(const decision_tree *tree, const bool *pruned, tree_node *pruned_nodes) {
    pruned_nodes[0].value = tree->stats[0].value;
    for (uint32_t node = 0; node < tree->n_nodes; node++) {
        if (!tree->nodes[node].link)
            continue;
        uint32_t left = tree_left(tree, node);
        for (uint32_t child = left; child <= left + 1; child++)
            pruned_nodes[child].value =
                *(pruned[node] ? &pruned_nodes[node].value : &tree->stats[child].value);
    }
}

/* Makes sure that the leaves of tree `t` are cached. Caches as many of the following trees as
 * fit, up to `end`. */
static bool cache_leaves(gridtune_call *call, const decision_forest *forest,
                         const gridtune_rows *rows, prediction_cache *cache, size_t t, size_t end) {
    if (t >= cache->first_cached && t < cache->end_cached)
        return true;
    if (!cache->leaves) {
        size_t leaf_bytes = larger(rows->n_rows, 1) * sizeof *cache->leaves;
        cache->capacity = smaller(forest->n_trees, call->memory / 4 / leaf_bytes + 1);
        cache->leaves = call->allocate(call, GRIDTUNE_MODEL, cache->capacity, leaf_bytes);
        if (!cache->leaves)
            return false;
    }
    if (t != cache->end_cached || t == cache->first_cached + cache->capacity)
        cache->first_cached = t;
    cache->end_cached = smaller(end, cache->first_cached + cache->capacity);
    return forest_find_leaves(call, forest, rows, t, cache->end_cached,
                              cache->leaves + (t - cache->first_cached) * rows->n_rows);
}

static bool add_through_leaves(gridtune_call *call, const decision_forest *forest,
                               const gridtune_rows *rows, size_t n_trees,
                               const forest_pruning *pruning, prediction_cache *cache) {
    size_t max_nodes = pruning ? forest_max_nodes(forest, cache->n_summed, n_trees) : 0;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    bool *pruned = arena_allocate(&arena, max_nodes, sizeof *pruned);
    tree_node *pruned_nodes = arena_allocate(&arena, max_nodes, sizeof *pruned_nodes);
    if (arena.failed)
        return false;
    for (size_t t = cache->n_summed; t < n_trees; t++) {
        const decision_tree *tree = &forest->trees[t];
        if (!cache_leaves(call, forest, rows, cache, t, n_trees))
            return false;
        if (pruning) {
            pruning->mark(pruning, tree, pruned);
            prune_values(tree, pruned, pruned_nodes);
        }
        add_values(forest, t, pruning ? pruned_nodes : tree->nodes,
                   cache->leaves + (t - cache->first_cached) * rows->n_rows, rows->n_rows,
                   cache->sums);
    }
    return true;
}

static bool same_pruning(const forest_pruning *a, const forest_pruning *b) {
    return a->mark == b->mark && a->limits[0] == b->limits[0] && a->limits[1] == b->limits[1];
}

const double *forest_sums(gridtune_call *call, const decision_forest *forest,
                          const gridtune_rows *rows, size_t n_trees,
                          const forest_pruning *pruning) {
    size_t n_sums = larger(rows->n_rows, 1) * forest->n_outputs;
    forest_pruning wanted = pruning ? *pruning : (forest_pruning){0};
    prediction_cache *cache = call->memo(call, GRIDTUNE_MODEL, sizeof *cache);
    if (!cache)
        return NULL;
    if (!cache->sums) {
        cache->sums = call->allocate(call, GRIDTUNE_MODEL, n_sums, sizeof *cache->sums);
        if (!cache->sums)
            return NULL;
    } else if (n_trees < cache->n_summed || !same_pruning(&wanted, &cache->pruning)) {
        memset(cache->sums, 0, n_sums * sizeof *cache->sums);
        cache->n_summed = 0;
    }
    cache->pruning = wanted;
    bool added = pruning || cache->leaves
                     ? add_through_leaves(call, forest, rows, n_trees, pruning, cache)
                     : run_pass(call, (tree_pass){.forest = forest,
                                                  .rows = rows,
                                                  .first_tree = cache->n_summed,
                                                  .end_tree = n_trees,
                                                  .sums = cache->sums});
    cache->n_summed = n_trees;
    return added ? cache->sums : NULL;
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
        for (size_t i = 0; i < rows->n_rows * forest->n_outputs; i++)
            means[i] = n_classes == 1 ? 1 : sums[i] / (double)n_trees;
    return true;
}
