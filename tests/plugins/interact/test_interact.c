#include "plugins/common/steps.h"

/* Four uniform columns, of which b is 1,000 times larger, and a factor. The response tells whether
 * `hidden` of a and b is near `middle`, and follows u too. */
static const char *write_hidden(double (*hidden)(double a, double b), double middle,
                                bool has_classes) {
    g_autoptr(GString) text = g_string_new("u,f,a,v,b,y\n");
    uint64_t state = 1;
    for (size_t i = 0; i < 600; i++) {
        double u = 1 + next_unit(&state), a = next_unit(&state);
        double v = next_unit(&state), b = 1000 * next_unit(&state);
        g_string_append_printf(text, "%.17g,f%zu,%.17g,%.17g,%.17g,", u, i % 3, a, v, b);
        bool is_near = fabs(hidden(a, b) / middle - 1) < 0.4;
        if (has_classes)
            g_string_append_printf(text, "%s\n", is_near ? "near" : u > 1.5 ? "high" : "low");
        else
            g_string_append_printf(text, "%.6f\n", is_near + u * u + (double)(i % 3));
    }
    return write_file("hidden.csv", text->str);
}

static double ratio(double a, double b) {
    return a / b;
}

static double product(double a, double b) {
    return a * b;
}

TEST_EACH(the_columns_are_kept_and_the_hidden_term_comes_first, 4) {
    bool is_ratio = _i % 2;
    const char *path = write_hidden(is_ratio ? ratio : product, is_ratio ? 0.0004 : 200, _i / 2);
    recording got = record_steps("interact", path, "columns=7", NULL);
    ck_assert_uint_eq(got.n_columns, 7);
    ck_assert_str_eq(got.first_name, "u");
    for (size_t i = 0; i < got.n_rows; i++) {
        const double *row = got.x + 7 * i;
        double a = row[2], b = row[4];
        ck_assert_double_eq(row[1], (double)(i % 3));
        /* The ratio may be either way up. */
        double term = is_ratio ? fmin(row[5], 1 - row[5]) : row[5];
        ck_assert_double_eq_tol(term / (is_ratio ? fmin(a, b) / (a + b) : a * b), 1, 1e-9);
    }
}

/* Columns of one unit are subtracted as they are, though their spreads differ. */
TEST(a_tree_of_one_split_finds_a_difference_and_is_saved) {
    g_autoptr(GString) text = g_string_new("income,costs,f,y\n");
    uint64_t state = 1;
    for (size_t i = 0; i < 400; i++) {
        double income = 100 * next_unit(&state) - 50, costs = 40 * next_unit(&state) - 20;
        g_string_append_printf(text, "%.3f,%.3f,f%zu,%s\n", income, costs, i % 3,
                               income > costs ? "gain" : "loss");
    }
    const char *printed =
        output_of("gridtune fit interact+rpart %s 'y ~ .' maxdepth=1 --save m.gtm",
                  write_file("d.csv", text->str));
    assert_contains(printed, "interact1 = income - costs\n");
    write_file("new.csv", "income,costs,f\n19,18,f0\n18,19,f1\n-18,-19,new\n-19,-18,f2\n");
    assert_contains(output_of("gridtune predict m.gtm new.csv"), "\ngain\nloss\ngain\nloss\n");
}

TEST(the_model_still_gets_factors) {
    const char *printed =
        output_of("gridtune fit interact+rpart %s 'y ~ .'", write_hidden(product, 200, false));
    assert_contains(printed, " f=f0");
}

/* The product of the first two rows overflows, and the third row's ratio is 0 / 0. */
TEST(terms_are_finite_or_missing_and_those_past_the_last_are_0) {
    g_autoptr(GString) text = g_string_new("a,b,y\n1e200,1e200,1\n1e300,1e300,2\n0,0,3\n,1,4\n");
    for (size_t i = 1; i < 40; i++)
        g_string_append_printf(text, "%zu,%zu,%zu\n", i, i * 7 % 40, i * (i * 7 % 40));
    recording got = record_steps("interact", write_file("d.csv", text->str), "columns=5", NULL);
    for (size_t i = 0; i < got.n_rows; i++) {
        for (size_t j = 2; j < 4; j++)
            ck_assert(i == 3 ? isnan(got.x[5 * i + j]) : fabs(got.x[5 * i + j]) <= 1e150);
        ck_assert_double_eq(got.x[5 * i + 4], 0);
    }
}

/* With 380 terms to choose from, one that had seen the held-out rows would seem to predict them. */
TEST(terms_of_noise_do_not_score_above_chance) {
    json_t *result = cli_json("search interact+glm %s 'y ~ .' columns=50 lambda=0.01 alpha=0",
                              write_noise(200, 20, 2, 1));
    ck_assert_double_gt(number_at(result, "best.score"), 0.42);
}
