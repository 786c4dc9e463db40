#include "gbm/grow/grow.h"

#include "common/tree/sample.h"
#include "gbm/grow/grower.h"

#include <math.h>

enum {
    MIN_SHARD_ROWS = 1 << 14,
    GROUPS_PER_SHARD = 4 /* with this many, threads share the groups and not the rows */
};

/* A greater penalty in a histogram's units would overflow the gains. It dwarfs any weight. */
static const double MAX_SCALED_L2 = 0x1p32;

/* ---- Scratch space ---- */

size_t gbm_grower_bytes(size_t n_rows, size_t total_bins, size_t max_splits) {
    return 26 * n_rows + 2 * max_splits * total_bins * sizeof(bin_stats);
}

static void allocate_histogram(scope_arena *arena, const gbm_context *context,
                               gbm_histogram *histogram) {
    size_t total_bins = context->groups->total_bins;
    histogram->stats = arena_allocate(arena, total_bins, sizeof(bin_stats));
    histogram->counts = context->row_counts ? arena_allocate(arena, total_bins, sizeof(bin_stats))
                                            : histogram->stats;
}

static bool allocate_leaves(gbm_grower *grower) {
    const gbm_context *context = grower->context;
    size_t max_splits = context->settings.max_splits, n_shards = grower->partition.n_shards;
    scope_arena arena = {grower->call, GRIDTUNE_CALL, false};
    grower->leaves = arena_allocate(&arena, max_splits + 1, sizeof *grower->leaves);
    grower->gains = arena_allocate(&arena, max_splits + 1, sizeof *grower->gains);
    grower->sums = arena_allocate(&arena, max_splits + 1, sizeof *grower->sums);
    grower->steps = arena_allocate(&arena, max_splits + 1, sizeof *grower->steps);
    /* The last split's children need no histograms. */
    for (size_t i = 0; !arena.failed && i < max_splits; i++)
        allocate_histogram(&arena, context, &grower->leaves[i].histogram);
    for (size_t i = 1; i < n_shards && context->groups->count < GROUPS_PER_SHARD * n_shards; i++)
        allocate_histogram(&arena, context, &grower->shard_histograms[i]);
    return !arena.failed;
}

static bool allocate_scratch(gbm_grower *grower) {
    const gbm_context *context = grower->context;
    const gridtune_layout *layout = grower->call->layout;
    size_t n_padded = context->response.n_padded;
    scope_arena arena = {grower->call, GRIDTUNE_CALL, false};
    grower->derivatives.gradients = arena_allocate(&arena, n_padded, sizeof(float));
    grower->derivatives.hessians = arena_allocate(&arena, n_padded, sizeof(float));
    grower->derivatives.row_stats = arena_allocate(&arena, n_padded, sizeof(bin_stats));
    grower->codes = arena_allocate(&arena, n_padded, sizeof *grower->codes);
    grower->level_right = arena_allocate(&arena, tree_max_levels(layout) + 1, 1);
    grower->best_splits =
        arena_allocate(&arena, 2 * context->groups->count, sizeof *grower->best_splits);
    if (gbm_is_robust(context->settings.loss))
        grower->residuals = arena_allocate(&arena, context->settings.n_bag, sizeof(gbm_residual));
    if (context->settings.column_fraction < 1 && layout->n_columns > 1) {
        grower->columns = arena_allocate(&arena, layout->n_columns + 1, sizeof *grower->columns);
        grower->is_sampled = arena_allocate(&arena, layout->n_columns, sizeof *grower->is_sampled);
    }
    return !arena.failed;
}

gbm_grower *gbm_grower_new(gridtune_call *call, const gbm_context *context, size_t n_threads) {
    gbm_grower *grower = call->allocate(call, GRIDTUNE_CALL, 1, sizeof *grower);
    if (!grower)
        return NULL;
    *grower = (gbm_grower){.call = call, .n_threads = n_threads, .context = context};
    grower->histograms = ISA_SELECT(gbm_histograms);
    grower->searches = ISA_SELECT(gbm_searches);
    grower->row_loops = ISA_SELECT(gbm_rows);
    size_t n_rows = context->response.n_rows, max_leaves = context->settings.max_splits + 1;
    size_t n_shards =
        smaller(smaller(n_threads, GBM_MAX_SHARDS), larger(n_rows / MIN_SHARD_ROWS, 1));
    if (!gbm_partition_init(call, &grower->partition, &context->sample, n_rows, n_shards,
                            max_leaves))
        return NULL;
    if (!allocate_scratch(grower))
        return NULL;
    if (!allocate_leaves(grower))
        return NULL;
    grower->builder = tree_builder_new(call, max_leaves, call->kept ? TREE_KEEP_GAINS : 0);
    return grower->builder ? grower : NULL;
}

/* ---- The whole tree ---- */

static void differentiate_shard(void *data, size_t shard, size_t thread) {
    (void)thread;
    const gbm_grower *grower = data;
    grower->row_loops->compute_derivatives(
        &grower->context->response, grower->fitted, grower->label,
        gbm_shard_start(&grower->partition, shard), gbm_shard_start(&grower->partition, shard + 1),
        &grower->derivatives);
}

static void round_shard(void *data, size_t shard, size_t thread) {
    (void)thread;
    const gbm_grower *grower = data;
    grower->row_loops->round_derivatives(
        &grower->context->response, grower->context->settings.second_order,
        gbm_shard_start(&grower->partition, shard), gbm_shard_start(&grower->partition, shard + 1),
        &grower->derivatives);
}

static void set_derivatives(gbm_grower *grower) {
    const gbm_response *response = &grower->context->response;
    gbm_derivatives *derivatives = &grower->derivatives;
    gbm_for_each_shard(grower, response->n_rows, differentiate_shard);
    grower->gradient_size =
        grower->row_loops->absolute_sum(derivatives->gradients, response->n_padded);
    derivatives->scale = (float)(BIN_STATS_RANGE / grower->gradient_size);
    if (grower->context->settings.second_order)
        derivatives->weight_scale =
            (float)(BIN_STATS_RANGE /
                    grower->row_loops->absolute_sum(derivatives->hessians, response->n_padded));
    else
        derivatives->weight_scale =
            response->is_weighted ? (float)(BIN_STATS_RANGE / (double)response->n_rows) : 1;
    gbm_for_each_shard(grower, response->n_rows, round_shard);
}

static void start_shard(void *data, size_t shard, size_t thread) {
    (void)thread;
    gbm_grower *grower = data;
    gbm_partition_start(&grower->partition, &grower->context->sample, shard);
    gbm_span span = gbm_spans_of(&grower->partition, 0)[shard];
    bin_stats total = 0;
    for (size_t i = 0; i < span.count; i++)
        total += grower->derivatives.row_stats[span.rows[i]];
    grower->shard_totals[shard] = total;
}

static void sample_columns(const gbm_grower *grower, uint64_t seed) {
    size_t n_columns = grower->builder->layout->n_columns;
    size_t n_drawn =
        larger((size_t)(grower->context->settings.column_fraction * (double)n_columns + 0.5), 1);
    tree_sample_rows(grower->columns, n_drawn, n_columns, seed);
    memset(grower->is_sampled, 0, n_columns * sizeof *grower->is_sampled);
    for (size_t i = 0; i < n_drawn; i++)
        grower->is_sampled[grower->columns[i]] = true;
}

static void start_root(gbm_grower *grower) {
    const gbm_context *context = grower->context;
    uint64_t seed = gt_random_derive(context->seed, grower->label);
    if (grower->is_sampled)
        sample_columns(grower, seed);
    gbm_for_each_shard(grower, context->response.n_rows, start_shard);
    bin_stats total = 0;
    for (size_t shard = 0; shard < grower->partition.n_shards; shard++)
        total += grower->shard_totals[shard];
    tree_begin(grower->builder);
    grower->n_leaves = 1;
    gbm_leaf *root = grower->leaves;
    root->step_bounds = (gbm_bounds){-INFINITY, INFINITY};
    root->rules = (gbm_split_rules){
        .l2 = (float)fmin(context->settings.l2 * grower->derivatives.weight_scale, MAX_SCALED_L2),
        .is_sampled = grower->is_sampled,
        .directions = context->directions,
        .bounds = root->step_bounds,
        .random_thresholds = context->settings.random_thresholds,
        .seed = gt_random_derive(seed, 0),
    };
    gbm_start_leaf(grower, root, 0, total);
    gbm_find_splits(grower, root, NULL);
}

static size_t best_leaf(const gbm_grower *grower) {
    size_t best = 0;
    double highest = grower->gains[0];
    for (size_t i = 1; i < grower->n_leaves; i++) {
        best = grower->gains[i] > highest ? i : best;
        highest = grower->gains[i] > highest ? grower->gains[i] : highest;
    }
    return highest > 0 ? best : grower->n_leaves;
}

/* Threads share the leaves and not the rows, so that the order of adding is fixed. */
static void set_share_of_steps(void *data, size_t share, size_t thread) {
    (void)thread;
    const gbm_grower *grower = data;
    size_t n_leaves = grower->n_leaves, n_shares = grower->partition.n_shards;
    gbm_set_steps(grower, n_leaves * share / n_shares, n_leaves * (share + 1) / n_shares);
}

static void add_steps_in_shard(void *data, size_t shard, size_t thread) {
    (void)thread;
    const gbm_grower *grower = data;
    gbm_partition_add(&grower->partition, grower->n_leaves, shard, grower->steps, grower->scores);
}

/* Under second-order gain a histogram's weights are hessians, so the rows are counted. */
static uint32_t cover_of(const gbm_grower *grower, const gbm_leaf *leaf) {
    if (grower->context->settings.second_order)
        return leaf->histogram.n_rows;
    return (uint32_t)bin_stats_weight(leaf->histogram.total);
}

void gbm_grow(gbm_grower *grower, const float *fitted, size_t label, float *scores,
              decision_tree *grown) {
    const gbm_context *context = grower->context;
    grower->fitted = fitted;
    grower->label = label;
    grower->scores = scores;
    set_derivatives(grower);
    start_root(grower);
    while (grower->n_leaves <= context->settings.max_splits) {
        size_t best = best_leaf(grower);
        if (best == grower->n_leaves)
            break;
        gbm_split_leaf(grower, &grower->leaves[best]);
    }
    gbm_for_each_shard(grower, context->response.n_rows, set_share_of_steps);
    for (size_t i = 0; i < grower->n_leaves; i++)
        tree_set_leaf(grower->builder, grower->leaves[i].node,
                      (tree_node_stats){.value.number = grower->steps[i] * context->response.unit,
                                        .size = cover_of(grower, &grower->leaves[i])});
    gbm_for_each_shard(grower, context->response.n_rows, add_steps_in_shard);
    tree_finish(grower->builder, grown);
}

double gbm_gradient_size(const gbm_grower *grower) {
    return grower->gradient_size;
}

void gbm_grow_empty(gbm_grower *grower, decision_tree *grown) {
    tree_begin(grower->builder);
    tree_set_leaf(grower->builder, 0, (tree_node_stats){.value.number = 0});
    tree_finish(grower->builder, grown);
}
