#include "data/frame/mixed_rows.h"

#include "base/memory.h"

#include <math.h>

/* The place of the row's first entry whose column is at least `column`. */
static size_t find_entry(const gt_frame *frame, size_t row, size_t column) {
    size_t low = frame->starts[row];
    size_t high = frame->starts[row + 1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (frame->columns[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gt_entry_range gt_entries_among(gt_inputs columns, const gt_frame *frame, size_t row) {
    return (gt_entry_range){.first = find_entry(frame, row, columns.first),
                            .end = find_entry(frame, row, columns.end)};
}

bool gt_rows_agree(gt_inputs inputs, const gt_frame *frame, size_t row, const gt_frame *other,
                   size_t other_row) {
    if (frame->starts) {
        gt_entry_range a = gt_entries_among(inputs, frame, row);
        gt_entry_range b = gt_entries_among(inputs, other, other_row);
        if (a.end - a.first != b.end - b.first)
            return false;
        for (; a.first < a.end; a.first++, b.first++)
            if (frame->columns[a.first] != other->columns[b.first] ||
                frame->entries[a.first] != other->entries[b.first])
                return false;
        return true;
    }
    for (size_t i = inputs.first; i < inputs.end; i++) {
        double a = gt_frame_values(frame, inputs.variables[i])[row];
        double b = gt_frame_values(other, inputs.variables[i])[other_row];
        if (a != b && !(isnan(a) && isnan(b)))
            return false;
    }
    return true;
}

static void *new_array(gt_frame *owner, size_t count, size_t size, GError **error) {
    return gt_frame_adopt(owner, gt_allocate_unset(count, size, error));
}

static void gather(const double *all, gt_subset rows, double *chosen) {
    for (size_t i = 0; i < rows.n_rows; i++)
        chosen[i] = all[gt_subset_row(rows, i)];
}

static bool take_row_arrays(gt_frame *mixed, const gt_frame *frame, gt_subset rows,
                            GError **error) {
    const double *from[] = {frame->y, frame->weights, frame->offsets};
    const double **to[] = {&mixed->y, &mixed->weights, &mixed->offsets};
    for (size_t i = 0; i < G_N_ELEMENTS(from); i++) {
        if (!from[i])
            continue;
        double *chosen = new_array(mixed, rows.n_rows, sizeof *chosen, error);
        if (!chosen)
            return false;
        gather(from[i], rows, chosen);
        *to[i] = chosen;
    }
    uint32_t *source_rows = new_array(mixed, rows.n_rows, sizeof *source_rows, error);
    if (!source_rows)
        return false;
    for (size_t i = 0; i < rows.n_rows; i++)
        source_rows[i] = frame->source_rows[gt_subset_row(rows, i)];
    mixed->source_rows = source_rows;
    return true;
}

/* The counts of missing values stay those of the whole frames. A recipe asks only whether there
 * may be any. */
static bool mix_dense(gt_frame *mixed, const gt_frame *frame, gt_subset rows, gt_donors donors,
                      GError **error) {
    size_t n_dense = gt_frame_n_dense(frame);
    double *values = new_array(mixed, n_dense, rows.n_rows * sizeof *values, error);
    if (!values)
        return false;
    gt_missing_counts *counts = new_array(mixed, n_dense, sizeof *counts, error);
    if (!counts)
        return false;
    for (size_t v = 0; v < n_dense; v++) {
        gather(gt_frame_values(frame, v), rows, values + v * rows.n_rows);
        counts[v] = frame->missing_counts[v];
    }
    for (size_t i = donors.inputs.first; donors.inputs.variables && i < donors.inputs.end; i++) {
        size_t v = donors.inputs.variables[i];
        gather(gt_frame_values(donors.frame, v), (gt_subset){rows.n_rows, donors.rows},
               values + v * rows.n_rows);
        counts[v] = donors.frame->missing_counts[v];
    }
    mixed->values = values;
    mixed->missing_counts = counts;
    return true;
}

typedef struct entry_run {
    const gt_frame *frame;
    gt_entry_range range;
} entry_run;

enum {
    RUNS_IN_A_ROW = 3 /* its own entries before the inputs, the donor's, and its own after them */
};

static void find_runs(const gt_frame *frame, size_t row, gt_donors donors, size_t index,
                      entry_run runs[RUNS_IN_A_ROW]) {
    gt_entry_range replaced = gt_entries_among(donors.inputs, frame, row);
    runs[0] = (entry_run){frame, {frame->starts[row], replaced.first}};
    runs[1] = (entry_run){frame, replaced};
    runs[2] = (entry_run){frame, {replaced.end, frame->starts[row + 1]}};
    if (donors.frame)
        runs[1] = (entry_run){donors.frame,
                              gt_entries_among(donors.inputs, donors.frame, donors.rows[index])};
}

static bool mix_sparse(gt_frame *mixed, const gt_frame *frame, gt_subset rows, gt_donors donors,
                       GError **error) {
    size_t *starts = new_array(mixed, rows.n_rows + 1, sizeof *starts, error);
    if (!starts)
        return false;
    g_autofree entry_run *runs = GT_NEW(entry_run, RUNS_IN_A_ROW * rows.n_rows, error);
    if (!runs)
        return false;
    size_t count = starts[0] = 0;
    for (size_t i = 0; i < rows.n_rows; starts[++i] = count) {
        entry_run *own = runs + RUNS_IN_A_ROW * i;
        find_runs(frame, gt_subset_row(rows, i), donors, i, own);
        for (size_t k = 0; k < RUNS_IN_A_ROW; k++)
            count += own[k].range.end - own[k].range.first;
    }
    uint32_t *columns = new_array(mixed, count, sizeof *columns, error);
    if (!columns)
        return false;
    double *entries = new_array(mixed, count, sizeof *entries, error);
    if (!entries)
        return false;
    mixed->starts = starts;
    mixed->columns = columns;
    mixed->entries = entries;
    for (size_t k = 0; k < RUNS_IN_A_ROW * rows.n_rows; k++) {
        for (size_t place = runs[k].range.first; place < runs[k].range.end; place++) {
            *columns++ = runs[k].frame->columns[place];
            *entries++ = runs[k].frame->entries[place];
        }
    }
    return true;
}

gt_frame *gt_frame_mix(const gt_frame *frame, gt_subset rows, gt_donors donors, GError **error) {
    g_autoptr(gt_frame) mixed = gt_frame_new(frame->design);
    mixed->n_rows = rows.n_rows;
    if (!take_row_arrays(mixed, frame, rows, error))
        return NULL;
    if (!mix_dense(mixed, frame, rows, donors, error))
        return NULL;
    if (frame->starts && !mix_sparse(mixed, frame, rows, donors, error))
        return NULL;
    return g_steal_pointer(&mixed);
}

gt_frame *gt_frame_take(const gt_frame *frame, gt_subset rows, GError **error) {
    return gt_frame_mix(frame, rows, (gt_donors){0}, error);
}
