#include "glm/solvers/objective.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A move must gain this share of its predicted decrease. */
#define SUFFICIENT_DECREASE 1e-4
#define MIN_CUT 0.1
#define MAX_TRIES 40
#define MAX_PARTS 32
#define PART_ENTRIES 250000
#define MIN_PART_BLOCKS 4

static size_t count_blocks(const glm_design *design) {
    return (design->length - 1) / design->storage->block_rows + 1;
}

static size_t count_parts(const glm_design *design) {
    size_t n_parts = smaller(design->length * design->n_columns / PART_ENTRIES,
                             count_blocks(design) / MIN_PART_BLOCKS);
    return larger(smaller(n_parts, MAX_PARTS), 1);
}

bool glm_point_init(gridtune_call *call, glm_point *point, const glm_problem *problem) {
    size_t count = problem->n_coefficients;
    size_t n_parts = count_parts(problem->design);
    double *scratch = glm_allocate_doubles(call, GRIDTUNE_CALL, (3 + n_parts) * count);
    if (!scratch)
        return false;
    *point = (glm_point){.problem = problem,
                         .columns = glm_all_columns(problem->design),
                         .coefficients = memcpy(scratch, problem->null, count * sizeof *scratch),
                         .gradient = scratch + count,
                         .step = scratch + 2 * count,
                         .origin = scratch + 3 * count,
                         .call = call,
                         .n_parts = n_parts,
                         .part_gradients = scratch + 4 * count};
    return true;
}

void glm_point_set_problem(glm_point *point, const glm_problem *problem) {
    point->problem = problem;
    point->n_parts = count_parts(problem->design);
}

bool glm_terms_init(gridtune_call *call, glm_terms *terms, const glm_problem *problem) {
    terms->starts = call->allocate(call, GRIDTUNE_CALL, problem->n_scores + 1, sizeof(size_t));
    terms->columns = call->allocate(call, GRIDTUNE_CALL, problem->n_coefficients, sizeof(uint32_t));
    terms->positions = call->allocate(call, GRIDTUNE_CALL, problem->n_coefficients, sizeof(size_t));
    return terms->starts && terms->columns && terms->positions;
}

/* One pass over the rows, given and giving arrays of the point's columns alone. */
typedef struct pass {
    const glm_point *point;
    const double *coefficients;
    double *gradient;
    double losses[MAX_PARTS];
} pass;

/* Returns the block's loss. */
static double add_block(const pass *job, glm_row_block block, double *gradient) {
    const glm_problem *problem = job->point->problem;
    const glm_design *design = problem->design;
    glm_columns columns = job->point->columns;
    design->storage->combine(design, columns, block, job->coefficients, problem->means);
    for (size_t i = block.first; problem->offsets && i < block.first + block.length; i++)
        problem->means[i] += problem->offsets[i];
    double loss = ISA_SELECT(glm_families)
                      ->inverse_link[problem->family](
                          &(glm_piece){.length = block.length,
                                       .n_scores = block.n_scores,
                                       .stride = design->stride,
                                       .y = problem->y + block.first,
                                       .weights = design->weights + block.first,
                                       .means = problem->means + block.first,
                                       .residuals = problem->residuals + block.first});
    design->storage->correlate(design, columns, block, problem->residuals, gradient);
    return loss;
}

static double *gradient_of_part(const pass *job, size_t part) {
    const glm_point *point = job->point;
    return part ? point->part_gradients + (part - 1) * point->problem->n_coefficients
                : job->gradient;
}

static void pass_over_part(void *data, size_t part, size_t lane) {
    (void)lane;
    pass *job = data;
    const glm_point *point = job->point;
    const glm_problem *problem = point->problem;
    const glm_design *design = problem->design;
    double *gradient = memset(gradient_of_part(job, part), 0,
                              problem->n_scores * point->columns.count * sizeof *gradient);
    size_t first = count_blocks(design) * part / point->n_parts;
    size_t end = count_blocks(design) * (part + 1) / point->n_parts;
    glm_row_block block = {.first = first * design->storage->block_rows,
                           .n_scores = problem->n_scores};
    double loss = part ? 0 : problem->loss_shift;
    for (size_t b = first; b < end && glm_next_row_block(design, &block); b++)
        loss += add_block(job, block, gradient);
    job->losses[part] = loss;
}

static double loss_and_gradient(const glm_point *point, const double *coefficients,
                                double *gradient) {
    pass job = {.point = point, .coefficients = coefficients, .gradient = gradient};
    work_for(point->call, point->call->lanes, point->n_parts, pass_over_part, &job);
    double loss = job.losses[0];
    for (size_t part = 1; part < point->n_parts; part++) {
        loss += job.losses[part];
        ALGEBRA->add(gradient, 1, gradient_of_part(&job, part),
                     point->problem->n_scores * point->columns.count);
    }
    return loss;
}

void glm_evaluate(glm_point *point) {
    const glm_problem *problem = point->problem;
    size_t n_columns = problem->design->n_columns;
    size_t count = point->columns.count;
    double *coefficients = problem->coefficient_scratch;
    double *gradient = coefficients + problem->n_coefficients;
    double penalty = 0;
    for (size_t k = 0; k < problem->n_scores; k++) {
        for (size_t i = 0; i < count; i++) {
            size_t j = glm_column_at(point->columns, i);
            double b = coefficients[k * count + i] = point->coefficients[k * n_columns + j];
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

double glm_predicted_decrease(const glm_point *point) {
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

double glm_stopping_threshold(const glm_problem *problem, double tolerance, size_t n_terms) {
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

void glm_take_full_step(glm_point *point) {
    set_origin(point);
    move(point, 1);
}

bool glm_line_search(glm_point *point, double decrease) {
    set_origin(point);
    double start = point->objective;
    double share = 1;
    for (int tries = 0; decrease > 0 && tries < MAX_TRIES; tries++) {
        move(point, share);
        glm_evaluate(point);
        double gain = start - point->objective, predicted = share * decrease;
        if (gain + point->problem->noise >= SUFFICIENT_DECREASE * predicted)
            return true;
        /* The minimum of the parabola through what is known. */
        share *= fmax(predicted / (2 * (predicted - gain)), MIN_CUT);
    }
    move(point, 0);
    glm_evaluate(point);
    return false;
}

const double *glm_row_curvature(const glm_problem *problem, size_t k, size_t l) {
    const glm_design *design = problem->design;
    if (problem->family == GLM_GAUSSIAN)
        return design->weights;
    double *restrict curvature = problem->row_scratch;
    const double *mean_k = problem->means + k * design->stride;
    const double *mean_l = problem->means + l * design->stride;
    if (problem->family == GLM_POISSON) {
        ALGEBRA->multiply(curvature, design->weights, mean_k, design->length);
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
        sum += algebra_sum(glm_row_curvature(problem, k, k), design->length);
    return fmax(sum / (double)problem->n_scores, DBL_EPSILON);
}

static glm_columns columns_of(const glm_terms *terms, size_t score) {
    return (glm_columns){terms->columns + terms->starts[score],
                         terms->starts[score + 1] - terms->starts[score]};
}

bool glm_hessian(gridtune_call *call, const glm_problem *problem, const glm_terms *terms,
                 symmetric_matrix *hessian) {
    const glm_design *design = problem->design;
    if (!symmetric_reset(call, GRIDTUNE_CALL, hessian, terms->count))
        return false;
    for (size_t k = 0; k < problem->n_scores; k++) {
        for (size_t l = 0; l <= k; l++) {
            glm_columns a = columns_of(terms, k), b = columns_of(terms, l);
            if (a.count && b.count &&
                !design->storage->add_products(
                    call, design, symmetric_block(hessian, terms->starts[k], terms->starts[l]), a,
                    b, glm_row_curvature(problem, k, l)))
                return false;
        }
    }
    return true;
}
