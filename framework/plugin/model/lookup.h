/* A lookup table of the training rows' responses, by a hash of their predictors. A model that has
 * one moves its prediction for a row that it finds there most of the way to those responses. */
#ifndef GT_PLUGIN_MODEL_LOOKUP_H
#define GT_PLUGIN_MODEL_LOOKUP_H

#include "data/frame/frame.h"
#include "metric/metric.h"

/* The rows with equal predictors and, in a classification, one class. */
typedef struct gt_lookup_entry {
    uint64_t hash;
    double y;      /* the class, or the mean response */
    double weight; /* in rows of the mean weight */
} gt_lookup_entry;

/* One block, for g_free. */
typedef struct gt_lookup {
    size_t count;
    gt_lookup_entry entries[]; /* by rising hash */
} gt_lookup;

/* An entry for each of the rows by itself, in their order. The caller frees them. */
gt_lookup_entry *gt_lookup_entries(const gt_frame *frame, gt_subset rows, GError **error);

gt_lookup *gt_lookup_new(const gt_lookup_entry *entries, size_t count, size_t n_classes,
                         GError **error);

/* Adjusts one row's value or probabilities, if the table has its hash. The row's
 * weight is 0, unless it is one of those in the table, and is to be left out. */
void gt_lookup_adjust(const gt_lookup *lookup, gt_lookup_entry row, size_t n_classes,
                      double *prediction);

/* Adjusts a finished blend of these rows. */
bool gt_lookup_apply(const gt_lookup *lookup, const gt_frame *frame, gt_subset rows,
                     gt_predictions blend, GError **error);

/* Part of a model file. Reading gives NULL, and no error, if it is damaged. */
void gt_lookup_write(const gt_lookup *lookup, gt_writer *writer);
gt_lookup *gt_lookup_read(gt_reader *reader, size_t n_classes);

#endif
