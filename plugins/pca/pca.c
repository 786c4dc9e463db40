/* The step "pca": principal components, from the eigenvectors of X'X, or of XX' if there are fewer
 * rows than columns. A split's decomposition is made once, and serves any number of components. */
#include "common/algebra/projection.h"
#include "common/memory_limit.h"
#include "pca/eigen.h"

#include <math.h>

/* An eigenvalue below this share of the largest is rounding noise. */
#define MIN_EIGENVALUE 1e-14

static const gridtune_parameter parameters[] = {{.name = "components",
                                                 .help = "how many principal components to keep",
                                                 .type = GRIDTUNE_INTEGER,
                                                 .range = "1..p",
                                                 .initial = "10",
                                                 .grid = "2,5,10,20,40",
                                                 .aliases = "n_components,num_comp,ncomp",
                                                 .simpler = GRIDTUNE_LOWER,
                                                 .sharing = GRIDTUNE_HIGHEST},
                                                {0}};

static const gridtune_citation citations[] = {
    {.role = "method",
     .authors = "Harold Hotelling",
     .title = "Analysis of a complex of statistical variables into principal components",
     .journal = "Journal of Educational Psychology",
     .year = "1933",
     .volume = "24",
     .pages = "417--441",
     .doi = "10.1037/h0071325"},
    {.role = "software",
     .authors = "E. Anderson and others",
     .title = "LAPACK Users' Guide",
     .publisher = "Society for Industrial and Applied Mathematics",
     .year = "1999",
     .doi = "10.1137/1.9780898719604"},
    {0}};

/* The split's memo. */
typedef struct decomposition {
    centred_rows centred;
    bool is_wide;
    eigen_system eigen;
    size_t rank;
} decomposition;

static double matrix_bytes(size_t n_rows, size_t n_columns) {
    double size = (double)smaller(n_rows, n_columns);
    return 2 * size * size * sizeof(double);
}

static bool decompose(gridtune_call *call, const gridtune_rows *rows, decomposition *split) {
    size_t n_columns = call->layout->n_columns;
    if (!check_memory_limit(call, matrix_bytes(rows->n_rows, n_columns), "the decomposition",
                            "put the step select before it"))
        return false;
    if (!centred_init(call, GRIDTUNE_SPLIT, rows, &split->centred))
        return false;
    split->is_wide = rows->n_rows < n_columns;
    symmetric_matrix products = {0};
    bool multiplied =
        split->is_wide ? centred_row_products(call, GRIDTUNE_SPLIT, &split->centred, &products)
                       : centred_column_products(call, GRIDTUNE_SPLIT, &split->centred, &products);
    if (!multiplied)
        return false;
    if (!eigen_solve(call, GRIDTUNE_SPLIT, products, &split->eigen))
        return false;
    double noise = MIN_EIGENVALUE * eigen_share(&split->eigen, 0);
    size_t max_rank = smaller(rows->n_rows - 1, n_columns);
    while (split->rank < max_rank && eigen_share(&split->eigen, split->rank) > noise)
        split->rank++;
    return true;
}

/* An eigenvector u of XX' gives the direction X'u. */
static bool combine_rows(gridtune_call *call, const decomposition *split, size_t count,
                         double *directions) {
    size_t n_rows = split->centred.rows->n_rows;
    size_t n_columns = split->centred.n_columns;
    size_t stride = algebra_stride(ALGEBRA_PIECE);
    double *vectors = call->allocate(call, GRIDTUNE_CALL, count, n_rows * sizeof(double));
    double *piece = call->allocate(call, GRIDTUNE_CALL, n_rows, stride * sizeof(double));
    if (!vectors || !piece)
        return false;
    for (size_t k = 0; k < count; k++)
        eigen_vector(&split->eigen, k, vectors + k * n_rows);
    for (size_t first = 0; first < n_columns; first += ALGEBRA_PIECE) {
        size_t length = smaller(ALGEBRA_PIECE, n_columns - first);
        for (size_t i = 0; i < n_rows; i++)
            centred_copy(&split->centred, i, first, length, piece + i * stride);
        ALGEBRA->combine(directions + first, algebra_stride(n_columns), count, vectors,
                         vectors_leading(piece, stride, n_rows), algebra_packed(length));
    }
    return true;
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **fitted) {
    decomposition *split = call->memo(call, GRIDTUNE_SPLIT, sizeof *split);
    if (!split)
        return false;
    if (!split->eigen.values && !decompose(call, rows, split))
        return false;
    split->centred.rows = rows;
    size_t count = smaller((size_t)call->values[0].number, split->rank);
    double *directions = NULL;
    double *explained = NULL;
    projection *model = projection_create(call, &split->centred, count, &directions, &explained);
    if (!model)
        return false;
    if (split->is_wide && !combine_rows(call, split, count, directions))
        return false;
    size_t n_columns = call->layout->n_columns;
    for (size_t k = 0; k < count; k++) {
        double *direction = directions + k * algebra_stride(n_columns);
        if (!split->is_wide)
            eigen_vector(&split->eigen, k, direction);
        projection_normalise(direction, n_columns);
        explained[k] = eigen_share(&split->eigen, k);
    }
    model->n_found = count;
    projection_warn_if_short(call, model);
    *fitted = model;
    return true;
}

static bool describe(gridtune_call *call, const void *model) {
    projection_describe(call, model, "the columns");
    return true;
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    (void)n_entries;
    size_t n_columns = call->layout->n_columns;
    double directions = call->values[0].number * (double)n_columns * sizeof(double);
    return (gridtune_demand){.bytes = matrix_bytes(n_rows, n_columns) + directions};
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "pca",
    .version = "1",
    .title = "Principal components",
    .about =
        "Replaces the columns with the uncorrelated combinations of them that vary most. Choose "
        "it for many correlated columns, such as spectra or pixels. It does not look at the "
        "response.",
    .citations = citations,
    .flags = GRIDTUNE_STEP | GRIDTUNE_UNSUPERVISED | GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES |
             GRIDTUNE_WEIGHTS | GRIDTUNE_SCALE,
    .parameters = parameters,
    .width = "components",
    .fit = fit,
    .transform = projection_transform,
    .save = projection_save,
    .load = projection_load,
    .describe = describe,
    .estimate = estimate,
};
