#include "gbm/panels.h"

enum {
    DENSE_UNIT = 4,
    MAX_DENSE_FEATURES = 12,
    CACHED_CELLS = GBM_WASTE_CELLS + MAX_DENSE_FEATURES * TREE_MAX_BINS,
    /* A sparse panel may grow to this, rather than list mostly padding. */
    MAX_CELLS = 16384,
    SPARSE_OVERHEAD = 12, /* for each row, in updates of a cell */
    UNORDERED_FROM = 3    /* levels; two have only one order */
};

static gbm_feature survey(const tree_bins *bins, size_t n_rows) {
    uint32_t counts[TREE_MAX_BINS];
    memset(counts, 0, bins->n_bins * sizeof *counts);
    counts[bins->unlisted_bin] = (uint32_t)n_rows - bins->n_listed;
    for (size_t i = 0; i < bins->n_listed; i++)
        counts[bins->codes[i]]++;
    gbm_feature feature = {.bins = bins, .n_bins = bins->n_bins};
    for (uint32_t bin = 1; bin < bins->n_bins; bin++)
        if (counts[bin] > counts[feature.commonest])
            feature.commonest = bin;
    feature.n_listed = (uint32_t)n_rows - counts[feature.commonest];
    return feature;
}

/* Lists the features that can split, the ordered ones first, and returns their number. */
static size_t choose_features(const tree_binned *binned, size_t n_rows, size_t min_rows,
                              gbm_feature *features) {
    size_t count = 0;
    for (int unordered = 0; unordered <= 1; unordered++)
        for (const tree_bins *bins = binned->bins; bins < binned->bins + binned->features.count;
             bins++)
            if ((bins->order == TREE_UNORDERED) == unordered) {
                features[count] = survey(bins, n_rows);
                count += features[count].n_listed >= min_rows;
            }
    return count;
}

/* Places the cells of as many of the features as suit one panel. */
static gbm_panel place_features(gbm_feature *features, size_t count, size_t n_rows,
                                size_t *n_listed) {
    gbm_panel panel = {.features = features, .ordered_end = GBM_WASTE_CELLS};
    size_t end = GBM_WASTE_CELLS;
    for (*n_listed = 0; panel.n_features < count; panel.n_features++) {
        gbm_feature *feature = &features[panel.n_features];
        bool ordered = feature->bins->order != TREE_UNORDERED;
        size_t first = ordered ? end : larger(end, panel.ordered_end);
        if (first + feature->n_bins > (*n_listed >= GBM_CHUNK * n_rows ? CACHED_CELLS : MAX_CELLS))
            break;
        feature->first_cell = (uint32_t)first;
        end = first + feature->n_bins;
        *n_listed += feature->n_listed;
        if (ordered) {
            panel.n_ordered++;
            panel.ordered_end = round_up(end, GBM_CELL_PADDING);
        }
    }
    panel.n_cells = round_up(end, GBM_CELL_PADDING) + GBM_CELL_PADDING;
    return panel;
}

/* Lists of uneven length cost padding and a misguessed branch, so they must save a good deal. */
static gbm_panel plan_panel(gbm_feature *features, size_t count, size_t n_rows) {
    size_t n_listed = 0;
    gbm_panel panel = place_features(features, count, n_rows, &n_listed);
    if (n_listed + SPARSE_OVERHEAD * n_rows < panel.n_features * n_rows)
        return panel;
    panel = place_features(features, smaller(count, MAX_DENSE_FEATURES), n_rows, &n_listed);
    panel.width = round_up(panel.n_features, DENSE_UNIT);
    return panel;
}

static bool count_chunks(gridtune_call *call, gbm_panel *panel, size_t n_rows) {
    uint32_t *lengths = panel->starts + 1;
    for (size_t f = 0; f < panel->n_features; f++) {
        const tree_bins bins = *panel->features[f].bins;
        uint32_t commonest = panel->features[f].commonest;
        for (size_t i = 0; i < bins.n_listed; i++)
            lengths[tree_listed_row(bins.rows, i)] += bins.codes[i] != commonest;
    }
    for (size_t row = 0; row < n_rows; row++)
        if (__builtin_add_overflow(panel->starts[row], (lengths[row] + GBM_CHUNK - 1) / GBM_CHUNK,
                                   &panel->starts[row + 1]))
            return call->fail(call, "the data are too large for gbm; train on a sample");
    return true;
}

/* Padding takes turns among the waste cells, so that one update need not await another. */
static void pad_cells(uint16_t *cells, size_t count) {
    for (size_t i = 0; i < count; i++)
        cells[i] = (uint16_t)(i % GBM_WASTE_CELLS);
}

static void list_dense(const gbm_panel *panel, size_t n_rows, uint8_t *room) {
    for (size_t f = 0, width = panel->width; f < panel->n_features; f++) {
        const uint8_t *codes = tree_codes(panel->features[f].bins, room, n_rows);
        uint32_t first_cell = panel->features[f].first_cell;
        uint16_t *cells = panel->cells + f;
        for (size_t row = 0; row < n_rows; row++)
            cells[row * width] = (uint16_t)(first_cell + codes[row]);
    }
}

/* A feature that lists only some rows has the others in its commonest bin. */
static void list_sparse(const gbm_panel *panel, uint16_t *lengths) {
    for (const gbm_feature *feature = panel->features;
         feature < panel->features + panel->n_features; feature++) {
        const tree_bins bins = *feature->bins;
        for (size_t i = 0; i < bins.n_listed; i++) {
            size_t row = tree_listed_row(bins.rows, i);
            if (bins.codes[i] != feature->commonest)
                panel->cells[(size_t)panel->starts[row] * GBM_CHUNK + lengths[row]++] =
                    (uint16_t)(feature->first_cell + bins.codes[i]);
        }
    }
}

/* Returns the number of cells listed, or SIZE_MAX after a failure. */
static size_t list_rows(gridtune_call *call, gbm_panel *panel, size_t n_rows) {
    size_t n_listed = n_rows * panel->width;
    if (!panel->width) {
        panel->starts = call->allocate(call, GRIDTUNE_GROUP, n_rows + 1, sizeof *panel->starts);
        if (!panel->starts || !count_chunks(call, panel, n_rows))
            return SIZE_MAX;
        n_listed = (size_t)panel->starts[n_rows] * GBM_CHUNK;
    }
    panel->cells = call->allocate(call, GRIDTUNE_GROUP, n_listed, sizeof *panel->cells);
    void *room = call->allocate(call, GRIDTUNE_CALL, n_rows, sizeof(uint16_t));
    if (!panel->cells || !room)
        return SIZE_MAX;
    pad_cells(panel->cells, n_listed);
    if (panel->width)
        list_dense(panel, n_rows, room);
    else
        list_sparse(panel, room);
    call->release(call, room);
    return n_listed;
}

const gbm_panels *gbm_panels_of(gridtune_call *call, const gridtune_rows *rows, size_t min_rows) {
    gbm_panels *panels = call->memo(call, GRIDTUNE_GROUP, sizeof *panels);
    if (!panels || panels->items)
        return panels;
    const tree_binned *binned = tree_binned_of(call, rows, UNORDERED_FROM);
    if (!binned)
        return NULL;
    tree_arena arena = {call, GRIDTUNE_GROUP, false};
    gbm_feature *features = tree_take(&arena, binned->features.count, sizeof *features);
    panels->items = tree_take(&arena, binned->features.count, sizeof *panels->items);
    if (arena.failed)
        return NULL;
    size_t n_features = choose_features(binned, rows->n_rows, min_rows, features);
    for (size_t f = 0; f < n_features; panels->count++) {
        gbm_panel *panel = &panels->items[panels->count];
        *panel = plan_panel(features + f, n_features - f, rows->n_rows);
        size_t n_listed = list_rows(call, panel, rows->n_rows);
        if (n_listed == SIZE_MAX)
            return NULL;
        panel->first_cell = panels->n_cells;
        panels->n_cells += panel->n_cells;
        panels->cells_per_row += n_listed / larger(rows->n_rows, 1);
        f += panel->n_features;
    }
    return panels;
}
