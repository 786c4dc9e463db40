/* Makes the rows that pass between the parts of a chain: it narrows, standardises and resamples
 * them. Every array comes from the caller's memos. */
#ifndef GT_PLUGIN_STEP_ROWS_H
#define GT_PLUGIN_STEP_ROWS_H

#include "data/resample/inner_folds.h"
#include "plugin/memos.h"

/* Rows, with what their columns mean and where they came from. A loaded chain has layouts alone. */
typedef struct gt_step_rows {
    gridtune_layout layout;
    gridtune_rows rows;
    gt_row_origin origin;
} gt_step_rows;

/* Where new arrays come from. After one allocation has failed, the rest give NULL too. */
typedef struct gt_rows_arena {
    gt_memos *memos;
    gridtune_scope scope;
    GError **error;
    bool failed;
} gt_rows_arena;

void *gt_rows_allocate(gt_rows_arena *arena, size_t count, size_t size);

/* How a part's input is standardised. It is zeroed if the input is not. */
typedef struct gt_rows_scaling {
    const double *center;
    const double *spread; /* 0 for a column that was constant, which is then always 0 */
    double response_center;
    double response_spread; /* 0 if the response stays as it is */
} gt_rows_scaling;

/* Learns the scaling of the first `width` columns as a recipe does, and if so asked of the
 * response.
 */
bool gt_rows_learn_scaling(gt_rows_arena *arena, const gt_step_rows *source, size_t width,
                           bool of_response, gt_rows_scaling *scaling);

/* The first `width` of the `n_columns` columns, scaled. It shares what does not change. */
bool gt_rows_narrow(gt_rows_arena *arena, const gridtune_rows *source, size_t n_columns,
                    size_t width, const gt_rows_scaling *scaling, gridtune_rows *narrowed);

/* Makes the rows that the draws describe, from the first `width` columns of the source. */
bool gt_rows_draw(gt_rows_arena *arena, const gt_step_rows *source, size_t width,
                  const gridtune_draw *draws, size_t n_draws, gt_step_rows *drawn);

/* Copies some of the source's rows, with their first `width` columns. Sparse rows keep them all. */
bool gt_rows_pick(gt_rows_arena *arena, const gt_step_rows *source, size_t width, gt_subset which,
                  gt_step_rows *picked);

/* The dense rows of `first`, and then those of `second`. */
bool gt_rows_join(gt_rows_arena *arena, const gridtune_rows *first, const gridtune_rows *second,
                  size_t width, gridtune_rows *joined);

#endif
