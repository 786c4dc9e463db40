/* The units of the response, a predictor or the weights do not decide what a search finds. */
#include "support/command.h"

#include <glob.h>
#include <math.h>

/* Enough that a few rows near the boundary, which other bin edges may move, stay below the margin.
 */
enum {
    N_ROWS = 300,
    SEED = 1
};

/* A column is written as value * factor + shift. A factor of 0 leaves it alone. */
typedef struct unit {
    double factor;
    double shift;
} unit;

typedef struct change {
    unit y;
    unit x;
    unit w;
} change;

static const change unchanged = {0};
/* Each column is made large, small and distant, and never in the way that another is. */
static const change changes[] = {
    {.y = {1e9, 0}, .x = {1e-9, 0}},
    {.y = {1e-9, 0}, .x = {1, 1e9}, .w = {1e9, 0}},
    {.y = {1, 1e9}, .x = {1e9, 0}, .w = {1e-9, 0}},
};

/* The changes all reach the same code, so one is enough for the slow sanitizers. */
#ifdef __SANITIZE_ADDRESS__
#define N_CHANGES 1
#else
#define N_CHANGES G_N_ELEMENTS(changes)
#endif

static double in_units(unit how, double value) {
    return how.factor == 0 ? value : value * how.factor + how.shift;
}

/* The response is 2 x + z and some noise, or its sign. `c` is 0.3, rounded in two ways. */
static void write_table(guint32 seed, bool classes, change how) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new("x,z,c,w,y\n");
    for (int i = 0; i < N_ROWS; i++) {
        double x = g_rand_double_range(random, -2, 2);
        double z = g_rand_double_range(random, -2, 2);
        double w = g_rand_double_range(random, 0.6, 1.5);
        double y = 2 * x + z + g_rand_double_range(random, -0.5, 0.5);
        g_string_append_printf(text, "%.17g,%.17g,%s,%.17g,%.17g\n", in_units(how.x, x), z,
                               i % 3 ? "0.3" : "0.30000000000000004", in_units(how.w, w),
                               classes ? y > 0 : in_units(how.y, y));
    }
    write_file("d.csv", text->str);
}

static glob_t plugins;

static size_t find_plugins(void) {
    if (!plugins.gl_pathv)
        glob(PLUGIN_DIR "/*.so", 0, NULL, &plugins);
    return plugins.gl_pathc;
}

static bool supports(const char *model, const char *ability) {
    return json_is_true(at(cli_json("models '%s'", model), format("capabilities.%s", ability)));
}

/* A step is tried before a linear model. */
static const char *model_at(int index) {
    const char *path = plugins.gl_pathv[index];
    return supports(path, "step") ? format("%s+glm", path) : path;
}

static double best_score(const char *model, bool classes, bool weighted) {
    json_t *search =
        cli_json("search '%s' d.csv 'y ~ x + z' --cv 3 --no-refit --metric %s %s", model,
                 classes ? "accuracy" : "r2", weighted ? "--weight-column w" : "");
    return number_at(search, "best.score");
}

TEST_EACH(a_default_search_finds_as_good_a_model_in_any_units, 2 * find_plugins()) {
    const char *model = model_at(_i / 2);
    bool classes = _i % 2;
    if (!supports(model, classes ? "classification" : "regression"))
        return;
    bool weighted = supports(model, "weights");
    write_table(SEED, classes, unchanged);
    double usual = best_score(model, classes, weighted);
    ck_assert_msg(usual > 0.8, "%s scores only %g", model, usual);
    for (size_t k = 0; k < N_CHANGES; k++) {
        write_table(SEED, classes, changes[k]);
        double score = best_score(model, classes, weighted);
        ck_assert_msg(fabs(score - usual) < 0.02, "%s: %g with change %zu, and otherwise %g", model,
                      score, k, usual);
    }
}

TEST_EACH(a_sparse_column_may_be_far_from_zero, find_plugins()) {
    const char *model = model_at(_i);
    if (!supports(model, "regression"))
        return;
    double scores[2];
    for (int shifted = 0; shifted < 2; shifted++) {
        write_table(SEED, false, (change){.x = {1, shifted * 1e9}});
        output_of("awk -F, 'NR > 1 { print $5, \"1:\" $1, \"2:\" $2 }' d.csv > d.svm");
        json_t *search = cli_json("search '%s' d.svm --cv 3 --no-refit --metric r2", model);
        scores[shifted] = number_at(search, "best.score");
    }
    ck_assert_msg(fabs(scores[1] - scores[0]) < 0.02, "%s: %g, and otherwise %g", model, scores[1],
                  scores[0]);
}

/* Column 1 has a mean of 101 and a standard deviation of 1. */
TEST(a_saved_model_centres_a_sparse_column_that_a_row_lacks) {
    write_file("d.svm", "0.5 1:100 2:1\n1.5 1:101\n2.5 1:102\n");
    write_file("new.svm", "0 1:103\n0\n");
    output_of("gridtune fit ksvm d.svm --save m.gtm");
    const char *rows = output_of("gridtune export m.gtm --prepared new.svm");
    assert_contains(rows, " 1:2\n");
    assert_contains(rows, " 1:-101\n");
}

static const char *const scaling_models[] = {"glm", "glm lambda=0.001", "linear", "knn", "svm",
                                             "ksvm"};

TEST_EACH(a_spread_at_the_level_of_rounding_is_no_spread, G_N_ELEMENTS(scaling_models)) {
    if (shell("gridtune models %.*s", (int)strcspn(scaling_models[_i], " "), scaling_models[_i])
            .status)
        return; /* it was not built */
    g_auto(GStrv) words = g_strsplit(scaling_models[_i], " ", 2);
    write_table(SEED, false, unchanged);
    write_file("new.csv", "x,z,c\n1,0,0.3\n1,0,0.3001\n-1,0,0.3\n-1,0,0.2\n");
    output_of("gridtune fit %s d.csv 'y ~ x + z + c' --save m.gtm %s", words[0],
              words[1] ? words[1] : "");
    const char *line = output_of("gridtune predict m.gtm new.csv");
    for (int i = 0; i < 4; i++) {
        line = strchr(line, '\n') + 1;
        ck_assert_double_eq_tol(g_ascii_strtod(line, NULL), i < 2 ? 2 : -2, 0.5);
    }
}

static const char *default_grid_of(const char *model, const char *parameter, const char *more) {
    json_t *search = cli_json("search %s d.csv 'y ~ x + z' --cv 2 %s", model, more);
    double least = INFINITY;
    for (size_t i = 0; i < json_array_size(at(search, "candidates")); i++)
        least = fmin(least, number_at(search, format("candidates.%zu.params.%s", i, parameter)));
    return format("%.15g", least);
}

/* The response's standard deviation is about 2.6, and the mean weight about 1.05. */
TEST(default_grids_follow_the_data_and_given_values_do_not) {
    write_table(SEED, false, (change){.y = {1e9, 0}});
    ck_assert_str_eq(default_grid_of("glm", "lambda", ""), "100");
    ck_assert_str_eq(default_grid_of("glm", "lambda", "lambda=default alpha=0,1"), "100");
    ck_assert_str_eq(default_grid_of("glm", "lambda", "lambda=0.5,2"), "0.5");
    write_table(SEED, false, (change){.w = {5000, 0}});
    ck_assert_str_eq(default_grid_of("ksvm", "cost", "--weight-column w"), "0.00025");
    ck_assert_str_eq(default_grid_of("ksvm", "cost", "--weight-column w cost=0.001,0.01"), "0.001");
}

/* Of 40 columns only two matter, so 60 rows need a penalty. */
static double r2_of_wide_table(double factor) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int j = 0; j < 40; j++)
        g_string_append_printf(text, "x%d,", j);
    g_string_append(text, "y\n");
    for (int i = 0; i < 60; i++) {
        double y = g_rand_double_range(random, -0.7, 0.7);
        for (int j = 0; j < 40; j++) {
            double x = g_rand_double_range(random, -1, 1);
            y += j < 2 ? x : 0;
            g_string_append_printf(text, "%.6f,", x);
        }
        g_string_append_printf(text, "%.17g\n", y * factor);
    }
    write_file("wide.csv", text->str);
    return number_at(cli_json("search glm wide.csv --target y --metric r2"), "best.score");
}

TEST(a_penalty_is_found_in_any_units) {
    double usual = r2_of_wide_table(1);
    ck_assert_double_gt(usual, 0.6);
    ck_assert_double_eq_tol(r2_of_wide_table(1e9), usual, 1e-4);
    ck_assert_double_eq_tol(r2_of_wide_table(1e-9), usual, 1e-4);
}

TEST_EACH(probabilities_do_not_depend_on_the_units_of_the_weights, 2) {
    const char *search = "search ksvm d.csv 'y ~ x + z' --weight-column w --metric cross_entropy";
    write_table(1, true, unchanged);
    double usual = number_at(cli_json("%s", search), "best.score");
    write_table(1, true, (change){.w = {_i ? 1e9 : 1e-9, 0}});
    ck_assert_double_eq_tol(number_at(cli_json("%s", search), "best.score"), usual, 0.03);
}

/* About the mean time, the products sum to 11.5 and the squares to 5. */
TEST(a_unix_time_keeps_its_slope) {
    write_file("d.csv", "t,y\n1700000001,1.5\n1700000002,4.5\n1700000003,5\n1700000004,9\n");
    const char *summary = text_at(cli_json("fit lm d.csv 'y ~ t'"), "summary");
    ck_assert_double_eq_tol(g_ascii_strtod(strstr(summary, "\nt ") + 2, NULL), 2.3, 1e-8);
}

/* The residuals are -0.5, 1 and -0.5, so their squares sum to 1.5. */
TEST(a_summary_is_for_the_weights_as_given) {
    write_file("d.csv", "x,y,w\n1,1,0.01\n2,3.5,0.01\n3,3,0.01\n");
    assert_contains(text_at(cli_json("fit lm d.csv 'y ~ x' --weight-column w"), "summary"),
                    "Residual deviance: 0.015 on");
}
