/* Friedman's stochastic gradient boosting, with the parameters of R's gbm. */
#include "common/citations.h"
#include "common/scores.h"
#include "gbm/boost.h"
#include "gbm/grow/grow.h"
#include "gbm/suggest.h"

#include <math.h>

typedef struct gbm_model {
    decision_forest trees;
    early_stopping stopping; /* zeroed in a loaded model */
} gbm_model;

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    gbm_settings settings = gbm_settings_of(call, n_rows);
    double n = (double)n_rows, n_stored = tree_n_stored(call->layout, n_rows, n_entries);
    double n_outputs = (double)forest_n_outputs(call->layout), splits = (double)settings.max_splits;
    double n_trees = (double)settings.n_rounds * n_outputs;
    size_t total_bins = smaller(n_entries, call->layout->n_columns * TREE_MAX_BINS);
    return (gridtune_demand){
        .bytes = tree_bin_bytes(call->layout, n_rows, n_entries) + 3 * n_stored +
                 n * (8 * n_outputs + 32) +
                 n_trees * (80 + (48 + tree_set_bytes(call->layout)) * splits) +
                 (double)gbm_grower_bytes(n_rows, total_bins, settings.max_splits),
        .cost = (settings.patience ? 2 : 1) * n_trees *
                ((double)settings.n_bag / n * (double)n_entries * (1 + log2(splits) / 2) +
                 splits * (double)total_bins + 8 * n),
    };
}

static bool first_run(gridtune_call *call, const gridtune_rows *rows, early_stopping *stopping) {
    return gbm_stop_early(call, rows, estimate(call, rows->n_rows, 0).bytes, stopping);
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    gbm_settings settings = gbm_settings_of(call, rows->n_rows);
    gbm_model *fitted = *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *fitted);
    if (!fitted)
        return false;
    fitted->trees.estimated_bytes = estimate(call, rows->n_rows, 0).bytes;
    fitted->stopping = early_stopping_new(settings.patience, settings.n_rounds);
    if (!early_stopping_run(call, rows, first_run, &fitted->stopping))
        return false;
    settings.n_rounds = fitted->stopping.best_update;
    return gbm_boost(call, rows, &settings, &fitted->trees);
}

/* The first trees, which are those of a fit at the call's values. */
static decision_forest trees_for(const gridtune_call *call, const gbm_model *fitted) {
    size_t n_rounds = gbm_settings_of(call, 0).n_rounds;
    if (fitted->stopping.best_after)
        n_rounds = fitted->stopping.best_after[smaller(n_rounds, fitted->stopping.n_updates) - 1];
    decision_forest trees = fitted->trees;
    trees.n_trees = smaller(n_rounds * trees.n_outputs, trees.n_trees);
    return trees;
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    const gbm_model *fitted = model;
    gbm_settings settings = gbm_settings_of(call, 0);
    size_t n_classes = call->layout->n_classes;
    const double *sums =
        forest_sums(call, &fitted->trees, rows, trees_for(call, fitted).n_trees, NULL);
    if (!sums)
        return false;
    for (size_t row = 0; row < rows->n_rows; row++) {
        double score = rows->offsets ? sums[row] + rows->offsets[row] : sums[row];
        if (n_classes == 0)
            output->values[row] = gbm_has_log_link(settings.loss) ? exp(score) : score;
        else if (output->probabilities)
            softmax(n_classes > 2 ? sums + row * n_classes : (const double[]){0, score}, n_classes,
                    output->probabilities + row * n_classes);
    }
    return true;
}

static bool save(gridtune_call *call, const void *model) {
    decision_forest trees = trees_for(call, model);
    return forest_save(call, &trees, NULL);
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    gbm_model *loaded = *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *loaded);
    if (!loaded)
        return false;
    return forest_load(call, &loaded->trees, FOREST_BOOSTED, bytes, size);
}

static bool explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    gridtune_shapley *shapley) {
    const gbm_model *loaded = model;
    if (!forest_explain(call, &loaded->trees, FOREST_BOOSTED, rows, shapley))
        return false;
    if (shapley->total && gbm_has_log_link(gbm_settings_of(call, 0).loss))
        shapley->total = GRIDTUNE_TOTAL_LOG_RESPONSE;
    return true;
}

static bool importance(gridtune_call *call, const void *model, double *of_columns) {
    decision_forest trees = trees_for(call, model);
    return forest_importance(call, &trees, NULL, of_columns);
}

static bool describe(gridtune_call *call, const void *model) {
    static const char *const loss_names[] = {"Gaussian", "Laplace",   "Huber",
                                             "quantile", "Poisson",   "gamma",
                                             "Tweedie",  "Bernoulli", "multinomial"};
    const gbm_model *fitted = model;
    decision_forest trees = trees_for(call, fitted);
    gbm_settings settings = gbm_settings_of(call, 0);
    size_t n_columns = call->layout->n_columns, n_used = 0;
    size_t n_rounds = trees.n_trees / trees.n_outputs;
    size_t n_tried = smaller(fitted->stopping.n_updates, settings.n_rounds);
    double *influence = call->allocate(call, GRIDTUNE_CALL, n_columns, sizeof *influence);
    if (!influence || !importance(call, model, influence))
        return false;
    for (size_t column = 0; column < n_columns; column++)
        n_used += influence[column] > 0;
    call->print(call, "Gradient boosting with the %s loss\n", loss_names[settings.loss]);
    call->print(call, "Rounds:           %zu\n", n_rounds);
    if (fitted->stopping.best_after)
        call->print(call, "Early stopping:   round %zu was the best of %zu tried%s\n", n_rounds,
                    n_tried,
                    n_tried - n_rounds < settings.patience ? "; raise n.trees to try more" : "");
    call->print(call, "Trees:            %zu\n", trees.n_trees);
    call->print(call, "Leaves per tree:  %.1f\n",
                (double)forest_n_leaves(&trees) / (double)trees.n_trees);
    call->print(call, "Predictors used:  %zu of %zu\n", n_used, n_columns);
    return true;
}

static const gridtune_citation citations[] = {
    {CITE_GRADIENT_BOOSTING},
    {.role = "parameters and defaults",
     .authors = "Brandon Greenwell and Bradley Boehmke and Jay Cunningham and GBM Developers",
     .title = "gbm: Generalized Boosted Regression Models",
     .year = "2022",
     .url = "https://CRAN.R-project.org/package=gbm"},
    {0},
};

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "gbm",
    .version = "2",
    .title = "Stochastic gradient boosting of small trees",
    .about = "Often the most accurate model for a table of mixed columns, once it is tuned. It "
             "takes factors and missing values as they are. This is an independent implementation "
             "of the method, with the parameters and defaults of R's gbm and none of its code.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_MISSING | GRIDTUNE_FACTORS | GRIDTUNE_SPARSE | GRIDTUNE_OFFSETS |
             GRIDTUNE_SAVES_CANDIDATES,
    .parameters = gbm_parameters,
    .fit = fit,
    .predict = predict,
    .explain = explain,
    .save = save,
    .load = load,
    .describe = describe,
    .importance = importance,
    .estimate = estimate,
    .default_metrics = "pinball:quantile if distribution=quantile; "
                       "huber:huber.delta if distribution=huber; "
                       "mae if distribution=laplace|huber; "
                       "poisson_deviance if distribution=poisson; "
                       "gamma_deviance if distribution=gamma; "
                       "tweedie_deviance:tweedie.power if distribution=tweedie; "
                       "tweedie_deviance:1.5 if distribution=poisson|gamma|tweedie",
    .suggest = gbm_suggest,
};
