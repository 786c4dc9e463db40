/* Sets up, solves and calibrates one dual problem: that of a regression, or of one class against
 * another. */
#include "ksvm/split_cache.h"

#include <math.h>
#include <string.h>

static void add_block(const split_cache *split, size_t r, solver *dual) {
    const fit_settings *fit = &split->latest;
    const kernel_panel *panel = &split->panels[fit->kernel.precision][r];
    bool regression = split->order.n_classes == 0;
    bool positive = dual->n_blocks == 0;
    size_t i = dual->width;
    dual->blocks[dual->n_blocks++] = (class_block){.panel_id = r, .panel = panel, .first = i};
    dual->width += panel->width;
    for (size_t j = 0; j < panel->count; j++, i++) {
        uint32_t row = split->order.rows[split->order.starts[r] + j];
        double bound = row_bound(split, fit->cost, r, row);
        dual->rows[i] = row;
        dual->targets[i] = regression ? split->training.rows.y[row] : positive ? 1 : -1;
        dual->variables[i] = (variable){.lower = regression || !positive ? -bound : 0,
                                        .upper = positive ? bound : 0};
    }
    for (; i < dual->width; i++) {
        dual->targets[i] = dual->residuals[i] = 0;
        dual->variables[i] = (variable){0};
    }
}

static void set_up_problem(const split_cache *split, const subproblem *problem, solver *dual) {
    dual->n_blocks = dual->width = 0;
    dual->epsilon = split->latest.epsilon;
    dual->kernel_bound = kernel_bound(&split->latest.kernel, split->largest_norm);
    dual->tolerance = split->latest.tolerance;
    add_block(split, problem->blocks[0], dual);
    if (split->order.n_classes > 0)
        add_block(split, problem->blocks[1], dual);
}

static void store_solution(const solver *dual, subproblem *problem) {
    size_t n_terms = 0;
    for (size_t i = 0; i < dual->width; i++)
        if (dual->variables[i].value != 0) {
            problem->vectors[n_terms] = dual->rows[i];
            problem->coefficients[n_terms++] = dual->variables[i].value;
        }
    problem->decision = (svm_decision){.n_terms = n_terms, .offset = dual->offset};
    double *stored = problem->residuals;
    for (const class_block *block = dual->blocks; block < dual->blocks + dual->n_blocks; block++)
        stored =
            mempcpy(stored, dual->residuals + block->first, block->panel->count * sizeof *stored);
    problem->drift = dual->drift;
    problem->objective = solver_objective(dual);
    problem->converged = dual->converged;
    problem->reached_bound = dual->reached_bound;
    problem->calibration_holds = false;
}

/* The terms are in the order of the variables. Padding has no room between its bounds. */
static void load_solution(const subproblem *problem, solver *dual) {
    size_t t = 0;
    for (size_t i = 0; i < dual->width && t < problem->decision.n_terms; i++) {
        variable *b = &dual->variables[i];
        if (b->lower < b->upper && dual->rows[i] == problem->vectors[t])
            b->value = problem->coefficients[t++];
    }
    const double *stored = problem->residuals;
    for (const class_block *block = dual->blocks; block < dual->blocks + dual->n_blocks; block++) {
        memcpy(dual->residuals + block->first, stored, block->panel->count * sizeof *stored);
        stored += block->panel->count;
    }
}

/* Takes the rows that `fold` may not train on out of the problem, by setting both their bounds to
 * 0. Returns whether both classes remain. */
static bool hold_out(const gridtune_folds *folds, size_t fold, solver *dual) {
    bool has_both = true;
    for (const class_block *block = dual->blocks; block < dual->blocks + dual->n_blocks; block++) {
        size_t n_left = 0;
        for (size_t i = block->first; i < block->first + block->panel->count; i++) {
            if (gridtune_fold_trains_on(folds, fold, dual->rows[i]))
                n_left++;
            else
                dual->variables[i] = (variable){0};
        }
        has_both &= n_left > 0;
    }
    return has_both;
}

/* The folds' terms follow each other. Returns how many there are now. */
static size_t store_fold(const solver *dual, size_t fold, size_t n_stored, subproblem *problem) {
    size_t first = n_stored;
    for (size_t i = 0; i < dual->width; i++)
        if (dual->variables[i].value != 0) {
            problem->fold_vectors[n_stored] = dual->rows[i];
            problem->fold_coefficients[n_stored++] = dual->variables[i].value;
        }
    problem->calibration.without_fold[fold] =
        (svm_decision){.n_terms = n_stored - first,
                       .vectors = problem->fold_vectors + first,
                       .coefficients = problem->fold_coefficients + first,
                       .offset = dual->offset};
    return n_stored;
}

/* A held-out row's residual gives its decision value, which is 0 if a class is not there to train
 * on. */
static void calibrate(const split_cache *split, size_t number, thread_workspace *workspace) {
    subproblem *problem = &split->subproblems[number];
    const gridtune_folds *folds = split->folds;
    solver *dual = &workspace->dual;
    size_t count = 0;
    size_t n_stored = 0;
    problem->calibration_holds = true;
    for (size_t fold = platt_first_fold(folds); fold < folds->count; fold++) {
        set_up_problem(split, problem, dual);
        bool solvable = hold_out(folds, fold, dual);
        if (solvable) {
            solver_run(dual);
            problem->calibration_holds &= !dual->reached_bound;
        }
        if (solvable && problem->fold_vectors)
            n_stored = store_fold(dual, fold, n_stored, problem);
        for (size_t i = 0; i < dual->width; i++) {
            bool is_padding = dual->targets[i] == 0;
            if (is_padding || folds->of_row[dual->rows[i]] != fold)
                continue;
            workspace->points[count++] = (platt_point){
                .decision = solvable ? dual->targets[i] - dual->residuals[i] - dual->offset : 0,
                .weight = dual->targets[i] * row_weight(&split->training.rows, dual->rows[i])};
        }
    }
    problem->calibration.sigmoid = platt_fit(workspace->points, count);
}

/* This is no part of the split's memo, which may be dropped while that of `predict` is kept. */
static atomic_size_t n_solutions;

static void solve_afresh(const split_cache *split, subproblem *problem, solver *dual) {
    set_up_problem(split, problem, dual);
    if (split->latest.warm) {
        load_solution(problem, dual);
        dual->drift = split->same_precision ? problem->drift : INFINITY;
        solver_run_warm(dual, LADDER_STEP);
    } else {
        solver_run(dual);
    }
    store_solution(dual, problem);
    problem->decision.serial = ++n_solutions;
}

void subproblem_solve(const split_cache *split, size_t number, thread_workspace *workspace) {
    subproblem *problem = &split->subproblems[number];
    if (!split->reuse_unbounded || problem->reached_bound)
        solve_afresh(split, problem, &workspace->dual);
    if (!split->latest.calibrated)
        problem->calibration_holds = false;
    else if (!problem->calibration_holds)
        calibrate(split, number, workspace);
}
