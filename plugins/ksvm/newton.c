#include "ksvm/newton.h"

#include "ksvm/scan.h"

#include <math.h>
#include <string.h>

/* What is added to the diagonal, as a share of it: a little above the kernel's rounding error. */
#define FLOAT_RIDGE 2e-7
#define DOUBLE_RIDGE 1e-14

/* More steps than this for each member mean that it is going in circles. */
#define MOST_STEPS_EACH 20

typedef struct state {
    newton *method;
    working_set *set;
    kernel_precision precision;
    size_t width;
} state;

newton *newton_create(gridtune_call *call, size_t capacity) {
    newton *method = call->allocate(call, GRIDTUNE_SPLIT, 1, sizeof *method);
    if (!method)
        return NULL;
    factor *basis = &method->basis;
    basis->stride = capacity + 8;
    basis->r = call->allocate(call, GRIDTUNE_SPLIT, capacity * basis->stride, sizeof(double));
    basis->inverse_diagonal = call->allocate(call, GRIDTUNE_SPLIT, capacity, sizeof(double));
    return basis->r && basis->inverse_diagonal ? method : NULL;
}

static void leave(newton *method, size_t place) {
    ISA_SELECT(cholesky)->remove(&method->basis, place);
    for (size_t b = place; b < method->basis.count; b++) {
        method->seats[b] = method->seats[b + 1];
        method->positive[b] = method->positive[b + 1];
        method->rows[b] = method->rows[b + 1];
    }
}

void newton_forget(newton *method, size_t seat) {
    for (size_t b = 0; b < method->basis.count; b++)
        if (method->seats[b] == seat)
            leave(method, b);
}

static double entry(const state *s, const void *row, size_t seat) {
    return s->precision == KERNEL_FLOAT ? ((const float *)row)[seat] : ((const double *)row)[seat];
}

static void bar(newton *method, size_t seat) {
    method->rise[seat] = -BARRED;
    method->fall[seat] = BARRED;
}

static void enter(const state *s, size_t seat, bool rising) {
    newton *method = s->method;
    size_t n = method->basis.count;
    const void *row =
        (const char *)s->set->matrix + seat * s->set->stride * kernel_entry_size(s->precision);
    double own = entry(s, row, seat);
    if (n == 0)
        method->shift = own > 0 ? own : 1;
    for (size_t b = 0; b < n; b++)
        method->scratch[b] = entry(s, row, method->seats[b]) + method->shift;
    memset(method->scratch + n, 0, (kernel_padded(n) - n) * sizeof(double));
    double ridge =
        (s->precision == KERNEL_FLOAT ? FLOAT_RIDGE : DOUBLE_RIDGE) * (fabs(own) + method->shift);
    ISA_SELECT(cholesky)->append(&method->basis, method->scratch, own + method->shift, ridge);
    double value = s->set->variables[seat].value;
    method->seats[n] = (uint32_t)seat;
    method->positive[n] = value == 0 ? rising : value > 0;
    method->rows[n] = row;
    bar(method, seat);
}

static double basic_gain(const state *s, size_t b) {
    return s->set->residuals[s->method->seats[b]] +
           (s->method->positive[b] ? -s->set->epsilon : s->set->epsilon);
}

/* The first seat outside the basis whose residual plus shift is `value`. */
static size_t seat_with(const state *s, const double *shifts, double value) {
    size_t seat = 0;
    while (seat + 1 < s->set->count && s->set->residuals[seat] + shifts[seat] != value)
        seat++;
    return seat;
}

/* Returns the slope of the objective along the direction. */
static double find_direction(const state *s, double level) {
    newton *method = s->method;
    size_t n = method->basis.count;
    double *d = method->direction;
    for (size_t b = 0; b < n; b++)
        d[b] = basic_gain(s, b) - level;
    memset(d + n, 0, (kernel_padded(n) - n) * sizeof *d);
    ISA_SELECT(cholesky)->solve(&method->basis, d, method->scratch);
    double sum = 0;
    for (size_t b = 0; b < n; b++)
        sum += d[b];
    double slope = 0;
    for (size_t b = 0; b < n; b++) {
        d[b] -= sum / (double)n;
        slope += d[b] * (basic_gain(s, b) - level);
    }
    return slope;
}

/* Where a basic variable has to stop. */
static double limit_of(const state *s, size_t b) {
    const variable *v = &s->set->variables[s->method->seats[b]];
    if (s->method->positive[b])
        return s->method->direction[b] > 0 ? v->upper : 0;
    return s->method->direction[b] > 0 ? 0 : v->lower;
}

/* The length that minimises the objective. It uses the kernel itself, so that a step goes downhill
 * whatever the ridge and rounding have done to the direction. */
static double best_length(const state *s, double slope) {
    newton *method = s->method;
    size_t n = method->basis.count;
    memset(method->change, 0, s->width * sizeof *method->change);
    kernel_routines_for(s->precision)
        ->accumulate(method->rows, method->direction, n, 0, s->width, method->change);
    double curvature = 0;
    for (size_t b = 0; b < n; b++)
        curvature += method->direction[b] * method->change[method->seats[b]];
    return curvature > 0 ? slope / curvature : INFINITY;
}

static void move(const state *s, double length, size_t blocker) {
    newton *method = s->method;
    working_set *set = s->set;
    for (size_t seat = 0; seat < s->width; seat++)
        set->residuals[seat] -= length * method->change[seat];
    for (size_t b = 0; b < method->basis.count; b++) {
        variable *v = &set->variables[method->seats[b]];
        double limit = limit_of(s, b);
        double moved = v->value + length * method->direction[b];
        bool stops = b == blocker || (method->direction[b] > 0 ? moved >= limit : moved <= limit);
        v->value = stops ? limit : moved;
        set->reached_bound |= stops && limit != 0;
    }
}

static void note_bounds(const state *s, size_t seat) {
    working_set *set = s->set;
    s->method->rise[seat] = set->rise[seat] = variable_rise(&set->variables[seat], set->epsilon);
    s->method->fall[seat] = set->fall[seat] = variable_fall(&set->variables[seat], set->epsilon);
}

/* Returns the step's length, or NaN if the direction is of no use. */
static double step(const state *s, double level) {
    newton *method = s->method;
    double slope = find_direction(s, level);
    if (!(slope > 0 && slope < INFINITY))
        return NAN;
    double room = INFINITY;
    size_t blocker = SIZE_MAX;
    for (size_t b = 0; b < method->basis.count; b++) {
        double distance = limit_of(s, b) - s->set->variables[method->seats[b]].value;
        if (method->direction[b] != 0 && distance / method->direction[b] < room) {
            room = distance / method->direction[b];
            blocker = b;
        }
    }
    double length = room > 0 ? fmin(best_length(s, slope), room) : 0;
    if (!(length < INFINITY))
        return NAN;
    if (length > 0)
        move(s, length, length < room ? SIZE_MAX : blocker);
    if (length == room) {
        note_bounds(s, method->seats[blocker]);
        leave(method, blocker);
    }
    return length;
}

static void begin(const state *s) {
    newton *method = s->method;
    working_set *set = s->set;
    memcpy(method->rise, set->rise, set->count * sizeof *set->rise);
    memcpy(method->fall, set->fall, set->count * sizeof *set->fall);
    for (size_t seat = set->count; seat < s->width; seat++) {
        set->residuals[seat] = 0;
        bar(method, seat);
    }
    for (size_t b = method->basis.count; b-- > 0;) {
        const variable *v = &set->variables[method->seats[b]];
        method->positive[b] = v->value > 0;
        if (variable_is_free(v))
            bar(method, method->seats[b]);
        else
            leave(method, b);
    }
}

/* Takes one step, unless the gap is already below `tolerance`. Updates `length` as `step` does. */
static bool advance(const state *s, double tolerance, double *length) {
    newton *method = s->method;
    size_t n = method->basis.count;
    extremes others =
        ISA_SELECT(scan)->find_extremes(s->set->residuals, method->rise, method->fall, s->width);
    extremes basic = NO_EXTREMES;
    for (size_t b = 0; b < n; b++)
        basic = extremes_join(basic, (extremes){basic_gain(s, b), basic_gain(s, b)});
    extremes ends = extremes_join(others, basic);
    if (ends.gain - ends.loss < tolerance)
        return false;
    double level = n ? (basic.gain + basic.loss) / 2 : ends.loss;
    bool rising = others.gain - level >= level - others.loss;
    double breach = rising ? others.gain - level : level - others.loss;
    if (!(breach > -INFINITY) || (n < 2 && !(breach > 0))) {
        *length = NAN;
        return true;
    }
    /* A newcomer is sure to move the right way only once the basis has settled. */
    if (n < 2 || (*length > 0 && 4 * (basic.gain - basic.loss) < breach))
        enter(s,
              rising ? seat_with(s, method->rise, others.gain)
                     : seat_with(s, method->fall, others.loss),
              rising);
    if (method->basis.count >= 2)
        *length = step(s, level);
    return true;
}

bool newton_optimise(newton *method, working_set *set, kernel_precision precision, double tolerance,
                     size_t *steps_left) {
    state s = {
        .method = method, .set = set, .precision = precision, .width = kernel_padded(set->count)};
    begin(&s);
    bool done = false;
    double length = 1;
    size_t most_steps = MOST_STEPS_EACH * set->count;
    for (size_t n = 0; n < most_steps && *steps_left != 0 && !done && !isnan(length); n++) {
        done = !advance(&s, tolerance, &length);
        *steps_left -= smaller(*steps_left, 2 + method->basis.count / 2);
    }
    for (size_t b = 0; b < method->basis.count; b++)
        note_bounds(&s, method->seats[b]);
    if (!done)
        method->basis.count = 0;
    return done;
}
