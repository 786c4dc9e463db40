/* Comparisons for sorting and choosing. It stands alone, so the shipped plugins use it too. */
#ifndef GT_BASE_COMPARE_H
#define GT_BASE_COMPARE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* -1, 0 or 1, as `a` is below, equal to or above `b`; 0 if either is NaN. */
#define GT_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* These three are for qsort and GLib, and give rising order. */
static inline int gt_compare_doubles(const void *a, const void *b) {
    return GT_COMPARE(*(const double *)a, *(const double *)b);
}

static inline int gt_compare_uint32s(const void *a, const void *b) {
    return GT_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static inline int gt_compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The index of the first of the largest numbers; 0 if there are none. */
static inline size_t gt_argmax(const double *numbers, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (numbers[i] > numbers[best])
            best = i;
    return best;
}

#endif
