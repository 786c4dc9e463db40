/* Small helpers that every plugin uses: arithmetic on sizes, and a loop that may run in parallel.
 */
#ifndef PLUGINS_COMMON_WORK_H
#define PLUGINS_COMMON_WORK_H

#include <gridtune/plugin.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define CACHE_LINE 64

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t round_up(size_t n, size_t unit) {
    return (n + unit - 1) / unit * unit;
}

/* Runs `body` for each item below `count`. Pass 1 as `lanes` to stay on the calling thread, or
 * `call->lanes` to allow parallel threads. */
static inline void work_for(gridtune_call *call, size_t lanes, size_t count,
                            void (*body)(void *data, size_t item, size_t lane), void *data) {
    if (lanes > 1 && count > 1)
        call->parallel(call, count, body, data);
    else
        for (size_t item = 0; item < count; item++)
            body(data, item, 0);
}

#endif
