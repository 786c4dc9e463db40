/* knn: exact k nearest neighbours, with the rules of caret's knn3 and knnreg. */
#include "common/payload.h"
#include "knn/neighbours.h"
#include "knn/suggest.h"

#include <math.h>

#define FORMAT 1

static const gridtune_parameter parameters[] = {
    [KNN_K] = {.name = "k",
               .help = "how many neighbours vote; any that tie with the last vote too",
               .type = GRIDTUNE_INTEGER,
               .range = "1..inf",
               .initial = "5",
               .grid = "1:15:2,19,25,33,45",
               .aliases = "n_neighbors,neighbors",
               .simpler = GRIDTUNE_HIGHER,
               .sharing = GRIDTUNE_HIGHEST},
    [KNN_WEIGHTS] = {.name = "weights",
                     .help = "whether all neighbours count alike, or by the inverse of distance",
                     .type = GRIDTUNE_CHOICE,
                     .range = "uniform,distance",
                     .initial = "uniform",
                     .grid = "uniform,distance"},
    {0},
};

static const gridtune_citation citations[] = {
    {.role = "method",
     .authors = "Thomas M. Cover and Peter E. Hart",
     .title = "Nearest neighbor pattern classification",
     .journal = "IEEE Transactions on Information Theory",
     .year = "1967",
     .volume = "13",
     .pages = "21--27",
     .doi = "10.1109/TIT.1967.1053964"},
    {.role = "parameters and ties (knn is an independent implementation)",
     .authors = "Max Kuhn",
     .title = "caret: Classification and Regression Training",
     .year = "2022",
     .url = "https://CRAN.R-project.org/package=caret"},
    {0},
};

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **fitted) {
    if (rows->n_rows == 0 || rows->n_rows >= UINT32_MAX)
        return call->fail(call, "knn takes 1 to %u training rows, not %zu", UINT32_MAX - 1,
                          rows->n_rows);
    if (call->values[KNN_K].number > (double)rows->n_rows)
        call->warn(call, "k=%.0f is more than the %zu training rows, so all of them vote",
                   call->values[KNN_K].number, rows->n_rows);
    knn_model *model = *fitted = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *model);
    if (!model)
        return false;
    *model =
        (knn_model){.training = kernel_training_rows(call, rows), .caches_neighbours = !call->kept};
    model->k = knn_k(call, &model->training);
    return true;
}

static bool save(gridtune_call *call, const void *model) {
    const kernel_rows *training = &((const knn_model *)model)->training;
    payload_count(call, FORMAT);
    kernel_rows_save(call, training, NULL, training->rows.n_rows);
    payload_array(call, training->rows.y, training->rows.n_rows, sizeof(double));
    return true;
}

static bool valid_responses(const gridtune_rows *rows, size_t n_classes) {
    for (size_t i = 0; i < rows->n_rows; i++) {
        double y = rows->y[i];
        if (!isfinite(y) || (n_classes > 0 && (y < 0 || y >= (double)n_classes || y != floor(y))))
            return false;
    }
    return rows->n_rows > 0;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **loaded) {
    gt_reader reader = {.next = bytes, .left = size};
    knn_model *model = *loaded = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *model);
    if (!model)
        return false;
    gridtune_rows *rows = &model->training.rows;
    if (gt_read_count(&reader) != FORMAT ||
        !kernel_rows_load(&reader, call->layout->n_columns, &model->training))
        return payload_damaged(call);
    rows->y = gt_read_array(&reader, rows->n_rows, sizeof *rows->y);
    if (!rows->y || reader.left > 0 || !valid_responses(rows, call->layout->n_classes))
        return payload_damaged(call);
    model->k = knn_k(call, &model->training);
    return knn_pack(call, GRIDTUNE_MODEL, model);
}

static bool describe(gridtune_call *call, const void *fitted) {
    const knn_model *model = fitted;
    const gridtune_rows *rows = &model->training.rows;
    call->print(call, "Neighbours: %zu, with %s weights\n", knn_k(call, &model->training),
                call->values[KNN_WEIGHTS].word);
    call->print(call, "Stored rows: %zu\n", rows->n_rows);
    size_t *counts = call->allocate(call, GRIDTUNE_CALL, call->layout->n_classes, sizeof *counts);
    if (!counts)
        return false;
    for (size_t i = 0; call->layout->n_classes > 0 && i < rows->n_rows; i++)
        counts[(size_t)rows->y[i]]++;
    for (size_t c = 0; c < call->layout->n_classes; c++)
        call->print(call, "  %s: %zu\n", call->layout->class_names[c], counts[c]);
    return true;
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    (void)call;
    double lists = (BATCH_QUERIES * sizeof(uint64_t) + sizeof(neighbour)) * (double)n_rows;
    return (gridtune_demand){.bytes = lists + 16 * (double)n_entries,
                             .cost = (double)n_rows * (double)n_entries};
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "knn",
    .version = "2",
    .title = "Exact k nearest neighbours",
    .about = "Predicts from the training rows that are nearest by Euclidean distance. Choose it "
             "for few, equally relevant columns, or as a quick baseline: one search serves every "
             "k. It is an independent implementation of caret's knn, and scales by default.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_MARGINS |
             GRIDTUNE_FREE_PROBABILITIES | GRIDTUNE_SPARSE | GRIDTUNE_SCALE,
    .parameters = parameters,
    .fit = fit,
    .predict = knn_predict,
    .save = save,
    .load = load,
    .describe = describe,
    .estimate = estimate,
    .suggest = knn_suggest,
};
