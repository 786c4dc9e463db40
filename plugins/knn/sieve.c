#include "knn/sieve.h"

#include "common/kernel/routines.h"
#include "common/vector.h"

/* The leading bits of a bound, which are all that is worth finding. */
#define LOWEST_BIT 13
#define MOST_PILES 1024

static size_t count_above(const vec *values, size_t n_vectors, uint32_t bits) {
    float limit = sighted_distance((uint64_t)bits << 32);
    size_t count = 0;
    for (size_t v = 0; v < n_vectors; v++)
        count += (size_t)__builtin_popcount(vec_above(values[v], limit));
    return count;
}

/* Deals the distances into piles. The piles' least are different rows, so the k-th of them is no
 * nearer than the k-th of all, and with enough piles it is not much further. */
static float bound(const float *distances, size_t count, size_t k) {
    size_t n_piles = round_up(2 * k, 2 * KERNEL_STRIDE);
    if (n_piles > MOST_PILES || 2 * n_piles > count)
        return INFINITY;
    vec least[MOST_PILES / LANES];
    size_t n_vectors = n_piles / LANES;
    const vec *all = (const vec *)distances;
    for (size_t v = 0; v < n_vectors; v++) {
        vec pile = vec_of(INFINITY);
        for (size_t at = v; at < count / LANES; at += n_vectors)
            pile = vec_min(all[at], pile); /* in this order it passes over NaN */
        least[v] = pile;
    }
    /* The greatest float, to those bits, that has fewer than k at or below it. */
    uint32_t bits = 0;
    for (uint32_t bit = 1U << 30; bit >> LOWEST_BIT; bit >>= 1)
        bits |= count_above(least, n_vectors, bits | bit) > n_piles - k ? bit : 0;
    return sighted_distance((uint64_t)(bits + (1U << LOWEST_BIT)) << 32);
}

/* Few rows pass, and no one can tell which, so neither loop branches on them. A block that has rows
 * left goes to the back of the queue. */
static size_t sift(const float *distances, size_t first_row, size_t count, float cut,
                   uint64_t *sightings) {
    struct {
        uint32_t first;
        uint32_t near;
    } queue[SIFTED_ROWS + 1];
    size_t n_queued = 0;
    for (size_t first = 0; first < count; first += KERNEL_STRIDE) {
        uint32_t far = count - first < KERNEL_STRIDE ? UINT32_MAX << (count - first) : 0;
        for (size_t at = 0; at < KERNEL_STRIDE; at += LANES)
            far |= vec_above(*(const vec *)(distances + first + at), cut) << at;
        queue[n_queued].first = (uint32_t)first;
        queue[n_queued].near = ~far;
        n_queued += far != UINT32_MAX;
    }
    for (size_t i = 0; i < n_queued; i++) {
        uint32_t near = queue[i].near;
        size_t place = queue[i].first + (size_t)__builtin_ctz(near);
        sightings[i] = sighting_of(distances[place], first_row + place);
        queue[n_queued].first = queue[i].first;
        queue[n_queued].near = near & (near - 1);
        n_queued += (near & (near - 1)) != 0;
    }
    return n_queued;
}

static void rank(uint64_t *list, size_t count) {
    uint64_t items[RANKED_ITEMS];
    size_t padded = round_up(count, 8);
    memset(items + padded - 8, 0xff, 8 * sizeof *items);
    memcpy(items, list, count * sizeof *items);
    for (size_t first = 0; first < padded; first += 8) {
        uint64_t places[8] = {0};
        for (size_t j = 0; j < count; j++)
            for (size_t i = 0; i < 8; i++)
                places[i] += items[j] < items[first + i];
        for (size_t i = 0; i < smaller(8, count - first); i++)
            list[places[i]] = items[first + i];
    }
}

const sieve_routines ISA_NAME(sieve) = {.bound = bound, .sift = sift, .rank = rank};
