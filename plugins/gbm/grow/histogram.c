#include "gbm/grow/histogram.h"

#include "common/vector.h"

#include <endian.h>

enum {
    /* A group that is not `is_cached` takes two passes over a block of rows, whose codes the second
     * finds in the next level of the cache. */
    BLOCK_ROWS = 2048,
    CACHED_PREFETCH_ROWS = 8
};

/* Loads are what limits these loops, so four bins or codes are read at once. */
ALWAYS_INLINE void add_to_bins(const uint16_t *bins, size_t count, bin_stats of_row,
                               bin_stats *restrict stats) {
#pragma GCC unroll 3
    for (size_t k = 0; k < count; k += 4) {
        uint64_t four;
        memcpy(&four, bins + k, sizeof four);
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++)
            stats[four >> 16 * j & UINT16_MAX] += of_row;
    }
}

static void add_sparse_rows(const gbm_feature_group *group, const uint32_t *rows, size_t n_rows,
                            const bin_stats *row_stats, bin_stats *restrict stats) {
    const uint32_t *starts = group->starts;
    const uint16_t *row_bins = group->row_bins;
    for (size_t i = 0; i < n_rows; i++) {
        size_t row = rows[i];
        bin_stats of_row = row_stats[row];
        const uint16_t *end = row_bins + (size_t)starts[row + 1] * GBM_CHUNK;
        for (const uint16_t *at = row_bins + (size_t)starts[row] * GBM_CHUNK; at < end;
             at += GBM_CHUNK)
            add_to_bins(at, GBM_CHUNK, of_row, stats);
    }
}

/* Prefetches each row, since a small node's rows lie far apart. */
ALWAYS_INLINE void add_dense_rows(const gbm_feature_group *group, const uint32_t *rows,
                                  size_t n_rows, const bin_stats *row_stats,
                                  bin_stats *restrict stats, size_t width) {
    const uint16_t *row_bins = group->row_bins;
    for (size_t i = 0; i < n_rows; i++) {
        __builtin_prefetch(row_bins + rows[i + GBM_PREFETCH_ROWS] * width);
        add_to_bins(row_bins + rows[i] * width, width, row_stats[rows[i]], stats);
    }
}

/* Adds `count` features from `first`, and prefetches the row that lies `lead` further on. */
ALWAYS_INLINE void add_codes(const gbm_feature_group *group, const uint32_t *rows, size_t n_rows,
                             const bin_stats *row_stats, bin_stats *restrict stats, size_t width,
                             size_t first, size_t count, size_t lead) {
    const uint8_t *row_codes = group->row_codes + first;
    size_t stride = gbm_code_stride(width);
    stats += GBM_DUMMY_BINS + first * GBM_FEATURE_SPACING;
    for (size_t i = 0; i < n_rows; i++) {
        __builtin_prefetch(row_codes + rows[i + lead] * stride);
        __builtin_prefetch(row_stats + rows[i + lead]);
        const uint8_t *codes = row_codes + rows[i] * stride;
        bin_stats of_row = row_stats[rows[i]];
#pragma GCC unroll 8
        for (size_t k = 0; k < count; k += 4) {
            uint32_t four;
            memcpy(&four, codes + k, sizeof four);
            four = le32toh(four);
#pragma GCC unroll 4
            for (size_t j = 0; j < 4; j++)
                (stats + (k + j) * GBM_FEATURE_SPACING)[four >> 8 * j & UINT8_MAX] += of_row;
        }
    }
}

ALWAYS_INLINE void add_coded_rows(const gbm_feature_group *group, const uint32_t *rows,
                                  size_t n_rows, const bin_stats *row_stats,
                                  bin_stats *restrict stats, size_t width) {
    if (width <= GBM_CACHED_FEATURES || group->is_cached) {
        add_codes(group, rows, n_rows, row_stats, stats, width, 0, width, GBM_PREFETCH_ROWS);
        return;
    }
    size_t n_early = round_up(width / 2, 4);
    for (size_t first = 0; first < n_rows; first += BLOCK_ROWS) {
        size_t count = smaller(BLOCK_ROWS, n_rows - first);
        add_codes(group, rows + first, count, row_stats, stats, width, 0, n_early,
                  GBM_PREFETCH_ROWS);
        add_codes(group, rows + first, count, row_stats, stats, width, n_early, width - n_early,
                  CACHED_PREFETCH_ROWS);
    }
}

/* Each width gets a loop of its own, fully unrolled. */
static void add_rows(const gbm_feature_group *group, const uint32_t *rows, size_t n_rows,
                     const bin_stats *row_stats, bin_stats *stats) {
    stats += group->first_bin;
    if (group->row_codes) {
#pragma GCC unroll 8
        for (size_t width = 4; width <= 32; width += 4)
            if (group->width == width)
                add_coded_rows(group, rows, n_rows, row_stats, stats, width);
    } else if (group->width == 4)
        add_dense_rows(group, rows, n_rows, row_stats, stats, 4);
    else if (group->width == 8)
        add_dense_rows(group, rows, n_rows, row_stats, stats, 8);
    else if (group->width == 12)
        add_dense_rows(group, rows, n_rows, row_stats, stats, 12);
    else
        add_sparse_rows(group, rows, n_rows, row_stats, stats);
}

static void merge(const gbm_feature_group *group, bin_stats *restrict whole,
                  const bin_stats *part) {
    size_t end = group->first_bin + group->total_bins;
    for (size_t bin = group->first_bin + GBM_DUMMY_BINS; bin < end; bin++)
        whole[bin] += part[bin];
}

static void restore_most_frequent_bin(const gbm_feature *feature, bin_stats total,
                                      bin_stats *bins) {
    for (size_t bin = 0; bin < feature->n_bins; bin++)
        total -= bins[bin];
    bins[feature->most_frequent_bin] = total;
}

/* Makes the bins cumulative. One prefix sum runs over all the ordered features: each but the
 * first starts by subtracting the node's total, which is where the one before it ended. */
static void accumulate(const gbm_feature_group *group, bin_stats total, bin_stats *stats) {
    for (size_t f = 1; f < group->n_ordered; f++) {
        bin_stats *first = &stats[group->features[f].first_bin];
        *first = bin_stats_of((uint32_t)*first - (uint32_t)total,
                              bin_stats_sum(*first - (total >> 32 << 32)));
    }
    vec_int carry = {0};
    for (size_t bin = GBM_DUMMY_BINS, end = group->ordered_end; bin < end; bin += LANES / 2) {
        vec_int sums = vec_int_running_sums(vec_int_load(stats + bin), 2, &carry);
        memcpy(stats + bin, &sums, sizeof sums);
    }
}

static void finish(const gbm_feature_group *group, bin_stats total, bin_stats *stats) {
    stats += group->first_bin;
    for (size_t f = 0; !group->width && f < group->n_features; f++)
        restore_most_frequent_bin(&group->features[f], total, stats + group->features[f].first_bin);
    accumulate(group, total, stats);
}

static void subtract(const gbm_feature_group *group, bin_stats *whole, const bin_stats *part) {
    size_t end = group->first_bin + group->total_bins;
    for (size_t bin = group->first_bin + GBM_DUMMY_BINS; bin < end; bin++)
        whole[bin] -= part[bin];
}

const gbm_histogram_routines ISA_NAME(gbm_histograms) = {
    .add_rows = add_rows,
    .merge = merge,
    .finish = finish,
    .subtract = subtract,
};
