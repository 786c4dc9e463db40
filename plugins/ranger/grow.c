#include "ranger/grow.h"

#include "base/random.h"
#include "ranger/random_split.h"

#include <math.h>

enum {
    STEPS_PER_DRAW = 20,      /* for each row and feature, down a whole tree */
    STEPS_PER_BATCH = 1 << 26 /* between checks of `cancelled` */
};

/* What the trees have in common. */
typedef struct forest_context {
    const ranger_settings *settings;
    const tree_binned *binned;
    size_t n_columns;
    size_t n_classes;
    bool sparse;
    const double *y;
    double unit;               /* of a numeric response */
    const uint32_t *row_order; /* the rows, grouped by class if there are three or more */
} forest_context;

/* A node that waits to be split. Its rows are in the buffer of its depth's parity. */
typedef struct pending_node {
    uint32_t node;
    uint32_t depth;
    uint32_t first;
    uint32_t n_samples;
    bin_stats total;
    uint64_t seed;
} pending_node;

typedef struct tree_grower {
    forest_context context;
    const ranger_split_routines *routines;
    tree_builder *builder;
    ranger_sample *buffers[2];
    pending_node *stack;
    uint32_t *counts;
    uint32_t *columns; /* 0 to n_columns - 1, between draws */
    uint32_t *swaps;
    const tree_bins **features;
    uint32_t *class_ends;
    uint32_t *class_sizes;
    tree_word *class_weights;
    void *histograms;
    bin_stats *row_stats; /* these two are for sparse rows */
    uint8_t *codes;
    uint8_t *node_bins; /* for random thresholds */
    double gain_unit;   /* of the current node */
} tree_grower;

/* ---- A node's value. Each of these returns whether its rows' responses differ. ---- */

static bool binary_value(const ranger_node *node, tree_value *value) {
    int32_t n_ones = bin_stats_sum(node->total), size = bin_stats_weight(node->total);
    value->number = (double)n_ones / size;
    return n_ones > 0 && n_ones < size;
}

static bool multiclass_value(tree_grower *grower, ranger_node *node, ranger_sample *samples,
                             tree_value *value) {
    uint32_t c = 0, size = 0, label = samples[0].label;
    for (uint32_t i = 0; i < node->n_samples; i++) {
        uint32_t count = (uint32_t)bin_stats_weight(samples[i].stats);
        uint32_t changed = samples[i].label != label;
        label = samples[i].label;
        c += changed;
        size = (size & (changed - 1)) + count;
        grower->class_ends[c] = i + 1;
        grower->class_sizes[c] = size;
        samples[i].stats = bin_stats_of(count, (int32_t)c);
    }
    node->n_present = c + 1;
    for (size_t g = 0; g < node->n_present; g++)
        grower->class_weights[g] = (tree_word){.label = samples[grower->class_ends[g] - 1].label,
                                               .weight = (float)grower->class_sizes[g]};
    *value = tree_class_value(grower->builder, grower->class_weights, node->n_present);
    return node->n_present > 1;
}

/* Each node rounds its own deviations, so that deep nodes keep their precision. The absolute
 * values of n deviations add up to at most the root of n times their sum of squares. */
static bool regression_value(tree_grower *grower, ranger_node *node, ranger_sample *samples,
                             bool to_split, tree_value *value) {
    const double *y = grower->context.y;
    double size = bin_stats_weight(node->total), origin = y[samples[0].row], sum = 0, squares = 0;
    for (size_t i = 1; i < node->n_samples; i++) {
        double deviation = y[samples[i].row] - origin;
        double weighted = bin_stats_weight(samples[i].stats) * deviation;
        sum += weighted;
        squares += weighted * deviation;
    }
    double shift = sum / size, spread = squares * size - sum * sum;
    value->number = (origin + shift) * grower->context.unit;
    if (!to_split || !(spread > 0))
        return false;
    double scale = BIN_STATS_RANGE / sqrt(spread);
    grower->gain_unit = spread / (BIN_STATS_RANGE * BIN_STATS_RANGE);
    node->total = 0;
    for (size_t i = 0; i < node->n_samples; i++) {
        int32_t count = bin_stats_weight(samples[i].stats);
        int32_t rounded = (int32_t)((y[samples[i].row] - origin - shift) * scale * count);
        node->total += samples[i].stats = bin_stats_of((uint32_t)count, rounded);
    }
    return true;
}

/* Makes the node a leaf, and returns whether to seek a split for it. */
static bool set_node_value(tree_grower *grower, const pending_node *at, ranger_node *node) {
    const forest_context *context = &grower->context;
    ranger_sample *samples = grower->buffers[at->depth % 2] + at->first;
    tree_node_stats stats = {.size = (uint32_t)bin_stats_weight(at->total), .depth = at->depth};
    bool to_split =
        stats.size > context->settings->min_node_size && stats.depth < context->settings->max_depth;
    node->samples = samples;
    node->n_samples = at->n_samples;
    node->total = at->total;
    bool varies = context->n_classes > 2 ? multiclass_value(grower, node, samples, &stats.value)
                  : context->n_classes
                      ? binary_value(node, &stats.value)
                      : regression_value(grower, node, samples, to_split, &stats.value);
    tree_set_leaf(grower->builder, at->node, stats);
    return to_split && varies;
}

/* ---- Splitting ---- */

static void draw_features(tree_grower *grower, gt_random *random, ranger_node *node) {
    const tree_binned *binned = grower->context.binned;
    size_t mtry = grower->context.settings->mtry, n_columns = grower->context.n_columns;
    uint32_t *columns = grower->columns;
    size_t n_features = 0, n_bins = 0;
    for (size_t i = 0; i < mtry; i++) {
        size_t position = i + gt_random_below(random, n_columns - i);
        uint32_t column = columns[position];
        columns[position] = columns[i];
        grower->swaps[i] = (uint32_t)position;
        const tree_bins *bins = &binned->bins[binned->features.first[column]];
        grower->features[n_features] = bins;
        grower->features[n_features + 1] = bins + 1;
        n_features += bins->kind == TREE_MISSING_LAST ? 2 : 1;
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
                        ranger_sample *into, pending_node *left) {
    const ranger_sample *samples = node->samples;
    size_t n = node->n_samples, n_left = 0;
    uint64_t first_right = bin + 1, min_gap = UINT64_MAX;
    bin_stats total = 0;
    for (size_t i = 0; i < n; i++) {
        ranger_sample sample = samples[i];
        uint64_t gap = codes[sample.row] - first_right;
        uint64_t is_left = gap >> 63;
        into[n_left + ((n - 1 - i) & (is_left - 1))] = sample;
        n_left += is_left;
        total += sample.stats & -is_left;
        min_gap = gap < min_gap ? gap : min_gap;
    }
    left->n_samples = (uint32_t)n_left;
    left->total = total;
    return first_right + min_gap;
}

static bool has_missing(const ranger_node *node, const tree_bins *feature) {
    uint32_t missing = tree_missing_bin(feature);
    for (size_t i = 0; missing < TREE_MAX_BINS && i < node->n_samples; i++)
        if (feature->codes[node->samples[i].row] == missing)
            return true;
    return false;
}

/* Writes the two children, the right one first, if the node splits. */
static bool split_node(tree_grower *grower, pending_node at, ranger_node *node,
                       pending_node *children) {
    gt_random random = {at.seed};
    pending_node left = {.depth = at.depth + 1, .first = at.first, .seed = gt_random_next(&random)};
    pending_node right = {.depth = at.depth + 1, .seed = gt_random_next(&random)};
    draw_features(grower, &random, node);
    const ranger_settings *settings = grower->context.settings;
    ranger_random_scratch scratch = {grower->node_bins, grower->codes, settings->sampling.n_rows};
    ranger_split best = settings->random_thresholds
                            ? ranger_random_split(node, &random, scratch)
                            : grower->routines->search(node, grower->histograms);
    if (!best.feature)
        return false;
    const uint8_t *codes = tree_row_bins(best.feature, grower->codes, settings->sampling.n_rows);
    size_t next_bin =
        partition(node, codes, best.bin, grower->buffers[left.depth % 2] + at.first, &left);
    right.first = at.first + left.n_samples;
    right.n_samples = at.n_samples - left.n_samples;
    right.total = node->total - left.total;
    tree_split split = {
        .column = best.feature->column,
        .threshold = tree_bin_threshold(best.feature, best.bin,
                                        settings->random_thresholds ? best.bin + 1 : next_bin),
        .missing_right =
            tree_missing_right(best.feature->kind, has_missing(node, best.feature),
                               bin_stats_weight(left.total), bin_stats_weight(right.total)),
        .gain = best.gain > 0 ? best.gain * grower->gain_unit : 0,
    };
    left.node = tree_split_node(grower->builder, at.node, &split);
    right.node = left.node + 1;
    children[0] = right;
    children[1] = left;
    return true;
}

/* ---- Trees ---- */

static pending_node start_root(tree_grower *grower, size_t t) {
    const forest_context *context = &grower->context;
    const ranger_sampling *sampling = &context->settings->sampling;
    ranger_draw_bag(sampling, t, grower->counts, grower->buffers[1]);
    pending_node root = {.seed = ranger_root_seed(sampling, t)};
    for (size_t i = 0; i < sampling->n_rows; i++) {
        uint32_t row = context->row_order[i], count = grower->counts[row];
        uint32_t label = context->n_classes ? (uint32_t)context->y[row] : 0;
        bin_stats stats = bin_stats_of(count, (int32_t)(count * (label == 1)));
        grower->buffers[0][root.n_samples] = (ranger_sample){stats, row, label};
        root.n_samples += count > 0;
        root.total += stats;
    }
    return root;
}

static void grow_tree(tree_grower *grower, size_t t, decision_tree *grown) {
    ranger_node node = {.class_ends = grower->class_ends,
                        .class_sizes = grower->class_sizes,
                        .features = grower->features,
                        .row_stats = grower->row_stats,
                        .min_size = (int32_t)grower->context.settings->min_bucket};
    tree_begin(grower->builder);
    grower->stack[0] = start_root(grower, t);
    for (size_t height = 1; height > 0;) {
        pending_node *top = &grower->stack[--height];
        if (set_node_value(grower, top, &node) && split_node(grower, *top, &node, top))
            height += 2;
    }
    tree_finish(grower->builder, grown);
}

size_t ranger_grower_bytes(size_t n_rows) {
    return n_rows * (2 * sizeof(ranger_sample) + sizeof(pending_node) + sizeof(uint32_t) +
                     2 * (sizeof(tree_node) + sizeof(tree_node_stats) + sizeof(double)));
}

static tree_grower *new_grower(gridtune_call *call, const forest_context *context) {
    size_t n_rows = context->settings->sampling.n_rows, mtry = context->settings->mtry;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    tree_grower *grower = arena_allocate(&arena, 1, sizeof *grower);
    if (!grower)
        return NULL;
    *grower = (tree_grower){
        .context = *context, .routines = ISA_SELECT(ranger_split_finders), .gain_unit = 1};
    for (size_t i = 0; i < 2; i++)
        grower->buffers[i] = arena_allocate(&arena, n_rows + 1, sizeof(ranger_sample));
    grower->stack = arena_allocate(&arena, n_rows + 1, sizeof *grower->stack);
    grower->counts = arena_allocate(&arena, n_rows, sizeof *grower->counts);
    grower->columns = arena_allocate(&arena, context->n_columns, sizeof *grower->columns);
    grower->swaps = arena_allocate(&arena, mtry, sizeof *grower->swaps);
    grower->features = arena_allocate(&arena, 2 * mtry, sizeof *grower->features);
    grower->class_ends = arena_allocate(&arena, context->n_classes, sizeof *grower->class_ends);
    grower->class_sizes = arena_allocate(&arena, context->n_classes, sizeof *grower->class_sizes);
    grower->class_weights =
        arena_allocate(&arena, context->n_classes, sizeof *grower->class_weights);
    grower->histograms = arena_allocate(&arena, ranger_histogram_bytes(context->n_classes), 1);
    if (context->settings->random_thresholds)
        grower->node_bins = arena_allocate(&arena, n_rows, sizeof *grower->node_bins);
    if (context->sparse) {
        grower->row_stats = arena_allocate(&arena, n_rows, sizeof *grower->row_stats);
        grower->codes = arena_allocate(&arena, n_rows, sizeof *grower->codes);
    }
    if (arena.failed)
        return NULL;
    for (uint32_t column = 0; column < context->n_columns; column++)
        grower->columns[column] = column;
    grower->builder =
        tree_builder_new(call, n_rows, TREE_KEEP_STATS | (call->kept ? TREE_KEEP_GAINS : 0));
    return grower->builder ? grower : NULL;
}

/* ---- The forest ---- */

static void order_by_class(const gridtune_rows *rows, size_t n_classes, uint32_t *starts,
                           uint32_t *row_order) {
    for (size_t row = 0; row < rows->n_rows; row++)
        starts[(size_t)rows->y[row] + 1]++;
    for (size_t k = 0; k < n_classes; k++)
        starts[k + 1] += starts[k];
    for (uint32_t row = 0; row < rows->n_rows; row++)
        row_order[starts[(size_t)rows->y[row]]++] = row;
}

static bool prepare_context(gridtune_call *call, const gridtune_rows *rows,
                            forest_context *context) {
    context->binned = tree_binned_of(call, rows, UINT32_MAX, false);
    if (!context->binned)
        return false;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    uint32_t *row_order = arena_allocate(&arena, rows->n_rows, sizeof *row_order);
    uint32_t *starts = arena_allocate(&arena, context->n_classes + 1, sizeof *starts);
    double *y = arena_allocate(&arena, rows->n_rows, sizeof *y);
    if (arena.failed)
        return false;
    context->sparse = rows->starts != NULL;
    context->row_order = row_order;
    context->y = y;
    context->unit = context->n_classes ? 1 : tree_power_of_two_scale(rows->y, rows->n_rows);
    for (uint32_t row = 0; row < rows->n_rows; row++) {
        row_order[row] = row;
        y[row] = rows->y[row] / context->unit;
    }
    if (context->n_classes > 2)
        order_by_class(rows, context->n_classes, starts, row_order);
    return true;
}

typedef struct tree_batch {
    tree_grower **growers; /* one for each thread */
    decision_tree *trees;
    size_t first;
} tree_batch;

static void grow_in_batch(void *data, size_t item, size_t thread) {
    const tree_batch *job = data;
    grow_tree(job->growers[thread], job->first + item, &job->trees[job->first + item]);
}

bool ranger_grow(gridtune_call *call, ranger_model *model) {
    const ranger_settings *settings = &model->settings;
    if (2 * settings->mtry > RANGER_MAX_FEATURES)
        return call->fail(call, "mtry=%zu is too high; the most is %d", settings->mtry,
                          RANGER_MAX_FEATURES / 2);
    forest_context context = {.settings = settings,
                              .n_columns = call->layout->n_columns,
                              .n_classes = call->layout->n_classes};
    size_t tree_steps = STEPS_PER_DRAW * model->rows.n_rows * (settings->mtry + 2);
    size_t n_threads = tree_job_threads(call, tree_steps * settings->n_trees,
                                        ranger_grower_bytes(model->rows.n_rows));
    tree_batch job = {.growers =
                          call->allocate(call, GRIDTUNE_CALL, n_threads, sizeof(tree_grower *))};
    if (!job.growers)
        return false;
    if (!prepare_context(call, &model->rows, &context))
        return false;
    if (!forest_init(call, &model->forest, FOREST_AVERAGED, settings->n_trees))
        return false;
    for (size_t thread = 0; thread < n_threads; thread++) {
        job.growers[thread] = new_grower(call, &context);
        if (!job.growers[thread])
            return false;
    }
    job.trees = model->forest.trees;
    size_t batch_trees = n_threads * (STEPS_PER_BATCH / tree_steps + 4);
    for (; job.first < settings->n_trees; job.first += batch_trees) {
        size_t count = smaller(batch_trees, settings->n_trees - job.first);
        work_for(call, n_threads, count, grow_in_batch, &job);
        if (!forest_check_grown(call, &model->forest, job.first, job.first + count))
            return false;
        if (call->cancelled(call))
            return false;
    }
    return true;
}
