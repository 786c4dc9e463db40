/* The first object in LightGBM's namespace, so that its one function stands in for libgomp's.
 *
 * LightGBM cuts its work by the number of threads that it is told of, and its sums round
 * accordingly. This gives it fewer threads than that, which changes no result. */
#include "lightgbm/team.h"

__attribute__((visibility("default"))) team_settings lightgbm_team;
__attribute__((visibility("default"))) team_start GOMP_parallel;

void GOMP_parallel(void (*region)(void *), void *data, unsigned n_threads, unsigned flags) {
    unsigned most = lightgbm_team.most_threads;
    /* Even for one thread, libgomp would form a team and make a system call. Outside a team, the
     * constructs within a region run on the calling thread, as the standard requires. */
    if (most <= 1 || !lightgbm_team.start)
        region(data);
    else
        lightgbm_team.start(region, data, n_threads && n_threads < most ? n_threads : most, flags);
}
