/* The memory of L-BFGS: recent moves, and how the gradient changed over each. */
#ifndef PLUGINS_GLM_HISTORY_H
#define PLUGINS_GLM_HISTORY_H

#include "glm/design.h"

#define GLM_MEMORY 20

typedef struct glm_history {
    size_t count;   /* numbers in a move; when it changes, n_moves must go back to 0 */
    size_t n_moves; /* so far; the last GLM_MEMORY are kept, in a ring */
    double *moves;
    double *changes;
    double curvatures[GLM_MEMORY]; /* move . change */
    double *room;
} glm_history;

/* Applies a guess at the inverse Hessian, in place. */
typedef struct glm_preconditioner {
    void (*apply)(const void *data, double *values);
    const void *data;
    bool is_scaled; /* if not, the last move says what to multiply it by */
} glm_preconditioner;

/* Room for moves of up to `count` numbers, for the call. */
bool glm_history_start(gridtune_call *call, glm_history *history, size_t count);

/* To record a move, fill these two and call glm_history_commit. */
static inline double *glm_next_move(const glm_history *history) {
    return history->moves + history->n_moves % GLM_MEMORY * history->count;
}

static inline double *glm_next_change(const glm_history *history) {
    return history->changes + history->n_moves % GLM_MEMORY * history->count;
}

void glm_history_commit(glm_history *history);

/* Turns minus the gradient into a step, in place. `is_free`, unless NULL, is 1 for the terms that
 * may move and 0 for the others, whose step is zero and stays so. */
void glm_history_steer(const glm_history *history, const glm_preconditioner *preconditioner,
                       const double *is_free, double *step);

#endif
