/* The Cholesky factor of a matrix that gains and loses one row and column at a time. */
#ifndef PLUGINS_KSVM_FACTOR_H
#define PLUGINS_KSVM_FACTOR_H

#include "common/isa.h"

#include <stddef.h>

/* The matrix is R'R, with R upper triangular. */
typedef struct factor {
    size_t count;
    size_t stride; /* a multiple of 8, above the most rows it will hold */
    double *r;     /* by rows; 0 below the diagonal and, up to a multiple of 8, beyond `count` */
    double *inverse_diagonal;
} factor;

/* Vectors are aligned, and padded with zeros to a multiple of 8. */
typedef struct factor_routines {
    /* `column` holds the new entries against the present rows, and is used up. If the matrix would
     * be singular or indefinite, the new diagonal entry is raised until `ridge` is left of it. */
    void (*append)(factor *f, double *column, double diagonal, double ridge);
    void (*remove)(factor *f, size_t place);
    /* Replaces g by the d that maximises g'd - d'R'Rd / 2 subject to sum d = 0. */
    void (*solve)(const factor *f, double *g, double *scratch);
} factor_routines;

ISA_DECLARE(factor_routines, cholesky);

#endif
