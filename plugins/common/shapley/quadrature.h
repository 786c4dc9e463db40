/* Gauss-Legendre rules, which integrate polynomials over the interval from 0 to 1. */
#ifndef PLUGINS_COMMON_SHAPLEY_QUADRATURE_H
#define PLUGINS_COMMON_SHAPLEY_QUADRATURE_H

#include <stddef.h>

enum {
    QUADRATURE_MAX_POINTS = 128
};

typedef struct quadrature_rule {
    size_t n_points;
    double points[QUADRATURE_MAX_POINTS]; /* the spare ones are 0.5, for vector loops to run over */
    double weights[QUADRATURE_MAX_POINTS];
} quadrature_rule;

/* The points that integrate, to the precision of a double, a product of fewer than `n_factors`
 * linear factors that each stay between 0 and 1. */
size_t quadrature_count_points(size_t n_factors);

void quadrature_make_rule(size_t n_points, quadrature_rule *rule);

#endif
