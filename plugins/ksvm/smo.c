/* A step raises the variable with the greatest gain, and lowers the partner that promises most by
 * the second-order rule of Fan, Chen and Lin (2005). Each choice is one vector pass. */
#include "ksvm/smo.h"

#include "common/vector.h"

#include <string.h>

/* Stands in for the curvature where the kernel is not positive definite. */
#define LEAST_CURVATURE ((real)1e-12)

#define PLACE_MASK (SMO_CAPACITY - 1)

/* Rows that are copied together. */
#define GATHERED_ROWS 4
#define MIRRORED_ROWS 64

ALWAYS_INLINE real *row_of(const working_set *set, size_t seat) {
    return (real *)set->matrix + seat * set->stride;
}

/* ---- The set's matrix ---- */

ALWAYS_INLINE void gather_block(const working_set *set, const uint32_t *seats,
                                const void *const *pieces, const void *const *coming, size_t count,
                                const seating *among) {
    const real *from[GATHERED_ROWS];
    const real *next[GATHERED_ROWS];
    real *to[GATHERED_ROWS];
    for (size_t r = 0; r < count; r++) {
        from[r] = pieces[r];
        next[r] = coming[r];
        to[r] = row_of(set, seats[r]);
    }
    for (size_t m = 0, n = among->count; m < n; m++) {
        size_t seat = among->seats[m];
        size_t place = among->places[m];
        for (size_t r = 0; r < count; r++) {
            to[r][seat] = from[r][place];
            __builtin_prefetch(next[r] + place, 0, 2);
        }
    }
}

static void gather(working_set *set, const uint32_t *seats, const void *const *pieces, size_t count,
                   const seating *among) {
    size_t r = 0;
    for (; r + GATHERED_ROWS <= count; r += GATHERED_ROWS)
        gather_block(set, seats + r, pieces + r,
                     pieces + smaller(r + GATHERED_ROWS, count - GATHERED_ROWS), GATHERED_ROWS,
                     among);
    for (; r < count; r++)
        gather_block(set, seats + r, pieces + r, pieces + r, 1, among);
}

static void mirror(working_set *set, const uint32_t *new_seats, size_t n_new,
                   const uint32_t *old_seats, size_t n_old) {
    for (size_t first = 0; first < n_new; first += MIRRORED_ROWS) {
        size_t end = smaller(first + MIRRORED_ROWS, n_new);
        for (size_t o = 0; o < n_old; o += 4) {
            size_t old[4];
            real *to[4];
            for (size_t r = 0; r < 4; r++) {
                old[r] = old_seats[smaller(o + r, n_old - 1)];
                to[r] = row_of(set, old[r]);
            }
            for (size_t n = first; n < end; n++) {
                size_t seat = new_seats[n];
                const real *from = row_of(set, seat);
                for (size_t r = 0; r < 4; r++)
                    to[r][seat] = from[old[r]];
            }
        }
    }
    for (size_t n = 0; n < n_new; n++)
        ((real *)set->diagonal)[new_seats[n]] = row_of(set, new_seats[n])[new_seats[n]];
    size_t width = kernel_padded(set->count);
    for (size_t i = 0; i < set->count; i++)
        memset(row_of(set, i) + set->count, 0, (width - set->count) * sizeof(real));
}

/* ---- Steps ---- */

typedef struct state {
    working_set *set;
    size_t width;
    real *residuals;
    real *rise;
    real *fall;
    const real *diagonal;
} state;

ALWAYS_INLINE void note_bounds(const state *s, size_t i) {
    s->rise[i] = (real)(s->set->rise[i] = variable_rise(&s->set->variables[i], s->set->epsilon));
    s->fall[i] = (real)(s->set->fall[i] = variable_fall(&s->set->variables[i], s->set->epsilon));
}

/* Residuals are counted from the least loss, which keeps the digits that tell them apart. */
static state begin(working_set *set, double loss) {
    size_t width = kernel_padded(set->count);
    state s = {.set = set, .width = width, .residuals = set->scratch, .diagonal = set->diagonal};
    s.rise = s.residuals + width;
    s.fall = s.rise + width;
    for (size_t i = 0; i < set->count; i++) {
        s.residuals[i] = (real)(set->residuals[i] - loss);
        s.rise[i] = (real)set->rise[i];
        s.fall[i] = (real)set->fall[i];
    }
    for (size_t i = set->count; i < width; i++) {
        s.residuals[i] = 0;
        s.rise[i] = (real)-BARRED;
        s.fall[i] = (real)BARRED;
        ((real *)set->diagonal)[i] = 0;
    }
    return s;
}

/* A score carries its place in its lowest bits, so that one maximum finds both. The choice may then
 * miss the best score by a few parts in ten thousand, which costs nothing. */
ALWAYS_INLINE vec with_places(vec scores, vec_bits places) {
    return (vec)(((vec_bits)scores & ~PLACE_MASK) | places);
}

ALWAYS_INLINE size_t best_place(vec scores) {
    real best = vec_greatest(scores);
    real_bits bits = 0;
    memcpy(&bits, &best, sizeof bits);
    return (size_t)(bits & PLACE_MASK);
}

ALWAYS_INLINE vec_bits first_places(void) {
    vec_bits places = {0};
    for (int lane = 0; lane < LANES; lane++)
        places[lane] = lane;
    return places;
}

/* Applies a step to the residuals, and finds the greatest gain above `base`. */
ALWAYS_INLINE size_t step_and_choose(const state *s, const real *raised, const real *lowered,
                                     real step, real base) {
    vec *residuals = (vec *)s->residuals;
    const vec *rise = (const vec *)s->rise;
    vec best[2] = {0};
    vec_bits places = first_places();
    for (size_t pair = 0; pair < s->width / LANES; pair += 2)
        for (size_t h = 0; h < 2; h++, places += LANES) {
            size_t v = pair + h;
            vec change = ((const vec *)lowered)[v] - ((const vec *)raised)[v];
            vec residual = vec_fma(vec_of(step), change, residuals[v]);
            residuals[v] = residual;
            best[h] = vec_max(best[h], with_places(residual + rise[v] - base, places));
        }
    return best_place(vec_max(best[0], best[1]));
}

/* Within an eighth of 1 / a: negating a positive number's bits nearly negates its logarithm. That
 * is close enough to rank partners, and far quicker than a division. */
ALWAYS_INLINE vec rough_inverse(vec a) {
    return (vec)((vec_bits)vec_of(1) - (vec_bits)a + (vec_bits)vec_of(1));
}

/* Finds the partner of variable i, whose gain is `gain`, and the gap. */
ALWAYS_INLINE size_t choose_partner(const state *s, size_t i, const real *row, real gain,
                                    real *gap) {
    const vec *residuals = (const vec *)s->residuals;
    const vec *fall = (const vec *)s->fall;
    const vec *diagonal = (const vec *)s->diagonal;
    const real own = s->diagonal[i];
    vec best[2] = {0};
    vec widest[2] = {0};
    vec_bits places = first_places();
    for (size_t pair = 0; pair < s->width / LANES; pair += 2)
        for (size_t h = 0; h < 2; h++, places += LANES) {
            size_t v = pair + h;
            vec slope = vec_max(gain - (residuals[v] + fall[v]), vec_of(0));
            vec curvature = vec_fma(vec_of(-2), ((const vec *)row)[v], own + diagonal[v]);
            vec promise =
                slope * slope * rough_inverse(vec_max(curvature, vec_of(LEAST_CURVATURE)));
            widest[h] = vec_max(widest[h], slope);
            best[h] = vec_max(best[h], with_places(promise, places));
        }
    *gap = vec_greatest(vec_max(widest[0], widest[1]));
    return best_place(vec_max(best[0], best[1]));
}

/* Moves two variables by up to `step`, stopping at a bound or at 0. Returns how far they went. */
ALWAYS_INLINE real move(const state *s, size_t i, size_t j, real ideal) {
    variable *raised = &s->set->variables[i];
    variable *lowered = &s->set->variables[j];
    double ceiling = raised->value < 0 ? 0 : raised->upper;
    double floor = lowered->value > 0 ? 0 : lowered->lower;
    double room_above = ceiling - raised->value;
    double room_below = lowered->value - floor;
    /* Most steps leave both variables free, and the next pass need not wait for their bounds. */
    if (variable_is_free(raised) && variable_is_free(lowered) && raised->value + ideal < ceiling &&
        lowered->value - ideal > floor) {
        raised->value += ideal;
        lowered->value -= ideal;
        return ideal;
    }
    double step = ideal < room_above ? ideal : room_above;
    step = step < room_below ? step : room_below;
    raised->value = step == room_above ? ceiling : raised->value + step;
    lowered->value = step == room_below ? floor : lowered->value - step;
    s->set->reached_bound |= (raised->value >= raised->upper && ceiling != 0) ||
                             (lowered->value <= lowered->lower && floor != 0);
    note_bounds(s, i);
    note_bounds(s, j);
    return (real)step;
}

static size_t optimise(working_set *set, double loss, double tolerance, size_t most_steps) {
    state s = begin(set, loss);
    size_t i = step_and_choose(&s, s.diagonal, s.diagonal, 0, 0);
    size_t n_steps = 0;
    for (; n_steps < most_steps; n_steps++) {
        const real *raised = row_of(set, i);
        real gain = s.residuals[i] + s.rise[i];
        real gap = 0;
        size_t j = choose_partner(&s, i, raised, gain, &gap);
        real slope = gain - (s.residuals[j] + s.fall[j]);
        if (!(slope > 0) || (gap < tolerance && n_steps > 0))
            break;
        real curvature = (s.diagonal[i] + s.diagonal[j]) - 2 * raised[j];
        real ideal =
            set->stretch * slope / (curvature > LEAST_CURVATURE ? curvature : LEAST_CURVATURE);
        const real *lowered = row_of(set, j);
        i = step_and_choose(&s, raised, lowered, move(&s, i, j, ideal), gain - 2 * gap);
    }
    return n_steps;
}

const smo_routines REAL_NAME(smo_routines) = {
    .gather = gather, .mirror = mirror, .optimise = optimise};
