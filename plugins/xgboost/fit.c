/* Fits a model: builds XGBoost's matrix once for a group of candidates, boosts on it, and reads the
 * trees back in the user's units. */
#include "common/booster/first_run.h"
#include "common/booster/missing.h"
#include "common/c_locale.h"
#include "xgboost/library.h"
#include "xgboost/read_trees.h"
#include "xgboost/settings.h"

#include <stdlib.h>

/* What the fits of a group share. */
typedef struct training_data {
    xgboost_units units;
    booster_column *missing; /* NULL for sparse rows, which have no missing values */
    void *matrix;
} training_data;

static bool scan_rows(gridtune_call *call, const gridtune_rows *rows, training_data *data) {
    if (!booster_measure(call, rows, &data->units.magnitudes))
        return false;
    if (rows->x) {
        data->missing = booster_scan_columns(call, rows, false);
        if (!data->missing)
            return false;
    }
    data->units.sparse = !rows->x;
    data->units.columns = xgboost_scan_columns(call, rows);
    return data->units.columns != NULL;
}

/* From the group's memo. NULL after a failure. */
static training_data *training_data_of(gridtune_call *call, const gridtune_rows *rows) {
    training_data *data = call->memo(call, GRIDTUNE_GROUP, sizeof *data);
    if (!data)
        return NULL;
    if (!data->units.columns && !scan_rows(call, rows, data))
        return NULL;
    /* The labels' units are the same for the whole group, but those of the gains may not be. */
    data->units.scaling = booster_choose_scaling(&data->units.magnitudes, xgboost_loss(call));
    return data;
}

/* NULL after a failure. */
static void *training_matrix(gridtune_call *call, const gridtune_rows *rows, training_data *data) {
    /* Under `approx` a matrix keeps bins that were weighted by the hessians of the last fit. */
    if (is_word(call->values[TREE_METHOD], "approx"))
        return xgboost_create_matrix(call, rows, &data->units, GRIDTUNE_CALL);
    if (!data->matrix)
        data->matrix = xgboost_create_matrix(call, rows, &data->units, GRIDTUNE_GROUP);
    return data->matrix;
}

static bool update(gridtune_call *call, void *booster, size_t round, void *matrix) {
    if (call->cancelled(call))
        return false;
    return xgboost_succeeds(call,
                            xgboost_open()->BoosterUpdateOneIter(booster, (int)round, matrix));
}

/* The objective's own metric, which XGBoost reports as "[ROUND]\tNAME-METRIC:LOSS". */
static bool evaluate(gridtune_call *call, void *booster, void *matrix, double *loss) {
    const char *name = "watched";
    const char *line = NULL;
    if (!xgboost_succeeds(call,
                          xgboost_open()->BoosterEvalOneIter(booster, 0, &matrix, &name, 1, &line)))
        return false;
    const char *colon = strrchr(line, ':');
    if (!colon)
        return call->fail(call, "XGBoost gave no loss for the watched rows");
    locale_t caller_locale = enter_c_locale();
    *loss = strtod(colon + 1, NULL);
    leave_c_locale(caller_locale);
    return true;
}

static bool find_best_round(gridtune_call *call, const gridtune_rows *rows,
                            early_stopping *stopping) {
    const training_data *data = training_data_of(call, rows);
    if (!data)
        return false;
    const xgboost_units *units = &data->units;
    booster_parts parts;
    if (!booster_divide_rows(call, rows, stopping, &parts))
        return false;
    void *train = xgboost_create_matrix(call, &parts.train, units, GRIDTUNE_CALL);
    if (!train)
        return false;
    void *watched = xgboost_create_matrix(call, &parts.watched, units, GRIDTUNE_CALL);
    if (!watched)
        return false;
    void *booster =
        xgboost_create_booster(call, &parts.train, units, (void *[]){train, watched}, 2);
    if (!booster)
        return false;
    double loss = 0;
    do {
        if (!update(call, booster, stopping->n_updates, train))
            return false;
        if (!evaluate(call, booster, watched, &loss))
            return false;
    } while (early_stopping_continues(stopping, loss));
    return true;
}

/* Trains a new booster and reads its trees. NULL after a failure. */
static xgboost_model *train(gridtune_call *call, const gridtune_rows *rows, training_data *data,
                            size_t n_rounds) {
    uint32_t *rounds_after = call->allocate(call, GRIDTUNE_MODEL, n_rounds, sizeof *rounds_after);
    if (!rounds_after)
        return NULL;
    void *matrix = training_matrix(call, rows, data);
    if (!matrix)
        return NULL;
    void *booster = xgboost_create_booster(call, rows, &data->units, &matrix, 1);
    if (!booster)
        return NULL;
    for (size_t round = 0; round < n_rounds; round++) {
        if (!update(call, booster, round, matrix))
            return NULL;
        rounds_after[round] = (uint32_t)round + 1;
    }
    xgboost_model *model = xgboost_read_trees(call, booster, &data->units, n_rounds);
    if (!model)
        return NULL;
    model->forest.n_updates = n_rounds;
    model->forest.rounds_after = rounds_after;
    return model;
}

bool xgboost_fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    if (!xgboost_open())
        return call->fail(call, "%s", xgboost_unavailable());
    if (!xgboost_check_request(call, rows))
        return false;
    training_data *data = training_data_of(call, rows);
    if (!data)
        return false;
    early_stopping stopping = early_stopping_new((size_t)call->values[EARLY_STOPPING_ROUNDS].number,
                                                 (size_t)call->values[NROUNDS].number);
    if (!early_stopping_run(call, rows, find_best_round, &stopping))
        return false;
    xgboost_model *fitted = train(call, rows, data, stopping.best_update);
    if (!fitted)
        return false;
    booster_apply_first_run(&stopping, &fitted->forest);
    if (data->missing && !booster_route_missing(call, rows, data->missing, &fitted->forest))
        return false;
    if (!fitted->forest.n_slots)
        call->warn(call, "XGBoost found no split, so every row gets the same prediction; lower "
                         "min_child_weight or gamma.");
    *model = fitted;
    return true;
}
