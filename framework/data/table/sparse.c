#include "data/table/sparse.h"

#include "base/compare.h"
#include "base/memory.h"
#include "data/table/arrays.h"
#include "data/table/limits.h"

#include <stdlib.h>

typedef struct entry {
    uint32_t index;
    double value;
} entry;

static int by_index(const void *left, const void *right) {
    uint32_t a = ((const entry *)left)->index;
    uint32_t b = ((const entry *)right)->index;
    return GT_COMPARE(a, b);
}

static size_t first_not_rising(const uint32_t *indices, size_t first, size_t end) {
    for (size_t k = first + 1; k < end; k++)
        if (indices[k] <= indices[k - 1])
            return k;
    return end;
}

bool gt_table_sort_entries(gt_table *table, size_t first, size_t end, uint32_t *twice) {
    uint32_t *indices = (uint32_t *)table->indices.bytes;
    double *values = (double *)table->entries.bytes;
    if (first_not_rising(indices, first, end) == end)
        return true;
    g_autofree entry *row = GT_NEW(entry, end - first, NULL);
    if (!row) {
        table->entries.failed = true;
        return false;
    }
    for (size_t k = first; k < end; k++)
        row[k - first] = (entry){indices[k], values[k]};
    qsort(row, end - first, sizeof *row, by_index);
    for (size_t k = first; k < end; k++) {
        indices[k] = row[k - first].index;
        values[k] = row[k - first].value;
    }
    size_t repeat = first_not_rising(indices, first, end);
    *twice = repeat < end ? indices[repeat] : 0;
    return repeat == end;
}

bool gt_table_check_sparse(const gt_table *table, GError **error) {
    if (!gt_writer_check(&table->starts, error))
        return false;
    if (!gt_writer_check(&table->indices, error))
        return false;
    return gt_writer_check(&table->entries, error);
}

static bool check_sparse(const gt_table *table, size_t n_columns, const size_t *starts,
                         const uint32_t *columns, const double *entries, GError **error) {
    if (table->sparse || table->has_sparse_fields || !starts)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "sparse rows are added once, with their starts");
    if (n_columns == 0 || n_columns > GT_MAX_SPARSE_COLUMNS)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "sparse rows have 1 to %d columns, not %zu",
                       GT_MAX_SPARSE_COLUMNS, n_columns);
    for (size_t i = 0; i < table->n_rows; i++)
        if (starts[i + 1] < starts[i])
            return GT_FAIL_AT(table, i, error,
                              "the sparse row ends at %zu, before its start at %zu", starts[i + 1],
                              starts[i]);
    if (starts[table->n_rows] > starts[0] && (!columns || !entries))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "the sparse columns or entries are NULL");
    for (size_t i = 0; i < table->n_rows; i++) {
        for (size_t k = starts[i]; k < starts[i + 1]; k++) {
            if (columns[k] >= n_columns)
                return GT_FAIL_AT(table, i, error, "sparse column %u is not below the width, %zu",
                                  columns[k], n_columns);
            if (!isfinite(entries[k]))
                return GT_FAIL_AT(table, i, error,
                                  "sparse column %u holds %g; sparse values must be finite",
                                  columns[k], entries[k]);
        }
    }
    return true;
}

static bool copy_sparse(gt_table *table, const size_t *starts, const uint32_t *columns,
                        const double *entries, GError **error) {
    size_t count = starts[table->n_rows] - starts[0];
    for (size_t i = 0; i <= table->n_rows; i++)
        gt_write_bytes(&table->starts, &(size_t){starts[i] - starts[0]}, sizeof(size_t));
    if (count > 0) {
        gt_write_bytes(&table->indices, columns + starts[0], count * sizeof *columns);
        gt_write_bytes(&table->entries, entries + starts[0], count * sizeof *entries);
    }
    if (!gt_table_check_sparse(table, error))
        return false;
    for (size_t i = 0; i < table->n_rows; i++) {
        uint32_t twice = 0;
        if (gt_table_sort_entries(table, starts[i] - starts[0], starts[i + 1] - starts[0], &twice))
            continue;
        if (!gt_table_check_sparse(table, error))
            return false;
        return GT_FAIL_AT(table, i, error, "sparse column %u is given twice", twice);
    }
    return true;
}

bool gt_table_add_sparse(gt_table *table, size_t n_columns, const size_t *starts,
                         const uint32_t *columns, const double *entries, GError **error) {
    if (!gt_table_can_add(table, starts, error))
        return false;
    if (!check_sparse(table, n_columns, starts, columns, entries, error))
        return false;
    table->sparse = copy_sparse(table, starts, columns, entries, error);
    table->index_end = table->sparse ? n_columns : 0;
    if (!table->sparse) {
        gt_writer_clear(&table->starts);
        gt_writer_clear(&table->indices);
        gt_writer_clear(&table->entries);
    }
    return table->sparse;
}
