/* Coefficients against R's and glmnet's, which expected.R wrote down. */
#include "summary.h"

#include <math.h>

#define N_UNPENALISED 8
#define N_PENALISED 43
#define LARGE_RIDGE 6 /* a case that is read in single precision */

static json_t *expected(const char *kind, int index, size_t count) {
    json_t *all = json_load_file(SOURCE_DIR "/tests/plugins/glm/expected.json", 0, NULL);
    keep(all, (GDestroyNotify)json_delete);
    ck_assert_uint_eq(json_array_size(at(all, kind)), count);
    return at(all, format("%s.%d", kind, index));
}

static int draw(uint64_t *state) {
    *state = *state * 16807 % 2147483647;
    return (int)(*state % 1000);
}

/* Correlated columns, of which the first three bear on the response. With `thinning`, all but the
 * first keep only their multiples of it. */
static const char *write_synthetic(int n_rows, int n_columns, int n_classes, int thinning) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int j = 0; j < n_columns; j++)
        g_string_append_printf(text, "x%d,", j + 1);
    g_string_append(text, "y\n");
    static const int slopes[] = {2, -1, 1};
    uint64_t state = 1;
    for (int i = 0; i < n_rows; i++) {
        int common = draw(&state), signal = 1250;
        for (int j = 0; j < n_columns; j++) {
            int x = draw(&state) + common / 4;
            x = j && thinning && x % thinning ? 0 : x;
            signal += j < 3 ? slopes[j] * x : 0;
            g_string_append_printf(text, "%d,", x);
        }
        signal += draw(&state);
        g_string_append_printf(text, "%d\n", n_classes ? signal / 600 % n_classes : signal);
    }
    return write_file("synthetic.csv", text->str);
}

static const char *summary_of(const json_t *one) {
    const char *data = json_is_array(at(one, "data"))
                           ? write_synthetic(number_at(one, "data.0"), number_at(one, "data.1"),
                                             number_at(one, "data.2"),
                                             json_integer_value(json_array_get(at(one, "data"), 3)))
                           : format("%s%s", EXAMPLE(""), text_at(one, "data"));
    json_t *fit = cli_json("fit %s %s %s", text_at(one, "model"), data, text_at(one, "arguments"));
    return text_at(fit, "summary");
}

static double item(const json_t *one, const char *list, size_t i) {
    return number_at(one, format("%s.%zu", list, i));
}

static void assert_near(double got, double wanted, double share, const char *what) {
    ck_assert_msg(fabs(got - wanted) <= share * fabs(wanted), "%s: %.10g, not %.10g", what, got,
                  wanted);
}

TEST_EACH(without_a_penalty_it_gives_rs_summary, N_UNPENALISED) {
    json_t *one = expected("unpenalised", _i, N_UNPENALISED);
    const char *summary = summary_of(one);
    size_t table = 0;
    for (size_t i = 0; i < json_array_size(at(one, "names")); i++) {
        const char *name = text_at(one, format("names.%zu", i));
        table += i && g_str_equal(name, "(Intercept)");
        assert_near(figure_of(summary, table, name, ESTIMATE), item(one, "estimates", i), 1e-6,
                    name);
        assert_near(figure_of(summary, table, name, STANDARD_ERROR), item(one, "errors", i), 1e-5,
                    name);
        assert_near(figure_of(summary, table, name, CHANCE), item(one, "chances", i), 6e-3, name);
    }
    static const char *const labels[] = {"Null deviance:", "Residual deviance:", "AIC:"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        assert_near(figure_after(summary, labels[i]), item(one, "goodness", i), 1e-7, labels[i]);
}

/* To 1e-3 of itself, or of what moves the score by 1 over a standard deviation of its column. */
TEST_EACH(with_a_penalty_it_gives_glmnets_coefficients, N_PENALISED) {
    json_t *one = expected("penalised", _i, N_PENALISED);
    const char *summary = summary_of(one);
    size_t n_names = json_array_size(at(one, "names"));
    for (size_t i = 0; i < json_array_size(at(one, "estimates")); i++) {
        const char *name = text_at(one, format("names.%zu", i % n_names));
        double wanted = item(one, "estimates", i);
        double unit = fmin(1 / item(one, "spreads", i % n_names), 1);
        double got = figure_of(summary, i / n_names, name, ESTIMATE);
        ck_assert_msg(fabs(got - wanted) <= 1e-3 * fmax(fabs(wanted), unit),
                      "%s: %s is %.8g, not %.8g", text_at(one, "arguments"), name, got, wanted);
    }
}

/* One shape for each solver. The lambdas lie on the ladder, between its rungs and above it. */
static const struct {
    int n_rows, n_columns, n_classes;
    const char *values;
    int thinning;
} searches[] = {
    {200, 12, 2, "lambda=0,1e-4,0.003,0.01,50 alpha=0,0.5,1 scale=true,false", 0},
    {200, 12, 0, "lambda=0,0.03,1,70 alpha=0,1 family=gaussian,poisson", 0},
    {30, 90, 3, "lambda=0,1e-3,0.02 alpha=0,0.3", 0},
    {30, 1300, 0, "lambda=0,3,10 alpha=0,1", 0},
    {1800, 290, 2, "lambda=0,0.004,0.01 alpha=0,1", 0},
    {900, 110, 3, "lambda=1e-3,0.004,0.02 alpha=0,1", 0},
    {800, 420, 0, "lambda=1e-6,3,3000,1e5 alpha=0,1", 0},
    {1000, 600, 0, "lambda=0,3,3000 alpha=0,1", 20},
    {5200, 100, 3, "lambda=0,1e-3,0.02 alpha=0,1", 20},
};

TEST_EACH(a_score_depends_on_neither_sharing_nor_the_grid, G_N_ELEMENTS(searches)) {
    const char *data = write_synthetic(searches[_i].n_rows, searches[_i].n_columns,
                                       searches[_i].n_classes, searches[_i].thinning);
    const char *search =
        format("search glm %s 'y ~ .' --cv 2 --metric %s %s", data,
               searches[_i].n_classes ? "cross_entropy" : "rmse", searches[_i].values);
    json_t *shared = at(cli_json("%s --workers 0", search), "candidates");
    ck_assert(json_equal(shared, at(cli_json("%s --no-share --workers 2", search), "candidates")));
    for (size_t i = 0; i < json_array_size(shared); i++) {
        ck_assert_str_eq(text_at(shared, format("%zu.status", i)), "ok");
        ck_assert(!json_is_false(at(shared, format("%zu.converged", i))));
    }
}

static const char *const instruction_sets[] = {"baseline", "avx2"};

TEST_EACH(every_instruction_set_gives_rs_and_glmnets_fit, G_N_ELEMENTS(instruction_sets)) {
    g_setenv("GRIDTUNE_ISA", instruction_sets[_i], true);
    for (int i = 0; i < N_UNPENALISED; i++)
        without_a_penalty_it_gives_rs_summary(i);
    with_a_penalty_it_gives_glmnets_coefficients(LARGE_RIDGE);
    with_a_penalty_it_gives_glmnets_coefficients(N_PENALISED - 1);
}
