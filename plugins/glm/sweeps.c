/* Coordinate descent on the rows themselves, for when a Hessian would cost more than the sweeps. */
#include "glm/quadratic.h"

#include <string.h>

/* The sweeps end once those to come would add less than this share to their gain. */
#define PRECISION 0.05
#define SWEEP_MARGIN 1e-2

typedef struct descent {
    glm_quadratic *quadratic;
    const glm_sweeps *room;
    const glm_problem *problem;
    const glm_terms *terms;
} descent;

static bool make_room(gridtune_call *call, glm_sweeps *room, const glm_problem *problem) {
    size_t stride = problem->design->stride;
    size_t n_shifts = problem->n_scores > 1 ? problem->n_scores + 1 : 0;
    if (!room->slopes) {
        room->curvatures = glm_numbers(call, GRIDTUNE_CALL, 2 * problem->n_coefficients);
        room->slopes = glm_numbers(call, GRIDTUNE_CALL, (2 + n_shifts) * stride);
        if (!room->curvatures || !room->slopes)
            return false;
        room->moves = room->curvatures + problem->n_coefficients;
        room->product = room->slopes + stride;
        room->mean_shift = room->product + stride;
        room->shifts = room->mean_shift + (n_shifts ? stride : 0);
    }
    memset(room->mean_shift, 0, n_shifts * stride * sizeof(double));
    memcpy(room->slopes, problem->residuals, problem->design->length * sizeof(double));
    return true;
}

/* Returns about twice the gain. The first sweep also measures the terms' curvatures. */
static double sweep_score(const descent *job, size_t k, bool first) {
    const glm_routines *routines = GLM_ROUTINES;
    const glm_sweeps *room = job->room;
    size_t length = job->problem->design->length;
    const double *row_curvature = glm_row_curvature(job->problem, k, k);
    glm_vectors columns = glm_terms_of(job->problem, job->terms, k);
    double gain = 0;
    for (size_t c = 0, i = job->terms->starts[k]; c < columns.count; c++, i++) {
        const double *column = glm_vector(columns, c);
        double slope = routines->dot(column, room->slopes, length);
        if (first) {
            routines->multiply(room->product, row_curvature, column, length);
            room->curvatures[i] = routines->dot(room->product, column, length);
        }
        double value = glm_best_value(job->quadratic, i, slope, room->curvatures[i]);
        double move = room->moves[i] = value - job->quadratic->values[i];
        if (move == 0)
            continue;
        job->quadratic->values[i] = value;
        routines->add_product(room->slopes, move, row_curvature, column, length);
        gain += (room->curvatures[i] + job->quadratic->l2[i]) * move * move;
    }
    return gain;
}

/* A class's slopes depend on how far the other classes have moved. */
static double sweep_class(const descent *job, size_t k, bool first) {
    const glm_routines *routines = GLM_ROUTINES;
    const glm_sweeps *room = job->room;
    const glm_design *design = job->problem->design;
    const double *means = job->problem->means + k * design->stride;
    const double *residuals = job->problem->residuals + k * design->stride;
    double *shifts = room->shifts + k * design->stride;
    for (size_t i = 0; i < design->length; i++)
        room->slopes[i] =
            residuals[i] + design->weights[i] * means[i] * (shifts[i] - room->mean_shift[i]);
    double gain = sweep_score(job, k, first);
    double *moved = memset(room->product, 0, design->length * sizeof(double));
    routines->combine(moved, 0, 1, room->moves + job->terms->starts[k],
                      glm_terms_of(job->problem, job->terms, k), design->length);
    routines->add(shifts, 1, moved, design->length);
    routines->add_product(room->mean_shift, 1, means, moved, design->length);
    return gain;
}

glm_outcome glm_sweep_rows(gridtune_call *call, glm_quadratic *quadratic, glm_sweeps *room,
                           const glm_problem *problem, const glm_terms *terms, size_t *allowance) {
    if (!make_room(call, room, problem))
        return GLM_FAILED;
    descent job = {quadratic, room, problem, terms};
    double total = 0, previous = 0;
    for (bool first = true; *allowance; first = false) {
        if (call->cancelled(call))
            return GLM_FAILED;
        --*allowance;
        double gain = 0;
        for (size_t k = 0; k < problem->n_scores; k++)
            gain +=
                problem->n_scores > 1 ? sweep_class(&job, k, first) : sweep_score(&job, k, first);
        total += gain;
        /* If gains keep falling at this rate, gain^2 / (previous - gain) is still to come. */
        if (gain <= SWEEP_MARGIN * quadratic->negligible ||
            (gain * gain <= PRECISION * total * (previous - gain) && gain <= PRECISION * total))
            return GLM_CONVERGED;
        previous = gain;
    }
    return GLM_STALLED;
}
