/* Lays trees out as a list of steps, depth first, for walk.c to run over many rows at once. All
 * that does not depend on the row is worked out here. */
#ifndef PLUGINS_COMMON_SHAPLEY_STEPS_H
#define PLUGINS_COMMON_SHAPLEY_STEPS_H

#include "common/shapley/quadrature.h"
#include "common/shapley/trees.h"

typedef enum shapley_step_kind {
    SHAPLEY_ROOT, /* starts a tree */
    SHAPLEY_DOWN, /* along an edge to a split */
    SHAPLEY_UP,   /* back along that edge */
    SHAPLEY_LEAF  /* along an edge to a leaf, and back */
} shapley_step_kind;

typedef struct shapley_step {
    shapley_step_kind kind;
    bool is_right;
    bool is_first;    /* no other edge of this split has been taken */
    uint32_t depth;   /* of the edge's child */
    uint32_t earlier; /* the depth of the last edge above that tests the same predictor; or 0 */
    uint32_t predictor;
    double share;         /* of the parent's training rows, those that took the edge */
    double earlier_share; /* the product of the shares of the predictor's edges above */
    union {
        double value;                /* of a leaf */
        const quadrature_rule *rule; /* of a root */
    };
    shapley_split split;
} shapley_step;

typedef struct shapley_visit shapley_visit;

typedef struct shapley_steps {
    shapley_step *items;
    size_t count;
    size_t capacity;
    size_t max_depth;  /* of any tree so far */
    size_t max_points; /* likewise */

    /* The rest is for steps.c. */
    const shapley_forest *forest;
    gridtune_shapley *shapley;
    size_t n_nodes;
    shapley_node *nodes;
    bool *is_needed;       /* for each node: some leaf below it has a value */
    shapley_visit *path;   /* for each depth */
    uint32_t *last_depths; /* for each predictor: that of its last edge on the path, or 0 */
    quadrature_rule *rules[QUADRATURE_MAX_POINTS + 1];
} shapley_steps;

/* An empty list, which lasts for the call. */
bool shapley_steps_init(gridtune_call *call, shapley_steps *steps, const shapley_forest *forest,
                        gridtune_shapley *shapley);

/* Makes a tree the one that shapley_steps_add takes. */
void shapley_steps_read_tree(shapley_steps *steps, size_t tree);

static inline bool shapley_steps_has_room(const shapley_steps *steps) {
    return steps->count + 2 * steps->n_nodes <= steps->capacity;
}

/* Appends that tree's steps, and adds its mean to the base. */
bool shapley_steps_add(gridtune_call *call, shapley_steps *steps);

#endif
