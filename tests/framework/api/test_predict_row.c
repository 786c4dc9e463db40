/* gridtune_predict_row, held against gridtune_predict on the same rows. */
#include "calls.h"

#include <math.h>

enum {
    N_ROWS = 12
};

static const double areas[N_ROWS] = {31, 45, NAN, 52, 38, 70, 64, 41, 58, 33, 49, 66};
static const double sides[N_ROWS] = {0, 1, 2, 0, 1, 2, NAN, 1, 2, 0, 0, 1};

static gridtune_data *flats(void) {
    static const char *const names[] = {"east", "north", "west"};
    const char *side[N_ROWS], *lift[N_ROWS];
    double rent[N_ROWS];
    for (int i = 0; i < N_ROWS; i++) {
        side[i] = isnan(sides[i]) ? NULL : names[(int)sides[i]];
        lift[i] = i % 4 < 2 ? "yes" : "no";
        rent[i] = 400.5 + 37 * (i * 5 % 7);
    }
    gridtune_data *data = KEEP(gridtune_data_new(N_ROWS), data);
    assert_ok(gridtune_data_add_numbers(data, "area", areas, &error));
    assert_ok(gridtune_data_add_factor(data, "side", side, &error));
    assert_ok(gridtune_data_add_factor(data, "lift", lift, &error));
    assert_ok(gridtune_data_add_numbers(data, "rent", rent, &error));
    return data;
}

static gridtune_model *fit(const char *name, const char *formula, const char *values) {
    gridtune_model *model = NULL;
    assert_ok(gridtune_fit(name, formula, flats(), values, NULL, &model, &error));
    return KEEP(model, model);
}

static const char *const fits[][3] = {{"rpart", "log(rent) ~ area + side", "minsplit=2"},
                                      {"rpart", "lift ~ area + side", "minsplit=4"},
                                      {"pls+rpart", "rent ~ area * side", "minsplit=2"}};

TEST_EACH(a_row_of_numbers_is_predicted_as_the_same_row_of_a_table, G_N_ELEMENTS(fits)) {
    gridtune_model *model = fit(fits[_i][0], fits[_i][1], fits[_i][2]);
    size_t n_classes = gridtune_model_n_classes(model);
    gridtune_prediction *all = NULL;
    assert_ok(gridtune_predict(model, flats(), options_of(n_classes ? "probabilities=true" : ""),
                               &all, &error));
    KEEP(all, prediction);
    for (size_t i = 0; i < N_ROWS; i++) {
        double row[] = {areas[i], sides[i]}, value = 0, shares[2] = {0};
        assert_ok(gridtune_predict_row(model, 2, row, &value, n_classes ? shares : NULL, &error));
        ck_assert_double_eq(value, gridtune_prediction_values(all)[i]);
        for (size_t k = 0; k < n_classes; k++)
            ck_assert_double_eq(shares[k], gridtune_prediction_probabilities(all)[2 * i + k]);
    }
}

static const struct {
    size_t n_variables;
    double row[2];
    const char *message;
} refusals[] = {{1, {40}, "the model takes 2"},
                {2, {INFINITY, 0}, "inf for \"area\""},
                {2, {40, 3}, "3 for \"side\""},
                {2, {40, -1}, "-1 for \"side\""},
                {2, {40, 0.5}, "0.5 for \"side\""}};

TEST_EACH(a_row_that_no_table_could_give_is_refused, G_N_ELEMENTS(refusals)) {
    gridtune_error *error = NULL;
    ck_assert_int_eq(gridtune_predict_row(fit("rpart", "rent ~ area + side", NULL),
                                          refusals[_i].n_variables, refusals[_i].row, &(double){0},
                                          NULL, &error),
                     GRIDTUNE_BAD_INPUT);
    assert_contains(gridtune_error_message(KEEP(error, error)), refusals[_i].message);
}
