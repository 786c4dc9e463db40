#include "common/kernel/panel.h"

#include <stdlib.h>
#include <string.h>

#define TILE_BYTES ((size_t)256 << 10)
#define WIDEST_TILE 2048

/* One entry of a sparse row. A tile's postings are sorted by column. */
struct kernel_posting {
    uint32_t column;
    uint32_t place; /* of its row in the tile */
    double entry;
};

static bool pack_dense(gridtune_call *call, gridtune_scope scope, const kernel_rows *source,
                       const uint32_t *order, size_t first, kernel_panel *panel) {
    size_t row_bytes = larger(source->n_columns, 1) * kernel_entry_size(panel->precision);
    panel->tile = smaller(kernel_padded(TILE_BYTES / row_bytes + 1), WIDEST_TILE);
    panel->packed = call->allocate(call, scope, panel->width, row_bytes);
    if (!panel->packed)
        return false;
    const kernel_routines *routines = kernel_routines_for(panel->precision);
    for (size_t place = 0; place < panel->count; place += KERNEL_STRIDE) {
        row_view rows[KERNEL_STRIDE];
        size_t count = smaller(KERNEL_STRIDE, panel->count - place);
        for (size_t r = 0; r < count; r++)
            rows[r] = kernel_row_among(source, order, first + place + r);
        routines->pack(rows, count, source->n_columns, (char *)panel->packed + place * row_bytes);
    }
    return true;
}

static int compare_postings(const void *left, const void *right) {
    const kernel_posting *a = left;
    const kernel_posting *b = right;
    return (a->column > b->column) - (a->column < b->column);
}

static bool index_sparse(gridtune_call *call, gridtune_scope scope, const kernel_rows *source,
                         const uint32_t *order, size_t first, kernel_panel *panel) {
    panel->tile = WIDEST_TILE;
    size_t n_tiles = kernel_panel_n_tiles(panel);
    size_t n_entries = 0;
    for (size_t i = 0; i < panel->count; i++)
        n_entries += kernel_row_among(source, order, first + i).count;
    if (!(panel->postings = call->allocate(call, scope, n_entries, sizeof *panel->postings)) ||
        !(panel->tile_starts = call->allocate(call, scope, n_tiles + 1, sizeof(size_t))) ||
        !(panel->norms = call->allocate(call, scope, panel->width, sizeof *panel->norms)))
        return false;
    size_t next = 0;
    for (size_t i = 0; i < panel->count; i++) {
        row_view row = kernel_row_among(source, order, first + i);
        panel->norms[i] = kernel_squared_norm(row);
        for (size_t e = 0; e < row.count; e++)
            panel->postings[next++] = (kernel_posting){.column = (uint32_t)row_column(row, e),
                                                       .place = (uint32_t)(i % panel->tile),
                                                       .entry = row.entries[e]};
        panel->tile_starts[i / panel->tile + 1] = next;
    }
    for (size_t t = 0; t < n_tiles; t++)
        qsort(panel->postings + panel->tile_starts[t],
              panel->tile_starts[t + 1] - panel->tile_starts[t], sizeof *panel->postings,
              compare_postings);
    return true;
}

bool kernel_panel_create(gridtune_call *call, gridtune_scope scope, const kernel_rows *source,
                         const uint32_t *order, size_t first, size_t count,
                         kernel_precision precision, kernel_panel *panel) {
    *panel = (kernel_panel){.precision = precision, .count = count, .width = kernel_padded(count)};
    return (source->dense ? pack_dense : index_sparse)(call, scope, source, order, first, panel);
}

void kernel_panel_release(gridtune_call *call, const kernel_panel *panel) {
    call->release(call, panel->packed);
    call->release(call, panel->postings);
    call->release(call, panel->tile_starts);
    call->release(call, panel->norms);
}

bool kernel_batch_create(gridtune_call *call, gridtune_scope scope, const kernel_rows *source,
                         kernel_batch *batch) {
    size_t n_spread = source->dense ? smaller(source->rows.n_rows, KERNEL_BATCH) : 0;
    batch->source = source;
    batch->count = 0;
    batch->spread = call->allocate(call, scope, n_spread * source->n_columns, sizeof(double));
    return batch->spread != NULL;
}

static void *spread_row(const kernel_batch *batch, kernel_precision precision, size_t r) {
    return (char *)batch->spread + r * batch->source->n_columns * kernel_entry_size(precision);
}

void kernel_batch_prepare(kernel_batch *batch, kernel_precision precision) {
    const kernel_rows *source = batch->source;
    const kernel_routines *routines = kernel_routines_for(precision);
    for (size_t r = 0; source->dense && r < batch->count; r++)
        routines->spread(kernel_row_at(source, batch->rows[r]), source->n_columns,
                         spread_row(batch, precision, r));
}

/* The first of the postings whose column is not below `column`. */
static const kernel_posting *seek(const kernel_posting *from, const kernel_posting *end,
                                  size_t column) {
    size_t count = (size_t)(end - from);
    for (; count > 1; count -= count / 2)
        from += from[count / 2 - 1].column < column ? count / 2 : 0;
    return from + (count == 1 && from->column < column);
}

static void measure_sparse(const kernel_panel *panel, size_t tile, kernel_measure measure,
                           row_view row, void *out) {
    size_t from = tile * panel->tile;
    size_t width = kernel_tile_end(panel, tile) - from;
    double sums[WIDEST_TILE];
    memset(sums, 0, width * sizeof *sums);
    const kernel_posting *posting = panel->postings + panel->tile_starts[tile];
    const kernel_posting *end = panel->postings + panel->tile_starts[tile + 1];
    for (size_t e = 0; e < row.count; e++) {
        size_t column = row_column(row, e);
        for (posting = seek(posting, end, column); posting < end && posting->column == column;
             posting++)
            sums[posting->place] += row.entries[e] * posting->entry;
    }
    if (measure == KERNEL_SQUARED_DISTANCE) {
        double norm = kernel_squared_norm(row);
        for (size_t j = 0; j < width; j++) {
            double distance = (norm + panel->norms[from + j]) - 2 * sums[j];
            sums[j] = distance < 0 ? 0 : distance;
        }
    }
    kernel_routines_for(panel->precision)->narrow(sums, width, out);
}

void kernel_panel_measure(const kernel_panel *panel, size_t tile, kernel_measure measure,
                          const kernel_batch *batch, size_t first, size_t count, size_t at) {
    size_t size = kernel_entry_size(panel->precision);
    size_t n_columns = batch->source->n_columns;
    size_t from = tile * panel->tile;
    void *out[KERNEL_BATCH];
    for (size_t r = 0; r < count; r++)
        out[r] = (char *)batch->out[first + r] + at * size;
    if (panel->packed)
        kernel_routines_for(panel->precision)
            ->measure(measure, spread_row(batch, panel->precision, first), count, n_columns,
                      (const char *)panel->packed + from * n_columns * size,
                      kernel_tile_end(panel, tile) - from, out);
    else
        for (size_t r = 0; r < count; r++)
            measure_sparse(panel, tile, measure,
                           kernel_row_at(batch->source, batch->rows[first + r]), out[r]);
}
