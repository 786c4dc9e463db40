/* The first object in LightGBM's namespace, so that its one function stands in for libgomp's.
 *
 * LightGBM always has one thread here, yet libgomp would form a team and make a system call for
 * each of a tree's many parallel regions. Outside a team, the OpenMP constructs within a region run
 * on the calling thread, as the standard requires. */

__attribute__((visibility("default"))) void GOMP_parallel(void (*region)(void *), void *data,
                                                          unsigned n_threads, unsigned flags);

void GOMP_parallel(void (*region)(void *), void *data, unsigned n_threads, unsigned flags) {
    (void)n_threads;
    (void)flags;
    region(data);
}
