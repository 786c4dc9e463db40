#ifndef PLUGINS_SVM_TRAIN_H
#define PLUGINS_SVM_TRAIN_H

#include "svm/problem.h"

/* Runs libsvm, and completes `model` with what it found. */
bool train_machine(gridtune_call *call, const problem *split, const struct svm_parameter *settings,
                   machine *model);

#endif
