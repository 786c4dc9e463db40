/* Probabilities by libsvm's method, but with a row's copies in its own inner fold. */
#include "svm/trainer.h"

#include <stdlib.h>

/* Lists the places of a run's rows that copy no other, and chains the copies behind them. */
static size_t list_originals(const machine_order *order, size_t r, uint32_t *next,
                             uint32_t *listed) {
    size_t count = 0;
    for (size_t place = order->starts[r]; place < order->starts[r + 1]; place++) {
        size_t original = order->starts[r] + order->originals[place];
        if (original == place)
            listed[count++] = (uint32_t)place;
        next[place] = original == place ? 0 : next[original];
        next[original] = original == place ? 0 : (uint32_t)place;
    }
    return count;
}

/* It draws from rand() as libsvm does, so that without copies the folds are libsvm's own. `scratch`
 * has two numbers for each row of the split. */
static void deal_folds(const machine_order *order, uint32_t *scratch, contest *pair) {
    uint32_t *next = scratch;
    uint32_t *listed = scratch + order->starts[order->n_runs];
    size_t count = list_originals(order, pair->runs[0], next, listed);
    count += list_originals(order, pair->runs[1], next, listed + count);
    size_t n_dealt = 0;
    for (size_t fold = 1, i = 0; fold <= PLATT_FOLDS; pair->ends[fold++] = n_dealt)
        for (; i < fold * count / PLATT_FOLDS; i++) {
            size_t drawn = i + (size_t)rand() % (count - i);
            uint32_t place = listed[drawn];
            listed[drawn] = listed[i];
            do
                pair->dealt[n_dealt++] = place;
            while ((place = next[place]));
        }
}

bool trainer_deal_folds(gridtune_call *call, const trainer *work) {
    const machine_order *order = &work->split->order;
    size_t n_rows = work->split->training.rows.n_rows;
    uint32_t *room =
        call->allocate(call, GRIDTUNE_CALL, n_rows * (order->n_runs + 1), sizeof *room);
    if (!room)
        return false;
    uint32_t *dealt = room + 2 * n_rows;
    for (size_t c = 0; c < work->n_contests; c++) {
        work->contests[c].dealt = dealt;
        deal_folds(order, room, &work->contests[c]);
        dealt += work->contests[c].ends[PLATT_FOLDS];
    }
    return true;
}

typedef struct calibrator {
    kernel_cache cache;
    uint32_t *rows;
    double *sums;
    platt_point *points;
} calibrator;

static bool create_calibrator(gridtune_call *call, const trainer *work, const machine *model,
                              calibrator *made) {
    size_t n_rows = model->basis.rows.n_rows;
    size_t widest = 0;
    for (size_t c = 0; c < work->n_contests; c++)
        for (const size_t *end = work->contests[c].ends; end < work->contests[c].ends + PLATT_FOLDS;
             end++)
            widest = larger(widest, kernel_padded(end[1] - end[0]));
    kernel_cache_plan plan = {.source = &model->basis,
                              .n_slots = 1,
                              .widest = widest,
                              .total_width = widest,
                              .one_pass = true};
    if (!kernel_cache_create(call, GRIDTUNE_CALL, &plan, &made->cache))
        return false;
    kernel_cache_use(&made->cache, &model->kernel);
    return (made->rows = call->allocate(call, GRIDTUNE_CALL, widest, sizeof *made->rows)) &&
           (made->sums = call->allocate(call, GRIDTUNE_CALL, widest, sizeof *made->sums)) &&
           (made->points = call->allocate(call, GRIDTUNE_CALL, n_rows, sizeof *made->points));
}

/* Gives a fold's rows the decision values of the solution that was found without them. */
static bool predict_fold(gridtune_call *call, const problem *split, const contest *pair,
                         size_t fold, const solution *found, calibrator *with) {
    size_t first = pair->ends[fold - 1];
    size_t count = pair->ends[fold] - first;
    for (size_t j = 0; j < count; j++)
        with->rows[j] = split->order.rows[pair->dealt[first + j]];
    machine_decision decision;
    kernel_panel panel;
    if (!solution_decision(call, GRIDTUNE_CALL, split, found, &decision) ||
        !kernel_panel_create(call, GRIDTUNE_CALL, &split->training, with->rows, 0, count,
                             KERNEL_DOUBLE, &panel))
        return false;
    kernel_cache_clear(&with->cache);
    machine_decide(&decision, &with->cache, 0, &panel, with->sums);
    kernel_panel_release(call, &panel);
    for (size_t j = 0; j < count; j++)
        with->points[first + j] = (platt_point){
            .decision = with->sums[j], .weight = target_of(split, pair, pair->dealt[first + j])};
    return true;
}

bool trainer_calibrate(gridtune_call *call, const trainer *work, machine *model) {
    calibrator with;
    if (!create_calibrator(call, work, model, &with))
        return false;
    for (size_t c = 0; c < work->n_contests; c++) {
        const contest *pair = &work->contests[c];
        for (size_t fold = 1; fold <= PLATT_FOLDS; fold++)
            if (!predict_fold(call, work->split, pair, fold,
                              &work->solutions[c * work->n_each + fold], &with))
                return false;
        platt_sigmoid sigmoid = platt_fit(with.points, pair->ends[PLATT_FOLDS]);
        model->decisions[c].slope = sigmoid.slope;
        model->decisions[c].intercept = sigmoid.intercept;
    }
    return true;
}
