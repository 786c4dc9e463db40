/* The model "linear": logistic regression and linear support vector machines. LIBLINEAR fits the
 * weights, and the plugin predicts, saves and describes them. This header has what its files share.
 */
#ifndef PLUGINS_LINEAR_MODEL_H
#define PLUGINS_LINEAR_MODEL_H

#include "common/row.h"
#include "common/work.h"

/* Indices of the parameters in the schema. */
enum {
    LINEAR_SOLVER,
    LINEAR_COST,
    LINEAR_EPSILON,
    LINEAR_BIAS,
    LINEAR_TOLERANCE,
    LINEAR_N_PARAMETERS
};

typedef struct linear_solver {
    int type;         /* LIBLINEAR's number */
    const char *name; /* in LIBLINEAR's model files */
    const char *title;
    double tolerance; /* the default of LIBLINEAR's own program */
} linear_solver;

typedef struct linear_model {
    const linear_solver *solver;
    double bias;           /* the value of the constant column; negative if there is none */
    size_t n_labels;       /* the classes that the training rows had; 0 in a regression */
    const int32_t *labels; /* their numbers, in LIBLINEAR's order */
    size_t n_vectors;      /* weight vectors: one for each label, or one that favours labels[0] */
    size_t n_features;     /* the columns, then the constant one */
    const double *weights; /* n_features by n_vectors */
    gridtune_rows rows;    /* the training rows; empty in a loaded model */
} linear_model;

const linear_solver *linear_solver_of(const gridtune_call *call);
/* A model of the call's values that lacks only its labels and weights. NULL after a failure. */
linear_model *linear_model_new(gridtune_call *call, size_t n_labels);
bool linear_is_finite(const linear_model *model);

bool linear_fit(gridtune_call *call, const gridtune_rows *rows, void **result);
bool linear_predict(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                    const gridtune_output *output);
bool linear_explain(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                    gridtune_shapley *shapley);
bool linear_save(gridtune_call *call, const void *fitted);
bool linear_load(gridtune_call *call, const void *bytes, size_t size, void **result);
bool linear_export(gridtune_call *call, const void *fitted);
bool linear_describe(gridtune_call *call, const void *fitted);
bool linear_importance(gridtune_call *call, const void *fitted, double *of_columns);

#endif
