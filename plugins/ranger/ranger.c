/* Breiman's random forest, with the parameters of R's ranger. */
#include "common/tree/bins.h"
#include "ranger/grow.h"
#include "ranger/suggest.h"
#include "ranger/summary.h"

#include <math.h>

enum {
    NUM_TREES,
    MTRY,
    MIN_NODE_SIZE,
    MAX_DEPTH,
    MIN_BUCKET,
    REPLACE,
    SAMPLE_FRACTION,
    RANDOM_THRESHOLDS
};

static const gridtune_parameter parameters[] = {
    {.name = "num.trees",
     .help = "trees in the forest",
     .type = GRIDTUNE_INTEGER,
     .range = "1..10000000",
     .initial = "500",
     .aliases = "ntree,n_estimators",
     .simpler = GRIDTUNE_LOWER,
     .sharing = GRIDTUNE_HIGHEST},
    {.name = "mtry",
     .help = "predictors drawn for each split",
     .type = GRIDTUNE_INTEGER,
     .range = "1..p",
     .initial = "sqrt(p)",
     .grid = "0.5*sqrt(p),sqrt(p),2*sqrt(p)",
     .aliases = "max_features",
     .hint = "give a number of predictors, or write mtry=p for all of them, mtry=0.5*p for a "
             "share, or mtry=sqrt(p)",
     .simpler = GRIDTUNE_LOWER,
     .regression = {.grid = "sqrt(p),p/3,p/1.5"}},
    {.name = "min.node.size",
     .help = "nodes with this many sampled rows or fewer are not split",
     .type = GRIDTUNE_INTEGER,
     .range = "1..1000000000",
     .initial = "1",
     .grid = "1,5,10,20",
     .aliases = "nodesize",
     .refused_names = "min_samples_split",
     .hint = "give a number of rows, one less than scikit-learn's min_samples_split",
     .simpler = GRIDTUNE_HIGHER,
     .sharing = GRIDTUNE_LOWEST,
     .regression = {.initial = "5", .grid = "3,5,10,20"}},
    {.name = "max.depth",
     .help = "the most splits on the way to a leaf; 0 for no limit",
     .type = GRIDTUNE_INTEGER,
     .range = "0..1000000000",
     .initial = "0",
     .aliases = "max_depth",
     .hint = "write max.depth=0 for no limit",
     .simpler = GRIDTUNE_LOWER,
     .sharing = GRIDTUNE_HIGHEST,
     .unlimited = "0"},
    {.name = "min.bucket",
     .help = "the fewest sampled rows in a leaf",
     .type = GRIDTUNE_INTEGER,
     .range = "1..1000000000",
     .initial = "1",
     .aliases = "min_samples_leaf",
     .hint = "give a number of rows, not a share of them",
     .simpler = GRIDTUNE_HIGHER},
    {.name = "replace",
     .help = "whether a tree may draw a row more than once",
     .type = GRIDTUNE_BOOLEAN,
     .refused_names = "bootstrap",
     .hint = "scikit-learn's bootstrap=False is replace=false sample.fraction=1",
     .initial = "true"},
    {.name = "sample.fraction",
     .help = "each tree's draws, as a share of the rows; auto is 1 with replacement, else 0.632",
     .range = "(0..1]",
     .refused_names = "max_samples,sampsize",
     .hint = "give a share of the rows, not a number of them",
     .initial = "auto",
     .words = "auto"},
    {.name = "random.thresholds",
     .help = "try one random threshold of each predictor drawn, as extremely randomised trees do",
     .type = GRIDTUNE_BOOLEAN,
     .refused_names = "splitrule",
     .hint = "R's splitrule=extratrees is random.thresholds=true",
     .initial = "false"},
    {0},
};

static ranger_settings settings_of(const gridtune_call *call, size_t n_rows) {
    const gridtune_value *values = call->values;
    bool replace = values[REPLACE].number != 0;
    double usual_fraction = replace ? 1 : 0.632;
    double fraction =
        values[SAMPLE_FRACTION].word ? usual_fraction : values[SAMPLE_FRACTION].number;
    return (ranger_settings){
        .n_trees = (size_t)values[NUM_TREES].number,
        .mtry = smaller((size_t)values[MTRY].number, call->layout->n_columns),
        .min_node_size = (uint32_t)values[MIN_NODE_SIZE].number,
        .max_depth = values[MAX_DEPTH].number > 0 ? (uint32_t)values[MAX_DEPTH].number : UINT32_MAX,
        .min_bucket = (uint32_t)values[MIN_BUCKET].number,
        .random_thresholds = values[RANDOM_THRESHOLDS].number != 0,
        .sampling = {.seed = call->seed,
                     .n_rows = n_rows,
                     .n_draws = larger((size_t)(fraction * (double)n_rows), 1),
                     .replace = replace},
    };
}

/* The leaves of a tree when the response is pure noise, which gives the largest trees. The
 * constants are measured. */
static double max_leaves(const ranger_settings *settings, double n_classes) {
    double leaf_size = 1.2 + 0.36 * fmax(settings->min_node_size, 2.0 * settings->min_bucket - 1);
    if (n_classes > 1)
        leaf_size = fmax(leaf_size, 1.6 / (1 - 1 / n_classes));
    return fmin((double)settings->sampling.n_draws / leaf_size + 1, exp2(settings->max_depth));
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    ranger_settings settings = settings_of(call, n_rows);
    double n_draws = (double)settings.sampling.n_draws, n_trees = (double)settings.n_trees;
    double n_classes = (double)call->layout->n_classes, n_leaves = max_leaves(&settings, n_classes);
    double n_words = n_classes > 2 ? fmin(n_draws * log2(n_classes), 2 * n_leaves * n_classes) : 0;
    double each = sizeof(decision_tree) +
                  2 * n_leaves * (sizeof(tree_node) + sizeof(tree_node_stats)) +
                  n_words * sizeof(tree_word) + n_leaves * tree_set_bytes(call->layout);
    return (gridtune_demand){
        .bytes = tree_bin_bytes(call->layout, n_rows, n_entries) +
                 (double)ranger_grower_bytes(n_rows) + n_trees * (each + (double)n_rows),
        .cost = n_trees * n_draws * log2(n_leaves + 1) * (double)(settings.mtry + 4),
    };
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    ranger_model *grown = *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *grown);
    if (!grown)
        return false;
    grown->rows = *rows;
    grown->settings = settings_of(call, rows->n_rows);
    grown->settings.sampling.weights = rows->weights;
    grown->forest.estimated_bytes = estimate(call, rows->n_rows, 0).bytes;
    return ranger_grow(call, grown);
}

static void mark_small_or_deep(const forest_pruning *pruning, const decision_tree *tree,
                               bool *pruned) {
    uint32_t min_node_size = (uint32_t)pruning->limits[0], max_depth = (uint32_t)pruning->limits[1];
    const tree_node_stats *stats = tree->stats;
    for (size_t node = 0, n_nodes = tree->n_nodes; node < n_nodes; node++)
        pruned[node] = (stats[node].size <= min_node_size) | (stats[node].depth >= max_depth);
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    const ranger_model *grown = model;
    ranger_settings wanted = settings_of(call, 0);
    forest_pruning pruning = {mark_small_or_deep, model, {wanted.min_node_size, wanted.max_depth}};
    bool needs_pruning =
        grown->rows.n_rows && (wanted.min_node_size > grown->settings.min_node_size ||
                               wanted.max_depth < grown->settings.max_depth);
    return forest_average(call, &grown->forest, rows,
                          smaller(wanted.n_trees, grown->forest.n_trees),
                          needs_pruning ? &pruning : NULL, output);
}

static bool save(gridtune_call *call, const void *model) {
    return forest_save(call, &((const ranger_model *)model)->forest, NULL);
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    ranger_model *loaded = *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *loaded);
    if (!loaded)
        return false;
    return forest_load(call, &loaded->forest, FOREST_AVERAGED, bytes, size);
}

static bool explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    gridtune_shapley *shapley) {
    const ranger_model *loaded = model;
    return forest_explain(call, &loaded->forest, FOREST_AVERAGED, rows, shapley);
}

static bool importance(gridtune_call *call, const void *model, double *of_columns) {
    return forest_importance(call, &((const ranger_model *)model)->forest, NULL, of_columns);
}

static const gridtune_citation citations[] = {
    {.role = "method",
     .authors = "Leo Breiman",
     .title = "Random forests",
     .journal = "Machine Learning",
     .year = "2001",
     .volume = "45",
     .pages = "5--32",
     .doi = "10.1023/A:1010933404324"},
    {.role = "parameters and defaults",
     .authors = "Marvin N. Wright and Andreas Ziegler",
     .title = "ranger: A Fast Implementation of Random Forests for High Dimensional Data in C++ "
              "and R",
     .journal = "Journal of Statistical Software",
     .year = "2017",
     .volume = "77",
     .pages = "1--17",
     .doi = "10.18637/jss.v077.i01"},
    {0},
};

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "ranger",
    .version = "2",
    .title = "Random forest",
    .about = "A good first model for most tables, which needs little tuning. It takes factors and "
             "missing values as they are. For classes it is always a probability forest, which "
             "averages its leaves' class shares. This is an independent implementation of the "
             "method, with the parameters and defaults of R's ranger and none of its code.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_MISSING | GRIDTUNE_FACTORS | GRIDTUNE_SPARSE,
    .parameters = parameters,
    .fit = fit,
    .predict = predict,
    .explain = explain,
    .save = save,
    .load = load,
    .describe = ranger_describe,
    .importance = importance,
    .estimate = estimate,
    .suggest = ranger_suggest,
};
