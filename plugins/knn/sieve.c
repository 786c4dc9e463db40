#include "knn/sieve.h"

#include "common/kernel/vector.h"

static size_t sift(const double *distances, const double *responses, size_t count, double cut,
                   neighbour *passed) {
    neighbour *next = passed;
    for (size_t first = 0; first < count; first += KERNEL_STRIDE) {
        uint32_t far = count - first < KERNEL_STRIDE ? UINT32_MAX << (count - first) : 0;
        for (size_t at = 0; at < KERNEL_STRIDE; at += LANES)
            far |= vec_above(*(const vec *)(distances + first + at), cut) << at;
        for (uint32_t near = ~far; near; near &= near - 1) {
            size_t row = first + (size_t)__builtin_ctz(near);
            *next++ = (neighbour){.distance = distances[row], .response = responses[row]};
        }
    }
    return (size_t)(next - passed);
}

const sieve_routines ISA_NAME(sieve) = {.sift = sift};
