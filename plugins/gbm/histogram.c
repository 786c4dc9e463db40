#include "gbm/histogram.h"

#include "common/tree/scan.h"

static void add_rows(const gbm_panel *panel, const uint32_t *rows, size_t n_rows,
                     const tree_cell *of_rows, tree_cell *restrict cells) {
    const uint32_t *starts = panel->starts;
    const uint16_t *listed = panel->cells;
    for (size_t i = 0; i < n_rows; i++) {
        size_t row = rows[i];
        tree_cell own = of_rows[row];
        const uint16_t *end = listed + (size_t)starts[row + 1] * GBM_CHUNK;
        for (const uint16_t *at = listed + (size_t)starts[row] * GBM_CHUNK; at < end;
             at += GBM_CHUNK)
#pragma GCC unroll 8
            for (size_t k = 0; k < GBM_CHUNK; k++)
                cells[at[k]] += own;
    }
}

/* The commonest bin is unknown, so the totals run toward it from both ends. */
static void accumulate(const gbm_feature *feature, tree_cell total, tree_cell *bins) {
    size_t commonest = feature->commonest;
    tree_cell below = 0;
#pragma GCC unroll 4
    for (size_t bin = 0; bin < commonest; bin++)
        bins[bin] = below += bins[bin];
#pragma GCC unroll 4
    for (size_t bin = feature->n_bins; bin-- > commonest;) {
        tree_cell own = bins[bin];
        bins[bin] = total;
        total -= own;
    }
}

static void restore_commonest(const gbm_feature *feature, tree_cell total, tree_cell *levels) {
    for (size_t level = 0; level < feature->n_bins; level++)
        total -= levels[level];
    levels[feature->commonest] = total;
}

static void build(const gbm_panel *panel, const uint32_t *rows, size_t n_rows,
                  const tree_cell *of_rows, tree_cell total, tree_cell *cells) {
    cells += panel->first_cell;
    memset(cells, 0, panel->n_cells * sizeof *cells);
    add_rows(panel, rows, n_rows, of_rows, cells);
    for (size_t f = 0; f < panel->n_features; f++) {
        const gbm_feature *feature = &panel->features[f];
        if (f < panel->n_ordered)
            accumulate(feature, total, cells + feature->first_cell);
        else
            restore_commonest(feature, total, cells + feature->first_cell);
    }
}

static void subtract(const gbm_panel *panel, tree_cell *whole, const tree_cell *part) {
    size_t end = panel->first_cell + panel->n_cells;
    for (size_t cell = panel->first_cell + GBM_WASTE_CELLS; cell < end; cell++)
        whole[cell] -= part[cell];
}

/* What a search needs of the node, in every lane. */
typedef struct node_lanes {
    const tree_cell *cells;
    const tree_cell *counts;
    cell_lanes total;
    ints n_rows;
    int32_t min_rows;
} node_lanes;

ALWAYS_INLINE void search_ordered(const gbm_panel *panel, const node_lanes *node, bool weighted,
                                  leaders *best) {
    ints tags = lane_numbers() + GBM_WASTE_CELLS;
    for (size_t cell = GBM_WASTE_CELLS; cell < panel->ordered_end; cell += LANES, tags += LANES) {
        cell_lanes left = load_cells(node->cells + cell);
        ints n_left = weighted ? load_cells(node->counts + cell).weights : left.weights;
        offer(best, split_gains(left, node->total),
              both_sides_hold(n_left, node->n_rows, node->min_rows), tags);
    }
}

/* Comparing every level with every other costs less than sorting them. An empty level's mean is
 * NaN, which compares with nothing. */
ALWAYS_INLINE void search_levels(const gbm_feature *feature, const node_lanes *node, bool weighted,
                                 leaders *best) {
    const tree_cell *levels = node->cells + feature->first_cell;
    const tree_cell *counts = node->counts + feature->first_cell;
    size_t n_levels = feature->n_bins;
    union {
        floats vectors[TREE_MAX_BINS / LANES];
        float each[TREE_MAX_BINS];
    } means;
    for (size_t first = 0; first < n_levels; first += LANES) {
        cell_lanes own = load_cells(levels + first);
        means.vectors[first / LANES] = to_floats(own.sums) / to_floats(own.weights);
    }
    for (size_t first = 0; first < n_levels; first += LANES) {
        cell_lanes left = {{0}, {0}};
        ints n_left = {0};
        for (size_t level = 0; level < n_levels; level++) {
            ints joins = means.each[level] <= means.vectors[first / LANES];
            left.weights += joins & tree_cell_weight(levels[level]);
            left.sums += joins & tree_cell_sum(levels[level]);
            n_left += joins & tree_cell_weight(counts[level]);
        }
        ints places = lane_numbers() + (int32_t)first;
        ints allowed =
            both_sides_hold(weighted ? n_left : left.weights, node->n_rows, node->min_rows);
        offer(best, split_gains(left, node->total), allowed & (places < (int32_t)n_levels),
              places + (int32_t)feature->first_cell);
    }
}

ALWAYS_INLINE winner search_panel(const gbm_panel *panel, const node_lanes *node, bool weighted) {
    leaders best = no_leaders();
    search_ordered(panel, node, weighted, &best);
    for (size_t f = panel->n_ordered; f < panel->n_features; f++)
        search_levels(&panel->features[f], node, weighted, &best);
    return best_of(best);
}

static gbm_choice search(const gbm_panel *panel, const gbm_histogram *histogram, int32_t min_rows) {
    node_lanes node = {
        .cells = histogram->cells + panel->first_cell,
        .counts = histogram->counts + panel->first_cell,
        .total = all_cells(histogram->total),
        .n_rows = all_ints((int32_t)histogram->n_rows),
        .min_rows = min_rows,
    };
    winner best = node.cells == node.counts ? search_panel(panel, &node, false)
                                            : search_panel(panel, &node, true);
    return (gbm_choice){best.gain, best.tag};
}

const gbm_histogram_routines ISA_NAME(gbm_histograms) = {
    .build = build,
    .subtract = subtract,
    .search = search,
};
