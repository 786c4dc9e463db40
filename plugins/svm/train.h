/* Fits a model with libsvm: one problem for a regression, or one for each pair of classes. */
#ifndef PLUGINS_SVM_TRAIN_H
#define PLUGINS_SVM_TRAIN_H

#include "svm/problem.h"

/* Runs libsvm, and completes `model` with what it found. This sets the weights and the cache. */
bool train_with_libsvm(gridtune_call *call, problem *split, struct svm_parameter settings,
                       fitted_svm *model);

#endif
