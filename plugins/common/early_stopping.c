#include "common/early_stopping.h"

#define N_INNER_FOLDS 5

bool early_stopping_start(gridtune_call *call, early_stopping *stopping) {
    if (call->size <= offsetof(gridtune_call, inner_folds))
        return call->fail(call, "early stopping needs a later version of gridtune");
    stopping->folds = call->inner_folds(call, GRIDTUNE_CALL, N_INNER_FOLDS);
    if (!stopping->folds)
        return false;
    if (stopping->folds->count < 2)
        return call->fail(call,
                          "the training rows cannot be divided for early stopping, since they "
                          "are one group or of one time; leave it out");
    stopping->best_after =
        call->allocate(call, GRIDTUNE_MODEL, stopping->max_updates, sizeof *stopping->best_after);
    return stopping->best_after != NULL;
}

bool early_stopping_continues(early_stopping *stopping, double loss) {
    size_t update = ++stopping->n_updates;
    if (update == 1 || loss < stopping->best_loss) {
        stopping->best_loss = loss;
        stopping->best_update = update;
    }
    stopping->best_after[update - 1] = (uint32_t)stopping->best_update;
    return update < stopping->max_updates && update - stopping->best_update < stopping->patience;
}
