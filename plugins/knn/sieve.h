#ifndef PLUGINS_KNN_SIEVE_H
#define PLUGINS_KNN_SIEVE_H

#include "common/isa.h"
#include "knn/neighbours.h"

typedef struct sieve_routines {
    /* Lists the rows whose distance is not above `cut`, and returns how many. `distances` is
     * aligned, and padded to a multiple of KERNEL_STRIDE. */
    size_t (*sift)(const double *distances, const double *responses, size_t count, double cut,
                   neighbour *passed);
} sieve_routines;

ISA_DECLARE(sieve_routines, sieve);

#endif
