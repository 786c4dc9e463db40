#include "plugins/common/steps.h"

/* Two factors of `n_levels` levels. Each combination has a response of its own, which neither
 * factor says anything about alone; or else the response is noise. */
static const char *write_pairs(size_t n_rows, size_t n_levels, bool is_noise) {
    g_autoptr(GString) text = g_string_new("a,b,x,y\n");
    uint64_t state = 1;
    for (size_t i = 0; i < n_rows; i++) {
        size_t a = (size_t)(next_unit(&state) * (double)n_levels);
        size_t b = (size_t)(next_unit(&state) * (double)n_levels);
        double x = next_unit(&state);
        bool is_high = is_noise ? next_unit(&state) < 0.5 : (a + b) % 2;
        g_string_append_printf(text, "a%zu,b%zu,%.4f,%s\n", a, b, x, is_high ? "high" : "low");
    }
    return write_file("pairs.csv", text->str);
}

/* The response has mean 2 and a largest deviation of 2. With ten rows and ten folds, each row is
 * encoded from all the others. */
TEST(a_training_row_gets_the_shrunk_mean_of_the_others) {
    write_file("d.csv", "a,x,y\np,1,4\np,2,3\np,3,4\np,4,3\np,5,2\n"
                        "q,6,0\nq,7,1\nq,8,0\nq,9,1\nr,10.5,2\n");
    recording got =
        record_steps("encode", "d.csv", "columns=4 smoothing=1", "task", "regression", NULL);
    const double means[] = {4 / 5.,  5 / 5.,  4 / 5.,  5 / 5.,  6 / 5.,
                            -4 / 4., -5 / 4., -4 / 4., -5 / 4., 0};
    const double others[] = {4, 4, 4, 4, 4, 3, 3, 3, 3, 0};
    for (size_t i = 0; i < 10; i++) {
        ck_assert_double_eq_tol(got.x[4 * i], means[i] / 2, 1e-6);
        ck_assert_double_eq(got.x[4 * i + 1], i < 9 ? (double)i + 1 : 10.5);
        ck_assert_double_eq_tol(got.x[4 * i + 2], sqrt(others[i] * 10 / 9), 1e-6);
        ck_assert_double_eq(got.x[4 * i + 3], 0);
    }
}

TEST_EACH(a_pair_of_factors_is_learned_whether_or_not_they_are_encoded, 2) {
    json_t *result =
        cli_json("search rpart,encode+rpart %s 'y ~ .' cp=0.05 minsplit=20 --max-levels %d",
                 write_pairs(3000, 12, false), _i ? 5 : 100);
    ck_assert_double_gt(number_at(result, "candidates.0.score"), _i ? 0.4 : -1);
    ck_assert_double_lt(number_at(result, "candidates.1.score"), 0.01);
}

/* Most combinations have one row, whose own response would give it away. */
TEST(a_row_learns_nothing_of_its_own_response) {
    recording got = record_steps("encode", write_pairs(2000, 60, true), "columns=6", NULL);
    double agreement = 0;
    double n_known = 0;
    for (size_t i = 0; i < got.n_rows; i++) {
        double mean = got.x[6 * i + 5];
        n_known += mean != 0;
        agreement += mean != 0 && (mean > 0) == (got.y[i] == 1);
    }
    ck_assert_double_gt(n_known, 500);
    ck_assert_double_eq_tol(agreement / n_known, 0.5, 0.08);
}

TEST(a_saved_chain_predicts_known_pairs_and_takes_new_levels) {
    output_of("gridtune fit encode+rpart %s 'y ~ .' --max-levels 5 --save m.gtm",
              write_pairs(3000, 12, false));
    write_file("new.csv", "a,b,x\na1,b2,0.5\na3,b7,0.5\nnew,b1,0.5\n");
    assert_contains(output_of("gridtune predict m.gtm new.csv"), "\nhigh\nlow\n");
}
