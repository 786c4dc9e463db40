/* One decision tree, and the builder that grows it. Nodes and words are saved as they are in
 * memory, so their layout is part of the model file's format: see docs/methods/trees.md. */
#ifndef PLUGINS_COMMON_TREE_TREE_H
#define PLUGINS_COMMON_TREE_TREE_H

#include "base/radix_sort.h"
#include "common/tree/threads.h"

#include <string.h>

/* Rows are compared through keys: 0 for a missing value, a level's code plus 1, or a number's bits
 * rearranged so that they sort as the numbers do. */
enum {
    TREE_MISSING_KEY = 0
};

/* What a node predicts: a number or, among three or more classes, `count` class weights from the
 * tree's word `first` on. With a `count` of 0, `first` is the node's only class. */
typedef union tree_value {
    double number;
    struct {
        uint32_t first;
        uint32_t count;
    };
} tree_value;

/* What does not fit in a node: a class's weight, or 64 bits of a set of keys. */
typedef union tree_word {
    struct {
        uint32_t label;
        float weight;
    };
    uint64_t bits;
} tree_word;

enum {
    TREE_MISSING_RIGHT = 1,
    TREE_BY_LEVEL = 2,
    TREE_FLAGS = 15,
    TREE_MAX_ROWS = 1 << 27 /* so that a link can span a tree with a leaf for each row */
};

typedef struct tree_node {
    union {
        /* Keys above it go right. Under TREE_BY_LEVEL: the distance, in bits, from this node to
         * the set of the keys that go right. */
        uint64_t split_key;
        tree_value value; /* in a leaf */
    };
    uint32_t key_index; /* the column plus 1; 0 in a leaf */
    /* The distance in bytes to the left child, plus flags; 0 in a leaf. The right child is next. */
    uint32_t link;
} tree_node;

/* What pruning needs to turn any node into a leaf. */
typedef struct tree_node_stats {
    tree_value value;
    uint32_t size; /* training rows */
    uint32_t depth;
} tree_node_stats;

/* The root comes first, children come after their parent, and the words follow the nodes. */
typedef struct decision_tree {
    const tree_node *nodes;
    tree_node *owned_nodes;       /* the same block, from tree_finish; NULL in a loaded tree */
    const tree_node_stats *stats; /* for each node, under TREE_KEEP_STATS */
    const double *gains;          /* for each node that splits, under TREE_KEEP_GAINS */
    /* How much of the training rows each node had, in any unit; also under TREE_KEEP_GAINS. */
    const float *covers;
    const float *leaf_covers; /* in a loaded tree: those of its leaves, in order; may be NULL */
    uint32_t n_nodes;
    uint32_t n_words;
    bool by_level; /* some node has TREE_BY_LEVEL */
} decision_tree;

static inline const tree_word *tree_words(const decision_tree *tree) {
    return (const tree_word *)(tree->nodes + tree->n_nodes);
}

static inline size_t tree_bytes(const decision_tree *tree) {
    return tree->n_words * sizeof(tree_word) +
           tree->n_nodes * (sizeof(tree_node) + (tree->stats ? sizeof(tree_node_stats) : 0) +
                            (tree->gains ? sizeof(double) + sizeof(float) : 0));
}

static inline uint32_t tree_left(const decision_tree *tree, uint32_t node) {
    return node + tree->nodes[node].link / (uint32_t)sizeof(tree_node);
}

static inline bool tree_set_has(const tree_node *node, uint64_t bit) {
    return ((const unsigned char *)node)[bit / 8] >> (bit % 8) & 1;
}

/* For a node that splits a numeric column: the least value that goes right. */
static inline double tree_threshold(const tree_node *node) {
    return gt_key_number(node->split_key + 1);
}

/* Adds the class shares of a value to `sums`. */
static inline void tree_add_shares(const tree_word *words, tree_value value, double *sums) {
    if (value.count == 0) {
        sums[value.first] += 1;
        return;
    }
    const tree_word *shares = words + value.first;
    double total = 0;
    for (size_t i = 0; i < value.count; i++)
        total += shares[i].weight;
    for (size_t i = 0; i < value.count; i++)
        sums[shares[i].label] += shares[i].weight / total;
}

/* ---- Building. Only tree_builder_new uses the call, so the rest can run on any thread. ---- */

enum {
    TREE_KEEP_STATS = 1,
    TREE_KEEP_GAINS = 2
};

typedef struct tree_builder {
    const gridtune_layout *layout;
    tree_node *nodes;
    tree_node_stats *stats;
    double *gains;
    float *covers;
    tree_word *words;
    uint32_t n_nodes;
    size_t n_words;
    size_t word_capacity;
    bool failed; /* the words could not grow; tree_finish reports it */
} tree_builder;

/* A builder that lasts for the call, or NULL. */
tree_builder *tree_builder_new(gridtune_call *call, size_t max_leaves, unsigned keep);

/* Starts a tree that has only its root, node 0. */
static inline void tree_begin(tree_builder *builder) {
    builder->n_nodes = 1;
    builder->n_words = 0;
}

/* Makes the node a leaf, until it is split. Its cover is its size. */
static inline void tree_set_leaf(tree_builder *builder, uint32_t node, tree_node_stats stats) {
    builder->nodes[node] = (tree_node){.value = stats.value};
    if (builder->stats)
        builder->stats[node] = stats;
    if (builder->covers)
        builder->covers[node] = (float)stats.size;
}

/* The value of a node in which `count` classes have weight. */
tree_value tree_class_value(tree_builder *builder, const tree_word *weights, size_t count);

typedef struct tree_split {
    uint32_t column;
    double threshold; /* values from it upward go right */
    bool missing_right;
    /* If not NULL, it replaces the two above: for each key of a factor, 1 if it goes right. */
    const uint8_t *level_right;
    double gain;
} tree_split;

/* Gives the node two children, and returns the left one. Each needs tree_set_leaf. */
uint32_t tree_split_node(tree_builder *builder, uint32_t node, const tree_split *split);

/* Builds a copy of a tree that has stats, without the descendants of the nodes marked in `pruned`,
 * which may be NULL, and without the words that only they or inner nodes need. */
void tree_copy(tree_builder *builder, const decision_tree *source, const bool *pruned);

/* Stores the tree in a block for tree_free. False if memory ran out. */
bool tree_finish(tree_builder *builder, decision_tree *finished);
void tree_free(const decision_tree *tree);

/* For estimates: the most that one split takes for its set of a factor's levels. */
double tree_set_bytes(const gridtune_layout *layout);

#endif
