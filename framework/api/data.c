/* The calls of gridtune.h that make tables. */
#include "api/entry.h"
#include "data/arrow/arrow.h"
#include "data/table/arrays.h"
#include "data/table/sparse.h"
#include "run/rerun.h"

gridtune_status gridtune_data_read(const char *path, const gridtune_options *options,
                                   gridtune_data **data, gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    if (data)
        *data = NULL;
    if (gt_is_given(&entry, path, "path") && gt_is_given(&entry, data, "place for the data"))
        *data = gt_rerun_read(path, entry.options, &entry.error);
    return gt_leave(entry, error);
}

gridtune_data *gridtune_data_new(size_t n_rows) {
    return gt_table_new(NULL, n_rows);
}

gridtune_status gridtune_data_add_numbers(gridtune_data *data, const char *name,
                                          const double *values, gridtune_error **error) {
    return gridtune_data_add_matrix(data, 1, &name, values, error);
}

gridtune_status gridtune_data_add_factor(gridtune_data *data, const char *name,
                                         const char *const *values, gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table_add_strings(data, name, values, true, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_data_add_matrix(gridtune_data *data, size_t n_columns,
                                         const char *const *names, const double *values,
                                         gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table_add_doubles(data, n_columns, names, values, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_data_add_array(gridtune_data *data, const char *name,
                                        const gridtune_array *values, gridtune_error **error) {
    return gridtune_data_add_strided_matrix(data, 1, &name, values, 0, error);
}

gridtune_status gridtune_data_add_strided_matrix(gridtune_data *data, size_t n_columns,
                                                 const char *const *names,
                                                 const gridtune_array *first_column,
                                                 ptrdiff_t column_stride, gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table_add_numbers(data, n_columns, names, first_column, column_stride, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_data_add_codes(gridtune_data *data, const char *name,
                                        const gridtune_array *codes, int64_t first_code,
                                        size_t n_levels, const char *const *levels,
                                        gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table_add_codes(data, name, codes, first_code, n_levels, levels, true, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_data_add_coded_text(gridtune_data *data, const char *name,
                                             const gridtune_array *codes, int64_t first_code,
                                             size_t n_strings, const char *const *strings,
                                             gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table_add_codes(data, name, codes, first_code, n_strings, strings, false, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_data_add_times(gridtune_data *data, const char *name,
                                        const gridtune_array *times, double seconds_per_unit,
                                        gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table_add_times(data, name, times, seconds_per_unit, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_data_set_time_zone(gridtune_data *data, const char *name, const char *zone,
                                            gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table_set_time_zone(data, name, zone, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_data_add_text(gridtune_data *data, const char *name,
                                       const char *const *values, gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table_add_strings(data, name, values, false, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_data_from_arrow(struct ArrowArrayStream *stream, gridtune_data **data,
                                         gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table *table = gt_table_from_arrow(stream, NULL, 0, &entry.error);
    if (table && !gt_is_given(&entry, data, "place for the data"))
        gt_table_free(table);
    if (data)
        *data = table;
    return gt_leave(entry, error);
}

gridtune_status gridtune_data_add_sparse(gridtune_data *data, size_t n_columns,
                                         const size_t *starts, const uint32_t *columns,
                                         const double *entries, gridtune_error **error) {
    gt_entry entry = gt_enter();
    gt_table_add_sparse(data, n_columns, starts, columns, entries, &entry.error);
    return gt_leave(entry, error);
}

size_t gridtune_data_n_rows(const gridtune_data *data) {
    return gt_table_n_rows(data);
}

void gridtune_data_free(gridtune_data *data) {
    gt_table_free(data);
}
