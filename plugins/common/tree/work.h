/* The host's memory and cores, as the tree code uses them. */
#ifndef PLUGINS_COMMON_TREE_WORK_H
#define PLUGINS_COMMON_TREE_WORK_H

#include <gridtune/plugin.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t round_up(size_t n, size_t unit) {
    return (n + unit - 1) / unit * unit;
}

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

/* Runs `body` for each item, in lanes below `lanes`, which is 1 or the call's own. */
static inline void tree_for(gridtune_call *call, size_t lanes, size_t count,
                            void (*body)(void *data, size_t item, size_t lane), void *data) {
    if (lanes > 1 && count > 1)
        call->parallel(call, count, body, data);
    else
        for (size_t item = 0; item < count; item++)
            body(data, item, 0);
}

#endif
