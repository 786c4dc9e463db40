#include "common/booster/first_run.h"

#include "common/arena.h"
#include "common/row.h"

static bool copy_rows(gridtune_call *call, const gridtune_rows *rows,
                      const early_stopping *stopping,
                      bool (*is_in_part)(const early_stopping *, size_t), gridtune_rows *part) {
    size_t n_columns = call->layout->n_columns;
    size_t n_rows = 0;
    size_t n_entries = 0;
    for (size_t i = 0; i < rows->n_rows; i++) {
        if (!is_in_part(stopping, i))
            continue;
        n_rows++;
        n_entries += row_at(rows, n_columns, i).count;
    }
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    size_t *starts = arena_allocate(&arena, n_rows + 1, sizeof *starts);
    double *entries = arena_allocate(&arena, n_entries, sizeof *entries);
    uint32_t *columns = arena_allocate(&arena, rows->starts ? n_entries : 0, sizeof *columns);
    double *y = arena_allocate(&arena, n_rows, sizeof *y);
    double *weights = arena_allocate(&arena, n_rows, sizeof *weights);
    if (arena.failed)
        return false;
    for (size_t i = 0, to = 0; i < rows->n_rows; i++) {
        if (!is_in_part(stopping, i))
            continue;
        row_view row = row_at(rows, n_columns, i);
        for (size_t e = 0; e < row.count; e++) {
            entries[starts[to] + e] = row.entries[e];
            if (row.columns)
                columns[starts[to] + e] = row.columns[e];
        }
        y[to] = rows->y[i];
        weights[to] = row_weight(rows, i);
        starts[to + 1] = starts[to] + row.count;
        to++;
    }
    *part = rows->starts ? (gridtune_rows){.starts = starts, .columns = columns, .entries = entries}
                         : (gridtune_rows){.x = entries};
    part->n_rows = n_rows;
    part->y = y;
    part->weights = rows->weights ? weights : NULL;
    return true;
}

bool booster_divide_rows(gridtune_call *call, const gridtune_rows *rows,
                         const early_stopping *stopping, booster_parts *parts) {
    if (!copy_rows(call, rows, stopping, early_stopping_trains_on, &parts->train))
        return false;
    return copy_rows(call, rows, stopping, early_stopping_watches, &parts->watched);
}

void booster_apply_first_run(early_stopping *stopping, booster_forest *forest) {
    if (!stopping->best_after)
        return;
    for (size_t i = 0; i < stopping->n_updates; i++)
        stopping->best_after[i] = forest->rounds_after[stopping->best_after[i] - 1];
    forest->rounds_after = stopping->best_after;
    forest->n_updates = stopping->n_updates;
    forest->best_update = stopping->best_update;
}
