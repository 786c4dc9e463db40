/* The step "pls": partial least squares, by the improved kernel algorithm of Dayal and MacGregor.
 * It gives the components of NIPALS, but deflates only S = X'Y, and never X. Y is the response, or
 * an indicator for each class. Each component depends on the earlier ones alone. */
#include "common/algebra/projection.h"
#include "common/arena.h"
#include "common/row.h"
#include "pls/suggest.h"

#include <math.h>
#include <string.h>

/* Once S has shrunk to this share of its size, the rest of it is rounding noise. */
#define MIN_COVARIANCE 1e-12
/* A large, tall table is worked on through X'X, in place of a pass for each component. */
#define GRAM_MIN_ENTRIES 250000
#define GRAM_MAX_COLUMNS 500
#define GRAM_ROWS_PER_COLUMN 10
#define MAX_POWER_STEPS 10000
#define POWER_TOLERANCE 1e-14

static const gridtune_parameter parameters[] = {{.name = "components",
                                                 .help = "how many components to keep",
                                                 .type = GRIDTUNE_INTEGER,
                                                 .range = "1..p",
                                                 .initial = "2",
                                                 .grid = "1,2,3,5,8,12,20",
                                                 .aliases = "n_components,num_comp,ncomp",
                                                 .simpler = GRIDTUNE_LOWER,
                                                 .sharing = GRIDTUNE_HIGHEST},
                                                {0}};

static const gridtune_citation citations[] = {
    {.role = "method",
     .authors = "Bhupinder S. Dayal and John F. MacGregor",
     .title = "Improved PLS algorithms",
     .journal = "Journal of Chemometrics",
     .year = "1997",
     .volume = "11",
     .pages = "73--85"},
    {0}};

/* A vector with an entry for each column is `stride` long. */
typedef struct pls_solver {
    centred_rows centred;
    size_t stride;
    size_t n_targets;      /* the columns of Y */
    double target_squares; /* the sum of squares of Y */
    double *x;             /* the centred rows; NULL if it works through `gram` */
    symmetric_matrix gram;
    double *covariances; /* S: a vector for each target */
    double *loadings;    /* a vector for each component */
    double *weights;     /* of the latest component */
    double *products;    /* S'S, then two vectors with an entry for each target */
} pls_solver;

static bool uses_gram(size_t n_rows, size_t n_columns) {
    return n_rows * n_columns >= GRAM_MIN_ENTRIES && n_columns <= GRAM_MAX_COLUMNS &&
           n_rows >= GRAM_ROWS_PER_COLUMN * n_columns;
}

static bool create_solver(gridtune_call *call, const gridtune_rows *rows, size_t capacity,
                          pls_solver *solver) {
    size_t n_columns = call->layout->n_columns;
    size_t n_targets = larger(call->layout->n_classes, 1);
    size_t vector_bytes = algebra_stride(n_columns) * sizeof(double);
    *solver = (pls_solver){.stride = algebra_stride(n_columns), .n_targets = n_targets};
    if (!centred_init(call, GRIDTUNE_MODEL, rows, &solver->centred))
        return false;
    scope_arena arena = {.call = call, .scope = GRIDTUNE_CALL};
    solver->covariances = arena_allocate(&arena, n_targets, vector_bytes);
    solver->loadings = arena_allocate(&arena, capacity, vector_bytes);
    solver->weights = arena_allocate(&arena, 1, vector_bytes);
    solver->products = arena_allocate(&arena, n_targets + 2, n_targets * sizeof(double));
    if (arena.failed)
        return false;
    if (uses_gram(rows->n_rows, n_columns)) {
        if (!centred_column_products(call, GRIDTUNE_CALL, &solver->centred, &solver->gram))
            return false;
        symmetric_mirror(&solver->gram);
        return true;
    }
    solver->x = call->allocate(call, GRIDTUNE_CALL, rows->n_rows, vector_bytes);
    if (!solver->x)
        return false;
    for (size_t i = 0; i < rows->n_rows; i++)
        centred_copy(&solver->centred, i, 0, n_columns, solver->x + i * solver->stride);
    return true;
}

/* Adds a centred row, times its weight and `factor`, to a target's covariances. */
static void add_row(pls_solver *solver, size_t row, size_t target, double factor) {
    const centred_rows *centred = &solver->centred;
    centred_copy(centred, row, 0, centred->n_columns, solver->weights);
    ALGEBRA->add(solver->covariances + target * solver->stride,
                 factor * sqrt(row_weight(centred->rows, row)), solver->weights,
                 centred->n_columns);
}

static void start_regression(pls_solver *solver) {
    const gridtune_rows *rows = solver->centred.rows;
    double sum = 0;
    for (size_t i = 0; i < rows->n_rows; i++)
        sum += row_weight(rows, i) * (rows->y[i] - rows->y[0]);
    double mean = rows->y[0] + sum / solver->centred.total_weight;
    for (size_t i = 0; i < rows->n_rows; i++) {
        add_row(solver, i, 0, rows->y[i] - mean);
        solver->target_squares += row_weight(rows, i) * (rows->y[i] - mean) * (rows->y[i] - mean);
    }
}

/* As X is centred, an indicator need not be. As in scikit-learn, it is standardised if X is. */
static void start_classes(pls_solver *solver, bool standardise) {
    const gridtune_rows *rows = solver->centred.rows;
    double total = solver->centred.total_weight;
    double *factors = solver->products;
    for (size_t i = 0; i < rows->n_rows; i++)
        factors[(size_t)rows->y[i]] += row_weight(rows, i);
    for (size_t k = 0; k < solver->n_targets; k++) {
        double squares = factors[k] * (1 - factors[k] / total);
        factors[k] = squares <= 0 ? 0 : standardise ? 1 / sqrt(squares) : 1;
        solver->target_squares += squares * factors[k] * factors[k];
    }
    for (size_t i = 0; i < rows->n_rows; i++)
        add_row(solver, i, (size_t)rows->y[i], factors[(size_t)rows->y[i]]);
}

/* Fills S'S, and returns the size of S. */
static double multiply_covariances(const pls_solver *solver) {
    size_t n_targets = solver->n_targets;
    vector_set covariances = vectors_leading(solver->covariances, solver->stride, n_targets);
    memset(solver->products, 0, n_targets * n_targets * sizeof(double));
    ALGEBRA->cross((matrix_block){solver->products, n_targets, ALGEBRA_WHOLE}, 1, covariances,
                   covariances, solver->stride);
    double trace = 0;
    for (size_t k = 0; k < n_targets; k++)
        trace += solver->products[k * n_targets + k];
    return sqrt(trace);
}

/* The weights are the first left singular vector of S. The right one is found by powers of S'S. */
static void find_weights(const pls_solver *solver, double size) {
    size_t n_targets = solver->n_targets;
    double *right = solver->products + n_targets * n_targets;
    double *next = right + n_targets;
    for (size_t k = 0; k < n_targets; k++)
        right[k] = 1 / sqrt((double)k + 2); /* any start that no symmetry of the classes can hide */
    double change = 1;
    for (size_t step = 0; step < MAX_POWER_STEPS && change > POWER_TOLERANCE; step++) {
        for (size_t k = 0; k < n_targets; k++)
            next[k] =
                ALGEBRA->dot(solver->products + k * n_targets, right, n_targets) / size / size;
        double length = sqrt(ALGEBRA->dot(next, next, n_targets));
        change = 0;
        for (size_t k = 0; k < n_targets; k++) {
            change = fmax(change, fabs(next[k] / length - right[k]));
            right[k] = next[k] / length;
        }
    }
    memset(solver->weights, 0, solver->stride * sizeof(double));
    for (size_t k = 0; k < n_targets; k++)
        ALGEBRA->add(solver->weights, right[k], solver->covariances + k * solver->stride,
                     solver->stride);
    projection_normalise(solver->weights, solver->centred.n_columns);
}

/* Sets the zeroed `product` to X'X times the direction, and returns the scores' sum of squares. */
static double apply_gram(const pls_solver *solver, const double *direction, double *product) {
    const algebra_routines *routines = ALGEBRA;
    size_t n_columns = solver->centred.n_columns;
    if (!solver->x) {
        for (size_t j = 0; j < n_columns; j++)
            product[j] = routines->dot(symmetric_row(&solver->gram, j), direction, n_columns);
        return routines->dot(product, direction, n_columns);
    }
    double squares = 0;
    for (size_t i = 0; i < solver->centred.rows->n_rows; i++) {
        const double *row = solver->x + i * solver->stride;
        double score = routines->dot(row, direction, solver->stride);
        routines->add(product, score, row, solver->stride);
        squares += score * score;
    }
    return squares;
}

/* Turns the weights into direction number `count`, and takes its scores out of S. Returns the share
 * of Y's variance that they explain, which is 0 if the columns have nothing more to give. */
static double add_component(const pls_solver *solver, double *directions, size_t count) {
    const algebra_routines *routines = ALGEBRA;
    size_t stride = solver->stride;
    double *direction =
        memcpy(directions + count * stride, solver->weights, stride * sizeof(double));
    for (size_t k = 0; k < count; k++)
        routines->add(direction, -routines->dot(solver->loadings + k * stride, direction, stride),
                      directions + k * stride, stride);
    double *loading = solver->loadings + count * stride;
    double squares = apply_gram(solver, direction, loading);
    if (!(squares > 0))
        return 0;
    for (size_t j = 0; j < stride; j++)
        loading[j] /= squares;
    double explained = 0;
    for (size_t k = 0; k < solver->n_targets; k++) {
        double *covariances = solver->covariances + k * stride;
        double along = routines->dot(covariances, direction, stride);
        routines->add(covariances, -along, loading, stride);
        explained += along * along / squares;
    }
    return explained / solver->target_squares;
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **fitted) {
    size_t capacity = smaller((size_t)call->values[0].number, rows->n_rows - 1);
    pls_solver solver;
    if (!create_solver(call, rows, capacity, &solver))
        return false;
    double *directions = NULL;
    double *explained = NULL;
    projection *model = projection_create(call, &solver.centred, capacity, &directions, &explained);
    if (!model)
        return false;
    if (call->layout->n_classes)
        start_classes(&solver, call->layout->spread != NULL);
    else
        start_regression(&solver);
    double size = multiply_covariances(&solver);
    if (!isfinite(size))
        return call->fail(call, "the values are too large to square; use smaller units");
    for (double noise = MIN_COVARIANCE * size; model->n_found < capacity && size > noise;) {
        if (call->cancelled(call))
            return false;
        find_weights(&solver, size);
        explained[model->n_found] = add_component(&solver, directions, model->n_found);
        if (!(explained[model->n_found] > 0))
            break;
        model->n_found++;
        size = multiply_covariances(&solver);
    }
    projection_warn_if_short(call, model);
    *fitted = model;
    return true;
}

static bool describe(gridtune_call *call, const void *model) {
    projection_describe(call, model,
                        call->layout->n_classes ? "the classes' indicators" : "the response");
    return true;
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    size_t n_columns = call->layout->n_columns;
    size_t copied = uses_gram(n_rows, n_columns) ? n_columns * n_columns : n_entries;
    double vectors = 2 * call->values[0].number * (double)n_columns;
    return (gridtune_demand){.bytes = ((double)copied + vectors) * sizeof(double)};
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "pls",
    .version = "1",
    .title = "Partial least squares components",
    .about =
        "Replaces the columns with the uncorrelated combinations of them that covary most with "
        "the response. It needs fewer components than pca. pls+lm is PLS regression, and "
        "before a classifier it is PLS discriminant analysis.",
    .citations = citations,
    .flags = GRIDTUNE_STEP | GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_SCALE,
    .parameters = parameters,
    .width = "components",
    .fit = fit,
    .transform = projection_transform,
    .save = projection_save,
    .load = projection_load,
    .describe = describe,
    .estimate = estimate,
    .suggest = pls_suggest,
};
