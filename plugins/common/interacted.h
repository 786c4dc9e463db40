/* What a model needs to know in order to suggest itself to "auto" after the step "interact". */
#ifndef PLUGINS_COMMON_INTERACTED_H
#define PLUGINS_COMMON_INTERACTED_H

#include "common/work.h"

#include <math.h>

/* Widens the table as the step does, for a model that takes factors. Returns the step's seconds, or
 * 0 if it does not suit: with too few rows for the columns, it would choose terms by chance. */
static inline double add_interactions(gridtune_problem *problem) {
    const size_t max_terms = 30, max_paired = 20, max_predictors = 100, rows_a_column = 6;
    size_t n_numbers = problem->n_predictors - smaller(problem->n_factors, problem->n_predictors);
    if (problem->is_sparse || n_numbers < 2 || problem->n_predictors > max_predictors ||
        problem->n_rows < rows_a_column * larger(problem->n_predictors, max_paired))
        return 0;
    size_t n_paired = smaller(n_numbers, max_paired), n_possible = n_paired * (n_paired - 1);
    size_t n_terms = smaller(n_possible, max_terms);
    problem->n_predictors += n_terms;
    problem->n_columns += n_terms;
    problem->n_entries = problem->n_rows * problem->n_predictors;
    double n_sampled = fmin((double)problem->n_rows, 12000);
    return 1e-9 * ((double)n_possible * (6 * n_sampled + 8000) + 3 * (double)problem->n_entries);
}

#endif
