/* The fitted model, and the functions that the plugins "glm" and "lm" share. design/ stores the
 * columns, and solvers/ finds the coefficients. */
#ifndef PLUGINS_GLM_MODEL_H
#define PLUGINS_GLM_MODEL_H

#include "glm/solvers/unpenalised.h"

/* Places in glm's schema. That of lm is the same from GLM_LAMBDA on. */
enum {
    GLM_FAMILY,
    GLM_LAMBDA,
    GLM_ALPHA,
    GLM_SCALE,
    GLM_TOLERANCE,
    GLM_N_PARAMETERS
};

#define GLM_VERSION "3"
#define GLM_FLAGS                                                                                  \
    (GRIDTUNE_REGRESSES | GRIDTUNE_WEIGHTS | GRIDTUNE_CONTRASTS | GRIDTUNE_SPARSE |                \
     GRIDTUNE_OFFSETS)

extern const gridtune_parameter glm_parameters[GLM_N_PARAMETERS + 1];

/* What a kept fit knows beyond its coefficients. */
typedef struct glm_summary {
    glm_settings settings;
    glm_diagnostics diagnostics; /* zeroed under a penalty */
    gridtune_rows rows;
    double weight_unit; /* of the rows; the figures below are for the weights as given */
    double total_weight;
    double deviance;
    double null_deviance;
    const double *spread; /* of each column, from the intercept's */
} glm_summary;

typedef struct glm_model {
    glm_family family;
    size_t n_labels;        /* the classes that the training rows had; 0 in a regression */
    const uint32_t *labels; /* their numbers, rising */
    size_t n_scores;        /* one for each label of a multinomial; otherwise one */
    /* For each score, the intercept and then each column's. A binomial's favour labels[1]. */
    const double *coefficients;
    const glm_summary *summary; /* NULL unless the fit was kept */
} glm_model;

/* `values` are those of the schema from GLM_LAMBDA on. */
glm_settings glm_settings_of(glm_family family, const gridtune_value *values);
bool glm_fit(gridtune_call *call, const gridtune_rows *rows, const glm_settings *settings,
             void **result);
gridtune_demand glm_estimate(const gridtune_layout *layout, size_t n_rows, size_t n_entries,
                             const glm_settings *settings);

#define GLM_NAME_SIZE 32

/* The name of the design's column j. Sparse data's columns are numbered, in `scratch`. */
const char *glm_name_of(const gridtune_layout *layout, size_t j, char scratch[GLM_NAME_SIZE]);

bool glm_is_finite(const glm_model *model, size_t n_columns);
bool glm_predict(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                 const gridtune_output *output);
bool glm_explain(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                 gridtune_shapley *shapley);
bool glm_save(gridtune_call *call, const void *fitted);
bool glm_load(gridtune_call *call, const void *bytes, size_t size, void **result);
bool glm_describe(gridtune_call *call, const void *fitted);
bool glm_importance(gridtune_call *call, const void *fitted, double *of_columns);

#endif
