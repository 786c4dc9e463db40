#include "ksvm/cholesky.h"

#include "common/vector.h"

#include <string.h>

#define PADDING 8

static size_t padded(size_t count) {
    return round_up(count, PADDING);
}

static double *row_of(const cholesky_factor *f, size_t i) {
    return f->r + i * f->stride;
}

/* These two work on whole vectors. */

ALWAYS_INLINE void add_multiple(double *to, double multiple, const double *row, size_t count) {
    for (size_t v = 0; v * LANES < count; v++)
        ((vec *)to)[v] = vec_fma(vec_of(multiple), ((const vec *)row)[v], ((vec *)to)[v]);
}

ALWAYS_INLINE double dot(const double *a, const double *b, size_t count) {
    vec sums[2] = {0};
    size_t v = (count + LANES - 1) / LANES;
    for (; v >= 2; v -= 2) {
        sums[0] = vec_fma(((const vec *)a)[v - 1], ((const vec *)b)[v - 1], sums[0]);
        sums[1] = vec_fma(((const vec *)a)[v - 2], ((const vec *)b)[v - 2], sums[1]);
    }
    if (v > 0)
        sums[0] = vec_fma(((const vec *)a)[v - 1], ((const vec *)b)[v - 1], sums[0]);
    return wide_sum(sums[0] + sums[1]);
}

/* The two solves take PADDING rows at a time, so that a vector's entries are loaded and stored once
 * for all of them. */

/* Solves R'x = b in place. */
static void solve_forward(const cholesky_factor *f, double *x) {
    for (size_t first = 0; first < f->count; first += PADDING) {
        size_t end = smaller(first + PADDING, f->count);
        for (size_t i = first; i < end; i++) {
            double sum = x[i];
            for (size_t j = first; j < i; j++)
                sum -= x[j] * row_of(f, j)[i];
            x[i] = sum * f->inverse_diagonal[i];
        }
        if (end == f->count)
            return;
        vec multiples[PADDING];
        for (size_t i = 0; i < PADDING; i++)
            multiples[i] = vec_of(-x[first + i]);
        const vec *rows = (const vec *)row_of(f, first);
        for (size_t v = end / LANES, stride = f->stride / LANES, n = f->count; v * LANES < n; v++) {
            vec sum = ((vec *)x)[v];
#pragma GCC unroll 8
            for (size_t i = 0; i < PADDING; i++)
                sum = vec_fma(multiples[i], rows[i * stride + v], sum);
            ((vec *)x)[v] = sum;
        }
    }
}

/* Solves Rx = b in place. */
static void solve_backward(const cholesky_factor *f, double *x) {
    for (size_t first = padded(f->count); first > 0;) {
        first -= PADDING;
        size_t end = smaller(first + PADDING, f->count);
        vec sums[PADDING] = {0};
        const vec *rows = (const vec *)row_of(f, first);
        for (size_t v = (first + PADDING) / LANES, stride = f->stride / LANES, n = f->count;
             v * LANES < n; v++) {
#pragma GCC unroll 8
            for (size_t i = 0; i < PADDING; i++)
                sums[i] = vec_fma(((vec *)x)[v], rows[i * stride + v], sums[i]);
        }
        double known[PADDING];
#pragma GCC unroll 8
        for (size_t i = 0; i < PADDING; i++)
            known[i] = wide_sum(sums[i]);
        for (size_t i = end; i-- > first;) {
            double sum = x[i] - known[i - first];
            for (size_t j = end - 1; j > i; j--)
                sum -= x[j] * row_of(f, i)[j];
            x[i] = sum * f->inverse_diagonal[i];
        }
    }
}

static void append(cholesky_factor *f, double *column, double diagonal, double ridge) {
    solve_forward(f, column);
    size_t n = f->count++;
    double left = sqrt(fmax(diagonal - dot(column, column, n), 0) + ridge);
    memset(row_of(f, n), 0, padded(n + 1) * sizeof(double));
    for (size_t i = 0; i < n; i++) {
        if (n % PADDING == 0)
            memset(row_of(f, i) + n, 0, PADDING * sizeof(double));
        row_of(f, i)[n] = column[i];
    }
    row_of(f, n)[n] = left;
    f->inverse_diagonal[n] = 1 / left;
    memset(f->solved_ones + n, 0, (padded(n + 1) - n) * sizeof(double));
    f->solved_ones[n] = (1 - dot(column, f->solved_ones, n)) / left;
}

/* Turns rows i and i + 1 so that the entry below the diagonal in column i becomes 0. */
static void rotate(cholesky_factor *f, size_t i) {
    double *upper = row_of(f, i);
    double *lower = row_of(f, i + 1);
    double inverse = f->inverse_diagonal[i] = 1 / sqrt(upper[i] * upper[i] + lower[i] * lower[i]);
    vec cosine = vec_of(upper[i] * inverse);
    vec sine = vec_of(lower[i] * inverse);
    for (size_t v = i / LANES; v * LANES < f->count; v++) {
        vec a = ((vec *)upper)[v];
        vec b = ((vec *)lower)[v];
        ((vec *)upper)[v] = vec_fma(cosine, a, sine * b);
        ((vec *)lower)[v] = vec_fma(cosine, b, -sine * a);
    }
    lower[i] = 0;
    double *ones = f->solved_ones + i;
    double turned = cosine[0] * ones[0] + sine[0] * ones[1];
    ones[1] = cosine[0] * ones[1] - sine[0] * ones[0];
    ones[0] = turned;
}

static void remove_position(cholesky_factor *f, size_t position) {
    size_t n = --f->count;
    for (size_t i = 0; i <= n; i++) {
        double *row = row_of(f, i);
        size_t from = i > position ? i - 1 : position;
        memmove(row + from, row + from + 1, (n - from) * sizeof *row);
        row[n] = 0;
    }
    for (size_t i = position; i < n; i++)
        rotate(f, i);
    f->solved_ones[n] = 0;
}

static void solve(const cholesky_factor *f, double *g) {
    const double *ones = f->solved_ones;
    solve_forward(f, g);
    add_multiple(g, -dot(g, ones, f->count) / dot(ones, ones, f->count), ones, f->count);
    solve_backward(f, g);
}

const cholesky_routines ISA_NAME(cholesky) = {
    .append = append, .remove = remove_position, .solve = solve};
