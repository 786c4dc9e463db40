#ifndef GT_BASE_CLOCK_H
#define GT_BASE_CLOCK_H

#include <glib.h>

/* Seconds since some fixed moment. */
static inline double gt_now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

#endif
