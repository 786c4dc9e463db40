/* A frame is a formula applied to a table: the response, and the variables that predict it. It does
 * not change once it is made. data/load/load.h makes one. */
#ifndef GT_DATA_FRAME_FRAME_H
#define GT_DATA_FRAME_FRAME_H

#include "data/frame/design.h"
#include "data/table/subset.h"
#include "data/table/table.h"

typedef struct gt_missing_counts {
    size_t n_missing;
    size_t n_unseen; /* levels that the design lacks; their code is its number of levels */
} gt_missing_counts;

typedef struct gt_frame {
    gt_design *design;
    size_t n_rows;
    const double *y;             /* the response or the class's number; NULL if not asked for */
    const double *weights;       /* positive; NULL without a weight column */
    const double *offsets;       /* NULL unless the formula has an offset() */
    const uint32_t *source_rows; /* each row's place among the table's rows, from 0 */
    const uint32_t *groups;      /* from 0; NULL without a group column */
    const uint32_t *folds;       /* from 0, in the order of their labels; NULL likewise */
    const double *times;         /* rising with time; NULL likewise */
    bool times_are_dates;        /* in seconds since 1970; not packed */
    double gap;                  /* the time left out between training and held-out rows */
    size_t n_groups;
    size_t n_folds; /* also the fold of the rows that always train */
    /* For each row, the first of its copies or else itself. With groups, the first of the groups
     * that are joined to its own by copies. NULL if no copies need keeping together. */
    const uint32_t *copies;
    size_t n_copies; /* rows that copy an earlier one; not packed */

    const double *values;                    /* the dense variables, one after another */
    const gt_missing_counts *missing_counts; /* for each of them */
    const size_t *starts;                    /* sparse rows, with columns from 0; or NULL */
    const uint32_t *columns;
    const double *entries;
    GPtrArray *blocks; /* the arrays that the frame owns; a view owns none */
} gt_frame;

static inline const double *gt_frame_values(const gt_frame *frame, size_t variable) {
    return frame->values + variable * frame->n_rows;
}

static inline double gt_frame_weight(const gt_frame *frame, size_t row) {
    return frame->weights ? frame->weights[row] : 1;
}

/* Rows with the same label stay on one side of a split. NULL if each row stands alone. */
static inline const uint32_t *gt_frame_units(const gt_frame *frame) {
    return frame->copies ? frame->copies : frame->groups;
}

/* Every label, or else every row's number, is below this. */
static inline size_t gt_frame_n_units(const gt_frame *frame) {
    return frame->groups ? frame->n_groups : frame->n_rows;
}

/* A frame with no rows, which holds a reference to `design`. */
gt_frame *gt_frame_new(gt_design *design);
/* Has the frame free `block` with itself, and returns it. It may be NULL. */
void *gt_frame_adopt(gt_frame *frame, void *block);

/* The rows of `first`, then those of `second`, which share a design. The rows of `second` each
 * get a group of their own, a fold of 0, and a time after all others. */
gt_frame *gt_frame_join(const gt_frame *first, const gt_frame *second, GError **error);

/* For workers. The same frame gives the same bytes, and a view uses them where they lie. */
void gt_frame_pack(const gt_frame *frame, gt_writer *writer);
gt_frame *gt_frame_view(gt_reader *reader, GError **error);

/* One dense variable: numbers, or for a factor codes below `n_levels`. NaN is missing. */
typedef struct gt_variable {
    const char *name;
    size_t n_levels;
    const double *values;
} gt_variable;

size_t gt_frame_n_dense(const gt_frame *frame);
gt_variable gt_frame_variable(const gt_frame *frame, size_t index);

void gt_frame_free(gt_frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_frame, gt_frame_free)

#endif
