#include "pls/suggest.h"

#include <math.h>

enum {
    MIN_COLUMNS = 30,
    MAX_COMPONENTS = 30
};

/* Components help where the columns are many for the rows. */
void pls_suggest(gridtune_problem *problem) {
    double n_rows = (double)problem->n_rows;
    double n_columns = (double)problem->n_columns;
    if (problem->is_sparse || n_columns < MIN_COLUMNS || n_rows > 30 * n_columns || n_rows < 40)
        return;
    int most = (int)fmin(n_rows / 4, MAX_COMPONENTS);
    double n_outputs = fmax((double)problem->n_classes, 1);
    double projecting = 1e-9 * n_rows * n_columns * (most + 10);
    gridtune_suggestion linear = {
        .model = "pls+glm", .promise = 0.25, .seconds = projecting + 2e-5 * n_rows * n_outputs};
    problem->suggest(problem, &linear, "components=2..%d:log alpha=0 lambda=%g", most,
                     (problem->n_classes ? 0.01 : 1e-5) * problem->response_spread);
    gridtune_suggestion kernel = {.model = "pls+ksvm",
                                  .promise = 0.3,
                                  .seconds = projecting + 1e-7 * n_rows * n_rows + 2e-5 * n_rows};
    const char *epsilon = problem->n_classes ? "" : "epsilon=0.03";
    problem->suggest(problem, &kernel, "components=%d,%d gamma=0.05/p,0.3/p cost=1,16,256 %s",
                     most / 5, most / 2, epsilon);
    kernel.is_space = true;
    kernel.seconds /= 4;
    problem->suggest(problem, &kernel, "components=2..%d:log gamma=0.001..0.3:log cost=2^-1:10 %s",
                     most, problem->n_classes ? "" : "epsilon=0.005..0.3:log");
}
