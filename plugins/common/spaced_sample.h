/* A fixed sample of a tall table's rows. */
#ifndef PLUGINS_COMMON_SPACED_SAMPLE_H
#define PLUGINS_COMMON_SPACED_SAMPLE_H

#include "base/random.h"

#include <gridtune/plugin.h>

/* One row of each `spacing`, rising, for the call; NULL on failure. It is drawn at random, so that
 * neither an order nor a period in the rows biases the sample. */
static inline const uint32_t *spaced_sample(gridtune_call *call, size_t n_drawn, size_t spacing) {
    uint32_t *rows = call->allocate(call, GRIDTUNE_CALL, n_drawn, sizeof *rows);
    gt_random random = {0};
    for (size_t i = 0; rows && i < n_drawn; i++)
        rows[i] = (uint32_t)(i * spacing + gt_random_below(&random, spacing));
    return rows;
}

#endif
