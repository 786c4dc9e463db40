/* Data that has no ordinary fit, and saved models. */
#include "summary.h"

#include <math.h>
#include <string.h>

#define HEART EXAMPLE("heart.csv") " 'class ~ .'"

static const char *warnings_of(const json_t *fit) {
    return keep(json_dumps(at(fit, "warnings"), 0), free);
}

TEST(a_collinear_column_is_left_out_and_named) {
    /* c = a + b, d is constant, and y = 1 + 2 a - b. */
    write_file("d.csv", "a,b,c,d,y\n3,1,4,7,6\n1,4,5,7,-1\n5,9,14,7,2\n2,6,8,7,-1\n5,3,8,7,8\n");
    json_t *fit = cli_json("fit lm d.csv 'y ~ a + b + c'");
    const char *summary = text_at(fit, "summary");
    ck_assert_double_eq_tol(figure_of(summary, 0, "(Intercept)", ESTIMATE), 1, 1e-8);
    ck_assert_double_eq_tol(figure_of(summary, 0, "a", ESTIMATE), 2, 1e-8);
    ck_assert_double_eq_tol(figure_of(summary, 0, "b", ESTIMATE), -1, 1e-8);
    assert_contains(summary, "NA (collinear)");
    assert_contains(warnings_of(fit), "c\\\" is collinear");
    fit = cli_json("fit lm d.csv 'y ~ d + a + b' lambda=1e-9 alpha=0.5 scale=false");
    ck_assert_double_eq_tol(figure_of(text_at(fit, "summary"), 0, "a", ESTIMATE), 2, 1e-6);
}

TEST(more_columns_than_rows_are_fitted_exactly) {
    write_file("d.csv", "a,b,c,d,e,f,g,y\n2,4,2,4,2,4,1,3.5\n1,2,1,2,1,2,5,1.5\n3,6,3,6,3,6,2,9\n");
    json_t *fit = cli_json("fit lm d.csv 'y ~ .'");
    ck_assert_double_eq_tol(number_at(fit, "training.rmse"), 0, 1e-9);
    assert_contains(warnings_of(fit), "5 columns are collinear");
}

TEST(a_large_mean_costs_no_digits) {
    write_file("d.csv", "x,y\n1000003,7\n1000001,3\n1000004,9\n1000002,5.5\n1000002,4.5\n");
    const char *summary = text_at(cli_json("fit lm d.csv 'y ~ x'"), "summary");
    ck_assert_double_eq_tol(figure_of(summary, 0, "x", ESTIMATE), 2, 1e-8);
}

static const struct {
    const char *rows;
    bool separated;
} separations[] = {
    {"3,a\n1,a\n2,a\n6,b\n4,b\n5,b\n", true},
    {"3,a\n1,a\n2,a\n6,b\n3,b\n5,b\n", true}, /* but for the rows at 3 */
    {"4,a\n1,a\n2,a\n6,b\n3,b\n5,b\n", false},
    {"4,a\n-900,a\n2,a\n900,b\n3,b\n5,b\n", false}, /* sure of two rows, yet finite */
    {"4,a\n1,a\n2,b\n5,b\n9,c\n8,c\n", true},
};

TEST_EACH(separation_is_reported, G_N_ELEMENTS(separations)) {
    write_file("d.csv", format("x,y\n%s", separations[_i].rows));
    const char *warnings = warnings_of(cli_json("fit glm d.csv 'y ~ x'"));
    ck_assert_int_eq(strstr(warnings, "separation") != NULL, separations[_i].separated);
    ck_assert(!strstr(warnings_of(cli_json("fit glm d.csv 'y ~ x' lambda=0.01")), "separation"));
}

/* A ridge fit of so many rows starts from a sample of them, which can hardly see level e. The rows
 * are sorted. With a coefficient for each level, each level's odds are those of its counts. */
TEST(a_tall_ridge_fit_reaches_the_optimum_of_all_the_rows) {
    static const int counts[][2] = {
        {9000, 9000}, {6000, 12000}, {15000, 3000}, {4000, 10000}, {1, 3}};
    GString *rows = g_string_new("g,y\n");
    for (int y = 0; y < 2; y++)
        for (int level = 0; level < 5; level++)
            for (int i = 0; i < counts[level][y]; i++)
                g_string_append_printf(rows, "%c,%s\n", 'a' + level, y ? "yes" : "no");
    write_file("d.csv", keep(g_string_free(rows, FALSE), g_free));
    const char *fit = "fit glm d.csv 'y ~ g' alpha=0 lambda=1e-12 tolerance=1e-14";
    const char *summary = text_at(cli_json("%s --workers 3", fit), "summary");
    for (int level = 1; level < 5; level++)
        ck_assert_double_eq_tol(figure_of(summary, 0, format("g%c", 'a' + level), ESTIMATE),
                                log((double)counts[level][1] / counts[level][0]), 1e-4);
    ck_assert_str_eq(summary, text_at(cli_json("%s --workers 1", fit), "summary"));
}

TEST(a_lasso_that_keeps_nothing_predicts_the_shares) {
    const char *summary = text_at(cli_json("fit glm " HEART " lambda=5"), "summary");
    ck_assert_double_eq_tol(figure_of(summary, 0, "(Intercept)", ESTIMATE), log(120.0 / 150), 1e-8);
    ck_assert(!strstr(summary, "\nage "));
}

static const char *const penalties[] = {"lambda=0", "lambda=0.1 alpha=0", "lambda=0.1 alpha=1"};

TEST_EACH(a_class_that_a_split_lacks_gets_one_rows_share, G_N_ELEMENTS(penalties)) {
    /* A fit on n rows that lack u classes gives each of those 1 / (n + u). The first fold, all b,
     * is fitted on 4 rows without b; the second, of a and c, on 2 rows without either. */
    write_file("d.csv", "x,y,fold\n2,b,1\n1,b,1\n1,a,2\n3,c,2\n4,a,2\n2,c,2\n");
    json_t *result = cli_json("search glm d.csv 'y ~ x' --fold-column fold --as-given "
                              "--metric cross_entropy %s",
                              penalties[_i]);
    ck_assert_double_eq_tol(number_at(result, "candidates.0.folds.0"), log(4 + 1), 1e-9);
    ck_assert_double_eq_tol(number_at(result, "candidates.0.folds.1"), log(2 + 2), 1e-9);
}

TEST_EACH(a_weight_of_three_is_three_copies, G_N_ELEMENTS(penalties)) {
    write_file("weighted.csv", "x,y,w\n4,a,3\n1,a,1\n2,a,1\n6,b,1\n3,b,1\n5,b,1\n");
    write_file("copied.csv", "x,y\n4,a\n4,a\n4,a\n1,a\n2,a\n6,b\n3,b\n5,b\n");
    json_t *weighted = cli_json("fit glm weighted.csv 'y ~ x' --weight-column w %s", penalties[_i]);
    json_t *copied = cli_json("fit glm copied.csv 'y ~ x' %s", penalties[_i]);
    double slope = figure_of(text_at(copied, "summary"), 0, "x", ESTIMATE);
    ck_assert_double_gt(slope, 0);
    ck_assert_double_eq_tol(figure_of(text_at(weighted, "summary"), 0, "x", ESTIMATE), slope, 1e-7);
}

TEST(a_response_that_the_family_cannot_have_is_refused) {
    write_file("d.csv", "x,y\n2,1\n1,-4\n3,2\n");
    outcome run = shell("gridtune fit glm d.csv 'y ~ x' family=poisson");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "the response has -4");
    run = shell("gridtune fit glm " EXAMPLE("glass.csv") " 'Type ~ .' family=binomial");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "two classes, not 6");
}

TEST(sparse_rows_that_are_mostly_filled_give_the_same_fit) {
    /* y = 1 + 2 a - b */
    write_file("d.svm", "7 1:3\n-3 2:4\n2 1:5 2:9\n1\n8 1:5 2:3\n");
    const char *summary = text_at(cli_json("fit lm d.svm"), "summary");
    ck_assert_double_eq_tol(figure_of(summary, 0, "(Intercept)", ESTIMATE), 1, 1e-8);
    ck_assert_double_eq_tol(figure_of(summary, 0, "column 2", ESTIMATE), -1, 1e-8);
}

/* In full these rows would take 48 GB. Column 1 has a large mean, and column 2 is constant. */
TEST(sparse_rows_stay_sparse) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 20000; i++)
        g_string_append_printf(text, "%d 1:%d 2:7 %d:1\n", 3 * (i % 5) + 10 * (i % 2),
                               100000000 + i % 5, i % 2 ? 300000 : 3);
    write_file("d.svm", text->str);
    assert_contains(shell("gridtune fit lm d.svm --memory 1G").err, "set lambda above 0");
    cli_json("fit lm d.svm lambda=1e-9 alpha=0 --save d.gtm");
    write_file("new.svm", "0 1:100000007 2:9 300000:1\n");
    ck_assert_double_eq_tol(
        number_at(cli_json("predict d.gtm new.svm"), "predictions.0.prediction"), 3 * 7 + 10, 1e-5);
}

TEST(a_saved_model_predicts_by_its_coefficients) {
    /* Each group's fitted mean is its own: 2 and 6 for the counts, 1/3 and 2/3 for the classes. */
    write_file("d.csv", "g,n,c\nu,1,no\nu,2,no\nu,3,yes\nv,4,no\nv,6,yes\nv,8,yes\n");
    cli_json("fit glm d.csv 'n ~ g' family=poisson --save counts.gtm");
    json_t *counts = cli_json("predict counts.gtm d.csv");
    ck_assert_double_eq_tol(number_at(counts, "predictions.0.prediction"), 2, 1e-9);
    ck_assert_double_eq_tol(number_at(counts, "predictions.5.prediction"), 6, 1e-9);
    cli_json("fit glm d.csv 'c ~ g' --save classes.gtm");
    json_t *classes = cli_json("predict classes.gtm d.csv --probabilities");
    ck_assert_double_eq_tol(number_at(classes, "predictions.0.probabilities.yes"), 1.0 / 3, 1e-9);
    ck_assert_double_eq_tol(number_at(classes, "predictions.5.probabilities.yes"), 2.0 / 3, 1e-9);
}
