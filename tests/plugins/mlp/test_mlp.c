/* What mlp learns, through the command line. `gridtune check`, in conformance/shipped, covers the
 * contract: single rows, shared fits, saving, damaged bytes and failed allocations. */
#include "support/command.h"

#include <math.h>

#define HEART EXAMPLE("heart.csv") " 'class ~ .'"

/* Writes `count` lines of an awk expression in i and in u and v, which are uniform on -1 to 1. */
static void write_rows(const char *header, int count, const char *line) {
    output_of("awk 'BEGIN { srand(1); OFS = \",\"; print \"%s\"; for (i = 0; i < %d; i++) { "
              "u = 2 * rand() - 1; v = 2 * rand() - 1; print %s } }' > d.csv",
              header, count, line);
}

/* Fits to d.csv, and gives the last column of the predictions for the rows of `table`. */
static const double *predictions(const char *values, const char *table, const char *options) {
    write_file("new.csv", table);
    output_of("gridtune fit mlp d.csv --target y %s --save m.gtm", values);
    g_auto(GStrv) lines =
        g_strsplit(output_of("gridtune predict m.gtm new.csv %s", options), "\n", -1);
    double *numbers = keep(g_new0(double, g_strv_length(lines)), g_free);
    for (size_t i = 1; *lines[i]; i++) {
        const char *comma = strrchr(lines[i], ',');
        numbers[i - 1] = g_ascii_strtod(comma ? comma + 1 : lines[i], NULL);
    }
    return numbers;
}

TEST(it_learns_a_product_of_two_columns) {
    write_rows("u,v,y", 1000, "u, v, 100 + 10 * u * v");
    const double *got = predictions("", "u,v\n0.5,0.5\n-0.5,0.8\n0,0.3\n", "");
    ck_assert_double_eq_tol(got[0], 102.5, 0.3);
    ck_assert_double_eq_tol(got[1], 96, 0.3);
    ck_assert_double_eq_tol(got[2], 100, 0.3);
}

TEST(it_learns_the_quadrants_as_four_classes) {
    write_rows("u,v,y", 600, "u, v, \"c\" (u > 0) + 2 * (v > 0)");
    ck_assert_double_lt(number_at(cli_json("search mlp d.csv --target y dropout=0 --cv 2 "
                                           "--metric error"),
                                  "best.score"),
                        0.05);
}

/* The response is 10 for every third level, and 0 otherwise. */
TEST(it_learns_each_level_of_a_factor_and_bears_a_new_one) {
    write_rows("f,v,y", 900, "\"L\" i % 30, v, (i % 3 ? 0 : 10)");
    const double *got = predictions("", "f,v\nL27,0\nL28,0\nnew,0\n", "");
    ck_assert_double_eq_tol(got[0], 10, 0.5);
    ck_assert_double_eq_tol(got[1], 0, 0.5);
    ck_assert(got[2] >= 0 && got[2] <= 10);
}

TEST_EACH(a_missing_value_is_not_taken_for_the_median, 2) {
    write_rows("u,y", 600, "(i % 4 ? u : \"NA\"), (i % 4 ? u : 5)");
    const double *got = predictions(_i ? "bins=0" : "", "u\nNA\n0\n", "");
    ck_assert_double_eq_tol(got[0], 5, 0.3);
    ck_assert_double_eq_tol(got[1], 0, 0.3);
}

TEST(an_outlier_spoils_nothing_and_predictions_keep_to_the_range_seen) {
    write_rows("u,y", 400, "(i ? u : 1e300), (i ? u : 1)");
    const double *got = predictions("", "u\n0.5\n1e308\n-1e308\n", "");
    ck_assert_double_eq_tol(got[0], 0.5, 0.1);
    ck_assert(got[1] > 0.8 && got[1] <= 1);
    ck_assert(got[2] < -0.8 && got[2] >= -1);
}

TEST(a_constant_response_is_predicted) {
    write_rows("u,y", 30, "u, 2.5");
    ck_assert_double_eq(predictions("", "u\n0\n", "")[0], 2.5);
}

/* Half of the rows say 1 and weigh 3, and half say 0 and weigh 1, so the mean is 3/4. */
TEST_EACH(weights_count_as_copies, 2) {
    write_rows("u,w,y", 2000,
               _i ? "i % 4 < 2, 1 + i % 2 * 2, (i % 2 ? \"yes\" : \"no\")"
                  : "i % 4 < 2, 1 + i % 2 * 2, i % 2 + 0.5");
    const double *got = predictions("--weight-column w early.stopping=0 epochs=20", "u\n0\n",
                                    _i ? "--probabilities" : "");
    ck_assert_double_eq_tol(got[0], _i ? 0.75 : 1.25, 0.02);
}

/* The labels are noise, so no model can beat log 2, and one that learns them does much worse. */
TEST(early_stopping_keeps_it_from_learning_noise) {
    write_rows("u,v,a,b,y", 300, "u, v, rand(), rand(), (rand() < 0.5 ? \"a\" : \"b\")");
    json_t *search = cli_json("search mlp d.csv --target y epochs=300 dropout=0 weight.decay=0 "
                              "early.stopping=0,10 --cv 2 --metric cross_entropy");
    ck_assert_double_lt(number_at(search, "best.score"), log(2) + 0.03);
    ck_assert_double_gt(
        fmax(number_at(search, "candidates.0.score"), number_at(search, "candidates.1.score")), 1);
}

TEST(epochs_are_rounded_down_to_a_checkpoint) {
    const int asked[] = {7, 13, 37, 100, 139}, run[] = {7, 12, 35, 100, 120};
    write_rows("u,y", 20, "u, v");
    for (size_t i = 0; i < G_N_ELEMENTS(asked); i++) {
        json_t *fit = cli_json("fit mlp d.csv --target y early.stopping=0 epochs=%d", asked[i]);
        assert_contains(text_at(fit, "summary"), format("Epochs:           %d\n", run[i]));
    }
}

TEST(one_fit_serves_every_number_of_epochs_with_the_same_bits) {
    const char *search = "search mlp " HEART " epochs=1,4,13,40 early.stopping=0,2 dropout=0.1 "
                         "--cv 2 --metric cross_entropy";
    json_t *shared = cli_json("%s --workers 2", search);
    json_t *apart = cli_json("%s --workers 1 --no-share", search);
    for (size_t i = 0; i < 8; i++) {
        const char *folds = format("candidates.%zu.folds", i);
        ck_assert(json_equal(at(shared, folds), at(apart, folds)));
    }
}

TEST(a_batch_that_threads_share_gives_the_same_bits_and_still_learns) {
    write_rows("u,v,y", 700, "u, v, u * v");
    const char *values = "networks=1 width=96 batch.size=256 epochs=60 early.stopping=0";
    const char *table = "u,v\n0.5,0.5\n-0.5,0.8\n";
    const double *alone = predictions(format("%s --workers 1", values), table, "");
    const double *shared = predictions(format("%s --workers 2", values), table, "");
    ck_assert_mem_eq(alone, shared, 2 * sizeof *alone);
    ck_assert_double_eq_tol(shared[0], 0.25, 0.05);
    ck_assert_double_eq_tol(shared[1], -0.4, 0.05);
}

TEST(a_row_gets_the_same_bits_in_any_batch) {
    output_of("gridtune fit mlp " HEART " epochs=5 --save m.gtm");
    const char *predict = "gridtune predict m.gtm new.csv --probabilities | tail -n 1";
    const char *in_all = output_of("cp " EXAMPLE("heart.csv") " new.csv && %s", predict);
    for (int count = 1; count < 70; count += 17)
        ck_assert_str_eq(in_all, output_of("f=" EXAMPLE("heart.csv") "; (head -n 1 $f; tail -n %d "
                                                                     "$f) > new.csv && %s",
                                           count, predict));
}

TEST(networks_that_cannot_fit_in_memory_are_refused) {
    outcome run = shell("gridtune fit mlp " HEART " width=4096 layers=8 networks=100");
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, "lower width, networks or epochs");
}

TEST(it_learns_a_class_that_appears_only_in_the_last_period) {
    write_rows("t,u,y", 400,
               "i, (i < 370 ? u : 3 + u), (i >= 370 ? \"c\" : u > 0 ? \"b\" : \"a\")");
    ck_assert_double_gt(predictions("--time-column t", "t,u\n400,3\n", "--probabilities")[0], 0.8);
}

#if defined(__x86_64__)
/* A processor that lacks AVX-512 runs the same code both times. */
TEST(avx512_and_avx2_give_the_same_bits) {
    const char *run = "gridtune fit mlp " HEART " networks=1 epochs=8 --save m.gtm > log && "
                      "gridtune predict m.gtm " EXAMPLE("heart.csv") " --probabilities";
    ck_assert(g_str_equal(output_of("%s", run), output_of("export GRIDTUNE_ISA=avx2; %s", run)));
}
#endif
