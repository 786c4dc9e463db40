/* Builds the leaves' histograms, on as many threads as pay, and keeps each leaf's best split. */
#include "gbm/grow/grower.h"

enum {
    UPDATES_PER_BIN = 2 /* that pay for clearing and merging a shard's own histogram */
};

/* Makes the group's part of `histogram` the sum of the built leaf's rows in some shards. */
static void sum_shards(const gbm_grower *grower, const gbm_feature_group *group, size_t first,
                       size_t end, const gbm_histogram *histogram) {
    const gbm_span *spans =
        gbm_spans_of(&grower->partition, gbm_leaf_number(grower, grower->searched[0]));
    const bin_stats *row_counts = grower->context->row_counts;
    memset(histogram->stats + group->first_bin, 0, group->total_bins * sizeof(bin_stats));
    for (size_t i = first; i < end; i++)
        grower->histograms->add_rows(group, spans[i].rows, spans[i].count,
                                     grower->derivatives.row_stats, histogram->stats);
    if (!row_counts)
        return;
    memset(histogram->counts + group->first_bin, 0, group->total_bins * sizeof(bin_stats));
    for (size_t i = first; i < end; i++)
        grower->histograms->add_rows(group, spans[i].rows, spans[i].count, row_counts,
                                     histogram->counts);
}

static void sum_one_shard(void *data, size_t item, size_t thread) {
    (void)thread;
    const gbm_grower *grower = data;
    size_t n_shards = grower->partition.n_shards, shard = item % n_shards;
    sum_shards(grower, &grower->context->groups->items[item / n_shards], shard, shard + 1,
               shard ? &grower->shard_histograms[shard] : &grower->searched[0]->histogram);
}

static void build_histograms(const gbm_grower *grower, const gbm_feature_group *group) {
    const gbm_histogram_routines *routines = grower->histograms;
    const gbm_histogram *built = &grower->searched[0]->histogram;
    const gbm_leaf *sibling = grower->searched[1];
    size_t n_shards = grower->partition.n_shards, n_summed = grower->by_shard ? n_shards : 0;
    if (!grower->by_shard)
        sum_shards(grower, group, 0, n_shards, built);
    for (size_t shard = 1; shard < n_summed; shard++)
        routines->merge(group, built->stats, grower->shard_histograms[shard].stats);
    routines->finish(group, built->total, built->stats);
    if (sibling)
        routines->subtract(group, sibling->histogram.stats, built->stats);
    if (!grower->context->row_counts)
        return;
    for (size_t shard = 1; shard < n_summed; shard++)
        routines->merge(group, built->counts, grower->shard_histograms[shard].counts);
    routines->finish(group, built->n_rows, built->counts);
    if (sibling)
        routines->subtract(group, sibling->histogram.counts, built->counts);
}

static void find_splits_in_group(void *data, size_t item, size_t thread) {
    (void)thread;
    const gbm_grower *grower = data;
    const gbm_feature_group *group = &grower->context->groups->items[item];
    build_histograms(grower, group);
    for (size_t i = 0; i < 2; i++)
        if (gbm_may_split(grower, grower->searched[i]))
            grower->best_splits[2 * item + i] = grower->searches->search(
                group, &grower->searched[i]->histogram, &grower->searched[i]->rules);
}

static void keep_best_split(gbm_grower *grower, size_t side) {
    const gbm_feature_groups *groups = grower->context->groups;
    gbm_leaf *leaf = grower->searched[side];
    float gain = 0;
    for (size_t i = 0; i < groups->count; i++)
        if (grower->best_splits[2 * i + side].gain > gain) {
            gain = grower->best_splits[2 * i + side].gain;
            leaf->group_bin = grower->best_splits[2 * i + side].group_bin;
            leaf->group = &groups->items[i];
        }
    grower->gains[gbm_leaf_number(grower, leaf)] =
        gbm_net_gain(&leaf->rules, leaf->histogram.total, gain);
}

void gbm_find_splits(gbm_grower *grower, gbm_leaf *built, gbm_leaf *sibling) {
    const gbm_feature_groups *groups = grower->context->groups;
    size_t n_shards = grower->partition.n_shards;
    size_t n_updates = built->histogram.n_rows * groups->bins_per_row;
    grower->searched[0] = built;
    grower->searched[1] = sibling;
    grower->by_shard = grower->shard_histograms[1].stats &&
                       n_updates >= UPDATES_PER_BIN * n_shards * groups->total_bins;
    if (grower->by_shard)
        work_for(grower->call, grower->n_threads, groups->count * n_shards, sum_one_shard, grower);
    size_t steps = (n_updates + 3 * groups->total_bins) / 2;
    work_for(grower->call, tree_loop_threads(grower->n_threads, steps), groups->count,
             find_splits_in_group, grower);
    for (size_t side = 0; side < 2; side++)
        if (gbm_may_split(grower, grower->searched[side]))
            keep_best_split(grower, side);
}

void gbm_find_child_splits(gbm_grower *grower, gbm_leaf *left, gbm_leaf *right) {
    if (!gbm_may_split(grower, left) && !gbm_may_split(grower, right))
        return;
    if (right->histogram.n_rows <= left->histogram.n_rows) {
        gbm_find_splits(grower, right, left);
        return;
    }
    gbm_histogram parent = left->histogram;
    left->histogram.stats = right->histogram.stats;
    left->histogram.counts = right->histogram.counts;
    right->histogram.stats = parent.stats;
    right->histogram.counts = parent.counts;
    gbm_find_splits(grower, left, right);
}
