/* The design matrix. The solvers always work on standardised columns, whatever the penalty. */
#ifndef PLUGINS_GLM_DESIGN_H
#define PLUGINS_GLM_DESIGN_H

#include "glm/cholesky.h"

/* Rows of `width` numbers, `stride` apart, and their weights or NULL. */
typedef struct glm_source {
    const double *x;
    size_t n_rows;
    size_t width;
    size_t stride;
    const double *weights;
} glm_source;

/* Column 0 is the intercept's, and column j + 1 is the source's column j. All of it is allocated
 * for the split. */
typedef struct glm_design {
    size_t n_rows;
    size_t length; /* n_rows, packed; the added rows have no weight */
    size_t stride;
    size_t n_columns;
    double total_weight;
    double *weights; /* they sum to 1 */
    double *center;
    double *spread;  /* 0 for a constant column, which is then all zero */
    double *x;       /* column after column; NULL before glm_fill */
    float *narrow;   /* `x` in single precision; NULL before glm_narrow */
    glm_matrix gram; /* empty before glm_gram */
} glm_design;

static inline double *glm_numbers(gridtune_call *call, gridtune_scope scope, size_t count) {
    return call->allocate(call, scope, count, sizeof(double));
}

static inline glm_vectors glm_columns(const glm_design *design, const uint32_t *picks,
                                      size_t count) {
    return (glm_vectors){
        .base = design->x, .stride = design->stride, .count = count, .picks = picks};
}

static inline glm_vectors glm_all_columns(const glm_design *design) {
    return glm_columns(design, NULL, design->n_columns);
}

/* These do nothing for a design that has their part already. A design starts zeroed. */

/* Everything but `x`, `narrow` and `gram`. */
bool glm_measure(gridtune_call *call, glm_design *design, const glm_source *source);
bool glm_fill(gridtune_call *call, glm_design *design, const glm_source *source);
bool glm_narrow(gridtune_call *call, glm_design *design);
/* The weighted products of all pairs of columns, in both triangles. */
bool glm_gram(gridtune_call *call, glm_design *design);

/* The room that glm_add_products needs, in numbers. */
#define GLM_PANEL 32
#define GLM_PANEL_ROOM (GLM_PANEL * (GLM_PIECE + GLM_PACK))

/* to(i, j) += the sum over rows of weight * a_i * b_j */
void glm_add_products(glm_target to, glm_vectors a, glm_vectors b, const double *weights,
                      size_t length, double *room);

/* Turns an intercept and coefficients of the standardised columns into those of the source's. */
void glm_unstandardise(const glm_design *design, double *coefficients);

#endif
