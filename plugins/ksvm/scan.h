/* Vector passes over all the variables of a problem. A width is a multiple of KERNEL_STRIDE. */
#ifndef PLUGINS_KSVM_SCAN_H
#define PLUGINS_KSVM_SCAN_H

#include "common/isa.h"
#include "ksvm/dual.h"

#include <stdint.h>

typedef struct scan_routines {
    extremes (*find_extremes)(const double *residuals, const double *rise, const double *fall,
                              size_t width);
    /* Rates residuals[i] + shifts[i] on the scale where `zero` is 0 and `one` is 1. */
    void (*rate)(const double *residuals, const double *shifts, size_t width, double zero,
                 double one, float *ratings);
    /* Lists the places of the highest positive ratings, which are at most 1: nearly `wanted` of
     * them if there are so many, and never more. Returns how many. */
    size_t (*pick)(const float *ratings, size_t width, size_t wanted, uint32_t *picked);
} scan_routines;

ISA_DECLARE(scan_routines, scan);

#endif
