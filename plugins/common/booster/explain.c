/* Presents a booster's trees to the code that finds Shapley values. */
#include "common/booster/forest.h"
#include "common/shapley/trees.h"
#include "common/work.h"

static shapley_split split_of(const booster_forest *forest, const booster_tree *tree,
                              const booster_split *split) {
    shapley_split test = {.column = forest->columns[split->slot],
                          .missing_right = !booster_goes_left(tree, split, NAN),
                          .zero_right = !booster_goes_left(tree, split, 0)};
    if (split->kind & SPLIT_CATEGORICAL) {
        test.set = (const unsigned char *)(tree->sets + split->first_word);
        test.n_levels = split->n_words * WORD_BITS;
    } else {
        test.threshold = nextafter(split->threshold, INFINITY);
    }
    return test;
}

/* The splits come first, and then the leaves. */
static uint32_t node_of(const booster_tree *tree, int32_t child) {
    return child < 0 ? (uint32_t)tree->n_splits + (uint32_t)~child : (uint32_t)child;
}

/* The trees that add to one score. */
typedef struct score_trees {
    const booster_forest *forest;
    size_t score;
} score_trees;

static size_t read_nodes(const void *trees, size_t round, shapley_node *nodes) {
    const score_trees *own = trees;
    const booster_tree *tree = &own->forest->trees[round * own->forest->n_scores + own->score];
    for (size_t i = 0; i < tree->n_splits; i++) {
        const booster_split *split = &tree->splits[i];
        nodes[i] = (shapley_node){
            .children = {node_of(tree, split->children[0]), node_of(tree, split->children[1])},
            .split = split_of(own->forest, tree, split)};
    }
    for (size_t i = 0; i <= tree->n_splits; i++)
        nodes[tree->n_splits + i] =
            (shapley_node){.cover = fmax(tree->leaf_covers[i], 0), .value = tree->leaves[i]};
    return 2 * tree->n_splits + 1;
}

bool booster_explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                     gridtune_shapley *shapley) {
    static const gridtune_total totals[] = {[LINK_IDENTITY] = GRIDTUNE_TOTAL_RESPONSE,
                                            [LINK_EXP] = GRIDTUNE_TOTAL_LOG_RESPONSE,
                                            [LINK_LOGISTIC] = GRIDTUNE_TOTAL_LOG_ODDS,
                                            [LINK_SOFTMAX] = GRIDTUNE_TOTAL_LOG_ODDS};
    const booster_forest *forest = model;
    shapley->total = totals[forest->link];
    score_trees own = {forest, forest->n_scores > 1 ? shapley->label : 0};
    shapley_forest trees = {.trees = &own,
                            .n_trees = forest->n_rounds,
                            .tree_weight = forest->averaged ? 1 / (double)forest->n_rounds : 1,
                            .zero_size = forest->zero_size,
                            .read_nodes = read_nodes};
    for (size_t t = 0; t < forest->n_rounds * forest->n_scores; t++)
        trees.max_nodes = larger(trees.max_nodes, 2 * forest->trees[t].n_splits + 1);
    return shapley_explain_trees(call, &trees, rows, shapley);
}
