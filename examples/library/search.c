/* The whole job: tune an SVM on a holdout split, and print the best parameters, their error and
 * the model.   Usage: search heart.csv */
#include <gridtune/gridtune.h>
#include <stdio.h>

static bool print(const char *text, size_t size, void *stream) {
    return fwrite(text, 1, size, stream) == size;
}

int main(int argc, char **argv) {
    gridtune_error *error = NULL;
    gridtune_data *data = NULL;
    gridtune_result *result = NULL;
    gridtune_options *options = gridtune_options_new();

    /* Each call returns GRIDTUNE_OK, which is zero, or sets the error. */
    bool failed = gridtune_data_read(argc > 1 ? argv[1] : "heart.csv", NULL, &data, &error) ||
                  gridtune_options_set(options, "holdout", "0.3", &error) ||
                  gridtune_param_search("svm", "class ~ .", data,
                                        "cost=0.001,0.01,0.1,1,10,100 kernel=linear,radial",
                                        options, &result, &error);
    if (!failed) {
        printf("best parameters: %s\n", gridtune_result_params(result));
        printf("%s: %.4f\n\n", gridtune_result_metric(result), gridtune_result_score(result));
        failed = gridtune_write_summary(gridtune_result_model(result), NULL, print, stdout, &error);
    }
    if (failed)
        fprintf(stderr, "%s\n", gridtune_error_message(error));

    gridtune_result_free(result);
    gridtune_options_free(options);
    gridtune_data_free(data);
    gridtune_error_free(error);
    return failed;
}
