/* Penalised fits.
 *
 * A fit that started from its neighbour in the grid would depend on the grid. So it starts from a
 * ladder: rough fits at the powers of ten, each begun from those above, down from the null model.
 * The ladder depends on the rows alone, and sharing it changes no bit. */
#ifndef PLUGINS_GLM_PATH_H
#define PLUGINS_GLM_PATH_H

#include "glm/solvers.h"

#define GLM_MOST_RUNGS 24

typedef struct glm_rung {
    const double *coefficients;
    glm_legacy legacy;
} glm_rung;

/* It starts zeroed, and is allocated for the group. */
typedef struct glm_ladder {
    int top;          /* rung r is for a lambda of 10^(top - r) */
    double null_from; /* this lambda and any above it keep every coefficient zero */
    size_t n_rungs;
    glm_rung rungs[GLM_MOST_RUNGS];
    double *null_gradient;
} glm_ladder;

/* Writes the coefficients of the standardised columns. */
glm_outcome glm_fit_penalised(gridtune_call *call, const glm_problem *problem, glm_ladder *ladder,
                              const glm_settings *settings, double *coefficients);

#endif
