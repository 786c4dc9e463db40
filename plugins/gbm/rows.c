#include "gbm/rows.h"

#include "common/tree/sample.h"
#include "common/vector.h"

#include <math.h>

enum {
    SUM_LANES = 16, /* whatever the vectors' width, so that the order of adding is fixed */
    /* Rows that lie this far apart on average are each a cache miss, so they are prefetched. */
    FAR_APART = 12,
    PREFETCH_ROWS = 128
};

/* e^x = 2^k e^r with |r| <= ln(2) / 2, by Taylor's series. x is held within 50 of 0, which keeps
 * the products of these clear of subnormal numbers. */
ALWAYS_INLINE vec exponentials(vec x) {
    const vec limit = vec_of(50);
    const float rounder = 0x1.8p23F, ln2_head = 0x1.63p-1F, ln2_tail = -2.1219444e-4F;
    x = vec_select(x > limit, limit, vec_select(x < -limit, -limit, x));
    vec k = x * (float)M_LOG2E + rounder - rounder;
    vec r = x - k * ln2_head - k * ln2_tail;
    vec tail = 1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720)));
    vec series = 1 + r * (1 + r * (0.5F + r * tail));
    return series * (vec)((vec_to_int(k) + 127) << 23);
}

static void softmax(const float *scores, size_t n_classes, size_t n_padded, float *probabilities) {
    size_t size = n_classes * n_padded;
    for (size_t row = 0; row < n_padded; row += LANES) {
        vec top = vec_load(scores + row), total = {0};
        for (size_t i = row; i < size; i += n_padded)
            top = vec_select(vec_load(scores + i) > top, vec_load(scores + i), top);
        for (size_t i = row; i < size; i += n_padded) {
            vec odds = exponentials(vec_load(scores + i) - top);
            vec_store(probabilities + i, odds);
            total += odds;
        }
        vec share = 1 / total;
        for (size_t i = row; i < size; i += n_padded)
            vec_store(probabilities + i, vec_load(probabilities + i) * share);
    }
}

typedef struct loss_derivatives {
    vec gradients; /* negated */
    vec hessians;
} loss_derivatives;

ALWAYS_INLINE loss_derivatives class_derivatives(vec_int is_class, vec p, vec q) {
    return (loss_derivatives){vec_select(is_class, q, -p), p * q};
}

ALWAYS_INLINE loss_derivatives derivatives_of(const gbm_response *response, vec y, vec fitted,
                                              float label) {
    const vec zero = {0}, one = vec_of(1), shape = vec_of(response->shape);
    vec residuals = y - fitted;
    switch (response->loss) {
    case GBM_GAUSSIAN:
        return (loss_derivatives){residuals, one};
    case GBM_HUBER:
        return (loss_derivatives){
            vec_select(residuals > shape, shape, vec_select(residuals < -shape, -shape, residuals)),
            one};
    case GBM_LAPLACE:
    case GBM_QUANTILE:
        return (loss_derivatives){
            vec_select(residuals > 0, shape, vec_select(residuals < 0, shape - 1, zero)), one};
    case GBM_BERNOULLI: {
        vec odds_against = exponentials(-fitted), p = 1 / (1 + odds_against);
        return class_derivatives(y == label, p, odds_against * p);
    }
    case GBM_MULTINOMIAL:
        return class_derivatives(y == label, fitted, vec_select(fitted < 1, 1 - fitted, zero));
    default: {
        vec observed = y * exponentials((1 - shape) * fitted);
        vec expected = exponentials((2 - shape) * fitted);
        return (loss_derivatives){observed - expected,
                                  (shape - 1) * observed + (2 - shape) * expected};
    }
    }
}

static void compute_derivatives(const gbm_response *response, const float *fitted, size_t label,
                                size_t first, size_t end, const gbm_derivatives *derivatives) {
    const gbm_response in = *response;
    const gbm_derivatives out = *derivatives;
    for (size_t row = first; row < end; row += LANES) {
        loss_derivatives of_rows =
            derivatives_of(&in, vec_load(in.y + row), vec_load(fitted + row), (float)label);
        if (in.is_weighted || row + LANES > in.n_rows) {
            of_rows.gradients *= vec_load(in.weights + row);
            of_rows.hessians *= vec_load(in.weights + row);
        }
        vec_store(out.gradients + row, of_rows.gradients);
        vec_store(out.hessians + row, of_rows.hessians);
    }
}

static double absolute_sum(const float *values, size_t n_padded) {
    vec sizes[SUM_LANES / LANES] = {{0}};
    for (size_t row = 0; row < n_padded; row += SUM_LANES)
        for (size_t part = 0; part < SUM_LANES / LANES; part++)
            sizes[part] += (vec)(vec_int_load(values + row + part * LANES) & INT32_MAX);
    double total = 1e-25;
    for (size_t i = 0; i < SUM_LANES; i++)
        total += sizes[i / LANES][i % LANES];
    return total;
}

static void round_derivatives(const gbm_response *response, bool second_order, size_t first,
                              size_t end, const gbm_derivatives *derivatives) {
    const gbm_derivatives own = *derivatives;
    const uint32_t *integer_weights = response->integer_weights;
    if (second_order)
        for (size_t row = first; row < end; row++)
            own.row_stats[row] =
                bin_stats_of((uint32_t)(int32_t)(own.hessians[row] * own.weight_scale) + 1,
                             (int32_t)(own.gradients[row] * own.scale));
    else if (response->is_weighted)
        for (size_t row = first; row < end; row++)
            own.row_stats[row] =
                bin_stats_of(integer_weights[row], (int32_t)(own.gradients[row] * own.scale));
    else
        for (size_t row = first; row < end; row++)
            own.row_stats[row] = bin_stats_of(1, (int32_t)(own.gradients[row] * own.scale));
}

static void sample(uint32_t *drawn, uint32_t *others, size_t n_drawn, size_t n_rows,
                   uint64_t seed) {
    if (others)
        tree_divide_rows(drawn, others, n_drawn, n_rows, seed);
    else
        tree_sample_rows(drawn, n_drawn, n_rows, seed);
}

/* A list of rows while it is split. Those on the right wait in `moved`. */
typedef struct row_list {
    uint32_t *rows;
    uint32_t *moved;
    const uint8_t *codes;
    const uint8_t *goes_right;
} row_list;

/* These two write rows from i on to both sides, which saves branches, and return how many of them
 * belong on the right. */

ALWAYS_INLINE size_t place_row(row_list list, size_t i, size_t n_right) {
    uint32_t row = list.rows[i];
    list.rows[i - n_right] = list.moved[n_right] = row;
    return list.goes_right[list.codes[row]];
}

ALWAYS_INLINE size_t place_four_rows(row_list list, size_t i, size_t n_right) {
#ifdef __AVX2__
    /* For each set of lanes, as bits, the order that brings them to the front. */
    static const int32_t orders[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    size_t right = 0;
    for (size_t j = 4; j-- > 0;)
        right = 2 * right + list.goes_right[list.codes[list.rows[i + j]]];
    __m128 four = _mm_loadu_ps((const float *)(list.rows + i));
    _mm_storeu_ps((float *)(list.rows + i - n_right),
                  _mm_permutevar_ps(four, _mm_loadu_si128((const void *)orders[right ^ 15])));
    _mm_storeu_ps((float *)(list.moved + n_right),
                  _mm_permutevar_ps(four, _mm_loadu_si128((const void *)orders[right])));
    return (size_t)__builtin_popcountl(right);
#else
    size_t count = 0;
    for (size_t j = 0; j < 4; j++)
        count += place_row(list, i + j, n_right + count);
    return count;
#endif
}

static size_t split_rows(uint32_t *rows, size_t count, const uint8_t *codes,
                         const uint8_t *goes_right, uint32_t *scratch) {
    const row_list list = {rows, scratch, codes, goes_right};
    bool is_sparse = count > PREFETCH_ROWS && rows[count - 1] - rows[0] > FAR_APART * count;
    size_t i = 0, n_right = 0;
    for (; is_sparse && i + PREFETCH_ROWS + 4 <= count; i += 4) {
        for (size_t j = 0; j < 4; j++)
            __builtin_prefetch(codes + rows[i + PREFETCH_ROWS + j]);
        n_right += place_four_rows(list, i, n_right);
    }
#pragma GCC unroll 2
    for (; i + 4 <= count; i += 4)
        n_right += place_four_rows(list, i, n_right);
    for (; i < count; i++)
        n_right += place_row(list, i, n_right);
    memcpy(rows + count - n_right, scratch, n_right * sizeof *scratch);
    return count - n_right;
}

static void move_rows(uint8_t *leaves, const uint8_t *codes, size_t count, uint8_t from, uint8_t to,
                      uint8_t first, uint8_t last) {
    uint8_t span = (uint8_t)(last - first), change = (uint8_t)(from ^ to);
    for (size_t row = 0; row < count; row += sizeof(vec_bytes)) {
        vec_bytes leaf = (vec_bytes)vec_int_load(leaves + row),
                  bin = (vec_bytes)vec_int_load(codes + row);
        leaf ^= (vec_bytes)((leaf == from) & (bin - first <= span)) & change;
        memcpy(leaves + row, &leaf, sizeof leaf);
    }
}

static void update_scores(float *restrict scores, const uint8_t *restrict leaves, size_t count,
                          const float *restrict steps) {
    for (size_t row = 0; row < count; row++)
        scores[row] += steps[leaves[row]];
}

const gbm_row_routines ISA_NAME(gbm_rows) = {
    .softmax = softmax,
    .compute_derivatives = compute_derivatives,
    .absolute_sum = absolute_sum,
    .round_derivatives = round_derivatives,
    .sample = sample,
    .split_rows = split_rows,
    .move_rows = move_rows,
    .update_scores = update_scores,
};
