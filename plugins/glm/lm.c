/* The table of the model "lm": glm's gaussian family. */
#include "glm/model.h"

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    glm_settings settings = glm_settings_of(GLM_GAUSSIAN, call->values);
    return glm_fit(call, rows, &settings, model);
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    glm_settings settings = glm_settings_of(GLM_GAUSSIAN, call->values);
    return glm_estimate(call->layout, n_rows, n_entries, &settings);
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "lm",
    .version = GLM_VERSION,
    .title = "Least squares, with an optional elastic-net penalty",
    .about = "The gaussian family of glm, which makes any numeric response a regression. An "
             "independent implementation of the models of R's lm and, with a penalty, of glmnet.",
    .flags = GLM_FLAGS,
    .parameters = glm_parameters + GLM_LAMBDA,
    .fit = fit,
    .predict = glm_predict,
    .explain = glm_explain,
    .save = glm_save,
    .load = glm_load,
    .describe = glm_describe,
    .importance = glm_importance,
    .estimate = estimate,
};
