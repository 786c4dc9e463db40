/* Seeded random numbers (SplitMix64). It stands alone, so the shipped plugins use it too. */
#ifndef GT_BASE_RANDOM_H
#define GT_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

#define GT_RANDOM_STEP 0x9e3779b97f4a7c15U

/* Start one with `gt_random random = {seed};`. */
typedef struct gt_random {
    uint64_t state;
} gt_random;

static inline uint64_t gt_random_next(gt_random *random) {
    uint64_t z = random->state += GT_RANDOM_STEP;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* The seed of an independent stream, such as that of one split or one tree. */
static inline uint64_t gt_random_derive(uint64_t seed, uint64_t branch) {
    gt_random random = {seed};
    random.state = gt_random_next(&random) + branch * GT_RANDOM_STEP;
    return gt_random_next(&random);
}

/* Uniform on [0, 1). */
static inline double gt_random_unit(gt_random *random) {
    return (double)(gt_random_next(random) >> 11) * 0x1p-53;
}

/* Uniform on 0 to n - 1. */
static inline size_t gt_random_below(gt_random *random, size_t n) {
    return (size_t)(__extension__((unsigned __int128)gt_random_next(random) * n) >> 64);
}

/* Leaves a uniform sample of `n_drawn` of the `n` items at the front, in random order. */
static inline void gt_random_shuffle(gt_random *random, uint32_t *items, size_t n, size_t n_drawn) {
    for (size_t i = 0; i < n_drawn; i++) {
        size_t j = i + gt_random_below(random, n - i);
        uint32_t drawn = items[j];
        items[j] = items[i];
        items[i] = drawn;
    }
}

#endif
