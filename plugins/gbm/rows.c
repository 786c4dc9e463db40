#include "gbm/rows.h"

#include "common/tree/scan.h"

#include <math.h>

enum {
    SUM_LANES = 16 /* whatever the vectors' width, so that the order of adding is fixed */
};

typedef uint8_t bytes __attribute__((vector_size(ISA_VECTOR_BYTES)));

ALWAYS_INLINE floats load_floats(const float *from) {
    return (floats)load_ints(from);
}

ALWAYS_INLINE void store_floats(float *to, floats v) {
    memcpy(to, &v, sizeof v);
}

ALWAYS_INLINE floats pick_floats(ints mask, floats if_set, floats otherwise) {
    return (floats)pick(mask, (ints)if_set, (ints)otherwise);
}

/* e^x = 2^k e^r with |r| <= ln(2) / 2, by Taylor's series. x is held within 50 of 0, which keeps
 * the products of these clear of subnormal numbers. */
ALWAYS_INLINE floats exponentials(floats x) {
    const floats limit = to_floats(all_ints(50));
    const float rounder = 0x1.8p23F, ln2_head = 0x1.63p-1F, ln2_tail = -2.1219444e-4F;
    x = pick_floats(x > limit, limit, pick_floats(x < -limit, -limit, x));
    floats k = x * (float)M_LOG2E + rounder - rounder;
    floats r = x - k * ln2_head - k * ln2_tail;
    floats tail = 1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720)));
    floats series = 1 + r * (1 + r * (0.5F + r * tail));
    return series * (floats)((__builtin_convertvector(k, ints) + 127) << 23);
}

static void softmax(const float *scores, size_t n_classes, size_t n_padded, float *probabilities) {
    size_t size = n_classes * n_padded;
    for (size_t row = 0; row < n_padded; row += LANES) {
        floats top = load_floats(scores + row), total = {0};
        for (size_t i = row; i < size; i += n_padded)
            top = pick_floats(load_floats(scores + i) > top, load_floats(scores + i), top);
        for (size_t i = row; i < size; i += n_padded) {
            floats odds = exponentials(load_floats(scores + i) - top);
            store_floats(probabilities + i, odds);
            total += odds;
        }
        floats share = 1 / total;
        for (size_t i = row; i < size; i += n_padded)
            store_floats(probabilities + i, load_floats(probabilities + i) * share);
    }
}

/* Writes the slopes of LANES rows, and returns their gradients. */
ALWAYS_INLINE floats slopes_at(const gbm_response *response, const float *fitted, size_t row,
                               float label, const gbm_slopes *slopes) {
    floats y = load_floats(response->y + row), weights = load_floats(response->weights + row);
    floats p = load_floats(fitted + row);
    floats gradients = y - p, curvatures = weights;
    if (response->loss != GBM_GAUSSIAN) {
        floats q = pick_floats(p < 1, 1 - p, (floats){0});
        if (response->loss == GBM_BERNOULLI) {
            floats odds_against = exponentials(-p);
            p = 1 / (1 + odds_against);
            q = odds_against * p;
        }
        gradients = pick_floats(y == label, q, -p);
        curvatures *= p * q;
    }
    gradients *= weights;
    store_floats(slopes->gradients + row, gradients);
    store_floats(slopes->curvatures + row, curvatures);
    return gradients;
}

static void differentiate(const gbm_response *response, const float *fitted, size_t label,
                          gbm_slopes *slopes) {
    const gbm_response in = *response;
    const gbm_slopes out = *slopes;
    floats sizes[SUM_LANES / LANES] = {{0}};
    for (size_t row = 0; row < in.n_padded; row += SUM_LANES)
        for (size_t part = 0; part < SUM_LANES / LANES; part++) {
            floats gradients = slopes_at(&in, fitted, row + part * LANES, (float)label, &out);
            sizes[part] += (floats)((ints)gradients & INT32_MAX);
        }
    double total = 1e-25;
    for (size_t i = 0; i < SUM_LANES; i++)
        total += sizes[i / LANES][i % LANES];
    float scale = slopes->scale = (float)(TREE_CELL_RANGE / total);
    for (size_t row = 0; row < in.n_padded; row++)
        out.cells[row] = tree_cell_of(in.cell_weights[row], (int32_t)(out.gradients[row] * scale));
}

static void route(uint8_t *leaves, const uint8_t *codes, size_t n_padded, uint8_t from, uint8_t to,
                  uint8_t first, uint8_t last) {
    uint8_t span = (uint8_t)(last - first), change = (uint8_t)(from ^ to);
    for (size_t row = 0; row < n_padded; row += sizeof(bytes)) {
        bytes leaf = (bytes)load_ints(leaves + row), bin = (bytes)load_ints(codes + row);
        leaf ^= (bytes)((leaf == from) & (bin - first <= span)) & change;
        memcpy(leaves + row, &leaf, sizeof leaf);
    }
}

static void advance(float *restrict scores, const uint8_t *restrict leaves, size_t n_padded,
                    const float *restrict steps) {
    for (size_t row = 0; row < n_padded; row++)
        scores[row] += steps[leaves[row]];
}

const gbm_row_routines ISA_NAME(gbm_rows) = {
    .softmax = softmax,
    .differentiate = differentiate,
    .route = route,
    .advance = advance,
};
