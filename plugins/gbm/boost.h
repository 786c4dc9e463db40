/* Runs the rounds of stochastic gradient boosting. Each round samples the rows, and grows one
 * tree for each output on the gradients of the loss. */
#ifndef PLUGINS_GBM_BOOST_H
#define PLUGINS_GBM_BOOST_H

#include "common/early_stopping.h"
#include "common/tree/forest.h"
#include "gbm/settings.h"

/* Fills `trees`, which lasts as long as the model. A score is the sum of its trees alone, since
 * the first round's leaves include its starting value. */
bool gbm_boost(gridtune_call *call, const gridtune_rows *rows, const gbm_settings *settings,
               decision_forest *trees);

/* Makes the first run of early stopping. */
bool gbm_stop_early(gridtune_call *call, const gridtune_rows *rows, double estimated_bytes,
                    early_stopping *stopping);

#endif
