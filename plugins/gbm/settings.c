#include "gbm/settings.h"

#include "common/early_stopping.h"
#include "common/monotone.h"
#include "common/work.h"

enum {
    N_TREES,
    INTERACTION_DEPTH,
    SHRINKAGE,
    N_MINOBSINNODE,
    BAG_FRACTION,
    DISTRIBUTION,
    QUANTILE,
    HUBER_DELTA,
    TWEEDIE_POWER,
    SECOND_ORDER,
    L2_PENALTY,
    COLUMN_FRACTION,
    RANDOM_THRESHOLDS,
    LEVEL_SMOOTHING,
    MONOTONE,
    EARLY_STOPPING
};

const gridtune_parameter gbm_parameters[] = {
    {.name = "n.trees",
     .help = "rounds of boosting; with three or more classes, each round has a tree for each",
     .type = GRIDTUNE_INTEGER,
     .range = "1..10000000",
     .initial = "100",
     .grid = "50:1000:50",
     .aliases = "n_estimators",
     .simpler = GRIDTUNE_LOWER,
     .sharing = GRIDTUNE_HIGHEST},
    {.name = "interaction.depth",
     .help = "splits in each tree",
     .type = GRIDTUNE_INTEGER,
     .range = "1..1023",
     .initial = "1",
     .grid = "1,4,16",
     .refused_names = "max_depth,max_leaf_nodes",
     .hint =
         "it counts splits, so it is max_leaf_nodes - 1, and a full tree of depth d has 2^d - 1",
     .simpler = GRIDTUNE_LOWER},
    {.name = "shrinkage",
     .help = "the share of each tree's step that is taken",
     .range = "(0..1]",
     .initial = "0.1",
     .grid = "0.02,0.1",
     .aliases = "learning_rate",
     .simpler = GRIDTUNE_LOWER},
    {.name = "n.minobsinnode",
     .help = "the fewest sampled rows in a leaf; auto is a fiftieth of the sample, from 1 to 10",
     .type = GRIDTUNE_INTEGER,
     .range = "1..1000000000",
     .initial = "10",
     .grid = "auto",
     .aliases = "min_samples_leaf",
     .words = "auto",
     .hint = "give a number of rows, not a share of them",
     .simpler = GRIDTUNE_HIGHER,
     .sharing = GRIDTUNE_KEY},
    {.name = "bag.fraction",
     .help = "the share of the rows that each round samples, without replacement",
     .range = "(0..1]",
     .initial = "0.5",
     .aliases = "subsample"},
    {.name = "distribution",
     .help = "the loss; auto is bernoulli or multinomial",
     .type = GRIDTUNE_CHOICE,
     .range = "gaussian,laplace,huber,quantile,poisson,gamma,tweedie,bernoulli,multinomial,auto",
     .initial = "auto",
     .classification = {.range = "bernoulli,multinomial,auto"},
     .regression = {.range = "gaussian,laplace,huber,quantile,poisson,gamma,tweedie",
                    .initial = "gaussian"}},
    {.name = "quantile",
     .help = "the quantile to predict",
     .range = "(0..1)",
     .initial = "0.5",
     .active = "distribution=quantile"},
    {.name = "huber.delta",
     .help = "the error at which the loss turns linear, in the response's units",
     .range = "(0..inf)",
     .initial = "1",
     .active = "distribution=huber"},
    {.name = "tweedie.power",
     .help = "from 1, a Poisson variance, toward 2, a gamma one",
     .range = "[1..2)",
     .initial = "1.5",
     .active = "distribution=tweedie"},
    {.name = "second.order",
     .help = "weigh each row by its hessian when choosing splits, as XGBoost does",
     .type = GRIDTUNE_BOOLEAN,
     .initial = "false",
     .grid = "true"},
    {.name = "l2.penalty",
     .help = "shrinks small leaves, by adding this to the sum of their hessians",
     .range = "0..1e12",
     .initial = "0",
     .grid = "1",
     .aliases = "l2_regularization,reg_lambda",
     .simpler = GRIDTUNE_HIGHER},
    {.name = "column.fraction",
     .help = "the share of the columns that each tree may split on",
     .range = "(0..1]",
     .initial = "1",
     .aliases = "colsample_bytree"},
    {.name = "random.thresholds",
     .help = "try one random threshold of each column at a node, and not all",
     .type = GRIDTUNE_BOOLEAN,
     .initial = "false",
     .grid = "false,true"},
    {.name = "level.smoothing",
     .help = "rows at the node's mean that each level of a factor gains before levels are ordered",
     .range = "0..1e9",
     .initial = "0",
     .grid = "10",
     .simpler = GRIDTUNE_HIGHER},
    {MONOTONE_PARAMETER},
    {.name = "early.stopping",
     EARLY_STOPPING_PARAMETER,
     .aliases = "n_iter_no_change,early_stopping_rounds"},
    {0},
};

static gbm_loss loss_of(const gridtune_call *call) {
    size_t n_classes = call->layout->n_classes;
    if (n_classes)
        return n_classes > 2 ? GBM_MULTINOMIAL : GBM_BERNOULLI;
    gbm_loss chosen = (gbm_loss)call->values[DISTRIBUTION].number;
    return chosen < GBM_BERNOULLI ? chosen : GBM_GAUSSIAN;
}

gbm_settings gbm_settings_of(const gridtune_call *call, size_t n_rows) {
    const gridtune_value *values = call->values;
    gbm_loss loss = loss_of(call);
    size_t n_bag = (size_t)(values[BAG_FRACTION].number * (double)n_rows);
    size_t min_rows = values[N_MINOBSINNODE].word ? larger(smaller(n_bag / 50, 10), 1)
                                                  : (size_t)values[N_MINOBSINNODE].number;
    size_t max_leaves = larger(n_bag / min_rows, 2);
    return (gbm_settings){
        .loss = loss,
        .distribution = values[DISTRIBUTION].word,
        .quantile = loss == GBM_QUANTILE ? values[QUANTILE].number : 0.5,
        .huber_delta = values[HUBER_DELTA].number,
        .power = loss == GBM_POISSON ? 1
                 : loss == GBM_GAMMA ? 2
                                     : values[TWEEDIE_POWER].number,
        .n_rounds = (size_t)values[N_TREES].number,
        .patience = (size_t)values[EARLY_STOPPING].number,
        .max_splits = smaller((size_t)values[INTERACTION_DEPTH].number, max_leaves - 1),
        .min_rows = min_rows,
        .min_feature_rows = values[N_MINOBSINNODE].word ? 1 : min_rows,
        .n_bag = n_bag,
        .shrinkage = values[SHRINKAGE].number,
        .l2 = values[L2_PENALTY].number,
        .column_fraction = values[COLUMN_FRACTION].number,
        .level_smoothing = values[LEVEL_SMOOTHING].number,
        .second_order = values[SECOND_ORDER].number != 0 && !gbm_has_identity_link(loss),
        .random_thresholds = values[RANDOM_THRESHOLDS].number != 0,
        .monotone = values[MONOTONE].word,
    };
}
