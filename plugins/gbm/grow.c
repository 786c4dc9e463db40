#include "gbm/grow.h"

#include "gbm/histogram.h"

#include <math.h>

/* Newton's step has no bound where the curvature vanishes, and one such leaf can ruin a model. */
static const double MAX_LOG_ODDS_STEP = 10;

typedef struct gbm_leaf {
    uint32_t node;
    uint32_t *rows; /* in the bag: histogram.n_rows of them */
    gbm_histogram histogram;
    const gbm_panel *panel; /* of its best split */
    uint32_t cell;
    double gain;
} gbm_leaf;

struct gbm_grower {
    gridtune_call *call;
    size_t lanes;
    const gbm_plan *plan;
    const gbm_histogram_routines *histograms;
    const gbm_row_routines *row_loops;
    tree_builder *builder;
    gbm_slopes slopes;
    uint32_t *rows;
    uint32_t *scratch;
    uint8_t *row_leaves; /* of every row, in the bag or not */
    uint8_t *level_right;
    uint8_t *codes;        /* room for tree_codes */
    gbm_choice *choices;   /* two for each panel */
    gbm_leaf *examined[2]; /* the first is built from its rows; the second may be NULL */
    size_t n_leaves;
    gbm_leaf leaves[GBM_MAX_SPLITS + 1];
};

size_t gbm_grower_bytes(size_t n_rows, size_t n_cells, size_t max_splits) {
    return 26 * n_rows + 2 * max_splits * n_cells * sizeof(tree_cell);
}

gbm_grower *gbm_grower_new(gridtune_call *call, const gbm_plan *plan, size_t lanes) {
    tree_arena arena = {call, GRIDTUNE_CALL, false};
    gbm_grower *grower = tree_take(&arena, 1, sizeof *grower);
    if (!grower)
        return NULL;
    *grower = (gbm_grower){.call = call, .lanes = lanes, .plan = plan};
    grower->histograms = ISA_SELECT(gbm_histograms);
    grower->row_loops = ISA_SELECT(gbm_rows);
    size_t n_padded = plan->response.n_padded, n_cells = plan->panels->n_cells;
    grower->slopes.gradients = tree_take(&arena, n_padded, sizeof(float));
    grower->slopes.curvatures = tree_take(&arena, n_padded, sizeof(float));
    grower->slopes.cells = tree_take(&arena, n_padded, sizeof(tree_cell));
    grower->rows = tree_take(&arena, plan->n_bag + GBM_LOOK_AHEAD, sizeof *grower->rows);
    grower->scratch = tree_take(&arena, plan->n_bag, sizeof *grower->scratch);
    grower->row_leaves = tree_take(&arena, n_padded, sizeof *grower->row_leaves);
    grower->codes = tree_take(&arena, n_padded, sizeof *grower->codes);
    grower->level_right = tree_take(&arena, tree_max_levels(call->layout) + 1, 1);
    grower->choices = tree_take(&arena, 2 * plan->panels->count, sizeof *grower->choices);
    /* The last split's children are never examined. */
    for (size_t i = 0; i < plan->max_splits; i++) {
        gbm_histogram *histogram = &grower->leaves[i].histogram;
        histogram->cells = tree_take(&arena, n_cells, sizeof(tree_cell));
        histogram->counts =
            plan->row_counts ? tree_take(&arena, n_cells, sizeof(tree_cell)) : histogram->cells;
    }
    if (arena.failed)
        return NULL;
    grower->builder =
        tree_builder_new(call, plan->max_splits + 1, call->kept ? TREE_KEEP_GAINS : 0);
    return grower->builder ? grower : NULL;
}

/* ---- Finding each leaf's best split ---- */

static bool may_split(const gbm_grower *grower, const gbm_leaf *leaf) {
    return leaf && leaf->histogram.n_rows >= 2 * grower->plan->min_rows;
}

static void examine_panel(void *data, size_t item, size_t lane) {
    (void)lane;
    const gbm_grower *grower = data;
    const gbm_plan *plan = grower->plan;
    const gbm_histogram_routines *routines = grower->histograms;
    const gbm_panel *panel = &plan->panels->items[item];
    const uint32_t *rows = grower->examined[0]->rows;
    const gbm_histogram *built = &grower->examined[0]->histogram;
    routines->build(panel, rows, built->n_rows, grower->slopes.cells, built->total, built->cells);
    if (plan->row_counts)
        routines->build(panel, rows, built->n_rows, plan->row_counts, built->n_rows, built->counts);
    if (grower->examined[1]) {
        routines->subtract(panel, grower->examined[1]->histogram.cells, built->cells);
        if (plan->row_counts)
            routines->subtract(panel, grower->examined[1]->histogram.counts, built->counts);
    }
    for (size_t i = 0; i < 2; i++)
        if (may_split(grower, grower->examined[i]))
            grower->choices[2 * item + i] =
                routines->search(panel, &grower->examined[i]->histogram, (int32_t)plan->min_rows);
}

/* `sibling`, if there is one, comes with the histogram of the two together. */
static void examine(gbm_grower *grower, gbm_leaf *built, gbm_leaf *sibling) {
    const gbm_panels *panels = grower->plan->panels;
    size_t steps = (built->histogram.n_rows * panels->cells_per_row + 3 * panels->n_cells) / 2;
    grower->examined[0] = built;
    grower->examined[1] = sibling;
    work_for(grower->call, tree_loop_lanes(grower->lanes, steps), panels->count, examine_panel,
             grower);
    for (size_t i = 0; i < 2; i++) {
        gbm_leaf *leaf = grower->examined[i];
        if (!may_split(grower, leaf))
            continue;
        for (size_t p = 0; p < panels->count; p++)
            if (grower->choices[2 * p + i].gain > leaf->gain) {
                leaf->gain = grower->choices[2 * p + i].gain;
                leaf->cell = grower->choices[2 * p + i].cell;
                leaf->panel = &panels->items[p];
            }
        leaf->gain /= tree_cell_weight(leaf->histogram.total);
    }
}

/* The smaller child's histogram is built, and the larger one's is what remains of the parent's. */
static void examine_children(gbm_grower *grower, gbm_leaf *left, gbm_leaf *right) {
    if (!may_split(grower, left) && !may_split(grower, right))
        return;
    if (right->histogram.n_rows <= left->histogram.n_rows) {
        examine(grower, right, left);
        return;
    }
    gbm_histogram parent = left->histogram;
    left->histogram.cells = right->histogram.cells;
    left->histogram.counts = right->histogram.counts;
    right->histogram.cells = parent.cells;
    right->histogram.counts = parent.counts;
    examine(grower, left, right);
}

/* ---- Splitting a leaf, whose left child takes its place ---- */

/* A leaf's best split, along one feature. */
typedef struct division {
    const tree_bins *bins;
    const uint8_t *codes;   /* of every row */
    const tree_cell *cells; /* the feature's */
    size_t bin;
    tree_cell total;
    uint8_t leaf;
} division;

static division division_of(const gbm_grower *grower, const gbm_leaf *leaf) {
    const gbm_feature *feature = leaf->panel->features;
    while (feature->first_cell + feature->n_bins <= leaf->cell)
        feature++;
    return (division){
        .bins = feature->bins,
        .codes = tree_codes(feature->bins, grower->codes, grower->plan->response.n_padded),
        .cells = leaf->histogram.cells + leaf->panel->first_cell + feature->first_cell,
        .bin = leaf->cell - feature->first_cell,
        .total = leaf->histogram.total,
        .leaf = (uint8_t)(leaf - grower->leaves),
    };
}

static void send_right(const gbm_grower *grower, const division *at, size_t first, size_t last) {
    grower->row_loops->route(grower->row_leaves, at->codes, grower->plan->response.n_padded,
                             at->leaf, (uint8_t)grower->n_leaves, (uint8_t)first, (uint8_t)last);
}

/* These two fill in the split, move the rows that go right, and return the left side's total. */

static tree_cell divide_in_order(const gbm_grower *grower, const division *at, tree_split *split) {
    const tree_bins *bins = at->bins;
    tree_cell left = at->cells[at->bin];
    size_t next = at->bin + 1;
    while (at->cells[next] == left)
        next++;
    split->threshold = tree_bin_threshold(bins, at->bin, next);
    /* Rows outside the bag may lie between. They go by their bins, so no bin may be cut in two. */
    while (next - 1 > at->bin && bins->low[next - 1] >= split->threshold)
        next--;
    if (bins->high[next - 1] >= split->threshold)
        split->threshold = tree_bin_threshold(bins, next - 1, next);
    size_t missing = tree_missing_bin(bins), last = bins->n_bins - 1;
    bool had_missing =
        missing == 0 ? at->cells[0] != 0 : missing == last && at->cells[last - 1] != at->total;
    split->missing_right = tree_missing_right(bins->order, had_missing, tree_cell_weight(left),
                                              tree_cell_weight(at->total - left));
    send_right(grower, at, next, missing == last && !split->missing_right ? last - 1 : last);
    if (missing == 0 && split->missing_right)
        send_right(grower, at, 0, 0);
    return left;
}

static tree_cell divide_by_level(const gbm_grower *grower, const division *at, tree_split *split) {
    const tree_bins *bins = at->bins;
    float highest_left = gbm_level_mean(at->cells[at->bin]);
    bool right[TREE_MAX_BINS + 1];
    tree_cell left = 0;
    for (size_t bin = 0; bin < bins->n_bins; bin++) {
        right[bin] = at->cells[bin] && gbm_level_mean(at->cells[bin]) > highest_left;
        left += right[bin] ? 0 : at->cells[bin];
    }
    bool absent_right = tree_cell_weight(at->total - left) > tree_cell_weight(left);
    right[TREE_MAX_BINS] = absent_right;
    for (size_t bin = 0; bin < bins->n_bins; bin++)
        right[bin] |= !at->cells[bin] & absent_right;
    for (size_t bin = 0, first = 0; bin < bins->n_bins; bin++)
        if (!right[bin])
            first = bin + 1;
        else if (bin + 1 == bins->n_bins || !right[bin + 1])
            send_right(grower, at, first, bin);
    for (size_t key = 0; key <= grower->builder->layout->n_levels[bins->column]; key++)
        grower->level_right[key] = right[bins->key_bins[key]];
    split->level_right = grower->level_right;
    return left;
}

/* Brings the rows that stayed in `leaf` to the front, keeping the order, and counts them. */
static uint32_t partition(const gbm_grower *grower, uint32_t *rows, size_t n_rows, uint8_t leaf) {
    const uint8_t *row_leaves = grower->row_leaves;
    uint32_t *moved = grower->scratch;
    size_t n_left = 0;
    for (size_t i = 0; i < n_rows; i++) {
        uint32_t row = rows[i];
        rows[n_left] = moved[i - n_left] = row;
        n_left += row_leaves[row] == leaf;
    }
    memcpy(rows + n_left, moved, (n_rows - n_left) * sizeof *rows);
    return (uint32_t)n_left;
}

static void start_leaf(gbm_leaf *leaf, uint32_t node, uint32_t *rows, uint32_t n_rows,
                       tree_cell total) {
    leaf->node = node;
    leaf->rows = rows;
    leaf->histogram.n_rows = n_rows;
    leaf->histogram.total = total;
    leaf->gain = 0;
}

static void split_leaf(gbm_grower *grower, gbm_leaf *parent) {
    division at = division_of(grower, parent);
    double scale = grower->slopes.scale;
    tree_split split = {.column = at.bins->column, .gain = parent->gain / (scale * scale)};
    tree_cell left = at.bins->order == TREE_UNORDERED ? divide_by_level(grower, &at, &split)
                                                      : divide_in_order(grower, &at, &split);
    uint32_t node = tree_split_node(grower->builder, parent->node, &split);
    uint32_t n_rows = parent->histogram.n_rows;
    uint32_t n_left = partition(grower, parent->rows, n_rows, at.leaf);
    gbm_leaf *right = &grower->leaves[grower->n_leaves++];
    start_leaf(right, node + 1, parent->rows + n_left, n_rows - n_left, at.total - left);
    start_leaf(parent, node, parent->rows, n_left, left);
    if (grower->n_leaves <= grower->plan->max_splits)
        examine_children(grower, parent, right);
}

/* ---- The whole tree ---- */

static void start_root(gbm_grower *grower) {
    const gbm_plan *plan = grower->plan;
    tree_cell total = 0;
    for (size_t i = 0; i < plan->n_bag; i++)
        total += grower->slopes.cells[plan->bag[i]];
    memcpy(grower->rows, plan->bag, plan->n_bag * sizeof *grower->rows);
    memset(grower->row_leaves, 0, plan->response.n_padded);
    tree_begin(grower->builder);
    grower->n_leaves = 1;
    start_leaf(grower->leaves, 0, grower->rows, (uint32_t)plan->n_bag, total);
    examine(grower, grower->leaves, NULL);
}

static gbm_leaf *best_leaf(gbm_grower *grower) {
    gbm_leaf *best = grower->leaves;
    for (size_t i = 1; i < grower->n_leaves; i++)
        best = grower->leaves[i].gain > best->gain ? &grower->leaves[i] : best;
    return best->gain > 0 ? best : NULL;
}

static float leaf_step(const gbm_grower *grower, const gbm_leaf *leaf) {
    double gradient = 0, curvature = 0;
    for (size_t i = 0; i < leaf->histogram.n_rows; i++) {
        gradient += grower->slopes.gradients[leaf->rows[i]];
        curvature += grower->slopes.curvatures[leaf->rows[i]];
    }
    double step = grower->plan->shrinkage * gradient / (curvature + 1e-300);
    if (grower->plan->response.loss != GBM_GAUSSIAN && fabs(step) > MAX_LOG_ODDS_STEP)
        step = copysign(MAX_LOG_ODDS_STEP, step);
    return (float)step;
}

void gbm_grow(gbm_grower *grower, const float *fitted, size_t label, float *scores,
              decision_tree *grown) {
    const gbm_plan *plan = grower->plan;
    grower->row_loops->differentiate(&plan->response, fitted, label, &grower->slopes);
    start_root(grower);
    for (gbm_leaf *best; grower->n_leaves <= plan->max_splits && (best = best_leaf(grower));)
        split_leaf(grower, best);
    float steps[GBM_MAX_SPLITS + 1];
    for (size_t i = 0; i < grower->n_leaves; i++) {
        steps[i] = leaf_step(grower, &grower->leaves[i]);
        tree_set_leaf(grower->builder, grower->leaves[i].node,
                      (tree_stats){.value.number = steps[i] * plan->unit});
    }
    grower->row_loops->advance(scores, grower->row_leaves, plan->response.n_padded, steps);
    tree_finish(grower->builder, grown);
}

void gbm_grow_nothing(gbm_grower *grower, decision_tree *grown) {
    tree_begin(grower->builder);
    tree_set_leaf(grower->builder, 0, (tree_stats){.value.number = 0});
    tree_finish(grower->builder, grown);
}
