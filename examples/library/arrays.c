/* Fits one model by name on a program's own arrays, and predicts new rows. */
#include <gridtune/gridtune.h>
#include <stdio.h>

int main(void) {
    const double area[] = {30, 45, 60, 80, 35, 50, 70, 90};
    const char *const side[] = {"north", "north", "north", "north",
                                "south", "south", "south", "south"};
    /* 100, and 10 for each square metre, and 50 for facing south. */
    const double rent[] = {400, 550, 700, 900, 500, 650, 850, 1050};
    const double new_area[] = {40, 100};
    const char *const new_side[] = {"south", "north"};

    gridtune_error *error = NULL;
    gridtune_model *model = NULL;
    gridtune_prediction *prediction = NULL;
    gridtune_data *known = gridtune_data_new(8);
    gridtune_data *wanted = gridtune_data_new(2);

    bool failed = gridtune_data_add_numbers(known, "area", area, &error) ||
                  gridtune_data_add_factor(known, "side", side, &error) ||
                  gridtune_data_add_numbers(known, "rent", rent, &error) ||
                  gridtune_fit("lm", "rent ~ area + side", known, NULL, NULL, &model, &error) ||
                  gridtune_data_add_numbers(wanted, "area", new_area, &error) ||
                  gridtune_data_add_factor(wanted, "side", new_side, &error) ||
                  gridtune_predict(model, wanted, NULL, &prediction, &error);
    for (size_t i = 0; !failed && i < 2; i++)
        printf("%g m2, %s: %.0f\n", new_area[i], new_side[i],
               gridtune_prediction_values(prediction)[i]);
    if (failed)
        fprintf(stderr, "%s\n", gridtune_error_message(error));

    gridtune_prediction_free(prediction);
    gridtune_model_free(model);
    gridtune_data_free(wanted);
    gridtune_data_free(known);
    gridtune_error_free(error);
    return failed;
}
