#include "common/shapley/steps.h"

#include "common/arena.h"
#include "common/payload.h"

enum {
    BATCH_STEPS = 4096 /* small trees are run together, to make up about this many */
};

/* A split on the path from the root. */
struct shapley_visit {
    uint32_t node;
    uint32_t next_side;
    bool has_edge;       /* one of its own has been taken */
    size_t step;         /* that led to it */
    size_t n_predictors; /* distinct ones, above it */
    double reach;        /* the share of all training rows that came to it */
    double share; /* the product of the shares of its edge and of the same predictor's above */
};

bool shapley_steps_init(gridtune_call *call, shapley_steps *steps, const shapley_forest *forest,
                        gridtune_shapley *shapley) {
    size_t max_nodes = forest->max_nodes;
    *steps = (shapley_steps){
        .capacity = 2 * max_nodes + BATCH_STEPS, .forest = forest, .shapley = shapley};
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    steps->items = arena_allocate(&arena, steps->capacity, sizeof *steps->items);
    steps->nodes = arena_allocate(&arena, max_nodes, sizeof *steps->nodes);
    steps->is_needed = arena_allocate(&arena, max_nodes, sizeof *steps->is_needed);
    steps->path = arena_allocate(&arena, max_nodes, sizeof *steps->path);
    steps->last_depths = arena_allocate(&arena, shapley->n_predictors, sizeof *steps->last_depths);
    return !arena.failed;
}

void shapley_steps_read_tree(shapley_steps *steps, size_t tree) {
    shapley_node *nodes = steps->nodes;
    steps->n_nodes = steps->forest->read_nodes(steps->forest->trees, tree, nodes);
    for (size_t i = steps->n_nodes; i-- > 0;)
        if (nodes[i].children[0])
            nodes[i].cover = nodes[nodes[i].children[0]].cover + nodes[nodes[i].children[1]].cover;
}

/* A branch whose leaves are all zero adds nothing. With many classes, most are such. */
static void mark_needed(shapley_steps *steps) {
    for (size_t i = steps->n_nodes; i-- > 0;) {
        const uint32_t *children = steps->nodes[i].children;
        steps->is_needed[i] = children[0]
                                  ? steps->is_needed[children[0]] | steps->is_needed[children[1]]
                                  : steps->nodes[i].value != 0;
    }
}

static double share_of_edge(const shapley_steps *steps, const shapley_node *parent, bool is_right) {
    return parent->cover > 0 ? steps->nodes[parent->children[is_right]].cover / parent->cover : 0.5;
}

/* What is known of the tree that is being laid out. */
typedef struct tree_walk {
    uint32_t depth; /* of the split whose edges come next */
    size_t max_predictors;
    double mean;
} tree_walk;

static void go_down(shapley_steps *steps, tree_walk *walk, bool is_right) {
    shapley_visit *from = &steps->path[walk->depth];
    const shapley_node *parent = &steps->nodes[from->node];
    uint32_t child = parent->children[is_right];
    uint32_t predictor = steps->shapley->predictor_of[parent->split.column];
    uint32_t earlier = steps->last_depths[predictor];
    bool is_leaf = !steps->nodes[child].children[0];
    shapley_step *step = &steps->items[steps->count++];
    *step = (shapley_step){.kind = is_leaf ? SHAPLEY_LEAF : SHAPLEY_DOWN,
                           .is_right = is_right,
                           .is_first = !from->has_edge,
                           .depth = walk->depth + 1,
                           .earlier = earlier,
                           .predictor = predictor,
                           .share = share_of_edge(steps, parent, is_right),
                           .earlier_share = steps->path[earlier].share,
                           .split = parent->split};
    from->has_edge = true;
    size_t n_predictors = from->n_predictors + (earlier == 0);
    walk->max_predictors = larger(walk->max_predictors, n_predictors);
    steps->max_depth = larger(steps->max_depth, step->depth);
    if (is_leaf) {
        step->value = steps->nodes[child].value * steps->forest->tree_weight;
        walk->mean += from->reach * step->share * step->value;
        return;
    }
    steps->last_depths[predictor] = ++walk->depth;
    steps->path[walk->depth] = (shapley_visit){.node = child,
                                               .step = steps->count - 1,
                                               .n_predictors = n_predictors,
                                               .reach = from->reach * step->share,
                                               .share = step->earlier_share * step->share};
}

static void go_up(shapley_steps *steps, tree_walk *walk) {
    shapley_step *step = &steps->items[steps->count++];
    *step = steps->items[steps->path[walk->depth--].step];
    step->kind = SHAPLEY_UP;
    steps->last_depths[step->predictor] = step->earlier;
}

/* False if the steps overflow, as only those of a damaged tree can, whose splits share children. */
static bool walk_tree(shapley_steps *steps, tree_walk *walk) {
    steps->path[0] = (shapley_visit){.reach = 1, .share = 1};
    while (walk->depth > 0 || steps->path[0].next_side < 2) {
        if (steps->count == steps->capacity)
            return false;
        shapley_visit *visit = &steps->path[walk->depth];
        uint32_t side = visit->next_side++;
        if (side == 2)
            go_up(steps, walk);
        else if (steps->is_needed[steps->nodes[visit->node].children[side]])
            go_down(steps, walk, side);
    }
    return true;
}

static const quadrature_rule *rule_for(gridtune_call *call, shapley_steps *steps,
                                       size_t n_predictors) {
    size_t n_points = quadrature_count_points(n_predictors);
    steps->max_points = larger(steps->max_points, n_points);
    quadrature_rule **rule = &steps->rules[n_points];
    if (!*rule && (*rule = call->allocate(call, GRIDTUNE_CALL, 1, sizeof **rule)))
        quadrature_make_rule(n_points, *rule);
    return *rule;
}

bool shapley_steps_add(gridtune_call *call, shapley_steps *steps) {
    if (!steps->nodes[0].children[0]) {
        steps->shapley->base += steps->nodes[0].value * steps->forest->tree_weight;
        return true;
    }
    mark_needed(steps);
    shapley_step *root = &steps->items[steps->count++];
    tree_walk walk = {0};
    if (!walk_tree(steps, &walk))
        return payload_damaged(call);
    steps->shapley->base += walk.mean;
    *root =
        (shapley_step){.kind = SHAPLEY_ROOT, .rule = rule_for(call, steps, walk.max_predictors)};
    return root->rule;
}
