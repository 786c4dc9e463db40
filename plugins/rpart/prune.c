/* Cost-complexity pruning. A branch stays if it lowers the risk, for each of its splits, by more
 * than the penalty: cp times the root's risk.
 *
 * R's rpart judges branches as it grows them, by estimates that look one level down, and so now and
 * then drops one that the textbook rule would keep. To give its trees, the same estimates are made
 * here on the grown tree. */
#include "rpart/model.h"
#include "rpart/search.h"

#include <math.h>

typedef struct pruner {
    const rpart_model *model;
    const decision_tree *tree;
    double penalty;
    uint32_t max_depth;
    bool *cut;
} pruner;

/* A branch, as its parent counts it. */
typedef struct account {
    double risk; /* of its leaves */
    double n_splits;
    double worth; /* the penalty at which it would be cut */
} account;

static account as_leaf(const pruner *rule, uint32_t node) {
    return (account){rule->model->nodes[node].risk, 0, rule->penalty};
}

static account joined(double risk, const account *children) {
    account whole = {.risk = children[0].risk + children[1].risk,
                     .n_splits = children[0].n_splits + children[1].n_splits + 1};
    whole.worth = (risk - whole.risk) / whole.n_splits;
    return whole;
}

/* A child that is worth less than the whole would be cut first, so the whole is valued without
 * it. */
static account settle(const pruner *rule, uint32_t node, account *children) {
    double risk = rule->model->nodes[node].risk;
    bool weaker = !(children[1].worth > children[0].worth);
    for (int turn = 0; turn < 2 && joined(risk, children).worth > children[weaker].worth; turn++) {
        children[weaker] = as_leaf(rule, rpart_child(rule->model, node, weaker));
        weaker = !weaker;
    }
    return joined(risk, children);
}

/* `ceiling` is the most that the node's ancestors allow it to be worth. */
static account appraise(const pruner *rule, uint32_t node, double ceiling) {
    const rpart_node *nodes = rule->model->nodes;
    double risk = nodes[node].risk;
    if (!rule->tree->nodes[node].link || rule->tree->stats[node].depth >= rule->max_depth ||
        fmin(risk, ceiling) <= rule->penalty)
        return as_leaf(rule, node);
    uint32_t first = rpart_child(rule->model, node, 0), second = rpart_child(rule->model, node, 1);
    account children[2];
    children[0] = appraise(rule, first, fmin(risk, ceiling) - rule->penalty);
    double at_best =
        fmax(risk - nodes[first].risk, (risk - children[0].risk) / (children[0].n_splits + 1));
    children[1] = appraise(rule, second, fmin(at_best, ceiling) - rule->penalty);
    account whole = settle(rule, node, children);
    rule->cut[node] = whole.worth <= rule->penalty + RPART_TIE * risk;
    return rule->cut[node] ? (account){risk, 0, whole.worth} : whole;
}

static void mark_weak_branches(const forest_pruning *pruning, const decision_tree *tree,
                               bool *cut) {
    const rpart_model *model = pruning->model;
    pruner rule = {model, tree, pruning->limits[0] * model->nodes[0].risk,
                   (uint32_t)pruning->limits[1], cut};
    memset(cut, true, tree->n_nodes);
    appraise(&rule, 0, INFINITY);
    for (uint32_t node = 0; node < tree->n_nodes; node++)
        if (cut[node] && tree->nodes[node].link)
            cut[tree_left(tree, node)] = cut[tree_left(tree, node) + 1] = true;
}

forest_pruning rpart_pruning(const rpart_model *model, const rpart_settings *settings) {
    return (forest_pruning){mark_weak_branches, model, {settings->cp, settings->max_depth}};
}
