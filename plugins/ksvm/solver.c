#include "ksvm/solver.h"

#include "common/arena.h"
#include "ksvm/scan.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define MIN_STEP_LIMIT 40000000
#define STEP_LIMIT_PER_VARIABLE 1000

/* A round narrows the set's gap to a share of the problem's. The last one goes a little below
 * the tolerance, so that rounding errors do not force another. */
#define ROUND_SHARE 0.15
#define LAST_ROUND_SHARE 0.8

/* Once each support vector has taken this many pairwise steps, they are zigzagging, and longer ones
 * get there sooner (over-relaxation). */
#define SLOW_STEPS_PER_VECTOR 4
#define OVER_RELAXATION 1.5F

/* A slot costs a row and a column of the set's matrix, which pays only if its variable is
 * stepped often. Under a narrow kernel few are. So the set gets this many slots for each SMO
 * step that the average support vector has needed. A problem that fits in the slots gets them all.
 */
#define SLOTS_PER_STEP 128
#define MIN_SLOTS 256

/* Newton steps take over when a round needs more SMO steps for each member than MIN_SMO_STEPS
 * plus SMO_STEPS_PER_FREE for each free variable, unless the basis would exceed MAX_BASIS or the
 * set could not hold the problem's free variables. */
#define SMO_STEPS_PER_FREE 0.05
#define MIN_SMO_STEPS 4
#define MAX_BASIS (SMO_CAPACITY * 7 / 8)

/* The residuals are summed afresh if rounding may have moved them by this share of the tolerance.
 */
#define NEGLIGIBLE_DRIFT 0.01
#define MAX_RECOMPUTES 4

/* A warm start is scaled up if b'Kb is below a share of the objective's linear term, whose rest
 * comes from the variables at a bound, unless those are only a few of the support vectors. */
#define MAX_QUADRATIC_SHARE 0.6
#define MIN_BOUNDED_SHARE 0.01

/* Under a narrow kernel, it gives way to a diagonal start if this share of all were at a bound. */
#define DIAGONAL_BOUNDED_SHARE 0.1

typedef struct solver_progress {
    size_t steps_left;
    bool by_newton;
    size_t n_pairwise;
    size_t n_support; /* variables that are not 0 */
    size_t n_free;
    size_t capacity; /* the slots of the working set; it never falls */
    kkt_range range;
} solver_progress;

static bool create_set(gridtune_call *call, size_t width, working_set *set) {
    size_t capacity = smaller(width, SMO_CAPACITY);
    /* An odd number of cache lines, so that a column does not crowd a few of the cache's sets. */
    set->stride = capacity + KERNEL_STRIDE / 2;
    scope_arena arena = {call, GRIDTUNE_SPLIT, false};
    set->matrix = arena_allocate(&arena, capacity * set->stride, sizeof(double));
    set->diagonal = arena_allocate(&arena, set->stride, sizeof(double));
    set->scratch = arena_allocate(&arena, 3 * set->stride, sizeof(double));
    return !arena.failed;
}

bool solver_create(gridtune_call *call, const kernel_cache_needs *needs, size_t width,
                   solver *made) {
    if (!kernel_cache_create(call, GRIDTUNE_SPLIT, needs, &made->cache))
        return false;
    scope_arena arena = {call, GRIDTUNE_SPLIT, false};
    made->rows = arena_allocate(&arena, width, sizeof *made->rows);
    made->targets = arena_allocate(&arena, width, sizeof *made->targets);
    made->variables = arena_allocate(&arena, width, sizeof *made->variables);
    made->residuals = arena_allocate(&arena, width, sizeof *made->residuals);
    made->up_shift = arena_allocate(&arena, width, sizeof *made->up_shift);
    made->low_shift = arena_allocate(&arena, width, sizeof *made->low_shift);
    made->member_bits = arena_allocate(&arena, width / 32, sizeof *made->member_bits);
    made->slot_of = arena_allocate(&arena, width, sizeof *made->slot_of);
    made->priorities = arena_allocate(&arena, width, sizeof *made->priorities);
    made->diagonal = arena_allocate(&arena, width, sizeof *made->diagonal);
    made->working = arena_allocate(&arena, 1, sizeof *made->working);
    if (arena.failed)
        return false;
    made->newton = newton_create(call, smaller(width, SMO_CAPACITY));
    if (!made->newton)
        return false;
    return create_set(call, width, &made->working->set);
}

static void reset_solver(solver *dual) {
    for (size_t i = 0; i < dual->width; i++) {
        dual->up_shift[i] = variable_up_shift(&dual->variables[i], dual->epsilon);
        dual->low_shift[i] = variable_low_shift(&dual->variables[i], dual->epsilon);
    }
    memset(dual->member_bits, 0, dual->width / 32 * sizeof *dual->member_bits);
    working_set *set = &dual->working->set;
    set->count = dual->newton->basis.count = 0;
    set->epsilon = dual->epsilon;
    set->reached_bound = dual->reached_bound;
}

/* Adds to the residuals the kernel rows of the first `count` of the working set's `rows`, times
 * its `coefficients`. */
static void add_rows(solver *dual, size_t count) {
    const working_set_state *working = dual->working;
    for (size_t r = 0; r < dual->n_blocks; r++) {
        const class_block *block = &dual->blocks[r];
        kernel_cache_accumulate(&dual->cache, block->panel_id, block->panel, working->rows,
                                working->coefficients, count, dual->residuals + block->first);
    }
}

/* Copies the set's values to the problem and updates every residual. Returns whether anything
 * changed. */
static bool apply_changes(solver *dual, solver_progress *progress) {
    working_set_state *working = dual->working;
    size_t n_changed = 0;
    double total_change = 0;
    for (size_t slot = 0; slot < working->set.count; slot++) {
        size_t i = working->members[slot];
        double decrease = dual->variables[i].value - working->set.variables[slot].value;
        working->rows[n_changed] = dual->rows[i];
        working->coefficients[n_changed] = decrease;
        n_changed += decrease != 0;
        progress->n_support += working->set.variables[slot].value != 0;
        progress->n_support -= dual->variables[i].value != 0;
        progress->n_free += variable_is_free(&working->set.variables[slot]);
        progress->n_free -= variable_is_free(&dual->variables[i]);
        total_change += fabs(decrease);
        working->ages[slot]++;
        working->movement[slot] = working->movement[slot] / 2 + fabs(decrease);
        dual->variables[i].value = working->set.variables[slot].value;
    }
    add_rows(dual, n_changed);
    dual->drift += DBL_EPSILON * dual->kernel_bound * total_change;
    return n_changed > 0;
}

static void recompute_residuals(solver *dual) {
    working_set_state *working = dual->working;
    memcpy(dual->residuals, dual->targets, dual->width * sizeof *dual->residuals);
    for (size_t i = 0; i < dual->width;) {
        size_t count = 0;
        for (; i < dual->width && count < SMO_CAPACITY; i++) {
            working->rows[count] = dual->rows[i];
            working->coefficients[count] = -dual->variables[i].value;
            count += dual->variables[i].value != 0;
        }
        add_rows(dual, count);
    }
}

/* Copies its members' residuals to the set, and returns their range. */
static kkt_range refresh_members(solver *dual) {
    working_set *set = &dual->working->set;
    kkt_range found = EMPTY_KKT_RANGE;
    for (size_t slot = 0; slot < set->count; slot++) {
        double residual = set->residuals[slot] = dual->residuals[dual->working->members[slot]];
        found = kkt_range_join(found, (kkt_range){.max_up = residual + set->up_shift[slot],
                                                  .min_low = residual + set->low_shift[slot]});
    }
    return found;
}

/* Free variables lie on the margin. Without any, the offset is the middle of its range. */
static double find_offset(const solver *dual, kkt_range range) {
    double sum = 0;
    size_t n_free = 0;
    for (size_t i = 0; i < dual->width; i++)
        if (variable_is_free(&dual->variables[i])) {
            sum += dual->residuals[i] + variable_up_shift(&dual->variables[i], dual->epsilon);
            n_free++;
        }
    return n_free ? -sum / (double)n_free : -(range.max_up + range.min_low) / 2;
}

/* The rank of a linear kernel bounds the basis, however many variables are free. */
static size_t expected_basis(const solver *dual, size_t n_free) {
    bool linear = dual->cache.kernel.kind == KERNEL_LINEAR;
    return linear ? smaller(n_free, dual->cache.batch.source->n_columns + 1) : n_free;
}

static void optimise_set(solver *dual, size_t n_free, solver_progress *progress) {
    working_set *set = &dual->working->set;
    kernel_precision precision = dual->cache.kernel.precision;
    double round_tolerance = fmax(LAST_ROUND_SHARE * dual->tolerance,
                                  ROUND_SHARE * (progress->range.max_up - progress->range.min_low));
    size_t n_basic = expected_basis(dual, n_free);
    progress->steps_left -= smaller(progress->steps_left - 1, set->count);
    if (progress->by_newton && n_basic <= MAX_BASIS) {
        progress->by_newton =
            newton_optimise(dual->newton, set, precision, round_tolerance, &progress->steps_left);
        return;
    }
    dual->newton->basis.count = 0;
    size_t max_steps =
        (size_t)((MIN_SMO_STEPS + SMO_STEPS_PER_FREE * (double)n_basic) * (double)set->count);
    set->relaxation =
        progress->n_pairwise > SLOW_STEPS_PER_VECTOR * progress->n_support ? OVER_RELAXATION : 1;
    size_t n_steps = smo_routines_for(precision)->optimise(set, progress->range.min_low,
                                                           round_tolerance, max_steps);
    progress->steps_left -= smaller(progress->steps_left, n_steps);
    progress->n_pairwise += n_steps;
    progress->by_newton =
        n_steps == max_steps && expected_basis(dual, progress->n_free) <= SMO_CAPACITY;
}

static void grow_capacity(solver_progress *progress) {
    size_t justified =
        SLOTS_PER_STEP * progress->n_pairwise / larger(progress->n_support, SLOTS_PER_STEP);
    progress->capacity = progress->by_newton
                             ? SMO_CAPACITY
                             : smaller(larger(progress->capacity, justified), SMO_CAPACITY);
}

/* Runs rounds until the gap closes or no more can be done, and returns whether it ran any. */
static bool run_rounds(solver *dual, solver_progress *progress) {
    gridtune_call *call = dual->cache.call;
    for (bool any = false;; any = true) {
        kkt_range outside = ISA_SELECT(scan)->find_kkt_range(dual->residuals, dual->up_shift,
                                                             dual->low_shift, dual->width);
        progress->range = kkt_range_join(outside, refresh_members(dual));
        if (!(progress->range.max_up - progress->range.min_low >= dual->tolerance) ||
            progress->steps_left == 0 || (call && call->cancelled(call)))
            return any;
        bool by_newton = progress->by_newton;
        grow_capacity(progress);
        optimise_set(dual,
                     solver_update_working_set(dual, progress->capacity, progress->range, outside),
                     progress);
        if (!apply_changes(dual, progress)) {
            /* If Newton steps made no progress, try SMO. If SMO made none, stop. */
            progress->by_newton = false;
            progress->steps_left = by_newton ? progress->steps_left : 0;
        }
    }
}

/* Solves from the present values and residuals. */
static void solve(solver *dual) {
    solver_progress progress = {.capacity = dual->width <= SMO_CAPACITY ? SMO_CAPACITY : MIN_SLOTS,
                                .steps_left =
                                    larger(MIN_STEP_LIMIT, STEP_LIMIT_PER_VARIABLE * dual->width)};
    reset_solver(dual);
    for (size_t i = 0; i < dual->width; i++) {
        progress.n_support += dual->variables[i].value != 0;
        progress.n_free += variable_is_free(&dual->variables[i]);
    }
    for (int n = 1; run_rounds(dual, &progress) && dual->drift > NEGLIGIBLE_DRIFT * dual->tolerance;
         n++) {
        recompute_residuals(dual);
        if (n == MAX_RECOMPUTES)
            progress.steps_left = 0;
    }
    dual->converged = progress.range.max_up - progress.range.min_low < dual->tolerance;
    dual->reached_bound = dual->working->set.reached_bound;
    dual->offset = find_offset(dual, progress.range);
}

static void start_residuals(solver *dual) {
    recompute_residuals(dual);
    dual->drift = 0;
}

void solver_run(solver *dual) {
    dual->reached_bound = false;
    start_residuals(dual);
    if (solver_start_diagonally(dual))
        start_residuals(dual);
    solve(dual);
}

static bool is_at_bound(const variable *b) {
    return b->value != 0 && !variable_is_free(b);
}

/* The variables that were at a bound when those were `growth` times lower. */
static size_t count_bounded(const solver *dual, double growth) {
    size_t count = 0;
    for (size_t i = 0; i < dual->width; i++) {
        variable grown = dual->variables[i];
        grown.value *= growth;
        count += is_at_bound(&grown);
    }
    return count;
}

/* Whether the solution is likely to grow in step with its bounds. */
static bool grows_with_bounds(const solver *dual, size_t n_bounded) {
    size_t n_support = 0;
    double linear = 0;
    double quadratic = 0;
    for (size_t i = 0; i < dual->width; i++) {
        double b = dual->variables[i].value;
        linear += b * dual->targets[i] - dual->epsilon * fabs(b);
        quadratic += b * (dual->targets[i] - dual->residuals[i]);
        n_support += b != 0;
    }
    return quadratic < MAX_QUADRATIC_SHARE * linear &&
           (double)n_bounded > MIN_BOUNDED_SHARE * (double)n_support;
}

void solver_run_warm(solver *dual, double growth) {
    dual->drift *= growth;
    if (dual->drift > NEGLIGIBLE_DRIFT * dual->tolerance)
        start_residuals(dual);
    size_t n_bounded = count_bounded(dual, growth);
    if ((double)n_bounded > DIAGONAL_BOUNDED_SHARE * (double)dual->width &&
        solver_start_diagonally(dual))
        start_residuals(dual);
    else if (grows_with_bounds(dual, n_bounded))
        for (size_t i = 0; i < dual->width; i++) {
            dual->variables[i].value *= growth;
            dual->residuals[i] =
                dual->targets[i] - growth * (dual->targets[i] - dual->residuals[i]);
        }
    solve(dual);
    /* A variable may have started at its bound, and one that only touched it does not count. */
    dual->reached_bound = false;
    for (size_t i = 0; i < dual->width; i++)
        dual->reached_bound |= is_at_bound(&dual->variables[i]);
}

double solver_objective(const solver *dual) {
    double sum = 0;
    for (size_t i = 0; i < dual->width; i++) {
        double b = dual->variables[i].value;
        sum += dual->epsilon * fabs(b) - b * (dual->targets[i] + dual->residuals[i]) / 2;
    }
    return sum;
}
