/* Classification and regression trees, with the parameters of R's rpart. */
#include "common/tree/columns.h"
#include "rpart/model.h"

#include <math.h>

enum {
    CP,
    MINSPLIT,
    MINBUCKET,
    MAXDEPTH
};

static const gridtune_parameter parameters[] = {
    {.name = "cp",
     .help =
         "a branch stays if each of its splits removes more than this share of the root's error",
     .range = "0..1",
     .initial = "0.01",
     .grid = "0,2^-16:-2",
     .refused_names = "ccp_alpha",
     .hint = "it is a share of the root's error, so for a regression divide scikit-learn's "
             "ccp_alpha by the variance of the response",
     .simpler = GRIDTUNE_HIGHER,
     .sharing = GRIDTUNE_LOWEST},
    {.name = "minsplit",
     .help = "the fewest rows in a node that is split; auto is 20, or 3 times a given minbucket",
     .type = GRIDTUNE_INTEGER,
     .range = "1..1000000000",
     .initial = "auto",
     .grid = "1,5,10,20,40,80",
     .aliases = "min_samples_split",
     .words = "auto",
     .hint = "give a number of rows, not a share of them",
     .simpler = GRIDTUNE_HIGHER},
    {.name = "minbucket",
     .help = "the fewest rows in a leaf; auto is a third of minsplit, rounded",
     .type = GRIDTUNE_INTEGER,
     .range = "1..1000000000",
     .initial = "auto",
     .aliases = "min_samples_leaf",
     .words = "auto",
     .hint = "give a number of rows, not a share of them",
     .simpler = GRIDTUNE_HIGHER},
    {.name = "maxdepth",
     .help = "the most splits on the way to a leaf",
     .type = GRIDTUNE_INTEGER,
     .range = "1..30",
     .initial = "30",
     .aliases = "max_depth",
     .hint = "for scikit-learn's None, leave it out or write maxdepth=30",
     .simpler = GRIDTUNE_LOWER,
     .sharing = GRIDTUNE_HIGHEST},
    {0},
};

static rpart_settings settings_of(const gridtune_call *call) {
    gridtune_value split = call->values[MINSPLIT], bucket = call->values[MINBUCKET];
    double min_split = !split.word ? split.number : bucket.word ? 20 : 3 * bucket.number;
    return (rpart_settings){
        .cp = call->values[CP].number,
        .min_split = (size_t)min_split,
        .min_bucket = (size_t)(bucket.word ? fmax(round(min_split / 3), 1) : bucket.number),
        .max_depth = (uint32_t)call->values[MAXDEPTH].number,
    };
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    rpart_model *grown = *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *grown);
    if (!grown)
        return false;
    grown->settings = settings_of(call);
    return rpart_grow(call, rows, grown);
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    const rpart_model *grown = model;
    rpart_settings wanted = settings_of(call);
    forest_pruning pruning = rpart_pruning(grown, &wanted);
    return forest_average(call, &grown->forest, rows, 1, grown->nodes ? &pruning : NULL, output);
}

static bool save(gridtune_call *call, const void *model) {
    const rpart_model *grown = model;
    forest_pruning pruning = rpart_pruning(grown, &grown->settings);
    return forest_save(call, &grown->forest, grown->nodes ? &pruning : NULL);
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    rpart_model *loaded = *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *loaded);
    if (!loaded)
        return false;
    return forest_load(call, &loaded->forest, FOREST_AVERAGED, bytes, size);
}

static bool explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    gridtune_shapley *shapley) {
    const rpart_model *loaded = model;
    return forest_explain(call, &loaded->forest, FOREST_AVERAGED, rows, shapley);
}

static bool importance(gridtune_call *call, const void *model, double *of_columns) {
    const rpart_model *grown = model;
    forest_pruning pruning = rpart_pruning(grown, &grown->settings);
    return forest_importance(call, &grown->forest, &pruning, of_columns);
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    rpart_settings settings = settings_of(call);
    double n = (double)n_rows, p = (double)call->layout->n_columns;
    double depth = fmin(settings.max_depth, log2(n / (double)settings.min_bucket + 2));
    double n_stored = tree_n_stored(call->layout, n_rows, n_entries);
    return (gridtune_demand){.bytes = 16 * n_stored + 250 * n + 1000 * p, .cost = n_stored * depth};
}

static const gridtune_citation citations[] = {
    {.role = "method",
     .authors = "Leo Breiman and Jerome H. Friedman and Richard A. Olshen and Charles J. Stone",
     .title = "Classification and Regression Trees",
     .publisher = "Wadsworth",
     .year = "1984"},
    {.role = "parameters and defaults",
     .authors = "Terry Therneau and Beth Atkinson",
     .title = "rpart: Recursive Partitioning and Regression Trees",
     .year = "2022",
     .url = "https://CRAN.R-project.org/package=rpart"},
    {0},
};

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "rpart",
    .version = "2",
    .title = "One classification or regression tree, pruned by cost and complexity",
    .about = "Choose it for a model that can be read: the summary prints the tree. It takes "
             "factors and missing values as they are. This is an independent implementation of the "
             "method, with the parameters and defaults of R's rpart and none of its code.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_MISSING | GRIDTUNE_FACTORS | GRIDTUNE_SPARSE | GRIDTUNE_ANY_ISA,
    .parameters = parameters,
    .fit = fit,
    .predict = predict,
    .explain = explain,
    .save = save,
    .load = load,
    .describe = rpart_describe,
    .importance = importance,
    .estimate = estimate,
};
