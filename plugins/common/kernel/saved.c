/* Saved rows: three counts, then for sparse rows their starts and columns, then the entries. */
#include "common/kernel/kernel.h"
#include "common/payload.h"
#include "common/scores.h"

static void save_structure(gridtune_call *call, const kernel_rows *source, const uint32_t *which,
                           size_t count) {
    size_t n_entries = 0;
    payload_count(call, 0);
    for (size_t i = 0; i < count; i++) {
        n_entries += kernel_row_among(source, which, i).count;
        payload_count(call, n_entries);
    }
    for (size_t i = 0; i < count; i++) {
        row_view row = kernel_row_among(source, which, i);
        call->write(call, row.columns, row.count * sizeof *row.columns);
    }
    payload_pad(call, n_entries * sizeof(uint32_t));
}

void kernel_rows_save(gridtune_call *call, const kernel_rows *source, const uint32_t *which,
                      size_t count) {
    payload_count(call, count);
    payload_count(call, source->dense);
    payload_count(call, source->rows.starts != NULL);
    if (source->rows.starts)
        save_structure(call, source, which, count);
    for (size_t i = 0; i < count; i++) {
        row_view row = kernel_row_among(source, which, i);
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
    return all_finite(entries, n_entries);
}
