/* Threads that wait on each other are far slower than one if other programs hold the cores. So
 * early rounds are timed on one thread, and a team that falls behind that pace is sent home. */
#ifndef PLUGINS_LIGHTGBM_PACE_H
#define PLUGINS_LIGHTGBM_PACE_H

#include "base/clock.h"

#include <stdbool.h>
#include <stddef.h>

#define SERIAL_ROUNDS 2 /* the first also sets up */
#define GRACE_ROUNDS 10

/* Start with `{0}`. */
typedef struct pace {
    size_t n_rounds;
    unsigned n_threads; /* of the last round */
    double started;
    double serial; /* the seconds of the last round on one thread */
    double lost;   /* by teams, against that */
} pace;

/* The threads for the round that is about to start. */
static inline unsigned pace_round(pace *kept, unsigned available) {
    double now = gt_now();
    if (kept->n_threads == 1)
        kept->serial = now - kept->started;
    else if (kept->n_threads > 1)
        kept->lost += now - kept->started - kept->serial;
    kept->started = now;
    bool serial = kept->n_rounds++ < SERIAL_ROUNDS || kept->lost > GRACE_ROUNDS * kept->serial;
    return kept->n_threads = serial ? 1 : available;
}

#endif
