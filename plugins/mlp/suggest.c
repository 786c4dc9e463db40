#include "mlp/suggest.h"

#include <math.h>

static void suggest_network(gridtune_problem *problem, double promise, double width,
                            const char *more) {
    double n_rows = (double)problem->n_rows, n_predictors = (double)problem->n_predictors;
    double n_epochs = n_rows < 10000 ? 60 : 30;
    double n_weights = width * (fmin(4 * n_predictors, n_predictors + 128) + width + 16);
    double seconds = 1e-9 * n_epochs * n_rows * (0.08 * n_weights + 6 * n_predictors + 100);
    problem->suggest(
        problem, &(gridtune_suggestion){.promise = promise, .seconds = seconds, .rounds = "epochs"},
        "epochs=%.0f width=%.0f networks=1 early.stopping=0 %s", n_epochs, width, more);
}

/* Sparse rows would arrive dense. */
void mlp_suggest(gridtune_problem *problem) {
    if (problem->is_sparse)
        return;
    suggest_network(problem, 0.8, 64, "dropout=0.1");
    suggest_network(problem, 0.7, 128, "dropout=0.1 bins=0");
}
