/* The vector loops of the ranking, built for each instruction set. They give the same bits in all,
 * and work on a count that is a multiple of INTERACT_PAD. */
#ifndef PLUGINS_INTERACT_ROUTINES_H
#define PLUGINS_INTERACT_ROUTINES_H

#include "common/isa.h"
#include "interact/interact.h"

#define INTERACT_PAD 32

typedef struct interact_routines {
    void (*combine)(interact_term term, const double *first, const double *second, size_t count,
                    double *restrict values);
    /* A value's bin is the number of edges below it, and so 0 if it is missing. */
    void (*find_bins)(const double *values, size_t count, const double *edges, size_t n_edges,
                      uint8_t *bins);
} interact_routines;

ISA_DECLARE(interact_routines, interact_routines);

#endif
