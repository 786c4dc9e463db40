/* Sorting by a number, in time that is in line with the rows. */
#ifndef GT_METRIC_ORDER_H
#define GT_METRIC_ORDER_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct gt_ranked {
    uint64_t key;
    size_t row;
} gt_ranked;

/* Keys compare as their numbers do, with NaN above all. */
static inline uint64_t gt_order_key(double number) {
    uint64_t bits = 0;
    double plain = number + 0.0; /* no -0 */
    memcpy(&bits, &plain, sizeof bits);
    return isnan(number) ? UINT64_MAX : bits ^ (-(bits >> 63) | UINT64_C(1) << 63);
}

/* Sorts by rising key, equal ones as they came. `items` has room for 2 * n. */
void gt_order(gt_ranked *items, size_t n);

/* The end of the run of equal keys that starts at `first`. */
static inline size_t gt_order_run_end(const gt_ranked *items, size_t n, size_t first) {
    size_t end = first + 1;
    while (end < n && items[end].key == items[first].key)
        end++;
    return end;
}

#endif
