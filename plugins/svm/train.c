/* libsvm gets one pair of classes, or one inner fold of a pair, at a time. These are the problems
 * that it would pose itself, but they can run on idle cores, and a row's copies can share its fold.
 */
#include "svm/train.h"

#include "svm/trainer.h"

#include <math.h>

#define MEGABYTE 1048576.0

static void choose_rows(const problem *split, const contest *pair, size_t fold, subset *some) {
    const machine_order *order = &split->order;
    some->rows.l = 0;
    if (fold == ALL_ROWS)
        for (size_t r = 0; r < smaller(order->n_runs, 2); r++)
            for (size_t i = order->starts[pair->runs[r]]; i < order->starts[pair->runs[r] + 1]; i++)
                subset_add(some, split, i, target_of(split, pair, i));
    else
        for (size_t n = 0; n < pair->ends[PLATT_FOLDS]; n++)
            if (n < pair->ends[fold - 1] || n >= pair->ends[fold])
                subset_add(some, split, pair->dealt[n], target_of(split, pair, pair->dealt[n]));
}

static void solve_one(void *data, size_t item, size_t lane) {
    const trainer *work = data;
    const contest *pair = &work->contests[item / work->n_each];
    choose_rows(work->split, pair, item % work->n_each, &work->subsets[lane]);
    struct svm_parameter settings = work->settings;
    int labels[] = {1, -1};
    double weights[2];
    settings.weight_label = labels;
    settings.weight = weights;
    settings.nr_weight = work->class_weights ? 2 : 0;
    for (int r = 0; r < settings.nr_weight; r++)
        weights[r] = work->class_weights[work->split->order.classes[pair->runs[r]]];
    work->solutions[item] = solve(&work->subsets[lane], &settings);
}

static bool solve_all(gridtune_call *call, trainer *work) {
    size_t count = work->n_contests * work->n_each;
    double cache_bytes = work->split->cache_bytes;
    size_t at_once = larger(smaller(call->lanes, count), 1);
    at_once = cache_bytes >= (double)at_once * LEAST_CACHE ? at_once : 1;
    work->settings.cache_size =
        fmin(fmax(cache_bytes / (double)at_once, LEAST_CACHE) / MEGABYTE, 1e6);
    size_t lanes = at_once > 1 ? call->lanes : 1;
    if (!(work->subsets = call->allocate(call, GRIDTUNE_CALL, lanes, sizeof(subset))))
        return false;
    for (size_t lane = 0; lane < lanes; lane++)
        if (!subset_create(call, work->split, &work->subsets[lane]))
            return false;
    solve_prepare();
    work_for(call, lanes, count, solve_one, work);
    return true;
}

static bool create_contests(gridtune_call *call, trainer *work) {
    size_t k = work->split->order.n_classes;
    if (!(work->contests = call->allocate(call, GRIDTUNE_CALL, work->n_contests, sizeof(contest))))
        return false;
    contest *next = work->contests;
    for (size_t a = 0; a < k; a++)
        for (size_t b = a + 1; b < k; b++)
            *next++ = (contest){.runs = {a, b}};
    return true;
}

static bool copy_decisions(gridtune_call *call, const trainer *work, machine *model) {
    for (size_t c = 0; c < work->n_contests; c++) {
        const solution *found = &work->solutions[c * work->n_each + ALL_ROWS];
        if (!solution_decision(call, GRIDTUNE_MODEL, work->split, found, &model->decisions[c]))
            return false;
        model->objective += found->objective;
        if (found->capped)
            call->not_converged(call);
    }
    return true;
}

bool train_machine(gridtune_call *call, problem *split, struct svm_parameter settings,
                   machine *model) {
    trainer work = {.split = split,
                    .settings = settings,
                    .class_weights = model->n_classes > 0 ? call->class_weights : NULL,
                    .n_contests = machine_n_decisions(model->n_classes),
                    .n_each = model->calibrated ? 1 + PLATT_FOLDS : 1};
    size_t count = work.n_contests * work.n_each;
    if (!create_contests(call, &work) ||
        !(work.solutions = call->allocate(call, GRIDTUNE_CALL, count, sizeof(solution))) ||
        (model->calibrated && !(machine_find_originals(call, &split->training, &split->order) &&
                                trainer_deal_folds(call, &work))))
        return false;
    bool done = solve_all(call, &work) && copy_decisions(call, &work, model) &&
                (!model->calibrated || trainer_calibrate(call, &work, model));
    for (size_t s = 0; s < count; s++)
        svm_free_and_destroy_model(&work.solutions[s].trained);
    return done;
}
