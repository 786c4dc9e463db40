#include "common/shapley/quadrature.h"

#include "common/work.h"

#include <math.h>

enum {
    NEWTON_STEPS = 8
};

/* n points are exact up to degree 2n - 1. For a product of d such factors the error also falls as
 * exp(-4 n^2 / d), which is the lower count for long paths. */
size_t quadrature_count_points(size_t n_factors) {
    size_t exact = larger((n_factors + 1) / 2, 1);
    size_t enough = (size_t)(3.1 * sqrt((double)n_factors)) + 1;
    return smaller(smaller(exact, enough), QUADRATURE_MAX_POINTS);
}

/* Returns the Legendre polynomial of degree n at x, and sets its derivative there. */
static double legendre(size_t n, double x, double *derivative) {
    double value = 1, lower = 0;
    for (size_t degree = 1; degree <= n; degree++) {
        double k = (double)degree;
        double next = ((2 * k - 1) * x * value - (k - 1) * lower) / k;
        lower = value;
        value = next;
    }
    *derivative = (double)n * (x * value - lower) / (x * x - 1);
    return value;
}

void quadrature_make_rule(size_t n_points, quadrature_rule *rule) {
    rule->n_points = n_points;
    for (size_t i = n_points; i < QUADRATURE_MAX_POINTS; i++)
        rule->points[i] = 0.5;
    for (size_t i = 0; i < n_points; i++) {
        double root = cos(M_PI * ((double)i + 0.75) / ((double)n_points + 0.5));
        double derivative = 1;
        for (int step = 0; step < NEWTON_STEPS; step++) {
            double value = legendre(n_points, root, &derivative);
            root -= value / derivative;
        }
        rule->points[i] = (1 - root) / 2;
        rule->weights[i] = 1 / ((1 - root * root) * derivative * derivative);
    }
}
