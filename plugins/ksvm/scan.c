#include "ksvm/scan.h"

#include "common/vector.h"

#define MOST_BISECTIONS 14

static extremes find_extremes(const double *residuals, const double *rise, const double *fall,
                              size_t width) {
    wide gains = -BARRED - (wide){0};
    wide savings = gains;
    for (size_t i = 0; i < width; i += WIDE_LANES) {
        wide residual = *(const wide *)(residuals + i);
        gains = wide_max(gains, residual + *(const wide *)(rise + i));
        savings = wide_max(savings, -(residual + *(const wide *)(fall + i)));
    }
    extremes found = NO_EXTREMES;
    for (size_t lane = 0; lane < WIDE_LANES; lane++)
        found = extremes_join(found, (extremes){.gain = gains[lane], .loss = -savings[lane]});
    return found;
}

static void rate(const double *residuals, const double *shifts, size_t width, double zero,
                 double one, float *ratings) {
    double scale = 1 / (one - zero);
    for (size_t i = 0; i < width; i++)
        ratings[i] = (float)((residuals[i] + shifts[i] - zero) * scale);
}

static size_t count_above(const vec *ratings, size_t width, float cut) {
    vec_bits counts[2] = {0};
    for (size_t v = 0; v < width / LANES; v += 2) {
        counts[0] -= ratings[v] > cut;
        counts[1] -= ratings[v + 1] > cut;
    }
    counts[0] += counts[1];
    real_bits count = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        count += counts[0][lane];
    return (size_t)count;
}

/* Lists up to `room` of the ratings in (low, high]. */
static size_t list_between(const vec *ratings, size_t width, float low, float high, size_t room,
                           uint32_t *picked) {
    size_t count = 0;
    for (size_t i = 0; i < width && count < room; i += 32) {
        uint32_t lanes = 0;
        for (size_t at = 0; at < 32; at += LANES) {
            vec some = ratings[(i + at) / LANES];
            lanes |= (vec_above(some, low) & ~vec_above(some, high)) << at;
        }
        for (; lanes && count < room; lanes &= lanes - 1)
            picked[count++] = (uint32_t)i + (uint32_t)__builtin_ctz(lanes);
    }
    return count;
}

/* Counting is so cheap that a search for the cut beats any partial sort. */
static size_t pick(const float *numbers, size_t width, size_t wanted, uint32_t *picked) {
    const vec *ratings = (const vec *)numbers;
    float low = 0;
    float high = 2;
    if (count_above(ratings, width, low) <= wanted)
        return list_between(ratings, width, low, high, wanted, picked);
    for (int n = 0; n < MOST_BISECTIONS; n++) {
        float cut = (low + high) / 2;
        size_t count = count_above(ratings, width, cut);
        if (count <= wanted && count >= wanted - wanted / 8)
            return list_between(ratings, width, cut, 2, wanted, picked);
        *(count > wanted ? &low : &high) = cut;
    }
    size_t count = list_between(ratings, width, high, 2, wanted, picked);
    return count + list_between(ratings, width, low, high, wanted - count, picked + count);
}

const scan_routines ISA_NAME(scan) = {.find_extremes = find_extremes, .rate = rate, .pick = pick};
