#ifndef PLUGINS_KNN_SIEVE_H
#define PLUGINS_KNN_SIEVE_H

#include "common/isa.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A row, with its rough distance in the upper half. Such numbers sort by that distance. */
static inline uint64_t sighting_of(float distance, size_t row) {
    uint32_t bits = 0;
    memcpy(&bits, &distance, sizeof bits);
    return (uint64_t)bits << 32 | row;
}

static inline float sighted_distance(uint64_t sighting) {
    uint32_t bits = (uint32_t)(sighting >> 32);
    float distance = 0;
    memcpy(&distance, &bits, sizeof distance);
    return distance;
}

#define SIFTED_ROWS 2048
#define RANKED_ITEMS 64

/* `distances` is aligned, and padded to a multiple of KERNEL_STRIDE. */
typedef struct sieve_routines {
    /* A distance that at least k of them do not exceed, and not many more. It may be infinite. */
    float (*bound)(const float *distances, size_t count, size_t k);
    /* Of up to SIFTED_ROWS rows from `first_row`, lists those whose distance is not above `cut`,
     * and returns how many. */
    size_t (*sift)(const float *distances, size_t first_row, size_t count, float cut,
                   uint64_t *sightings);
    /* Sorts 1 to RANKED_ITEMS items, no two equal, by counting those below each. */
    void (*rank)(uint64_t *list, size_t count);
} sieve_routines;

ISA_DECLARE(sieve_routines, sieve);

#endif
