/* Early stopping for a library, which must be given the first run's rows as tables of their own. */
#ifndef PLUGINS_COMMON_BOOSTER_FIRST_RUN_H
#define PLUGINS_COMMON_BOOSTER_FIRST_RUN_H

#include "common/booster/forest.h"
#include "common/early_stopping.h"

typedef struct booster_parts {
    gridtune_rows train;
    gridtune_rows watched;
} booster_parts;

/* Copies the first run's rows into `parts`, which last until the call ends. */
bool booster_divide_rows(gridtune_call *call, const gridtune_rows *rows,
                         const early_stopping *stopping, booster_parts *parts);

/* Makes a forest of `best_update` updates predict, for any lower limit on the rounds, what a fit
 * with that limit would. It does nothing if there was no first run. */
void booster_apply_first_run(early_stopping *stopping, booster_forest *forest);

#endif
