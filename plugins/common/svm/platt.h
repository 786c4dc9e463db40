/* Platt scaling: a sigmoid that turns decision values into probabilities. */
#ifndef PLUGINS_COMMON_SVM_PLATT_H
#define PLUGINS_COMMON_SVM_PLATT_H

#include <gridtune/plugin.h>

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
    /* What platt_left_out needs. The curvature is the loss's, by the slope and the intercept. */
    double targets[2]; /* for the second class and for the first */
    double ss, si, ii;
} platt_sigmoid;

/* The folds for this call's training rows. NULL on failure. */
const gridtune_folds *platt_folds(gridtune_call *call);

/* The first fold that gives points: the earliest period has nothing to train on. */
static inline size_t platt_first_fold(const gridtune_folds *folds) {
    return folds->in_time ? 1 : 0;
}

platt_sigmoid platt_fit(const platt_point *points, size_t count);

/* The log odds of the first class at one of the fitted points, had it been left out of the fit. It
 * takes one Newton step away from the fit. */
double platt_left_out(const platt_sigmoid *fit, platt_point point);

#endif
