#include "common/kernel/kernel.h"

#include <math.h>

/* Dense vector code beats an index of the entries from about this share of filled entries. */
#define DENSE_SHARE (1.0 / 8)

kernel_rows kernel_training_rows(const gridtune_call *call, const gridtune_rows *rows) {
    size_t n_columns = call->layout->n_columns;
    double n_entries = (double)rows->n_rows * (double)n_columns;
    bool dense = !rows->starts ||
                 (double)(rows->starts[rows->n_rows] - rows->starts[0]) >= DENSE_SHARE * n_entries;
    return (kernel_rows){.rows = *rows, .n_columns = n_columns, .dense = dense};
}

kernel_rows kernel_rows_like(const kernel_rows *training, const gridtune_rows *rows) {
    return (kernel_rows){.rows = *rows, .n_columns = training->n_columns, .dense = training->dense};
}

double kernel_squared_norm(row_view row) {
    double sum = 0;
    for (size_t e = 0; e < row.count; e++)
        sum += row.entries[e] * row.entries[e];
    return sum;
}

ALWAYS_INLINE double squared_difference(const double *a, const double *b, bool to_origin,
                                        size_t c) {
    double difference = to_origin ? a[c] : a[c] - b[c];
    return difference * difference;
}

/* Independent sums let the compiler use vectors. */
ALWAYS_INLINE double dense_squared_distance(const double *a, const double *b, bool to_origin,
                                            size_t count) {
    enum {
        N_SUMS = 8
    };
    double sums[N_SUMS] = {0};
    size_t c = 0;
    for (; c + N_SUMS <= count; c += N_SUMS)
        for (size_t s = 0; s < N_SUMS; s++)
            sums[s] += squared_difference(a, b, to_origin, c + s);
    double sum =
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    for (; c < count; c++)
        sum += squared_difference(a, b, to_origin, c);
    return sum;
}

double kernel_quick_squared_norm(row_view row) {
    return dense_squared_distance(row.entries, NULL, true, row.count);
}

double kernel_squared_distance(row_view a, row_view b) {
    if (!a.columns && !b.columns && a.count == b.count)
        return dense_squared_distance(a.entries, b.entries, false, a.count);
    double sum = 0;
    size_t i = 0;
    size_t j = 0;
    /* Which row comes next is unpredictable, so both entries are read and the unwanted one is
     * multiplied by 0. */
    while (i < a.count && j < b.count) {
        bool from_a = row_column(a, i) <= row_column(b, j);
        bool from_b = row_column(b, j) <= row_column(a, i);
        double difference = a.entries[i] * from_a - b.entries[j] * from_b;
        sum += difference * difference;
        i += from_a;
        j += from_b;
    }
    for (; i < a.count; i++)
        sum += a.entries[i] * a.entries[i];
    for (; j < b.count; j++)
        sum += b.entries[j] * b.entries[j];
    return sum;
}

bool kernel_equal(const kernel_function *a, const kernel_function *b) {
    return a->kind == b->kind && a->precision == b->precision && a->degree == b->degree &&
           a->gamma == b->gamma && a->coef0 == b->coef0;
}

double kernel_bound(const kernel_function *kernel, double squared_norm) {
    if (kernel->kind == KERNEL_LINEAR)
        return squared_norm;
    if (kernel->kind == KERNEL_POLYNOMIAL)
        return pow(kernel->gamma * squared_norm + fabs(kernel->coef0), kernel->degree);
    return 1;
}
