/* Gives a fitted model its probabilities, from the decision values of held-out rows: a sigmoid for
 * each pair of classes, and with three or more classes one factor that sharpens them all. */
#ifndef PLUGINS_COMMON_SVM_CALIBRATION_H
#define PLUGINS_COMMON_SVM_CALIBRATION_H

#include "common/svm/model.h"
#include "common/svm/platt.h"

/* What a solver found for one pair of classes on the inner folds. */
typedef struct pair_calibration {
    /* On the model's basis. One is zeroed if its training rows lack a class of the pair. */
    svm_decision without_fold[PLATT_FOLDS];
    platt_sigmoid sigmoid;
} pair_calibration;

typedef bool svm_fit_function(gridtune_call *call, const gridtune_rows *rows, void **model);

/* Whether `fit` is to solve on the inner folds, and call svm_calibrate_on_folds. */
static inline bool svm_needs_folds(const gridtune_call *call) {
    return call->probabilities && call->layout->n_classes > 0 && !gridtune_has_inner_splits(call);
}

/* `has_sigmoids` says that the solver has fitted them, from values that it had at hand. */
bool svm_calibrate_on_folds(gridtune_call *call, const gridtune_folds *folds,
                            pair_calibration *pairs, bool has_sigmoids, fitted_svm *model);

/* Every fit ends with this. If the model needs probabilities and the host has inner splits, `fit`
 * makes a fitted_svm on each. */
bool svm_calibrate_on_inner_splits(gridtune_call *call, svm_fit_function *fit, fitted_svm *model);

#endif
