/* L-BFGS, preconditioned by each score's own Hessian. With a fresh one and a single score it is
 * Newton's method. A Hessian is built only once the passes since the last have cost as much. */
#include "glm/solvers/lbfgs.h"
#include "glm/solvers/penalised.h"

#include <math.h>
#include <string.h>

#define MAX_ITERATIONS 2000
/* The Hessians cost one pass over the rows for this many columns, or for fewer with several scores,
 * of which up to so many share the reading of a column. */
#define COLUMNS_PER_PASS 12.0
#define SCORES_PER_READ 4
/* If they cost no more passes than this, they are built at the start. */
#define CHEAP_PASSES 12
/* If they take fewer products than this, they are never taken over from another fit. */
#define FEW_PRODUCTS 4e6
#define MAX_HESSIAN_ENTRIES ((size_t)1 << 23)
/* They are stale once the objective has changed by this share. */
#define STALE_CHANGE 0.02
#define MIN_PIVOT 1e-14

typedef struct ridge {
    glm_point *point;
    double *gradient; /* of the whole objective */
    glm_lbfgs history;
    symmetric_matrix *own_hessians; /* those built in this solve; NULL before any */
    symmetric_matrix *factors;      /* one for each score */
    bool factored;
    double flat_curvature; /* stands in for the diagonal until then */
} ridge;

static ridge *create_workspace(gridtune_call *call, glm_point *point) {
    const glm_problem *problem = point->problem;
    ridge *solver = call->allocate(call, GRIDTUNE_CALL, 1, sizeof *solver);
    if (!solver)
        return NULL;
    if (!glm_lbfgs_init(call, &solver->history, problem->n_coefficients))
        return NULL;
    solver->point = point;
    solver->gradient = glm_allocate_doubles(call, GRIDTUNE_CALL, problem->n_coefficients);
    solver->factors =
        call->allocate(call, GRIDTUNE_CALL, problem->n_scores, sizeof(symmetric_matrix));
    return solver->gradient && solver->factors ? solver : NULL;
}

static void take_gradient(const ridge *solver) {
    const glm_point *point = solver->point;
    size_t n_columns = point->columns.count;
    for (size_t first = 0; first < point->problem->n_coefficients; first += n_columns)
        for (size_t j = 0; j < n_columns; j++)
            solver->gradient[first + j] = glm_smooth_gradient(point, first + j, j);
}

static bool build_hessians(gridtune_call *call, ridge *solver, glm_solver_state *state) {
    const glm_point *point = solver->point;
    const glm_problem *problem = point->problem;
    if (!solver->own_hessians)
        solver->own_hessians =
            call->allocate(call, state->scope, problem->n_scores, sizeof(symmetric_matrix));
    if (!solver->own_hessians)
        return false;
    for (size_t k = 0; k < problem->n_scores; k++)
        if (!glm_cross_products(call, state->scope, problem->design, point->columns,
                                glm_row_curvature(problem, k, k), &solver->own_hessians[k]))
            return false;
    state->warm_start =
        (glm_warm_start){.hessians = solver->own_hessians, .built_at = point->objective};
    return true;
}

static bool factor_hessians(gridtune_call *call, ridge *solver, const symmetric_matrix *hessians) {
    const glm_point *point = solver->point;
    const glm_problem *problem = point->problem;
    for (size_t k = 0; k < problem->n_scores; k++) {
        symmetric_matrix *factor = &solver->factors[k];
        if (!symmetric_reset(call, GRIDTUNE_CALL, factor, hessians[k].size))
            return false;
        for (size_t j = 0; j < factor->size; j++) {
            memcpy(symmetric_row(factor, j), symmetric_row(&hessians[k], j),
                   (j + 1) * sizeof(double));
            symmetric_row(factor, j)[j] += point->lambda * problem->l2[j];
        }
        cholesky_factor(factor, MIN_PIVOT);
    }
    solver->factored = true;
    /* With several scores the moves still tell how the scores bear on each other. */
    if (problem->n_scores == 1)
        solver->history.n_moves = 0;
    return true;
}

/* Adding one number to a column's coefficient in every class changes only the penalty, which is
 * least when they sum to zero. Steps keep to that. */
static void centre_classes(const glm_problem *problem, double *values) {
    size_t n_columns = problem->design->n_columns;
    double *sums = memset(problem->coefficient_scratch, 0, n_columns * sizeof *sums);
    for (size_t k = 0; k < problem->n_scores; k++)
        ALGEBRA->add(sums, 1, values + k * n_columns, n_columns);
    for (size_t k = 0; k < problem->n_scores; k++)
        ALGEBRA->add(values + k * n_columns, -1 / (double)problem->n_scores, sums, n_columns);
}

static void precondition(const void *data, double *values) {
    const ridge *solver = data;
    const glm_problem *problem = solver->point->problem;
    size_t n_columns = problem->design->n_columns;
    for (size_t k = 0; k < problem->n_scores; k++) {
        double *of_score = values + k * n_columns;
        if (solver->factored)
            cholesky_solve(&solver->factors[k], of_score);
        else
            for (size_t j = 0; j < n_columns; j++)
                of_score[j] /= solver->flat_curvature + solver->point->lambda * problem->l2[j];
    }
    if (problem->n_scores > 1)
        centre_classes(problem, values);
}

static void choose_step(const ridge *solver) {
    double *step = solver->point->step;
    for (size_t i = 0; i < solver->history.count; i++)
        step[i] = -solver->gradient[i];
    glm_lbfgs_direction(&solver->history,
                        &(glm_preconditioner){precondition, solver, solver->factored}, NULL, step);
}

static void remember_move(ridge *solver) {
    const glm_point *point = solver->point;
    size_t count = solver->history.count;
    double *move = glm_next_move(&solver->history);
    double *change =
        memcpy(glm_next_change(&solver->history), solver->gradient, count * sizeof(double));
    take_gradient(solver);
    for (size_t i = 0; i < count; i++) {
        move[i] = point->coefficients[i] - point->origin[i];
        change[i] = solver->gradient[i] - change[i];
    }
    glm_lbfgs_commit(&solver->history);
}

/* What the Hessians cost, in passes over the rows. */
static double cost_of_hessians(const glm_problem *problem) {
    const glm_design *design = problem->design;
    if (problem->n_coefficients * design->n_columns > MAX_HESSIAN_ENTRIES)
        return INFINITY;
    double n_columns = (double)design->n_columns;
    glm_relative_cost relative_cost =
        design->storage->relative_cost(design, glm_all_columns(design));
    return n_columns / COLUMNS_PER_PASS * (double)smaller(problem->n_scores, SCORES_PER_READ) *
           (relative_cost.products + n_columns / (2 * (double)design->n_rows)) /
           relative_cost.reading;
}

static bool rebuild_hessians(gridtune_call *call, ridge *solver, glm_solver_state *state) {
    if (!build_hessians(call, solver, state))
        return false;
    return factor_hessians(call, solver, state->warm_start.hessians);
}

static bool is_stale(const glm_solver_state *state) {
    return fabs(state->point.objective - state->warm_start.built_at) >
           STALE_CHANGE * state->point.objective;
}

/* They count as stale at once, so a fit that they fail to speed up gets those of all the rows. */
static bool build_on_sample(gridtune_call *call, ridge *solver, glm_solver_state *state) {
    const glm_problem *whole = solver->point->problem;
    glm_point_set_problem(solver->point, state->sample);
    glm_evaluate(solver->point);
    bool done = build_hessians(call, solver, state);
    glm_point_set_problem(solver->point, whole);
    state->warm_start.built_at = INFINITY;
    return done;
}

static bool begin(gridtune_call *call, ridge *solver, glm_solver_state *state) {
    const glm_problem *problem = solver->point->problem;
    solver->own_hessians = NULL;
    bool is_sampled = state->sample && isfinite(cost_of_hessians(problem));
    if (is_sampled && !build_on_sample(call, solver, state))
        return false;
    glm_evaluate(solver->point);
    take_gradient(solver);
    solver->history.n_moves = 0;
    solver->factored = false;
    const glm_design *design = problem->design;
    double products =
        (double)design->n_rows * (double)(design->n_columns * problem->n_coefficients) / 2;
    if (state->warm_start.hessians && (is_sampled || products > FEW_PRODUCTS))
        return factor_hessians(call, solver, state->warm_start.hessians);
    if (state->warm_start.hessians || cost_of_hessians(problem) <= CHEAP_PASSES)
        return rebuild_hessians(call, solver, state);
    solver->flat_curvature = glm_mean_curvature(problem);
    return true;
}

glm_outcome glm_solve_ridge(gridtune_call *call, glm_solver_state *state) {
    glm_point *point = &state->point;
    ridge *solver = state->scratch =
        state->scratch ? state->scratch : create_workspace(call, point);
    if (!solver)
        return GLM_FAILED;
    if (!begin(call, solver, state))
        return GLM_FAILED;
    double cost = cost_of_hessians(point->problem);
    size_t built_in = 0;
    for (size_t iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        if ((double)(iteration - built_in) >= cost && is_stale(state)) {
            if (!rebuild_hessians(call, solver, state))
                return GLM_FAILED;
            built_in = iteration;
        }
        choose_step(solver);
        double decrease = glm_predicted_decrease(point);
        if (fabs(decrease) <=
            glm_stopping_threshold(point->problem, state->tolerance, solver->history.count)) {
            glm_take_full_step(point);
            return GLM_CONVERGED;
        }
        if (call->cancelled(call))
            return GLM_FAILED;
        if (!glm_line_search(point, decrease))
            break;
        remember_move(solver);
    }
    return GLM_STALLED;
}
