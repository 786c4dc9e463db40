#include "glm/design.h"

#include <math.h>

/* Rows that are turned into columns together. */
#define BAND_ROWS 32

static void share_weights(glm_design *design, const glm_source *source) {
    for (size_t i = 0; i < design->n_rows; i++)
        design->total_weight += source->weights ? source->weights[i] : 1;
    for (size_t i = 0; i < design->n_rows; i++)
        design->weights[i] = (source->weights ? source->weights[i] : 1) / design->total_weight;
}

/* Values are measured from the first row's, lest a large mean swamp the variance. A constant
 * column so has a variance of exactly zero. */
static void sum_moments(const glm_source *source, const double *weights, double *restrict sums,
                        double *restrict squares) {
    for (size_t i = 1; i < source->n_rows; i++) {
        const double *row = source->x + i * source->stride;
        for (size_t j = 0; j < source->width; j++) {
            double value = row[j] - source->x[j];
            double weighted = weights[i] * value;
            sums[j] += weighted;
            squares[j] += weighted * value;
        }
    }
}

bool glm_measure(gridtune_call *call, glm_design *design, const glm_source *source) {
    if (design->n_columns)
        return true;
    *design = (glm_design){.n_rows = source->n_rows,
                           .length = glm_packed(source->n_rows),
                           .stride = glm_stride(source->n_rows),
                           .n_columns = source->width + 1};
    design->weights = glm_numbers(call, GRIDTUNE_SPLIT, design->stride);
    design->center = glm_numbers(call, GRIDTUNE_SPLIT, design->n_columns);
    design->spread = glm_numbers(call, GRIDTUNE_SPLIT, design->n_columns);
    if (!design->weights || !design->center || !design->spread)
        return false;
    share_weights(design, source);
    sum_moments(source, design->weights, design->center + 1, design->spread + 1);
    design->spread[0] = 1;
    for (size_t j = 1; j < design->n_columns; j++) {
        double variance = design->spread[j] - design->center[j] * design->center[j];
        if (!isfinite(variance))
            return call->fail(call,
                              "the values of column %zu are too large to square; use smaller "
                              "units",
                              j);
        design->spread[j] = sqrt(fmax(variance, 0));
        design->center[j] += source->x[j - 1];
    }
    return true;
}

bool glm_fill(gridtune_call *call, glm_design *design, const glm_source *source) {
    if (design->x)
        return true;
    if (!glm_measure(call, design, source))
        return false;
    design->x =
        call->allocate(call, GRIDTUNE_SPLIT, design->n_columns, design->stride * sizeof(double));
    if (!design->x)
        return false;
    for (size_t i = 0; i < design->n_rows; i++)
        design->x[i] = 1;
    for (size_t first = 0; first < design->n_rows; first += BAND_ROWS) {
        size_t end = smaller(first + BAND_ROWS, design->n_rows);
        for (size_t j = 1; j < design->n_columns; j++) {
            double *column = design->x + j * design->stride;
            double center = design->center[j];
            double factor = design->spread[j] > 0 ? 1 / design->spread[j] : 0;
            for (size_t i = first; i < end; i++)
                column[i] = (source->x[i * source->stride + j - 1] - center) * factor;
        }
    }
    return true;
}

bool glm_narrow(gridtune_call *call, glm_design *design) {
    if (design->narrow)
        return true;
    size_t count = design->n_columns * design->stride;
    design->narrow = call->allocate(call, GRIDTUNE_SPLIT, count, sizeof *design->narrow);
    if (!design->narrow)
        return false;
    for (size_t i = 0; i < count; i++)
        design->narrow[i] = (float)design->x[i];
    return true;
}

void glm_add_products(glm_target to, glm_vectors a, glm_vectors b, const double *weights,
                      size_t length, double *room) {
    const glm_routines *routines = GLM_ROUTINES;
    for (size_t first = 0; first < length; first += GLM_PIECE) {
        size_t piece = smaller(GLM_PIECE, length - first);
        for (size_t i = 0; i < a.count; i += GLM_PANEL) {
            glm_vectors panel =
                glm_leading(room, glm_stride(piece), smaller(GLM_PANEL, a.count - i));
            for (size_t r = 0; r < panel.count; r++)
                routines->multiply(room + r * panel.stride, a.base + glm_offset(a, i + r) + first,
                                   weights + first, piece);
            glm_target rows = {to.entries + i * to.stride, to.stride, to.diagonal + i};
            glm_vectors reached = glm_from(b, first);
            reached.count = smaller(b.count, rows.diagonal + panel.count);
            routines->cross(rows, 1, panel, reached, piece);
        }
    }
}

bool glm_gram(gridtune_call *call, glm_design *design) {
    if (design->gram.entries)
        return true;
    double *room = glm_numbers(call, GRIDTUNE_CALL, GLM_PANEL_ROOM);
    if (!room || !glm_reset(call, GRIDTUNE_SPLIT, &design->gram, design->n_columns))
        return false;
    glm_add_products(glm_block(&design->gram, 0, 0), glm_all_columns(design),
                     glm_all_columns(design), design->weights, design->length, room);
    glm_mirror(&design->gram);
    return true;
}

void glm_unstandardise(const glm_design *design, double *coefficients) {
    for (size_t j = 1; j < design->n_columns; j++) {
        coefficients[j] = design->spread[j] > 0 ? coefficients[j] / design->spread[j] : 0;
        coefficients[0] -= coefficients[j] * design->center[j];
    }
}
