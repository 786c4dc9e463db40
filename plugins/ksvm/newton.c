#include "ksvm/newton.h"

#include "ksvm/scan.h"

#include <math.h>
#include <string.h>

/* What is added to the diagonal, as a share of it: a little above the kernel's rounding error. */
#define FLOAT_RIDGE 2e-7
#define DOUBLE_RIDGE 1e-14

/* More steps than this for each variable mean that the method is cycling. */
#define MAX_STEPS_PER_VARIABLE 20

/* The worst violator joins the basis with others of this share of its violation: one for every few
 * members, up to a limit. Some may leave again at once, which costs less than a step for each. */
#define JOINING_SHARE 0.3
#define BASIC_PER_JOINING 16
#define MAX_JOINING 16

/* A pivot of less than this many ridges is rounding error. */
#define MIN_PIVOT 100

typedef struct newton_state {
    newton_solver *method;
    working_set *set;
    kernel_precision precision;
    size_t width;
} newton_state;

newton_solver *newton_create(gridtune_call *call, size_t capacity) {
    newton_solver *method = call->allocate(call, GRIDTUNE_SPLIT, 1, sizeof *method);
    if (!method)
        return NULL;
    cholesky_factor *basis = &method->basis;
    basis->stride = capacity + 8;
    basis->r = call->allocate(call, GRIDTUNE_SPLIT, capacity * basis->stride, sizeof(double));
    basis->inverse_diagonal = call->allocate(call, GRIDTUNE_SPLIT, capacity, sizeof(double));
    basis->solved_ones = call->allocate(call, GRIDTUNE_SPLIT, basis->stride, sizeof(double));
    if (!basis->r || !basis->inverse_diagonal || !basis->solved_ones)
        return NULL;
    return method;
}

static void remove_from_basis(newton_solver *method, size_t position) {
    ISA_SELECT(cholesky)->remove(&method->basis, position);
    for (size_t b = position; b < method->basis.count; b++) {
        method->slots[b] = method->slots[b + 1];
        method->positive[b] = method->positive[b + 1];
        method->rows[b] = method->rows[b + 1];
    }
}

void newton_remove_slot(newton_solver *method, size_t slot) {
    for (size_t b = 0; b < method->basis.count; b++)
        if (method->slots[b] == slot)
            remove_from_basis(method, b);
}

static double kernel_entry(const newton_state *s, const void *row, size_t slot) {
    return s->precision == KERNEL_FLOAT ? ((const float *)row)[slot] : ((const double *)row)[slot];
}

static void exclude(newton_solver *method, size_t slot) {
    method->up_shift[slot] = -SOLVER_INF;
    method->low_shift[slot] = SOLVER_INF;
}

static double ridge_share(const newton_state *s) {
    return s->precision == KERNEL_FLOAT ? FLOAT_RIDGE : DOUBLE_RIDGE;
}

static void add_to_basis(const newton_state *s, size_t slot, bool rising) {
    newton_solver *method = s->method;
    size_t n = method->basis.count;
    const void *row =
        (const char *)s->set->matrix + slot * s->set->stride * kernel_entry_size(s->precision);
    double own = kernel_entry(s, row, slot);
    if (n == 0)
        method->kernel_constant = own > 0 ? own : 1;
    for (size_t b = 0; b < n; b++)
        method->scratch[b] = kernel_entry(s, row, method->slots[b]) + method->kernel_constant;
    memset(method->scratch + n, 0, (kernel_padded(n) - n) * sizeof(double));
    double ridge = ridge_share(s) * (fabs(own) + method->kernel_constant);
    ISA_SELECT(cholesky)->append(&method->basis, method->scratch, own + method->kernel_constant,
                                 ridge);
    double value = s->set->variables[slot].value;
    method->slots[n] = (uint32_t)slot;
    method->positive[n] = value == 0 ? rising : value > 0;
    method->rows[n] = row;
    exclude(method, slot);
}

static double basic_residual(const newton_state *s, size_t b) {
    return s->set->residuals[s->method->slots[b]] +
           (s->method->positive[b] ? -s->set->epsilon : s->set->epsilon);
}

/* The first slot outside the basis whose residual plus shift is `value`. */
static size_t find_slot(const newton_state *s, const double *shifts, double value) {
    size_t slot = 0;
    while (slot + 1 < s->set->count && s->set->residuals[slot] + shifts[slot] != value)
        slot++;
    return slot;
}

/* Returns the slope of the objective along the direction. */
static double find_direction(const newton_state *s, double bias) {
    newton_solver *method = s->method;
    size_t n = method->basis.count;
    double *d = method->direction;
    for (size_t b = 0; b < n; b++)
        d[b] = basic_residual(s, b) - bias;
    memset(d + n, 0, (kernel_padded(n) - n) * sizeof *d);
    ISA_SELECT(cholesky)->solve(&method->basis, d);
    double sum = 0;
    for (size_t b = 0; b < n; b++)
        sum += d[b];
    double slope = 0;
    for (size_t b = 0; b < n; b++) {
        d[b] -= sum / (double)n;
        slope += d[b] * (basic_residual(s, b) - bias);
    }
    return slope;
}

/* Where a basic variable has to stop. */
static double limit_of(const newton_state *s, size_t b) {
    const variable *v = &s->set->variables[s->method->slots[b]];
    if (s->method->positive[b])
        return s->method->direction[b] > 0 ? v->upper : 0;
    return s->method->direction[b] > 0 ? 0 : v->lower;
}

/* The length that minimises the objective. It uses the kernel itself, so that a step goes downhill
 * whatever the ridge and rounding have done to the direction. */
static double best_length(const newton_state *s, double slope) {
    newton_solver *method = s->method;
    size_t n = method->basis.count;
    memset(method->change, 0, s->width * sizeof *method->change);
    kernel_routines_for(s->precision)
        ->accumulate(method->rows, method->direction, n, 0, s->width, method->change);
    double curvature = 0;
    for (size_t b = 0; b < n; b++)
        curvature += method->direction[b] * method->change[method->slots[b]];
    return curvature > 0 ? slope / curvature : INFINITY;
}

static void apply_step(const newton_state *s, double length, size_t blocking) {
    newton_solver *method = s->method;
    working_set *set = s->set;
    for (size_t slot = 0; slot < s->width; slot++)
        set->residuals[slot] -= length * method->change[slot];
    for (size_t b = 0; b < method->basis.count; b++) {
        variable *v = &set->variables[method->slots[b]];
        double limit = limit_of(s, b);
        double moved = v->value + length * method->direction[b];
        bool stops = b == blocking || (method->direction[b] > 0 ? moved >= limit : moved <= limit);
        v->value = stops ? limit : moved;
        set->reached_bound |= stops && limit != 0;
    }
}

static void update_shifts(const newton_state *s, size_t slot) {
    working_set *set = s->set;
    s->method->up_shift[slot] = set->up_shift[slot] =
        variable_up_shift(&set->variables[slot], set->epsilon);
    s->method->low_shift[slot] = set->low_shift[slot] =
        variable_low_shift(&set->variables[slot], set->epsilon);
}

/* Returns the step's length, or NaN if the direction is of no use. */
static double newton_step(const newton_state *s, double bias) {
    newton_solver *method = s->method;
    double slope = find_direction(s, bias);
    if (!(slope > 0 && slope < INFINITY))
        return NAN;
    double max_length = INFINITY;
    size_t blocking = SIZE_MAX;
    for (size_t b = 0; b < method->basis.count; b++) {
        double distance = limit_of(s, b) - s->set->variables[method->slots[b]].value;
        if (method->direction[b] != 0 && distance / method->direction[b] < max_length) {
            max_length = distance / method->direction[b];
            blocking = b;
        }
    }
    double length = max_length > 0 ? fmin(best_length(s, slope), max_length) : 0;
    if (!(length < INFINITY))
        return NAN;
    if (length > 0)
        apply_step(s, length, length < max_length ? SIZE_MAX : blocking);
    if (length == max_length) {
        update_shifts(s, method->slots[blocking]);
        remove_from_basis(method, blocking);
    }
    return length;
}

static void load_basis(const newton_state *s) {
    newton_solver *method = s->method;
    working_set *set = s->set;
    memcpy(method->up_shift, set->up_shift, set->count * sizeof *set->up_shift);
    memcpy(method->low_shift, set->low_shift, set->count * sizeof *set->low_shift);
    for (size_t slot = set->count; slot < s->width; slot++) {
        set->residuals[slot] = 0;
        exclude(method, slot);
    }
    for (size_t b = method->basis.count; b-- > 0;) {
        const variable *v = &set->variables[method->slots[b]];
        method->positive[b] = v->value > 0;
        if (variable_is_free(v))
            exclude(method, method->slots[b]);
        else
            remove_from_basis(method, b);
    }
}

/* Whether the latest member of the basis lies in the span of the others, so that one must leave. */
static bool is_singular(const newton_state *s) {
    const cholesky_factor *basis = &s->method->basis;
    double inverse = basis->inverse_diagonal[basis->count - 1];
    return MIN_PIVOT * ridge_share(s) * s->method->kernel_constant * inverse * inverse > 1;
}

static void add_violators(const newton_state *s, double bias, double violation) {
    const working_set *set = s->set;
    size_t room = smaller(s->method->basis.count / BASIC_PER_JOINING, MAX_JOINING);
    for (size_t slot = 0; slot < set->count && room > 0 && !is_singular(s); slot++) {
        double up = set->residuals[slot] + s->method->up_shift[slot] - bias;
        double low = bias - set->residuals[slot] - s->method->low_shift[slot];
        if ((up > low ? up : low) > JOINING_SHARE * violation) {
            add_to_basis(s, slot, up > low);
            room--;
        }
    }
}

/* Takes one step, unless the gap is already below `tolerance`. Updates `length` as `newton_step`
 * does. */
static bool iterate(const newton_state *s, double tolerance, double *length) {
    newton_solver *method = s->method;
    size_t n = method->basis.count;
    kkt_range others = ISA_SELECT(scan)->find_kkt_range(s->set->residuals, method->up_shift,
                                                        method->low_shift, s->width);
    kkt_range basic = EMPTY_KKT_RANGE;
    for (size_t b = 0; b < n; b++)
        basic = kkt_range_join(basic, (kkt_range){basic_residual(s, b), basic_residual(s, b)});
    kkt_range range = kkt_range_join(others, basic);
    if (range.max_up - range.min_low < tolerance)
        return false;
    double bias = n ? (basic.max_up + basic.min_low) / 2 : range.min_low;
    bool rising = others.max_up - bias >= bias - others.min_low;
    double violation = rising ? others.max_up - bias : bias - others.min_low;
    if (!(violation > -INFINITY) || (n < 2 && !(violation > 0))) {
        *length = NAN;
        return true;
    }
    /* A variable that joins the basis is sure to move the right way only once the basis is near
     * its own optimum. */
    if (n < 2 || (*length > 0 && 4 * (basic.max_up - basic.min_low) < violation)) {
        add_to_basis(s,
                     rising ? find_slot(s, method->up_shift, others.max_up)
                            : find_slot(s, method->low_shift, others.min_low),
                     rising);
        if (n >= 2)
            add_violators(s, bias, violation);
    }
    if (method->basis.count >= 2)
        *length = newton_step(s, bias);
    return true;
}

bool newton_optimise(newton_solver *method, working_set *set, kernel_precision precision,
                     double tolerance, size_t *steps_left) {
    newton_state s = {
        .method = method, .set = set, .precision = precision, .width = kernel_padded(set->count)};
    load_basis(&s);
    bool done = false;
    double length = 1;
    size_t max_steps = MAX_STEPS_PER_VARIABLE * set->count;
    for (size_t n = 0; n < max_steps && *steps_left != 0 && !done && !isnan(length); n++) {
        done = !iterate(&s, tolerance, &length);
        *steps_left -= smaller(*steps_left, 2 + method->basis.count / 2);
    }
    for (size_t b = 0; b < method->basis.count; b++)
        update_shifts(&s, method->slots[b]);
    if (!done)
        method->basis.count = 0;
    return done;
}
