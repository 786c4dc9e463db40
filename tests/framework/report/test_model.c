#include "samples.h"

#include <math.h>

static void fit_coin(void) {
    OUTPUT("gridtune fit dial %s 'y ~ .' --save coin.gtm", coin_file());
}

TEST(a_fit_and_its_file_have_the_same_summary) {
    const char *text = OUTPUT("gridtune fit dial %s 'y ~ .' --save coin.gtm", coin_file());
    assert_contains(text, "Model       dial (version 3)\n");
    assert_contains(text, "8 rows, 2 predictors as 2 columns");
    assert_contains(text, "Parameters  slope=1 shift=0 mood=calm pause=0");
    assert_contains(text, "Training    error 0.37500");
    assert_contains(text, "note  2.000  ########################################\n"
                          "   x  1.000  ####################\n");
    ck_assert_str_eq(OUTPUT("gridtune summary coin.gtm"), text);
    json_t *json = cli_json("summary coin.gtm");
    ck_assert_double_eq(number_at(json, "training.error"), 3.0 / 8);
    ck_assert_double_eq(number_at(json, "importance.note"), 2);
    ck_assert_str_eq(text_at(json, "positive"), "yes");
}

TEST(predict_writes_a_row_for_each_row) {
    fit_coin();
    write_file("new.csv", "id,note,x\n007,1,0.25\n\"a,b\",2,0.75\n=1+1,3,0.375\n");
    ck_assert_str_eq(OUTPUT("gridtune predict coin.gtm new.csv"), "prediction\nno\nyes\nno\n");
    ck_assert_str_eq(OUTPUT("gridtune predict coin.gtm - --threshold 0.3 < new.csv"),
                     "prediction\nno\nyes\nyes\n");
    ck_assert_str_eq(OUTPUT("gridtune predict coin.gtm new.csv --probabilities --keep id --keep x"),
                     "id,x,prediction,prob_no,prob_yes\n"
                     "007,0.25,no,0.75,0.25\n"
                     "\"a,b\",0.75,yes,0.25,0.75\n"
                     "'=1+1,0.375,no,0.625,0.375\n");
    json_t *json = cli_json("predict coin.gtm new.csv --probabilities --keep id");
    ck_assert_str_eq(text_at(json, "predictions.1.prediction"), "yes");
    ck_assert_double_eq(number_at(json, "predictions.2.probabilities.yes"), 0.375);
    ck_assert_str_eq(text_at(json, "predictions.2.kept.id"), "=1+1");
}

TEST(keep_names_columns_as_the_other_lists_do) {
    fit_coin();
    write_file("new.csv", "\"city, state\",note,x\nA,1,0.25\n");
    ck_assert_str_eq(OUTPUT("gridtune predict coin.gtm new.csv --keep '`city, state`, x'"),
                     "\"city, state\",x,prediction\nA,0.25,no\n");
}

TEST(a_long_file_gets_one_header) {
    OUTPUT("gridtune fit dial %s 'y ~ x' slope=2 --save line.gtm", line_file());
    OUTPUT("(echo x; seq 200000) > long.csv; (echo prediction; seq 2 2 400000) > expected.csv");
    OUTPUT("gridtune predict line.gtm long.csv | cmp - expected.csv");
}

TEST(predict_undoes_a_transformed_response) {
    OUTPUT("gridtune fit dial %s 'sqrt(y) ~ x' slope=2 --save root.gtm", line_file());
    ck_assert_str_eq(OUTPUT("printf 'x\\n1.5\\n2.5\\n' | gridtune predict root.gtm -"),
                     "prediction\n9\n25\n");
}

static const char *const refusals[][2] = {
    {"note,x\n1,0.5\n' --keep nots", "did you mean \"note\"?"},
    {"note\n1\n'", "\"x\""},
    {"note,x,prediction\n1,0.5,no\n' --keep prediction", "two columns called \"prediction\""},
};

TEST_EACH(predict_refuses_before_it_writes, G_N_ELEMENTS(refusals)) {
    fit_coin();
    g_auto(GStrv) parts = g_strsplit(refusals[_i][0], "'", 2);
    outcome run =
        shell("gridtune predict coin.gtm %s%s", write_file("new.csv", parts[0]), parts[1]);
    ck_assert_int_eq(run.status, 1);
    ck_assert_str_eq(run.out, "");
    assert_contains(run.err, refusals[_i][1]);
}

TEST(score_gives_metrics_and_the_confusion_matrix) {
    fit_coin();
    json_t *json = cli_json("score coin.gtm coin.csv");
    ck_assert_double_eq(number_at(json, "scores.error"), 3.0 / 8);
    ck_assert_double_eq(number_at(json, "scores.precision"), 2.0 / 4);
    ck_assert_double_eq(number_at(json, "scores.recall"), 2.0 / 3);
    ck_assert_double_eq(number_at(json, "confusion.0.1"), 2);
    ck_assert_double_eq(number_at(json, "confusion.1.0"), 1);
    json = cli_json("score coin.gtm coin.csv --threshold 0.2 --metric recall");
    ck_assert_uint_eq(json_object_size(at(json, "scores")), 1);
    ck_assert_double_eq(number_at(json, "score"), 1);
    assert_contains(OUTPUT("gridtune score coin.gtm coin.csv"), "true \\ predicted  no  yes\n"
                                                                "no                 3    2\n"
                                                                "yes                1    2\n");
}

TEST(a_regression_is_scored_without_a_matrix) {
    OUTPUT("gridtune fit dial %s 'y ~ x' slope=2 shift=4 --save line.gtm", line_file());
    json_t *json = cli_json("score line.gtm line.csv");
    ck_assert_double_eq(number_at(json, "scores.mse"), 9);
    ck_assert_ptr_null(json_object_get(json, "confusion"));
}

TEST(export_writes_the_model_or_its_prepared_rows) {
    write_file("mixed.csv", "x,colour,y\n0.5,red,yes\n0,blue,no\n0.25,red,no\n0.75,blue,yes\n");
    OUTPUT("gridtune fit dial mixed.csv 'y ~ .' slope=1.5 --save mixed.gtm");
    ck_assert_str_eq(OUTPUT("gridtune export mixed.gtm"), "slope 1.5\n");
    ck_assert_str_eq(OUTPUT("gridtune export mixed.gtm --width 80"), "slope 1.5\n");
    ck_assert_str_eq(OUTPUT("gridtune export mixed.gtm --prepared mixed.csv"),
                     "1 1:0.5 3:1\n0 2:1\n0 1:0.25 3:1\n1 1:0.75 2:1\n");
    outcome run = shell("cut -d, -f1,2 mixed.csv | gridtune export mixed.gtm --prepared -");
    ck_assert_str_eq(run.out, "0 1:0.5 3:1\n0 2:1\n0 1:0.25 3:1\n0 1:0.75 2:1\n");
    assert_contains(run.err, "all labels are 0");
}

static const char *const extremes[][2] = {{"e200", "reaches 4e+200 in size, which is too large"},
                                          {"e-200", "reaches 4e-200 in size, which is too small"}};

TEST_EACH(a_response_that_cannot_be_squared_is_fitted_but_never_scored, G_N_ELEMENTS(extremes)) {
    OUTPUT("printf 'x,y\\n1,1E\\n2,-4E\\n3,2E\\n4,3E\\n' | sed s/E/%s/ > far.csv", extremes[_i][0]);
    json_t *fit = cli_json("fit dial far.csv 'y ~ x' --task regression --save far.gtm");
    ck_assert(json_is_null(at(fit, "training")));
    assert_contains(shell("gridtune score far.gtm far.csv").err, extremes[_i][1]);
    outcome run = shell("gridtune search dial far.csv 'y ~ x' --cv 2 --metric r2");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, extremes[_i][1]);
}

TEST(the_reason_for_the_task_names_no_option_of_another_command) {
    shell("gridtune fit glm " EXAMPLE("heart.csv") " 'class ~ age' --metric auc --save m.gtm");
    assert_contains(shell("gridtune score m.gtm " EXAMPLE("heart.csv")).out,
                    "classification (the metric auc)\n");
}
