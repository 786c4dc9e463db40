/* "compare", on predictions that follow from the model "dial" by hand. */
#include "framework/report/samples.h"

#include <math.h>

/* With slope=s, a row is off by |s - 1| times its x. The folds' x average 1.5 and 3.5. */
static void run(const char *folder, const char *arguments) {
    write_file("d.csv", "x,fold,y\n1,a,1\n2,a,2\n3,b,3\n4,b,4\n");
    OUTPUT("gridtune search dial d.csv --as-given %s --out %s", arguments, folder);
}

#define FOLDS "'y ~ x' --fold-column fold shift=0 "

TEST(runs_on_the_same_splits_are_paired_split_by_split) {
    run("a", FOLDS "slope=2 --metric mae");
    run("b", FOLDS "slope=4 --metric mae");
    json_t *json = cli_json("compare a b");
    /* The differences are 3 and 7, whose standard error is 2. */
    ck_assert_double_eq(number_at(json, "runs.0.score"), 2.5);
    ck_assert_double_eq(number_at(json, "runs.1.difference"), 5);
    ck_assert_double_eq_tol(number_at(json, "runs.1.difference_se"), 2, 1e-12);
    assert_contains(OUTPUT("gridtune compare a b"), "b    7.5000  3.0000     +5.0000  2.0000");
}

TEST(a_metric_that_a_run_lacks_comes_from_its_predictions) {
    run("a", FOLDS "slope=2 --metric mae");
    run("b", FOLDS "slope=4 --metric rmse");
    ck_assert_double_eq(number_at(cli_json("compare a b"), "runs.1.difference"), 5);
    /* The folds' squares of x average 2.5 and 12.5. */
    json_t *json = cli_json("compare a b --metric mse");
    ck_assert_double_eq(number_at(json, "runs.1.score"), 9 * 7.5);
    ck_assert_double_eq_tol(number_at(json, "runs.1.difference_se"), 8 * 5, 1e-12);
    assert_contains(shell("gridtune compare a b --metric auc").err, "a has no score by auc");
}

TEST(a_transformed_response_is_compared_on_its_own_scale) {
    run("a", FOLDS "slope=2 --metric mae");
    run("b", "'log(y) ~ x' --fold-column fold slope=0 shift=0 --metric mae");
    /* It always predicts 1, which is off by 0, 1, 2 and 3. */
    json_t *json = cli_json("compare b a");
    ck_assert_double_eq_tol(number_at(json, "runs.0.score"), 1.5, 1e-12);
    ck_assert_double_eq_tol(number_at(json, "runs.1.difference"), 1, 1e-12);
}

TEST(one_split_is_paired_row_by_row) {
    write_file("new.csv", "x,y\n1,1\n2,2\n3,3\n6,6\n");
    run("a", "'y ~ x' --validation new.csv shift=0 slope=2 --metric mae");
    run("b", "'y ~ x' --validation new.csv shift=0 slope=3 --metric mae");
    /* The differences 1, 2, 3 and 6 have the variance 14/3. */
    json_t *json = cli_json("compare a b");
    ck_assert_double_eq(number_at(json, "runs.1.difference"), 3);
    ck_assert_double_eq_tol(number_at(json, "runs.1.difference_se"), sqrt(14.0 / 3 / 4), 1e-9);
}

static const char *const unlike[][2] = {{"'y ~ x' --loo", "their splits differ"},
                                        {"'x ~ y' --fold-column fold", NULL},
                                        {"'I(y + 1) ~ x' --fold-column fold", "responses differ"}};

TEST_EACH(only_the_same_rows_and_responses_are_paired, G_N_ELEMENTS(unlike)) {
    run("a", FOLDS "slope=2 --metric mae");
    run("b", format("%s --metric mae", unlike[_i][0]));
    json_t *other = at(cli_json("compare a b"), "runs.1");
    ck_assert(json_is_true(at(other, "paired")) == !unlike[_i][1]);
    ck_assert(json_is_number(at(other, "difference")) == !unlike[_i][1]);
    if (unlike[_i][1])
        assert_contains(OUTPUT("gridtune compare a b"), unlike[_i][1]);
}

TEST(classes_are_read_back_whatever_their_names) {
    OUTPUT("sed 's/,absent$/,=1+1/; s/,present$/,\" a,b\"/' '%s' > h.csv", EXAMPLE("heart.csv"));
    json_t *both = cli_json("search knn h.csv 'class ~ .' k=9 --as-given --metric auc,f1 --out a");
    OUTPUT("gridtune search --from a --metric error --out b");
    json_t *json = cli_json("compare a b");
    ck_assert_str_eq(text_at(json, "metric"), "auc");
    ck_assert_double_eq_tol(number_at(json, "runs.1.score"), number_at(both, "best.scores.auc"),
                            1e-12);
    ck_assert_double_eq_tol(number_at(cli_json("compare a b --metric f1"), "runs.1.score"),
                            number_at(both, "best.scores.f1"), 1e-12);
}
