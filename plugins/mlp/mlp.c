/* A small neural network for tables: a multilayer perceptron behind learned embeddings. */
#include "common/inner_split.h"
#include "common/memory_limit.h"
#include "common/row.h"
#include "mlp/suggest.h"
#include "mlp/train.h"

#include <math.h>

#define N_INNER_FOLDS 8

/* Of the memory that grows with the network: its checkpoints, optimiser and tiles. */
static double network_bytes(const mlp_settings *settings, double n_weights, double n_inputs) {
    double n_parts = settings->n_networks > 1 ? 1 : MLP_MAX_PARTS, n_copies = 4 + n_parts;
    for (size_t epoch = 1; epoch <= settings->n_epochs; epoch = mlp_next_checkpoint(epoch))
        n_copies++;
    double n_units = 3 * n_inputs + 2 * (double)((settings->n_hidden_layers + 1) * settings->width);
    return (double)settings->n_networks * sizeof(float) *
           (n_copies * n_weights + n_parts * MLP_TILE * n_units);
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    (void)n_entries; /* sparse rows arrive dense */
    const gridtune_layout *layout = call->layout;
    mlp_settings settings = mlp_settings_of(call, n_rows);
    double n_inputs = 0, n_positions = 0;
    for (size_t j = 0; j < layout->n_columns; j++) {
        bool is_factor = mlp_is_factor(layout->n_levels, j);
        n_inputs += is_factor         ? 2 * MLP_MAX_EMBEDDING
                    : settings.n_bins ? (double)settings.embedding
                                      : 1;
        n_positions += is_factor ? 2.0 * layout->n_levels[j] + 6 : (double)settings.n_bins + 4;
    }
    double width = (double)round_up(settings.width, MLP_PAD);
    double n_in_layers = width * (n_inputs + (double)(settings.n_hidden_layers - 1) * (width + 4) +
                                  (double)round_up(layout->n_classes + 1, MLP_PAD) + 4);
    double n_weights = n_in_layers + MLP_MAX_EMBEDDING * n_positions;
    double per_row = (double)(layout->n_columns * sizeof(mlp_entry) + 8 + 4 * settings.n_networks);
    return (gridtune_demand){
        .bytes = network_bytes(&settings, n_weights, n_inputs) + (double)n_rows * per_row,
        .cost = (double)(settings.n_networks * settings.n_epochs) * (double)n_rows *
                (n_in_layers + 8 * n_weights / (double)settings.batch_size),
    };
}

static double total_weight(const gridtune_rows *rows) {
    double total = 0;
    for (size_t i = 0; i < rows->n_rows; i++)
        total += row_weight(rows, i);
    return total;
}

static mlp_response response_of(const gridtune_rows *rows) {
    mlp_response response = {.least = INFINITY, .greatest = -INFINITY};
    double total = total_weight(rows), variance = 0;
    for (size_t i = 0; i < rows->n_rows; i++) {
        response.center += row_weight(rows, i) / total * rows->y[i];
        response.least = fmin(response.least, rows->y[i]);
        response.greatest = fmax(response.greatest, rows->y[i]);
    }
    double unit = response.greatest / 2 - response.least / 2; /* so that no square overflows */
    for (size_t i = 0; unit > 0 && i < rows->n_rows; i++) {
        double distance = (rows->y[i] - response.center) / unit;
        variance += row_weight(rows, i) / total * distance * distance;
    }
    response.spread = variance > 0 ? unit * sqrt(variance) : 1;
    return response;
}

static bool learn_response(gridtune_call *call, const gridtune_rows *rows, mlp_model *model) {
    size_t n_classes = call->layout->n_classes;
    model->response = n_classes ? (mlp_response){.spread = 1} : response_of(rows);
    if (!n_classes)
        return true;
    double *shares = call->allocate(call, GRIDTUNE_MODEL, n_classes, sizeof *shares);
    if (!shares)
        return false;
    double total = total_weight(rows);
    for (size_t i = 0; i < rows->n_rows; i++)
        shares[(size_t)rows->y[i]] += row_weight(rows, i) / total;
    model->class_shares = shares;
    return true;
}

static bool fit_networks(gridtune_call *call, const gridtune_rows *rows,
                         const mlp_settings *settings, mlp_stopping stopping, mlp_model *model) {
    model->n_networks = settings->n_networks;
    if (!learn_response(call, rows, model))
        return false;
    if (!mlp_encoding_learn(call, rows, settings->n_bins, &model->encoding))
        return false;
    if (!mlp_shape_plan(call, &model->encoding, settings, &model->shape))
        return false;
    return mlp_train(call, rows, settings, stopping, model);
}

/* One network finds the best epochs. Only those outlast its call. */
static bool fit_guide(gridtune_call *inner, const gridtune_inner_rows *rows, void *guide) {
    mlp_settings settings = mlp_settings_of(inner, rows->both.n_rows);
    settings.n_networks = 1;
    gridtune_folds folds;
    if (!inner_split_folds(inner, rows, &folds))
        return false;
    return fit_networks(inner, &rows->both, &settings, (mlp_stopping){.folds = &folds}, guide);
}

static bool plan_stopping(gridtune_call *call, mlp_stopping *stopping) {
    if (!gridtune_has_inner_splits(call)) {
        stopping->folds = call->inner_folds(call, GRIDTUNE_CALL, N_INNER_FOLDS);
        return stopping->folds != NULL;
    }
    mlp_model *guide = call->allocate(call, GRIDTUNE_CALL, 1, sizeof *guide);
    if (!guide || !call->inner_split(call, 0, fit_guide, guide))
        return false;
    stopping->guide = guide->n_checkpoints > 0 ? guide : NULL;
    return true;
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    mlp_settings settings = mlp_settings_of(call, rows->n_rows);
    if (!check_memory_limit(call, estimate(call, rows->n_rows, 0).bytes, "the networks",
                            "lower width, networks or epochs"))
        return false;
    mlp_stopping stopping = {0};
    if (settings.patience && !plan_stopping(call, &stopping))
        return false;
    *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof(mlp_model));
    if (!*model)
        return false;
    return fit_networks(call, rows, &settings, stopping, *model);
}

static bool describe(gridtune_call *call, const void *model) {
    const mlp_model *fitted = model;
    const mlp_shape *shape = &fitted->shape;
    size_t epoch = fitted->checkpoints[fitted->n_checkpoints - 1].epoch;
    call->print(call, "Multilayer perceptron\n");
    call->print(call, "Networks:         %zu\n", fitted->n_networks);
    call->print(call, "Units:            %zu", shape->embeddings.n_inputs);
    for (size_t i = 0; i < shape->n_layers; i++)
        call->print(call, ", %zu", shape->layers[i].n_outputs);
    call->print(call, "\nEpochs:           %zu\n", epoch);
    if (mlp_settings_of(call, 0).patience)
        call->print(call, "Early stopping:   epoch %zu was the best of %zu tried%s\n", epoch,
                    fitted->n_epochs_run,
                    epoch == fitted->n_epochs_run ? "; raise epochs to try more" : "");
    return true;
}

static const gridtune_citation citations[] = {
    {.role = "scaling and training",
     .authors = "David Holzmüller and Léo Grinsztajn and Ingo Steinwart",
     .title = "Better by default: strong pre-tuned MLPs and boosted trees on tabular data",
     .journal = "Advances in Neural Information Processing Systems",
     .year = "2024",
     .volume = "37"},
    {.role = "embeddings",
     .authors = "Yury Gorishniy and Ivan Rubachev and Artem Babenko",
     .title = "On embeddings for numerical features in tabular deep learning",
     .journal = "Advances in Neural Information Processing Systems",
     .year = "2022",
     .volume = "35"},
    {0},
};

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "mlp",
    .version = "2",
    .title = "A small neural network for tables",
    .about = "A multilayer perceptron that learns an embedding of each column, and stops early. "
             "Choose it for smooth effects or many classes, and beside trees in an ensemble, since "
             "it makes different errors. It takes factors and missing values as they are, and does "
             "its own scaling.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_MISSING | GRIDTUNE_FACTORS,
    .parameters = mlp_parameters,
    .fit = fit,
    .predict = mlp_predict,
    .save = mlp_save,
    .load = mlp_load,
    .describe = describe,
    .estimate = estimate,
    .suggest = mlp_suggest,
};
