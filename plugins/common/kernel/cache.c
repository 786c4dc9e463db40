#include "common/kernel/cache.h"

/* Rows that are measured and then turned into values while they are in the processor's cache. */
#define FILL_ROWS 8

#define APPLIED_ENTRIES 128

/* The most rows that are summed in one go. */
#define MOST_SUMMED 1024

/* The least work, in multiplications, that repays a thread. */
#define WORK_PER_LANE 1500000

/* What it costs, in multiplications, to apply the kernel to an entry and store it, and to read it.
 */
#define ENTRY_WORK 40
#define READING_WORK 10

/* ---- Rings ---- */

static void ring_clear(kernel_ring *ring) {
    ring->turn += ring->capacity;
    ring->head = ring->earliest = ring->turn;
}

static bool ring_create(gridtune_call *call, gridtune_scope scope, size_t n_pieces, size_t reserve,
                        size_t capacity, kernel_ring *ring) {
    *ring = (kernel_ring){.capacity = capacity, .reserve = reserve};
    ring_clear(ring);
    return (ring->places = call->allocate(call, scope, n_pieces, sizeof *ring->places)) &&
           (ring->bytes = call->allocate(call, scope, capacity, 1));
}

/* Gives up the pieces that the coming batch might overwrite. */
static void ring_begin_batch(kernel_ring *ring) {
    ring->earliest = larger(ring->earliest, ring->head + ring->reserve - ring->capacity);
}

static void *ring_find(const kernel_ring *ring, size_t piece) {
    size_t place = ring->places[piece];
    if (place < ring->earliest)
        return NULL;
    return ring->bytes + (place + (place < ring->turn ? ring->capacity : 0) - ring->turn);
}

static void *ring_add(kernel_ring *ring, size_t piece, size_t size) {
    if (ring->head + size > ring->turn + ring->capacity)
        ring->head = ring->turn += ring->capacity;
    ring->places[piece] = ring->head;
    ring->head += size;
    return ring_find(ring, piece);
}

/* ---- The cache ---- */

bool kernel_cache_create(gridtune_call *call, gridtune_scope scope, const kernel_cache_plan *plan,
                         kernel_cache *cache) {
    const kernel_rows *source = plan->source;
    size_t n_rows = source->rows.n_rows;
    *cache = (kernel_cache){.n_rows = n_rows};

    /* Sizes allow for doubles. Pages that floats never reach cost nothing. */
    size_t n_pieces = n_rows * plan->n_slots;
    size_t reserve = (smaller(n_rows, KERNEL_BATCH) + 1) * plan->widest * sizeof(double);
    size_t whole = n_rows * plan->total_width * sizeof(double) + 2 * reserve;
    size_t wanted = plan->one_pass ? 2 * reserve : whole;
    size_t tables = (1 + KERNEL_N_PRECISIONS) * n_pieces * sizeof(size_t);
    size_t memory = plan->memory - smaller(plan->memory, tables);
    if (plan->many_kernels && kernel_measures_are_dear(source) && memory >= (wanted + whole) / 2) {
        size_t share = larger(smaller(whole, memory - smaller(wanted, memory / 2)), 2 * reserve);
        memory -= smaller(memory, share);
        if (!ring_create(call, scope, KERNEL_N_PRECISIONS * n_pieces, reserve, share,
                         &cache->measures))
            return false;
    }
    size_t capacity = larger(smaller(wanted, memory), 2 * reserve);
    return ring_create(call, scope, n_pieces, reserve, capacity, &cache->values) &&
           kernel_batch_create(call, scope, source, &cache->batch);
}

void kernel_cache_use(kernel_cache *cache, const kernel_function *kernel) {
    if (kernel_measure_of(kernel->kind) != kernel_measure_of(cache->kernel.kind))
        ring_clear(&cache->measures);
    if (!kernel_equal(kernel, &cache->kernel))
        ring_clear(&cache->values);
    cache->kernel = *kernel;
}

void kernel_cache_clear(kernel_cache *cache) {
    ring_clear(&cache->measures);
    ring_clear(&cache->values);
}

/* The missing pieces of one fetch. */
typedef struct filling {
    const kernel_cache *cache;
    const kernel_panel *panel;
    void *of_batch[KERNEL_BATCH]; /* where the values of the rows to be measured go */
    size_t n_measured;            /* the other rows, whose measures are known */
    const void *measures[KERNEL_BATCH];
    void *of_measured[KERNEL_BATCH];
} filling;

/* Kept measures come from memory, so each step asks for the same part of the next row. */
static void apply_to_kept(const filling *work, size_t from, size_t end) {
    const kernel_function *kernel = &work->cache->kernel;
    const kernel_routines *routines = kernel_routines_for(kernel->precision);
    size_t size = kernel_entry_size(kernel->precision);
    for (size_t r = 0; r < work->n_measured; r++) {
        const char *next = work->measures[smaller(r + 1, work->n_measured - 1)];
        for (size_t j = from; j < end; j += APPLIED_ENTRIES) {
            size_t count = smaller(APPLIED_ENTRIES, end - j);
            for (size_t at = j * size; at < (j + count) * size; at += CACHE_LINE)
                __builtin_prefetch(next + at);
            routines->apply(kernel, (const char *)work->measures[r] + j * size, count,
                            (char *)work->of_measured[r] + j * size);
        }
    }
}

static void fill_tile(void *data, size_t tile, size_t lane) {
    (void)lane;
    const filling *work = data;
    const kernel_function *kernel = &work->cache->kernel;
    const kernel_batch *batch = &work->cache->batch;
    const kernel_routines *routines = kernel_routines_for(kernel->precision);
    size_t from = tile * work->panel->tile;
    size_t width = kernel_tile_end(work->panel, tile) - from;
    size_t offset = from * kernel_entry_size(kernel->precision);
    for (size_t first = 0; first < batch->count; first += FILL_ROWS) {
        size_t count = smaller(FILL_ROWS, batch->count - first);
        kernel_panel_measure(work->panel, tile, kernel_measure_of(kernel->kind), batch, first,
                             count, from);
        for (size_t r = first; r < first + count; r++)
            routines->apply(kernel, (char *)batch->out[r] + offset, width,
                            (char *)work->of_batch[r] + offset);
    }
    apply_to_kept(work, from, from + width);
}

static size_t lanes_for(const kernel_cache *cache, size_t effort) {
    size_t wanted = effort / WORK_PER_LANE;
    gridtune_call *call = cache->call;
    return call && wanted > 1 ? smaller(smaller(call->lanes, call->cores(call)), wanted) : 1;
}

static void fill(kernel_cache *cache, filling *work) {
    kernel_batch *batch = &cache->batch;
    kernel_batch_prepare(batch, cache->kernel.precision);
    size_t n_tiles = kernel_panel_n_tiles(work->panel);
    size_t per_entry = ENTRY_WORK + (batch->source->dense ? batch->source->n_columns : ENTRY_WORK);
    size_t effort = (batch->count * per_entry + work->n_measured * ENTRY_WORK) * work->panel->width;
    work_for(cache->call, lanes_for(cache, effort), n_tiles, fill_tile, work);
}

/* Makes room for a missing piece, and notes how to fill it. */
static void *order_piece(kernel_cache *cache, size_t piece, uint32_t row, filling *work) {
    kernel_precision precision = cache->kernel.precision;
    size_t size = work->panel->width * kernel_entry_size(precision);
    void *values = ring_add(&cache->values, piece, size);
    void *measures = values;
    if (cache->measures.bytes && cache->kernel.kind != KERNEL_LINEAR) {
        size_t measured = piece * KERNEL_N_PRECISIONS + precision;
        if ((measures = ring_find(&cache->measures, measured))) {
            work->measures[work->n_measured] = measures;
            return work->of_measured[work->n_measured++] = values;
        }
        measures = ring_add(&cache->measures, measured, size);
    }
    kernel_batch *batch = &cache->batch;
    batch->rows[batch->count] = row;
    batch->out[batch->count] = measures;
    return work->of_batch[batch->count++] = values;
}

size_t kernel_cache_fetch(kernel_cache *cache, size_t slot, const kernel_panel *panel,
                          const uint32_t *rows, size_t count, const void **pieces) {
    filling work = {.cache = cache, .panel = panel};
    cache->batch.count = 0;
    ring_begin_batch(&cache->values);
    ring_begin_batch(&cache->measures);
    size_t r = 0;
    for (; r < count && cache->batch.count + work.n_measured < KERNEL_BATCH; r++) {
        size_t piece = slot * cache->n_rows + rows[r];
        pieces[r] = ring_find(&cache->values, piece);
        if (!pieces[r])
            pieces[r] = order_piece(cache, piece, rows[r], &work);
    }
    if (cache->batch.count + work.n_measured > 0)
        fill(cache, &work);
    return r;
}

size_t kernel_cache_lanes(const kernel_cache *cache, const kernel_panel *panel, size_t count) {
    return lanes_for(cache, count * panel->width * READING_WORK);
}

/* Each thread adds all the rows to its own part of the sums. */
typedef struct summing {
    const kernel_panel *panel;
    const void *const *pieces;
    const double *factors;
    size_t count;
    size_t n_parts;
    double *sums;
} summing;

static void sum_part(void *data, size_t part, size_t lane) {
    (void)lane;
    const summing *work = data;
    size_t width = work->panel->width;
    kernel_routines_for(work->panel->precision)
        ->accumulate(work->pieces, work->factors, work->count,
                     kernel_padded(width * part / work->n_parts),
                     kernel_padded(width * (part + 1) / work->n_parts), work->sums);
}

void kernel_cache_accumulate(kernel_cache *cache, size_t slot, const kernel_panel *panel,
                             const uint32_t *rows, const double *factors, size_t count,
                             double *sums) {
    const void *pieces[MOST_SUMMED];
    summing work = {.panel = panel, .pieces = pieces};
    work.sums = sums;
    for (size_t first = 0; first < count; first += work.count) {
        work.count = kernel_cache_fetch(cache, slot, panel, rows + first,
                                        smaller(MOST_SUMMED, count - first), pieces);
        work.factors = factors + first;
        work.n_parts = kernel_cache_lanes(cache, panel, work.count);
        work_for(cache->call, work.n_parts, work.n_parts, sum_part, &work);
    }
}
