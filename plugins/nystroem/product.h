/* Multiplies kernel values by the triangular inverse, built for each instruction set. */
#ifndef PLUGINS_NYSTROEM_PRODUCT_H
#define PLUGINS_NYSTROEM_PRODUCT_H

#include "common/algebra/routines.h"

enum {
    NYSTROEM_BAND = 16 /* features whose rows of the inverse are packed together */
};

/* The inverse's rows from `first` on, transposed: for each landmark up to the band's last, its
 * NYSTROEM_BAND entries. */
typedef struct nystroem_band {
    const double *entries;
    size_t first;
    size_t count;
} nystroem_band;

typedef struct nystroem_product_routines {
    /* Writes the band's features for each vector of kernel values. Each is summed in the landmarks'
     * order, so it does not depend on the other rows or features. */
    void (*multiply)(nystroem_band band, vector_set values, matrix_block to);
} nystroem_product_routines;

ISA_DECLARE(nystroem_product_routines, nystroem_products);

#endif
