#include "common/kernel/kernel.h"

#include "common/payload.h"

#include <math.h>

/* Dense vector code beats an index of the entries from about this share of filled cells. */
#define DENSE_SHARE (1.0 / 8)

kernel_rows kernel_training_rows(const gridtune_call *call, const gridtune_rows *rows) {
    size_t n_columns = call->layout->n_columns;
    double cells = (double)rows->n_rows * (double)n_columns;
    bool dense = !rows->starts ||
                 (double)(rows->starts[rows->n_rows] - rows->starts[0]) >= DENSE_SHARE * cells;
    return (kernel_rows){.rows = *rows, .n_columns = n_columns, .dense = dense};
}

kernel_rows kernel_rows_like(const kernel_rows *training, const gridtune_rows *rows) {
    return (kernel_rows){.rows = *rows, .n_columns = training->n_columns, .dense = training->dense};
}

double kernel_squared_norm(kernel_row row) {
    double sum = 0;
    for (size_t e = 0; e < row.count; e++)
        sum += row.entries[e] * row.entries[e];
    return sum;
}

/* Independent sums let the compiler use vectors. */
static double dense_squared_distance(const double *a, const double *b, size_t count) {
    enum {
        N_SUMS = 8
    };
    double sums[N_SUMS] = {0};
    size_t c = 0;
    for (; c + N_SUMS <= count; c += N_SUMS)
        for (size_t s = 0; s < N_SUMS; s++)
            sums[s] += (a[c + s] - b[c + s]) * (a[c + s] - b[c + s]);
    double sum =
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    for (; c < count; c++)
        sum += (a[c] - b[c]) * (a[c] - b[c]);
    return sum;
}

double kernel_squared_distance(kernel_row a, kernel_row b) {
    if (!a.columns && !b.columns && a.count == b.count)
        return dense_squared_distance(a.entries, b.entries, a.count);
    double sum = 0;
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        size_t in_a = i < a.count ? kernel_row_column(a, i) : SIZE_MAX;
        size_t in_b = j < b.count ? kernel_row_column(b, j) : SIZE_MAX;
        double difference = 0;
        if (in_a <= in_b)
            difference += a.entries[i++];
        if (in_b <= in_a)
            difference -= b.entries[j++];
        sum += difference * difference;
    }
    return sum;
}

bool kernel_equal(const kernel_function *a, const kernel_function *b) {
    return a->kind == b->kind && a->precision == b->precision && a->degree == b->degree &&
           a->gamma == b->gamma && a->coef0 == b->coef0;
}

double kernel_reach(const kernel_function *kernel, double squared_norm) {
    if (kernel->kind == KERNEL_LINEAR)
        return squared_norm;
    if (kernel->kind == KERNEL_POLYNOMIAL)
        return pow(kernel->gamma * squared_norm + fabs(kernel->coef0), kernel->degree);
    return 1;
}

/* ---- Saved rows: three counts, then for sparse rows their starts and columns, then entries ----
 */

static kernel_row chosen_row(const kernel_rows *source, const uint32_t *which, size_t i) {
    return kernel_row_at(source, which ? which[i] : i);
}

static void save_structure(gridtune_call *call, const kernel_rows *source, const uint32_t *which,
                           size_t count) {
    size_t n_entries = 0;
    payload_count(call, 0);
    for (size_t i = 0; i < count; i++) {
        n_entries += chosen_row(source, which, i).count;
        payload_count(call, n_entries);
    }
    for (size_t i = 0; i < count; i++) {
        kernel_row row = chosen_row(source, which, i);
        call->write(call, row.columns, row.count * sizeof *row.columns);
    }
    static const char zeros[GT_ITEM_ALIGNMENT];
    call->write(call, zeros, gt_item_padding(n_entries * sizeof(uint32_t)));
}

void kernel_rows_save(gridtune_call *call, const kernel_rows *source, const uint32_t *which,
                      size_t count) {
    payload_count(call, count);
    payload_count(call, source->dense);
    payload_count(call, source->rows.starts != NULL);
    if (source->rows.starts)
        save_structure(call, source, which, count);
    for (size_t i = 0; i < count; i++) {
        kernel_row row = chosen_row(source, which, i);
        payload_array(call, row.entries, row.count, sizeof *row.entries);
    }
}

static bool load_structure(gt_reader *reader, size_t n_columns, gridtune_rows *rows) {
    rows->starts = gt_read_array(reader, rows->n_rows + 1, sizeof *rows->starts);
    if (!rows->starts || rows->starts[0] != 0)
        return false;
    size_t n_entries = rows->starts[rows->n_rows];
    rows->columns = gt_read_array(reader, n_entries, sizeof *rows->columns);
    if (!rows->columns)
        return false;
    for (size_t i = 0; i < rows->n_rows; i++) {
        if (rows->starts[i + 1] < rows->starts[i] || rows->starts[i + 1] > n_entries)
            return false;
        for (size_t e = rows->starts[i]; e < rows->starts[i + 1]; e++)
            if (rows->columns[e] >= n_columns ||
                (e > rows->starts[i] && rows->columns[e] <= rows->columns[e - 1]))
                return false;
    }
    return true;
}

bool kernel_rows_load(gt_reader *reader, size_t n_columns, kernel_rows *loaded) {
    *loaded = (kernel_rows){.rows.n_rows = gt_read_count(reader), .n_columns = n_columns};
    gridtune_rows *rows = &loaded->rows;
    loaded->dense = gt_read_count(reader) != 0;
    bool sparse = gt_read_count(reader) != 0;
    size_t n_entries = 0;
    if (rows->n_rows >= UINT32_MAX || (sparse && !load_structure(reader, n_columns, rows)))
        return false;
    if (sparse)
        n_entries = rows->starts[rows->n_rows];
    else if (__builtin_mul_overflow(rows->n_rows, n_columns, &n_entries))
        return false;
    const double *entries = gt_read_array(reader, n_entries, sizeof *entries);
    if (!entries)
        return false;
    *(sparse ? &rows->entries : &rows->x) = entries;
    for (size_t e = 0; e < n_entries; e++)
        if (!isfinite(entries[e]))
            return false;
    return true;
}
