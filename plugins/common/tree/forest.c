#include "common/tree/forest.h"

#include "common/payload.h"

#include <math.h>

enum {
    FORMAT = 2,
    FORMAT_WITHOUT_COVERS = 1,
    COVERS_AT_ONCE = 256
};

static bool allocate_trees(gridtune_call *call, decision_forest *forest, forest_kind kind,
                           size_t n_trees) {
    forest->n_outputs = forest_n_outputs(call->layout);
    forest->shares = kind == FOREST_AVERAGED && forest->n_outputs > 1;
    forest->n_trees = n_trees;
    forest->trees = call->allocate(call, GRIDTUNE_MODEL, n_trees, sizeof *forest->trees);
    return forest->trees;
}

void forest_free_trees(decision_forest *grown) {
    for (size_t t = 0; t < grown->n_trees; t++)
        tree_free(&grown->trees[t]);
    grown->n_trees = 0;
}

static void free_trees(void *grown) {
    forest_free_trees(grown);
}

bool forest_init(gridtune_call *call, decision_forest *forest, forest_kind kind, size_t n_trees) {
    if (!allocate_trees(call, forest, kind, n_trees))
        return false;
    return call->defer(call, GRIDTUNE_MODEL, free_trees, forest);
}

static bool out_of_memory(gridtune_call *call) {
    return call->fail(call, "out of memory for a tree; ask for fewer or smaller trees");
}

bool forest_check_grown(gridtune_call *call, decision_forest *forest, size_t first, size_t end) {
    for (size_t t = first; t < end; t++) {
        if (!forest->trees[t].nodes) {
            forest_free_trees(forest); /* the message needs memory too */
            return out_of_memory(call);
        }
        forest->n_bytes += sizeof *forest->trees + tree_bytes(&forest->trees[t]);
        /* Tree by tree, since how many grow together depends on the cores. */
        double all = (double)forest->n_bytes / (double)(t + 1) * (double)forest->n_trees;
        if (t + 1 < forest->n_trees &&
            !check_memory_limit(call, fmin(all, forest->estimated_bytes), "the trees",
                                "ask for fewer or smaller ones"))
            return false;
    }
    return true;
}

size_t forest_n_leaves(const decision_forest *forest) {
    size_t n_leaves = 0;
    for (size_t t = 0; t < forest->n_trees; t++)
        n_leaves += forest->trees[t].n_nodes / 2 + 1;
    return n_leaves;
}

size_t forest_max_nodes(const decision_forest *forest, size_t first, size_t end) {
    size_t largest = 1;
    for (size_t t = first; t < end; t++)
        largest = larger(largest, forest->trees[t].n_nodes);
    return largest;
}

bool forest_importance(gridtune_call *call, const decision_forest *forest,
                       const forest_pruning *pruning, double *of_columns) {
    size_t max_nodes = forest_max_nodes(forest, 0, forest->n_trees);
    bool *pruned = call->allocate(call, GRIDTUNE_CALL, max_nodes, sizeof *pruned);
    if (!pruned)
        return false;
    memset(of_columns, 0, call->layout->n_columns * sizeof *of_columns);
    double total = 0;
    for (const decision_tree *tree = forest->trees; tree < forest->trees + forest->n_trees;
         tree++) {
        if (pruning)
            pruning->mark(pruning, tree, pruned);
        for (size_t node = 0; node < tree->n_nodes; node++)
            if (tree->nodes[node].link && !pruned[node]) {
                of_columns[tree->nodes[node].key_index - 1] += tree->gains[node];
                total += tree->gains[node];
            }
    }
    for (size_t column = 0; total > 0 && column < call->layout->n_columns; column++)
        of_columns[column] *= 100 / total;
    return true;
}

/* ---- Saving and loading ---- */

static void write_leaf_covers(gridtune_call *call, const decision_tree *tree) {
    float covers[COVERS_AT_ONCE];
    size_t count = 0;
    for (size_t node = 0; node < tree->n_nodes; node++) {
        covers[count] = tree->covers[node];
        count += !tree->nodes[node].link;
        if (count == COVERS_AT_ONCE) {
            call->write(call, covers, sizeof covers);
            count = 0;
        }
    }
    payload_array(call, covers, count, sizeof *covers);
}

static void write_tree(gridtune_call *call, const decision_tree *tree) {
    const uint32_t counts[] = {tree->n_nodes, tree->n_words};
    payload_array(call, counts, 2, sizeof *counts);
    call->write(call, tree->nodes,
                tree->n_nodes * sizeof(tree_node) + tree->n_words * sizeof(tree_word));
    if (tree->covers)
        write_leaf_covers(call, tree);
    else if (tree->leaf_covers)
        payload_array(call, tree->leaf_covers, tree->n_nodes / 2 + 1, sizeof(float));
}

static bool write_copies(gridtune_call *call, const decision_forest *forest,
                         const forest_pruning *pruning) {
    size_t max_nodes = forest_max_nodes(forest, 0, forest->n_trees);
    bool *pruned = call->allocate(call, GRIDTUNE_CALL, max_nodes, sizeof *pruned);
    if (!pruned)
        return false;
    tree_builder *builder =
        tree_builder_new(call, max_nodes / 2 + 1, forest->trees[0].covers ? TREE_KEEP_GAINS : 0);
    if (!builder)
        return false;
    for (size_t t = 0; t < forest->n_trees; t++) {
        if (pruning)
            pruning->mark(pruning, &forest->trees[t], pruned);
        tree_copy(builder, &forest->trees[t], pruned);
        decision_tree copy;
        if (!tree_finish(builder, &copy))
            return out_of_memory(call);
        write_tree(call, &copy);
        tree_free(&copy);
    }
    return true;
}

bool forest_save(gridtune_call *call, const decision_forest *forest,
                 const forest_pruning *pruning) {
    bool has_covers = forest->trees[0].covers || forest->trees[0].leaf_covers;
    payload_count(call, has_covers ? FORMAT : FORMAT_WITHOUT_COVERS);
    payload_count(call, forest->n_trees);
    /* As grown, a tree of shares has words for its inner nodes too. */
    if (forest->trees[0].stats && (pruning || forest->shares))
        return write_copies(call, forest, pruning);
    for (size_t t = 0; t < forest->n_trees; t++)
        write_tree(call, &forest->trees[t]);
    return true;
}

static bool valid_shares(const decision_tree *tree, tree_value value, size_t n_classes) {
    if (value.count == 0 || value.count > n_classes ||
        (size_t)value.first + value.count > tree->n_words)
        return false;
    const tree_word *shares = tree_words(tree) + value.first;
    for (size_t i = 0; i < value.count; i++)
        if (shares[i].label >= n_classes || !(shares[i].weight > 0) || isinf(shares[i].weight))
            return false;
    return true;
}

static bool valid_set(const decision_tree *tree, size_t index, const gridtune_layout *layout) {
    const tree_node *node = &tree->nodes[index];
    uint64_t n_levels = layout->n_levels[node->key_index - 1];
    uint64_t start = 8 * sizeof *node * (uint64_t)(tree->n_nodes - index);
    uint64_t end = start + 8 * sizeof(tree_word) * (uint64_t)tree->n_words;
    return n_levels > 0 && node->split_key >= start && node->split_key < end &&
           n_levels < end - node->split_key;
}

/* Checks that children come after their parent and within the tree, so that every walk ends.
 * Each node is tested both as a leaf and as a split, to avoid an unpredictable branch. Also sets
 * `by_level`. */
static bool valid_nodes(decision_tree *tree, const gridtune_layout *layout, bool shares) {
    uint32_t valid = 1, links = 0, n_leaves = 0, n_nodes = tree->n_nodes;
    uint32_t n_columns = (uint32_t)layout->n_columns;
    for (uint32_t index = 0; index < n_nodes; index++) {
        const tree_node *node = &tree->nodes[index];
        uint32_t distance = node->link / (uint32_t)sizeof *node;
        uint32_t is_split =
            (distance > 0) & (distance < n_nodes - 1 - index) & (node->key_index - 1 < n_columns);
        uint32_t is_leaf = ((node->link | node->key_index) == 0) &
                           (shares | (fabs(node->value.number) < INFINITY));
        valid &= is_split | is_leaf;
        links |= node->link;
        n_leaves += is_leaf;
    }
    tree->by_level = links & TREE_BY_LEVEL;
    return valid && n_leaves == n_nodes / 2 + 1;
}

static bool valid_words(const decision_tree *tree, const gridtune_layout *layout, bool shares) {
    for (size_t index = 0; (shares || tree->by_level) && index < tree->n_nodes; index++) {
        const tree_node *node = &tree->nodes[index];
        if (node->link & TREE_BY_LEVEL && !valid_set(tree, index, layout))
            return false;
        /* Most leaves have one class. They and the splits skip valid_shares without a branch of
         * their own. */
        uint64_t value = node->split_key & -(uint64_t)(shares & !node->link);
        if (value >= larger(layout->n_classes, 1) &&
            !valid_shares(tree, node->value, layout->n_classes))
            return false;
    }
    return true;
}

static bool read_tree(gt_reader *reader, const gridtune_layout *layout, bool shares,
                      bool has_covers, decision_tree *tree) {
    const uint32_t *counts = gt_read_array(reader, 2, sizeof *counts);
    if (!counts || counts[0] == 0)
        return false;
    tree->n_nodes = counts[0];
    tree->n_words = counts[1];
    tree->nodes = gt_read_array(reader, tree->n_nodes, sizeof(tree_node));
    gt_read_array(reader, tree->n_words, sizeof(tree_word));
    if (has_covers)
        tree->leaf_covers = gt_read_array(reader, tree->n_nodes / 2 + 1, sizeof(float));
    if (reader->failed)
        return false;
    return valid_nodes(tree, layout, shares) && valid_words(tree, layout, shares);
}

bool forest_load(gridtune_call *call, decision_forest *forest, forest_kind kind, const void *bytes,
                 size_t size) {
    gt_reader reader = {bytes, size, false};
    uint64_t format = gt_read_count(&reader);
    uint64_t n_trees = gt_read_count(&reader);
    if (format > FORMAT)
        return call->fail(call, "the saved trees are damaged, or need a newer gridtune");
    if (format == 0 || n_trees == 0 || n_trees > reader.left / sizeof(tree_node))
        return payload_damaged(call);
    if (!allocate_trees(call, forest, kind, n_trees))
        return false;
    for (size_t t = 0; t < n_trees; t++)
        if (!read_tree(&reader, call->layout, forest->shares, format == FORMAT, &forest->trees[t]))
            return payload_damaged(call);
    if (reader.left != 0)
        return payload_damaged(call);
    return true;
}
