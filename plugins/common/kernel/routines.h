/* The vectorised inner loops of the kernel code, built for each instruction set and precision.
 * `void *` stands for aligned floats or doubles, and a width is a multiple of KERNEL_STRIDE. */
#ifndef PLUGINS_COMMON_KERNEL_ROUTINES_H
#define PLUGINS_COMMON_KERNEL_ROUTINES_H

#include "common/isa.h"
#include "common/kernel/kernel.h"

#define KERNEL_STRIDE 32

static inline size_t kernel_padded(size_t count) {
    return round_up(count, KERNEL_STRIDE);
}

typedef struct kernel_routines {
    /* From this many columns, `measure` is slower than reading its result from memory. */
    size_t costly_columns;
    /* Stores up to KERNEL_STRIDE rows in n_columns * KERNEL_STRIDE zeroed entries. Such blocks, one
     * after another, make a wider array. */
    void (*pack)(const row_view *rows, size_t count, size_t n_columns, void *packed);
    /* Writes a row as n_columns entries. */
    void (*densify)(row_view row, size_t n_columns, void *entries);
    /* Measures `count` dense rows against packed ones, into out[r]. */
    void (*measure)(kernel_measure measure, const void *dense_rows, size_t count, size_t n_columns,
                    const void *packed, size_t width, void *const *out);
    /* Converts doubles to the kernel's precision. */
    void (*narrow)(const double *values, size_t width, void *out);
    /* Turns measures into the kernel's values. The arrays may be the same. */
    void (*apply)(const kernel_function *kernel, const void *measures, size_t width, void *values);
    /* sums[j] += coefficients[r] * rows[r][j] for each r in turn, in double, where from <= j < end.
     */
    void (*accumulate)(const void *const *rows, const double *coefficients, size_t count,
                       size_t from, size_t end, double *sums);
    /* `start` plus each coefficients[t] * values[positions[t]] in turn, rounded as `accumulate`
     * rounds. */
    double (*combine)(const void *values, const uint32_t *positions, const double *coefficients,
                      size_t count, double start);
} kernel_routines;

ISA_DECLARE(kernel_routines, kernel_routines_float);
ISA_DECLARE(kernel_routines, kernel_routines_double);

static inline const kernel_routines *kernel_routines_for(kernel_precision precision) {
    return precision == KERNEL_FLOAT ? ISA_SELECT(kernel_routines_float)
                                     : ISA_SELECT(kernel_routines_double);
}

#endif
