/* Evaluates the objective and its derivatives, and makes the line search that every solver uses. */
#ifndef PLUGINS_GLM_SOLVERS_OBJECTIVE_H
#define PLUGINS_GLM_SOLVERS_OBJECTIVE_H

#include "glm/solvers/problem.h"

typedef enum glm_outcome {
    GLM_FAILED, /* the call has its reason, or was cancelled */
    GLM_STALLED,
    GLM_CONVERGED
} glm_outcome;

/* A solver's current coefficients and step. The arrays are shaped like the coefficients. */
typedef struct glm_point {
    const glm_problem *problem;
    double lambda;
    glm_columns columns; /* any other column's coefficients are zero, and its gradient is stale */
    double *coefficients;
    double *gradient; /* of the loss alone */
    double *step;
    bool keeps_signs; /* the step stops a penalised coefficient at zero */
    double *origin;   /* the coefficients before the last move */
    double objective;
    /* A pass over a tall design is cut into parts, which threads can share. Their number depends on
     * the design alone, and so does the rounding. */
    gridtune_call *call;
    size_t n_parts;
    double *part_gradients; /* of the parts but the first */
} glm_point;

/* Some of the coefficients, in order: score k has terms starts[k] to starts[k + 1] - 1. */
typedef struct glm_terms {
    size_t count;
    size_t *starts;
    uint32_t *columns;
    size_t *positions; /* among all the coefficients */
} glm_terms;

/* A point at the null model, on all columns, not yet evaluated. It lasts for the call. */
bool glm_point_init(gridtune_call *call, glm_point *point, const glm_problem *problem);
/* Moves the point to a sample of the problem that it began with, or back. It is then not evaluated.
 */
void glm_point_set_problem(glm_point *point, const glm_problem *problem);
/* Room for all coefficients, for the call. */
bool glm_terms_init(gridtune_call *call, glm_terms *terms, const glm_problem *problem);

static inline void glm_terms_add(glm_terms *terms, size_t column, size_t position) {
    terms->columns[terms->count] = (uint32_t)column;
    terms->positions[terms->count++] = position;
}

/* The gradient of the loss and the ridge penalty, in the coefficient at a position. */
static inline double glm_smooth_gradient(const glm_point *point, size_t position, size_t column) {
    return point->gradient[position] +
           point->lambda * point->problem->l2[column] * point->coefficients[position];
}

/* Sets the objective and the gradient, and the problem's means and residuals. */
void glm_evaluate(glm_point *point);
/* Extends the last evaluation's gradient to all columns. */
void glm_complete_gradient(const glm_point *point);

/* How far the whole step would lower the objective if the loss were linear. That is about twice
 * the true decrease. */
double glm_predicted_decrease(const glm_point *point);
/* A solver that moves that many terms has converged when its predicted decrease is below this. */
double glm_stopping_threshold(const glm_problem *problem, double tolerance, size_t n_terms);
/* Takes the whole step, and leaves the evaluation as it was. */
void glm_take_full_step(glm_point *point);
/* Takes as much of the step as lowers the objective, and evaluates. False if none does. */
bool glm_line_search(glm_point *point, double decrease);

/* Each row's second derivative in scores k and l, at the last evaluation, in the row scratch. */
const double *glm_row_curvature(const glm_problem *problem, size_t k, size_t l);
/* The mean of the diagonal that the Hessian would have if all rows were alike. */
double glm_mean_curvature(const glm_problem *problem);
/* Makes `hessian`, for the call, the second derivatives in those terms at the last evaluation. */
bool glm_hessian(gridtune_call *call, const glm_problem *problem, const glm_terms *terms,
                 symmetric_matrix *hessian);

#endif
