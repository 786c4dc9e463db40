/* The penalised solvers. Each moves a point from where it stands to the minimum for its lambda.
 * What it finds depends on the point's coefficients and on the warm start, and on nothing that an
 * earlier use left in the scratch space. */
#ifndef PLUGINS_GLM_SOLVERS_PENALISED_H
#define PLUGINS_GLM_SOLVERS_PENALISED_H

#include "glm/solvers/objective.h"

/* What a fit leaves to those that start from it. It is zero at the null model. */
typedef struct glm_warm_start {
    const symmetric_matrix
        *hessians;   /* ridge: each score's, as last built; NULL if they never paid */
    double built_at; /* the objective at that time */
    double n_passes; /* lasso: about how many steps without a Hessian a fit takes */
} glm_warm_start;

typedef struct glm_solver_state {
    glm_point point;
    double tolerance;
    glm_warm_start warm_start; /* given, and then brought up to date */
    const glm_problem *sample; /* ridge: of the point's problem, for the first Hessians; or NULL */
    gridtune_scope scope;      /* for which the new warm start must last */
    void *scratch;             /* the solver's own, for the call; NULL at first */
} glm_solver_state;

/* With no L1 part: quasi-Newton steps. */
glm_outcome glm_solve_ridge(gridtune_call *call, glm_solver_state *state);
/* With an L1 part: steps on a working set. */
glm_outcome glm_solve_lasso(gridtune_call *call, glm_solver_state *state);

#endif
