#include "common/kernel/cache.h"

/* Rows that are measured and then turned into values while they are in the processor's cache. */
#define FILL_ROWS 8

#define APPLIED_ENTRIES 128

/* The most rows that are summed in one go. */
#define MAX_SUMMED_ROWS 1024

/* The least work, in multiplications, that is worth a thread. */
#define WORK_PER_THREAD 1500000

/* What it costs, in multiplications, to apply the kernel to an entry and store it, and to read it.
 */
#define ENTRY_WORK 40
#define READING_WORK 10

/* ---- Rings ---- */

static void ring_clear(kernel_ring *ring) {
    ring->lap_start += ring->capacity;
    ring->head = ring->earliest = ring->lap_start;
}

static bool ring_create(gridtune_call *call, gridtune_scope scope, size_t n_segments,
                        size_t batch_bytes, size_t capacity, kernel_ring *ring) {
    *ring = (kernel_ring){.capacity = capacity, .batch_bytes = batch_bytes};
    ring_clear(ring);
    ring->positions = call->allocate(call, scope, n_segments, sizeof *ring->positions);
    if (!ring->positions)
        return false;
    ring->bytes = call->allocate(call, scope, capacity, 1);
    return ring->bytes != NULL;
}

/* Evicts the segments that the next batch might overwrite. */
static void ring_begin_batch(kernel_ring *ring) {
    ring->earliest = larger(ring->earliest, ring->head + ring->batch_bytes - ring->capacity);
}

static void *ring_find(const kernel_ring *ring, size_t segment) {
    size_t position = ring->positions[segment];
    if (position < ring->earliest)
        return NULL;
    return ring->bytes +
           (position + (position < ring->lap_start ? ring->capacity : 0) - ring->lap_start);
}

static void *ring_add(kernel_ring *ring, size_t segment, size_t size) {
    if (ring->head + size > ring->lap_start + ring->capacity)
        ring->head = ring->lap_start += ring->capacity;
    ring->positions[segment] = ring->head;
    ring->head += size;
    return ring_find(ring, segment);
}

/* ---- The cache ---- */

bool kernel_cache_create(gridtune_call *call, gridtune_scope scope, const kernel_cache_needs *needs,
                         kernel_cache *cache) {
    const kernel_rows *source = needs->source;
    size_t n_rows = source->rows.n_rows;
    *cache = (kernel_cache){.n_rows = n_rows};

    /* Sizes allow for doubles. Pages that floats never reach cost nothing. */
    size_t n_segments = n_rows * needs->n_panels;
    size_t batch_bytes = (smaller(n_rows, KERNEL_BATCH) + 1) * needs->widest * sizeof(double);
    size_t whole = n_rows * needs->total_width * sizeof(double) + 2 * batch_bytes;
    size_t wanted = needs->one_pass ? 2 * batch_bytes : whole;
    size_t tables = (1 + KERNEL_N_PRECISIONS) * n_segments * sizeof(size_t);
    size_t memory = needs->memory - smaller(needs->memory, tables);
    if (needs->many_kernels && kernel_measures_are_costly(source) &&
        memory >= (wanted + whole) / 2) {
        /* A search may need the measures in both precisions, for every kernel in turn. */
        size_t both = whole + whole / 2;
        size_t share = larger(smaller(both, memory - smaller(wanted, memory / 2)), 2 * batch_bytes);
        memory -= smaller(memory, share);
        if (!ring_create(call, scope, KERNEL_N_PRECISIONS * n_segments, batch_bytes, share,
                         &cache->measures))
            return false;
    }
    size_t capacity = larger(smaller(wanted, memory), 2 * batch_bytes);
    if (!ring_create(call, scope, n_segments, batch_bytes, capacity, &cache->values))
        return false;
    return kernel_batch_create(call, scope, source, &cache->batch);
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

/* The missing segments of one fetch. */
typedef struct fill_job {
    const kernel_cache *cache;
    const kernel_panel *panel;
    void *batch_values[KERNEL_BATCH]; /* where the values of the rows to be measured go */
    size_t n_measured;                /* the other rows, whose measures are known */
    const void *measures[KERNEL_BATCH];
    void *measured_values[KERNEL_BATCH];
} fill_job;

/* Cached measures come from main memory, so each step prefetches the same part of the next row. */
static void apply_to_cached_measures(const fill_job *job, size_t from, size_t end) {
    const kernel_function *kernel = &job->cache->kernel;
    const kernel_routines *routines = kernel_routines_for(kernel->precision);
    size_t size = kernel_entry_size(kernel->precision);
    for (size_t r = 0; r < job->n_measured; r++) {
        const char *next = job->measures[smaller(r + 1, job->n_measured - 1)];
        for (size_t j = from; j < end; j += APPLIED_ENTRIES) {
            size_t count = smaller(APPLIED_ENTRIES, end - j);
            for (size_t at = j * size; at < (j + count) * size; at += CACHE_LINE)
                __builtin_prefetch(next + at);
            routines->apply(kernel, (const char *)job->measures[r] + j * size, count,
                            (char *)job->measured_values[r] + j * size);
        }
    }
}

static void fill_tile(void *data, size_t tile, size_t lane) {
    (void)lane;
    const fill_job *job = data;
    const kernel_function *kernel = &job->cache->kernel;
    const kernel_batch *batch = &job->cache->batch;
    const kernel_routines *routines = kernel_routines_for(kernel->precision);
    size_t from = tile * job->panel->tile;
    size_t width = kernel_tile_end(job->panel, tile) - from;
    size_t offset = from * kernel_entry_size(kernel->precision);
    for (size_t first = 0; first < batch->count; first += FILL_ROWS) {
        size_t count = smaller(FILL_ROWS, batch->count - first);
        kernel_panel_measure(job->panel, tile, kernel_measure_of(kernel->kind), batch, first, count,
                             from);
        for (size_t r = first; r < first + count; r++)
            routines->apply(kernel, (char *)batch->out[r] + offset, width,
                            (char *)job->batch_values[r] + offset);
    }
    apply_to_cached_measures(job, from, from + width);
}

static size_t threads_for(const kernel_cache *cache, size_t work) {
    size_t wanted = work / WORK_PER_THREAD;
    gridtune_call *call = cache->call;
    return call && wanted > 1 ? smaller(smaller(call->lanes, call->cores(call)), wanted) : 1;
}

static void fill(kernel_cache *cache, fill_job *job) {
    kernel_batch *batch = &cache->batch;
    kernel_batch_prepare(batch, cache->kernel.precision);
    size_t n_tiles = kernel_panel_n_tiles(job->panel);
    size_t per_entry = ENTRY_WORK + (batch->source->dense ? batch->source->n_columns : ENTRY_WORK);
    size_t work = (batch->count * per_entry + job->n_measured * ENTRY_WORK) * job->panel->width;
    work_for(cache->call, threads_for(cache, work), n_tiles, fill_tile, job);
}

/* Makes room for a missing segment, and notes how to fill it. */
static void *reserve_segment(kernel_cache *cache, size_t segment, uint32_t row, fill_job *job) {
    kernel_precision precision = cache->kernel.precision;
    size_t size = job->panel->width * kernel_entry_size(precision);
    void *values = ring_add(&cache->values, segment, size);
    void *measures = values;
    if (cache->measures.bytes && cache->kernel.kind != KERNEL_LINEAR) {
        size_t measured = segment * KERNEL_N_PRECISIONS + precision;
        measures = ring_find(&cache->measures, measured);
        if (measures) {
            job->measures[job->n_measured] = measures;
            return job->measured_values[job->n_measured++] = values;
        }
        measures = ring_add(&cache->measures, measured, size);
    }
    kernel_batch *batch = &cache->batch;
    batch->rows[batch->count] = row;
    batch->out[batch->count] = measures;
    return job->batch_values[batch->count++] = values;
}

size_t kernel_cache_fetch(kernel_cache *cache, size_t panel_id, const kernel_panel *panel,
                          const uint32_t *rows, size_t count, const void **segments) {
    fill_job job = {.cache = cache, .panel = panel};
    cache->batch.count = 0;
    ring_begin_batch(&cache->values);
    ring_begin_batch(&cache->measures);
    size_t r = 0;
    for (; r < count && cache->batch.count + job.n_measured < KERNEL_BATCH; r++) {
        size_t segment = panel_id * cache->n_rows + rows[r];
        segments[r] = ring_find(&cache->values, segment);
        if (!segments[r])
            segments[r] = reserve_segment(cache, segment, rows[r], &job);
    }
    if (cache->batch.count + job.n_measured > 0)
        fill(cache, &job);
    return r;
}

size_t kernel_cache_threads(const kernel_cache *cache, const kernel_panel *panel, size_t count) {
    return threads_for(cache, count * panel->width * READING_WORK);
}

/* Each thread adds all the rows to its own part of the sums. */
typedef struct sum_job {
    const kernel_panel *panel;
    const void *const *segments;
    const double *coefficients;
    size_t count;
    size_t n_parts;
    double *sums;
} sum_job;

static void sum_part(void *data, size_t part, size_t lane) {
    (void)lane;
    const sum_job *job = data;
    size_t width = job->panel->width;
    kernel_routines_for(job->panel->precision)
        ->accumulate(job->segments, job->coefficients, job->count,
                     kernel_padded(width * part / job->n_parts),
                     kernel_padded(width * (part + 1) / job->n_parts), job->sums);
}

void kernel_cache_accumulate(kernel_cache *cache, size_t panel_id, const kernel_panel *panel,
                             const uint32_t *rows, const double *coefficients, size_t count,
                             double *sums) {
    const void *segments[MAX_SUMMED_ROWS];
    sum_job job = {.panel = panel, .segments = segments};
    job.sums = sums;
    for (size_t first = 0; first < count; first += job.count) {
        job.count = kernel_cache_fetch(cache, panel_id, panel, rows + first,
                                       smaller(MAX_SUMMED_ROWS, count - first), segments);
        job.coefficients = coefficients + first;
        job.n_parts = kernel_cache_threads(cache, panel, job.count);
        work_for(cache->call, job.n_parts, job.n_parts, sum_part, &job);
    }
}
