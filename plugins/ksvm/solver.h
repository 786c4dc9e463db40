/* Solves a dual problem by decomposition. Each round optimises a working set in the kernel's
 * precision, then brings every residual up to date in double from the stored kernel. Only those
 * residuals decide when to stop. */
#ifndef PLUGINS_KSVM_SOLVER_H
#define PLUGINS_KSVM_SOLVER_H

#include "ksvm/newton.h"

/* The variables of one class, or all those of a regression. */
typedef struct class_block {
    size_t panel_id; /* in the kernel cache */
    const kernel_panel *panel;
    size_t first; /* the number of its first variable */
} class_block;

/* The working set, the problem's variables that it holds, and scratch space to change them. */
typedef struct working_set_state {
    working_set set;
    uint32_t members[SMO_CAPACITY]; /* by slot */
    double ages[SMO_CAPACITY];      /* rounds since each was added */
    double movement[SMO_CAPACITY];  /* the distance moved, halved each round */
    member_list of_block;
    uint32_t slots[SMO_CAPACITY];
    uint32_t others[SMO_CAPACITY];
    uint32_t rows[SMO_CAPACITY];
    double coefficients[SMO_CAPACITY];
} working_set_state;

/* One thread's solver. The arrays have an item for each variable, the blocks' padding included. */
typedef struct solver {
    kernel_cache cache;

    /* The problem, set by the caller. Padding has both bounds at 0. */
    class_block blocks[2];
    size_t n_blocks;
    size_t width;
    uint32_t *rows;
    double *targets;
    variable *variables;
    double epsilon;
    double tolerance;
    double kernel_bound; /* no entry of the kernel is larger */

    /* The solution, with the values of `variables`. */
    double *residuals;
    double drift; /* an estimate of their rounding error */
    double offset;
    bool converged;
    bool reached_bound; /* if not, the solution holds for all higher bounds */

    /* The shifts of dual.h, but with the working set's members taken out of I_up and I_low. */
    double *up_shift;
    double *low_shift;
    uint32_t *member_bits; /* a bit for each member */
    uint16_t *slot_of;
    float *priorities;
    double *diagonal; /* stands in for a narrow kernel */
    working_set_state *working;
    newton_solver *newton;
} solver;

/* For problems up to `width`. It belongs to the split. */
bool solver_create(gridtune_call *call, const kernel_cache_needs *needs, size_t width,
                   solver *made);

/* Solves from the values of `variables`, which must be feasible. It stops early if the cache has a
 * call and that is cancelled. */
void solver_run(solver *dual);

/* The same, where the values solve the problem whose bounds are `growth` times lower. The
 * residuals must be theirs too, unless `drift` is infinite. */
void solver_run_warm(solver *dual, double growth);

/* If the kernel is narrow, moves the values near to the solution, sets `reached_bound`, and returns
 * true. The residuals must be those of the values, and are not updated. */
bool solver_start_diagonally(solver *dual);

double solver_objective(const solver *dual);

/* Adds the worst violators of the optimality conditions to the working set, in place of members
 * that have stopped moving. The set may grow to `capacity` members. `range` covers the whole
 * problem, and `outside` the variables that are not members. Returns how many members were free. */
size_t solver_update_working_set(solver *dual, size_t capacity, kkt_range range, kkt_range outside);

#endif
