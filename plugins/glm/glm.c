/* The table of the model "glm". */
#include "glm/model.h"
#include "glm/suggest.h"

/* The choices of `family` are the families in order, and then "auto". */
static glm_settings settings_of(const gridtune_call *call) {
    glm_family family = (glm_family)call->values[GLM_FAMILY].number;
    if (family == GLM_N_FAMILIES)
        family = call->layout->n_classes > 2 ? GLM_MULTINOMIAL : GLM_BINOMIAL;
    return glm_settings_of(family, call->values + GLM_LAMBDA);
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    glm_settings settings = settings_of(call);
    if (settings.family == GLM_BINOMIAL && call->layout->n_classes > 2)
        return call->fail(call,
                          "family=binomial takes two classes, not %zu; use family=multinomial",
                          call->layout->n_classes);
    if (settings.family == GLM_MULTINOMIAL && rows->offsets)
        return call->fail(call,
                          "offset() needs a numeric response, or two classes and family=binomial");
    return glm_fit(call, rows, &settings, model);
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    glm_settings settings = settings_of(call);
    return glm_estimate(call->layout, n_rows, n_entries, &settings);
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "glm",
    .version = GLM_VERSION,
    .title = "Generalised linear models, with an optional elastic-net penalty",
    .about = "A quick baseline whose coefficients can be read. An independent implementation of "
             "the models of R's glm and, with a penalty, of glmnet.",
    .flags = GLM_FLAGS | GRIDTUNE_CLASSIFIES | GRIDTUNE_PROBABILITIES,
    .parameters = glm_parameters,
    .fit = fit,
    .predict = glm_predict,
    .explain = glm_explain,
    .save = glm_save,
    .load = glm_load,
    .describe = glm_describe,
    .importance = glm_importance,
    .estimate = estimate,
    .default_metrics = "poisson_deviance if family=poisson",
    .suggest = glm_suggest,
};
