#include "ksvm/solver.h"

#include "ksvm/scan.h"

#include <math.h>

#define FEWEST_ALLOWED_STEPS 10000000
#define ALLOWED_STEPS_EACH 100

/* A round narrows the set's gap to a share of the problem's. The last one goes a little below the
 * tolerance, so that rounding does not call for another. */
#define ROUND_SHARE 0.15
#define LAST_ROUND_SHARE 0.8
#define ROUND_STEPS_EACH 100

static bool create_set(gridtune_call *call, size_t width, working_set *set) {
    size_t capacity = kernel_least(width, SMO_CAPACITY);
    /* An odd number of cache lines, so that a column does not crowd a few of the cache's sets. */
    set->stride = capacity + KERNEL_STRIDE / 2;
    return (set->matrix =
                call->allocate(call, GRIDTUNE_SPLIT, capacity * set->stride, sizeof(double))) &&
           (set->diagonal = call->allocate(call, GRIDTUNE_SPLIT, set->stride, sizeof(double))) &&
           (set->scratch = call->allocate(call, GRIDTUNE_SPLIT, 3 * set->stride, sizeof(double)));
}

bool solver_create(gridtune_call *call, const kernel_cache_plan *plan, size_t width, solver *made) {
    const gridtune_scope scope = GRIDTUNE_SPLIT;
    return kernel_cache_create(call, scope, plan, &made->cache) &&
           (made->rows = call->allocate(call, scope, width, sizeof *made->rows)) &&
           (made->targets = call->allocate(call, scope, width, sizeof *made->targets)) &&
           (made->variables = call->allocate(call, scope, width, sizeof *made->variables)) &&
           (made->residuals = call->allocate(call, scope, width, sizeof *made->residuals)) &&
           (made->rise = call->allocate(call, scope, width, sizeof *made->rise)) &&
           (made->fall = call->allocate(call, scope, width, sizeof *made->fall)) &&
           (made->ratings = call->allocate(call, scope, width, sizeof *made->ratings)) &&
           (made->seated = call->allocate(call, scope, 1, sizeof *made->seated)) &&
           create_set(call, width, &made->seated->set);
}

static void start(solver *dual) {
    for (size_t i = 0; i < dual->width; i++) {
        dual->variables[i].value = 0;
        dual->residuals[i] = dual->targets[i];
        dual->rise[i] = variable_rise(&dual->variables[i], dual->epsilon);
        dual->fall[i] = variable_fall(&dual->variables[i], dual->epsilon);
    }
    working_set *set = &dual->seated->set;
    set->count = 0;
    set->epsilon = dual->epsilon;
    set->reached_bound = false;
}

/* Takes over the set's values, updates every residual, and returns how many values changed. */
static size_t apply_changes(solver *dual) {
    membership *seated = dual->seated;
    size_t n_changed = 0;
    for (size_t seat = 0; seat < seated->set.count; seat++) {
        size_t i = seated->members[seat];
        double value = seated->set.variables[seat].value;
        seated->rows[n_changed] = dual->rows[i];
        seated->numbers[n_changed] = dual->variables[i].value - value;
        n_changed += dual->variables[i].value != value;
        dual->variables[i].value = value;
    }
    for (size_t r = 0; r < dual->n_runs; r++) {
        const run *part = &dual->runs[r];
        kernel_cache_accumulate(&dual->cache, part->slot, part->panel, seated->rows,
                                seated->numbers, n_changed, dual->residuals + part->first);
    }
    return n_changed;
}

/* Gives the set its members' residuals, and returns their extremes. */
static extremes refresh_members(solver *dual) {
    working_set *set = &dual->seated->set;
    extremes found = NO_EXTREMES;
    for (size_t seat = 0; seat < set->count; seat++) {
        double residual = set->residuals[seat] = dual->residuals[dual->seated->members[seat]];
        found = extremes_join(found, (extremes){.gain = residual + set->rise[seat],
                                                .loss = residual + set->fall[seat]});
    }
    return found;
}

/* Free variables lie on the margin. Without any, the offset is the middle of its range. */
static double find_offset(const solver *dual, extremes ends) {
    double sum = 0;
    size_t n_free = 0;
    for (size_t i = 0; i < dual->width; i++)
        if (variable_is_free(&dual->variables[i])) {
            sum += dual->residuals[i] + variable_rise(&dual->variables[i], dual->epsilon);
            n_free++;
        }
    return n_free ? -sum / (double)n_free : -(ends.gain + ends.loss) / 2;
}

void solver_run(solver *dual) {
    const smo_routines *routines = smo_routines_for(dual->cache.kernel.precision);
    gridtune_call *call = dual->cache.call;
    size_t steps_left = kernel_most(FEWEST_ALLOWED_STEPS, ALLOWED_STEPS_EACH * dual->width);
    start(dual);
    working_set *set = &dual->seated->set;
    extremes ends;
    for (;;) {
        extremes outside =
            ISA_SELECT(scan)->find_extremes(dual->residuals, dual->rise, dual->fall, dual->width);
        extremes inside = refresh_members(dual);
        ends = extremes_join(outside, inside);
        double gap = ends.gain - ends.loss;
        if (!(gap >= dual->tolerance) || steps_left == 0 || (call && call->cancelled(call)))
            break;
        solver_reseat(dual, ends, outside);
        double aim = fmax(LAST_ROUND_SHARE * dual->tolerance, ROUND_SHARE * gap);
        size_t n_steps = routines->optimise(
            set, ends.loss, aim, kernel_least(steps_left, ROUND_STEPS_EACH * set->count));
        steps_left -= kernel_least(steps_left, kernel_most(n_steps, set->count));
        size_t n_changed = apply_changes(dual);
        if (n_changed == 0)
            break;
    }
    dual->converged = ends.gain - ends.loss < dual->tolerance;
    dual->reached_bound = set->reached_bound;
    dual->offset = find_offset(dual, ends);
}

double solver_objective(const solver *dual) {
    double sum = 0;
    for (size_t i = 0; i < dual->width; i++) {
        double b = dual->variables[i].value;
        sum += dual->epsilon * fabs(b) - b * (dual->targets[i] + dual->residuals[i]) / 2;
    }
    return sum;
}
