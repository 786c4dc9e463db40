/* A sample of a tall problem's rows. Its solution is nearly the whole problem's, and its Hessians
 * are nearly the same, at a small part of the cost. So it serves for what only speeds a fit up: the
 * start and the preconditioner. */
#ifndef PLUGINS_GLM_SOLVERS_SAMPLE_H
#define PLUGINS_GLM_SOLVERS_SAMPLE_H

#include "glm/solvers/problem.h"

/* Sets `*sample`, for the group, or leaves it if the problem is not a dense classification with
 * rows to spare in every class. The two problems share their scratch space and last evaluation. */
bool glm_sample_of(gridtune_call *call, const glm_problem *whole, const glm_problem **sample);

#endif
