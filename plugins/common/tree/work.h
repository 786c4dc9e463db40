/* The host's memory and cores, as the tree code uses them. */
#ifndef PLUGINS_COMMON_TREE_WORK_H
#define PLUGINS_COMMON_TREE_WORK_H

#include "common/allowance.h"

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

/* Work is counted in steps of about a nanosecond. */
enum {
    TREE_STEPS_FOR_THREADS = 400000, /* a job that repays starting them */
    TREE_STEPS_FOR_SHARING = 20000   /* one of its loops that repays handing out */
};

/* All of the call's lanes, or one if the job is short or their scratch space would not fit. */
static inline size_t tree_lanes(const gridtune_call *call, size_t steps, size_t lane_bytes) {
    bool fits = lane_bytes <= call->memory / 2 / call->lanes;
    return steps >= TREE_STEPS_FOR_THREADS && fits ? call->lanes : 1;
}

/* How many of a job's lanes one of its loops should use. */
static inline size_t tree_loop_lanes(size_t lanes, size_t steps) {
    return steps >= TREE_STEPS_FOR_SHARING ? lanes : 1;
}

#endif
