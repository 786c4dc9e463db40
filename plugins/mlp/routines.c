#include "mlp/routines.h"

#include "common/vector.h"

/* The vectors in a row of a product's block, whose sums must all stay in registers. */
#define BLOCK_VECTORS (LANES == 16 ? 4 : 2)

typedef uint32_t vec_unsigned __attribute__((vector_size(ISA_VECTOR_BYTES)));

ALWAYS_INLINE void multiply_block(const mlp_product *product, size_t row, size_t column,
                                  size_t n_vectors) {
    const float *a = product->a + row * product->a_row_stride, *b = product->b + column;
    vec sums[MLP_BLOCK][BLOCK_VECTORS] = {0};
    for (size_t k = 0; k < product->k; k++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < MLP_BLOCK; i++) {
            vec factor = vec_of(a[i * product->a_row_stride]);
#pragma GCC unroll 4
            for (size_t j = 0; j < n_vectors; j++)
                sums[i][j] = vec_fma(factor, vec_load(b + j * LANES), sums[i][j]);
        }
        a += product->a_column_stride;
        b += product->b_stride;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < MLP_BLOCK; i++) {
        float *c = product->c + (row + i) * product->c_stride + column;
#pragma GCC unroll 4
        for (size_t j = 0; j < n_vectors; j++, c += LANES) {
            if (product->accumulate)
                sums[i][j] += vec_load(c);
            vec_store(c, sums[i][j]);
        }
    }
}

/* Computes the columns from `column` on, `n_vectors` at a time, and returns the first one left. */
ALWAYS_INLINE size_t multiply_columns(const mlp_product *product, size_t column, size_t n_vectors) {
    for (; column + (n_vectors - 1) * LANES < product->n; column += n_vectors * LANES)
        for (size_t row = 0; row < product->m; row += MLP_BLOCK)
            multiply_block(product, row, column, n_vectors);
    return column;
}

static void multiply(const mlp_product *given) {
    const mlp_product product = *given; /* a copy, which no store can alias */
    size_t column = multiply_columns(&product, 0, BLOCK_VECTORS);
    column = multiply_columns(&product, column, 2);
    multiply_columns(&product, column, 1);
}

#define LANE_INTERLEAVED(i, k) ((k) + (i) / 2 + (i) % 2 * LANES)

/* Interleaving the two halves of a square, once for each bit of a lane's number, transposes it. */
ALWAYS_INLINE void transpose_square(const float *from, float *to, size_t to_stride) {
    vec square[LANES], next[LANES];
#pragma GCC unroll 16
    for (size_t i = 0; i < LANES; i++)
        square[i] = vec_load(from + i * MLP_TILE);
#pragma GCC unroll 4
    for (size_t bit = 1; bit < LANES; bit *= 2) {
#pragma GCC unroll 8
        for (size_t i = 0; i < LANES / 2; i++) {
            next[2 * i] = SHUFFLE(square[i], square[i + LANES / 2], LANE_INTERLEAVED, 0);
            next[2 * i + 1] =
                SHUFFLE(square[i], square[i + LANES / 2], LANE_INTERLEAVED, LANES / 2);
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES; i++)
            square[i] = next[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < LANES; i++)
        vec_store(to + i * to_stride, square[i]);
}

static void transpose(const float *tile, size_t n_units, size_t n_rows, float *rows) {
    for (size_t unit = 0; unit < n_units; unit += LANES)
        for (size_t row = 0; row < n_rows; row += LANES)
            transpose_square(tile + unit * MLP_TILE + row, rows + row * n_units + unit, n_units);
}

/* e^x to five digits, as 2^whole times a Taylor series. Holding x within 30 of 0 keeps subnormal
 * numbers, which are slow, out of the gradients. */
ALWAYS_INLINE vec bounded_exp(vec x) {
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
    x = vec_min(vec_max(x, vec_of(-30)), vec_of(30));
    vec shifted = vec_fma(x, vec_of((float)M_LOG2E), vec_of(rounder));
    vec rest = vec_fma(shifted - rounder, vec_of((float)-M_LN2), x);
    vec series = vec_fma(rest, vec_of(1.0F / 120), vec_of(1.0F / 24));
    series = vec_fma(rest, series, vec_of(1.0F / 6));
    series = vec_fma(rest, series, vec_of(0.5F));
    series = vec_fma(rest, series, vec_of(1));
    series = vec_fma(rest, series, vec_of(1));
    return (vec)((vec_unsigned)series + ((vec_unsigned)shifted << 23));
}

/* An activation is its input times this gate. */
ALWAYS_INLINE vec gate_of(mlp_activation activation, vec x) {
    if (activation == MLP_RELU)
        return vec_select(x > 0, vec_of(1), vec_of(0));
    return 1 / (1 + bounded_exp(-x));
}

static void activate(mlp_activation activation, float *tile, size_t n_units, size_t n_rows) {
    for (size_t unit = 0; unit < n_units; unit++)
        for (size_t at = unit * MLP_TILE; at < unit * MLP_TILE + n_rows; at += LANES) {
            vec x = vec_load(tile + at);
            vec_store(tile + at, x * gate_of(activation, x));
        }
}

/* For the entries from `at` on: 0 if dropped, and otherwise what keeps the mean. The choice is a
 * hash of the entry's place, so it is the same for any width of vector. */
ALWAYS_INLINE vec dropout_factors(mlp_dropout dropout, size_t at) {
    vec_unsigned hash = (vec_unsigned)vec_lane_numbers() * 0x9e3779b1U;
    hash += dropout.seed + (uint32_t)at * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    vec_int is_kept = hash >= (uint32_t)(dropout.rate * 0x1p32F);
    return vec_select(is_kept, vec_of(1 / (1 - dropout.rate)), vec_of(0));
}

static void activate_in_training(mlp_activation activation, mlp_dropout dropout, float *tile,
                                 float *derivatives, size_t n_units, size_t n_rows) {
    for (size_t unit = 0; unit < n_units; unit++)
        for (size_t at = unit * MLP_TILE; at < unit * MLP_TILE + n_rows; at += LANES) {
            vec x = vec_load(tile + at), gate = gate_of(activation, x), output = x * gate;
            vec factors = dropout.rate > 0 ? dropout_factors(dropout, at) : vec_of(1);
            vec_store(tile + at, factors * output);
            vec_store(derivatives + at, factors * vec_fma(output, 1 - gate, gate));
        }
}

static void scale(float *tile, const float *factors, size_t n_units, size_t n_rows) {
    for (size_t unit = 0; unit < n_units; unit++)
        for (size_t at = unit * MLP_TILE; at < unit * MLP_TILE + n_rows; at += LANES)
            vec_store(tile + at, vec_load(tile + at) * vec_load(factors + at));
}

ALWAYS_INLINE void softmax_gradients(const float *outputs, vec y, vec weights, size_t n_classes,
                                     float *gradients) {
    vec top = vec_load(outputs), total = {0};
    for (size_t k = 1; k < n_classes; k++)
        top = vec_max(top, vec_load(outputs + k * MLP_TILE));
    for (size_t k = 0; k < n_classes; k++) {
        vec odds = bounded_exp(vec_load(outputs + k * MLP_TILE) - top);
        vec_store(gradients + k * MLP_TILE, odds);
        total += odds;
    }
    vec share = weights / total;
    for (size_t k = 0; k < n_classes; k++) {
        vec observed = vec_select(y == (float)k, weights, vec_of(0));
        vec_store(gradients + k * MLP_TILE, vec_load(gradients + k * MLP_TILE) * share - observed);
    }
}

static void loss_gradients(const float *outputs, const float *y, const float *weights,
                           size_t n_outputs, size_t n_rows, float *gradients) {
    for (size_t row = 0; row < n_rows; row += LANES) {
        vec response = vec_load(y + row), weight = vec_load(weights + row);
        if (n_outputs == 1)
            vec_store(gradients + row, (vec_load(outputs + row) - response) * weight);
        else
            softmax_gradients(outputs + row, response, weight, n_outputs, gradients + row);
    }
}

static void collect(float *sums, float *part, size_t count) {
    for (size_t at = 0; at < count; at += LANES) {
        vec_store(sums + at, vec_load(sums + at) + vec_load(part + at));
        vec_store(part + at, vec_of(0));
    }
}

/* The two tiny terms keep the moments of an unused weight from becoming subnormal. The second is
 * also the square of Adam's epsilon. */
static void update(const mlp_optimiser *given, mlp_step step, size_t first, size_t end) {
    const mlp_optimiser optimiser = *given;
    for (size_t at = first; at < end; at += LANES) {
        vec gradient = vec_load(optimiser.gradients + at) + 1e-20F;
        vec square = vec_fma(gradient, gradient, vec_of(1e-16F));
        vec mean = vec_load(optimiser.first_moments + at);
        vec mean_square = vec_load(optimiser.second_moments + at);
        mean = vec_fma(gradient - mean, vec_of((float)(1 - MLP_BETA1)), mean);
        mean_square = vec_fma(square - mean_square, vec_of((float)(1 - MLP_BETA2)), mean_square);
        vec weight = vec_load(optimiser.weights + at) * (1 - step.decay);
        weight = vec_fma(mean / vec_sqrt(mean_square), vec_of(-step.size), weight);
        vec average = vec_load(optimiser.averages + at);
        vec_store(optimiser.gradients + at, vec_of(0));
        vec_store(optimiser.first_moments + at, mean);
        vec_store(optimiser.second_moments + at, mean_square);
        vec_store(optimiser.weights + at, weight);
        vec_store(optimiser.averages + at,
                  vec_fma(weight - average, vec_of(step.averaging), average));
    }
}

const mlp_routines ISA_NAME(mlp_routines) = {
    .multiply = multiply,
    .transpose = transpose,
    .activate = activate,
    .activate_in_training = activate_in_training,
    .scale = scale,
    .loss_gradients = loss_gradients,
    .collect = collect,
    .update = update,
};
