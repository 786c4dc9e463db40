#include "ranger/grow.h"

#include "base/random.h"
#include "ranger/search.h"

#include <math.h>

enum {
    STEPS_PER_DRAW = 20,     /* for each row and feature, down a whole tree */
    STEPS_PER_WAVE = 1 << 26 /* between looks at `cancelled` */
};

/* What the trees have in common. */
typedef struct forest_plan {
    const ranger_settings *settings;
    const tree_binned *binned;
    size_t n_columns;
    size_t n_classes;
    bool sparse;
    const double *y;
    double unit;           /* of a numeric response */
    const uint32_t *order; /* the rows, grouped by class if there are three or more */
} forest_plan;

/* A node that waits to be split. Its rows are in the buffer of its depth's parity. */
typedef struct pending {
    uint32_t node;
    uint32_t depth;
    uint32_t first;
    uint32_t n_samples;
    tree_cell total;
    uint64_t seed;
} pending;

typedef struct tree_grower {
    forest_plan plan;
    const ranger_search_routines *routines;
    tree_builder *builder;
    ranger_sample *buffers[2];
    pending *stack;
    uint32_t *counts;
    uint32_t *columns; /* 0 to n_columns - 1, between draws */
    uint32_t *swaps;
    const tree_bins **features;
    uint32_t *group_ends;
    uint32_t *group_sizes;
    tree_word *class_weights;
    void *histograms;
    tree_cell *row_cells; /* these two are for sparse rows */
    uint8_t *codes;
    double gain_unit; /* of the node in hand */
} tree_grower;

/* ---- A node's value. Each of these returns whether its rows' responses differ. ---- */

static bool summarise_two(const ranger_node *node, tree_value *value) {
    int32_t n_ones = tree_cell_sum(node->total), size = tree_cell_weight(node->total);
    value->number = (double)n_ones / size;
    return n_ones > 0 && n_ones < size;
}

static bool summarise_many(tree_grower *grower, ranger_node *node, ranger_sample *samples,
                           tree_value *value) {
    uint32_t group = 0, size = 0, label = samples[0].label;
    for (uint32_t i = 0; i < node->n_samples; i++) {
        uint32_t count = (uint32_t)tree_cell_weight(samples[i].cell);
        uint32_t changed = samples[i].label != label;
        label = samples[i].label;
        group += changed;
        size = (size & (changed - 1)) + count;
        grower->group_ends[group] = i + 1;
        grower->group_sizes[group] = size;
        samples[i].cell = tree_cell_of(count, (int32_t)group);
    }
    node->n_groups = group + 1;
    for (size_t g = 0; g < node->n_groups; g++)
        grower->class_weights[g] = (tree_word){.label = samples[grower->group_ends[g] - 1].label,
                                               .weight = (float)grower->group_sizes[g]};
    *value = tree_class_value(grower->builder, grower->class_weights, node->n_groups);
    return node->n_groups > 1;
}

/* Each node rounds its own deviations, so that deep nodes keep their precision. The sizes of n
 * deviations add up to no more than the root of n times their squares. */
static bool summarise_numbers(tree_grower *grower, ranger_node *node, ranger_sample *samples,
                              bool to_split, tree_value *value) {
    const double *y = grower->plan.y;
    double size = tree_cell_weight(node->total), origin = y[samples[0].row], sum = 0, squares = 0;
    for (size_t i = 1; i < node->n_samples; i++) {
        double deviation = y[samples[i].row] - origin;
        double weighted = tree_cell_weight(samples[i].cell) * deviation;
        sum += weighted;
        squares += weighted * deviation;
    }
    double shift = sum / size, spread = squares * size - sum * sum;
    value->number = (origin + shift) * grower->plan.unit;
    if (!to_split || !(spread > 0))
        return false;
    double scale = TREE_CELL_RANGE / sqrt(spread);
    grower->gain_unit = spread / (TREE_CELL_RANGE * TREE_CELL_RANGE);
    node->total = 0;
    for (size_t i = 0; i < node->n_samples; i++) {
        int32_t count = tree_cell_weight(samples[i].cell);
        int32_t rounded = (int32_t)((y[samples[i].row] - origin - shift) * scale * count);
        node->total += samples[i].cell = tree_cell_of((uint32_t)count, rounded);
    }
    return true;
}

/* Makes the node a leaf, and returns whether to seek a split for it. */
static bool summarise(tree_grower *grower, const pending *at, ranger_node *node) {
    const forest_plan *plan = &grower->plan;
    ranger_sample *samples = grower->buffers[at->depth % 2] + at->first;
    tree_stats stats = {.size = (uint32_t)tree_cell_weight(at->total), .depth = at->depth};
    bool to_split =
        stats.size > plan->settings->min_node_size && stats.depth < plan->settings->max_depth;
    node->samples = samples;
    node->n_samples = at->n_samples;
    node->total = at->total;
    bool varies = plan->n_classes > 2 ? summarise_many(grower, node, samples, &stats.value)
                  : plan->n_classes
                      ? summarise_two(node, &stats.value)
                      : summarise_numbers(grower, node, samples, to_split, &stats.value);
    tree_set_leaf(grower->builder, at->node, stats);
    return to_split && varies;
}

/* ---- Splitting ---- */

static void draw_features(tree_grower *grower, gt_random *random, ranger_node *node) {
    const tree_binned *binned = grower->plan.binned;
    size_t mtry = grower->plan.settings->mtry, n_columns = grower->plan.n_columns;
    uint32_t *columns = grower->columns;
    size_t n_features = 0, n_bins = 0;
    for (size_t i = 0; i < mtry; i++) {
        size_t place = i + gt_random_below(random, n_columns - i);
        uint32_t column = columns[place];
        columns[place] = columns[i];
        grower->swaps[i] = (uint32_t)place;
        const tree_bins *bins = &binned->bins[binned->features.first[column]];
        grower->features[n_features] = bins;
        grower->features[n_features + 1] = bins + 1;
        n_features += bins->order == TREE_MISSING_LAST ? 2 : 1;
        n_bins += bins->n_bins;
    }
    for (size_t i = 0; i < mtry; i++)
        columns[grower->swaps[i]] = grower->swaps[i];
    node->n_features = n_features;
    node->n_bins = n_bins;
}

/* Fills `into` from both ends, which reverses the right side but keeps its classes grouped.
 * Returns the first bin on the right that holds a row. */
static size_t partition(const ranger_node *node, const uint8_t *codes, size_t bin,
                        ranger_sample *into, pending *left) {
    const ranger_sample *samples = node->samples;
    size_t n = node->n_samples, n_left = 0;
    uint64_t first_right = bin + 1, least_gap = UINT64_MAX;
    tree_cell total = 0;
    for (size_t i = 0; i < n; i++) {
        ranger_sample sample = samples[i];
        uint64_t gap = codes[sample.row] - first_right;
        uint64_t is_left = gap >> 63;
        into[n_left + ((n - 1 - i) & (is_left - 1))] = sample;
        n_left += is_left;
        total += sample.cell & -is_left;
        least_gap = gap < least_gap ? gap : least_gap;
    }
    left->n_samples = (uint32_t)n_left;
    left->total = total;
    return first_right + least_gap;
}

static bool has_missing(const ranger_node *node, const tree_bins *feature) {
    uint32_t missing = tree_missing_bin(feature);
    for (size_t i = 0; missing < TREE_MAX_BINS && i < node->n_samples; i++)
        if (feature->codes[node->samples[i].row] == missing)
            return true;
    return false;
}

/* Writes the two children, the right one first, if the node splits. */
static bool split_node(tree_grower *grower, pending at, ranger_node *node, pending *children) {
    gt_random random = {at.seed};
    pending left = {.depth = at.depth + 1, .first = at.first, .seed = gt_random_next(&random)};
    pending right = {.depth = at.depth + 1, .seed = gt_random_next(&random)};
    draw_features(grower, &random, node);
    ranger_choice choice = grower->routines->search(node, grower->histograms);
    if (!choice.feature)
        return false;
    const uint8_t *codes =
        tree_codes(choice.feature, grower->codes, grower->plan.settings->sampling.n_rows);
    size_t next_bin =
        partition(node, codes, choice.bin, grower->buffers[left.depth % 2] + at.first, &left);
    right.first = at.first + left.n_samples;
    right.n_samples = at.n_samples - left.n_samples;
    right.total = node->total - left.total;
    tree_split split = {
        .column = choice.feature->column,
        .threshold = tree_bin_threshold(choice.feature, choice.bin, next_bin),
        .missing_right =
            tree_missing_right(choice.feature->order, has_missing(node, choice.feature),
                               tree_cell_weight(left.total), tree_cell_weight(right.total)),
        .gain = choice.gain > 0 ? choice.gain * grower->gain_unit : 0,
    };
    left.node = tree_split_node(grower->builder, at.node, &split);
    right.node = left.node + 1;
    children[0] = right;
    children[1] = left;
    return true;
}

/* ---- Trees ---- */

static pending start_root(tree_grower *grower, size_t t) {
    const forest_plan *plan = &grower->plan;
    const ranger_sampling *sampling = &plan->settings->sampling;
    ranger_draw_bag(sampling, t, grower->counts, grower->buffers[1]);
    pending root = {.seed = ranger_root_seed(sampling, t)};
    for (size_t i = 0; i < sampling->n_rows; i++) {
        uint32_t row = plan->order[i], count = grower->counts[row];
        uint32_t label = plan->n_classes ? (uint32_t)plan->y[row] : 0;
        tree_cell cell = tree_cell_of(count, (int32_t)(count * (label == 1)));
        grower->buffers[0][root.n_samples] = (ranger_sample){cell, row, label};
        root.n_samples += count > 0;
        root.total += cell;
    }
    return root;
}

static void grow_tree(tree_grower *grower, size_t t, decision_tree *grown) {
    ranger_node node = {.group_ends = grower->group_ends,
                        .group_sizes = grower->group_sizes,
                        .features = grower->features,
                        .row_cells = grower->row_cells,
                        .min_size = (int32_t)grower->plan.settings->min_bucket};
    tree_begin(grower->builder);
    grower->stack[0] = start_root(grower, t);
    for (size_t height = 1; height > 0;) {
        pending *top = &grower->stack[--height];
        if (summarise(grower, top, &node) && split_node(grower, *top, &node, top))
            height += 2;
    }
    tree_finish(grower->builder, grown);
}

size_t ranger_grower_bytes(size_t n_rows) {
    return n_rows * (2 * sizeof(ranger_sample) + sizeof(pending) + sizeof(uint32_t) +
                     2 * (sizeof(tree_node) + sizeof(tree_stats) + sizeof(double)));
}

static tree_grower *new_grower(gridtune_call *call, const forest_plan *plan) {
    size_t n_rows = plan->settings->sampling.n_rows, mtry = plan->settings->mtry;
    tree_arena arena = {call, GRIDTUNE_CALL, false};
    tree_grower *grower = tree_take(&arena, 1, sizeof *grower);
    if (!grower)
        return NULL;
    *grower = (tree_grower){.plan = *plan, .routines = ISA_SELECT(ranger_searches), .gain_unit = 1};
    for (size_t i = 0; i < 2; i++)
        grower->buffers[i] = tree_take(&arena, n_rows + 1, sizeof(ranger_sample));
    grower->stack = tree_take(&arena, n_rows + 1, sizeof *grower->stack);
    grower->counts = tree_take(&arena, n_rows, sizeof *grower->counts);
    grower->columns = tree_take(&arena, plan->n_columns, sizeof *grower->columns);
    grower->swaps = tree_take(&arena, mtry, sizeof *grower->swaps);
    grower->features = tree_take(&arena, 2 * mtry, sizeof *grower->features);
    grower->group_ends = tree_take(&arena, plan->n_classes, sizeof *grower->group_ends);
    grower->group_sizes = tree_take(&arena, plan->n_classes, sizeof *grower->group_sizes);
    grower->class_weights = tree_take(&arena, plan->n_classes, sizeof *grower->class_weights);
    grower->histograms = tree_take(&arena, ranger_histogram_bytes(plan->n_classes), 1);
    if (plan->sparse) {
        grower->row_cells = tree_take(&arena, n_rows, sizeof *grower->row_cells);
        grower->codes = tree_take(&arena, n_rows, sizeof *grower->codes);
    }
    if (arena.failed)
        return NULL;
    for (uint32_t column = 0; column < plan->n_columns; column++)
        grower->columns[column] = column;
    grower->builder =
        tree_builder_new(call, n_rows, TREE_KEEP_STATS | (call->kept ? TREE_KEEP_GAINS : 0));
    return grower->builder ? grower : NULL;
}

/* ---- The forest ---- */

static void order_by_class(const gridtune_rows *rows, size_t n_classes, uint32_t *starts,
                           uint32_t *order) {
    for (size_t row = 0; row < rows->n_rows; row++)
        starts[(size_t)rows->y[row] + 1]++;
    for (size_t k = 0; k < n_classes; k++)
        starts[k + 1] += starts[k];
    for (uint32_t row = 0; row < rows->n_rows; row++)
        order[starts[(size_t)rows->y[row]]++] = row;
}

static bool make_plan(gridtune_call *call, const gridtune_rows *rows, forest_plan *plan) {
    plan->binned = tree_binned_of(call, rows, UINT32_MAX);
    if (!plan->binned)
        return false;
    tree_arena arena = {call, GRIDTUNE_CALL, false};
    uint32_t *order = tree_take(&arena, rows->n_rows, sizeof *order);
    uint32_t *starts = tree_take(&arena, plan->n_classes + 1, sizeof *starts);
    double *y = tree_take(&arena, rows->n_rows, sizeof *y);
    if (arena.failed)
        return false;
    plan->sparse = rows->starts != NULL;
    plan->order = order;
    plan->y = y;
    plan->unit = plan->n_classes ? 1 : tree_magnitude(rows->y, rows->n_rows);
    for (uint32_t row = 0; row < rows->n_rows; row++) {
        order[row] = row;
        y[row] = rows->y[row] / plan->unit;
    }
    if (plan->n_classes > 2)
        order_by_class(rows, plan->n_classes, starts, order);
    return true;
}

typedef struct wave {
    tree_grower **growers; /* one for each lane */
    decision_tree *trees;
    size_t first;
} wave;

static void grow_in_wave(void *data, size_t item, size_t lane) {
    const wave *job = data;
    grow_tree(job->growers[lane], job->first + item, &job->trees[job->first + item]);
}

bool ranger_grow(gridtune_call *call, ranger_model *model) {
    const ranger_settings *settings = &model->settings;
    if (2 * settings->mtry > RANGER_MAX_FEATURES)
        return call->fail(call, "mtry=%zu is too high; the most is %d", settings->mtry,
                          RANGER_MAX_FEATURES / 2);
    forest_plan plan = {.settings = settings,
                        .n_columns = call->layout->n_columns,
                        .n_classes = call->layout->n_classes};
    size_t tree_steps = STEPS_PER_DRAW * model->rows.n_rows * (settings->mtry + 2);
    size_t lanes =
        tree_lanes(call, tree_steps * settings->n_trees, ranger_grower_bytes(model->rows.n_rows));
    wave job = {.growers = call->allocate(call, GRIDTUNE_CALL, lanes, sizeof(tree_grower *))};
    if (!job.growers || !make_plan(call, &model->rows, &plan) ||
        !forest_init(call, &model->forest, FOREST_AVERAGED, settings->n_trees))
        return false;
    for (size_t lane = 0; lane < lanes; lane++) {
        job.growers[lane] = new_grower(call, &plan);
        if (!job.growers[lane])
            return false;
    }
    job.trees = model->forest.trees;
    size_t wave_trees = lanes * (STEPS_PER_WAVE / tree_steps + 4);
    for (; job.first < settings->n_trees; job.first += wave_trees) {
        size_t count = smaller(wave_trees, settings->n_trees - job.first);
        work_for(call, lanes, count, grow_in_wave, &job);
        if (!forest_check_grown(call, &model->forest, job.first, job.first + count) ||
            call->cancelled(call))
            return false;
    }
    return true;
}
