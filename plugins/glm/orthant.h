/* Orthant-wise L-BFGS: steps for an L1 penalty that need no Hessian. While no coefficient changes
 * its sign the objective is smooth, so a step stops each at zero. */
#ifndef PLUGINS_GLM_ORTHANT_H
#define PLUGINS_GLM_ORTHANT_H

#include "glm/history.h"
#include "glm/loss.h"

/* The arrays have an entry for each term. */
typedef struct glm_orthant {
    glm_point *point;
    const glm_terms *terms;
    glm_history history;
    double flat_curvature;
    double *slopes; /* of the objective, going downhill; 0 for a term that is held at zero */
    double *is_free;
    double *step;
    double *before; /* the gradient of the smooth part, where the last step was aimed */
} glm_orthant;

/* Room for the call. */
bool glm_orthant_start(gridtune_call *call, glm_orthant *orthant, glm_point *point,
                       const glm_terms *terms);
/* To be called before the first step, and whenever the terms or lambda have changed. */
void glm_orthant_forget(glm_orthant *orthant);
/* Sets the point's step, and returns its promise. */
double glm_orthant_aim(glm_orthant *orthant);
/* To be called once the point has moved. */
void glm_orthant_learn(glm_orthant *orthant);

#endif
