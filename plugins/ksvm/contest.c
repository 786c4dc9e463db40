/* One dual problem: that of a regression, or of one class against another. */
#include "ksvm/trainer.h"

#include "base/random.h"

#define NO_FOLD UINT8_MAX /* for padding */

static void add_run(const trainer *split, size_t r, solver *dual) {
    const settings *fit = &split->latest;
    const kernel_panel *panel = &split->panels[fit->kernel.precision][r];
    bool regression = split->order.n_classes == 0;
    bool positive = dual->n_runs == 0;
    size_t i = dual->width;
    dual->runs[dual->n_runs++] = (run){.slot = r, .panel = panel, .first = i};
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
        dual->targets[i] = 0;
        dual->variables[i] = (variable){0};
    }
}

static void pose(const trainer *split, const contest *problem, solver *dual) {
    dual->n_runs = dual->width = 0;
    dual->epsilon = split->latest.epsilon;
    dual->reach = kernel_reach(&split->latest.kernel, split->largest_norm);
    dual->tolerance = split->latest.tolerance;
    add_run(split, problem->runs[0], dual);
    if (split->order.n_classes > 0)
        add_run(split, problem->runs[1], dual);
}

static void record(const solver *dual, contest *problem) {
    size_t n_terms = 0;
    for (size_t i = 0; i < dual->width; i++)
        if (dual->variables[i].value != 0) {
            problem->vectors[n_terms] = dual->rows[i];
            problem->coefficients[n_terms++] = dual->variables[i].value;
        }
    problem->decision = (machine_decision){.n_terms = n_terms, .offset = dual->offset};
    problem->objective = solver_objective(dual);
    problem->converged = dual->converged;
    problem->reached_bound = dual->reached_bound;
}

/* Deals each class's rows to the folds in random order, and their copies with them. Returns how
 * many folds got any. */
static size_t deal_folds(const trainer *split, size_t number, station *at) {
    gt_random random = {gt_random_derive(split->seed, number)};
    size_t n_dealt = 0;
    for (size_t r = 0; r < at->dual.n_runs; r++) {
        const run *part = &at->dual.runs[r];
        const uint32_t *originals = split->order.originals + split->order.starts[part->slot];
        uint8_t *folds = at->folds + part->first;
        size_t count = 0;
        for (uint32_t j = 0; j < part->panel->count; j++)
            if (originals[j] == j)
                at->shuffled[count++] = j;
        gt_random_shuffle(&random, at->shuffled, count, count);
        for (size_t n = 0; n < count; n++)
            folds[at->shuffled[n]] = (uint8_t)(n_dealt++ % PLATT_FOLDS);
        for (size_t j = 0; j < part->panel->width; j++)
            folds[j] = j < part->panel->count ? folds[originals[j]] : NO_FOLD;
    }
    return smaller(n_dealt, PLATT_FOLDS);
}

/* A held-out row has both bounds at 0, and its residual gives its decision value. */
static void calibrate(const trainer *split, size_t number, station *at) {
    contest *problem = &split->contests[number];
    solver *dual = &at->dual;
    size_t n_folds = deal_folds(split, number, at);
    size_t count = 0;
    for (size_t fold = 0; fold < n_folds; fold++) {
        pose(split, problem, dual);
        for (size_t i = 0; i < dual->width; i++)
            if (at->folds[i] == fold)
                dual->variables[i] = (variable){0};
        solver_run(dual);
        problem->reached_bound |= dual->reached_bound;
        for (size_t i = 0; i < dual->width; i++)
            if (at->folds[i] == fold)
                at->points[count++] = (platt_point){
                    .decision = dual->targets[i] - dual->residuals[i] - dual->offset,
                    .weight = dual->targets[i] * row_weight(&split->training.rows, dual->rows[i])};
    }
    platt_sigmoid sigmoid = platt_fit(at->points, count);
    problem->decision.slope = sigmoid.slope;
    problem->decision.intercept = sigmoid.intercept;
}

void contest_solve(const trainer *split, size_t number, station *at) {
    contest *problem = &split->contests[number];
    pose(split, problem, &at->dual);
    solver_run(&at->dual);
    record(&at->dual, problem);
    if (split->latest.calibrated)
        calibrate(split, number, at);
}
