/* Defines the plugin table of the model "lightgbm". Its saved bytes are LightGBM's text model. */
#include "lightgbm/lightgbm.h"

#include "common/booster/demand.h"
#include "common/citations.h"
#include "common/payload.h"
#include "lightgbm/library.h"
#include "lightgbm/model_text.h"
#include "lightgbm/read_forest.h"
#include "lightgbm/settings.h"

#include <math.h>

static const gridtune_citation citations[] = {
    {CITE_GRADIENT_BOOSTING},
    {.role = "software",
     .authors = "Guolin Ke and Qi Meng and Thomas Finley and Taifeng Wang and Wei Chen and "
                "Weidong Ma and Qiwei Ye and Tie-Yan Liu",
     .title = "LightGBM: A Highly Efficient Gradient Boosting Decision Tree",
     .journal = "Advances in Neural Information Processing Systems",
     .year = "2017",
     .volume = "30",
     .pages = "3149--3157",
     .url = "https://github.com/microsoft/LightGBM"},
    {0},
};

static bool save(gridtune_call *call, const void *model) {
    const booster_forest *forest = model;
    size_t size = strlen(forest->text) + 1;
    payload_count(call, size);
    payload_array(call, forest->text, size, 1);
    return true;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    gt_reader reader = {.next = bytes, .left = size};
    const char *text = gt_read_text(&reader);
    if (!text || reader.left)
        return payload_damaged(call);
    *model = lightgbm_read_forest(call, text);
    return *model != NULL;
}

static bool describe(gridtune_call *call, const void *model) {
    call->print(call, "Boosting: %s, with the objective %s\n", call->values[BOOSTING].word,
                call->values[OBJECTIVE].word);
    booster_describe(call, model, (size_t)call->values[NUM_ITERATIONS].number);
    return true;
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    return booster_predict(call, model, (size_t)call->values[NUM_ITERATIONS].number, rows, output);
}

/* The bytes were measured roughly. A leaf is held as a tree, as text and as read back. */
static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    const gridtune_value *values = call->values;
    booster_sizes sizes = {.n_rounds = values[NUM_ITERATIONS].number,
                           .n_leaves = lightgbm_max_leaves(call, n_rows),
                           .n_bins = fmin((double)call->layout->n_columns * values[MAX_BIN].number,
                                          (double)n_entries / values[MIN_DATA_IN_BIN].number),
                           .stops_early = values[EARLY_STOPPING_ROUND].number > 0,
                           .column_bytes = 400,
                           .entry_bytes = 20,
                           .leaf_bytes = 600};
    return booster_demand(call->layout, n_rows, n_entries, sizes);
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "lightgbm",
    .version = lightgbm_plugin_version,
    .title = "Gradient-boosted trees, by LightGBM",
    .about = "A strong choice for large tables. It takes factors, missing values and sparse rows "
             "as they are. Fitted by the LightGBM library.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_SPARSE | GRIDTUNE_MISSING | GRIDTUNE_FACTORS | GRIDTUNE_EXPORT_FROM_ZERO |
             GRIDTUNE_ANY_ISA,
    .parameters = lightgbm_parameters,
    .fit = lightgbm_fit,
    .predict = predict,
    .explain = booster_explain,
    .save = save,
    .load = load,
    .describe = describe,
    .importance = booster_importance,
    .export_model = lightgbm_export,
    .estimate = estimate,
    .unavailable = lightgbm_unavailable,
    .default_metrics = "pinball:alpha if objective=quantile; huber:alpha if objective=huber; "
                       "mae if objective=regression_l1|huber|fair; mape if objective=mape; "
                       "poisson_deviance if objective=poisson; gamma_deviance if objective=gamma; "
                       "tweedie_deviance:tweedie_variance_power if objective=tweedie; "
                       "tweedie_deviance:1.5 if objective=poisson|gamma|tweedie",
};
