/* The expected values come from LIBLINEAR's own programs, run here. */
#include "support/support.h"

#include <math.h>
#include <string.h>

#define HEART EXAMPLE("heart.csv")
#define GLASS EXAMPLE("glass.csv")
#define CONCRETE EXAMPLE("concrete.csv")

static const char *succeed(outcome run) {
    ck_assert_msg(run.status == 0, "%s", run.err);
    return run.out;
}

/* The numbers in a text. */
static GArray *numbers_in(const char *text) {
    GArray *numbers =
        keep(g_array_new(false, false, sizeof(double)), (GDestroyNotify)g_array_unref);
    for (char *end = NULL; *text; text = end > text ? end : text + 1) {
        double number = g_ascii_strtod(text, &end);
        if (end > text)
            g_array_append_val(numbers, number);
    }
    return numbers;
}

static double number(const GArray *numbers, size_t i) {
    ck_assert_uint_lt(i, numbers->len);
    return g_array_index(numbers, double, i);
}

static GArray *weights_in(const char *path) {
    const char *text = read_file(path);
    assert_contains(text, "\nw\n");
    return numbers_in(strstr(text, "\nw\n"));
}

/* Leaves the saved model, its export and the prepared rows in the test's folder. */
static json_t *fit_and_export(const char *data, const char *arguments) {
    json_t *fit = cli_json("fit linear %s %s --save model.gtm", data, arguments);
    succeed(shell("gridtune export model.gtm > ours.model && "
                  "gridtune export model.gtm --prepared %s > rows",
                  data));
    return fit;
}

/* The solvers that draw at random agree only at the minimum, so they are run up to it. */
static const struct {
    const char *data, *arguments, *options;
    double tolerance;
} fits[] = {
    {HEART, "--target class", "-s 0 -B 1", 1e-12},
    {HEART, "--target class scale=false bias=-1 cost=0.25", "-s 0 -c 0.25", 1e-12},
    {HEART, "--target class class.weights=inverse", "-s 0 -B 1 -w0 0.9 -w1 1.125", 1e-5},
    {GLASS, "--target Type solver=logistic bias=10", "-s 0 -B 10", 1e-12},
    {GLASS, "--target Type solver=squared-hinge", "-s 2 -B 1", 1e-12},
    {HEART, "--target class solver=squared-hinge-dual C=0.01 tol=1e-7", "-s 1 -B 1 -c 0.01 -e 1e-7",
     1e-5},
    {HEART, "--target class solver=hinge C=0.01 tol=1e-7", "-s 3 -B 1 -c 0.01 -e 1e-7", 1e-4},
    {GLASS, "--target Type solver=crammer-singer C=0.01 tol=1e-7", "-s 4 -B 1 -c 0.01 -e 1e-7",
     1e-4},
    {GLASS, "--target Type solver=l1-squared-hinge C=0.02 tol=1e-7", "-s 5 -B 1 -c 0.02 -e 1e-7",
     1e-4},
    {GLASS, "--target Type solver=6 C=0.1 tol=1e-7", "-s 6 -B 1 -c 0.1 -e 1e-7", 1e-4},
    {HEART, "--target class solver=L2R_LR_DUAL C=0.1 tol=1e-7", "-s 7 -B 1 -c 0.1 -e 1e-7", 1e-5},
    {CONCRETE, "--target compressive_strength scale=false epsilon=2", "-s 11 -B 1 -p 2", 1e-12},
    {HEART, "'oldpeak ~ sex + slope' scale=false solver=squared-svr-dual C=0.01 tol=1e-8",
     "-s 12 -B 1 -c 0.01 -e 1e-8", 1e-5},
    {HEART, "'oldpeak ~ sex + slope' scale=false solver=svr C=0.01 tol=1e-8",
     "-s 13 -B 1 -c 0.01 -e 1e-8", 1e-4},
};

TEST_EACH(it_finds_the_weights_of_liblinear_train, G_N_ELEMENTS(fits)) {
    fit_and_export(fits[_i].data, fits[_i].arguments);
    succeed(shell("liblinear-train -q %s rows theirs.model", fits[_i].options));
    GArray *ours = weights_in("ours.model"), *theirs = weights_in("theirs.model");
    ck_assert_uint_gt(theirs->len, 5);
    ck_assert_uint_eq(ours->len, theirs->len);
    for (size_t i = 0; i < ours->len; i++)
        ck_assert_double_eq_tol(number(ours, i), number(theirs, i), fits[_i].tolerance);
}

static const struct {
    const char *data, *arguments;
    bool probabilities;
} exports[] = {
    {HEART, "--target class", true},
    {HEART, "--target class solver=crammer-singer bias=-1", false},
    {GLASS, "--target Type solver=l1-logistic bias=3", true},
    {GLASS, "--target Type solver=hinge", false},
    {CONCRETE, "--target compressive_strength", false},
    {CONCRETE, "--target compressive_strength solver=svr bias=-1", false},
    {CONCRETE, "--target compressive_strength bias=4 scale=false", false},
};

TEST_EACH(liblinear_predict_gives_our_predictions, G_N_ELEMENTS(exports)) {
    json_t *classes =
        json_object_get(fit_and_export(exports[_i].data, exports[_i].arguments), "classes");
    size_t n_shares = exports[_i].probabilities ? json_array_size(classes) : 0;
    json_t *ours =
        at(cli_json("predict model.gtm %s %s", exports[_i].data, n_shares ? "--probabilities" : ""),
           "predictions");
    succeed(shell("liblinear-predict -q -b %d rows ours.model theirs", n_shares > 0));
    /* With probabilities, a first line lists the labels in the order of their columns. */
    GArray *theirs = numbers_in(read_file("theirs"));
    ck_assert_uint_eq(theirs->len, n_shares + json_array_size(ours) * (1 + n_shares));
    for (size_t row = 0; row < json_array_size(ours); row++) {
        json_t *one = json_array_get(ours, row);
        size_t first = n_shares + row * (1 + n_shares);
        if (json_array_size(classes))
            ck_assert(
                json_equal(at(one, "prediction"), json_array_get(classes, number(theirs, first))));
        else
            ck_assert_double_eq_tol(number_at(one, "prediction"), number(theirs, first), 1e-9);
        for (size_t k = 0; k < n_shares; k++) {
            const char *class = json_string_value(json_array_get(classes, number(theirs, k)));
            ck_assert_double_eq_tol(number_at(one, format("probabilities.%s", class)),
                                    number(theirs, first + 1 + k), 1e-6);
        }
    }
}

TEST(sparse_rows_give_the_weights_of_liblinear_train) {
    write_file("d.svm", "1 2:1.5 70:-1\n0 1:2 2:0.5\n1 9:3 70:-2\n0 1:1 9:-1\n0\n1 2:4\n");
    fit_and_export("d.svm", "scale=false");
    succeed(shell("liblinear-train -q -s 0 -B 1 d.svm theirs.model"));
    GArray *ours = weights_in("ours.model"), *theirs = weights_in("theirs.model");
    ck_assert_uint_eq(ours->len, 71);
    for (size_t i = 0; i < ours->len; i++)
        ck_assert_double_eq_tol(number(ours, i), number(theirs, i), 1e-12);
}

static const char *const ways[] = {"--workers 0", "--workers 1 --no-share", "--workers 8"};

TEST_EACH(random_solvers_give_the_same_bits_however_they_run, G_N_ELEMENTS(ways)) {
    const char *search = "search linear " HEART " --target class --metric cross_entropy --cv 3 "
                         "solver=logistic-dual,l1-logistic,logistic cost=0.01,1 bias=-1,1,5";
    ck_assert(json_equal(at(cli_json("%s --workers 2", search), "candidates"),
                         at(cli_json("%s %s", search, ways[_i]), "candidates")));
}

TEST(the_iteration_cap_is_reported) {
    json_t *result = cli_json("search linear " HEART " --target class --cv 2 scale=false "
                              "solver=hinge cost=1e-7,100");
    ck_assert(json_is_true(at(result, "candidates.0.converged")));
    ck_assert(json_is_false(at(result, "candidates.1.converged")));
}

/* LIBLINEAR caps some inner loops here, and then goes on to meet its stopping rule. */
TEST(a_capped_inner_loop_is_not_a_failure_to_converge) {
    json_t *result = cli_json("fit linear " GLASS " 'Type ~ .' solver=6 cost=1024");
    ck_assert(json_is_true(at(result, "converged")));
}

TEST(a_class_that_a_split_lacks_gets_one_rows_share) {
    /* A fit on n rows that lack u classes gives each of those 1 / (n + u). The first fold, all b,
     * is fitted on 4 rows without b; the second, of a and c, on 2 rows without either. */
    write_file("d.csv", "x,y,fold\n2,b,1\n1,b,1\n1,a,2\n3,c,2\n4,a,2\n2,c,2\n");
    outcome run = shell("gridtune search linear d.csv 'y ~ x' --fold-column fold --workers 0 "
                        "class.weights=inverse --as-given --metric cross_entropy --json");
    json_t *result = json_loads(succeed(run), 0, NULL);
    ck_assert_double_eq_tol(number_at(result, "candidates.0.folds.0"), log(4 + 1), 1e-9);
    ck_assert_double_eq_tol(number_at(result, "candidates.0.folds.1"), log(2 + 2), 1e-9);
    json_decref(result);
    ck_assert_msg(!strstr(run.err, "WARNING"), "%s", run.err);
}

TEST(a_row_far_from_every_class_still_has_probabilities) {
    write_file("d.csv", "x,y\n1,a\n1,b\n2,c\n1,a\n2,b\n1,c\n");
    write_file("far.csv", "x\n1e6\n");
    cli_json("fit linear d.csv 'y ~ x' scale=false bias=-1 --save model.gtm");
    json_t *shares =
        at(cli_json("predict model.gtm far.csv --probabilities"), "predictions.0.probabilities");
    ck_assert_double_eq_tol(number_at(shares, "b"), 0.5, 1e-6);
    ck_assert_double_eq_tol(number_at(shares, "c"), 0.5, 1e-6);
}

TEST(values_that_would_overflow_are_refused) {
    write_file("d.csv", "x,y\n1e200,a\n2,b\n-3,a\n1,b\n");
    outcome run = shell("gridtune fit linear d.csv 'y ~ x' scale=false");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "1e+200");
}
