#include "gbm/panels.h"

enum {
    CACHED_CELLS = 2100,
    /* A panel of sparse features may grow to this, rather than list mostly padding. */
    MAX_CELLS = 16384,
    UNORDERED_FROM = 3 /* levels; two have only one order */
};

static gbm_feature survey(const tree_bins *bins, size_t n_rows) {
    uint32_t counts[TREE_MAX_BINS] = {0};
    for (size_t row = 0; row < n_rows; row++)
        counts[bins->codes[row]]++;
    gbm_feature feature = {.bins = bins, .n_bins = bins->n_bins};
    for (uint32_t bin = 1; bin < bins->n_bins; bin++)
        if (counts[bin] > counts[feature.commonest])
            feature.commonest = bin;
    feature.n_listed = (uint32_t)n_rows - counts[feature.commonest];
    return feature;
}

/* Lists the features that vary, the ordered ones first, and returns their number. */
static size_t choose_features(const tree_binned *binned, size_t n_rows, gbm_feature *features) {
    size_t count = 0;
    for (int unordered = 0; unordered <= 1; unordered++)
        for (const tree_bins *bins = binned->bins; bins < binned->bins + binned->features.count;
             bins++)
            if (bins->n_bins > 1 && (bins->order == TREE_UNORDERED) == unordered)
                features[count++] = survey(bins, n_rows);
    return count;
}

/* Takes as many of the features as suit one panel, and places their cells. */
static gbm_panel fill_panel(gbm_feature *features, size_t n_left, size_t n_rows) {
    gbm_panel panel = {.features = features, .ordered_end = GBM_WASTE_CELLS};
    size_t end = GBM_WASTE_CELLS, n_listed = 0;
    for (; panel.n_features < n_left; panel.n_features++) {
        gbm_feature *feature = &features[panel.n_features];
        bool ordered = feature->bins->order != TREE_UNORDERED;
        bool fills_a_chunk = n_listed + n_rows / 2 >= GBM_CHUNK * n_rows;
        if (end + feature->n_bins > (fills_a_chunk ? CACHED_CELLS : MAX_CELLS))
            break;
        feature->first_cell = (uint32_t)(ordered ? end : larger(end, panel.ordered_end));
        end = feature->first_cell + feature->n_bins;
        n_listed += feature->n_listed;
        if (ordered) {
            panel.n_ordered++;
            panel.ordered_end = round_up(end, GBM_CELL_PADDING);
        }
    }
    panel.n_cells = round_up(end, GBM_CELL_PADDING) + GBM_CELL_PADDING;
    return panel;
}

static bool count_chunks(gridtune_call *call, gbm_panel *panel, size_t n_rows) {
    uint32_t *lengths = panel->starts + 1;
    for (size_t f = 0; f < panel->n_features; f++) {
        const uint8_t *codes = panel->features[f].bins->codes;
        uint32_t commonest = panel->features[f].commonest;
        for (size_t row = 0; row < n_rows; row++)
            lengths[row] += codes[row] != commonest;
    }
    for (size_t row = 0; row < n_rows; row++)
        if (__builtin_add_overflow(panel->starts[row], (lengths[row] + GBM_CHUNK - 1) / GBM_CHUNK,
                                   &panel->starts[row + 1]))
            return call->fail(call, "the data are too large for gbm; train on a sample");
    return true;
}

static void list_cells(const gbm_panel *panel, size_t n_rows) {
    uint16_t *next = panel->cells;
    for (size_t row = 0; row < n_rows; row++) {
        for (size_t f = 0; f < panel->n_features; f++) {
            const gbm_feature *feature = &panel->features[f];
            uint32_t bin = feature->bins->codes[row];
            *next = (uint16_t)(feature->first_cell + bin);
            next += bin != feature->commonest;
        }
        /* Padding takes turns among the waste cells, so that one update need not await another. */
        for (size_t i = (size_t)(next - panel->cells); i % GBM_CHUNK; i++)
            *next++ = (uint16_t)((i + row) % GBM_WASTE_CELLS);
    }
}

static bool list_rows(gridtune_call *call, gbm_panel *panel, size_t n_rows) {
    panel->starts = call->allocate(call, GRIDTUNE_SPLIT, n_rows + 1, sizeof *panel->starts);
    if (!panel->starts || !count_chunks(call, panel, n_rows))
        return false;
    panel->cells = call->allocate(call, GRIDTUNE_SPLIT, (size_t)panel->starts[n_rows] + 1,
                                  GBM_CHUNK * sizeof *panel->cells);
    if (panel->cells)
        list_cells(panel, n_rows);
    return panel->cells;
}

const gbm_panels *gbm_panels_of(gridtune_call *call, const gridtune_rows *rows) {
    gbm_panels *panels = call->memo(call, GRIDTUNE_SPLIT, sizeof *panels);
    if (!panels || panels->items)
        return panels;
    tree_binned binned;
    if (!tree_bin(call, rows, UNORDERED_FROM, &binned))
        return NULL;
    tree_arena arena = {call, GRIDTUNE_SPLIT, false};
    gbm_feature *features = tree_take(&arena, binned.features.count, sizeof *features);
    panels->items = tree_take(&arena, binned.features.count, sizeof *panels->items);
    if (arena.failed)
        return NULL;
    size_t n_features = choose_features(&binned, rows->n_rows, features);
    size_t n_chunks = 0;
    for (size_t f = 0; f < n_features; panels->count++) {
        gbm_panel *panel = &panels->items[panels->count];
        *panel = fill_panel(features + f, n_features - f, rows->n_rows);
        if (!list_rows(call, panel, rows->n_rows))
            return NULL;
        panel->first_cell = panels->n_cells;
        panels->n_cells += panel->n_cells;
        n_chunks += panel->starts[rows->n_rows];
        f += panel->n_features;
    }
    panels->cells_per_row = n_chunks * GBM_CHUNK / larger(rows->n_rows, 1);
    return panels;
}
