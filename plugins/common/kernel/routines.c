#include "common/kernel/routines.h"

#include "common/vector.h"

#include <string.h>

/* Packed rows lie in bands, column after column. One step of `measure` holds the sums of BLOCK_ROWS
 * rows against a band in registers. */
#define BAND_VECTORS 2
#define BAND ((size_t)BAND_VECTORS * LANES)
#define BLOCK_ROWS (ISA_VECTOR_BYTES == 64 ? 8 : 4)

/* Summing rows is bound by memory, which is quickest when many rows are read at once and
 * prefetched some cache lines ahead. */
#define SUMMED_ROWS 16
#define LINE (CACHE_LINE / sizeof(real))
#define PREFETCH_DISTANCE (12 * LINE)

vec SLEEF(tanh)(vec);

/* Lower exponents would lead to subnormal numbers, which are slow and too small to matter. */
#define MIN_EXPONENT BY_PRECISION(-60.0F, -600.0)

/* So many entries of each row are packed in turn, so that their part of a band stays in the cache.
 */
#define PACKED_ENTRIES 128

static void pack(const row_view *rows, size_t count, size_t n_columns, void *packed) {
    for (size_t first = 0; first < n_columns; first += PACKED_ENTRIES)
        for (size_t r = 0; r < count; r++) {
            row_view row = rows[r];
            real *lane = (real *)packed + r / BAND * BAND * n_columns + r % BAND;
            for (size_t e = first; e < smaller(first + PACKED_ENTRIES, row.count); e++)
                lane[row_column(row, e) * BAND] = (real)row.entries[e];
        }
}

static void narrow(const double *values, size_t width, void *out) {
    for (size_t j = 0; j < width; j++)
        ((real *)out)[j] = (real)values[j];
}

static void densify(row_view row, size_t n_columns, void *entries) {
    real *out = entries;
    if (!row.columns) {
        narrow(row.entries, row.count, entries);
        return;
    }
    memset(out, 0, n_columns * sizeof *out);
    for (size_t e = 0; e < row.count; e++)
        out[row.columns[e]] = (real)row.entries[e];
}

/* A dot product is not fused, which gives it libsvm's bits. A distance is summed from differences,
 * so that close rows lose no digits. */
ALWAYS_INLINE vec add_term(kernel_measure measure, vec a, vec b, vec sum) {
    if (measure == KERNEL_DOT)
        return sum + a * b;
    vec difference = a - b;
    return vec_fma(difference, difference, sum);
}

ALWAYS_INLINE void measure_block(kernel_measure measure, const real *rows, size_t count,
                                 size_t n_columns, const real *packed, size_t width,
                                 void *const *out) {
    for (size_t position = 0; position < width; position += BAND) {
        const vec *band = (const vec *)(packed + position * n_columns);
        vec sums[BLOCK_ROWS][BAND_VECTORS] = {0};
        for (size_t c = 0; c < n_columns; c++, band += BAND_VECTORS)
            for (size_t r = 0; r < count; r++)
                for (size_t v = 0; v < BAND_VECTORS; v++)
                    sums[r][v] =
                        add_term(measure, vec_of(rows[r * n_columns + c]), band[v], sums[r][v]);
        for (size_t r = 0; r < count; r++)
            for (size_t v = 0; v < BAND_VECTORS; v++)
                ((vec *)((real *)out[r] + position))[v] = sums[r][v];
    }
}

ALWAYS_INLINE void measure_rows(kernel_measure measure, const real *rows, size_t count,
                                size_t n_columns, const real *packed, size_t width,
                                void *const *out) {
    size_t r = 0;
    for (; r + BLOCK_ROWS <= count; r += BLOCK_ROWS)
        measure_block(measure, rows + r * n_columns, BLOCK_ROWS, n_columns, packed, width, out + r);
    for (; r + 3 <= count; r += 3)
        measure_block(measure, rows + r * n_columns, 3, n_columns, packed, width, out + r);
    for (; r < count; r++)
        measure_block(measure, rows + r * n_columns, 1, n_columns, packed, width, out + r);
}

static void measure_any(kernel_measure measure, const void *rows, size_t count, size_t n_columns,
                        const void *packed, size_t width, void *const *out) {
    if (measure == KERNEL_DOT)
        measure_rows(KERNEL_DOT, rows, count, n_columns, packed, width, out);
    else
        measure_rows(KERNEL_SQUARED_DISTANCE, rows, count, n_columns, packed, width, out);
}

ALWAYS_INLINE vec power(vec base, unsigned exponent) {
    vec product = vec_of(1);
    for (; exponent > 0; exponent /= 2, base *= base)
        if (exponent % 2)
            product *= base;
    return product;
}

/* 1 / n!, as far as matters for |r| <= ln(2) / 2. */
static const double EXP_SERIES[] = {1.0,
                                    1.0,
                                    1.0 / 2,
                                    1.0 / 6,
                                    1.0 / 24,
                                    1.0 / 120,
                                    1.0 / 720,
                                    1.0 / 5040,
                                    1.0 / 40320,
                                    1.0 / 362880,
                                    1.0 / 3628800,
                                    1.0 / 39916800,
                                    1.0 / 479001600,
                                    1.0 / 6227020800};
#define EXP_DEGREE BY_PRECISION(7, 13)
#define MANTISSA_BITS BY_PRECISION(23, 52)

/* e^x = 2^k e^r for x <= 0, to about a unit in the last place. With no special cases and no call,
 * it takes less than half the time of SLEEF's. */
ALWAYS_INLINE vec clamped_exp(vec x) {
    /* Adding `rounder` leaves k in the lowest bits, with the bias of an exponent. */
    const real rounder = BY_PRECISION(0x1.8p23F + 127, 0x1.8p52 + 1023);
    /* The head of ln(2) is so short that its product with k is exact. */
    const real ln2_head = BY_PRECISION(0x1.62e4p-1F, 0x1.62e42feep-1);
    const real ln2_tail = BY_PRECISION(0x1.7f7d1cp-20F, 0x1.a39ef35793c76p-33);
    x = vec_max(x, vec_of(MIN_EXPONENT));
    vec rounded = vec_fma(x, vec_of((real)M_LOG2E), vec_of(rounder));
    vec k = rounded - rounder;
    vec r = vec_fma(k, vec_of(-ln2_tail), vec_fma(k, vec_of(-ln2_head), x));
    vec series = vec_of((real)EXP_SERIES[EXP_DEGREE]);
#pragma GCC unroll 16
    for (int n = EXP_DEGREE - 1; n >= 0; n--)
        series = vec_fma(series, r, vec_of((real)EXP_SERIES[n]));
    vec_int biased = (vec_int)rounded & BY_PRECISION(0xff, 0x7ff);
    return series * (vec)(biased << MANTISSA_BITS);
}

static void apply(const kernel_function *kernel, const void *measures, size_t width, void *values) {
    const vec *in = measures;
    vec *out = values;
    const size_t count = width / LANES;
    const real gamma = (real)kernel->gamma;
    const real coef0 = (real)kernel->coef0;
    const unsigned degree = kernel->degree;
    switch (kernel->kind) {
    case KERNEL_POLYNOMIAL:
        for (size_t v = 0; v < count; v++)
            out[v] = power(gamma * in[v] + coef0, degree);
        break;
    case KERNEL_RADIAL:
        for (size_t v = 0; v < count; v++)
            out[v] = clamped_exp(-gamma * in[v]);
        break;
    case KERNEL_LAPLACE:
        for (size_t v = 0; v < count; v++)
            out[v] = clamped_exp(-gamma * vec_sqrt(in[v]));
        break;
    case KERNEL_SIGMOID:
        for (size_t v = 0; v < count; v++)
            out[v] = SLEEF(tanh)(gamma * in[v] + coef0);
        break;
    default:
        if (in != out)
            memcpy(out, in, width * sizeof(real));
    }
}

/* Adds entries `from` to `end` of some rows, and prefetches those `lead` further on in
 * `next_rows`. */
ALWAYS_INLINE void accumulate_part(const void *const *rows, const double *coefficients,
                                   size_t count, size_t from, size_t end,
                                   const void *const *next_rows, ptrdiff_t lead, double *sums) {
    const real *row[SUMMED_ROWS];
    const real *ahead[SUMMED_ROWS];
    wide coefficient[SUMMED_ROWS];
    for (size_t r = 0; r < count; r++) {
        row[r] = rows[r];
        ahead[r] = next_rows[r];
        coefficient[r] = coefficients[r] - (wide){0};
    }
    for (size_t j = from; j < end; j += LINE) {
        wide *stored = (wide *)(sums + j);
        wide sum[LINE / WIDE_LANES];
        for (size_t v = 0; v < LINE / WIDE_LANES; v++)
            sum[v] = stored[v];
        for (size_t r = 0; r < count; r++) {
            __builtin_prefetch(ahead[r] + ((ptrdiff_t)j + lead));
            for (size_t v = 0; v < LINE / WIDE_LANES; v++)
                sum[v] = wide_fma(coefficient[r], wide_from(row[r] + j + v * WIDE_LANES), sum[v]);
        }
        for (size_t v = 0; v < LINE / WIDE_LANES; v++)
            stored[v] = sum[v];
    }
}

/* Adds `count` of the `left` rows. Near their end it looks ahead into the next ones. */
ALWAYS_INLINE void accumulate_block(const void *const *rows, const double *coefficients,
                                    size_t count, size_t left, size_t from, size_t end,
                                    double *sums) {
    size_t turn = end - smaller(PREFETCH_DISTANCE, end - from);
    accumulate_part(rows, coefficients, count, from, turn, rows, PREFETCH_DISTANCE, sums);
    accumulate_part(rows, coefficients, count, turn, end, rows + smaller(count, left - count),
                    -(ptrdiff_t)(turn - from), sums);
}

static void accumulate(const void *const *rows, const double *coefficients, size_t count,
                       size_t from, size_t end, double *sums) {
    size_t r = 0;
    for (; r + SUMMED_ROWS <= count; r += SUMMED_ROWS)
        accumulate_block(rows + r, coefficients + r, SUMMED_ROWS, count - r, from, end, sums);
    for (; r + 4 <= count; r += 4)
        accumulate_block(rows + r, coefficients + r, 4, count - r, from, end, sums);
    for (; r < count; r++)
        accumulate_block(rows + r, coefficients + r, 1, count - r, from, end, sums);
}

static double combine(const void *values, const uint32_t *positions, const double *coefficients,
                      size_t count, double start) {
    wide sum = start - (wide){0};
    for (size_t t = 0; t < count; t++)
        sum = wide_fma(coefficients[t] - (wide){0},
                       (double)((const real *)values)[positions[t]] - (wide){0}, sum);
    return sum[0];
}

const kernel_routines REAL_NAME(kernel_routines) = {
    .costly_columns = ISA_VECTOR_BYTES,
    .pack = pack,
    .densify = densify,
    .measure = measure_any,
    .narrow = narrow,
    .apply = apply,
    .accumulate = accumulate,
    .combine = combine,
};
