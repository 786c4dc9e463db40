/* Threads that wait on each other are far slower than one if other programs hold the cores. So an
 * early round is timed on one thread, and a team that falls behind that pace is sent home. */
#ifndef PLUGINS_LIGHTGBM_PACE_H
#define PLUGINS_LIGHTGBM_PACE_H

#include "base/clock.h"

#include <stddef.h>

#define TIMED_ROUND 1 /* round 0 also sets up */
#define GRACE_ROUNDS 10

/* Start with `{.n_threads = as many as may run}`. */
typedef struct pace {
    unsigned n_threads;
    double started;
    double seconds; /* of a round on one thread */
} pace;

/* The threads for the round that is about to start, which counts from 0. */
static inline unsigned pace_threads(pace *kept, size_t round) {
    if (round <= TIMED_ROUND) {
        kept->started = gt_now();
        return 1;
    }
    double elapsed = gt_now() - kept->started;
    if (round == TIMED_ROUND + 1)
        kept->seconds = elapsed;
    if (elapsed > kept->seconds * (double)(round + GRACE_ROUNDS))
        kept->n_threads = 1;
    return kept->n_threads;
}

#endif
