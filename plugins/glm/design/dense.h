/* Stores the design matrix with every entry, column after column. */
#ifndef PLUGINS_GLM_DESIGN_DENSE_H
#define PLUGINS_GLM_DESIGN_DENSE_H

#include "glm/design/design.h"

/* Rows of `width` numbers, `stride` apart, and their weights or NULL. */
typedef struct glm_source {
    const double *x;
    size_t n_rows;
    size_t width;
    size_t stride;
    const double *weights;
} glm_source;

/* The training rows as a source. Sparse ones are written out in full, for the split. */
bool glm_source_of(gridtune_call *call, const gridtune_rows *rows, glm_source *source);

/* These do nothing for a design that has their part already. */

/* Everything but the columns themselves. */
bool glm_compute_moments(gridtune_call *call, glm_design *design, const glm_source *source);
/* Passes over a large design wait for memory, so one that `may_round` is in single precision. */
bool glm_fill_dense(gridtune_call *call, glm_design *design, const glm_source *source,
                    bool may_round);

/* Whether the design is dense, and in single precision. */
bool glm_is_rounded(const glm_design *design);
/* Fills the columns of `design`, for the group, with some rising rows of a design that is so. */
bool glm_pick_dense_rows(gridtune_call *call, glm_design *design, const glm_design *whole,
                         const uint32_t *rows);

#endif
