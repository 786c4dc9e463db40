/* A ridge fit lies in the span of the rows, and its penalty is the same in any rotated axes. With
 * far more columns than rows, it is so found on the rows' coordinates within their own span. */
#ifndef PLUGINS_GLM_WIDE_H
#define PLUGINS_GLM_WIDE_H

#include "glm/dense.h"
#include "glm/problem.h"

/* It starts zeroed, and is allocated for the split. */
typedef struct glm_span {
    glm_vectors rows;       /* standardised, each led by a zero in the intercept's place */
    glm_matrix coordinates; /* the factor of the rows' products */
    glm_design design;      /* of the coordinates; its penalty is not to be scaled */
} glm_span;

bool glm_span_serves(const glm_source *source, const glm_settings *settings);
/* Does nothing for a span that is ready. `whole` is the source's design, measured. */
bool glm_span_find(gridtune_call *call, glm_span *span, const glm_design *whole,
                   const glm_source *source);
/* Turns one score's coefficients in the span's design, which it spoils, into those in `whole`. */
bool glm_span_leave(gridtune_call *call, const glm_span *span, double *in_span,
                    const glm_design *whole, double *in_whole);

#endif
