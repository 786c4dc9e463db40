/* The kernel matrix, computed as it is needed. A piece of it is one row against one panel.
 *
 * Pieces are kept as far as memory allows, and the oldest go first. Where measuring is dear, the
 * measures are kept too, and serve every kernel of their kind. Since an entry depends on its two
 * rows alone, none of this changes a result. */
#ifndef PLUGINS_COMMON_KERNEL_CACHE_H
#define PLUGINS_COMMON_KERNEL_CACHE_H

#include "common/kernel/panel.h"

/* Pieces in a ring. A position counts the bytes written before it, over all turns of the ring. */
typedef struct kernel_ring {
    char *bytes;
    size_t capacity;
    size_t reserve;  /* the most that one batch writes */
    size_t turn;     /* the position at which the present turn began */
    size_t head;     /* where the next piece goes */
    size_t earliest; /* pieces before this position are gone */
    size_t *places;  /* each piece's position */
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

typedef struct kernel_cache_plan {
    const kernel_rows *source; /* must outlast the cache */
    size_t n_slots;            /* the panels that it tells apart */
    size_t widest;             /* the largest width of a panel */
    size_t total_width;        /* of the panels in all slots */
    size_t memory;             /* exceeded only to hold two batches */
    bool many_kernels;         /* keeping the measures may pay */
    bool one_pass;             /* no piece is asked for twice under one kernel */
} kernel_cache_plan;

/* Whether reading a measure from memory is quicker than measuring again. */
static inline bool kernel_measures_are_dear(const kernel_rows *source) {
    return !source->dense || source->n_columns >= kernel_routines_for(KERNEL_FLOAT)->dear_columns;
}

bool kernel_cache_create(gridtune_call *call, gridtune_scope scope, const kernel_cache_plan *plan,
                         kernel_cache *cache);

/* Chooses the kernel. Panels must have its precision. */
void kernel_cache_use(kernel_cache *cache, const kernel_function *kernel);

/* Forgets every piece, so that the slots can serve other panels. */
void kernel_cache_clear(kernel_cache *cache);

/* Points `pieces` at rows against the panel, which must be the slot's own. They last until the next
 * use of the cache. It stops once KERNEL_BATCH were missing, and returns how many rows it took. */
size_t kernel_cache_fetch(kernel_cache *cache, size_t slot, const kernel_panel *panel,
                          const uint32_t *rows, size_t count, const void **pieces);

/* How many threads it pays to use for reading so many rows of a panel from the cache. */
size_t kernel_cache_lanes(const kernel_cache *cache, const kernel_panel *panel, size_t count);

/* Adds factors[r] times row rows[r] to `sums`, which has the panel's width, for each r in turn. */
void kernel_cache_accumulate(kernel_cache *cache, size_t slot, const kernel_panel *panel,
                             const uint32_t *rows, const double *factors, size_t count,
                             double *sums);

#endif
