/* What all the fits on one split of the data share: the rows grouped by class and packed for the
 * kernel, the solvers with their kernel caches, and the latest solutions. A fit with a higher
 * cost can reuse those. */
#ifndef PLUGINS_KSVM_SPLIT_CACHE_H
#define PLUGINS_KSVM_SPLIT_CACHE_H

#include "common/svm/calibration.h"
#include "ksvm/solver.h"

#include <stdatomic.h>

/* The dual problem of a regression or of one pair of classes, and its latest solution. */
typedef struct subproblem {
    size_t blocks[2];
    svm_decision decision;
    uint32_t *vectors; /* the decision's arrays */
    double *coefficients;
    double *residuals; /* of the rows of one class and then of the other */
    double drift;
    double objective;
    bool converged;
    bool reached_bound;
    pair_calibration calibration;
    /* The arrays of the folds' decisions, which only three or more classes need; or NULL. */
    uint32_t *fold_vectors;
    double *fold_coefficients;
    bool calibration_holds; /* for higher costs too, since none of its solves reached a bound */
} subproblem;

/* What one thread solves with. */
typedef struct thread_workspace {
    solver dual;
    /* For calibration, with room for every variable. */
    platt_point *points;
} thread_workspace;

/* The ratio of the costs on neighbouring rungs of a ladder. */
#define LADDER_STEP 4

/* What a fit depends on, besides the split. */
typedef struct fit_settings {
    kernel_function kernel;
    double cost;
    double epsilon;
    double tolerance;
    bool calibrated;
    bool warm; /* it starts from the solutions at cost / LADDER_STEP */
} fit_settings;

/* The split's memo. */
typedef struct split_cache {
    kernel_rows training;
    class_blocks order;
    double *norms;       /* squared, by row */
    uint32_t *originals; /* by row: the row that stands for all the copies of its entries */
    double *copy_sums;   /* by row; scratch space that is left at 0 */
    double largest_norm;
    double largest_target;
    double sigma;                              /* 0 until it is estimated */
    kernel_panel *panels[KERNEL_N_PRECISIONS]; /* one for each class block */
    size_t n_subproblems;
    subproblem *subproblems;
    size_t n_workspaces;
    thread_workspace *workspaces;
    fit_settings latest;
    /* Even and odd powers of 2 make two ladders. `latest` and `subproblems` belong to one, and
     * these to the other. */
    bool on_odd_ladder;
    fit_settings other_latest;
    subproblem *other_subproblems;
    double *class_weights;       /* of the latest fit, by class block */
    const gridtune_folds *folds; /* during a fit that calibrates */
    atomic_size_t next_subproblem;
    bool same_precision;  /* as the fit before, whose residuals are then of use */
    bool reuse_unbounded; /* solutions that never reached a bound hold for this fit too */
} split_cache;

/* The bound C of a row in class block r. */
static inline double row_bound(const split_cache *split, double cost, size_t r, size_t row) {
    return cost * split->class_weights[r] * row_weight(&split->training.rows, row);
}

/* The split's cache, from its memo. NULL on failure. */
split_cache *split_cache_of(gridtune_call *call, const gridtune_rows *rows);

/* Makes the panels of a precision, unless they are there. */
bool split_cache_pack_panels(gridtune_call *call, split_cache *split, kernel_precision precision);

/* Floats, unless their rounding could exceed the tolerance. The class weights must be set, and
 * for a warm fit the subproblems must hold the rung below. */
kernel_precision choose_precision(const split_cache *split, const fit_settings *fit);

/* Solves a subproblem under the latest settings, and calibrates its probabilities if they say
 * so. It skips what the latest solution already answers. */
void subproblem_solve(const split_cache *split, size_t number, thread_workspace *workspace);

#endif
