/* The steps that making a design and applying one have in common. */
#ifndef GT_DATA_GATHER_H
#define GT_DATA_GATHER_H

#include "data/cells.h"

/* A frame in the making. Its `source_rows` are the rows still in. */
typedef struct gt_gathering {
    gt_full_frame *frame;
    const gt_table *table;
    gt_notes *notes;
    GError **error;
} gt_gathering;

static inline gt_cells gt_gathered(const gt_gathering *work) {
    const gt_frame *frame = &work->frame->shown;
    return (gt_cells){work->table, {frame->n_rows, frame->source_rows}};
}

/* Starts with all of the table's rows. */
bool gt_gather_start(gt_gathering *work);

/* Sets `*column` to the one that `measure` is, or to GT_COMPUTED. */
bool gt_gather_column(const gt_gathering *work, const gt_measure *measure, size_t *column);

/* The rows' values as they read, one measure after another, and each measure's column. The caller
 * frees them. */
double *gt_gather_values(const gt_gathering *work, const gt_measure *measures, size_t count,
                         size_t *columns);

/* Gives the frame the values of the design's dense predictors, as they read, and an empty census.
 * Returns each one's column, which the caller frees. */
size_t *gt_gather_predictors(const gt_gathering *work, const gt_full_design *design);

/* Leaves out rows with no response or no weight. `weight_column` may be NULL. */
bool gt_gather_labelled_rows(gt_gathering *work, const char *weight_column);
/* Under "drop", leaves out rows with a missing predictor. */
bool gt_gather_complete_rows(gt_gathering *work);
/* Call once the rows are settled. */
bool gt_gather_weights(gt_gathering *work, const char *weight_column);

/* Under "fail", refuses the first missing value. */
bool gt_gather_check_missing(const gt_gathering *work);

bool gt_gather_sparse(gt_gathering *work);

/* `count` plus what earlier runs of a stream counted under the same `kind` and `name`; but 0 until
 * the last run, so that a note is made once. */
size_t gt_gather_tally(const gt_gathering *work, const char *kind, const char *name, size_t count);

#endif
