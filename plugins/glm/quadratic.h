/* The elastic net on a quadratic loss, which is the whole of a gaussian fit and one Newton step of
 * any other. */
#ifndef PLUGINS_GLM_QUADRATIC_H
#define PLUGINS_GLM_QUADRATIC_H

#include "glm/loss.h"

#include <math.h>

/* The arrays have an entry for each term. */
typedef struct glm_quadratic {
    double *values; /* the start, and then the minimum */
    double *slopes; /* of the loss, at `values` */
    double *l1;     /* with lambda in them */
    double *l2;
    double negligible; /* a gain that is not worth having */
    double precision;  /* nor is this share of the gain so far */

    /* Room, which lasts from one use to the next. */
    uint32_t *face;
    double *step;
    double *before;
    glm_matrix factor;
    glm_matrix pinned;
} glm_quadratic;

/* The best value of one term, the others being as they are. */
static inline double glm_best_value(const glm_quadratic *quadratic, size_t i, double slope,
                                    double curvature) {
    double pull = curvature * quadratic->values[i] - slope;
    double excess = fabs(pull) - quadratic->l1[i];
    curvature += quadratic->l2[i];
    if (!(curvature > 0))
        return quadratic->values[i];
    return excess > 0 ? copysign(excess, pull) / curvature : 0;
}

/* Room for up to `n_terms`, for the call. */
bool glm_quadratic_start(gridtune_call *call, glm_quadratic *quadratic, size_t n_terms);

/* Minimises, given both triangles of the loss's Hessian. */
glm_outcome glm_minimise(gridtune_call *call, glm_quadratic *quadratic, const glm_matrix *hessian);

/* The room of glm_sweep_rows, for the call. It starts zeroed. */
typedef struct glm_sweeps {
    double *curvatures; /* for each term */
    double *moves;      /* for each term, in its last sweep */
    double *slopes;     /* of the loss in each row's present score */
    double *product;
    double *shifts;     /* with several scores: how far each has moved in each row */
    double *mean_shift; /* and the mean of those, under the row's probabilities */
} glm_sweeps;

/* Minimises the Newton model at the problem's last evaluation from the rows, with no Hessian and
 * without `slopes`. It uses up `*allowance`, one for each sweep, and stalls at zero. */
glm_outcome glm_sweep_rows(gridtune_call *call, glm_quadratic *quadratic, glm_sweeps *room,
                           const glm_problem *problem, const glm_terms *terms, size_t *allowance);

#endif
