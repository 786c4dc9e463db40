/* The dual problem, in one form for classification and regression:
 *
 *     minimise  b'Kb / 2 - y'b + epsilon * sum |b|   subject to  sum b = 0,  lower <= b <= upper.
 *
 * A classification has y = +1 or -1, epsilon = 0, and one bound of each b at 0.
 *
 * With the residual r = y - Kb, raising b[i] gains r[i] + rise[i] per unit, and lowering it loses
 * r[i] + fall[i]. The gap is the greatest such gain less the least such loss. As in LIBSVM, a
 * solution is one whose gap is below the tolerance. */
#ifndef PLUGINS_KSVM_DUAL_H
#define PLUGINS_KSVM_DUAL_H

#include <stdbool.h>
#include <stddef.h>

/* Stands for infinity where a bound bars a move. It is finite as a float too. */
#define BARRED 1e37

typedef struct variable {
    double value;
    double lower;
    double upper;
} variable;

/* The greatest gain and the least loss among some variables. */
typedef struct extremes {
    double gain;
    double loss;
} extremes;

#define NO_EXTREMES ((extremes){.gain = -BARRED, .loss = BARRED})

static inline extremes extremes_join(extremes a, extremes b) {
    return (extremes){.gain = a.gain > b.gain ? a.gain : b.gain,
                      .loss = a.loss < b.loss ? a.loss : b.loss};
}

static inline double variable_rise(const variable *b, double epsilon) {
    return b->value >= b->upper ? -BARRED : b->value < 0 ? epsilon : -epsilon;
}

static inline double variable_fall(const variable *b, double epsilon) {
    return b->value <= b->lower ? BARRED : b->value > 0 ? -epsilon : epsilon;
}

static inline bool variable_is_free(const variable *b) {
    return b->value > b->lower && b->value < b->upper && b->value != 0;
}

#endif
