/* The solver's vector loops. Above all, sequential minimal optimisation of a working set: a part of
 * the dual problem small enough for the processor's cache. */
#ifndef PLUGINS_KSVM_SMO_H
#define PLUGINS_KSVM_SMO_H

#include "common/kernel/cache.h"
#include "ksvm/dual.h"

/* The most variables in a working set; a power of 2. */
#define SMO_CAPACITY 1024

/* Its members sit in seats, and keep them from one round to the next. */
typedef struct working_set {
    _Alignas(64) double residuals[SMO_CAPACITY]; /* pairwise steps leave these as they were */
    variable variables[SMO_CAPACITY];
    double rise[SMO_CAPACITY];
    double fall[SMO_CAPACITY];
    size_t count;
    double epsilon;
    float stretch;      /* from 1 to below 2: how far a step goes, as a multiple of the best one */
    bool reached_bound; /* set when a step ends on a bound other than 0 */

    /* The kernel between members, in the kernel's precision. */
    void *matrix;
    size_t stride; /* entries from one row to the next */
    void *diagonal;
    void *scratch; /* 3 * stride entries */
} working_set;

/* Some members: their seats, and their places in a panel. */
typedef struct seating {
    size_t count;
    uint32_t seats[SMO_CAPACITY];
    uint32_t places[SMO_CAPACITY];
} seating;

typedef struct smo_routines {
    /* Fills the columns `among` of the rows of `count` seats, from their pieces of the kernel. */
    void (*gather)(working_set *set, const uint32_t *seats, const void *const *pieces, size_t count,
                   const seating *among);
    /* Copies the complete rows of the new seats into their columns of the old seats' rows. */
    void (*mirror)(working_set *set, const uint32_t *new_seats, size_t n_new,
                   const uint32_t *old_seats, size_t n_old);
    /* Steps until the set's gap is below `tolerance`, and returns the number of steps. `loss` is
     * the least loss of the whole problem. */
    size_t (*optimise)(working_set *set, double loss, double tolerance, size_t most_steps);
} smo_routines;

ISA_DECLARE(smo_routines, smo_routines_float);
ISA_DECLARE(smo_routines, smo_routines_double);

static inline const smo_routines *smo_routines_for(kernel_precision precision) {
    return precision == KERNEL_FLOAT ? ISA_SELECT(smo_routines_float)
                                     : ISA_SELECT(smo_routines_double);
}

#endif
