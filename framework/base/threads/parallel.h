/* Counts the usable cores, and runs one loop on several threads. */
#ifndef GT_BASE_THREADS_PARALLEL_H
#define GT_BASE_THREADS_PARALLEL_H

#include <glib.h>
#include <stdbool.h>

/* The cores that this process may run on, within its cgroup's quota. */
size_t gt_n_cores(void);

/* Runs `body` for each item below `count` on up to `lanes` threads, the caller's among them.
 * Bodies that run at the same time have different lanes. */
void gt_parallel(size_t lanes, size_t count, void (*body)(void *data, size_t item, size_t lane),
                 void *data);

/* For a loop in which each item has an error of its own: passes on the first that is set, and frees
 * the others. True if none is set. */
bool gt_keep_first_error(GError **errors, size_t count, GError **error);

#endif
