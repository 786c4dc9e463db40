/* What the step "interact" adds to a table: terms, each made of two numeric columns. */
#ifndef PLUGINS_INTERACT_INTERACT_H
#define PLUGINS_INTERACT_INTERACT_H

#include "common/work.h"

#include <math.h>

/* The values are part of a saved model. */
typedef enum interact_operation {
    INTERACT_SUM, /* a + factor * b */
    INTERACT_PRODUCT,
    INTERACT_SHARE, /* a / (|a| + |b|): it orders positive rows as a / b does, but has bounds */
    INTERACT_N_OPERATIONS
} interact_operation;

typedef struct interact_term {
    uint64_t first, second;
    uint64_t operation; /* an interact_operation */
    double factor;
} interact_term;

/* Missing if either is. It may overflow. */
ALWAYS_INLINE double interact_value(interact_term term, double a, double b) {
    if (term.operation == INTERACT_SUM)
        return a + term.factor * b;
    if (term.operation == INTERACT_PRODUCT)
        return a * b;
    const double tiny = 0x1p-1000; /* so that two zeros have half each */
    return (a + tiny) / (fabs(a) + fabs(b) + 2 * tiny);
}

/* Writes the terms that say most about the response, the best first. `*count` is the room, and
 * becomes the number written. */
bool interact_rank_terms(gridtune_call *call, const gridtune_rows *rows, interact_term *terms,
                         size_t *count);

#endif
