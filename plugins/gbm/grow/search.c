#include "gbm/grow/search.h"

#include "base/random.h"
#include "common/tree/scan.h"

/* What a search needs of the node. The two flags are constants wherever it is used, so that each
 * case gets loops of its own. */
typedef struct node_view {
    stats_vector total;
    vec_int size;
    const bin_stats *stats;
    const bin_stats *counts;
    gbm_split_rules rules;
    float own_mean;
    bool has_counts;
    bool is_bounded;
} node_view;

/* The splits of one feature that are tried, by their bins in the group. */
typedef struct bin_range {
    size_t first;
    size_t end;
} bin_range;

ALWAYS_INLINE vec clamp(vec values, gbm_bounds bounds) {
    return vec_select(values < bounds.low, vec_of(bounds.low),
                      vec_select(values > bounds.high, vec_of(bounds.high), values));
}

/* A side whose mean m is held at v by the bounds loses (W + l2) (m - v)^2 of its gain. A split
 * against `direction` gains nothing. */
ALWAYS_INLINE vec bounded_gains(const node_view *node, stats_vector left, vec gains,
                                int direction) {
    float l2 = node->rules.l2;
    vec left_weights = vec_from_int(left.weights) + l2;
    vec right_weights = vec_from_int(node->total.weights - left.weights) + l2;
    vec left_means = vec_from_int(left.sums) / left_weights;
    vec right_means = vec_from_int(node->total.sums - left.sums) / right_weights;
    vec left_values = clamp(left_means, node->rules.bounds);
    vec right_values = clamp(right_means, node->rules.bounds);
    vec left_excess = left_means - left_values, right_excess = right_means - right_values;
    float own_excess = node->own_mean - gbm_clamp(node->own_mean, node->rules.bounds);
    vec weights = left_weights + right_weights;
    gains -= weights * (left_weights * left_excess * left_excess +
                        right_weights * right_excess * right_excess -
                        (weights - l2) * own_excess * own_excess);
    vec_int agrees = direction > 0   ? left_values < right_values
                     : direction < 0 ? left_values > right_values
                                     : left_values != right_values;
    return vec_select(agrees & (gains > 0), gains, (vec){0});
}

ALWAYS_INLINE void try_splits(const node_view *node, stats_vector left, vec_int left_sizes,
                              vec_int is_tried, vec_int split_ids, int direction,
                              lane_bests *best) {
    vec gains = penalised_gains(left, node->total, node->rules.l2);
    if (node->is_bounded)
        gains = bounded_gains(node, left, gains, direction);
    vec_int allowed = both_sides_allowed(left_sizes, node->size, node->rules.min_size);
    keep_better_splits(best, gains, allowed & is_tried, split_ids);
}

/* With `is_padded`, the range is a whole number of vectors. */
ALWAYS_INLINE void search_thresholds(const node_view *node, bin_range range, bool is_padded,
                                     int direction, lane_bests *best) {
    vec_int split_ids = vec_lane_numbers() + (int32_t)range.first;
    for (size_t bin = range.first; bin < range.end; bin += LANES, split_ids += LANES) {
        stats_vector left = load_stats(node->stats + bin);
        vec_int left_sizes =
            node->has_counts ? load_stats(node->counts + bin).weights : left.weights;
        vec_int is_tried = vec_int_of(is_padded ? -1 : 0) | (split_ids < (int32_t)range.end);
        try_splits(node, left, left_sizes, is_tried, split_ids, direction, best);
    }
}

/* Integers that sort as the levels' means do. An empty level has nothing to add, and comes first.
 */
ALWAYS_INLINE vec_int level_sort_keys(const gbm_split_rules *rules, stats_vector levels) {
    vec_int bits = (vec_int)((vec_from_int(levels.sums) + rules->prior_sum) /
                             (vec_from_int(levels.weights) + rules->prior_weight));
    return vec_int_select(levels.weights > 0, bits ^ (bits >> 31 & INT32_MAX),
                          vec_int_of(INT32_MIN));
}

/* Comparing every level with every other costs less than sorting them. */
ALWAYS_INLINE void search_levels(const gbm_feature *feature, const node_view *node, bin_range range,
                                 lane_bests *best) {
    const bin_stats *levels = node->stats + feature->first_bin;
    const bin_stats *counts = node->counts + feature->first_bin;
    size_t n_levels = feature->n_bins;
    union {
        vec_int vectors[TREE_MAX_BINS / LANES];
        int32_t each[TREE_MAX_BINS];
    } sort_keys;
    for (size_t first = 0; first < n_levels; first += LANES)
        sort_keys.vectors[first / LANES] =
            level_sort_keys(&node->rules, load_stats(levels + first));
    for (size_t first = 0; first < n_levels; first += LANES) {
        vec_int own_key = sort_keys.vectors[first / LANES], left_sizes = {0};
        stats_vector left = {{0}, {0}};
        for (size_t level = 0; level < n_levels; level++) {
            vec_int other = vec_int_of(sort_keys.each[level]);
            add_stats_if_at_most(&left, broadcast_stats(levels + level), other, own_key);
            left_sizes = vec_int_add_if_at_most(left_sizes, broadcast_stats(counts + level).weights,
                                                other, own_key);
        }
        vec_int split_ids = vec_lane_numbers() + (int32_t)(feature->first_bin + first);
        try_splits(node, left, node->has_counts ? left_sizes : left.weights,
                   (split_ids >= (int32_t)range.first) & (split_ids < (int32_t)range.end),
                   split_ids, 0, best);
    }
}

/* The first of an ordered feature's bins that has at least `size` on its left. */
static size_t first_bin_with(const bin_stats *counts, bin_range range, int32_t size) {
    size_t first = range.first;
    for (size_t count = range.end - first; count > 1; count -= count / 2)
        first += bin_stats_weight(counts[first + count / 2 - 1]) < size ? count / 2 : 0;
    return first;
}

/* One of the thresholds that leave enough rows on each side, if there is any. */
static bin_range draw_threshold(const bin_stats *counts, bin_range range, int32_t size,
                                int32_t min_size, gt_random *random) {
    size_t first = first_bin_with(counts, range, min_size);
    size_t end = first_bin_with(counts, range, size - min_size + 1);
    size_t bin = first + gt_random_below(random, larger(end, first) - first);
    return (bin_range){bin, bin + 1};
}

/* One of the node's levels, to be the last that goes left. */
static bin_range draw_level(const bin_stats *counts, bin_range range, gt_random *random) {
    uint32_t present[TREE_MAX_BINS + 1] = {0};
    size_t n_present = 0;
    for (size_t bin = range.first; bin < range.end; bin++) {
        present[n_present] = (uint32_t)bin;
        n_present += counts[bin] != 0;
    }
    size_t bin = present[gt_random_below(random, n_present)];
    return (bin_range){bin, bin + 1};
}

ALWAYS_INLINE void search_feature(const gbm_feature *feature, const node_view *node,
                                  lane_bests *best) {
    const gbm_split_rules *rules = &node->rules;
    uint32_t column = feature->bins->column;
    if (rules->is_sampled && !rules->is_sampled[column])
        return;
    bool is_ordered = feature->bins->kind != TREE_UNORDERED;
    bin_range range = {feature->first_bin, feature->first_bin + feature->n_bins};
    if (rules->random_thresholds) {
        gt_random random = {gt_random_derive(rules->seed, column)};
        range = is_ordered
                    ? draw_threshold(node->counts, range, rules->size, rules->min_size, &random)
                    : draw_level(node->counts, range, &random);
    }
    if (is_ordered)
        search_thresholds(node, range, false, node->is_bounded ? rules->directions[column] : 0,
                          best);
    else
        search_levels(feature, node, range, best);
}

/* Unless they need rules of their own, the ordered features are searched in one sweep. */
ALWAYS_INLINE gbm_split search_group(const gbm_feature_group *group, const gbm_histogram *histogram,
                                     const gbm_split_rules *rules, bool has_counts,
                                     bool is_bounded) {
    const node_view node = {
        .stats = histogram->stats + group->first_bin,
        .counts = histogram->counts + group->first_bin,
        .total = broadcast_stats(&histogram->total),
        .size = vec_int_of(rules->size),
        .rules = *rules,
        .own_mean = gbm_mean_gradient(rules, histogram->total),
        .has_counts = has_counts,
        .is_bounded = is_bounded,
    };
    lane_bests best = no_splits();
    bool sweeps = !is_bounded && !rules->is_sampled && !rules->random_thresholds;
    if (sweeps)
        search_thresholds(&node, (bin_range){GBM_DUMMY_BINS, group->ordered_end}, true, 0, &best);
    for (size_t f = sweeps ? group->n_ordered : 0; f < group->n_features; f++)
        search_feature(&group->features[f], &node, &best);
    best_split found = reduce_lanes(best);
    return (gbm_split){found.gain, found.split_id};
}

static gbm_split search(const gbm_feature_group *group, const gbm_histogram *histogram,
                        const gbm_split_rules *rules) {
    if (rules->directions)
        return search_group(group, histogram, rules, true, true);
    if (histogram->stats != histogram->counts)
        return search_group(group, histogram, rules, true, false);
    if (rules->is_sampled || rules->random_thresholds)
        return search_group(group, histogram, rules, false, false);
    /* The usual case, with only the rules that apply, so that the tests of the others drop out. */
    const gbm_split_rules usual = {.size = rules->size,
                                   .min_size = rules->min_size,
                                   .l2 = rules->l2,
                                   .prior_weight = rules->prior_weight,
                                   .prior_sum = rules->prior_sum};
    return search_group(group, histogram, &usual, false, false);
}

const gbm_search_routines ISA_NAME(gbm_searches) = {.search = search};
