/* The Cholesky factor that the Newton steps solve with. It is updated, and never computed
 * afresh, as its matrix gains or loses one row and column. */
#ifndef PLUGINS_KSVM_CHOLESKY_H
#define PLUGINS_KSVM_CHOLESKY_H

#include "common/isa.h"

#include <stddef.h>

/* The matrix is R'R, with R upper triangular. */
typedef struct cholesky_factor {
    size_t count;
    size_t stride; /* a multiple of 8, above the most rows it will hold */
    double *r;     /* by rows; 0 below the diagonal and, up to a multiple of 8, beyond `count` */
    double *inverse_diagonal;
    double *solved_ones; /* the x for which every entry of R'x is 1, padded as a vector is */
} cholesky_factor;

/* Vectors are aligned, and padded with zeros to a multiple of 8. */
typedef struct cholesky_routines {
    /* Adds a row and column. `column` holds the new entries against the present rows, and is
     * overwritten. If the matrix would be singular or indefinite, the new diagonal entry is
     * raised until its pivot is `ridge`. */
    void (*append)(cholesky_factor *f, double *column, double diagonal, double ridge);
    void (*remove)(cholesky_factor *f, size_t position);
    /* Replaces g by the d that maximises g'd - d'R'Rd / 2 subject to sum d = 0. */
    void (*solve)(const cholesky_factor *f, double *g);
} cholesky_routines;

ISA_DECLARE(cholesky_routines, cholesky);

#endif
