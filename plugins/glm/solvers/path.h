/* Fits a penalised model from a warm start on the regularisation path.
 *
 * A fit that started from its neighbour in the grid would depend on the grid. So it starts from
 * fixed knots: rough fits at the powers of ten, each begun from those above, down from the null
 * model. The knots depend on the rows alone, so sharing them changes no bit. */
#ifndef PLUGINS_GLM_SOLVERS_PATH_H
#define PLUGINS_GLM_SOLVERS_PATH_H

#include "glm/solvers/penalised.h"

#define GLM_MAX_KNOTS 24

typedef struct glm_knot {
    const double *coefficients;
    glm_warm_start warm_start;
} glm_knot;

/* It starts zeroed, and is allocated for the group. */
typedef struct glm_path {
    int top;          /* knot r is for a lambda of 10^(top - r) */
    double null_from; /* this lambda and any above it keep every coefficient zero */
    size_t n_knots;
    glm_knot knots[GLM_MAX_KNOTS];
    double *null_gradient;
    const glm_problem *sample; /* on which the knots are fitted; NULL if on all the rows */
} glm_path;

/* Writes the coefficients of the standardised columns. */
glm_outcome glm_fit_penalised(gridtune_call *call, const glm_problem *problem, glm_path *path,
                              const glm_settings *settings, double *coefficients);

#endif
