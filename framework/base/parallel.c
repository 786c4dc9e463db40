#include "base/parallel.h"

#include "base/cgroup.h"
#include "base/number.h"

#include <glib.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define USUAL_PERIOD 1e5 /* microseconds, of which a cgroup's quota is a share */

typedef struct loop {
    void (*body)(void *data, size_t item, size_t lane);
    void *data;
    size_t count;
    atomic_size_t next_item;
    atomic_size_t next_lane;
} loop;

static double quota; /* in cores */

/* A container often sees every core of its host, but may use only a few. */
static void read_quota(void) {
    quota = ceil(gt_cgroup_limit("cpu", "cpu.max", "cpu.cfs_quota_us") / USUAL_PERIOD);
}

size_t gt_n_cores(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_quota);
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return (size_t)fmin(count, quota);
}

static void *run_lane(void *argument) {
    loop *work = argument;
    locale_t previous = gt_use_c_locale();
    size_t lane = work->next_lane++;
    for (size_t item = work->next_item++; item < work->count; item = work->next_item++)
        work->body(work->data, item, lane);
    uselocale(previous);
    return NULL;
}

void gt_parallel(size_t lanes, size_t count, void (*body)(void *data, size_t item, size_t lane),
                 void *data) {
    loop work = {.body = body, .data = data, .count = count};
    lanes = MIN(lanes, count);
    g_autofree pthread_t *threads = lanes > 1 ? g_new(pthread_t, lanes) : NULL;
    size_t started = 0;
    while (started + 1 < lanes && pthread_create(&threads[started], NULL, run_lane, &work) == 0)
        started++;
    run_lane(&work);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
