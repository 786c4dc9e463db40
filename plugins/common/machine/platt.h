/* Platt scaling: a sigmoid that turns decision values into probabilities. */
#ifndef PLUGINS_COMMON_MACHINE_PLATT_H
#define PLUGINS_COMMON_MACHINE_PLATT_H

#include <stddef.h>

/* The decision values come from this many inner folds. */
#define PLATT_FOLDS 5

typedef struct platt_point {
    double decision;
    double weight; /* positive for the first class, negative for the second */
} platt_point;

/* The first class has the probability 1 / (1 + exp(slope * decision + intercept)). */
typedef struct platt_sigmoid {
    double slope;
    double intercept;
} platt_sigmoid;

platt_sigmoid platt_fit(const platt_point *points, size_t count);

#endif
