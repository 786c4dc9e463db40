/* Steps on a working set: the nonzero coefficients, and those that the gradient pulls hardest from
 * zero. They are proximal Newton steps if a Hessian is cheap, or once orthant-wise steps have cost
 * as much. */
#include "glm/orthant.h"
#include "glm/quadratic.h"
#include "glm/solvers.h"

#include <math.h>
#include <string.h>

#define MOST_NEWTON_STEPS 200
#define MOST_STEPS 5000
/* The set may double at a time, or grow by this many for each score. */
#define LEAST_GROWTH 32
/* It takes in zeros that are pulled this hard, as far as one for so many nonzeros. */
#define NEAR_PULL 0.25
#define TERMS_PER_SPARE 8
#define BISECTIONS 12
/* A Hessian costs one pass over the rows for this many terms. One that costs few passes, or takes
 * few products, is always used. */
#define TERMS_PER_PASS 12.0
#define CHEAP_PASSES 8
#define TRIFLING_PRODUCTS 3e7
#define HESSIANS_PER_SOLVE 4
#define MOST_HESSIAN_TERMS 3000
/* The products of all columns are worth having for a set that has one in so many. */
#define GRAM_PER_TERM 3
/* A Hessian still serves after a step that promised less than these shares of the objective and of
 * the step before. */
#define STALE_PROMISE 1e-2
#define STALE_RATE 0.1
/* Columns outside the set are looked at before each step, if they are at most so many times those
 * in it. Otherwise they wait until the steps have shrunk by this much. */
#define CHEAP_SURVEY 4
#define SURVEY_SHRINKAGE 1e-1
#define ORTHANT_SHRINKAGE 1e-2
#define STEP_PRECISION 1e-3

typedef struct lasso {
    glm_descent *descent;
    const glm_problem *problem;
    bool *is_member; /* for each coefficient */
    glm_terms terms;
    uint32_t *columns; /* those of the terms, each once */
    glm_effort effort; /* of those columns */
    double *pulls;     /* room */
    glm_quadratic quadratic;
    glm_matrix hessian;
    bool hessian_serves;
    glm_orthant orthant; /* zeroed until it is needed */
    bool history_serves;
    size_t n_passes; /* orthant-wise steps, so far in this solve */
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
                glm_terms_add(terms, j, at);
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
    point->columns = (glm_columns){solver->columns, count};
    solver->effort = problem->design->storage->effort(problem->design, point->columns);
    memset(point->step, 0, problem->n_coefficients * sizeof *point->step);
    solver->hessian_serves = solver->history_serves = false;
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
    size_t limit = smaller(n_nonzero + LEAST_GROWTH * problem->n_scores,
                           2 * n_pulled + n_nonzero / TERMS_PER_SPARE);
    if (outside)
        choose_terms(solver, n_near > limit ? bar_for(solver->pulls, n_near, limit) : NEAR_PULL);
}

/* A gaussian Hessian is part of the columns' products, which every later set can share. */
static bool build_hessian(gridtune_call *call, lasso *solver) {
    const glm_terms *terms = &solver->terms;
    glm_design *design = solver->problem->design;
    if (solver->problem->family != GLM_GAUSSIAN ||
        design->n_columns > GRAM_PER_TERM * terms->count) {
        if (!glm_hessian(call, solver->problem, terms, &solver->hessian))
            return false;
        glm_mirror(&solver->hessian);
        return true;
    }
    if (!glm_gram(call, design) || !glm_reset(call, GRIDTUNE_CALL, &solver->hessian, terms->count))
        return false;
    for (size_t i = 0; i < terms->count; i++)
        for (size_t j = 0; j < terms->count; j++)
            glm_row(&solver->hessian, i)[j] =
                glm_row(&design->gram, terms->columns[i])[terms->columns[j]];
    return true;
}

static glm_outcome aim_by_hessian(gridtune_call *call, lasso *solver, double negligible,
                                  double *promise) {
    const glm_problem *problem = solver->problem;
    const glm_terms *terms = &solver->terms;
    glm_point *point = &solver->descent->point;
    glm_quadratic *quadratic = &solver->quadratic;
    if (!solver->hessian_serves && !build_hessian(call, solver))
        return GLM_FAILED;
    for (size_t i = 0; i < terms->count; i++) {
        quadratic->values[i] = point->coefficients[terms->places[i]];
        quadratic->slopes[i] = point->gradient[terms->places[i]];
        quadratic->l1[i] = point->lambda * problem->l1[terms->columns[i]];
        quadratic->l2[i] = point->lambda * problem->l2[terms->columns[i]];
    }
    quadratic->negligible = negligible;
    quadratic->precision = STEP_PRECISION;
    glm_outcome outcome = glm_minimise(call, quadratic, &solver->hessian);
    for (size_t i = 0; i < terms->count; i++)
        point->step[terms->places[i]] =
            quadratic->values[i] - point->coefficients[terms->places[i]];
    double previous = *promise;
    *promise = glm_promise(point);
    solver->hessian_serves =
        problem->family == GLM_GAUSSIAN ||
        (*promise < STALE_PROMISE * point->objective && *promise < STALE_RATE * previous);
    solver->history_serves = false;
    return outcome;
}

static glm_outcome aim_by_history(gridtune_call *call, lasso *solver, double *promise) {
    glm_orthant *orthant = &solver->orthant;
    if (!orthant->point &&
        !glm_orthant_start(call, orthant, &solver->descent->point, &solver->terms))
        return GLM_FAILED;
    if (solver->history_serves)
        glm_orthant_learn(orthant);
    else
        glm_orthant_forget(orthant);
    solver->history_serves = true;
    solver->hessian_serves = false;
    solver->n_passes++;
    *promise = glm_orthant_aim(orthant);
    return GLM_CONVERGED;
}

static bool wants_hessian(const lasso *solver) {
    const glm_problem *problem = solver->problem;
    const glm_point *point = &solver->descent->point;
    double n_terms = (double)solver->terms.count;
    double n_rows = solver->effort.reading * (double)problem->design->n_rows; /* in effect */
    double squared =
        n_terms * n_terms * (solver->effort.products / solver->effort.reading + n_terms / n_rows);
    double price = squared / (double)(point->columns.count * problem->n_scores) / TERMS_PER_PASS;
    glm_legacy *legacy = &solver->descent->legacy;
    if (solver->terms.count > MOST_HESSIAN_TERMS)
        return false;
    /* A fit that runs out of steps would have needed more. */
    if ((double)solver->n_passes >= HESSIANS_PER_SOLVE * price)
        legacy->n_passes = fmax(legacy->n_passes, 2 * (double)solver->n_passes);
    return price <= CHEAP_PASSES || n_rows * squared / 2 <= TRIFLING_PRODUCTS ||
           legacy->n_passes >= HESSIANS_PER_SOLVE * price;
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
    solver->n_passes = 0;
    choose_terms(solver, INFINITY);
    glm_evaluate(point);
    bool due = surveys_always(point) || point->columns.count == 1;
    double surveyed_at = 0, promise = INFINITY;
    for (size_t n_steps = 0; n_steps < MOST_STEPS && n_steps - solver->n_passes < MOST_NEWTON_STEPS;
         n_steps++) {
        if (due)
            survey(solver);
        double negligible = glm_negligible(problem, descent->tolerance, solver->terms.count);
        bool newton = wants_hessian(solver);
        glm_outcome outcome = newton ? aim_by_hessian(call, solver, negligible, &promise)
                                     : aim_by_history(call, solver, &promise);
        if (outcome == GLM_FAILED || call->cancelled(call))
            return GLM_FAILED;
        point->keeps_signs = !newton;
        bool settled = fabs(promise) <= negligible;
        if (settled && due) {
            glm_finish(point);
            return outcome;
        }
        if (!glm_descend(point, promise) && !settled)
            break;
        surveyed_at = due || !n_steps ? promise : surveyed_at;
        due = settled || (newton ? surveys_always(point) || problem->family == GLM_GAUSSIAN ||
                                       promise <= SURVEY_SHRINKAGE * surveyed_at
                                 : promise <= ORTHANT_SHRINKAGE * surveyed_at);
    }
    return GLM_STALLED;
}
