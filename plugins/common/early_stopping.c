#include "common/early_stopping.h"

#define N_INNER_FOLDS 5

typedef struct inner_run {
    early_stopping_first_run *first_run;
    early_stopping *stopping;
} inner_run;

static bool run_on_inner_split(gridtune_call *inner, const gridtune_inner_rows *rows, void *data) {
    const inner_run *run = data;
    gridtune_folds folds;
    if (!inner_split_folds(inner, rows, &folds))
        return false;
    run->stopping->folds = &folds;
    bool done = run->first_run(inner, &rows->both, run->stopping);
    run->stopping->folds = NULL;
    return done;
}

static bool run_on_folds(gridtune_call *call, const gridtune_rows *rows, inner_run run) {
    run.stopping->folds = call->inner_folds(call, GRIDTUNE_CALL, N_INNER_FOLDS);
    if (!run.stopping->folds)
        return false;
    return run.stopping->folds->count < 2 ? true : run.first_run(call, rows, run.stopping);
}

bool early_stopping_run(gridtune_call *call, const gridtune_rows *rows,
                        early_stopping_first_run *first_run, early_stopping *stopping) {
    if (stopping->patience == 0)
        return true;
    stopping->best_after =
        call->allocate(call, GRIDTUNE_MODEL, stopping->max_updates, sizeof *stopping->best_after);
    if (!stopping->best_after)
        return false;
    inner_run run = {first_run, stopping};
    bool done = gridtune_has_inner_splits(call)
                    ? call->inner_split(call, 0, run_on_inner_split, &run)
                    : run_on_folds(call, rows, run);
    if (done && stopping->n_updates == 0)
        return call->fail(call,
                          "the training rows cannot be divided for early stopping, since they "
                          "are one group or of one time; leave it out");
    return done;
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
