/* Conformal intervals. The expected margins are order statistics of residuals that are worked out
 * here: a tree of four rows predicts their mean. */
#include "base/random.h"
#include "calls.h"
#include "support/command.h"

#include <math.h>

/* Fitted on the mean 10, and scored on residuals of 1 to 19. The last row has the weight given. */
static void search_nineteen(const char *last_weight, const char *options) {
    write_file("train.csv", "x,w,y\n1,1,8.5\n2,1,11.5\n3,1,9.5\n4,1,10.5\n");
    g_autoptr(GString) rows = g_string_new("x,w,y\n");
    for (int size = 1; size <= 19; size++)
        g_string_append_printf(rows, "%d,%s,%d\n", size, size == 19 ? last_weight : "1",
                               10 + (size % 2 ? size : -size));
    write_file("held.csv", rows->str);
    output_of("gridtune search rpart train.csv 'y ~ x' --as-given --validation held.csv "
              "--no-refit --save m.gtm %s",
              options);
}

static double margin_at(const char *level) {
    json_t *row = at(cli_json("predict m.gtm train.csv --interval %s", level), "predictions.0");
    double margin = number_at(row, "upper") - number_at(row, "prediction");
    ck_assert_double_eq_tol(number_at(row, "lower"), number_at(row, "prediction") - margin, 1e-9);
    return margin;
}

TEST(the_margin_is_the_residual_whose_rank_is_the_level_times_one_more_than_their_number) {
    search_nineteen("1", "");
    ck_assert_str_eq(
        output_of("gridtune predict m.gtm train.csv --interval 0.9 --keep x | head -2"),
        "x,prediction,lower,upper\n1,10,-8,28\n");
    ck_assert_double_eq(margin_at("0.5"), 10);
    ck_assert_double_eq(margin_at("0.51"), 11);
    ck_assert_double_eq(margin_at("0.95"), 19);
    assert_contains(shell("gridtune predict m.gtm train.csv --interval 0.99").err,
                    "19 held-out rows can vouch for an interval of 0.95 at most, and not of 0.99");
}

/* The weights sum to 24, and a new row weighs (18 + 36) / 24. Half of 26.25 is reached at 14. */
TEST(residuals_count_by_their_weights) {
    search_nineteen("6", "--weight-column w");
    ck_assert_double_eq(margin_at("0.5"), 14);
    ck_assert_double_eq(margin_at("0.7"), 19);
}

/* log(y) is x plus noise that is uniform from -1 to 1. */
static void write_noisy(const char *path, size_t n_rows) {
    gt_random random = {n_rows};
    g_autoptr(GString) rows = g_string_new("t,x,z,y\n");
    for (size_t i = 0; i < n_rows; i++) {
        double x = (double)gt_random_below(&random, 3000) / 1000;
        double noise = (double)gt_random_below(&random, 2001) / 1000 - 1;
        g_string_append_printf(rows, "%zu,%g,%zu,%g\n", i, x, i % 7, exp(x + noise));
    }
    write_file(path, rows->str);
}

TEST(a_repeated_row_is_no_more_evidence) {
    write_noisy("few.csv", 15);
    output_of("gridtune search lm few.csv 'y ~ x' --repeats 20 --save m.gtm");
    assert_contains(shell("gridtune predict m.gtm few.csv --interval 0.95").err,
                    "15 held-out rows can vouch for an interval of 0.937 at most");
}

TEST_EACH(the_ends_are_on_the_scale_of_the_response, 4) {
    static const char *const searches[] = {"lm", "pca+lm components=2", "lm --time-column t",
                                           "lm --bootstrap 5"};
    write_noisy("many.csv", 4000);
    output_of("gridtune search %.*s many.csv 'log(y) ~ x + z' %s --as-given --save m.gtm",
              (int)strcspn(searches[_i], " "), searches[_i],
              searches[_i] + strcspn(searches[_i], " "));
    gridtune_model *model = NULL;
    gridtune_data *data = NULL;
    gridtune_prediction *prediction = NULL;
    assert_ok(gridtune_model_load("m.gtm", NULL, &model, &error));
    assert_ok(gridtune_data_read("many.csv", NULL, &data, &error));
    assert_ok(gridtune_predict(KEEP(model, model), KEEP(data, data), options_of("interval=0.8"),
                               &prediction, &error));
    double value = gridtune_prediction_values(KEEP(prediction, prediction))[3];
    ck_assert_double_eq_tol(log(gridtune_prediction_upper(prediction)[3] / value), 0.8, 0.025);
    ck_assert_double_eq_tol(log(value / gridtune_prediction_lower(prediction)[3]), 0.8, 0.025);
    ck_assert_double_eq(
        number_at(cli_json("predict m.gtm many.csv --interval 0.8"), "predictions.3.upper"),
        gridtune_prediction_upper(prediction)[3]);
    ck_assert_uint_lt(strtoul(output_of("wc -c < m.gtm"), NULL, 10), 40000);
}

/* The 1,201st of its 1,500 residuals in the run's predictions.csv is the margin for 0.8. */
TEST(an_ensemble_has_the_intervals_of_its_own_residuals) {
    gt_random random = {3};
    g_autoptr(GString) rows = g_string_new("x,g,y\n");
    for (size_t i = 0; i < 1500; i++) {
        double x = 4 * gt_random_unit(&random);
        double z = gt_random_unit(&random);
        g_string_append_printf(rows, "%g,%g,%g\n", x, z,
                               x + 2 * (z > 0.5) + 2 * gt_random_unit(&random) - 1);
    }
    write_file("train.csv", rows->str);
    json_t *result = cli_json("search lm,rpart train.csv 'y ~ .' --as-given --ensemble --out run");
    ck_assert(json_is_true(at(result, "ensemble.used")));
    output_of("cp run/model.gtm m.gtm");
    double expected = g_ascii_strtod(
        output_of(
            "awk -F, 'NR == 1 {for (i = 1; i <= NF; i++) at[$i] = i; next} "
            "{d = $at[\"truth\"] - $at[\"prediction\"]; printf \"%%.9f\\n\", d < 0 ? -d : d}' "
            "run/predictions.csv | LC_ALL=C sort -n | sed -n 1201p"),
        NULL);
    ck_assert_double_eq_tol(margin_at("0.8"), expected, 0.01);
}

TEST(a_winner_whose_predictions_were_not_kept_still_has_intervals) {
    write_noisy("many.csv", 60);
    const char *search = "gridtune search knn many.csv 'y ~ x' --save m.gtm";
    const char *predict = "gridtune predict m.gtm many.csv --interval 0.8";
    output_of("%s k=1:30 --select one-se --json > few.json", search);
    const char *expected = output_of("%s", predict);
    output_of("%s k=1:30 --select one-se --memory 20K", search);
    ck_assert_str_eq(output_of("%s", predict), expected);
}

TEST(what_cannot_have_an_interval_is_refused_with_the_way_out) {
    search_nineteen("1", "");
    output_of("gridtune fit lm held.csv 'y ~ x' --save fit.gtm && sed s/w/lower/ held.csv > l.csv");
    const char *const cases[][2] = {
        {"fit.gtm held.csv --interval 0.9", "run a search in place of fit"},
        {SOURCE_DIR "/tests/framework/plugin/stored/1/lm-numbers.gtm held.csv --interval 0.9",
         "only if a search of this version scored it"},
        {SOURCE_DIR "/tests/framework/plugin/stored/1/glm-two.gtm held.csv --interval 0.9",
         "this model predicts classes"},
        {"m.gtm held.csv --interval 90", "between 0 and 1"},
        {"m.gtm held.csv --interval 1", "between 0 and 1"},
        {"m.gtm held.csv --interval 0", "between 0 and 1"},
        {"m.gtm l.csv --interval 0.5 --keep lower", "two columns called \"lower\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome run = shell("gridtune predict %s", cases[i][0]);
        ck_assert_int_ne(run.status, 0);
        ck_assert_str_eq(run.out, "");
        assert_contains(run.err, cases[i][1]);
    }
}
