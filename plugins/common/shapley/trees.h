/* Exact Shapley values for a sum of decision trees, in whatever form a plugin holds them. Where a
 * split's column is unknown, a row goes both ways, in the shares that the training rows did. */
#ifndef PLUGINS_COMMON_SHAPLEY_TREES_H
#define PLUGINS_COMMON_SHAPLEY_TREES_H

#include <gridtune/plugin.h>

#include <math.h>

typedef struct shapley_split {
    double threshold; /* values from it upward go right */
    /* If not NULL, it replaces `threshold` and `zero_right`: a bit for each level of a factor, from
     * `first_bit`. A later level counts as missing. */
    const unsigned char *set;
    uint64_t first_bit;
    uint32_t n_levels;
    uint32_t column;
    bool set_right; /* the levels in the set go right, and not left */
    bool missing_right;
    bool zero_right;
} shapley_split;

static inline bool shapley_goes_right(const shapley_split *split, double value) {
    if (isnan(value) || (split->set && (value < 0 || value >= split->n_levels)))
        return split->missing_right;
    if (!split->set)
        return value == 0 ? split->zero_right : value >= split->threshold;
    uint64_t bit = split->first_bit + (uint32_t)value;
    return (split->set[bit / 8] >> bit % 8 & 1) == split->set_right;
}

/* The root is node 0, and children come after their parent. */
typedef struct shapley_node {
    uint32_t children[2]; /* left and right; both 0 in a leaf */
    double cover;         /* in a leaf: its training rows, or their weight */
    double value;         /* in a leaf */
    shapley_split split;
} shapley_node;

typedef struct shapley_forest {
    const void *trees;
    size_t n_trees;
    size_t max_nodes;
    double tree_weight; /* what each tree's values are multiplied by */
    double zero_size;   /* a value up to this size is read as zero */
    /* Fills `nodes` for one tree, and returns their number. */
    size_t (*read_nodes)(const void *trees, size_t tree, shapley_node *nodes);
} shapley_forest;

/* The whole of a plugin's `explain`, but for setting the kind of total. */
bool shapley_explain_trees(gridtune_call *call, const shapley_forest *forest,
                           const gridtune_rows *rows, gridtune_shapley *shapley);

#endif
