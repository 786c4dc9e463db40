#include "glm/path.h"

#include "glm/quadratic.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A ridge penalty makes no coefficient zero, so its ladder starts where that of this alpha does. */
#define LEAST_ALPHA 0.1
/* A lambda this near to a rung, in powers of ten, is on it. */
#define ON_RUNG 1e-9
/* A rung is only a start, so its tolerance is no less than this. */
#define RUNG_TOLERANCE 1e-8
/* Up to these widths, a gaussian fit works from the products of all pairs of columns. */
#define MOST_GRAM_COLUMNS_RIDGE 4000
#define MOST_GRAM_COLUMNS_LASSO 400
/* A lasso does so up to a greater width if it has this many rows for each column. */
#define MOST_GRAM_COLUMNS_TALL 1200
#define TALL_ROWS 6

typedef struct climb {
    glm_ladder *ladder;
    glm_descent descent;
    double tolerance;
    bool smooth;
    bool by_gram;
} climb;

static glm_outcome solve_by_gram(gridtune_call *call, climb *job) {
    glm_point *point = &job->descent.point;
    const glm_problem *problem = point->problem;
    const glm_matrix *gram = &problem->design->gram;
    glm_quadratic *quadratic = job->descent.room;
    if (!quadratic) {
        quadratic = job->descent.room = call->allocate(call, GRIDTUNE_CALL, 1, sizeof *quadratic);
        if (!quadratic || !glm_quadratic_start(call, quadratic, gram->size))
            return GLM_FAILED;
    }
    memcpy(quadratic->slopes, job->ladder->null_gradient, gram->size * sizeof(double));
    for (size_t j = 0; j < gram->size; j++) {
        quadratic->values[j] = point->coefficients[j];
        quadratic->l1[j] = point->lambda * problem->l1[j];
        quadratic->l2[j] = point->lambda * problem->l2[j];
        if (quadratic->values[j] != 0)
            GLM_ROUTINES->add(quadratic->slopes, quadratic->values[j], glm_row(gram, j),
                              gram->size);
    }
    quadratic->negligible = glm_negligible(problem, job->descent.tolerance, 1);
    glm_outcome outcome = glm_minimise(call, quadratic, gram);
    memcpy(point->coefficients, quadratic->values, gram->size * sizeof(double));
    return outcome;
}

static glm_outcome solve(gridtune_call *call, climb *job, double lambda, gridtune_scope scope) {
    job->descent.point.lambda = lambda;
    job->descent.scope = scope;
    job->descent.tolerance = fmax(job->tolerance, scope == GRIDTUNE_GROUP ? RUNG_TOLERANCE : 0);
    if (job->by_gram)
        return solve_by_gram(call, job);
    return job->smooth ? glm_solve_ridge(call, &job->descent)
                       : glm_solve_lasso(call, &job->descent);
}

/* The top rung is the null model, at the first power of ten that keeps every coefficient zero. */
static bool set_top(gridtune_call *call, climb *job, double alpha) {
    glm_point *point = &job->descent.point;
    const glm_problem *problem = point->problem;
    size_t n_columns = problem->design->n_columns;
    double *gradient = glm_numbers(call, GRIDTUNE_GROUP, problem->n_coefficients);
    if (!gradient)
        return false;
    point->columns.count = 1;
    glm_evaluate(point);
    glm_complete_gradient(point);
    point->columns.count = n_columns;
    double highest = DBL_MIN;
    for (size_t at = 0; at < problem->n_coefficients; at += n_columns) {
        for (size_t j = 1; j < n_columns; j++) {
            double unit = alpha > 0 ? problem->l1[j] / alpha : sqrt(problem->l2[j]);
            highest = fmax(highest, fabs(point->gradient[at + j]) / unit);
        }
    }
    *job->ladder = (glm_ladder){
        .top = (int)ceil(log10(fmin(highest / fmax(alpha, LEAST_ALPHA), DBL_MAX / 10))),
        .null_from = alpha > 0 ? highest / alpha : INFINITY,
        .n_rungs = 1,
        .rungs = {{.coefficients = problem->null}},
        .null_gradient =
            memcpy(gradient, point->gradient, problem->n_coefficients * sizeof(double))};
    return true;
}

static double lambda_of(const glm_ladder *ladder, size_t rung) {
    return pow(10, ladder->top - (int)rung);
}

/* The slope of the objective for `lambda` at a rung, along `direction`. At the rung's own lambda
 * the slope is zero, so only the penalty's change counts. */
static double slope_at(const climb *job, size_t rung, const double *direction, double lambda) {
    const glm_problem *problem = job->descent.point.problem;
    const double *coefficients = job->ladder->rungs[rung].coefficients;
    size_t n_columns = problem->design->n_columns;
    double slope = 0;
    for (size_t first = 0; first < problem->n_coefficients; first += n_columns) {
        for (size_t j = 1; j < n_columns; j++) {
            double b = coefficients[first + j], toward = direction[first + j];
            if (toward != 0)
                slope +=
                    toward * (problem->l2[j] * b + copysign(problem->l1[j], b == 0 ? -toward : b));
        }
    }
    return slope * (lambda - lambda_of(job->ladder, rung));
}

/* Starts from the best point on the line through a rung and the one above it, as judged by the
 * slopes at the two. */
static void start_near(climb *job, size_t rung, double lambda) {
    const glm_rung *rungs = job->ladder->rungs;
    size_t count = job->descent.point.problem->n_coefficients;
    double *start = job->descent.point.coefficients;
    const double *low = rungs[rung].coefficients, *high = rungs[rung ? rung - 1 : 0].coefficients;
    for (size_t i = 0; i < count; i++)
        start[i] = high[i] - low[i];
    double at_low = slope_at(job, rung, start, lambda);
    double at_high = rung ? slope_at(job, rung - 1, start, lambda) : 0;
    double share = at_high > at_low ? fmin(fmax(at_low / (at_low - at_high), -1), 1) : 0;

    for (size_t i = 0; i < count; i++) {
        double value = low[i] + share * start[i];
        /* Going on beyond the rung takes no coefficient of a lasso through zero. */
        start[i] = !job->smooth && share < 0 && value * low[i] <= 0 ? 0 : value;
    }
    job->descent.legacy = rungs[rung].legacy;
}

static bool extend(gridtune_call *call, climb *job, size_t rung) {
    glm_ladder *ladder = job->ladder;
    const glm_point *point = &job->descent.point;
    size_t count = point->problem->n_coefficients;
    for (; ladder->n_rungs <= rung; ladder->n_rungs++) {
        double *coefficients = glm_numbers(call, GRIDTUNE_GROUP, count);
        double lambda = lambda_of(ladder, ladder->n_rungs);
        start_near(job, ladder->n_rungs - 1, lambda);
        glm_outcome outcome = coefficients ? solve(call, job, lambda, GRIDTUNE_GROUP) : GLM_FAILED;
        if (outcome == GLM_FAILED)
            return false;
        memcpy(coefficients, point->coefficients, count * sizeof(double));
        ladder->rungs[ladder->n_rungs] = (glm_rung){coefficients, job->descent.legacy};
    }
    return true;
}

static glm_outcome solve_from_ladder(gridtune_call *call, climb *job, double lambda) {
    if (lambda >= job->ladder->null_from)
        return GLM_CONVERGED;
    double depth = job->ladder->top - log10(lambda);
    size_t below = (size_t)fmin(fmax(ceil(depth - ON_RUNG), 0), GLM_MOST_RUNGS - 1);
    if (!extend(call, job, below))
        return GLM_FAILED;
    start_near(job, below, lambda);
    return solve(call, job, lambda, GRIDTUNE_CALL);
}

static bool suits_gram(const glm_design *design, bool smooth) {
    bool tall = design->n_rows >= TALL_ROWS * design->n_columns;
    return design->n_columns <= (smooth ? MOST_GRAM_COLUMNS_RIDGE
                                 : tall ? MOST_GRAM_COLUMNS_TALL
                                        : MOST_GRAM_COLUMNS_LASSO);
}

glm_outcome glm_fit_penalised(gridtune_call *call, const glm_problem *problem, glm_ladder *ladder,
                              const glm_settings *settings, double *coefficients) {
    climb job = {
        .ladder = ladder, .tolerance = settings->tolerance, .smooth = settings->alpha == 0};
    job.by_gram = problem->family == GLM_GAUSSIAN && suits_gram(problem->design, job.smooth);
    if (!glm_point_start(call, &job.descent.point, problem) ||
        (job.by_gram && !glm_gram(call, problem->design)) ||
        (!ladder->n_rungs && !set_top(call, &job, settings->alpha)))
        return GLM_FAILED;
    bool in_one_step = job.by_gram && job.smooth;
    glm_outcome outcome = in_one_step ? solve(call, &job, settings->lambda, GRIDTUNE_CALL)
                                      : solve_from_ladder(call, &job, settings->lambda);
    memcpy(coefficients, job.descent.point.coefficients, problem->n_coefficients * sizeof(double));
    return outcome;
}
