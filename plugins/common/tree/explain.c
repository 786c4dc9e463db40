/* Presents a forest's trees to the code that finds Shapley values. */
#include "common/shapley/trees.h"
#include "common/tree/forest.h"

typedef struct explained_forest {
    const decision_forest *forest;
    const gridtune_layout *layout;
    size_t label;
    size_t n_scores; /* that the trees add to, in turn */
} explained_forest;

static shapley_split split_of(const tree_node *node, const gridtune_layout *layout) {
    uint32_t column = node->key_index - 1;
    uint32_t n_levels = layout->n_levels[column];
    if (node->link & TREE_BY_LEVEL)
        return (shapley_split){.column = column,
                               .set = (const unsigned char *)node,
                               .first_bit = node->split_key + 1,
                               .n_levels = n_levels,
                               .set_right = true,
                               .missing_right = node->link & TREE_MISSING_RIGHT ||
                                                tree_set_has(node, node->split_key)};
    double threshold = n_levels ? (double)node->split_key : tree_threshold(node);
    return (shapley_split){.column = column,
                           .threshold = threshold,
                           .missing_right = node->link & TREE_MISSING_RIGHT,
                           .zero_right = threshold <= 0};
}

static double share_of_class(const tree_word *words, tree_value value, size_t label) {
    if (value.count == 0)
        return value.first == label;
    double own = 0, total = 0;
    for (const tree_word *word = words + value.first; word < words + value.first + value.count;
         word++) {
        own += word->label == label ? word->weight : 0;
        total += word->weight;
    }
    return own / total;
}

static size_t read_nodes(const void *trees, size_t round, shapley_node *nodes) {
    const explained_forest *explained = trees;
    const decision_forest *forest = explained->forest;
    size_t score = explained->n_scores > 1 ? explained->label : 0;
    const decision_tree *tree = &forest->trees[round * explained->n_scores + score];
    const float *cover = tree->leaf_covers;
    for (uint32_t i = 0; i < tree->n_nodes; i++) {
        const tree_node *node = &tree->nodes[i];
        uint32_t left = tree_left(tree, i);
        if (node->link)
            nodes[i] = (shapley_node){.children = {left, left + 1},
                                      .split = split_of(node, explained->layout)};
        else
            nodes[i] = (shapley_node){
                .cover = fmaxf(*cover++, 0),
                .value = forest->shares
                             ? share_of_class(tree_words(tree), node->value, explained->label)
                             : node->value.number};
    }
    return tree->n_nodes;
}

bool forest_explain(gridtune_call *call, const decision_forest *forest, forest_kind kind,
                    const gridtune_rows *rows, gridtune_shapley *shapley) {
    if (!forest->trees[0].leaf_covers)
        return true;
    bool is_averaged = kind == FOREST_AVERAGED;
    gridtune_total of_classes = is_averaged ? GRIDTUNE_TOTAL_PROBABILITY : GRIDTUNE_TOTAL_LOG_ODDS;
    shapley->total = call->layout->n_classes ? of_classes : GRIDTUNE_TOTAL_RESPONSE;
    explained_forest explained = {.forest = forest,
                                  .layout = call->layout,
                                  .label = shapley->label,
                                  .n_scores = is_averaged ? 1 : forest->n_outputs};
    shapley_forest trees = {.trees = &explained,
                            .n_trees = forest->n_trees / explained.n_scores,
                            .max_nodes = forest_max_nodes(forest, 0, forest->n_trees),
                            .tree_weight = is_averaged ? 1 / (double)forest->n_trees : 1,
                            .read_nodes = read_nodes};
    return shapley_explain_trees(call, &trees, rows, shapley);
}
