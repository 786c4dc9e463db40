#include "ksvm/solver.h"

#include "ksvm/scan.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define FEWEST_ALLOWED_STEPS 40000000
#define ALLOWED_STEPS_EACH 1000

/* A round narrows the set's gap to a share of the problem's. The last one goes a little below the
 * tolerance, so that rounding does not call for another. */
#define ROUND_SHARE 0.15
#define LAST_ROUND_SHARE 0.8

/* Once each support vector has taken this many pairwise steps, they are zigzagging, and longer ones
 * get there sooner (over-relaxation). */
#define SLOW_STEPS_EACH 4
#define STRETCH 1.5F

/* A seat costs a row and a column of the set's matrix, and repays that only if its variable is
 * stepped often. Under a narrow kernel few are. So the set gets this many seats for each pairwise
 * step that a support vector has needed. In a small problem it gets them all, since they are likely
 * to hold every free variable. */
#define SEATS_PER_STEP 128
#define FEWEST_SEATS 256
#define SMALL_PROBLEM (2 * SMO_CAPACITY)

/* Newton steps take over when a round needs more pairwise steps than this share of its members
 * times its free variables, unless those nearly fill the set. */
#define PATIENCE 0.1
#define LEAST_PATIENCE 4
#define LARGEST_BASIS (SMO_CAPACITY * 7 / 8)

/* The residuals are summed afresh if rounding may have moved them by this share of the tolerance.
 */
#define NEGLIGIBLE_DRIFT 0.01
#define MOST_RECOUNTS 4

typedef struct progress {
    size_t steps_left;
    bool by_newton;
    size_t n_pairwise;
    size_t n_support; /* variables that are not 0 */
    size_t room;      /* the seats of the working set; it never falls */
    double drift;     /* an estimate of the rounding error in the residuals */
    extremes ends;
} progress;

static bool create_set(gridtune_call *call, size_t width, working_set *set) {
    size_t capacity = smaller(width, SMO_CAPACITY);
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
           (made->present = call->allocate(call, scope, width / 32, sizeof *made->present)) &&
           (made->seat_of = call->allocate(call, scope, width, sizeof *made->seat_of)) &&
           (made->ratings = call->allocate(call, scope, width, sizeof *made->ratings)) &&
           (made->seated = call->allocate(call, scope, 1, sizeof *made->seated)) &&
           (made->method = newton_create(call, smaller(width, SMO_CAPACITY))) &&
           create_set(call, width, &made->seated->set);
}

static void start(solver *dual) {
    for (size_t i = 0; i < dual->width; i++) {
        dual->variables[i].value = 0;
        dual->residuals[i] = dual->targets[i];
        dual->rise[i] = variable_rise(&dual->variables[i], dual->epsilon);
        dual->fall[i] = variable_fall(&dual->variables[i], dual->epsilon);
    }
    memset(dual->present, 0, dual->width / 32 * sizeof *dual->present);
    working_set *set = &dual->seated->set;
    set->count = dual->method->basis.count = 0;
    set->epsilon = dual->epsilon;
    set->reached_bound = false;
}

/* Adds to the residuals the first `count` of the membership's `rows`, times its `numbers`. */
static void add_rows(solver *dual, size_t count) {
    const membership *seated = dual->seated;
    for (size_t r = 0; r < dual->n_runs; r++) {
        const run *part = &dual->runs[r];
        kernel_cache_accumulate(&dual->cache, part->slot, part->panel, seated->rows,
                                seated->numbers, count, dual->residuals + part->first);
    }
}

/* Takes over the set's values and updates every residual. Returns whether anything changed. */
static bool apply_changes(solver *dual, progress *so_far) {
    membership *seated = dual->seated;
    size_t n_changed = 0;
    double travel = 0;
    for (size_t seat = 0; seat < seated->set.count; seat++) {
        size_t i = seated->members[seat];
        double decrease = dual->variables[i].value - seated->set.variables[seat].value;
        seated->rows[n_changed] = dual->rows[i];
        seated->numbers[n_changed] = decrease;
        n_changed += decrease != 0;
        so_far->n_support += seated->set.variables[seat].value != 0;
        so_far->n_support -= dual->variables[i].value != 0;
        travel += fabs(decrease);
        seated->ages[seat]++;
        seated->unrest[seat] = seated->unrest[seat] / 2 + fabs(decrease);
        dual->variables[i].value = seated->set.variables[seat].value;
    }
    add_rows(dual, n_changed);
    so_far->drift += DBL_EPSILON * dual->reach * travel;
    return n_changed > 0;
}

static void recount_residuals(solver *dual) {
    membership *seated = dual->seated;
    memcpy(dual->residuals, dual->targets, dual->width * sizeof *dual->residuals);
    for (size_t i = 0; i < dual->width;) {
        size_t count = 0;
        for (; i < dual->width && count < SMO_CAPACITY; i++) {
            seated->rows[count] = dual->rows[i];
            seated->numbers[count] = -dual->variables[i].value;
            count += dual->variables[i].value != 0;
        }
        add_rows(dual, count);
    }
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

/* The rank of a linear kernel bounds the basis, however many variables are free. */
static size_t expected_basis(const solver *dual, size_t n_free) {
    bool linear = dual->cache.kernel.kind == KERNEL_LINEAR;
    return linear ? smaller(n_free, dual->cache.batch.source->n_columns + 1) : n_free;
}

static void optimise_set(solver *dual, size_t n_free, progress *so_far) {
    working_set *set = &dual->seated->set;
    kernel_precision precision = dual->cache.kernel.precision;
    double aim = fmax(LAST_ROUND_SHARE * dual->tolerance,
                      ROUND_SHARE * (so_far->ends.gain - so_far->ends.loss));
    size_t n_basic = expected_basis(dual, n_free);
    so_far->steps_left -= smaller(so_far->steps_left - 1, set->count);
    if (so_far->by_newton && n_basic <= LARGEST_BASIS) {
        so_far->by_newton = newton_optimise(dual->method, set, precision, aim, &so_far->steps_left);
        return;
    }
    dual->method->basis.count = 0;
    size_t patience = (size_t)((LEAST_PATIENCE + PATIENCE * (double)n_basic) * (double)set->count);
    set->stretch = so_far->n_pairwise > SLOW_STEPS_EACH * so_far->n_support ? STRETCH : 1;
    size_t n_steps = smo_routines_for(precision)->optimise(set, so_far->ends.loss, aim, patience);
    so_far->steps_left -= smaller(so_far->steps_left, n_steps);
    so_far->n_pairwise += n_steps;
    so_far->by_newton = n_steps == patience;
}

static void widen(progress *so_far) {
    size_t earned = SEATS_PER_STEP * so_far->n_pairwise / larger(so_far->n_support, SEATS_PER_STEP);
    so_far->room =
        so_far->by_newton ? SMO_CAPACITY : smaller(larger(so_far->room, earned), SMO_CAPACITY);
}

/* Runs rounds until the gap closes or no more can be done, and returns whether it ran any. */
static bool run_rounds(solver *dual, progress *so_far) {
    gridtune_call *call = dual->cache.call;
    for (bool any = false;; any = true) {
        extremes outside =
            ISA_SELECT(scan)->find_extremes(dual->residuals, dual->rise, dual->fall, dual->width);
        so_far->ends = extremes_join(outside, refresh_members(dual));
        if (!(so_far->ends.gain - so_far->ends.loss >= dual->tolerance) ||
            so_far->steps_left == 0 || (call && call->cancelled(call)))
            return any;
        bool by_newton = so_far->by_newton;
        widen(so_far);
        optimise_set(dual, solver_reseat(dual, so_far->room, so_far->ends, outside), so_far);
        if (!apply_changes(dual, so_far)) {
            /* Pairwise steps can go on where Newton's stall, and nothing can where they do. */
            so_far->by_newton = false;
            so_far->steps_left = by_newton ? so_far->steps_left : 0;
        }
    }
}

void solver_run(solver *dual) {
    progress so_far = {.room = dual->width <= SMALL_PROBLEM ? SMO_CAPACITY : FEWEST_SEATS,
                       .steps_left =
                           larger(FEWEST_ALLOWED_STEPS, ALLOWED_STEPS_EACH * dual->width)};
    start(dual);
    for (int n = 1; run_rounds(dual, &so_far) && so_far.drift > NEGLIGIBLE_DRIFT * dual->tolerance;
         n++) {
        recount_residuals(dual);
        if (n == MOST_RECOUNTS)
            so_far.steps_left = 0;
    }
    dual->converged = so_far.ends.gain - so_far.ends.loss < dual->tolerance;
    dual->reached_bound = dual->seated->set.reached_bound;
    dual->offset = find_offset(dual, so_far.ends);
}

double solver_objective(const solver *dual) {
    double sum = 0;
    for (size_t i = 0; i < dual->width; i++) {
        double b = dual->variables[i].value;
        sum += dual->epsilon * fabs(b) - b * (dual->targets[i] + dual->residuals[i]) / 2;
    }
    return sum;
}
