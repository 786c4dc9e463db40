#include "knn/suggest.h"

#include <math.h>

void knn_suggest(gridtune_problem *problem) {
    double n_rows = (double)problem->n_rows;
    double width =
        problem->is_sparse ? 8 * (double)problem->n_entries / n_rows : (double)problem->n_columns;
    /* The time goes to predicting, here a fifth as many rows. */
    double seconds = 0.2e-9 * n_rows * n_rows * (1 + 0.04 * width) + 2e-6 * n_rows;
    problem->suggest(problem, &(gridtune_suggestion){.promise = 0.15, .seconds = seconds},
                     "k=%s weights=distance", n_rows < 100 ? "1,3" : "2,5,10,20,40");
}
