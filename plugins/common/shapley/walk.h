/* Runs a list of steps over a block of rows, which lie in the lanes of vectors. */
#ifndef PLUGINS_COMMON_SHAPLEY_WALK_H
#define PLUGINS_COMMON_SHAPLEY_WALK_H

#include "common/isa.h"
#include "common/shapley/steps.h"
#include "common/work.h"

enum {
    SHAPLEY_PADDING = 8 /* the doubles in the widest vector */
};

/* Its arrays are aligned to 64 bytes. */
typedef struct shapley_block {
    size_t n_rows;         /* a multiple of SHAPLEY_PADDING */
    const double *columns; /* one after another */
    double *results;       /* likewise; they are added to */
    double *scratch;       /* shapley_level_size for each depth, from 0 to `max_depth` */
} shapley_block;

/* In doubles. */
static inline size_t shapley_level_size(size_t n_rows, size_t n_points) {
    return 2 * (n_points + 1) * n_rows + 2 * round_up(n_points, SHAPLEY_PADDING);
}

typedef struct shapley_routines {
    void (*walk)(const shapley_steps *steps, const shapley_block *block);
} shapley_routines;

ISA_DECLARE(shapley_routines, shapley_walks);

#endif
