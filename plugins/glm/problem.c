#include "glm/problem.h"

#include <float.h>
#include <math.h>

/* How many roundings of its largest term a computed loss may be out by. */
#define NOISE_ROUNDINGS 64

/* A class that the rows lack gets no score, and so no probability. */
static bool pose_classes(gridtune_call *call, glm_problem *problem, const double *y) {
    const glm_design *design = problem->design;
    size_t n_classes = call->layout->n_classes;
    double *shares = glm_numbers(call, GRIDTUNE_CALL, n_classes);
    double *places = glm_numbers(call, GRIDTUNE_CALL, n_classes);
    problem->labels = call->allocate(call, GRIDTUNE_GROUP, n_classes, sizeof *problem->labels);
    if (!shares || !places || !problem->labels)
        return false;
    for (size_t i = 0; i < design->n_rows; i++)
        shares[(size_t)y[i]] += design->weights[i];
    for (size_t k = 0; k < n_classes; k++) {
        if (shares[k] == 0)
            continue;
        problem->null_loss -= shares[k] * log(shares[k]);
        places[k] = (double)problem->n_labels;
        problem->labels[problem->n_labels++] = (uint32_t)k;
    }
    for (size_t i = 0; i < design->n_rows; i++)
        problem->y[i] = places[(size_t)y[i]];
    if (problem->n_labels == 1)
        problem->family = GLM_MULTINOMIAL;
    problem->n_scores = problem->family == GLM_BINOMIAL ? 1 : problem->n_labels;
    problem->null = glm_numbers(call, GRIDTUNE_GROUP, problem->n_scores * design->n_columns);
    if (!problem->null)
        return false;
    /* Log odds against the first class. */
    size_t first = problem->n_labels - problem->n_scores;
    for (size_t k = 0; k < problem->n_scores; k++)
        problem->null[k * design->n_columns] =
            log(shares[problem->labels[first + k]] / shares[problem->labels[0]]);
    return true;
}

static double mean_of(const glm_design *design, const double *y) {
    double mean = 0;
    for (size_t i = 0; i < design->n_rows; i++)
        mean += design->weights[i] * (y[i] - y[0]);
    return y[0] + mean;
}

static bool pose_gaussian(gridtune_call *call, glm_problem *problem, const double *y) {
    const glm_design *design = problem->design;
    problem->y_center = mean_of(design, y);
    double variance = 0;
    for (size_t i = 0; i < design->n_rows; i++)
        variance += design->weights[i] * (y[i] - problem->y_center) * (y[i] - problem->y_center);
    if (!isfinite(variance))
        return call->fail(call, "the response is too large to square; use smaller units");
    problem->y_spread = variance > 0 ? sqrt(variance) : 1;
    problem->null_loss = variance > 0 ? 0.5 : 0;
    for (size_t i = 0; i < design->n_rows; i++)
        problem->y[i] = (y[i] - problem->y_center) / problem->y_spread;
    return true;
}

static bool pose_poisson(gridtune_call *call, glm_problem *problem, const double *y) {
    const glm_design *design = problem->design;
    for (size_t i = 0; i < design->n_rows; i++) {
        if (y[i] < 0)
            return call->fail(call,
                              "family=poisson needs counts, but the response has %g; use "
                              "family=gaussian",
                              y[i]);
        problem->y[i] = y[i];
        problem->offset += y[i] > 0 ? design->weights[i] * y[i] * (log(y[i]) - 1) : 0;
    }
    double mean = mean_of(design, y);
    if (!(mean > 0))
        return call->fail(call, "family=poisson needs a count above zero among the training rows");
    problem->null[0] = log(mean);
    problem->null_loss = fmax(problem->offset + mean * (1 - log(mean)), 0);
    problem->noise *= fabs(problem->offset) + mean;
    return true;
}

static bool pose_response(gridtune_call *call, glm_problem *problem, const double *y) {
    if (call->layout->n_classes)
        return pose_classes(call, problem, y);
    problem->null = glm_numbers(call, GRIDTUNE_GROUP, problem->design->n_columns);
    return problem->null && (problem->family == GLM_POISSON ? pose_poisson(call, problem, y)
                                                            : pose_gaussian(call, problem, y));
}

/* As in glmnet, lambda is divided by a gaussian response's spread, in the ridge part too. */
static void pose_penalty(glm_problem *problem, const glm_settings *settings) {
    const glm_design *design = problem->design;
    for (size_t j = 1; j < design->n_columns; j++) {
        double unit = settings->scale || design->spread[j] == 0 ? 1 : 1 / design->spread[j];
        problem->l1[j] = settings->alpha * unit / problem->y_spread;
        problem->l2[j] = (1 - settings->alpha) * unit * unit / problem->y_spread;
    }
}

bool glm_pose(gridtune_call *call, glm_problem *problem, glm_design *design, const double *y,
              const glm_settings *settings) {
    *problem = (glm_problem){.design = design,
                             .family = settings->family,
                             .n_scores = 1,
                             .y = glm_numbers(call, GRIDTUNE_GROUP, design->stride),
                             .y_spread = 1,
                             .noise = NOISE_ROUNDINGS * DBL_EPSILON};
    if (!problem->y || !pose_response(call, problem, y))
        return false;
    problem->n_coefficients = problem->n_scores * design->n_columns;
    problem->l1 = glm_numbers(call, GRIDTUNE_GROUP, design->n_columns);
    problem->l2 = glm_numbers(call, GRIDTUNE_GROUP, design->n_columns);
    problem->means = glm_numbers(call, GRIDTUNE_GROUP, problem->n_scores * design->stride);
    problem->residuals = glm_numbers(call, GRIDTUNE_GROUP, problem->n_scores * design->stride);
    problem->row_room = glm_numbers(call, GRIDTUNE_GROUP, design->stride);
    problem->coefficient_room = glm_numbers(call, GRIDTUNE_GROUP, 2 * problem->n_coefficients);
    if (!problem->l1 || !problem->l2 || !problem->means || !problem->residuals ||
        !problem->row_room || !problem->coefficient_room)
        return false;
    pose_penalty(problem, settings);
    return true;
}
