/* Proximal Newton steps on a working set: the nonzero coefficients, and those that the gradient
 * pulls hardest from zero. */
#include "glm/quadratic.h"
#include "glm/solvers.h"

#include <string.h>

#define MOST_ITERATIONS 200
/* The set may double at a time, or grow by this many for each score. */
#define LEAST_GROWTH 32
/* It takes in zeros that are pulled this hard, as far as one for so many nonzeros. */
#define NEAR_PULL 0.25
#define TERMS_PER_SPARE 8
#define BISECTIONS 12
/* Sweeps of the rows that cost as much as a Hessian are counted with these. */
#define TERMS_PER_SWEEP 16.0
#define CHEAP_SWEEPS 6
#define HESSIANS_PER_SOLVE 3
#define MOST_HESSIAN_TERMS 3000
#define MOST_SWEEPS 5000
/* A Hessian still serves after a step that promised less than these shares of the objective and of
 * the step before. */
#define STALE_PROMISE 1e-2
#define STALE_RATE 0.1
/* Columns outside the set are looked at before each step, if they are at most so many times those
 * in it. Otherwise they wait until the steps have shrunk by this much. */
#define CHEAP_SURVEY 4
#define SURVEY_SHRINKAGE 1e-1
#define STEP_PRECISION 1e-3

typedef struct lasso {
    glm_descent *descent;
    const glm_problem *problem;
    bool *is_member; /* for each coefficient */
    glm_terms terms;
    uint32_t *columns; /* those of the terms, each once */
    double *pulls;     /* room */
    glm_quadratic quadratic;
    glm_sweeps sweeps;
    size_t n_sweeps; /* so far in this solve */
    glm_matrix hessian;
    bool hessian_serves;
} lasso;

static lasso *make_room(gridtune_call *call, glm_descent *descent) {
    const glm_problem *problem = descent->point.problem;
    size_t count = problem->n_coefficients;
    lasso *solver = call->allocate(call, GRIDTUNE_CALL, 1, sizeof *solver);
    if (!solver)
        return NULL;
    *solver = (lasso){.descent = descent,
                      .problem = problem,
                      .is_member = call->allocate(call, GRIDTUNE_CALL, count, sizeof(bool)),
                      .columns = call->allocate(call, GRIDTUNE_CALL, problem->design->n_columns,
                                                sizeof(uint32_t)),
                      .pulls = problem->coefficient_room};
    return solver->is_member && solver->columns && glm_terms_start(call, &solver->terms, problem) &&
                   glm_quadratic_start(call, &solver->quadratic, count)
               ? solver
               : NULL;
}

/* How many times over the gradient outweighs the penalty that holds a coefficient at zero. */
static double pull_on(const lasso *solver, size_t k, size_t j) {
    const glm_point *point = &solver->descent->point;
    return fabs(point->gradient[k * solver->problem->design->n_columns + j]) /
           (point->lambda * solver->problem->l1[j]);
}

/* Makes the set anew: the intercepts, the nonzeros, and zeros that are pulled beyond `bar`. */
static void choose_terms(lasso *solver, double bar) {
    const glm_problem *problem = solver->problem;
    glm_point *point = &solver->descent->point;
    size_t n_columns = problem->design->n_columns;
    glm_terms *terms = &solver->terms;
    terms->count = 0;
    for (size_t k = 0, at = 0; k < problem->n_scores; k++) {
        for (size_t j = 0; j < n_columns; j++, at++) {
            solver->is_member[at] = j == 0 || point->coefficients[at] != 0 ||
                                    (bar < INFINITY && pull_on(solver, k, j) > bar);
            if (solver->is_member[at])
                terms->columns[terms->count++] = (uint32_t)j;
        }
        terms->starts[k + 1] = terms->count;
    }
    size_t count = 0;
    for (size_t j = 0; j < n_columns; j++) {
        bool used = false;
        for (size_t k = 0; k < problem->n_scores; k++)
            used |= solver->is_member[k * n_columns + j];
        if (used)
            solver->columns[count++] = (uint32_t)j;
    }
    point->columns = glm_columns(problem->design, solver->columns, count);
    memset(point->step, 0, problem->n_coefficients * sizeof *point->step);
    solver->hessian_serves = false;
}

/* A bar that about `limit` of the pulls pass, and no fewer. */
static double bar_for(const double *pulls, size_t count, size_t limit) {
    double low = NEAR_PULL, high = 1;
    for (size_t i = 0; i < count; i++)
        high = pulls[i] > high ? pulls[i] : high;
    for (int round = 0; round < BISECTIONS; round++) {
        double middle = sqrt(low * high);
        size_t n_above = 0;
        for (size_t i = 0; i < count; i++)
            n_above += pulls[i] > middle;
        *(n_above >= limit ? &low : &high) = middle;
    }
    return low;
}

/* Looks at every coefficient, and makes the set anew if one outside it wants to move. */
static void survey(lasso *solver) {
    const glm_problem *problem = solver->problem;
    const glm_point *point = &solver->descent->point;
    size_t n_columns = problem->design->n_columns;
    glm_complete_gradient(point);
    size_t n_near = 0, n_pulled = 0, n_nonzero = 0;
    bool outside = false;
    for (size_t k = 0; k < problem->n_scores; k++) {
        for (size_t j = 1, at = k * n_columns + 1; j < n_columns; j++, at++) {
            double pull = solver->pulls[n_near] =
                point->coefficients[at] == 0 ? pull_on(solver, k, j) : 0;
            n_nonzero += point->coefficients[at] != 0;
            n_near += pull > NEAR_PULL;
            n_pulled += pull > 1;
            outside |= (pull > 1) & !solver->is_member[at];
        }
    }
    /* Some that nearly want to move come too, which saves making the set anew for them. */
    size_t limit = glm_least(n_nonzero + LEAST_GROWTH * problem->n_scores,
                             2 * n_pulled + n_nonzero / TERMS_PER_SPARE);
    if (outside)
        choose_terms(solver, n_near > limit ? bar_for(solver->pulls, n_near, limit) : NEAR_PULL);
}

static void pose_quadratic(lasso *solver) {
    const glm_problem *problem = solver->problem;
    const glm_point *point = &solver->descent->point;
    glm_quadratic *quadratic = &solver->quadratic;
    for (size_t k = 0, i = 0; k < problem->n_scores; k++) {
        for (; i < solver->terms.starts[k + 1]; i++) {
            size_t j = solver->terms.columns[i], at = k * problem->design->n_columns + j;
            quadratic->values[i] = point->coefficients[at];
            quadratic->slopes[i] = point->gradient[at];
            quadratic->l1[i] = point->lambda * problem->l1[j];
            quadratic->l2[i] = point->lambda * problem->l2[j];
        }
    }
    quadratic->negligible =
        glm_negligible(problem, solver->descent->tolerance, solver->terms.count);
    quadratic->precision = STEP_PRECISION;
}

static void take_step(const lasso *solver) {
    const glm_point *point = &solver->descent->point;
    for (size_t k = 0, i = 0; k < solver->problem->n_scores; k++) {
        for (; i < solver->terms.starts[k + 1]; i++) {
            size_t at = k * solver->problem->design->n_columns + solver->terms.columns[i];
            point->step[at] = solver->quadratic.values[i] - point->coefficients[at];
        }
    }
}

/* How many more sweeps of the rows are worth trying before a Hessian. */
static size_t sweeps_allowed(const lasso *solver) {
    double n_terms = (double)solver->terms.count;
    double price =
        n_terms / TERMS_PER_SWEEP * (1 + n_terms / (double)solver->problem->design->n_rows);
    size_t budget = (size_t)(HESSIANS_PER_SOLVE * price);
    if (solver->terms.count > MOST_HESSIAN_TERMS)
        budget = MOST_SWEEPS;
    else if (solver->descent->legacy.n_sweeps >= budget || price <= CHEAP_SWEEPS)
        budget = 0;
    return budget > solver->n_sweeps ? budget - solver->n_sweeps : 0;
}

static glm_outcome minimise_by_hessian(gridtune_call *call, lasso *solver) {
    if (!solver->hessian_serves) {
        if (!glm_reset(call, GRIDTUNE_CALL, &solver->hessian, solver->terms.count))
            return GLM_FAILED;
        glm_add_hessian(solver->problem, &solver->terms, &solver->hessian);
        glm_mirror(&solver->hessian);
        solver->hessian_serves = true;
    }
    pose_quadratic(solver);
    return glm_minimise(call, &solver->quadratic, &solver->hessian);
}

/* Leaves the minimum of the Newton model in the quadratic's values. */
static glm_outcome minimise_model(gridtune_call *call, lasso *solver) {
    size_t allowed = sweeps_allowed(solver), left = allowed;
    glm_outcome outcome = GLM_STALLED;
    pose_quadratic(solver);
    if (allowed) {
        outcome = glm_sweep_rows(call, &solver->quadratic, &solver->sweeps, solver->problem,
                                 &solver->terms, &left);
        solver->n_sweeps += allowed - left;
        /* A fit that runs out would have needed more. */
        if (!left)
            solver->descent->legacy.n_sweeps = 2 * solver->n_sweeps;
    }
    if (outcome != GLM_STALLED || solver->terms.count > MOST_HESSIAN_TERMS)
        return outcome;
    return minimise_by_hessian(call, solver);
}

/* With more columns than rows, a survey far from the minimum would fill the set with passers-by. */
static bool surveys_always(const glm_point *point) {
    const glm_design *design = point->problem->design;
    return design->n_columns <= design->n_rows &&
           design->n_columns <= CHEAP_SURVEY * point->columns.count + LEAST_GROWTH;
}

glm_outcome glm_solve_lasso(gridtune_call *call, glm_descent *descent) {
    glm_point *point = &descent->point;
    const glm_problem *problem = point->problem;
    lasso *solver = descent->room = descent->room ? descent->room : make_room(call, descent);
    if (!solver)
        return GLM_FAILED;
    solver->n_sweeps = 0;
    choose_terms(solver, INFINITY);
    glm_evaluate(point);
    bool due = surveys_always(point) || point->columns.count == 1;
    double surveyed_at = 0, previous = INFINITY;
    for (size_t iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        if (due)
            survey(solver);
        glm_outcome outcome = call->cancelled(call) ? GLM_FAILED : minimise_model(call, solver);
        if (outcome == GLM_FAILED)
            return GLM_FAILED;
        take_step(solver);
        double promise = glm_promise(point);
        bool settled = fabs(promise) <= solver->quadratic.negligible;
        if (settled && due) {
            glm_finish(point);
            return outcome;
        }
        if (!glm_descend(point, promise) && !settled)
            break;
        solver->hessian_serves &=
            problem->family == GLM_GAUSSIAN ||
            (promise < STALE_PROMISE * point->objective && promise < STALE_RATE * previous);
        previous = promise;
        surveyed_at = due || !iteration ? promise : surveyed_at;
        due = settled || surveys_always(point) || problem->family == GLM_GAUSSIAN ||
              promise <= SURVEY_SHRINKAGE * surveyed_at;
    }
    return GLM_STALLED;
}
