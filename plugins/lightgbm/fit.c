/* Fits a model: builds LightGBM's data set once for a group of candidates, boosts on it, and reads
 * the trees back in the user's units. */
#include "common/booster/first_run.h"
#include "common/booster/missing.h"
#include "common/work.h"
#include "lightgbm/library.h"
#include "lightgbm/lightgbm.h"
#include "lightgbm/model_text.h"
#include "lightgbm/read_forest.h"
#include "lightgbm/settings.h"
#include "lightgbm/thread_throttle.h"

#include <stdio.h>
#include <string.h>

/* Upper bounds on the parts of the model's text, in bytes. */
#define HEADER_TEXT 16384
#define COLUMN_TEXT 128
#define TREE_TEXT 320
#define LEAF_TEXT 200

/* What the fits of a group share. */
typedef struct training_data {
    void *dataset;
    booster_magnitudes magnitudes;
    booster_column *columns; /* NULL for sparse rows, which have no missing values */
} training_data;

static unsigned count_running_threads(gridtune_call *call, const gridtune_rows *rows) {
    return (unsigned)smaller(call->cores(call), lightgbm_count_threads(call, rows));
}

/* Checks the status of a call into the library. Its message is reported without the source path. */
static bool succeeds(gridtune_call *call, int status) {
    if (status == 0)
        return true;
    const char *message = lightgbm_open()->GetLastError();
    const char *path = strstr(message, " at /");
    size_t length = path ? (size_t)(path - message) : strcspn(message, "\n");
    call->fail(call, "LightGBM: %.*s", (int)length, message);
    return false;
}

static void free_dataset(void *dataset) {
    lightgbm_open()->DatasetFree(dataset);
}

static void free_booster(void *booster) {
    lightgbm_open()->BoosterFree(booster);
}

static bool set_field(gridtune_call *call, void *dataset, const char *field, const float *numbers,
                      size_t count) {
    return succeeds(call, lightgbm_open()->DatasetSetField(dataset, field, numbers, (int)count,
                                                           LIGHTGBM_FLOAT32));
}

/* The labels' units depend on the objective, so each fit sets its own. */
static bool set_targets(gridtune_call *call, const gridtune_rows *rows, void *dataset,
                        const booster_scaling *scaling) {
    booster_targets targets;
    if (!booster_scale_targets(call, rows, scaling, &targets))
        return false;
    if (!set_field(call, dataset, "label", targets.labels, rows->n_rows))
        return false;
    if (!targets.weights)
        return true;
    return set_field(call, dataset, "weight", targets.weights, rows->n_rows);
}

static int create_dataset(const gridtune_rows *rows, size_t n_columns, const char *text,
                          void *reference, void **dataset) {
    _Static_assert(sizeof *rows->starts == sizeof(int64_t), "the starts are passed as they are");
    const lightgbm_library *library = lightgbm_open();
    if (rows->x)
        return library->DatasetCreateFromMat(rows->x, LIGHTGBM_FLOAT64, (int32_t)rows->n_rows,
                                             (int32_t)n_columns, LIGHTGBM_ROW_MAJOR, text,
                                             reference, dataset);
    return library->DatasetCreateFromCSR(rows->starts, LIGHTGBM_INT64, rows->columns, rows->entries,
                                         LIGHTGBM_FLOAT64, (int64_t)rows->n_rows + 1,
                                         (int64_t)rows->starts[rows->n_rows], (int64_t)n_columns,
                                         text, reference, dataset);
}

/* Bins the rows, as `reference` was binned if it is not NULL. NULL after a failure. */
static void *bin_rows(gridtune_call *call, const gridtune_rows *rows, void *reference,
                      gridtune_scope scope) {
    const char *settings = lightgbm_dataset_settings(call, rows);
    if (!settings)
        return NULL;
    void *dataset = NULL;
    if (!succeeds(call,
                  create_dataset(rows, call->layout->n_columns, settings, reference, &dataset)))
        return NULL;
    return call->defer(call, scope, free_dataset, dataset) ? dataset : NULL;
}

/* Does nothing if an earlier fit of the group has filled in `data`. */
static bool prepare_data(gridtune_call *call, const gridtune_rows *rows, training_data *data) {
    if (data->dataset)
        return true;
    if (!booster_measure(call, rows, &data->magnitudes))
        return false;
    if (rows->x) {
        data->columns = booster_scan_columns(call, rows, call->values[ZERO_AS_MISSING].number != 0);
        if (!data->columns)
            return false;
    }
    data->dataset = bin_rows(call, rows, NULL, GRIDTUNE_GROUP);
    return data->dataset != NULL;
}

static bool bags_rows(const gridtune_value *values) {
    return values[BAGGING_FRACTION].number < 1 && values[BAGGING_FREQ].number > 0;
}

/* Without random sampling, once a round finds no split, no later round will. */
static bool draws_at_random(const gridtune_value *values) {
    return !is_word(values[BOOSTING], "gbdt") || bags_rows(values) ||
           values[FEATURE_FRACTION].number < 1 || values[FEATURE_FRACTION_BYNODE].number < 1 ||
           values[EXTRA_TREES].number != 0;
}

/* LightGBM refuses these too, but with only the text of a failed assertion. */
static bool check_request(gridtune_call *call, const gridtune_rows *rows) {
    const gridtune_value *values = call->values;
    if (rows->n_rows >= INT32_MAX || call->layout->n_columns >= INT32_MAX)
        return call->fail(call, "LightGBM takes fewer than %d rows and columns", INT32_MAX);
    if (is_word(values[BOOSTING], "rf") && !bags_rows(values) &&
        values[FEATURE_FRACTION].number == 1)
        return call->fail(call, "boosting=rf needs a bagging_fraction or feature_fraction below 1");
    if (values[TOP_RATE].number + values[OTHER_RATE].number > 1)
        return call->fail(call, "top_rate and other_rate add up to more than 1; lower either");
    if (is_word(values[OBJECTIVE], "quantile") && values[ALPHA].number >= 1)
        return call->fail(call, "objective=quantile needs an alpha below 1");
    bool refits_leaves = is_word(values[OBJECTIVE], "regression_l1") ||
                         is_word(values[OBJECTIVE], "quantile") ||
                         is_word(values[OBJECTIVE], "mape");
    if (refits_leaves && has_text(values[MONOTONE]))
        return call->fail(call,
                          "LightGBM cannot keep objective=%s monotone; choose another objective",
                          values[OBJECTIVE].word);
    return true;
}

/* It lasts until the call ends. NULL after a failure. */
static void *create_booster(gridtune_call *call, const gridtune_rows *rows, void *dataset,
                            const booster_scaling *scaling, const char *overrides) {
    const char *settings = lightgbm_booster_settings(call, rows, scaling, overrides);
    if (!settings)
        return NULL;
    void *booster = NULL;
    if (!succeeds(call, lightgbm_open()->BoosterCreate(dataset, settings, &booster)))
        return NULL;
    return call->defer(call, GRIDTUNE_CALL, free_booster, booster) ? booster : NULL;
}

static bool update(gridtune_call *call, const gridtune_rows *rows, void *booster,
                   thread_throttle *throttle, int *found_no_split) {
    const lightgbm_library *library = lightgbm_open();
    library->shim->max_threads = throttle_threads(throttle, count_running_threads(call, rows));
    if (call->cancelled(call))
        return false;
    return succeeds(call, library->BoosterUpdateOneIter(booster, found_no_split));
}

/* Runs up to `n_updates` updates, and records the booster's rounds after each. */
static bool boost(gridtune_call *call, const gridtune_rows *rows, void *booster, size_t n_updates,
                  uint32_t *rounds_after) {
    const lightgbm_library *library = lightgbm_open();
    bool retries = draws_at_random(call->values) && !is_word(call->values[BOOSTING], "dart");
    int found_no_split = 0;
    int n_rounds = 0;
    thread_throttle throttle = {0};
    for (size_t i = 0; i < n_updates; i++) {
        if (retries || !found_no_split) {
            if (!update(call, rows, booster, &throttle, &found_no_split))
                return false;
            if (!succeeds(call, library->BoosterGetCurrentIteration(booster, &n_rounds)))
                return false;
        }
        rounds_after[i] = (uint32_t)n_rounds;
    }
    return true;
}

/* Asking for the text's size costs as much as getting it, so the first try has room to spare. */
static const char *model_text(gridtune_call *call, void *booster, size_t n_rows, size_t n_rounds) {
    const gridtune_layout *layout = call->layout;
    size_t n_trees = n_rounds * booster_count_scores(layout);
    size_t n_leaves = (size_t)lightgbm_max_leaves(call, n_rows);
    int64_t size = (int64_t)(HEADER_TEXT + layout->n_columns * COLUMN_TEXT +
                             n_trees * (TREE_TEXT + n_leaves * LEAF_TEXT));
    for (;;) {
        int64_t capacity = size;
        char *text = call->allocate(call, GRIDTUNE_MODEL, (size_t)capacity, 1);
        if (!text)
            return NULL;
        if (!succeeds(call, lightgbm_open()->BoosterSaveModelToString(
                                booster, 0, 0, LIGHTGBM_COUNT_SPLITS, capacity, &size, text)))
            return NULL;
        if (size <= capacity)
            return text;
        call->release(call, text);
    }
}

/* Trains a new booster and reads its trees. NULL after a failure. */
static booster_forest *train(gridtune_call *call, const gridtune_rows *rows, void *dataset,
                             const booster_scaling *scaling, const char *overrides,
                             size_t n_updates) {
    uint32_t *rounds_after = call->allocate(call, GRIDTUNE_MODEL, n_updates, sizeof *rounds_after);
    if (!rounds_after)
        return NULL;
    void *booster = create_booster(call, rows, dataset, scaling, overrides);
    if (!booster || !boost(call, rows, booster, n_updates, rounds_after))
        return NULL;
    size_t n_rounds = rounds_after[n_updates - 1];
    /* A dart round that finds no split leaves its dropped trees negated, and cannot be undone.
     * Training again up to that round gives the model from before it. */
    if (is_word(call->values[BOOSTING], "dart") && n_rounds < n_updates)
        return train(call, rows, dataset, scaling, overrides, n_rounds);
    const char *text = model_text(call, booster, rows->n_rows, n_rounds);
    if (!text)
        return NULL;
    booster_forest *forest = lightgbm_read_forest(call, text);
    if (!forest)
        return NULL;
    forest->n_updates = n_updates;
    forest->rounds_after = rounds_after;
    return forest;
}

/* In a random forest, LightGBM gives a tree with no split the value 0, which pulls the average
 * toward 0. Such a tree gets the initial score here: that of a boosted model with no split. */
static bool fill_constant_trees(gridtune_call *call, const gridtune_rows *rows, void *dataset,
                                const booster_scaling *scaling, booster_forest *forest) {
    const booster_forest *constant = NULL;
    for (size_t t = 0; t < forest->n_rounds * forest->n_scores; t++) {
        if (forest->trees[t].n_splits)
            continue;
        if (!constant)
            constant =
                train(call, rows, dataset, scaling, "boosting=gbdt min_gain_to_split=1e300", 1);
        if (!constant)
            return false;
        forest->trees[t].leaves[0] = constant->trees[t % forest->n_scores].leaves[0];
    }
    return true;
}

/* A booster on the inner training rows that scores the watched ones. NULL after a failure. */
static void *create_watched_booster(gridtune_call *call, const booster_parts *parts,
                                    const booster_scaling *scaling) {
    void *train = bin_rows(call, &parts->train, NULL, GRIDTUNE_CALL);
    if (!train || !set_targets(call, &parts->train, train, scaling))
        return NULL;
    void *watched = bin_rows(call, &parts->watched, train, GRIDTUNE_CALL);
    if (!watched || !set_targets(call, &parts->watched, watched, scaling))
        return NULL;
    /* An objective's name is also a name of its loss as a metric. */
    size_t n_classes = call->layout->n_classes;
    const char *class_loss = n_classes > 2 ? "multiclass" : "binary";
    char metric[64];
    snprintf(metric, sizeof metric, "metric=%s",
             n_classes ? class_loss : call->values[OBJECTIVE].word);
    void *booster = create_booster(call, &parts->train, train, scaling, metric);
    if (!booster || !succeeds(call, lightgbm_open()->BoosterAddValidData(booster, watched)))
        return NULL;
    return booster;
}

static bool find_best_update(gridtune_call *call, const gridtune_rows *rows,
                             early_stopping *stopping) {
    booster_magnitudes magnitudes = {0};
    if (!booster_measure(call, rows, &magnitudes))
        return false;
    booster_scaling scaling = lightgbm_choose_scaling(call, &magnitudes);
    booster_parts parts;
    if (!booster_divide_rows(call, rows, stopping, &parts))
        return false;
    void *booster = create_watched_booster(call, &parts, &scaling);
    if (!booster)
        return false;
    const lightgbm_library *library = lightgbm_open();
    thread_throttle throttle = {0};
    double loss = 0;
    do {
        int found_no_split = 0;
        int n_metrics = 0;
        if (!update(call, &parts.train, booster, &throttle, &found_no_split))
            return false;
        /* LightGBM's threads add up the loss in the order in which they finish. */
        library->shim->max_threads = 1;
        if (!succeeds(call, library->BoosterGetEval(booster, 1, &n_metrics, &loss)))
            return false;
    } while (early_stopping_continues(stopping, loss));
    return true;
}

bool lightgbm_fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    const lightgbm_library *library = lightgbm_open();
    if (!library)
        return call->fail(call, "%s", lightgbm_unavailable());
    if (!check_request(call, rows))
        return false;
    library->shim->max_threads = count_running_threads(call, rows);
    training_data *data = call->memo(call, GRIDTUNE_GROUP, sizeof *data);
    if (!data || !prepare_data(call, rows, data))
        return false;
    booster_scaling scaling = lightgbm_choose_scaling(call, &data->magnitudes);
    if (!set_targets(call, rows, data->dataset, &scaling))
        return false;

    early_stopping stopping = early_stopping_new((size_t)call->values[EARLY_STOPPING_ROUND].number,
                                                 (size_t)call->values[NUM_ITERATIONS].number);
    if (!early_stopping_run(call, rows, find_best_update, &stopping))
        return false;
    booster_forest *forest = train(call, rows, data->dataset, &scaling, "", stopping.best_update);
    if (!forest)
        return false;
    if (forest->averaged && !fill_constant_trees(call, rows, data->dataset, &scaling, forest))
        return false;
    booster_apply_first_run(&stopping, forest);
    booster_restore_units(forest, &scaling);
    if (data->columns && !booster_route_missing(call, rows, data->columns, forest))
        return false;
    if (call->kept && !lightgbm_update_text(call, forest, &scaling))
        return false;
    if (!forest->n_slots)
        call->warn(call, "LightGBM found no split, so every row gets the same prediction; lower "
                         "min_data_in_leaf or, for factors, min_data_per_group.");
    *model = forest;
    return true;
}
