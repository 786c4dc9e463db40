/* Stops a long search from its progress callback, once a candidate is good enough.
 * Usage: cancel heart.csv */
#include <gridtune/gridtune.h>
#include <stdio.h>

static bool go_on(const gridtune_progress *progress, void *good_enough) {
    return !progress->best || progress->best_score > *(double *)good_enough;
}

int main(int argc, char **argv) {
    double good_enough = 0.3;
    gridtune_options *options = gridtune_options_new();
    gridtune_options_set_progress(options, go_on, &good_enough);

    gridtune_error *error = NULL;
    gridtune_data *data = NULL;
    gridtune_result *result = NULL;
    gridtune_status status =
        gridtune_data_read(argc > 1 ? argv[1] : "heart.csv", NULL, &data, &error);
    if (status == GRIDTUNE_OK)
        status = gridtune_options_set(options, "holdout", "0.3", &error);
    if (status == GRIDTUNE_OK)
        status = gridtune_param_search("svm", "class ~ .", data, "cost=1:100 gamma=0.001:0.2:0.001",
                                       options, &result, &error);

    /* A cancelled search still has the candidates that it finished. */
    bool failed = status != GRIDTUNE_OK && status != GRIDTUNE_CANCELLED;
    if (failed)
        fprintf(stderr, "%s\n", gridtune_error_message(error));
    else
        printf("%s with %s, at an error of %.4f\n", status ? "cancelled" : "finished",
               gridtune_result_params(result), gridtune_result_score(result));

    gridtune_result_free(result);
    gridtune_data_free(data);
    gridtune_options_free(options);
    gridtune_error_free(error);
    return failed;
}
