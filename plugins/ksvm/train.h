/* Fits a support vector machine: one dual problem for a regression, or one for each pair of
 * classes. */
#ifndef PLUGINS_KSVM_TRAIN_H
#define PLUGINS_KSVM_TRAIN_H

#include "common/svm/model.h"

bool ksvm_fit(gridtune_call *call, const gridtune_rows *rows, void **model);

#endif
