/* The host's memory and cores, as the tree code uses them. */
#ifndef PLUGINS_COMMON_TREE_WORK_H
#define PLUGINS_COMMON_TREE_WORK_H

#include "common/work.h"

/* A series of allocations that needs one check, of `failed`, at its end. */
typedef struct tree_arena {
    gridtune_call *call;
    gridtune_scope scope;
    bool failed;
} tree_arena;

static inline void *tree_take(tree_arena *arena, size_t count, size_t size) {
    gridtune_call *call = arena->call;
    void *block = arena->failed ? NULL : call->allocate(call, arena->scope, larger(count, 1), size);
    arena->failed = !block;
    return block;
}

/* Whether a loop of so many steps, of about a nanosecond each, repays starting threads. */
static inline bool tree_worth_threads(size_t steps) {
    return steps >= 400000;
}

/* All of the call's lanes, or one if the job is short or their scratch space would not fit. */
static inline size_t tree_lanes(const gridtune_call *call, size_t steps, size_t lane_bytes) {
    bool fits = lane_bytes <= call->memory / 2 / call->lanes;
    return tree_worth_threads(steps) && fits ? call->lanes : 1;
}

#endif
