#include "interact/routines.h"

#include "common/vector.h"

enum {
    N_AT_ONCE = 4 /* vectors */
};

typedef uint8_t narrow __attribute__((vector_size(LANES), may_alias, aligned(1)));

static void combine(interact_term term, const double *first, const double *second, size_t count,
                    double *restrict values) {
    for (size_t i = 0; i < count; i++)
        values[i] = interact_value(term, first[i], second[i]);
}

static void find_bins(const double *values, size_t count, const double *edges, size_t n_edges,
                      uint8_t *bins) {
    for (size_t i = 0; i < count; i += (size_t)N_AT_ONCE * LANES) {
        vec_int below[N_AT_ONCE] = {{0}};
        for (size_t e = 0; e < n_edges; e++)
#pragma GCC unroll 4
            for (size_t k = 0; k < N_AT_ONCE; k++)
                below[k] -= vec_load(values + i + k * LANES) > edges[e];
        for (size_t k = 0; k < N_AT_ONCE; k++)
            *(narrow *)(bins + i + k * LANES) = __builtin_convertvector(below[k], narrow);
    }
}

const interact_routines ISA_NAME(interact_routines) = {.combine = combine, .find_bins = find_bins};
