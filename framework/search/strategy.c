#include "search/strategy.h"

#include "base/memory.h"

bool gt_strategy_check(const gt_space *space, const gt_options *options, GError **error) {
    return options->strategy != GT_STRATEGY_GRID || gt_space_check_size(space, error);
}

bool gt_strategy_run(gt_board *board, const gt_space *space,
                     G_GNUC_UNUSED const gt_options *options, gt_evaluator *evaluator,
                     G_GNUC_UNUSED gt_notes *notes, GError **error) {
    size_t count = 0;
    g_autofree gridtune_value *candidates = gt_space_expand(space, &count, error);
    g_autofree gt_trial **trials = candidates ? GT_NEW(gt_trial *, count, error) : NULL;
    if (!trials)
        return false;
    for (size_t i = 0; i < count; i++) {
        trials[i] = gt_board_add(board, space, candidates + i * space->schema->n_parameters, error);
        if (!trials[i])
            return false;
    }
    g_clear_pointer(&candidates, g_free);
    return evaluator->evaluate(evaluator, trials, count, board->splits->count, error);
}
