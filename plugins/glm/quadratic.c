/* Coordinate descent finds which terms are nonzero, and with which signs: a face. It crawls among
 * correlated terms, so between its sweeps a factorisation goes straight to the face's minimum. */
#include "glm/quadratic.h"

#include <math.h>
#include <string.h>

#define MOST_ROUNDS 500
/* Terms that one factorisation may pin at zero. */
#define MOST_PINNED 128
/* A face can be singular. Damped, its step runs along the flat direction until a term vanishes. */
#define DAMPING 1e-11
#define LEAST_PIVOT 1e-14
/* Sweeps alone show convergence only when they gain far less than is negligible, since they hardly
 * see a flat direction. */
#define SWEEP_MARGIN 1e-4
/* A factorisation costs as much as one sweep for this many terms of its face. */
#define TERMS_PER_SWEEP 32
#define FEWEST_SWEEPS 2

bool glm_quadratic_start(gridtune_call *call, glm_quadratic *quadratic, size_t n_terms) {
    size_t stride = glm_stride(n_terms);
    double *room = glm_numbers(call, GRIDTUNE_CALL, 6 * stride);
    if (!room)
        return false;
    *quadratic =
        (glm_quadratic){.values = room,
                        .slopes = room + stride,
                        .l1 = room + 2 * stride,
                        .l2 = room + 3 * stride,
                        .step = room + 4 * stride,
                        .before = room + 5 * stride,
                        .face = call->allocate(call, GRIDTUNE_CALL, n_terms, sizeof(uint32_t))};
    return quadratic->face != NULL;
}

/* The best value of one term, the others being as they are. */
static double best_value(const glm_quadratic *quadratic, size_t i, double curvature) {
    double pull = curvature * quadratic->values[i] - quadratic->slopes[i];
    double excess = fabs(pull) - quadratic->l1[i];
    curvature += quadratic->l2[i];
    if (!(curvature > 0))
        return quadratic->values[i];
    return excess > 0 ? copysign(excess, pull) / curvature : 0;
}

/* Returns about twice the gain. */
static double sweep(const glm_quadratic *quadratic, const glm_matrix *hessian) {
    const glm_routines *routines = GLM_ROUTINES;
    double gain = 0;
    for (size_t i = 0; i < hessian->size; i++) {
        const double *row = glm_row(hessian, i);
        double value = best_value(quadratic, i, row[i]);
        double move = value - quadratic->values[i];
        if (move == 0)
            continue;
        quadratic->values[i] = value;
        routines->add(quadratic->slopes, move, row, hessian->size);
        gain += (row[i] + quadratic->l2[i]) * move * move;
    }
    return gain;
}

static size_t find_face(const glm_quadratic *quadratic, size_t n_terms) {
    size_t size = 0;
    for (size_t i = 0; i < n_terms; i++)
        if (quadratic->values[i] != 0 || quadratic->l1[i] == 0)
            quadratic->face[size++] = (uint32_t)i;
    return size;
}

/* Factors the face's Hessian, and sets `step` to reach its minimum. */
static bool aim(gridtune_call *call, glm_quadratic *quadratic, const glm_matrix *hessian,
                size_t size, double damping) {
    if (!glm_reset(call, GRIDTUNE_CALL, &quadratic->factor, size))
        return false;
    for (size_t a = 0; a < size; a++) {
        size_t i = quadratic->face[a];
        const double *whole = glm_row(hessian, i);
        double *row = glm_row(&quadratic->factor, a);
        for (size_t b = 0; b < a; b++)
            row[b] = whole[quadratic->face[b]];
        row[a] = whole[i] * (1 + damping) + quadratic->l2[i];
        double value = quadratic->before[a] = quadratic->values[i];
        quadratic->step[a] =
            -(quadratic->slopes[i] + quadratic->l2[i] * value + copysign(quadratic->l1[i], value));
    }
    glm_factor(&quadratic->factor, LEAST_PIVOT);
    glm_solve(&quadratic->factor, quadratic->step);
    return true;
}

/* Goes along `step` until a term reaches zero, and returns its place; `size` if none does. What is
 * left of the step stays in `step`. */
static size_t advance(const glm_quadratic *quadratic, size_t size) {
    double share = 1;
    size_t stop = size;
    for (size_t a = 0; a < size; a++) {
        size_t i = quadratic->face[a];
        double value = quadratic->values[i], step = quadratic->step[a];
        if (quadratic->l1[i] > 0 && value * (value + share * step) < 0) {
            share = -value / step;
            stop = a;
        }
    }
    for (size_t a = 0; a < size; a++) {
        double *value = &quadratic->values[quadratic->face[a]];
        *value = a == stop ? 0 : *value + share * quadratic->step[a];
        quadratic->step[a] *= 1 - share;
    }
    return stop;
}

/* Re-aims the step with one more term held at zero, without a new factor. Row n of `pinned` is the
 * cheapest direction that moves the nth pinned term by 1 and no earlier one. */
static bool pin(const glm_quadratic *quadratic, const size_t *places, size_t n) {
    const glm_routines *routines = GLM_ROUTINES;
    size_t size = quadratic->factor.size, place = places[n];
    double *direction = memset(glm_row(&quadratic->pinned, n), 0, size * sizeof(double));
    direction[place] = 1;
    glm_solve(&quadratic->factor, direction);
    for (size_t p = 0; p < n; p++)
        routines->add(direction, -direction[places[p]], glm_row(&quadratic->pinned, p), size);
    double reach = direction[place];
    if (!(reach > 0))
        return false;
    for (size_t a = 0; a < size; a++)
        direction[a] /= reach;
    routines->add(quadratic->step, -quadratic->step[place], direction, size);
    return true;
}

/* GLM_CONVERGED if it reached the minimum of the face, or of a part of it. */
static glm_outcome cross_face(gridtune_call *call, glm_quadratic *quadratic,
                              const glm_matrix *hessian, double damping) {
    size_t size = find_face(quadratic, hessian->size);
    if (!aim(call, quadratic, hessian, size, damping))
        return GLM_FAILED;
    size_t places[MOST_PINNED];
    size_t stop = advance(quadratic, size);
    if (stop < size && !glm_reset(call, GRIDTUNE_CALL, &quadratic->pinned, size))
        return GLM_FAILED;
    for (size_t n = 0; stop < size && n < MOST_PINNED; n++) {
        places[n] = stop;
        if (!pin(quadratic, places, n))
            break;
        stop = advance(quadratic, size);
    }
    for (size_t a = 0; a < size; a++) {
        size_t i = quadratic->face[a];
        GLM_ROUTINES->add(quadratic->slopes, quadratic->values[i] - quadratic->before[a],
                          glm_row(hessian, i), hessian->size);
    }
    return stop < size ? GLM_STALLED : GLM_CONVERGED;
}

static bool is_smooth(const glm_quadratic *quadratic, size_t n_terms) {
    for (size_t i = 0; i < n_terms; i++)
        if (quadratic->l1[i] > 0)
            return false;
    return true;
}

glm_outcome glm_minimise(gridtune_call *call, glm_quadratic *quadratic, const glm_matrix *hessian) {
    if (is_smooth(quadratic, hessian->size))
        return cross_face(call, quadratic, hessian, 0);
    glm_outcome on_face = GLM_STALLED;
    double total = 0;
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        size_t n_sweeps = FEWEST_SWEEPS + find_face(quadratic, hessian->size) / TERMS_PER_SWEEP;
        for (size_t s = 0; s < n_sweeps; s++) {
            double gain = sweep(quadratic, hessian);
            total += gain;
            double enough = fmax(quadratic->negligible, quadratic->precision * total);
            if (gain <= enough * (s == 0 && on_face == GLM_CONVERGED ? 1 : SWEEP_MARGIN))
                return GLM_CONVERGED;
        }
        on_face =
            call->cancelled(call) ? GLM_FAILED : cross_face(call, quadratic, hessian, DAMPING);
        if (on_face == GLM_FAILED)
            return GLM_FAILED;
    }
    return GLM_STALLED;
}
