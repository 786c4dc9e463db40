/* A class that the training rows lack gets the probability of one more row. */
#include "support/command.h"

#include <math.h>

/* Each of two folds has 12 rows of a and 8 of b. The one row of c comes last, in fold 2. */
static void write_rows(void) {
    g_autoptr(GString) text = g_string_new("x,fold,y\n");
    for (int i = 0; i < 40; i++)
        g_string_append_printf(text, "%d,%d,%c\n", i, 1 + i / 20, "aaabb"[i % 5]);
    write_file("d.csv", g_string_append(text, "40,2,c\n")->str);
}

/* The mean loss of fold 2, for the shares of fold 1. */
static double loss_of_second_fold(void) {
    return -(12 * log(12.0 / 21) + 8 * log(8.0 / 21) + log(1.0 / 21)) / 21;
}

TEST(a_held_out_class_costs_the_log_of_the_rows) {
    write_rows();
    json_t *result =
        cli_json("search rpart d.csv 'y ~ x' cp=1 --fold-column fold --metric cross_entropy");
    ck_assert_double_eq_tol(number_at(result, "candidates.0.folds.1"), loss_of_second_fold(),
                            1e-12);
}

TEST(the_baseline_of_the_past_pays_the_same) {
    write_rows();
    json_t *result = cli_json("search rpart d.csv 'y ~ x' cp=1 --time-column fold --holdout 0.5 "
                              "--metric cross_entropy");
    ck_assert_double_eq_tol(number_at(result, "best.score"), loss_of_second_fold(), 1e-12);
    ck_assert_double_eq_tol(number_at(result, "baseline"), loss_of_second_fold(), 1e-12);
}

TEST_EACH(every_model_beats_the_baseline_in_spite_of_classes_of_one_row, 4) {
    static const char *const models[][2] = {{"glm", "lambda=0.01"},
                                            {"select+ksvm", "top=1"},
                                            {"gbm", "n.trees=30"},
                                            {"mlp", "width=8"}};
    output_of("awk 'BEGIN { print \"x,y\"; for (i = 0; i < 84; i++) "
              "print i \",c\" (i < 80 ? int(i / 40) : i) }' > d.csv");
    json_t *result = cli_json("search %s d.csv 'y ~ x' %s --as-given --metric cross_entropy",
                              models[_i][0], models[_i][1]);
    ck_assert_double_lt(number_at(result, "best.score"), number_at(result, "baseline"));
}

TEST(a_saved_model_gives_the_class_its_share_and_explains_it) {
    write_rows();
    json_t *result = cli_json("search rpart d.csv 'y ~ x' cp=1 --time-column x --cv 2 --save m.gtm "
                              "--test-fraction 0.51 --metric cross_entropy");
    ck_assert_double_eq_tol(number_at(result, "test.scores.cross_entropy"), loss_of_second_fold(),
                            1e-12);
    json_t *row = at(cli_json("predict m.gtm d.csv --probabilities"), "predictions.0");
    ck_assert_double_eq_tol(number_at(row, "probabilities.a"), 12.0 / 21, 1e-12);
    ck_assert_double_eq_tol(number_at(row, "probabilities.c"), 1.0 / 21, 1e-12);
    assert_contains(output_of("gridtune explain m.gtm d.csv --class c"), "0.0476190476");
    /* A reader of format 1 would ignore the class, so the file's ninth byte must say 2. */
    ck_assert_int_eq(read_file("m.gtm")[8], 2);
}
