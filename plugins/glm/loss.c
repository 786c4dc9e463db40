#include "glm/loss.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A move must gain this share of what it promised. */
#define SUFFICIENT_GAIN 1e-4
#define LEAST_CUT 0.1
#define MOST_TRIES 40

bool glm_point_start(gridtune_call *call, glm_point *point, const glm_problem *problem) {
    size_t count = problem->n_coefficients;
    double *room = glm_numbers(call, GRIDTUNE_CALL, 4 * count);
    if (!room)
        return false;
    *point = (glm_point){.problem = problem,
                         .columns = glm_all_columns(problem->design),
                         .coefficients = memcpy(room, problem->null, count * sizeof *room),
                         .gradient = room + count,
                         .step = room + 2 * count,
                         .origin = room + 3 * count};
    return true;
}

bool glm_terms_start(gridtune_call *call, glm_terms *terms, const glm_problem *problem) {
    terms->starts = call->allocate(call, GRIDTUNE_CALL, problem->n_scores + 1, sizeof(size_t));
    terms->columns = call->allocate(call, GRIDTUNE_CALL, problem->n_coefficients, sizeof(uint32_t));
    terms->places = call->allocate(call, GRIDTUNE_CALL, problem->n_coefficients, sizeof(size_t));
    return terms->starts && terms->columns && terms->places;
}

/* One pass over the rows, given and giving arrays of the point's columns alone. */
static double loss_and_gradient(const glm_point *point, const double *coefficients,
                                double *gradient) {
    const glm_routines *routines = GLM_ROUTINES;
    const glm_problem *problem = point->problem;
    const glm_design *design = problem->design;
    double loss = problem->offset;
    for (glm_band band = {.n_scores = problem->n_scores}; glm_next_band(design, &band);) {
        design->storage->combine(design, point->columns, band, coefficients, problem->means);
        loss += routines->respond[problem->family](
            &(glm_piece){.length = band.length,
                         .n_scores = band.n_scores,
                         .stride = design->stride,
                         .y = problem->y + band.first,
                         .weights = design->weights + band.first,
                         .means = problem->means + band.first,
                         .residuals = problem->residuals + band.first});
        design->storage->correlate(design, point->columns, band, problem->residuals, gradient);
    }
    return loss;
}

void glm_evaluate(glm_point *point) {
    const glm_problem *problem = point->problem;
    size_t n_columns = problem->design->n_columns;
    size_t count = point->columns.count;
    double *coefficients = problem->coefficient_room;
    double *gradient = coefficients + problem->n_coefficients;
    double penalty = 0;
    for (size_t k = 0; k < problem->n_scores; k++) {
        for (size_t i = 0; i < count; i++) {
            size_t j = glm_column_at(point->columns, i);
            double b = coefficients[k * count + i] = point->coefficients[k * n_columns + j];
            gradient[k * count + i] = 0;
            penalty += problem->l1[j] * fabs(b) + problem->l2[j] * b * b / 2;
        }
    }
    point->objective = loss_and_gradient(point, coefficients, gradient) + point->lambda * penalty;
    for (size_t k = 0; k < problem->n_scores; k++)
        for (size_t i = 0; i < count; i++)
            point->gradient[k * n_columns + glm_column_at(point->columns, i)] =
                gradient[k * count + i];
}

void glm_complete_gradient(const glm_point *point) {
    const glm_problem *problem = point->problem;
    const glm_design *design = problem->design;
    if (point->columns.count == design->n_columns)
        return;
    memset(point->gradient, 0, problem->n_coefficients * sizeof(double));
    design->storage->correlate(design, glm_all_columns(design),
                               glm_all_rows(design, problem->n_scores), problem->residuals,
                               point->gradient);
}

double glm_promise(const glm_point *point) {
    const glm_problem *problem = point->problem;
    double change = 0;
    for (size_t k = 0; k < problem->n_scores; k++) {
        for (size_t i = 0; i < point->columns.count; i++) {
            size_t j = glm_column_at(point->columns, i), at = k * problem->design->n_columns + j;
            double b = point->coefficients[at], step = point->step[at];
            change += glm_smooth_gradient(point, at, j) * step +
                      point->lambda * problem->l1[j] * (fabs(b + step) - fabs(b));
        }
    }
    return -change;
}

double glm_negligible(const glm_problem *problem, double tolerance, size_t n_terms) {
    return tolerance * (double)n_terms * problem->null_loss + problem->noise;
}

static void set_origin(const glm_point *point) {
    const glm_problem *problem = point->problem;
    for (size_t first = 0; first < problem->n_coefficients; first += problem->design->n_columns)
        for (size_t i = 0; i < point->columns.count; i++)
            point->origin[first + glm_column_at(point->columns, i)] =
                point->coefficients[first + glm_column_at(point->columns, i)];
}

/* Stands that share of the step from the origin. */
static void move(const glm_point *point, double share) {
    const glm_problem *problem = point->problem;
    for (size_t first = 0; first < problem->n_coefficients; first += problem->design->n_columns) {
        for (size_t i = 0; i < point->columns.count; i++) {
            size_t j = glm_column_at(point->columns, i), at = first + j;
            double b = point->origin[at] + (share > 0 ? share * point->step[at] : 0);
            point->coefficients[at] = point->keeps_signs && j && b * point->origin[at] < 0 ? 0 : b;
        }
    }
}

void glm_finish(glm_point *point) {
    set_origin(point);
    move(point, 1);
}

bool glm_descend(glm_point *point, double promise) {
    set_origin(point);
    double start = point->objective;
    double share = 1;
    for (int tries = 0; promise > 0 && tries < MOST_TRIES; tries++) {
        move(point, share);
        glm_evaluate(point);
        double gain = start - point->objective, promised = share * promise;
        if (gain + point->problem->noise >= SUFFICIENT_GAIN * promised)
            return true;
        /* The minimum of the parabola through what is known. */
        share *= fmax(promised / (2 * (promised - gain)), LEAST_CUT);
    }
    move(point, 0);
    glm_evaluate(point);
    return false;
}

const double *glm_row_curvature(const glm_problem *problem, size_t k, size_t l) {
    const glm_design *design = problem->design;
    if (problem->family == GLM_GAUSSIAN)
        return design->weights;
    double *restrict curvature = problem->row_room;
    const double *mean_k = problem->means + k * design->stride;
    const double *mean_l = problem->means + l * design->stride;
    if (problem->family == GLM_POISSON) {
        GLM_ROUTINES->multiply(curvature, design->weights, mean_k, design->length);
        return curvature;
    }
    double same = k == l;
    for (size_t i = 0; i < design->length; i++)
        curvature[i] = design->weights[i] * mean_k[i] * (same - mean_l[i]);
    return curvature;
}

double glm_mean_curvature(const glm_problem *problem) {
    const glm_design *design = problem->design;
    double sum = 0;
    for (size_t k = 0; k < problem->n_scores; k++)
        sum += glm_sum(glm_row_curvature(problem, k, k), design->length);
    return fmax(sum / (double)problem->n_scores, DBL_EPSILON);
}

static glm_columns columns_of(const glm_terms *terms, size_t score) {
    return (glm_columns){terms->columns + terms->starts[score],
                         terms->starts[score + 1] - terms->starts[score]};
}

bool glm_hessian(gridtune_call *call, const glm_problem *problem, const glm_terms *terms,
                 glm_matrix *hessian) {
    const glm_design *design = problem->design;
    if (!glm_reset(call, GRIDTUNE_CALL, hessian, terms->count))
        return false;
    for (size_t k = 0; k < problem->n_scores; k++) {
        for (size_t l = 0; l <= k; l++) {
            glm_columns a = columns_of(terms, k), b = columns_of(terms, l);
            if (a.count && b.count &&
                !design->storage->add_products(
                    call, design, glm_block(hessian, terms->starts[k], terms->starts[l]), a, b,
                    glm_row_curvature(problem, k, l)))
                return false;
        }
    }
    return true;
}
