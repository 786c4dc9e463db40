/* Refusing a fit that has no way to stay within its memory. */
#ifndef PLUGINS_COMMON_ALLOWANCE_H
#define PLUGINS_COMMON_ALLOWANCE_H

#include "common/work.h"

/* False, after `fail`, if something is bound to outgrow the fit's memory. Small things are let by,
 * so that any allowance serves them.
 *
 * `bytes` must not exceed the plugin's `estimate`. A fit shares the memory with others only while
 * its estimate fits its share, so then the verdict does not depend on the number of workers. */
static inline bool allowance_covers(gridtune_call *call, double bytes, const char *what,
                                    const char *remedy) {
    return bytes <= (double)larger(call->memory, (size_t)64 << 20) ||
           call->fail(
               call,
               "%s would take about %.0f MB, and the fit may use %zu MB; %s, or raise --memory",
               what, bytes / (1 << 20), call->memory >> 20, remedy);
}

#endif
