#include "metric/order.h"

enum {
    FEW = 32,
    DIGITS = 3,
    DIGIT_BITS = 8,
    RADIX = 1 << DIGIT_BITS
};

static void insertion_sort(gt_ranked *items, size_t n) {
    for (size_t i = 1; i < n; i++) {
        gt_ranked item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].key > item.key; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

static void sort_by_digit(const gt_ranked *from, gt_ranked *to, size_t n, unsigned shift) {
    uint32_t starts[RADIX] = {0};
    for (size_t i = 0; i < n; i++)
        starts[from[i].key >> shift & (RADIX - 1)]++;
    for (uint32_t digit = 0, start = 0; digit < RADIX; digit++) {
        uint32_t count = starts[digit];
        starts[digit] = start;
        start += count;
    }
    for (size_t i = 0; i < n; i++)
        to[starts[from[i].key >> shift & (RADIX - 1)]++] = from[i];
}

/* A radix sort on the highest bits that vary, which tell most keys apart. The runs that are left
 * are sorted in turn, so this goes at most three deep. */
static void sort(gt_ranked *items, gt_ranked *spare, size_t n) {
    if (n <= FEW) {
        insertion_sort(items, n);
        return;
    }
    uint64_t varying = 0;
    for (size_t i = 1; i < n; i++)
        varying |= items[i].key ^ items[0].key;
    if (!varying)
        return;
    int lowest = 64 - __builtin_clzll(varying) - DIGITS * DIGIT_BITS;
    unsigned shift = lowest > 0 ? (unsigned)lowest : 0;
    sort_by_digit(items, spare, n, shift);
    sort_by_digit(spare, items, n, shift + DIGIT_BITS);
    sort_by_digit(items, spare, n, shift + 2 * DIGIT_BITS);
    memcpy(items, spare, n * sizeof *items);
    for (size_t first = 0, end = 1; first < n; first = end++) {
        while (end < n && items[end].key >> shift == items[first].key >> shift)
            end++;
        if (end - first > 1)
            sort(items + first, spare, end - first);
    }
}

void gt_order(gt_ranked *items, size_t n) {
    sort(items, items + n, n);
}
