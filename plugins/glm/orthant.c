#include "glm/orthant.h"

#include <math.h>

bool glm_orthant_start(gridtune_call *call, glm_orthant *orthant, glm_point *point,
                       const glm_terms *terms) {
    size_t count = point->problem->n_coefficients;
    double *room = glm_numbers(call, GRIDTUNE_CALL, 4 * count);
    if (!room)
        return false;
    *orthant = (glm_orthant){.point = point,
                             .terms = terms,
                             .slopes = room,
                             .is_free = room + count,
                             .step = room + 2 * count,
                             .before = room + 3 * count};
    return glm_history_start(call, &orthant->history, count);
}

void glm_orthant_forget(glm_orthant *orthant) {
    orthant->history.n_moves = 0;
    orthant->history.count = orthant->terms->count;
    orthant->flat_curvature = glm_mean_curvature(orthant->point->problem);
}

static void precondition(const void *data, double *values) {
    const glm_orthant *orthant = data;
    const glm_point *point = orthant->point;
    for (size_t i = 0; i < orthant->terms->count; i++)
        values[i] /= orthant->flat_curvature +
                     point->lambda * point->problem->l2[orthant->terms->columns[i]];
}

static double smooth_gradient(const glm_orthant *orthant, size_t i) {
    return glm_smooth_gradient(orthant->point, orthant->terms->places[i],
                               orthant->terms->columns[i]);
}

double glm_orthant_aim(glm_orthant *orthant) {
    const glm_point *point = orthant->point;
    const glm_terms *terms = orthant->terms;
    for (size_t i = 0; i < terms->count; i++) {
        double b = point->coefficients[terms->places[i]];
        double l1 = point->lambda * point->problem->l1[terms->columns[i]];
        double gradient = orthant->before[i] = smooth_gradient(orthant, i);
        bool is_free = b != 0 || fabs(gradient) >= l1;
        orthant->is_free[i] = is_free;
        orthant->slopes[i] = is_free ? gradient + copysign(l1, b != 0 ? b : -gradient) : 0;
        orthant->step[i] = -orthant->slopes[i];
    }
    glm_history_steer(&orthant->history, &(glm_preconditioner){precondition, orthant, false},
                      orthant->is_free, orthant->step);
    double promise = 0;
    for (size_t i = 0; i < terms->count; i++) {
        /* A zero leaves only downhill. */
        double gain = -orthant->slopes[i] * orthant->step[i];
        bool moves = point->coefficients[terms->places[i]] != 0 || gain > 0;
        point->step[terms->places[i]] = moves ? orthant->step[i] : 0;
        promise += moves ? gain : 0;
    }
    return promise;
}

void glm_orthant_learn(glm_orthant *orthant) {
    const glm_point *point = orthant->point;
    double *move = glm_next_move(&orthant->history);
    double *change = glm_next_change(&orthant->history);
    for (size_t i = 0; i < orthant->terms->count; i++) {
        size_t at = orthant->terms->places[i];
        move[i] = point->coefficients[at] - point->origin[at];
        change[i] = smooth_gradient(orthant, i) - orthant->before[i];
    }
    glm_history_commit(&orthant->history);
}
