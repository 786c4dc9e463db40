#include "gbm/grow/feature_groups.h"

#include "common/tree/bin_stats.h"

#include <unistd.h>

enum {
    DENSE_UNIT = 4,
    MAX_DENSE_FEATURES = 12,
    TALL_ROWS = 1 << 16,
    MAX_TALL_FEATURES = 32,
    TRANSPOSED_ROWS = 1024, /* at a time, so that they stay in the cache */
    CACHED_BINS = GBM_DUMMY_BINS + MAX_DENSE_FEATURES * TREE_MAX_BINS,
    /* A sparse group may grow to this, rather than list mostly padding. */
    MAX_GROUP_BINS = 16384,
    SPARSE_OVERHEAD = 12, /* for each row, in updates of a bin */
    UNORDERED_FROM = 3    /* levels; two have only one order */
};

static gbm_feature describe_feature(const tree_bins *bins, size_t n_rows) {
    uint32_t counts[TREE_MAX_BINS];
    memset(counts, 0, bins->n_bins * sizeof *counts);
    counts[bins->zero_bin] = (uint32_t)n_rows - bins->n_stored;
    for (size_t i = 0; i < bins->n_stored; i++)
        counts[bins->codes[i]]++;
    gbm_feature feature = {.bins = bins, .n_bins = bins->n_bins};
    for (uint32_t bin = 1; bin < bins->n_bins; bin++)
        if (counts[bin] > counts[feature.most_frequent_bin])
            feature.most_frequent_bin = bin;
    feature.n_listed = (uint32_t)n_rows - counts[feature.most_frequent_bin];
    return feature;
}

/* Lists the features that can split, the ordered ones first, and returns their number. */
static size_t choose_features(const tree_binned *binned, size_t n_rows, size_t min_rows,
                              gbm_feature *features) {
    size_t count = 0;
    for (int unordered = 0; unordered <= 1; unordered++)
        for (const tree_bins *bins = binned->bins; bins < binned->bins + binned->features.count;
             bins++)
            if ((bins->kind == TREE_UNORDERED) == unordered) {
                features[count] = describe_feature(bins, n_rows);
                count += features[count].n_listed >= min_rows;
            }
    return count;
}

/* Fills one group with as many of the features as fit, and assigns their bins. */
static gbm_feature_group place_features(gbm_feature *features, size_t count, size_t n_rows,
                                        size_t *n_listed) {
    gbm_feature_group group = {.features = features, .ordered_end = GBM_DUMMY_BINS};
    size_t end = GBM_DUMMY_BINS;
    for (*n_listed = 0; group.n_features < count; group.n_features++) {
        gbm_feature *feature = &features[group.n_features];
        bool ordered = feature->bins->kind != TREE_UNORDERED;
        size_t first = ordered ? end : larger(end, group.ordered_end);
        if (first + feature->n_bins >
            (*n_listed >= GBM_CHUNK * n_rows ? CACHED_BINS : MAX_GROUP_BINS))
            break;
        feature->first_bin = (uint32_t)first;
        end = first + feature->n_bins;
        *n_listed += feature->n_listed;
        if (ordered) {
            group.n_ordered++;
            group.ordered_end = round_up(end, GBM_BIN_PADDING);
        }
    }
    group.total_bins = round_up(end, GBM_BIN_PADDING) + GBM_BIN_PADDING;
    return group;
}

static gbm_feature_group space_features(gbm_feature *features, size_t count) {
    gbm_feature_group group = {
        .features = features, .n_features = count, .width = round_up(count, DENSE_UNIT)};
    for (size_t f = 0; f < count; f++) {
        features[f].first_bin = (uint32_t)(GBM_DUMMY_BINS + f * GBM_FEATURE_SPACING);
        group.n_ordered += features[f].bins->kind != TREE_UNORDERED;
    }
    group.ordered_end = GBM_DUMMY_BINS + group.n_ordered * GBM_FEATURE_SPACING;
    group.total_bins = GBM_DUMMY_BINS + group.width * GBM_FEATURE_SPACING;
    /* Missing the cache with a seventh of the bins costs less than a second pass. */
    long n_bytes = (long)(group.width * TREE_MAX_BINS * sizeof(bin_stats));
    group.is_cached = n_bytes - n_bytes / 7 <= sysconf(_SC_LEVEL1_DCACHE_SIZE);
    return group;
}

/* Rows of uneven length cost padding and a mispredicted branch, so a group is sparse only if
 * that saves much work. */
static gbm_feature_group plan_group(gbm_feature *features, size_t count, size_t n_rows) {
    size_t n_listed = 0;
    gbm_feature_group group = place_features(features, count, n_rows, &n_listed);
    if (n_listed + SPARSE_OVERHEAD * n_rows < group.n_features * n_rows)
        return group;
    if (n_rows >= TALL_ROWS)
        return space_features(features, smaller(count, MAX_TALL_FEATURES));
    group = place_features(features, smaller(count, MAX_DENSE_FEATURES), n_rows, &n_listed);
    group.width = round_up(group.n_features, DENSE_UNIT);
    return group;
}

static bool count_chunks(gridtune_call *call, gbm_feature_group *group, size_t n_rows) {
    uint32_t *lengths = group->starts + 1;
    for (size_t f = 0; f < group->n_features; f++) {
        const tree_bins bins = *group->features[f].bins;
        uint32_t most_frequent_bin = group->features[f].most_frequent_bin;
        for (size_t i = 0; i < bins.n_stored; i++)
            lengths[tree_stored_row(bins.rows, i)] += bins.codes[i] != most_frequent_bin;
    }
    for (size_t row = 0; row < n_rows; row++)
        if (__builtin_add_overflow(group->starts[row], (lengths[row] + GBM_CHUNK - 1) / GBM_CHUNK,
                                   &group->starts[row + 1]))
            return call->fail(call, "the data are too large for gbm; train on a sample");
    return true;
}

/* Padding cycles through the dummy bins, so that one update need not wait for another. */
static void fill_with_dummy_bins(uint16_t *row_bins, size_t count) {
    for (size_t i = 0; i < count; i++)
        row_bins[i] = (uint16_t)(i % GBM_DUMMY_BINS);
}

static void list_dense(const gbm_feature_group *group, size_t n_rows, uint8_t *buffer) {
    for (size_t f = 0, width = group->width; f < group->n_features; f++) {
        const uint8_t *codes = tree_row_bins(group->features[f].bins, buffer, n_rows);
        uint32_t first_bin = group->features[f].first_bin;
        uint16_t *row_bins = group->row_bins + f;
        for (size_t row = 0; row < n_rows; row++)
            row_bins[row * width] = (uint16_t)(first_bin + codes[row]);
    }
}

/* The features that pad the width get varied codes, so that one update need not wait for another.
 */
static bool list_codes(gridtune_call *call, gbm_feature_group *group, size_t n_rows) {
    size_t stride = gbm_code_stride(group->width);
    const uint8_t *columns[MAX_TALL_FEATURES];
    size_t n_features = group->n_features;
    uint8_t *row_codes = group->row_codes = call->allocate(call, GRIDTUNE_GROUP, n_rows, stride);
    uint8_t *buffers = call->allocate(call, GRIDTUNE_CALL, n_features, n_rows);
    if (!row_codes || !buffers)
        return false;
    for (size_t f = 0; f < n_features; f++)
        columns[f] = tree_row_bins(group->features[f].bins, buffers + f * n_rows, n_rows);
    for (size_t first = 0; first < n_rows; first += TRANSPOSED_ROWS) {
        size_t end = smaller(first + TRANSPOSED_ROWS, n_rows);
        for (size_t f = 0; f < n_features; f++)
            for (size_t row = first; row < end; row++)
                row_codes[row * stride + f] = columns[f][row];
        for (size_t f = n_features; f < group->width; f++)
            for (size_t row = first; row < end; row++)
                row_codes[row * stride + f] = (uint8_t)(row % GBM_DUMMY_BINS);
    }
    call->release(call, buffers);
    return true;
}

/* A feature that stores only some rows has the others in its most frequent bin. */
static void list_sparse(const gbm_feature_group *group, uint16_t *lengths) {
    for (const gbm_feature *feature = group->features;
         feature < group->features + group->n_features; feature++) {
        const tree_bins bins = *feature->bins;
        for (size_t i = 0; i < bins.n_stored; i++) {
            size_t row = tree_stored_row(bins.rows, i);
            if (bins.codes[i] != feature->most_frequent_bin)
                group->row_bins[(size_t)group->starts[row] * GBM_CHUNK + lengths[row]++] =
                    (uint16_t)(feature->first_bin + bins.codes[i]);
        }
    }
}

/* Returns the number of bins listed, or SIZE_MAX after a failure. */
static size_t list_row_bins(gridtune_call *call, gbm_feature_group *group, size_t n_rows) {
    size_t n_listed = n_rows * group->width;
    if (group->width && n_rows >= TALL_ROWS)
        return list_codes(call, group, n_rows) ? n_listed : SIZE_MAX;
    if (!group->width) {
        group->starts = call->allocate(call, GRIDTUNE_GROUP, n_rows + 1, sizeof *group->starts);
        if (!group->starts)
            return SIZE_MAX;
        if (!count_chunks(call, group, n_rows))
            return SIZE_MAX;
        n_listed = (size_t)group->starts[n_rows] * GBM_CHUNK;
    }
    group->row_bins = call->allocate(call, GRIDTUNE_GROUP, n_listed, sizeof *group->row_bins);
    void *buffer = call->allocate(call, GRIDTUNE_CALL, n_rows, sizeof(uint16_t));
    if (!group->row_bins || !buffer)
        return SIZE_MAX;
    fill_with_dummy_bins(group->row_bins, n_listed);
    if (group->width)
        list_dense(group, n_rows, buffer);
    else
        list_sparse(group, buffer);
    call->release(call, buffer);
    return n_listed;
}

const gbm_feature_groups *gbm_feature_groups_of(gridtune_call *call, const gridtune_rows *rows,
                                                size_t min_rows) {
    gbm_feature_groups *groups = call->memo(call, GRIDTUNE_GROUP, sizeof *groups);
    if (!groups || groups->items)
        return groups;
    const tree_binned *binned = tree_binned_of(call, rows, UNORDERED_FROM, true);
    if (!binned)
        return NULL;
    scope_arena arena = {call, GRIDTUNE_GROUP, false};
    gbm_feature *features = arena_allocate(&arena, binned->features.count, sizeof *features);
    groups->items = arena_allocate(&arena, binned->features.count, sizeof *groups->items);
    if (arena.failed)
        return NULL;
    size_t n_features = choose_features(binned, rows->n_rows, min_rows, features);
    for (size_t f = 0; f < n_features; groups->count++) {
        gbm_feature_group *group = &groups->items[groups->count];
        *group = plan_group(features + f, n_features - f, rows->n_rows);
        size_t n_listed = list_row_bins(call, group, rows->n_rows);
        if (n_listed == SIZE_MAX)
            return NULL;
        group->first_bin = groups->total_bins;
        groups->total_bins += group->total_bins;
        groups->bins_per_row += n_listed / larger(rows->n_rows, 1);
        f += group->n_features;
    }
    return groups;
}
