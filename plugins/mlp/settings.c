#include "mlp/settings.h"

enum {
    EPOCHS,
    WIDTH,
    LAYERS,
    NETWORKS,
    LEARNING_RATE,
    WEIGHT_DECAY,
    DROPOUT,
    BATCH_SIZE,
    ACTIVATION,
    BINS,
    EMBEDDING,
    EARLY_STOPPING
};

const gridtune_parameter mlp_parameters[] = {
    {.name = "epochs",
     .help = "the most passes over the rows, rounded down to 1:10, 12:20:2, 25:50:5, 60:100:10, "
             "120:200:20 and so on",
     .type = GRIDTUNE_INTEGER,
     .range = "1..100000",
     .initial = "100",
     .aliases = "max_iter",
     .simpler = GRIDTUNE_LOWER,
     .sharing = GRIDTUNE_HIGHEST},
    {.name = "width",
     .help = "units in each hidden layer",
     .type = GRIDTUNE_INTEGER,
     .range = "1..4096",
     .initial = "64",
     .aliases = "hidden_units",
     .refused_names = "hidden_layer_sizes",
     .hint = "every hidden layer has this many units, and layers says how many there are",
     .simpler = GRIDTUNE_LOWER},
    {.name = "layers",
     .help = "hidden layers",
     .type = GRIDTUNE_INTEGER,
     .range = "1..8",
     .initial = "2",
     .simpler = GRIDTUNE_LOWER},
    {.name = "networks",
     .help = "how many networks are trained, from different random starts, and averaged",
     .type = GRIDTUNE_INTEGER,
     .range = "1..100",
     .initial = "2",
     .simpler = GRIDTUNE_LOWER},
    {.name = "learning.rate",
     .help = "the size of AdamW's steps, after the warm-up",
     .range = "(0..1]",
     .initial = "0.005",
     .aliases = "learning_rate,learning_rate_init,learn_rate",
     .simpler = GRIDTUNE_LOWER},
    {.name = "weight.decay",
     .help = "each step shrinks the weights by this times the learning rate",
     .range = "0..100",
     .initial = "0.1",
     .aliases = "weight_decay",
     .simpler = GRIDTUNE_HIGHER},
    {.name = "dropout",
     .help = "the share of the hidden units that each training row goes without",
     .range = "0..0.9",
     .initial = "0.1",
     .grid = "0,0.2",
     .simpler = GRIDTUNE_HIGHER},
    {.name = "batch.size",
     .help = "rows in each step; auto is 32 to 256, by the number of rows",
     .type = GRIDTUNE_INTEGER,
     .range = "1..1000000",
     .initial = "auto",
     .aliases = "batch_size",
     .words = "auto"},
    {.name = "activation",
     .help = "the hidden units' function",
     .type = GRIDTUNE_CHOICE,
     .range = "silu|swish,relu",
     .initial = "silu"},
    {.name = "bins",
     .help =
         "pieces of the curves that are learned for each numeric column; 0 learns a scale alone",
     .type = GRIDTUNE_INTEGER,
     .range = "0..255",
     .initial = "16",
     .simpler = GRIDTUNE_LOWER},
    {.name = "embedding",
     .help = "curves for each numeric column; auto is fewer with more columns",
     .type = GRIDTUNE_INTEGER,
     .range = "1..4",
     .initial = "auto",
     .words = "auto",
     .simpler = GRIDTUNE_LOWER},
    {.name = "early.stopping",
     .help = "stop after at least this many epochs with no gain on inner held-out rows; 0 never "
             "does, and trains on all rows",
     .type = GRIDTUNE_INTEGER,
     .range = "0..100000",
     .initial = "10",
     .aliases = "n_iter_no_change,patience"},
    {0},
};

size_t mlp_automatic_batch_size(size_t n_rows) {
    return n_rows < 300 ? 32 : n_rows < 8000 ? 64 : n_rows < 40000 ? 128 : 256;
}

size_t mlp_automatic_embedding(size_t n_columns) {
    return n_columns <= 32 ? 4 : n_columns <= 128 ? 2 : 1;
}

static size_t count_or(gridtune_value value, size_t automatic) {
    return value.word ? automatic : (size_t)value.number;
}

mlp_settings mlp_settings_of(const gridtune_call *call, size_t n_rows) {
    const gridtune_value *values = call->values;
    return (mlp_settings){
        .n_epochs = (size_t)values[EPOCHS].number,
        .width = (size_t)values[WIDTH].number,
        .n_hidden_layers = (size_t)values[LAYERS].number,
        .n_networks = (size_t)values[NETWORKS].number,
        .batch_size = count_or(values[BATCH_SIZE], mlp_automatic_batch_size(n_rows)),
        .n_bins = (size_t)values[BINS].number,
        .embedding = count_or(values[EMBEDDING], mlp_automatic_embedding(call->layout->n_columns)),
        .patience = (size_t)values[EARLY_STOPPING].number,
        .learning_rate = values[LEARNING_RATE].number,
        .weight_decay = values[WEIGHT_DECAY].number,
        .dropout = values[DROPOUT].number,
        .activation = (mlp_activation)values[ACTIVATION].number,
    };
}
