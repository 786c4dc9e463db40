/* Prints a tree as R does: node n has children 2n and 2n + 1, the lower mean first. */
#include "base/compare.h"
#include "rpart/model.h"

#include <math.h>

typedef struct printer {
    gridtune_call *call;
    const rpart_model *model;
    const decision_tree *tree;
    const bool *pruned;
    double *shares;
} printer;

/* The path to a node: the split above it, and the side taken. */
typedef struct path {
    const struct path *above; /* NULL below the root */
    uint32_t parent;
    bool right;
} path;

/* Whether rows with this key of a factor can follow the path. */
static bool level_reaches(const decision_tree *tree, const path *route, uint32_t key_index,
                          size_t key) {
    for (; route; route = route->above) {
        const tree_node *split = &tree->nodes[route->parent];
        if (split->key_index == key_index &&
            tree_set_has(split, split->split_key + key) != route->right)
            return false;
    }
    return true;
}

static void print_name(gridtune_call *call, size_t column) {
    if (call->layout->names)
        call->print(call, "%s", call->layout->names[column]);
    else
        call->print(call, "column %zu", column + 1);
}

/* These two return whether any value that is present goes that way. */

static bool print_levels(const printer *out, const path *route) {
    gridtune_call *call = out->call;
    uint32_t key_index = out->tree->nodes[route->parent].key_index;
    size_t column = key_index - 1, n_printed = 0;
    for (size_t code = 0; code < call->layout->n_levels[column]; code++)
        if (level_reaches(out->tree, route, key_index, code + 1))
            call->print(call, "%s%s", n_printed++ ? "," : "=", call->layout->levels[column][code]);
    return n_printed > 0;
}

static bool print_threshold(gridtune_call *call, double threshold, bool right) {
    bool any = !isinf(threshold) || (threshold < 0) == right;
    if (!isinf(threshold))
        call->print(call, "%s%.15g", right ? ">=" : "< ", threshold);
    else if (any)
        call->print(call, " is present");
    return any;
}

static void print_condition(const printer *out, const path *route) {
    gridtune_call *call = out->call;
    const tree_node *split = &out->tree->nodes[route->parent];
    bool by_level = split->link & TREE_BY_LEVEL;
    bool missing_right = by_level ? tree_set_has(split, split->split_key + TREE_MISSING_KEY)
                                  : split->link & TREE_MISSING_RIGHT;
    print_name(call, split->key_index - 1);
    bool any = by_level ? print_levels(out, route)
                        : print_threshold(call, tree_threshold(split), route->right);
    if (out->model->nodes[route->parent].had_missing && missing_right == route->right)
        call->print(call, "%s missing", any ? " or" : " is");
}

static void print_class(const printer *out, tree_value value) {
    gridtune_call *call = out->call;
    size_t n_classes = call->layout->n_classes;
    double *shares = memset(out->shares, 0, n_classes * sizeof *shares);
    if (n_classes > 2) {
        tree_add_shares(tree_words(out->tree), value, shares);
    } else {
        shares[n_classes - 1] = value.number;
        shares[0] = 1 - value.number;
    }
    size_t best = gt_argmax(shares, n_classes);
    call->print(call, "%s", call->layout->class_names[best]);
    for (size_t k = 0; k < n_classes; k++)
        call->print(call, "%s%.4f", k ? " " : " (", shares[k]);
    call->print(call, ")");
}

static void print_branch(const printer *out, uint32_t node, const path *route, uint32_t number) {
    gridtune_call *call = out->call;
    tree_node_stats stats = out->tree->stats[node];
    double unit = out->model->unit;
    call->print(call, "%*s%u) ", 2 * (int)stats.depth, "", number);
    if (route)
        print_condition(out, route);
    else
        call->print(call, "root");
    call->print(call, " %u %.7g ", stats.size,
                out->model->nodes[node].risk * out->model->weight_unit * unit * unit);
    if (call->layout->n_classes)
        print_class(out, stats.value);
    else
        call->print(call, "%.7g", stats.value.number);
    call->print(call, "%s\n", out->pruned[node] ? " *" : "");
    for (uint32_t rank = 0; !out->pruned[node] && rank < 2; rank++) {
        uint32_t child = rpart_child(out->model, node, rank);
        print_branch(out, child, &(path){route, node, child != tree_left(out->tree, node)},
                     2 * number + rank);
    }
}

bool rpart_describe(gridtune_call *call, const void *model) {
    const rpart_model *grown = model;
    const decision_tree *tree = grown->forest.trees;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    bool *pruned = arena_allocate(&arena, tree->n_nodes, sizeof *pruned);
    double *shares = arena_allocate(&arena, call->layout->n_classes, sizeof *shares);
    if (arena.failed)
        return false;
    forest_pruning pruning = rpart_pruning(grown, &grown->settings);
    pruning.mark(&pruning, tree, pruned);
    call->print(call, "node) split, rows, %s; * marks a leaf\n\n",
                call->layout->n_classes ? "misclassified, class (probabilities)"
                                        : "squared error, mean");
    print_branch(&(printer){call, grown, tree, pruned, shares}, 0, NULL, 1);
    return true;
}
