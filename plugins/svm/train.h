#ifndef PLUGINS_SVM_TRAIN_H
#define PLUGINS_SVM_TRAIN_H

#include "svm/problem.h"

/* Runs libsvm, and completes `model` with what it found. This sets the weights and the cache. */
bool train_machine(gridtune_call *call, problem *split, struct svm_parameter settings,
                   machine *model);

#endif
