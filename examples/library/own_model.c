/* Tunes a model that is part of this program, by a metric that is too. The model calls a patient
 * ill whose one measurement is above a limit.   Usage: own_model heart.csv */
#include <gridtune/gridtune.h>
#include <gridtune/plugin.h>
#include <stdio.h>

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    (void)call, (void)rows;
    *model = NULL; /* its one parameter leaves nothing to learn */
    return true;
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    (void)model;
    for (size_t i = 0; i < rows->n_rows; i++)
        output->values[i] = rows->x[i * call->layout->n_columns] > call->values[0].number;
    return true;
}

static const gridtune_plugin rule = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "rule",
    .flags = GRIDTUNE_CLASSIFIES,
    .parameters = (const gridtune_parameter[]){{.name = "limit", .initial = "0"}, {0}},
    .fit = fit,
    .predict = predict,
};

/* A missed illness costs twice as much as a false alarm. */
static double mean_cost(const gridtune_outcome *outcome, void *user) {
    (void)user;
    double cost = 0;
    for (size_t i = 0; i < outcome->n_rows; i++)
        if (outcome->predicted[i] != outcome->truth[i])
            cost += outcome->truth[i] == (double)outcome->positive ? 2 : 1;
    return cost / (double)outcome->n_rows;
}

int main(int argc, char **argv) {
    gridtune_options *options = gridtune_options_new();
    gridtune_options_add_plugin(options, &rule);
    gridtune_options_add_metric(options, &(gridtune_metric){.name = "cost", .score = mean_cost});

    gridtune_error *error = NULL;
    gridtune_data *data = NULL;
    gridtune_result *result = NULL;
    bool failed = gridtune_data_read(argc > 1 ? argv[1] : "heart.csv", NULL, &data, &error) ||
                  gridtune_param_search("rule", "class ~ oldpeak", data, "limit=0:3:0.25", options,
                                        &result, &error);
    if (failed)
        fprintf(stderr, "%s\n", gridtune_error_message(error));
    else
        printf("%s has a %s of %.4f\n", gridtune_result_params(result),
               gridtune_result_metric(result), gridtune_result_score(result));

    gridtune_result_free(result);
    gridtune_data_free(data);
    gridtune_options_free(options);
    gridtune_error_free(error);
    return failed;
}
