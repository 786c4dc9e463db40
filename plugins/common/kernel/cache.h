/* A cache of the kernel matrix, which computes entries when they are first needed. Its unit is a
 * segment: the kernel between one row and all the rows of one panel.
 *
 * Segments are kept as far as memory allows, and the oldest are evicted first. Where the
 * measures (dot products or squared distances) are costly to compute, they are cached too, and
 * serve every gamma. An entry depends on its two rows alone, so none of this changes a result. */
#ifndef PLUGINS_COMMON_KERNEL_CACHE_H
#define PLUGINS_COMMON_KERNEL_CACHE_H

#include "common/kernel/panel.h"

/* A ring buffer of segments. A position counts the bytes written before it, over all laps. */
typedef struct kernel_ring {
    char *bytes;
    size_t capacity;
    size_t batch_bytes; /* the most that one batch writes */
    size_t lap_start;   /* the position at which the current lap began */
    size_t head;        /* where the next segment goes */
    size_t earliest;    /* segments before this position are gone */
    size_t *positions;  /* each segment's position */
} kernel_ring;

/* One thread's cache. */
typedef struct kernel_cache {
    kernel_function kernel;
    kernel_ring values;
    kernel_ring measures; /* `bytes` is NULL if they are not kept */
    kernel_batch batch;
    size_t n_rows;
    /* If set, large batches are spread over this call's idle cores. */
    gridtune_call *call;
} kernel_cache;

typedef struct kernel_cache_needs {
    const kernel_rows *source; /* must outlast the cache */
    size_t n_panels;           /* their ids run from 0 */
    size_t widest;             /* the largest width of a panel */
    size_t total_width;        /* of all the panels */
    size_t memory;             /* exceeded only to hold two batches */
    bool many_kernels;         /* keeping the measures may pay */
    bool one_pass;             /* no segment is asked for twice under one kernel */
} kernel_cache_needs;

/* Whether reading a measure from memory is quicker than measuring again. */
static inline bool kernel_measures_are_costly(const kernel_rows *source) {
    return !source->dense || source->n_columns >= kernel_routines_for(KERNEL_FLOAT)->costly_columns;
}

bool kernel_cache_create(gridtune_call *call, gridtune_scope scope, const kernel_cache_needs *needs,
                         kernel_cache *cache);

/* Chooses the kernel. Panels must have its precision. */
void kernel_cache_use(kernel_cache *cache, const kernel_function *kernel);

/* Forgets every segment, so that the panel ids can serve other panels. */
void kernel_cache_clear(kernel_cache *cache);

/* Points `segments` at the kernel between each of `rows` and the panel, which must always come
 * with the same `panel_id`. They are valid until the next use of the cache. It stops after
 * KERNEL_BATCH misses, and returns how many rows it served. */
size_t kernel_cache_fetch(kernel_cache *cache, size_t panel_id, const kernel_panel *panel,
                          const uint32_t *rows, size_t count, const void **segments);

/* How many threads it pays to use for reading so many rows of a panel from the cache. */
size_t kernel_cache_threads(const kernel_cache *cache, const kernel_panel *panel, size_t count);

/* Adds coefficients[r] times row rows[r] to `sums`, which has the panel's width, for each r in
 * turn. */
void kernel_cache_accumulate(kernel_cache *cache, size_t panel_id, const kernel_panel *panel,
                             const uint32_t *rows, const double *coefficients, size_t count,
                             double *sums);

#endif
