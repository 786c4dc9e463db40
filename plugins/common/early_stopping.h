/* Finds how many rounds to boost. A first run trains on all but the last of the host's inner folds,
 * and watches its loss on that fold. The model is then fitted on all the training rows, for the
 * number of rounds that was best. The rows that score the fit are never seen. */
#ifndef PLUGINS_COMMON_EARLY_STOPPING_H
#define PLUGINS_COMMON_EARLY_STOPPING_H

#include "common/inner_split.h"

/* The parameter's entry in a schema, but for its names. */
#define EARLY_STOPPING_PARAMETER                                                                   \
    .help =                                                                                        \
        "stop after this many rounds without gain on a fifth of the training rows; 0 never stops", \
    .type = GRIDTUNE_INTEGER, .range = "0..10000000", .initial = "0", .simpler = GRIDTUNE_LOWER,   \
    .unlimited = "0"

typedef struct early_stopping {
    size_t patience; /* 0 if the fit does not stop early */
    size_t max_updates;
    size_t best_update; /* from 1: how many updates the model is to get */
    /* Of the first run: */
    const gridtune_folds *folds; /* while it lasts */
    size_t n_updates;
    double best_loss;
    uint32_t *best_after; /* `best_update` as it was after each update; it lasts with the model */
} early_stopping;

static inline early_stopping early_stopping_new(size_t patience, size_t n_rounds) {
    return (early_stopping){.patience = patience, .max_updates = n_rounds, .best_update = n_rounds};
}

/* Boosts on `rows` for as long as early_stopping_continues. Behind a step that saw the response,
 * the call and the rows are those of an inner split, so it must derive all that it needs from them.
 */
typedef bool early_stopping_first_run(gridtune_call *call, const gridtune_rows *rows,
                                      early_stopping *stopping);

/* Divides the training rows and makes the first run, unless the fit does not stop early. */
bool early_stopping_run(gridtune_call *call, const gridtune_rows *rows,
                        early_stopping_first_run *first_run, early_stopping *stopping);

/* The last fold is watched, since in a series it is the one that all the others precede. Rows in a
 * gap before it are neither watched nor trained on. */

static inline bool early_stopping_watches(const early_stopping *stopping, size_t row) {
    return stopping->folds->of_row[row] == stopping->folds->count - 1;
}

static inline bool early_stopping_trains_on(const early_stopping *stopping, size_t row) {
    return gridtune_fold_trains_on(stopping->folds, stopping->folds->count - 1, row);
}

/* Records the watched rows' loss after an update of the first run. False if it was the last. */
bool early_stopping_continues(early_stopping *stopping, double loss);

#endif
