/* Decides which fold each row belongs to, for each method of resampling. This header is private to
 * the folder: splits.c and inner_folds.c turn the folds into splits. */
#ifndef GT_DATA_RESAMPLE_FOLD_ASSIGNMENT_H
#define GT_DATA_RESAMPLE_FOLD_ASSIGNMENT_H

#include "data/resample/splits.h"

typedef enum gt_split_method {
    GT_SPLIT_FOLDS,
    GT_SPLIT_HOLDOUT,
    GT_SPLIT_BOOTSTRAP,
    GT_SPLIT_LEAVE_ONE_OUT,
    GT_SPLIT_GIVEN_FOLDS,
    GT_SPLIT_FORWARD,
    GT_SPLIT_VALIDATION
} gt_split_method;

typedef struct gt_class_weight {
    size_t label;
    double weight;
} gt_class_weight;

/* A "position" is an index into `rows`. A sampling "unit" is a set of rows that stay on one side of
 * every split: a group, a row with its copies, or else a single row. */
typedef struct gt_resampler {
    gt_splits *splits;     /* that it serves; NULL for inner folds */
    const gt_frame *frame; /* only while the splits are being made */
    gt_split_method method;
    size_t n_folds;
    size_t n_draws; /* repeats, or bootstrap samples */
    double share;   /* of the rows that a holdout holds out */
    double gap;     /* in time, between training and held-out rows */
    uint64_t seed;
    size_t n_rows;
    size_t n_units;
    uint32_t *rows;    /* rising */
    uint32_t *units;   /* of each position */
    uint32_t *periods; /* forward in time: the first split that trains on each position */
    uint32_t *held_out;
    size_t *starts; /* of each split in `held_out`, and its end */
    /* Once the splits are rebalanced: */
    size_t n_classes;
    gt_class_weight *row_classes; /* by row of the frame */
    double *left_out;             /* the weight of each class that every split is to lack */
} gt_resampler;

/* A regression has one stratum. */
static inline size_t gt_n_strata(const gt_resampler *self) {
    return MAX(self->frame->design->n_classes, 1);
}

static inline uint32_t gt_stratum_at(const gt_resampler *self, size_t position) {
    return self->frame->design->n_classes ? (uint32_t)self->frame->y[self->rows[position]] : 0;
}

/* Numbers from 0, in their own order, the labels that the resampler's rows have. Returns how many
 * there are, or 0 on failure. */
size_t gt_renumber(const gt_resampler *self, const uint32_t *labels, size_t n_labels,
                   uint32_t *numbers, GError **error);

/* A stable counting sort of the items by their keys. NULL items are 0, 1, 2 and so
 * on. Those with key k end up from starts[k] to starts[k + 1]; `starts` arrives zeroed. */
void gt_counting_sort(const uint32_t *items, size_t n, const uint32_t *keys, size_t n_keys,
                      uint32_t *sorted, size_t *starts);

/* Sets the counts of splits that are given as lists of rows. */
void gt_count_listed_splits(gt_splits *splits);

/* Counts how often each unit is drawn. A draw that leaves none out is made again. */
void gt_draw_bootstrap(const gt_resampler *self, size_t draw, uint32_t *counts);

/* Gives each unit a fold, and sets `n_folds` to the number of splits in this draw. Split s holds
 * out the units of fold s. Units with a fold of `n_folds` or more are never held out. */
bool gt_assign_folds(gt_resampler *self, size_t draw, uint32_t *unit_folds, GError **error);

#endif
