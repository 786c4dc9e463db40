/* Solves a dual problem by decomposition. Each round optimises a working set in the kernel's
 * precision, then brings every residual up to date in double from the stored kernel. Only those
 * residuals decide when to stop. */
#ifndef PLUGINS_KSVM_SOLVER_H
#define PLUGINS_KSVM_SOLVER_H

#include "ksvm/newton.h"

/* The variables of one class, or all those of a regression. */
typedef struct run {
    size_t slot;
    const kernel_panel *panel;
    size_t first; /* the number of its first variable */
} run;

/* Which variables the working set holds, and room to change that. */
typedef struct membership {
    working_set set;
    uint32_t members[SMO_CAPACITY]; /* by seat */
    double ages[SMO_CAPACITY];      /* rounds since each sat down */
    double unrest[SMO_CAPACITY];    /* how far each has moved, each round counting half the next */
    seating of_run;
    uint32_t seats[SMO_CAPACITY];
    uint32_t others[SMO_CAPACITY];
    uint32_t rows[SMO_CAPACITY];
    double numbers[SMO_CAPACITY];
} membership;

/* One thread's solver. The arrays have a place for each variable, a run's padding included. */
typedef struct solver {
    kernel_cache cache;

    /* The problem, set by the caller. Padding has both bounds at 0. */
    run runs[2];
    size_t n_runs;
    size_t width;
    uint32_t *rows;
    double *targets;
    variable *variables;
    double epsilon;
    double tolerance;
    double reach; /* no entry of the kernel is larger */

    /* The solution, with the values of `variables`. */
    double *residuals;
    double offset;
    bool converged;
    bool reached_bound; /* if not, higher bounds would have given the same bits */

    /* A member of the working set is barred here. */
    double *rise;
    double *fall;
    uint32_t *present; /* a bit for each member */
    uint16_t *seat_of;
    float *ratings;
    membership *seated;
    newton *method;
} solver;

/* For problems up to `width`. It belongs to the split. */
bool solver_create(gridtune_call *call, const kernel_cache_plan *plan, size_t width, solver *made);

/* Solves from zero. It stops early if the cache has a call and that is cancelled. */
void solver_run(solver *dual);

double solver_objective(const solver *dual);

/* Seats the variables that break the conditions most, in place of those that have come to rest.
 * The set may grow to `room` members. `ends` are the extremes of the problem, and `outside` those
 * of the variables without a seat. Returns how many members were free. */
size_t solver_reseat(solver *dual, size_t room, extremes ends, extremes outside);

#endif
