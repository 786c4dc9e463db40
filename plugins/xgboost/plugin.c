/* Defines the plugin table of the model "xgboost". */
#include "common/booster/demand.h"
#include "common/citations.h"
#include "xgboost/library.h"
#include "xgboost/model.h"

static const gridtune_citation citations[] = {
    {CITE_GRADIENT_BOOSTING},
    {.role = "software",
     .authors = "Tianqi Chen and Carlos Guestrin",
     .title = "XGBoost: A Scalable Tree Boosting System",
     .journal =
         "Proceedings of the 22nd ACM SIGKDD International Conference on Knowledge Discovery "
         "and Data Mining",
     .year = "2016",
     .pages = "785--794",
     .doi = "10.1145/2939672.2939785"},
    {0},
};

static const booster_forest *forest_of(const xgboost_model *model) {
    return &model->forest;
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    return booster_predict(call, forest_of(model), (size_t)call->values[NROUNDS].number, rows,
                           output);
}

static bool describe(gridtune_call *call, const void *model) {
    xgboost_version version = xgboost_library_version();
    call->print(call, "Boosting: %s, with the objective %s, by XGBoost %d.%d.%d\n",
                call->values[TREE_METHOD].word, xgboost_objective(call), version.major,
                version.minor, version.patch);
    booster_describe(call, forest_of(model), (size_t)call->values[NROUNDS].number);
    return true;
}

static bool explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    gridtune_shapley *shapley) {
    return booster_explain(call, forest_of(model), rows, shapley);
}

static bool importance(gridtune_call *call, const void *model, double *of_columns) {
    return booster_importance(call, forest_of(model), of_columns);
}

/* The bytes follow from the sizes of XGBoost's structures. An entry is held as a float, in the
 * matrix and as a bin; a leaf with its split in the booster, as saved and as read back. */
static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    const gridtune_value *values = call->values;
    double leaves = fmax((double)n_rows, 2);
    if (values[MAX_DEPTH].number > 0)
        leaves = fmin(leaves, exp2(values[MAX_DEPTH].number));
    if (values[MAX_LEAVES].number > 1)
        leaves = fmin(leaves, values[MAX_LEAVES].number);
    booster_sizes sizes = {
        .n_rounds = values[NROUNDS].number,
        .n_leaves = leaves,
        .n_bins = fmin((double)call->layout->n_columns * values[MAX_BIN].number, (double)n_entries),
        .stops_early = values[EARLY_STOPPING_ROUNDS].number > 0,
        .column_bytes = 600,
        .entry_bytes = 28,
        .leaf_bytes = 500};
    return booster_demand(call->layout, n_rows, n_entries, sizes);
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "xgboost",
    .version = xgboost_plugin_version,
    .title = "Gradient-boosted trees, by XGBoost",
    .about =
        "For those who know XGBoost's parameters, or serve its models. It takes factors, missing "
        "values and sparse rows as they are. Fitted by the XGBoost library.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_SPARSE | GRIDTUNE_MISSING | GRIDTUNE_FACTORS | GRIDTUNE_EXPORT_FROM_ZERO,
    .parameters = xgboost_parameters,
    .fit = xgboost_fit,
    .predict = predict,
    .explain = explain,
    .save = xgboost_save,
    .load = xgboost_load,
    .describe = describe,
    .importance = importance,
    .export_model = xgboost_export,
    .estimate = estimate,
    .unavailable = xgboost_unavailable,
    .default_metrics = "pinball:quantile_alpha if objective=reg:quantileerror; "
                       "huber:huber_slope if objective=reg:pseudohubererror; "
                       "mae if objective=reg:absoluteerror|reg:pseudohubererror; "
                       "poisson_deviance if objective=count:poisson; "
                       "gamma_deviance if objective=reg:gamma; "
                       "tweedie_deviance:tweedie_variance_power if objective=reg:tweedie; "
                       "tweedie_deviance:1.5 if objective=count:poisson|reg:gamma|reg:tweedie",
};
