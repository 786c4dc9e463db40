/* Sizes and loops, as every model uses them. */
#ifndef PLUGINS_COMMON_WORK_H
#define PLUGINS_COMMON_WORK_H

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

/* Runs `body` for each item, in lanes below `lanes`, which is 1 or the call's own. */
static inline void work_for(gridtune_call *call, size_t lanes, size_t count,
                            void (*body)(void *data, size_t item, size_t lane), void *data) {
    if (lanes > 1 && count > 1)
        call->parallel(call, count, body, data);
    else
        for (size_t item = 0; item < count; item++)
            body(data, item, 0);
}

#endif
