/* The model string "auto". The tables are tiny, since its work follows their size. */
#include "framework/report/samples.h"
#include "large_data.h"

#include <gridtune/plugin.h>
#include <math.h>

static void assert_same_ensemble(const json_t *first, const json_t *second) {
    assert_same_answer(first, second);
    ck_assert(json_equal(at(first, "ensemble"), at(second, "ensemble")));
}

TEST(it_gives_the_same_bits_on_any_number_of_workers_and_after_a_resume) {
    const char *data = large_data(60, "class");
    json_t *alone = cli_json("search auto %s --workers 0 --out alone", data);
    ck_assert_ptr_nonnull(note(alone, "remarks", "default_metric"));
    ck_assert_double_lt(number_at(alone, "ensemble.score"), 0.5); /* guessing gives about 0.67 */
    assert_same_ensemble(alone, cli_json("search auto %s --workers 3 --out three", data));
    json_t *resumed = cli_json("search auto %s --workers 0 --out three", data);
    ck_assert_double_eq(number_at(resumed, "fits.run"), 0);
    assert_same_ensemble(alone, resumed);
}

TEST(a_timed_run_resumes_with_the_cells_that_it_had) {
    const char *data = large_data(200, "y");
    cli_json("search auto %s --time-budget 1 --out run", data);
    json_t *resumed = cli_json("search auto %s --time-budget 2 --out run", data);
    ck_assert_double_gt(number_at(resumed, "fits.resumed"), 0);
}

TEST(a_budget_that_is_spent_at_once_still_gives_a_model) {
    cli_json("search auto %s --time-budget 1e-6 --save m.gtm", large_data(300, "class"));
    ck_assert_int_eq(shell("gridtune predict m.gtm large.csv").status, 0);
}

TEST(random_labels_score_as_chance_with_a_warning) {
    g_autoptr(GString) text = g_string_new("a,y\n");
    gt_random random = {2};
    for (size_t row = 0; row < 120; row++)
        g_string_append_printf(text, "%.4f,c%zu\n", gt_random_unit(&random), row % 2);
    json_t *result = cli_json("search auto %s --target y", write_file("d.csv", text->str));
    ck_assert_double_gt(number_at(result, "ensemble.score"), log(2) - 0.03);
    ck_assert_ptr_nonnull(note(result, "warnings", "baseline"));
}

/* The amounts are at most about 20. A fit of their logarithm would predict e^30 for the new row. */
TEST(an_outlying_predictor_does_not_give_a_vast_prediction) {
    g_autoptr(GString) text = g_string_new("a,y\n");
    for (size_t row = 0; row < 60; row++)
        g_string_append_printf(text, "%.2f,%.1f\n", (double)row / 20, exp((double)row / 20));
    json_t *result = cli_json("search auto %s --target y --test %s", write_file("d.csv", text->str),
                              write_file("new.csv", "a,y\n30,20\n"));
    ck_assert_ptr_null(note(result, "remarks", "bad_suggestion"));
    ck_assert_double_lt(number_at(result, "test.score"), 1000);
}

TEST(it_keeps_the_metric_splits_and_weights_that_are_given) {
    large_data(60, "y");
    json_t *result =
        cli_json("search auto large.csv 'y ~ a' --metric mae --cv 3 --weight-column b");
    ck_assert_str_eq(text_at(result, "metric"), "mae");
    ck_assert_uint_eq(json_array_size(at(result, "best.folds")), 3);
    /* The noise is uniform over a width of 0.5, so no model's mae is far below 0.125. */
    ck_assert_double_eq_tol(number_at(result, "ensemble.score"), 0.14, 0.05);
}

TEST(a_quantile_is_fitted_by_its_own_loss) {
    json_t *result = cli_json("search auto %s --metric pinball:0.9 --cv 2", large_data(100, "y"));
    ck_assert_str_eq(text_at(result, "best.params.distribution"), "quantile");
    ck_assert_double_eq(number_at(result, "best.params.quantile"), 0.9);
}

/* 101 levels are one too many for other models, and 505 rows are just enough for them. */
TEST(a_factor_with_rows_enough_keeps_its_levels_and_so_does_a_refit) {
    g_autoptr(GString) text = g_string_new("f,y\n");
    for (size_t row = 0; row < 505; row++)
        g_string_append_printf(text, "f%zu,%zu.%zu\n", row % 101, row % 101 % 7, row);
    const char *search = "search auto d.csv --target y --time-budget 0.1 --holdout 0.2";
    write_file("d.csv", text->str);
    ck_assert_ptr_null(note(cli_json("%s --out run", search), "remarks", "target_encoded"));
    ck_assert_ptr_null(note(cli_json("fit --from run --rank 1"), "remarks", "target_encoded"));
    ck_assert_ptr_nonnull(
        note(cli_json("%s --max-levels 100", search), "remarks", "target_encoded"));
    shell("sed -i '$d' d.csv");
    ck_assert_ptr_nonnull(note(cli_json("%s", search), "remarks", "target_encoded"));
}

static const char *const refusals[][2] = {
    {"search auto,gbm", "stands alone"},
    {"search pca+auto", "stands alone"},
    {"search auto --strategy tpe", "takes no --strategy"},
    {"fit auto", "it is for search"},
};

TEST_EACH(what_it_would_have_to_ignore_is_refused, G_N_ELEMENTS(refusals)) {
    outcome run = shell("gridtune %s %s", refusals[_i][0], large_data(20, "y"));
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, refusals[_i][1]);
}

/* ---- The model of the residuals ---- */

/* y is `slope` times a, plus 1 or -1 that other rows say nothing of. */
static json_t *search_line(int slope, double *variance) {
    g_autoptr(GString) text = g_string_new("a,b,c,y\n");
    double sum = 0, squares = 0;
    for (int i = 0; i < 80; i++) {
        double a = round(100 * sin(i * i)) / 100;
        double y = slope * a + (gt_random_derive(3, i) % 2 ? 1 : -1);
        g_string_append_printf(text, "%.2f,%.4f,%.4f,%.2f\n", a, sin(2 * i * i), sin(3 * i * i), y);
        sum += y / 80;
        squares += y * y / 80;
    }
    *variance = squares - sum * sum;
    return cli_json("search auto %s --target y --metric mse --cv 4 --save m.gtm",
                    write_file("d.csv", text->str));
}

TEST(the_steps_of_the_residual_model_follow_what_the_ensemble_explains) {
    double variance = 0;
    json_t *result = search_line(2, &variance);
    double r_squared = 1 - number_at(result, "ensemble.score") / variance;
    ck_assert_double_eq_tol(r_squared, 2.0 / 3, 0.12);
    ck_assert_double_eq_tol(number_at(cli_json("summary m.gtm"), "residual_model.params.shrinkage"),
                            0.014 * r_squared, 1e-4);
    ck_assert(json_is_null(at(search_line(0, &variance), "ensemble.residual_model")));
}

/* Each row comes three times, with 1 or -1 added to a steep line. Each of 60 trees has a leaf for
 * each three that takes 0.014 * 3 / (3 + 1) of what is left. That comes to 1 - 0.9895^60 = 0.47,
 * on top of anything that the members have learned. */
TEST(residuals_that_only_a_rows_neighbours_share_are_learned) {
    g_autoptr(GString) text = g_string_new("a,b,c,y\n");
    for (int i = 0; i < 40; i++)
        for (int copy = 0; copy < 3; copy++)
            g_string_append_printf(text, "%.4f,%.4f,%.4f,%.4f\n", sin(i * i), sin(2 * i * i),
                                   sin(3 * i * i),
                                   10 * sin(i * i) + (gt_random_derive(3, i) % 2 ? 1 : -1));
    json_t *result = cli_json("search auto %s --target y --metric rmse --save m.gtm",
                              write_file("d.csv", text->str));
    ck_assert_str_eq(text_at(result, "ensemble.residual_model"), "gbm");
    /* Two more digits take each row out of the lookup table. */
    outcome run = shell("sed '2,$s/,/01,/' d.csv > near.csv;"
                        "gridtune predict m.gtm near.csv --keep a,y | awk -F, 'NR > 1 {"
                        "sum += ($2 - 10 * $1) * ($3 - 10 * $1) } END { print sum / (NR - 1) }'");
    ck_assert_double_gt(g_ascii_strtod(run.out, NULL), 0.4);
}

TEST_EACH(the_test_score_and_explanations_are_those_of_the_saved_model, 2) {
    const char *data = large_data(90, _i ? "class" : "y");
    shell("sed -n '1p;62,$p' large.csv > test.csv; sed -i '62,$d' large.csv");
    json_t *result = cli_json("search auto %s --test test.csv --save m.gtm", data);
    ck_assert_str_eq(text_at(cli_json("summary m.gtm"), "residual_model.model"), "gbm");
    json_t *scores = cli_json("score m.gtm test.csv");
    ck_assert_double_eq_tol(number_at(scores, _i ? "scores.cross_entropy" : "scores.rmse"),
                            number_at(result, "test.score"), 1e-9);
    json_t *row =
        at(cli_json("explain m.gtm test.csv %s", _i ? "--class low" : ""), "explanations.0");
    json_t *predicted = cli_json("predict m.gtm test.csv %s", _i ? "--probabilities" : "");
    ck_assert_double_eq_tol(
        number_at(row, "base") + number_at(row, "values.0") + number_at(row, "values.1"),
        number_at(predicted, _i ? "predictions.0.probabilities.low" : "predictions.0.prediction"),
        1e-9);
}

static const char *const without_residuals[] = {"--metric mae", "--holdout 0.3",
                                                "--group-column class --cv 2"};

TEST_EACH(residuals_are_not_fitted_where_they_would_mislead, G_N_ELEMENTS(without_residuals)) {
    json_t *result = cli_json("search auto %s %s", large_data(40, "y"), without_residuals[_i]);
    ck_assert(json_is_null(at(result, "ensemble.residual_model")));
}

/* ---- A third party's plugin, which knows that y is `height` times sin(200 x) ---- */

static bool fit_wave(G_GNUC_UNUSED gridtune_call *call, G_GNUC_UNUSED const gridtune_rows *rows,
                     void **model) {
    *model = NULL;
    return true;
}

static bool predict_wave(gridtune_call *call, G_GNUC_UNUSED const void *model,
                         const gridtune_rows *rows, const gridtune_output *output) {
    for (size_t i = 0; i < rows->n_rows; i++)
        output->values[i] = call->values[0].number * sin(200 * rows->x[i]);
    return true;
}

static bool save_wave(G_GNUC_UNUSED gridtune_call *call, G_GNUC_UNUSED const void *model) {
    return true;
}

static bool load_wave(gridtune_call *call, G_GNUC_UNUSED const void *bytes,
                      G_GNUC_UNUSED size_t size, void **model) {
    return fit_wave(call, NULL, model);
}

static void suggest_wave(gridtune_problem *problem) {
    gridtune_suggestion point = {.promise = 0.5, .seconds = 1e-4};
    problem->suggest(problem, &point, "no.such.parameter=1");
    problem->suggest(problem, &point, "height=1 unit=5");
    point.is_space = true;
    problem->suggest(problem, &point, "height=2:4 unit=5");
}

static const gridtune_parameter wave_parameters[] = {
    {.name = "height", .initial = "1"}, {.name = "unit", .initial = "1"}, {0}};

static const gridtune_plugin wave = {GRIDTUNE_PLUGIN_HEAD,
                                     .name = "wave",
                                     .version = "1",
                                     .flags = GRIDTUNE_REGRESSES,
                                     .parameters = wave_parameters,
                                     .fit = fit_wave,
                                     .predict = predict_wave,
                                     .save = save_wave,
                                     .load = load_wave,
                                     .suggest = suggest_wave};

TEST(a_plugin_of_the_callers_joins_in_and_its_space_is_searched) {
    g_autoptr(GString) text = g_string_new("x,y\n");
    for (int i = 0; i < 50; i++)
        g_string_append_printf(text, "%g,%.12f\n", i * i / 8.0, 3 * sin(25 * i * i));
    gridtune_options *options = gridtune_options_new();
    gridtune_options_add_plugin(options, &wave);
    gridtune_data *data = NULL;
    gridtune_result *result = NULL;
    gridtune_error *error = NULL;
    gridtune_data_read(write_file("d.csv", text->str), options, &data, NULL);
    gridtune_param_search("auto", "y ~ x", data, NULL, options, &result, &error);
    ck_assert_msg(!error, "%s", gridtune_error_message(error));
    ck_assert_double_lt(gridtune_result_score(result), 1e-6);
    /* Its tables give a value that never varied, too. */
    gridtune_write_result(result, NULL, collect, g_string_truncate(text, 0), NULL);
    ck_assert(g_regex_match_simple("Each model's best.*\n.*\nwave .* unit=5", text->str, 0, 0));
    gridtune_result_free(result);
    gridtune_data_free(data);
    gridtune_options_free(options);
}
