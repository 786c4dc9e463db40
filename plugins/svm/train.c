/* libsvm gets one pair of classes, or one inner fold of a pair, at a time. These are the problems
 * that it would pose itself, but they can run on idle cores, and the folds are the host's. */
#include "svm/train.h"

#include "common/svm/calibration.h"
#include "svm/solve.h"

#include <math.h>

#define MEGABYTE 1048576.0

/* A pair's solutions are one on all its rows, and then one for each inner fold. */
#define ALL_ROWS 0

/* The class blocks whose rows one decision function is fitted to. */
typedef struct subproblem {
    size_t blocks[2];
} subproblem;

typedef struct fit_state {
    const problem *split;
    struct svm_parameter settings;
    const double *class_weights;
    const gridtune_folds *folds; /* NULL unless it calibrates */
    size_t n_subproblems;
    subproblem *subproblems;
    size_t solves_per_subproblem; /* solutions for each subproblem */
    solution *solutions;          /* subproblem after subproblem */
    subset *subsets;              /* one for each lane */
} fit_state;

static double target_of(const problem *split, const subproblem *pair, size_t place) {
    if (split->order.n_classes == 0)
        return split->training.rows.y[split->order.rows[place]];
    return place < split->order.starts[pair->blocks[1]] ? 1 : -1;
}

static void choose_rows(const fit_state *work, const subproblem *pair, size_t number,
                        subset *some) {
    const class_blocks *order = &work->split->order;
    some->rows.l = 0;
    for (size_t r = 0; r < smaller(order->n_blocks, 2); r++)
        for (size_t i = order->starts[pair->blocks[r]]; i < order->starts[pair->blocks[r] + 1]; i++)
            if (number == ALL_ROWS ||
                gridtune_fold_trains_on(work->folds, number - 1, order->rows[i]))
                subset_add(some, work->split, i, target_of(work->split, pair, i));
}

static void solve_one(void *data, size_t item, size_t lane) {
    const fit_state *work = data;
    const subproblem *pair = &work->subproblems[item / work->solves_per_subproblem];
    choose_rows(work, pair, item % work->solves_per_subproblem, &work->subsets[lane]);
    struct svm_parameter settings = work->settings;
    int labels[] = {1, -1};
    double weights[2];
    settings.weight_label = labels;
    settings.weight = weights;
    settings.nr_weight = work->class_weights ? 2 : 0;
    for (int r = 0; r < settings.nr_weight; r++)
        weights[r] = work->class_weights[work->split->order.classes[pair->blocks[r]]];
    work->solutions[item] = solve(&work->subsets[lane], &settings);
}

static bool solve_all(gridtune_call *call, fit_state *work) {
    size_t count = work->n_subproblems * work->solves_per_subproblem;
    double cache_bytes = work->split->cache_bytes;
    size_t at_once = larger(smaller(call->lanes, count), 1);
    at_once = cache_bytes >= (double)at_once * MIN_CACHE ? at_once : 1;
    work->settings.cache_size =
        fmin(fmax(cache_bytes / (double)at_once, MIN_CACHE) / MEGABYTE, 1e6);
    size_t lanes = at_once > 1 ? call->lanes : 1;
    work->subsets = call->allocate(call, GRIDTUNE_CALL, lanes, sizeof(subset));
    if (!work->subsets)
        return false;
    for (size_t lane = 0; lane < lanes; lane++)
        if (!subset_create(call, work->split, &work->subsets[lane]))
            return false;
    solve_prepare();
    work_for(call, lanes, count, solve_one, work);
    return true;
}

static bool create_subproblems(gridtune_call *call, fit_state *work) {
    size_t k = work->split->order.n_classes;
    work->subproblems =
        call->allocate(call, GRIDTUNE_CALL, work->n_subproblems, sizeof(subproblem));
    if (!work->subproblems)
        return false;
    subproblem *next = work->subproblems;
    for (size_t a = 0; a < k; a++)
        for (size_t b = a + 1; b < k; b++)
            *next++ = (subproblem){.blocks = {a, b}};
    return true;
}

static bool copy_decisions(gridtune_call *call, const fit_state *work, fitted_svm *model) {
    for (size_t c = 0; c < work->n_subproblems; c++) {
        const solution *found = &work->solutions[c * work->solves_per_subproblem + ALL_ROWS];
        if (!solution_decision(call, GRIDTUNE_MODEL, work->split, found, &model->decisions[c]))
            return false;
        model->objective += found->objective;
        if (found->capped)
            call->not_converged(call);
    }
    return true;
}

static bool calibrate(gridtune_call *call, const fit_state *work, fitted_svm *model) {
    pair_calibration *pairs =
        call->allocate(call, GRIDTUNE_CALL, work->n_subproblems, sizeof *pairs);
    if (!pairs)
        return false;
    for (size_t c = 0; c < work->n_subproblems; c++)
        for (size_t fold = 0; fold < work->folds->count; fold++) {
            const solution *found = &work->solutions[c * work->solves_per_subproblem + 1 + fold];
            if (found->trained && !solution_decision(call, GRIDTUNE_CALL, work->split, found,
                                                     &pairs[c].without_fold[fold]))
                return false;
        }
    return svm_calibrate_on_folds(call, work->folds, pairs, false, model);
}

static bool complete_model(gridtune_call *call, fit_state *work, fitted_svm *model) {
    if (!solve_all(call, work))
        return false;
    if (!copy_decisions(call, work, model))
        return false;
    return work->folds ? calibrate(call, work, model) : true;
}

bool train_with_libsvm(gridtune_call *call, problem *split, struct svm_parameter settings,
                       fitted_svm *model) {
    fit_state work = {.split = split,
                      .settings = settings,
                      .class_weights = model->n_classes > 0 ? call->class_weights : NULL,
                      .n_subproblems = svm_n_decisions(model->n_classes),
                      .solves_per_subproblem = 1};
    if (svm_needs_folds(call)) {
        work.folds = platt_folds(call);
        if (!work.folds)
            return false;
        work.solves_per_subproblem += work.folds->count;
    }
    size_t count = work.n_subproblems * work.solves_per_subproblem;
    if (!create_subproblems(call, &work))
        return false;
    work.solutions = call->allocate(call, GRIDTUNE_CALL, count, sizeof(solution));
    if (!work.solutions)
        return false;
    bool done = complete_model(call, &work, model);
    for (size_t s = 0; s < count; s++)
        svm_free_and_destroy_model(&work.solutions[s].trained);
    return done;
}
