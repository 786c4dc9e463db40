#include "nystroem/product.h"

#include "common/vector.h"

#define BAND_VECTORS (NYSTROEM_BAND / LANES)
/* The sums of so many rows fill half the registers or more. */
#define BLOCK_ROWS (LANES == 8 ? 8 : LANES == 4 ? 3 : 1)
#define UNROLLED _Pragma("GCC unroll 8")

ALWAYS_INLINE void multiply_rows(nystroem_band band, const double *values, size_t stride,
                                 size_t height, matrix_block to) {
    vec sums[BLOCK_ROWS][BAND_VECTORS] = {0};
    for (size_t k = 0; k < band.first + band.count; k++) {
        const double *entries = band.entries + k * NYSTROEM_BAND;
        UNROLLED for (size_t r = 0; r < height; r++) {
            UNROLLED for (size_t v = 0; v < BAND_VECTORS; v++) {
                sums[r][v] = vec_fma(vec_of(values[r * stride + k]), vec_load(entries + v * LANES),
                                     sums[r][v]);
            }
        }
    }
    UNROLLED for (size_t r = 0; r < height; r++) {
        double *out = to.entries + r * to.stride + band.first, last[NYSTROEM_BAND];
        UNROLLED for (size_t v = 0; v < BAND_VECTORS; v++) {
            vec_store((band.count == NYSTROEM_BAND ? out : last) + v * LANES, sums[r][v]);
        }
        if (band.count < NYSTROEM_BAND)
            memcpy(out, last, band.count * sizeof *out);
    }
}

static void multiply(nystroem_band band, vector_set values, matrix_block to) {
    const double *row = values.base;
    for (size_t left = values.count; left > 0;) {
        size_t height = left >= BLOCK_ROWS ? BLOCK_ROWS : 1;
        if (height == BLOCK_ROWS)
            multiply_rows(band, row, values.stride, BLOCK_ROWS, to);
        else
            multiply_rows(band, row, values.stride, 1, to);
        row += height * values.stride;
        to.entries += height * to.stride;
        left -= height;
    }
}

const nystroem_product_routines ISA_NAME(nystroem_products) = {.multiply = multiply};
