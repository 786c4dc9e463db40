/* L-BFGS, preconditioned by each score's own Hessian. With a fresh one and a single score it is
 * Newton's method. A Hessian is built only once the passes since the last have cost as much. */
#include "glm/history.h"
#include "glm/solvers.h"

#include <math.h>
#include <string.h>

#define MOST_ITERATIONS 2000
/* The Hessians cost one pass over the rows for this many columns, or for fewer with several scores,
 * of which up to so many share the reading of a column. */
#define COLUMNS_PER_PASS 12.0
#define SCORES_PER_READ 4
/* If they cost no more passes than this, they are built at the start. */
#define CHEAP_PASSES 12
/* If they take fewer products than this, they are never taken over from another fit. */
#define TRIFLING_PRODUCTS 4e6
#define MOST_HESSIAN_ENTRIES ((size_t)1 << 23)
/* They are stale once the objective has changed by this share. */
#define STALE_CHANGE 0.02
#define LEAST_PIVOT 1e-14

typedef struct ridge {
    glm_point *point;
    double *gradient; /* of the whole objective */
    glm_history history;
    glm_matrix *own_hessians; /* those built in this solve; NULL before any */
    glm_matrix *factors;      /* one for each score */
    bool factored;
    double flat_curvature; /* stands in for the diagonal until then */
} ridge;

static ridge *make_room(gridtune_call *call, glm_point *point) {
    const glm_problem *problem = point->problem;
    ridge *solver = call->allocate(call, GRIDTUNE_CALL, 1, sizeof *solver);
    if (!solver || !glm_history_start(call, &solver->history, problem->n_coefficients))
        return NULL;
    solver->point = point;
    solver->gradient = glm_numbers(call, GRIDTUNE_CALL, problem->n_coefficients);
    solver->factors = call->allocate(call, GRIDTUNE_CALL, problem->n_scores, sizeof(glm_matrix));
    return solver->gradient && solver->factors ? solver : NULL;
}

static void take_gradient(const ridge *solver) {
    const glm_point *point = solver->point;
    size_t n_columns = point->columns.count;
    for (size_t first = 0; first < point->problem->n_coefficients; first += n_columns)
        for (size_t j = 0; j < n_columns; j++)
            solver->gradient[first + j] = glm_smooth_gradient(point, first + j, j);
}

static bool build_hessians(gridtune_call *call, ridge *solver, glm_descent *descent) {
    const glm_point *point = solver->point;
    const glm_problem *problem = point->problem;
    if (!solver->own_hessians)
        solver->own_hessians =
            call->allocate(call, descent->scope, problem->n_scores, sizeof(glm_matrix));
    for (size_t k = 0; solver->own_hessians && k < problem->n_scores; k++)
        if (!glm_square(call, descent->scope, problem->design, point->columns,
                        glm_row_curvature(problem, k, k), &solver->own_hessians[k]))
            return false;
    descent->legacy = (glm_legacy){.hessians = solver->own_hessians, .built_at = point->objective};
    return solver->own_hessians != NULL;
}

static bool factor_hessians(gridtune_call *call, ridge *solver, const glm_matrix *hessians) {
    const glm_point *point = solver->point;
    const glm_problem *problem = point->problem;
    for (size_t k = 0; k < problem->n_scores; k++) {
        glm_matrix *factor = &solver->factors[k];
        if (!glm_reset(call, GRIDTUNE_CALL, factor, hessians[k].size))
            return false;
        for (size_t j = 0; j < factor->size; j++) {
            memcpy(glm_row(factor, j), glm_row(&hessians[k], j), (j + 1) * sizeof(double));
            glm_row(factor, j)[j] += point->lambda * problem->l2[j];
        }
        glm_factor(factor, LEAST_PIVOT);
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
    double *sums = memset(problem->coefficient_room, 0, n_columns * sizeof *sums);
    for (size_t k = 0; k < problem->n_scores; k++)
        GLM_ROUTINES->add(sums, 1, values + k * n_columns, n_columns);
    for (size_t k = 0; k < problem->n_scores; k++)
        GLM_ROUTINES->add(values + k * n_columns, -1 / (double)problem->n_scores, sums, n_columns);
}

static void precondition(const void *data, double *values) {
    const ridge *solver = data;
    const glm_problem *problem = solver->point->problem;
    size_t n_columns = problem->design->n_columns;
    for (size_t k = 0; k < problem->n_scores; k++) {
        double *of_score = values + k * n_columns;
        if (solver->factored)
            glm_solve(&solver->factors[k], of_score);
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
    glm_history_steer(&solver->history,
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
    glm_history_commit(&solver->history);
}

/* What the Hessians cost, in passes over the rows. */
static double price_of_hessians(const glm_problem *problem) {
    const glm_design *design = problem->design;
    if (problem->n_coefficients * design->n_columns > MOST_HESSIAN_ENTRIES)
        return INFINITY;
    double n_columns = (double)design->n_columns;
    glm_effort effort = design->storage->effort(design, glm_all_columns(design));
    return n_columns / COLUMNS_PER_PASS * (double)smaller(problem->n_scores, SCORES_PER_READ) *
           (effort.products + n_columns / (2 * (double)design->n_rows)) / effort.reading;
}

static bool renew(gridtune_call *call, ridge *solver, glm_descent *descent) {
    return build_hessians(call, solver, descent) &&
           factor_hessians(call, solver, descent->legacy.hessians);
}

static bool is_stale(const glm_descent *descent) {
    return fabs(descent->point.objective - descent->legacy.built_at) >
           STALE_CHANGE * descent->point.objective;
}

static bool begin(gridtune_call *call, ridge *solver, glm_descent *descent) {
    const glm_problem *problem = solver->point->problem;
    glm_evaluate(solver->point);
    take_gradient(solver);
    solver->history.n_moves = 0;
    solver->own_hessians = NULL;
    solver->factored = false;
    const glm_design *design = problem->design;
    double products =
        (double)design->n_rows * (double)(design->n_columns * problem->n_coefficients) / 2;
    if (descent->legacy.hessians && products > TRIFLING_PRODUCTS)
        return factor_hessians(call, solver, descent->legacy.hessians);
    if (descent->legacy.hessians || price_of_hessians(problem) <= CHEAP_PASSES)
        return renew(call, solver, descent);
    solver->flat_curvature = glm_mean_curvature(problem);
    return true;
}

glm_outcome glm_solve_ridge(gridtune_call *call, glm_descent *descent) {
    glm_point *point = &descent->point;
    ridge *solver = descent->room = descent->room ? descent->room : make_room(call, point);
    if (!solver || !begin(call, solver, descent))
        return GLM_FAILED;
    double price = price_of_hessians(point->problem);
    size_t built_in = 0;
    for (size_t iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        if ((double)(iteration - built_in) >= price && is_stale(descent)) {
            if (!renew(call, solver, descent))
                return GLM_FAILED;
            built_in = iteration;
        }
        choose_step(solver);
        double promise = glm_promise(point);
        if (fabs(promise) <=
            glm_negligible(point->problem, descent->tolerance, solver->history.count)) {
            glm_finish(point);
            return GLM_CONVERGED;
        }
        if (call->cancelled(call))
            return GLM_FAILED;
        if (!glm_descend(point, promise))
            break;
        remember_move(solver);
    }
    return GLM_STALLED;
}
