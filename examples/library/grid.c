/* Builds a grid value by value, and reads every candidate of the result.   Usage: grid heart.csv */
#include <gridtune/gridtune.h>
#include <stdio.h>

int main(int argc, char **argv) {
    gridtune_grid *grid = gridtune_grid_new();
    for (int power = 0; power < 3; power++)
        gridtune_grid_add_number(grid, "cost", 0.125 * (1 << (2 * power)));
    gridtune_grid_add_word(grid, "kernel", "linear");
    gridtune_grid_add_word(grid, "kernel", "radial");

    gridtune_error *error = NULL;
    gridtune_data *data = NULL;
    gridtune_result *result = NULL;
    bool failed = gridtune_data_read(argc > 1 ? argv[1] : "heart.csv", NULL, &data, &error) ||
                  gridtune_param_search("svm", "class ~ .", data, gridtune_grid_text(grid), NULL,
                                        &result, &error);
    for (size_t i = 0; !failed && i < gridtune_result_n_candidates(result); i++) {
        gridtune_candidate candidate = gridtune_result_candidate(result, i);
        printf("%s %-5g %s %.4f%s\n", gridtune_result_word(result, i, "kernel"),
               gridtune_result_number(result, i, "cost"), candidate.status, candidate.score,
               i == gridtune_result_best(result) ? " best" : "");
    }
    if (failed)
        fprintf(stderr, "%s\n", gridtune_error_message(error));

    gridtune_result_free(result);
    gridtune_data_free(data);
    gridtune_grid_free(grid);
    gridtune_error_free(error);
    return failed;
}
