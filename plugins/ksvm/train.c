#include "ksvm/train.h"

#include "common/arena.h"
#include "common/svm/schema.h"
#include "ksvm/sigma.h"
#include "ksvm/split_cache.h"

#include <math.h>
#include <string.h>

/* The square of a larger entry would overflow. */
#define MAX_KERNEL_BOUND 1e150

/* The costs that start from the rung below. */
#define MIN_WARM_COST 2
#define MAX_WARM_COST 0x1p20

/* Returns whether they are those of the latest fit. */
static bool update_class_weights(const gridtune_call *call, split_cache *split) {
    bool same = true;
    for (size_t r = 0; r < split->order.n_blocks; r++) {
        bool weighted = call->class_weights && split->order.n_classes > 0;
        double weight = weighted ? call->class_weights[split->order.classes[r]] : 1;
        same &= weight == split->class_weights[r];
        split->class_weights[r] = weight;
    }
    return same;
}

/* Reads the call's settings, but for the precision and the start. */
static bool read_settings(gridtune_call *call, split_cache *split, fit_settings *fit) {
    const gridtune_value *values = call->values;
    bool regression = split->order.n_classes == 0;
    *fit = (fit_settings){.kernel = svm_kernel_of(call),
                          .cost = values[SVM_COST].number,
                          .epsilon = regression ? values[SVM_EPSILON].number : 0,
                          .tolerance = values[SVM_TOLERANCE].number,
                          .calibrated = svm_needs_folds(call)};
    if (values[SVM_GAMMA].word) {
        if (split->sigma == 0 && !sigma_estimate(call, &split->training, &split->sigma))
            return false;
        fit->kernel.gamma = split->sigma;
    }
    if (!svm_check_kernel_bound(call, &fit->kernel, split->largest_norm, MAX_KERNEL_BOUND))
        return false;
    if (!update_class_weights(call, split))
        split->latest = split->other_latest = (fit_settings){0};
    if (!fit->calibrated)
        return true;
    split->folds = platt_folds(call);
    return split->folds != NULL;
}

static void solve_on_thread(void *data, size_t item, size_t lane) {
    (void)lane;
    split_cache *split = data;
    thread_workspace *workspace = &split->workspaces[item];
    kernel_cache_use(&workspace->dual.cache, &split->latest.kernel);
    for (size_t c = split->next_subproblem++; c < split->n_subproblems;
         c = split->next_subproblem++)
        subproblem_solve(split, c, workspace);
}

static bool solve_subproblems(gridtune_call *call, split_cache *split) {
    split->next_subproblem = 0;
    if (split->n_workspaces == 1) {
        split->workspaces->dual.cache.call = call;
        solve_on_thread(split, 0, 0);
    } else {
        call->parallel(call, split->n_workspaces, solve_on_thread, split);
    }
    return !call->cancelled(call);
}

static bool is_power_of_two(double cost) {
    return cost == ldexp(1, ilogb(cost));
}

/* This depends on the fit alone, so the rest of a grid cannot change where it starts. */
static bool starts_warm(const fit_settings *fit) {
    return kernel_measure_of(fit->kernel.kind) == KERNEL_SQUARED_DISTANCE &&
           fit->cost >= MIN_WARM_COST && fit->cost <= MAX_WARM_COST && is_power_of_two(fit->cost);
}

/* Whether two fits differ in nothing but their cost, precision and calibration. */
static bool same_but_for_cost(const fit_settings *a, const fit_settings *b) {
    kernel_function kernel = a->kernel;
    kernel.precision = b->kernel.precision;
    return kernel_equal(&kernel, &b->kernel) && a->epsilon == b->epsilon &&
           a->tolerance == b->tolerance;
}

/* Makes the latest solutions those of the ladder that a cost is on. */
static void select_ladder(split_cache *split, double cost) {
    bool odd = is_power_of_two(cost) && ilogb(cost) % 2 != 0;
    if (odd == split->on_odd_ladder)
        return;
    fit_settings latest = split->latest;
    subproblem *subproblems = split->subproblems;
    split->latest = split->other_latest;
    split->subproblems = split->other_subproblems;
    split->other_latest = latest;
    split->other_subproblems = subproblems;
    split->on_odd_ladder = odd;
}

/* Solves every subproblem, after the rungs below that it starts from, unless they were the latest.
 */
static bool solve_fit(gridtune_call *call, split_cache *split, const fit_settings *wanted) {
    const fit_settings *latest = &split->latest;
    fit_settings fit = *wanted;
    while (starts_warm(&fit) &&
           !(same_but_for_cost(&fit, latest) && latest->cost * LADDER_STEP == fit.cost))
        fit.cost /= LADDER_STEP;
    for (;;) {
        bool last = fit.cost == wanted->cost;
        fit.calibrated = last && wanted->calibrated;
        fit.warm = starts_warm(&fit);
        fit.kernel.precision = choose_precision(split, &fit);
        split->same_precision = fit.kernel.precision == latest->kernel.precision;
        /* A start from zero would not end on the bits of a warm one. */
        split->reuse_unbounded = same_but_for_cost(&fit, latest) && fit.cost >= latest->cost &&
                                 split->same_precision && (fit.warm || !latest->warm);
        split->latest = fit;
        if (!split_cache_pack_panels(call, split, fit.kernel.precision))
            return false;
        if (!solve_subproblems(call, split))
            return false;
        if (last)
            return true;
        fit.cost *= LADDER_STEP;
    }
}

static bool copy_decisions(gridtune_call *call, const split_cache *split, fitted_svm *model) {
    size_t n_terms = 0;
    for (size_t c = 0; c < split->n_subproblems; c++)
        n_terms += split->subproblems[c].decision.n_terms;
    scope_arena arena = {call, GRIDTUNE_MODEL, false};
    uint32_t *vectors = arena_allocate(&arena, n_terms, sizeof *vectors);
    double *coefficients = arena_allocate(&arena, n_terms, sizeof *coefficients);
    if (arena.failed)
        return false;
    for (size_t c = 0; c < split->n_subproblems; c++) {
        const subproblem *problem = &split->subproblems[c];
        size_t count = problem->decision.n_terms;
        model->decisions[c] = problem->decision;
        model->decisions[c].vectors = memcpy(vectors, problem->vectors, count * sizeof *vectors);
        model->decisions[c].coefficients =
            memcpy(coefficients, problem->coefficients, count * sizeof *coefficients);
        vectors += count;
        coefficients += count;
        model->objective += problem->objective;
        if (!problem->converged)
            call->not_converged(call);
    }
    if (!isfinite(model->objective))
        return call->fail(call, "the solution overflows; use scale=true, or a lower cost");
    return true;
}

/* A row is trained on in all the folds but one. */
static bool reserve_fold_terms(gridtune_call *call, split_cache *split) {
    scope_arena arena = {call, GRIDTUNE_SPLIT, false};
    for (size_t c = 0; split->order.n_classes > 2 && c < split->n_subproblems; c++) {
        subproblem *problem = &split->subproblems[c];
        if (problem->fold_vectors)
            continue;
        size_t count = (PLATT_FOLDS - 1) * (class_block_size(&split->order, problem->blocks[0]) +
                                            class_block_size(&split->order, problem->blocks[1]));
        problem->fold_coefficients = arena_allocate(&arena, count, sizeof(double));
        problem->fold_vectors = arena_allocate(&arena, count, sizeof(uint32_t));
    }
    return !arena.failed;
}

static bool calibrate(gridtune_call *call, const split_cache *split, fitted_svm *model) {
    pair_calibration *pairs =
        call->allocate(call, GRIDTUNE_CALL, split->n_subproblems, sizeof *pairs);
    if (!pairs)
        return false;
    for (size_t c = 0; c < split->n_subproblems; c++)
        pairs[c] = split->subproblems[c].calibration;
    return svm_calibrate_on_folds(call, split->folds, pairs, true, model);
}

static bool fit_rows(gridtune_call *call, const gridtune_rows *rows, void **model) {
    split_cache *split = split_cache_of(call, rows);
    if (!split)
        return false;
    fit_settings fit;
    if (!read_settings(call, split, &fit))
        return false;
    select_ladder(split, fit.cost);
    if (fit.calibrated && !reserve_fold_terms(call, split))
        return false;
    if (!solve_fit(call, split, &fit)) {
        split->latest = (fit_settings){0};
        return false;
    }
    *model = fitted_svm_create(call, &split->training, &split->order, &split->latest.kernel);
    if (!*model)
        return false;
    if (!copy_decisions(call, split, *model))
        return false;
    return fit.calibrated ? calibrate(call, split, *model) : true;
}

bool ksvm_fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    if (!fit_rows(call, rows, model))
        return false;
    return svm_calibrate_on_inner_splits(call, fit_rows, *model);
}
