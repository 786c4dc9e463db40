/* Reads a grid file: a table with a column for each parameter and a row for each candidate. */
#include "data/table/decimal_mark.h"
#include "space/grid/grid.h"
#include "space/grid/open_values.h"
#include "space/syntax/numbers.h"

#include <math.h>

static gt_item read_field(const gt_table *file, const gt_notation *notation, size_t row,
                          size_t column) {
    gt_field field = gt_table_field(file, notation, row, column);
    double number = field.number;
    if (field.kind == GT_FIELD_MISSING)
        return (gt_item){.kind = GT_ITEM_NONE};
    const char *text = gt_table_text(file, row, column);
    if (field.kind == GT_FIELD_TEXT || gt_is_digit_string(text))
        return (gt_item){.kind = GT_ITEM_FIELD, .text = text};
    return (gt_item){.kind = gt_is_exact_integer(number) ? GT_ITEM_INTEGER : GT_ITEM_REAL,
                     .number = number};
}

bool gt_grid_add_table(gt_grid *grid, const gt_table *file, GError **error) {
    grid->file = g_string_chunk_insert_const(grid->texts, gt_table_source(file));
    if (gt_table_n_rows(file) > GT_MAX_CANDIDATES)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s: it has more than the limit of %zu rows",
                       grid->file, GT_MAX_CANDIDATES);
    size_t n_columns = gt_table_n_columns(file);
    for (size_t column = 0; column < n_columns; column++)
        if (!gt_table_column(file, column)->row_names)
            gt_grid_add_column(grid, gt_table_name(file, column));
    gt_notation notation = {0};
    gt_decimal_settle(file, NULL, GT_MARK_UNKNOWN, &notation);
    for (size_t row = 0; row < gt_table_n_rows(file); row++) {
        if (gt_table_row_is_empty(file, row))
            continue;
        gt_grid_add_row(grid, gt_table_row(file, row)->line);
        for (size_t column = 0; column < n_columns; column++) {
            gt_item item = read_field(file, &notation, row, column);
            if (item.kind != GT_ITEM_NONE && !gt_table_column(file, column)->row_names)
                gt_grid_add(grid, gt_table_name(file, column), item);
        }
    }
    return true;
}
