#include "knn/sieve.h"

#include "common/kernel/routines.h"
#include "common/vector.h"

static size_t sift(const float *distances, size_t first_row, size_t count, float cut,
                   uint64_t *sightings) {
    uint64_t *next = sightings;
    for (size_t first = 0; first < count; first += KERNEL_STRIDE) {
        uint32_t far = count - first < KERNEL_STRIDE ? UINT32_MAX << (count - first) : 0;
        for (size_t at = 0; at < KERNEL_STRIDE; at += LANES)
            far |= vec_above(*(const vec *)(distances + first + at), cut) << at;
        for (uint32_t near = ~far; near; near &= near - 1) {
            size_t place = first + (size_t)__builtin_ctz(near);
            *next++ = sighting_of(distances[place], first_row + place);
        }
    }
    return (size_t)(next - sightings);
}

const sieve_routines ISA_NAME(sieve) = {.sift = sift};
