#include "glm/solvers/sample.h"

#include "common/spaced_sample.h"
#include "glm/design/dense.h"

enum {
    /* What a sample keeps of the rarest class, at least: */
    MIN_CLASS_ROWS = 8192,
    CLASS_ROWS_PER_COLUMN = 250,
    /* It has one row in so many: */
    MIN_SPACING = 4,
    MAX_SPACING = 16
};

static bool choose_spacing(gridtune_call *call, const glm_problem *problem, size_t *spacing) {
    const glm_design *design = problem->design;
    size_t *counts = call->allocate(call, GRIDTUNE_CALL, problem->n_labels, sizeof *counts);
    if (!counts)
        return false;
    for (size_t i = 0; i < design->n_rows; i++)
        counts[(size_t)problem->y[i]]++;
    size_t rarest = design->n_rows;
    for (size_t k = 0; k < problem->n_labels; k++)
        rarest = smaller(rarest, counts[k]);
    size_t n_wanted = larger(MIN_CLASS_ROWS, CLASS_ROWS_PER_COLUMN * design->n_columns);
    *spacing = smaller(rarest / n_wanted, MAX_SPACING);
    return true;
}

static double *pick(gridtune_call *call, const glm_design *sample, const uint32_t *rows,
                    const double *numbers) {
    double *picked = glm_allocate_doubles(call, GRIDTUNE_GROUP, sample->stride);
    for (size_t i = 0; picked && i < sample->n_rows; i++)
        picked[i] = numbers[rows[i]];
    return picked;
}

/* The columns stay standardised as the whole design's are, so coefficients mean the same. */
static glm_design *sample_design(gridtune_call *call, const glm_design *whole, const uint32_t *rows,
                                 size_t n_rows) {
    glm_design *design = call->allocate(call, GRIDTUNE_GROUP, 1, sizeof *design);
    if (!design)
        return NULL;
    *design = (glm_design){.n_rows = n_rows,
                           .length = algebra_packed(n_rows),
                           .stride = algebra_stride(n_rows),
                           .n_columns = whole->n_columns,
                           .center = whole->center,
                           .spread = whole->spread};
    design->weights = pick(call, design, rows, whole->weights);
    if (!design->weights)
        return NULL;
    double share = algebra_sum(design->weights, design->length);
    for (size_t i = 0; i < n_rows; i++)
        design->weights[i] /= share;
    design->total_weight = share * whole->total_weight;
    return glm_pick_dense_rows(call, design, whole, rows) ? design : NULL;
}

bool glm_sample_of(gridtune_call *call, const glm_problem *whole, const glm_problem **sample) {
    if (!whole->n_labels || !glm_is_rounded(whole->design))
        return true;
    size_t spacing = 0;
    if (!choose_spacing(call, whole, &spacing))
        return false;
    if (spacing < MIN_SPACING)
        return true;
    size_t n_rows = whole->design->n_rows / spacing;
    const uint32_t *rows = spaced_sample(call, n_rows, spacing);
    glm_problem *problem = call->allocate(call, GRIDTUNE_GROUP, 1, sizeof *problem);
    if (!rows || !problem)
        return false;
    *problem = *whole;
    problem->design = sample_design(call, whole->design, rows, n_rows);
    if (!problem->design)
        return false;
    problem->y = pick(call, problem->design, rows, whole->y);
    if (whole->offsets)
        problem->offsets = pick(call, problem->design, rows, whole->offsets);
    *sample = problem;
    return problem->y && (problem->offsets || !whole->offsets);
}
