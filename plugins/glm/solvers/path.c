#include "glm/solvers/path.h"

#include "glm/solvers/quadratic.h"
#include "glm/solvers/sample.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A ridge penalty makes no coefficient zero, so its path starts where that of this alpha does. */
#define MIN_ALPHA 0.1
/* A lambda this near to a knot, in powers of ten, is on it. */
#define ON_KNOT 1e-9
/* A knot is only a start, so its tolerance is no less than this. */
#define KNOT_TOLERANCE 1e-8
/* Up to these widths, a gaussian fit works from the products of all pairs of columns. */
#define MAX_GRAM_COLUMNS_RIDGE 4000
#define MAX_GRAM_COLUMNS_LASSO 400
/* A lasso does so up to a greater width if it has this many rows for each column. */
#define MAX_GRAM_COLUMNS_TALL 1200
#define TALL_ROWS 6

typedef struct path_fit {
    glm_path *path;
    const glm_problem *whole;
    glm_solver_state state;
    double tolerance;
    bool smooth;
    bool by_gram;
} path_fit;

static glm_outcome solve_by_gram(gridtune_call *call, path_fit *job) {
    glm_point *point = &job->state.point;
    const glm_problem *problem = point->problem;
    const symmetric_matrix *gram = &problem->design->gram;
    glm_quadratic *quadratic = job->state.scratch;
    if (!quadratic) {
        quadratic = job->state.scratch = call->allocate(call, GRIDTUNE_CALL, 1, sizeof *quadratic);
        if (!quadratic)
            return GLM_FAILED;
        if (!glm_quadratic_init(call, quadratic, gram->size))
            return GLM_FAILED;
    }
    memcpy(quadratic->gradient, job->path->null_gradient, gram->size * sizeof(double));
    for (size_t j = 0; j < gram->size; j++) {
        quadratic->values[j] = point->coefficients[j];
        quadratic->l1[j] = point->lambda * problem->l1[j];
        quadratic->l2[j] = point->lambda * problem->l2[j];
        if (quadratic->values[j] != 0)
            ALGEBRA->add(quadratic->gradient, quadratic->values[j], symmetric_row(gram, j),
                         gram->size);
    }
    quadratic->threshold = glm_stopping_threshold(problem, job->state.tolerance, 1);
    glm_outcome outcome = glm_minimise(call, quadratic, gram);
    memcpy(point->coefficients, quadratic->values, gram->size * sizeof(double));
    return outcome;
}

/* A knot is solved for the group, and a candidate for the call. */
static glm_outcome solve(gridtune_call *call, path_fit *job, double lambda, gridtune_scope scope) {
    const glm_problem *sample = job->path->sample;
    bool is_on_sample = sample && scope == GRIDTUNE_GROUP;
    glm_point_set_problem(&job->state.point, is_on_sample ? sample : job->whole);
    job->state.sample = is_on_sample ? NULL : sample;
    job->state.point.lambda = lambda;
    job->state.scope = scope;
    job->state.tolerance = fmax(job->tolerance, scope == GRIDTUNE_GROUP ? KNOT_TOLERANCE : 0);
    if (job->by_gram)
        return solve_by_gram(call, job);
    return job->smooth ? glm_solve_ridge(call, &job->state) : glm_solve_lasso(call, &job->state);
}

/* The top knot is the null model, at the first power of ten that keeps every coefficient zero. */
static bool start_path(gridtune_call *call, path_fit *job, double alpha) {
    glm_point *point = &job->state.point;
    const glm_problem *sample = NULL;
    if (job->smooth && !glm_sample_of(call, job->whole, &sample))
        return false;
    const glm_problem *problem = sample ? sample : job->whole;
    glm_point_set_problem(point, problem);
    size_t n_columns = problem->design->n_columns;
    double *gradient = glm_allocate_doubles(call, GRIDTUNE_GROUP, problem->n_coefficients);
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
    *job->path =
        (glm_path){.top = (int)ceil(log10(fmin(highest / fmax(alpha, MIN_ALPHA), DBL_MAX / 10))),
                   .null_from = alpha > 0 ? highest / alpha : INFINITY,
                   .n_knots = 1,
                   .sample = sample,
                   .knots = {{.coefficients = problem->null}},
                   .null_gradient =
                       memcpy(gradient, point->gradient, problem->n_coefficients * sizeof(double))};
    return true;
}

static double lambda_of(const glm_path *path, size_t knot) {
    return pow(10, path->top - (int)knot);
}

/* The slope of the objective for `lambda` at a knot, along `direction`. At the knot's own lambda
 * the slope is zero, so only the penalty's change counts. */
static double slope_at(const path_fit *job, size_t knot, const double *direction, double lambda) {
    const glm_problem *problem = job->state.point.problem;
    const double *coefficients = job->path->knots[knot].coefficients;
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
    return slope * (lambda - lambda_of(job->path, knot));
}

/* Starts from the best point on the line through a knot and the one above it, as judged by the
 * slopes at the two. */
static void start_near(path_fit *job, size_t knot, double lambda) {
    const glm_knot *knots = job->path->knots;
    size_t count = job->state.point.problem->n_coefficients;
    double *start = job->state.point.coefficients;
    const double *low = knots[knot].coefficients, *high = knots[knot ? knot - 1 : 0].coefficients;
    for (size_t i = 0; i < count; i++)
        start[i] = high[i] - low[i];
    double at_low = slope_at(job, knot, start, lambda);
    double at_high = knot ? slope_at(job, knot - 1, start, lambda) : 0;
    double share = at_high > at_low ? fmin(fmax(at_low / (at_low - at_high), -1), 1) : 0;

    for (size_t i = 0; i < count; i++) {
        double value = low[i] + share * start[i];
        /* Going on beyond the knot takes no coefficient of a lasso through zero. */
        start[i] = !job->smooth && share < 0 && value * low[i] <= 0 ? 0 : value;
    }
    job->state.warm_start = knots[knot].warm_start;
}

static bool extend(gridtune_call *call, path_fit *job, size_t knot) {
    glm_path *path = job->path;
    const glm_point *point = &job->state.point;
    size_t count = point->problem->n_coefficients;
    for (; path->n_knots <= knot; path->n_knots++) {
        double *coefficients = glm_allocate_doubles(call, GRIDTUNE_GROUP, count);
        if (!coefficients)
            return false;
        double lambda = lambda_of(path, path->n_knots);
        start_near(job, path->n_knots - 1, lambda);
        if (solve(call, job, lambda, GRIDTUNE_GROUP) == GLM_FAILED)
            return false;
        memcpy(coefficients, point->coefficients, count * sizeof(double));
        path->knots[path->n_knots] = (glm_knot){coefficients, job->state.warm_start};
    }
    return true;
}

static glm_outcome solve_from_path(gridtune_call *call, path_fit *job, double lambda) {
    if (lambda >= job->path->null_from)
        return GLM_CONVERGED;
    double depth = job->path->top - log10(lambda);
    size_t below = (size_t)fmin(fmax(ceil(depth - ON_KNOT), 0), GLM_MAX_KNOTS - 1);
    if (!extend(call, job, below))
        return GLM_FAILED;
    start_near(job, below, lambda);
    return solve(call, job, lambda, GRIDTUNE_CALL);
}

static bool suits_gram(const glm_design *design, bool smooth) {
    bool tall = design->n_rows >= TALL_ROWS * design->n_columns;
    return design->n_columns <= (smooth ? MAX_GRAM_COLUMNS_RIDGE
                                 : tall ? MAX_GRAM_COLUMNS_TALL
                                        : MAX_GRAM_COLUMNS_LASSO);
}

glm_outcome glm_fit_penalised(gridtune_call *call, const glm_problem *problem, glm_path *path,
                              const glm_settings *settings, double *coefficients) {
    path_fit job = {.path = path,
                    .whole = problem,
                    .tolerance = settings->tolerance,
                    .smooth = settings->alpha == 0};
    job.by_gram = problem->family == GLM_GAUSSIAN && suits_gram(problem->design, job.smooth);
    if (!glm_point_init(call, &job.state.point, problem))
        return GLM_FAILED;
    if (job.by_gram && !glm_gram(call, problem->design))
        return GLM_FAILED;
    if (!path->n_knots && !start_path(call, &job, settings->alpha))
        return GLM_FAILED;
    bool in_one_step = job.by_gram && job.smooth;
    glm_outcome outcome = in_one_step ? solve(call, &job, settings->lambda, GRIDTUNE_CALL)
                                      : solve_from_path(call, &job, settings->lambda);
    memcpy(coefficients, job.state.point.coefficients, problem->n_coefficients * sizeof(double));
    return outcome;
}
