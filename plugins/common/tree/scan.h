/* Scores many splits at once, for sources that are built for each instruction set. Every lane does
 * the same arithmetic and ties go to the lowest tag, so the vectors' width changes no result. */
#ifndef PLUGINS_COMMON_TREE_SCAN_H
#define PLUGINS_COMMON_TREE_SCAN_H

#include "common/isa.h"
#include "common/tree/cell.h"
#include "common/tree/work.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define LANES (ISA_VECTOR_BYTES / 4)

typedef int32_t ints __attribute__((vector_size(ISA_VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(ISA_VECTOR_BYTES)));

/* A list of f(lane, k) over the lanes. */
#define FOUR_LANES(f, i, k) f(i, k), f((i) + 1, k), f((i) + 2, k), f((i) + 3, k)
#if LANES == 4
#define EACH_LANE(f, k) FOUR_LANES(f, 0, k)
#elif LANES == 8
#define EACH_LANE(f, k) FOUR_LANES(f, 0, k), FOUR_LANES(f, 4, k)
#else
#define EACH_LANE(f, k)                                                                            \
    FOUR_LANES(f, 0, k), FOUR_LANES(f, 4, k), FOUR_LANES(f, 8, k), FOUR_LANES(f, 12, k)
#endif

#ifdef __clang__
#define SHUFFLE(a, b, f, k) __builtin_shufflevector(a, b, EACH_LANE(f, k))
#else
#define SHUFFLE(a, b, f, k) __builtin_shuffle(a, b, (ints){EACH_LANE(f, k)})
#endif

#define LANE_PLUS(i, k) ((i) + (k))
#define LANE_FIXED(i, k) (k)
#define LANE_OF_LAST(i, k) (LANES - (k) + (i) % (k))
#define LANE_ALTERNATE(i, k) (2 * (i) + (k))
#define LANE_PARTNER(i, k) (((i) ^ (k)) % LANES)
#define LANE_EARLIER(i, k) ((k) < LANES ? LANES + (i) - (k) : 0)

ALWAYS_INLINE ints lane_numbers(void) {
    return (ints){EACH_LANE(LANE_PLUS, 0)};
}

ALWAYS_INLINE ints all_ints(int32_t x) {
    return (ints){EACH_LANE(LANE_FIXED, x)};
}

ALWAYS_INLINE ints load_ints(const void *from) {
    ints v;
    memcpy(&v, from, sizeof v);
    return v;
}

ALWAYS_INLINE floats to_floats(ints v) {
    return __builtin_convertvector(v, floats);
}

ALWAYS_INLINE ints pick(ints mask, ints if_set, ints otherwise) {
    return (mask & if_set) | (~mask & otherwise);
}

/* Compilers make long chains of the next two, and they lie in the innermost loops. */

ALWAYS_INLINE ints greater(ints a, ints b) {
#if LANES == 16
    return (ints)_mm512_max_epi32((__m512i)a, (__m512i)b);
#elif LANES == 8
    return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b);
#else
    return pick(a > b, a, b);
#endif
}

/* `sum`, plus `term` in the lanes where a <= b. */
ALWAYS_INLINE ints add_if_at_most(ints sum, ints term, ints a, ints b) {
#if LANES == 16
    __mmask16 mask = _mm512_cmple_epi32_mask((__m512i)a, (__m512i)b);
    return (ints)_mm512_mask_add_epi32((__m512i)sum, mask, (__m512i)sum, (__m512i)term);
#else
    return sum + (term & (a <= b));
#endif
}

/* The greatest lane, in every lane. */
ALWAYS_INLINE ints greatest(ints v) {
    v = greater(v, SHUFFLE(v, v, LANE_PARTNER, 1));
    v = greater(v, SHUFFLE(v, v, LANE_PARTNER, 2));
    v = LANES > 4 ? greater(v, SHUFFLE(v, v, LANE_PARTNER, 4)) : v;
    return LANES > 8 ? greater(v, SHUFFLE(v, v, LANE_PARTNER, 8)) : v;
}

/* Running sums along the lanes, of one series or of two that alternate. `carry` has the sums so
 * far, across all lanes, and is brought on. */
ALWAYS_INLINE ints running_sums(ints v, int n_series, ints *carry) {
    const ints zero = {0};
    v += n_series == 1 ? SHUFFLE(zero, v, LANE_EARLIER, 1) : zero;
    v += SHUFFLE(zero, v, LANE_EARLIER, 2);
    v += SHUFFLE(zero, v, LANE_EARLIER, 4);
    v += SHUFFLE(zero, v, LANE_EARLIER, 8);
    ints sums = v + *carry;
    *carry += n_series == 1 ? SHUFFLE(v, v, LANE_OF_LAST, 1) : SHUFFLE(v, v, LANE_OF_LAST, 2);
    return sums;
}

typedef struct cell_lanes {
    ints weights;
    ints sums;
} cell_lanes;

ALWAYS_INLINE cell_lanes load_cells(const tree_cell *from) {
    ints first = load_ints(from), second = load_ints(from + LANES / 2);
    return (cell_lanes){SHUFFLE(first, second, LANE_ALTERNATE, 0),
                        SHUFFLE(first, second, LANE_ALTERNATE, 1)};
}

/* Each half is read by itself, since spreading from memory is cheaper than from a register. */
ALWAYS_INLINE cell_lanes all_cells(const tree_cell *cell) {
    int32_t weight, sum;
    memcpy(&weight, cell, sizeof weight);
    memcpy(&sum, (const char *)cell + sizeof weight, sizeof sum);
    return (cell_lanes){all_ints(weight), all_ints(sum)};
}

ALWAYS_INLINE void add_cell_if_at_most(cell_lanes *total, cell_lanes term, ints a, ints b) {
    total->weights = add_if_at_most(total->weights, term.weights, a, b);
    total->sums = add_if_at_most(total->sums, term.sums, a, b);
}

/* The fall in squared error that parting `left` from `total` brings, times the total weight. For a
 * response of 0 and 1 it is half the fall in Gini impurity. */
ALWAYS_INLINE floats split_gains(cell_lanes left, cell_lanes total) {
    floats left_weights = to_floats(left.weights);
    floats right_weights = to_floats(total.weights - left.weights);
    floats contrast =
        to_floats(left.sums) * right_weights - to_floats(total.sums - left.sums) * left_weights;
    return contrast * contrast / (left_weights * right_weights);
}

/* The lanes that leave at least `least` of `total` rows on each side. */
ALWAYS_INLINE ints both_sides_hold(ints left, ints total, int32_t least) {
    return (left >= least) & (total - left >= least);
}

/* Each lane's best split so far. Gains are not negative, so their bits sort as they do. */
typedef struct leaders {
    ints gains;
    ints tags;
} leaders;

ALWAYS_INLINE leaders no_leaders(void) {
    return (leaders){all_ints(-1), all_ints(0)};
}

/* Offer splits in rising order of their tags. */
ALWAYS_INLINE void offer(leaders *best, floats gains, ints allowed, ints tags) {
    ints bits = (ints)gains | ~allowed;
    best->tags = greater(best->tags, tags & (bits > best->gains));
    best->gains = greater(bits, best->gains);
}

typedef struct winner {
    float gain; /* -1 if no split was allowed */
    uint32_t tag;
} winner;

ALWAYS_INLINE winner best_of(leaders best) {
    ints top = greatest(best.gains);
    ints tags = greatest(pick(best.gains == top, -best.tags, all_ints(INT32_MIN)));
    return (winner){top[0] < 0 ? -1 : ((floats)top)[0], (uint32_t)-tags[0]};
}

#endif
