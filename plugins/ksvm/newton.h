/* An active-set method for a working set. Where the kernel is close to singular and the cost is
 * high, pairwise steps zigzag by the million. This takes Newton steps on a basis of variables
 * instead, and their number does not grow with the cost. */
#ifndef PLUGINS_KSVM_NEWTON_H
#define PLUGINS_KSVM_NEWTON_H

#include "ksvm/factor.h"
#include "ksvm/smo.h"

typedef struct newton {
    _Alignas(64) double direction[SMO_CAPACITY]; /* by place in the basis */
    _Alignas(64) double scratch[SMO_CAPACITY];
    _Alignas(64) double change[SMO_CAPACITY]; /* by seat */
    /* The set's `rise` and `fall`, with the basis barred. */
    _Alignas(64) double rise[SMO_CAPACITY];
    _Alignas(64) double fall[SMO_CAPACITY];

    /* The basis lasts from one round to the next. Its factor is that of the kernel plus `shift`,
     * which changes nothing for steps that sum to 0. */
    factor basis;
    double shift;
    uint32_t seats[SMO_CAPACITY];
    bool positive[SMO_CAPACITY]; /* on which side of 0 each one moves */
    const void *rows[SMO_CAPACITY];
} newton;

/* For sets of up to `capacity` variables. It belongs to the split. NULL on failure. */
newton *newton_create(gridtune_call *call, size_t capacity);

/* Takes a seat out of the basis, if it is there. */
void newton_forget(newton *method, size_t seat);

/* Steps until the set's gap is below `tolerance`, and returns whether it got there. Each step is
 * paid for from `steps_left`, at what it costs in pairwise steps. */
bool newton_optimise(newton *method, working_set *set, kernel_precision precision, double tolerance,
                     size_t *steps_left);

#endif
