#include "ksvm/train.h"

#include "base/random.h"
#include "common/machine/schema.h"
#include "ksvm/platt.h"
#include "ksvm/sigma.h"
#include "ksvm/solver.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#define N_CALIBRATION_FOLDS 5

/* The typical error of a stored float, as a share of the kernel's reach. */
#define FLOAT_ERROR 0x1p-25

/* Beyond this, residuals could pass for BARRED. */
#define LARGEST_REACH 1e150

/* One dual problem, and its latest solution. */
typedef struct contest {
    size_t runs[2];
    machine_decision decision;
    uint32_t *vectors; /* the decision's arrays */
    double *coefficients;
    double objective;
    bool converged;
    bool reached_bound;
} contest;

typedef struct station {
    solver dual;
    uint32_t *shuffled; /* for calibration: the variables that are rows */
    platt_point *points;
} station;

/* What a fit depends on, besides the split. */
typedef struct settings {
    kernel_function kernel;
    double cost;
    double epsilon;
    double tolerance;
    bool calibrated;
} settings;

/* The split's memo. */
typedef struct trainer {
    kernel_rows training;
    machine_order order;
    double *norms; /* squared, by row */
    double largest_norm;
    double sigma;                              /* 0 until it is estimated */
    kernel_panel *panels[KERNEL_N_PRECISIONS]; /* one for each run */
    size_t n_contests;
    contest *contests;
    size_t n_stations;
    station *stations;
    settings latest;
    double *class_weights; /* of the latest fit, by run */
    uint64_t seed;
    atomic_size_t next_contest;
    bool keeps_unbounded; /* whether solutions that never reached a bound still stand */
} trainer;

static size_t run_length(const machine_order *order, size_t r) {
    return order->starts[r + 1] - order->starts[r];
}

/* ---- Setting up ---- */

static bool create_contests(gridtune_call *call, trainer *split) {
    const machine_order *order = &split->order;
    size_t k = order->n_classes;
    size_t n_terms = split->training.rows.n_rows * (k == 0 ? 1 : k - 1);
    split->n_contests = machine_n_decisions(k);
    uint32_t *vectors = NULL;
    double *coefficients = NULL;
    if (!(vectors = call->allocate(call, GRIDTUNE_SPLIT, n_terms, sizeof *vectors)) ||
        !(coefficients = call->allocate(call, GRIDTUNE_SPLIT, n_terms, sizeof *coefficients)) ||
        !(split->contests =
              call->allocate(call, GRIDTUNE_SPLIT, split->n_contests, sizeof(contest))))
        return false;
    contest *next = split->contests;
    if (k == 0)
        *next = (contest){.vectors = vectors, .coefficients = coefficients};
    for (size_t a = 0; a < k; a++)
        for (size_t b = a + 1; b < k; b++) {
            *next++ = (contest){.runs = {a, b}, .vectors = vectors, .coefficients = coefficients};
            vectors += run_length(order, a) + run_length(order, b);
            coefficients += run_length(order, a) + run_length(order, b);
        }
    return true;
}

static bool create_stations(gridtune_call *call, trainer *split) {
    /* Threads that solve different pairs do not share rows, which only a single fit can afford. */
    split->n_stations =
        call->kept ? kernel_least(call->lanes, kernel_most(split->n_contests, 1)) : 1;
    kernel_cache_plan plan = {.source = &split->training,
                              .n_slots = split->order.n_runs,
                              .memory = (size_t)(MACHINE_FIT_SHARE * (double)call->memory) /
                                        split->n_stations,
                              .many_kernels = !call->kept};
    for (size_t r = 0; r < plan.n_slots; r++) {
        plan.widest = kernel_most(plan.widest, kernel_padded(run_length(&split->order, r)));
        plan.total_width += kernel_padded(run_length(&split->order, r));
    }
    size_t width = kernel_least(2 * plan.widest, plan.total_width);
    split->stations = call->allocate(call, GRIDTUNE_SPLIT, split->n_stations, sizeof(station));
    for (size_t s = 0; split->stations && s < split->n_stations; s++) {
        station *made = &split->stations[s];
        if (!solver_create(call, &plan, width, &made->dual) ||
            !(made->shuffled = call->allocate(call, GRIDTUNE_SPLIT, width, sizeof(uint32_t))) ||
            !(made->points = call->allocate(call, GRIDTUNE_SPLIT, width, sizeof(platt_point))))
            return false;
    }
    return split->stations != NULL;
}

static bool create_trainer(gridtune_call *call, const gridtune_rows *rows, trainer *split) {
    split->training = kernel_training_rows(call, rows);
    if (!machine_order_create(call, rows, &split->order) ||
        !(split->norms = call->allocate(call, GRIDTUNE_SPLIT, rows->n_rows, sizeof(double))) ||
        !(split->class_weights =
              call->allocate(call, GRIDTUNE_SPLIT, split->order.n_runs, sizeof(double))))
        return false;
    for (size_t i = 0; i < rows->n_rows; i++) {
        split->norms[i] = kernel_squared_norm(kernel_row_at(&split->training, i));
        split->largest_norm = fmax(split->largest_norm, split->norms[i]);
    }
    return create_contests(call, split) && create_stations(call, split);
}

static bool create_panels(gridtune_call *call, trainer *split, kernel_precision precision) {
    const machine_order *order = &split->order;
    kernel_panel *panels = call->allocate(call, GRIDTUNE_SPLIT, order->n_runs, sizeof *panels);
    for (size_t r = 0; panels && r < order->n_runs; r++)
        if (!kernel_panel_create(call, GRIDTUNE_SPLIT, &split->training, order->rows,
                                 order->starts[r], run_length(order, r), precision, &panels[r]))
            return false;
    split->panels[precision] = panels;
    return panels != NULL;
}

static double row_weight(const trainer *split, size_t row) {
    return split->training.rows.weights ? split->training.rows.weights[row] : 1;
}

/* ---- Precision ---- */

/* What the rounding error of a kernel entry between a row and itself is proportional to. */
static double error_scale(const kernel_function *kernel, double norm) {
    if (kernel->kind == KERNEL_SIGMOID)
        return 1 + kernel->gamma * norm + fabs(kernel->coef0);
    return kernel_reach(kernel, norm) * (kernel->kind == KERNEL_POLYNOMIAL ? kernel->degree : 1);
}

/* A residual sums one rounding error for each variable, times its value. They are independent, so
 * they add in squares; at worst every variable of the two heaviest classes is at its bound. */
static kernel_precision choose_precision(const trainer *split, const settings *fit) {
    const machine_order *order = &split->order;
    double heaviest[2] = {0};
    for (size_t r = 0; r < order->n_runs; r++) {
        double squares = 0;
        for (size_t i = order->starts[r]; i < order->starts[r + 1]; i++) {
            size_t row = order->rows[i];
            double bound = fit->cost * split->class_weights[r] * row_weight(split, row);
            squares += bound * bound * error_scale(&fit->kernel, split->norms[row]);
        }
        heaviest[1] = fmax(heaviest[1], fmin(heaviest[0], squares));
        heaviest[0] = fmax(heaviest[0], squares);
    }
    double scale = error_scale(&fit->kernel, split->largest_norm);
    double error = FLOAT_ERROR * sqrt(scale * (heaviest[0] + heaviest[1]));
    return error <= fit->tolerance ? KERNEL_FLOAT : KERNEL_DOUBLE;
}

/* ---- One problem ---- */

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
        double bound = fit->cost * split->class_weights[r] * row_weight(split, row);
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

static void run_station(void *data, size_t item, size_t lane) {
    (void)lane;
    trainer *split = data;
    station *at = &split->stations[item];
    kernel_cache_use(&at->dual.cache, &split->latest.kernel);
    for (size_t c = split->next_contest++; c < split->n_contests; c = split->next_contest++) {
        contest *problem = &split->contests[c];
        if (split->keeps_unbounded && !problem->reached_bound)
            continue;
        pose(split, problem, &at->dual);
        solver_run(&at->dual);
        record(&at->dual, problem);
        if (split->latest.calibrated)
            calibrate(split, c, at);
    }
}

/* ---- A fit ---- */

/* Returns whether they are those of the latest fit. */
static bool take_class_weights(const gridtune_call *call, trainer *split) {
    bool same = true;
    for (size_t r = 0; r < split->order.n_runs; r++) {
        bool weighted = call->class_weights && split->order.n_classes > 0;
        double weight = weighted ? call->class_weights[split->order.classes[r]] : 1;
        same &= weight == split->class_weights[r];
        split->class_weights[r] = weight;
    }
    return same;
}

static bool take_settings(gridtune_call *call, trainer *split) {
    const gridtune_value *values = call->values;
    bool regression = split->order.n_classes == 0;
    settings fit = {.kernel = machine_kernel(call),
                    .cost = values[MACHINE_COST].number,
                    .epsilon = regression ? values[MACHINE_EPSILON].number : 0,
                    .tolerance = values[MACHINE_TOLERANCE].number,
                    .calibrated = call->probabilities && !regression};
    if (values[MACHINE_GAMMA].word) {
        if (split->sigma == 0 && !sigma_estimate(call, &split->training, &split->sigma))
            return false;
        fit.kernel.gamma = split->sigma;
    }
    if (!machine_check_reach(call, &fit.kernel, split->largest_norm, LARGEST_REACH))
        return false;
    bool same_weights = take_class_weights(call, split);
    fit.kernel.precision = choose_precision(split, &fit);
    const settings *latest = &split->latest;
    split->keeps_unbounded = same_weights && kernel_equal(&fit.kernel, &latest->kernel) &&
                             fit.cost >= latest->cost && fit.epsilon == latest->epsilon &&
                             fit.tolerance == latest->tolerance &&
                             fit.calibrated == latest->calibrated;
    split->latest = fit;
    split->seed = call->seed;
    return split->panels[fit.kernel.precision] || create_panels(call, split, fit.kernel.precision);
}

static bool solve_contests(gridtune_call *call, trainer *split) {
    split->next_contest = 0;
    if (split->n_stations == 1) {
        split->stations->dual.cache.call = call;
        run_station(split, 0, 0);
    } else {
        call->parallel(call, split->n_stations, run_station, split);
    }
    return !call->cancelled(call);
}

static bool copy_decisions(gridtune_call *call, const trainer *split, machine *model) {
    size_t n_terms = 0;
    for (size_t c = 0; c < split->n_contests; c++)
        n_terms += split->contests[c].decision.n_terms;
    uint32_t *vectors = NULL;
    double *coefficients = NULL;
    if (!(vectors = call->allocate(call, GRIDTUNE_MODEL, n_terms, sizeof *vectors)) ||
        !(coefficients = call->allocate(call, GRIDTUNE_MODEL, n_terms, sizeof *coefficients)))
        return false;
    for (size_t c = 0; c < split->n_contests; c++) {
        const contest *problem = &split->contests[c];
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
    return isfinite(model->objective) ||
           call->fail(call, "the solution overflows; use scale=true, or a lower cost");
}

bool train_machine(gridtune_call *call, const gridtune_rows *rows, void **model) {
    trainer *split = call->memo(call, GRIDTUNE_SPLIT, sizeof *split);
    if (!split || (!split->stations && !create_trainer(call, rows, split)) ||
        !take_settings(call, split) || !solve_contests(call, split))
        return false;
    *model = machine_create(call, &split->training, &split->order, &split->latest.kernel);
    return *model && copy_decisions(call, split, *model);
}
