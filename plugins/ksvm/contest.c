/* One dual problem: that of a regression, or of one class against another. */
#include "ksvm/trainer.h"

#include "base/random.h"

#define N_CALIBRATION_FOLDS 5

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

/* Lists the variables, each class shuffled, so that every fifth makes a stratified fold. */
static size_t shuffle_variables(uint64_t seed, const solver *dual, uint32_t *shuffled) {
    gt_random random = {seed};
    size_t count = 0;
    for (size_t r = 0; r < dual->n_runs; r++) {
        size_t n_rows = dual->runs[r].panel->count;
        for (size_t j = 0; j < n_rows; j++)
            shuffled[count + j] = (uint32_t)(dual->runs[r].first + j);
        gt_random_shuffle(&random, shuffled + count, n_rows, n_rows);
        count += n_rows;
    }
    return count;
}

/* A held-out row has both bounds at 0, and its residual gives its decision value. */
static void calibrate(const trainer *split, size_t number, station *at) {
    contest *problem = &split->contests[number];
    solver *dual = &at->dual;
    size_t count = shuffle_variables(gt_random_derive(split->seed, number), dual, at->shuffled);
    for (size_t fold = 0; fold < kernel_least(N_CALIBRATION_FOLDS, count); fold++) {
        pose(split, problem, dual);
        for (size_t n = fold; n < count; n += N_CALIBRATION_FOLDS)
            dual->variables[at->shuffled[n]] = (variable){0};
        solver_run(dual);
        problem->reached_bound |= dual->reached_bound;
        for (size_t n = fold; n < count; n += N_CALIBRATION_FOLDS) {
            size_t i = at->shuffled[n];
            at->points[n] =
                (platt_point){.decision = dual->targets[i] - dual->residuals[i] - dual->offset,
                              .weight = dual->targets[i] * row_weight(split, dual->rows[i])};
        }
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
