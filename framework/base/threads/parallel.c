#include "base/threads/parallel.h"

#include "base/system/cgroup.h"
#include "base/threads/thread_pool.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>

static double quota; /* in cores */

/* A container often sees every core of its host, but may use only a few. */
static void read_quota(void) {
    quota = ceil(gt_cgroup_cores("/"));
}

size_t gt_n_cores(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_quota);
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return (size_t)fmin(count, quota);
}

void gt_parallel(size_t lanes, size_t count, void (*body)(void *data, size_t item, size_t lane),
                 void *data) {
    gt_thread_pool *threads = gt_thread_pool_new(lanes, NULL);
    gt_thread_pool_run(threads, (gt_loop){.count = count, .body = body, .data = data});
    gt_thread_pool_free(threads);
}

bool gt_keep_first_error(GError **errors, size_t count, GError **error) {
    bool succeeded = true;
    for (size_t item = 0; item < count; item++) {
        if (!errors[item])
            continue;
        g_propagate_error(succeeded ? error : NULL, g_steal_pointer(&errors[item]));
        succeeded = false;
    }
    return succeeded;
}
