#include "gbm/grow/partition.h"

#include "gbm/grow/histogram.h"

enum {
    SUMMED_ROWS = 1 << 15, /* whose derivatives stay in the cache while all leaves read them */
    SCORED_ROWS = 1 << 17  /* the same for scores */
};

bool gbm_partition_init(gridtune_call *call, gbm_partition *partition, const gbm_sample *sample,
                        size_t n_rows, size_t n_shards, size_t max_leaves) {
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    partition->row_loops = ISA_SELECT(gbm_rows);
    partition->n_padded = round_up(n_rows, TREE_ROW_PADDING);
    partition->n_shards = n_shards;
    if (sample->bag.count + sample->others.count < n_rows)
        partition->row_leaves = arena_allocate(&arena, partition->n_padded, 1);
    partition->rows = arena_allocate(&arena, n_rows + GBM_PREFETCH_ROWS, sizeof *partition->rows);
    partition->scratch = arena_allocate(&arena, n_rows, sizeof *partition->scratch);
    partition->spans = arena_allocate(&arena, max_leaves * 2 * n_shards, sizeof *partition->spans);
    return !arena.failed;
}

size_t gbm_partition_count(const gbm_partition *partition, size_t leaf) {
    size_t count = 0;
    for (size_t shard = 0; shard < partition->n_shards; shard++)
        count += gbm_spans_of(partition, leaf)[shard].count;
    return count;
}

static gbm_span copy_shard(gbm_span all, size_t shard, size_t n_shards, uint32_t *rows) {
    size_t first = all.count * shard / n_shards, count = all.count * (shard + 1) / n_shards - first;
    return (gbm_span){memcpy(rows + first, all.rows + first, count * sizeof *rows), count};
}

void gbm_partition_start(const gbm_partition *partition, const gbm_sample *sample, size_t shard) {
    size_t n_shards = partition->n_shards;
    partition->spans[shard] = copy_shard(sample->bag, shard, n_shards, partition->rows);
    partition->spans[n_shards + shard] =
        copy_shard(sample->others, shard, n_shards, partition->rows + sample->bag.count);
    size_t first = gbm_shard_start(partition, shard);
    if (partition->row_leaves)
        memset(partition->row_leaves + first, 0, gbm_shard_start(partition, shard + 1) - first);
}

/* One sweep for each run of bins that go right. */
static void sweep_shard(const gbm_partition *partition, const gbm_row_split *split, size_t shard) {
    size_t first = gbm_shard_start(partition, shard),
           count = gbm_shard_start(partition, shard + 1) - first;
    const uint8_t *bins = split->goes_right, *end = bins + split->n_bins;
    for (const uint8_t *run = memchr(bins, 1, split->n_bins); run;) {
        const uint8_t *after = memchr(run, 0, (size_t)(end - run));
        partition->row_loops->move_rows(partition->row_leaves + first, split->codes + first, count,
                                        (uint8_t)split->left, (uint8_t)split->right,
                                        (uint8_t)(run - bins),
                                        (uint8_t)((after ? after : end) - bins - 1));
        run = after ? memchr(after, 1, (size_t)(end - after)) : NULL;
    }
}

void gbm_partition_split(const gbm_partition *partition, const gbm_row_split *split, size_t shard) {
    gbm_span *left = gbm_spans_of(partition, split->left),
             *right = gbm_spans_of(partition, split->right);
    size_t n_spans = partition->row_leaves ? partition->n_shards : 2 * partition->n_shards;
    if (partition->row_leaves)
        sweep_shard(partition, split, shard);
    for (size_t i = shard; i < n_spans; i += partition->n_shards) {
        uint32_t *moved = partition->scratch + (left[i].rows - partition->rows);
        size_t n_left = partition->row_loops->split_rows(left[i].rows, left[i].count, split->codes,
                                                         split->goes_right, moved);
        right[i] = (gbm_span){left[i].rows + n_left, left[i].count - n_left};
        left[i].count = n_left;
    }
}

/* Goes on adding a span's rows, up to row `limit`. Returns whether any remain. */
static bool sum_rows_below(gbm_span span, size_t limit, const gbm_derivatives *derivatives,
                           gbm_leaf_sums *sums) {
    gbm_leaf_sums own = *sums;
    for (; own.n_added < span.count && span.rows[own.n_added] < limit; own.n_added++) {
        own.gradient += derivatives->gradients[span.rows[own.n_added]];
        own.hessian += derivatives->hessians[span.rows[own.n_added]];
    }
    *sums = own;
    return own.n_added < span.count;
}

void gbm_partition_sum(const gbm_partition *partition, size_t first, size_t end,
                       const gbm_derivatives *derivatives, gbm_leaf_sums *sums) {
    memset(sums + first, 0, (end - first) * sizeof *sums);
    for (size_t shard = 0; shard < partition->n_shards; shard++) {
        size_t limit = gbm_shard_start(partition, shard);
        for (bool remain = true; remain;) {
            remain = false;
            limit += SUMMED_ROWS;
            for (size_t leaf = first; leaf < end; leaf++)
                remain |= sum_rows_below(gbm_spans_of(partition, leaf)[shard], limit, derivatives,
                                         &sums[leaf]);
        }
        for (size_t leaf = first; leaf < end; leaf++)
            sums[leaf].n_added = 0;
    }
}

/* Takes the rows up to row `limit` off the span. Returns whether any remain. */
static bool add_to_rows_below(gbm_span *span, size_t limit, float step, float *scores) {
    uint32_t *row = span->rows, *end = row + span->count;
    for (; row < end && *row < limit; row++)
        scores[*row] += step;
    *span = (gbm_span){row, (size_t)(end - row)};
    return row < end;
}

void gbm_partition_add(const gbm_partition *partition, size_t n_leaves, size_t shard,
                       const float *steps, float *scores) {
    if (partition->row_leaves) {
        size_t first = gbm_shard_start(partition, shard);
        partition->row_loops->update_scores(scores + first, partition->row_leaves + first,
                                            gbm_shard_start(partition, shard + 1) - first, steps);
        return;
    }
    size_t limit = gbm_shard_start(partition, shard);
    for (bool remain = true; remain;) {
        remain = false;
        limit += SCORED_ROWS;
        for (size_t leaf = 0; leaf < n_leaves; leaf++)
            for (size_t i = shard; i < 2 * partition->n_shards; i += partition->n_shards)
                remain |= add_to_rows_below(gbm_spans_of(partition, leaf) + i, limit, steps[leaf],
                                            scores);
    }
}
