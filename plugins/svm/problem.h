/* A split's training rows, as libsvm takes them. */
#ifndef PLUGINS_SVM_PROBLEM_H
#define PLUGINS_SVM_PROBLEM_H

#include "common/kernel/cache.h"
#include "common/machine/machine.h"

#include <svm.h>

/* Up to this many rows, libsvm is given the kernel matrix. The two ways round differently, so the
 * limit cannot depend on memory. */
#define MOST_PRECOMPUTED_ROWS 8192

typedef struct problem {
    kernel_rows training;
    machine_order order;
    double largest_norm; /* squared */
    /* The rows are sorted by class, as libsvm would sort them. They hold either their entries or
     * their row of the kernel matrix. */
    struct svm_problem rows;
    bool precomputed;
    bool filled; /* with the kernel of `cache` */
    kernel_panel panel;
    kernel_cache cache;
} problem;

/* The split's problem, from its memo. NULL on failure. */
problem *problem_of_split(gridtune_call *call, const gridtune_rows *rows);

void problem_use_kernel(gridtune_call *call, problem *split, const kernel_function *kernel);

/* The bytes that a problem needs, apart from the caches, which adapt. */
double problem_bytes(size_t n_rows, size_t n_entries);

#endif
