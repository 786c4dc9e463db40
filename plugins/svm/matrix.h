/* The kernel matrix, in the form that libsvm takes as a precomputed kernel.
 *
 * libsvm's solver holds the diagonal in double and rounds the rest to floats. To that precision
 * every entry is the one that libsvm would compute, so it finds the same solution either way. */
#ifndef PLUGINS_SVM_MATRIX_H
#define PLUGINS_SVM_MATRIX_H

#include "common/kernel/cache.h"

#include <svm.h>

typedef struct matrix {
    const uint32_t *order; /* the training row at each place */
    struct svm_node **rows;
    double *norms;          /* squared, by place */
    kernel_function kernel; /* that it holds */
    bool filled;
    kernel_panel panel;
    kernel_cache dots;
} matrix;

double matrix_bytes(size_t n_rows);

/* False if libsvm was built to fuse multiplies and adds, so that its own entries differ a little.
 */
bool matrix_matches_libsvm(void);

/* Points `rows` at the rows of an empty matrix, which belongs to the split. It may take `spare`
 * more bytes to keep the dot products. */
bool matrix_create(gridtune_call *call, const kernel_rows *training, const uint32_t *order,
                   size_t spare, struct svm_node **rows, matrix *made);

bool matrix_fill(gridtune_call *call, matrix *entries, const kernel_function *kernel);

#endif
