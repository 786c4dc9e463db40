/* The decision values that calibration rests on. For calibration.c and sharpness.c. */
#ifndef PLUGINS_COMMON_SVM_HELD_OUT_H
#define PLUGINS_COMMON_SVM_HELD_OUT_H

#include "common/svm/calibration.h"

/* The rows that one inner fold or split holds out, or an even sample of them, sorted by the
 * model's classes. Its arrays belong to the call. */
typedef struct held_out_rows {
    size_t count;
    size_t *starts; /* where each class starts, and where the last one ends */
    uint32_t *rows;
    double *weights;
    size_t width;
    double *values; /* for each of the model's decisions, `width` of them; they start at 0 */
} held_out_rows;

/* Whether an even sample of `most` of `count` items has item `i`. */
static inline bool is_sampled(size_t i, size_t count, size_t most) {
    return (i + 1) * most / count > i * most / count;
}

/* Lists up to `most` of the rows in `fold`, or of all the rows if `folds` is NULL. */
bool held_out_list(gridtune_call *call, const fitted_svm *model, const gridtune_rows *rows,
                   const gridtune_folds *folds, size_t fold, size_t most, held_out_rows *held);

/* Fills the values of `parts`, which has one for each fold, from the solutions without it. */
bool held_out_decide_folds(gridtune_call *call, const fitted_svm *model,
                           const pair_calibration *pairs, held_out_rows *parts);

/* Fills the values from `inner`, a model of other training rows, whose call this is. */
bool held_out_decide(gridtune_call *call, const fitted_svm *model, const fitted_svm *inner,
                     const gridtune_rows *rows, held_out_rows *held);

/* How many rows of each part the sharpness is fitted on, at most. */
size_t svm_sharpness_rows(size_t n_classes);

/* The factor on every pair's log odds that gives the rows of the PLATT_FOLDS `parts` the lowest
 * cross-entropy. The sigmoids must have been fitted to those rows, among others. */
bool svm_fit_sharpness(gridtune_call *call, size_t n_classes, const pair_calibration *pairs,
                       const held_out_rows *parts, double *sharpness);

#endif
