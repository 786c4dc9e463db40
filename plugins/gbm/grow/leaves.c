/* Gives a leaf its rules and its step, and splits it in two. */
#include "base/random.h"
#include "gbm/grow/grower.h"

/* Under second-order gain a row counts toward a child's size in proportion to its hessian, which
 * saves a second histogram. */
void gbm_start_leaf(gbm_grower *grower, gbm_leaf *leaf, uint32_t node, bin_stats total) {
    const gbm_settings *settings = &grower->context->settings;
    size_t n_rows = gbm_partition_count(&grower->partition, gbm_leaf_number(grower, leaf));
    size_t size = settings->second_order ? (size_t)bin_stats_weight(total) : n_rows;
    leaf->node = node;
    leaf->histogram.n_rows = (uint32_t)n_rows;
    leaf->histogram.total = total;
    grower->gains[gbm_leaf_number(grower, leaf)] = 0;
    if (!gbm_may_split(grower, leaf))
        return;
    double prior_share = settings->level_smoothing / (double)n_rows;
    leaf->rules.size = (int32_t)size;
    leaf->rules.min_size = (int32_t)((settings->min_rows * size + n_rows - 1) / n_rows);
    leaf->rules.prior_weight = (float)(prior_share * bin_stats_weight(total));
    leaf->rules.prior_sum = (float)(prior_share * bin_stats_sum(total));
    leaf->rules.seed += (node + 1) * GT_RANDOM_STEP;
}

/* Leaves lie in the same order in every shard, so the rows before a leaf give it a place of its
 * own among the residuals. */
static void set_step(const gbm_grower *grower, size_t number) {
    const gbm_partition *partition = &grower->partition;
    gbm_leaf_rows rows = {.spans = gbm_spans_of(partition, number),
                          .n_spans = partition->n_shards,
                          .sums = grower->sums[number],
                          .scores = grower->scores,
                          .residuals = grower->residuals};
    for (size_t shard = 0; rows.residuals && shard < rows.n_spans; shard++)
        rows.residuals += rows.spans[shard].rows - gbm_spans_of(partition, 0)[shard].rows;
    float step = gbm_leaf_step(&grower->context->settings, &grower->context->response, &rows);
    grower->steps[number] = gbm_clamp(step, grower->leaves[number].step_bounds);
}

void gbm_set_steps(const gbm_grower *grower, size_t first, size_t end) {
    if (!grower->residuals)
        gbm_partition_sum(&grower->partition, first, end, &grower->derivatives, grower->sums);
    for (size_t number = first; number < end; number++)
        set_step(grower, number);
}

/* After a split on a monotone column, all below `lower` must stay under all below `higher`. The
 * bounds on the steps ensure that; those on the mean gradients tell the search of it. */
static void separate_leaves(gbm_grower *grower, gbm_leaf *lower, gbm_leaf *higher) {
    size_t below = gbm_leaf_number(grower, lower), above = gbm_leaf_number(grower, higher);
    gbm_set_steps(grower, below, below + 1);
    gbm_set_steps(grower, above, above + 1);
    lower->step_bounds.high = higher->step_bounds.low =
        (grower->steps[below] + grower->steps[above]) / 2;
    const gbm_split_rules *rules = &lower->rules;
    float low = gbm_clamp(gbm_mean_gradient(rules, lower->histogram.total), rules->bounds);
    float high = gbm_clamp(gbm_mean_gradient(rules, higher->histogram.total), rules->bounds);
    lower->rules.bounds.high = higher->rules.bounds.low = (low + high) / 2;
}

/* ---- Splitting a leaf, whose left child takes its place ---- */

/* A leaf's best split, along one feature. */
typedef struct leaf_split {
    const tree_bins *bins;
    const bin_stats *stats; /* the feature's */
    size_t bin;
    bin_stats total;
    const gbm_split_rules *rules;
} leaf_split;

static leaf_split best_split_of(const gbm_leaf *leaf) {
    const gbm_feature *feature = leaf->group->features;
    while (feature->first_bin + feature->n_bins <= leaf->group_bin)
        feature++;
    return (leaf_split){
        .bins = feature->bins,
        .stats = leaf->histogram.stats + leaf->group->first_bin + feature->first_bin,
        .bin = leaf->group_bin - feature->first_bin,
        .total = leaf->histogram.total,
        .rules = &leaf->rules,
    };
}

/* These two fill in the split, mark the bins that go right, and return the left side's total. */

static bin_stats split_by_threshold(gbm_grower *grower, const leaf_split *best, tree_split *split) {
    const tree_bins *bins = best->bins;
    bin_stats left = best->stats[best->bin];
    size_t next = best->bin + 1;
    while (best->stats[next] == left)
        next++;
    split->threshold = tree_bin_threshold(bins, best->bin, next);
    /* Rows outside the bag may lie between. They go by their bins, so no bin may be cut in two. */
    while (next - 1 > best->bin && bins->low[next - 1] >= split->threshold)
        next--;
    if (bins->high[next - 1] >= split->threshold)
        split->threshold = tree_bin_threshold(bins, next - 1, next);
    size_t missing = tree_missing_bin(bins), last = bins->n_bins - 1;
    bool had_missing = missing == 0 ? best->stats[0] != 0
                                    : missing == last && best->stats[last - 1] != best->total;
    split->missing_right = tree_missing_right(bins->kind, had_missing, bin_stats_weight(left),
                                              bin_stats_weight(best->total - left));
    uint8_t *goes_right = grower->row_split.goes_right;
    memset(goes_right, 0, next);
    memset(goes_right + next, 1, bins->n_bins - next);
    if (missing <= last)
        goes_right[missing] = split->missing_right;
    return left;
}

static bin_stats split_by_level(gbm_grower *grower, const leaf_split *best, tree_split *split) {
    const tree_bins *bins = best->bins;
    float highest_left = gbm_level_mean(best->rules, best->stats[best->bin]);
    uint8_t *right = grower->row_split.goes_right;
    bin_stats left = 0;
    for (size_t bin = 0; bin < bins->n_bins; bin++) {
        right[bin] =
            best->stats[bin] && gbm_level_mean(best->rules, best->stats[bin]) > highest_left;
        left += right[bin] ? 0 : best->stats[bin];
    }
    bool absent_right = bin_stats_weight(best->total - left) > bin_stats_weight(left);
    for (size_t bin = 0; bin < bins->n_bins; bin++)
        right[bin] = best->stats[bin] ? right[bin] : absent_right;
    for (size_t key = 0; key <= grower->builder->layout->n_levels[bins->column]; key++)
        grower->level_right[key] =
            bins->key_bins[key] < TREE_MAX_BINS ? right[bins->key_bins[key]] : absent_right;
    split->level_right = grower->level_right;
    return left;
}

static void split_shard(void *data, size_t shard, size_t thread) {
    (void)thread;
    const gbm_grower *grower = data;
    gbm_partition_split(&grower->partition, &grower->row_split, shard);
}

/* A gain in units that are the same for all the trees. */
static double unscaled_gain(const gbm_grower *grower, double gain) {
    double scale = grower->derivatives.scale;
    if (grower->context->settings.second_order)
        gain *= grower->derivatives.weight_scale;
    return gain / (scale * scale);
}

void gbm_split_leaf(gbm_grower *grower, gbm_leaf *parent) {
    const gbm_context *context = grower->context;
    leaf_split best = best_split_of(parent);
    tree_split split = {.column = best.bins->column,
                        .gain =
                            unscaled_gain(grower, grower->gains[gbm_leaf_number(grower, parent)])};
    bin_stats left = best.bins->kind == TREE_UNORDERED ? split_by_level(grower, &best, &split)
                                                       : split_by_threshold(grower, &best, &split);
    uint32_t node = tree_split_node(grower->builder, parent->node, &split);
    grower->row_split.codes = tree_row_bins(best.bins, grower->codes, context->response.n_padded);
    grower->row_split.n_bins = best.bins->n_bins;
    grower->row_split.left = gbm_leaf_number(grower, parent);
    grower->row_split.right = grower->n_leaves;
    bool sweeps = grower->partition.row_leaves;
    gbm_for_each_shard(grower, sweeps ? context->response.n_rows : parent->histogram.n_rows,
                       split_shard);
    gbm_leaf *right = &grower->leaves[grower->n_leaves++];
    right->rules = parent->rules;
    right->step_bounds = parent->step_bounds;
    gbm_start_leaf(grower, right, node + 1, best.total - left);
    gbm_start_leaf(grower, parent, node, left);
    int direction = context->directions ? context->directions[split.column] : 0;
    if (direction)
        separate_leaves(grower, direction > 0 ? parent : right, direction > 0 ? right : parent);
    if (grower->n_leaves <= context->settings.max_splits)
        gbm_find_child_splits(grower, parent, right);
}
