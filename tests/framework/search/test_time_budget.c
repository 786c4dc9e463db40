/* Searches that cannot finish within their time budget, and those that say that they will be long.
 * The fits sleep, so that no machine is fast enough to finish them. */
#include "large_data.h"

static json_t *search_slowly(double row_seconds, const char *arguments) {
    g_setenv("FAULTY_ROW_SECONDS", format("%g", row_seconds), TRUE);
    return cli_json("search faulty %s", arguments);
}

static const char *const fitting_searches[] = {
    "rpart %s",
    "rpart,knn %s --race",
    "rpart %s minsplit=2..400:log --strategy tpe --trials 20",
    "knn %s --loo",
    "rpart %s --outer 2 --refine 1",
};

TEST_EACH(a_search_that_fits_its_budget_gives_the_same_answer, G_N_ELEMENTS(fitting_searches)) {
    g_autoptr(GString) search = g_string_new(fitting_searches[_i]);
    g_string_replace(search, "%s", large_data(600, "class"), 1);
    json_t *result = cli_json("search %s --time-budget 1e6", search->str);
    ck_assert(json_is_false(at(result, "out_of_time")));
    assert_same_answer(result, cli_json("search %s", search->str));
}

/* One fit on all the rows would take 4.5 s. */
TEST_EACH(a_budget_too_short_for_one_fit_gives_a_model_of_a_sample, 2) {
    const char *data = large_data(9000, "y");
    json_t *result = search_slowly(
        5e-4, format("%s x=1:3 --time-budget 1.5 --save m.gtm --workers %d", data, 2 * _i));
    ck_assert(json_is_true(at(result, "out_of_time")));
    ck_assert_double_eq(number_at(result, "best.params.x"), 2);
    assert_contains(note(result, "warnings", "out_of_time"), "of 3 candidates, 0 were scored in");
    ck_assert_ptr_nonnull(note(result, "warnings", "sampled"));
    double n_rows = number_at(result, "final.rows");
    ck_assert_double_lt(n_rows, 9000);
    assert_contains(note(result, "warnings", "final_sample"),
                    format("%.0f of the 9000 rows", n_rows));
    /* The prediction is 2, and y is triangular from 1.5 to 2.5: 75% lie within 0.25 of it. */
    json_t *row = at(cli_json("predict m.gtm large.csv --interval 0.75"), "predictions.0");
    ck_assert_double_eq_tol(number_at(row, "upper"), 2.25, 0.03);
}

TEST(a_budget_that_is_spent_at_once_still_gives_a_model_and_its_predictions) {
    json_t *result =
        cli_json("search rpart %s --time-budget 1e-6 --out run", large_data(3000, "class"));
    ck_assert(json_is_object(at(result, "final")));
    ck_assert_ptr_nonnull(note(result, "warnings", "sampled"));
    ck_assert_double_lt(number_at(result, "best.score"), 0.5);
    const char *share_wrong =
        "awk -F, 'NR > 1 { wrong += $3 != $4 } END { print wrong / (NR - 1) }'";
    ck_assert_double_eq_tol(g_ascii_strtod(shell("%s run/predictions.csv", share_wrong).out, NULL),
                            number_at(result, "best.score"), 1e-3);
}

TEST(candidates_that_are_tried_are_spread_over_the_space) {
    json_t *result =
        search_slowly(0, format("%s x=1:1000 sleep=0.02 --time-budget 2 --holdout 0.3 --workers 2",
                                large_data(50, "y")));
    size_t n_by_third[3] = {0};
    for (size_t i = 0; i < 999; i++)
        n_by_third[i / 333] += json_is_number(at(result, format("candidates.%zu.score", i)));
    for (size_t third = 0; third < 3; third++)
        ck_assert_uint_gt(n_by_third[third], 0);
    assert_contains(note(result, "warnings", "out_of_time"), "were left out");
}

TEST_EACH(leave_one_out_gives_way_to_folds_under_a_short_budget, 2) {
    json_t *result = search_slowly(0, format("%s x=1:%d sleep=0.01 --loo --time-budget 1",
                                             large_data(3000, "y"), _i ? 400 : 3));
    ck_assert(json_is_object(at(result, "final")));
    ck_assert_double_le(number_at(result, "splits.count"), 10);
    ck_assert_ptr_nonnull(note(result, "warnings", "out_of_time"));
}

TEST(a_clock_that_is_started_early_counts_what_comes_before_the_search) {
    large_data(3000, "y");
    gridtune_options *options = keep(gridtune_options_new(), (GDestroyNotify)gridtune_options_free);
    gridtune_options_set(options, "time-budget", "0.5", NULL);
    gridtune_options_set(options, "plugin-dir", TEST_PLUGIN_DIR, NULL);
    gridtune_options_start_clock(options);
    gridtune_data *data = NULL;
    ck_assert_int_eq(gridtune_data_read("large.csv", NULL, &data, NULL), GRIDTUNE_OK);
    g_usleep(G_USEC_PER_SEC / 2);
    gridtune_result *result = NULL;
    ck_assert_int_eq(
        gridtune_param_search("faulty", "y ~ a", data, "x=1:3", options, &result, NULL),
        GRIDTUNE_OK);
    bool ran_out = false;
    for (size_t i = 0; gridtune_result_warning(result, i); i++)
        ran_out |= g_str_equal(gridtune_result_warning(result, i)->code, "out_of_time");
    ck_assert(ran_out);
    gridtune_result_free(result);
    gridtune_data_free(data);
}

static void on_warning(const gridtune_warning *warning, void *user) {
    if (g_str_equal(warning->code, "long_search"))
        *(char **)user = g_strdup(warning->message);
}

static bool until_warned(G_GNUC_UNUSED const gridtune_progress *progress, void *user) {
    return *(char **)user == NULL;
}

/* 5,000 fits of 0.1 s each are over 8 minutes on one worker. */
TEST(a_long_search_says_so_while_it_runs) {
    large_data(50, "y");
    g_autofree char *message = NULL;
    gridtune_options *options = keep(gridtune_options_new(), (GDestroyNotify)gridtune_options_free);
    gridtune_options_set(options, "workers", "1", NULL);
    gridtune_options_set(options, "plugin-dir", TEST_PLUGIN_DIR, NULL);
    gridtune_options_set_warning(options, on_warning, &message);
    gridtune_options_set_progress(options, until_warned, &message);
    gridtune_data *data = NULL;
    ck_assert_int_eq(gridtune_data_read("large.csv", NULL, &data, NULL), GRIDTUNE_OK);
    gridtune_result *result = NULL;
    ck_assert_int_eq(gridtune_param_search("faulty", "y ~ a", data, "x=1:1000 sleep=0.1", options,
                                           &result, NULL),
                     GRIDTUNE_CANCELLED);
    assert_contains(message, " minutes more");
    assert_contains(message, "\"time-budget\" = SECONDS, \"halving\", \"race\"");
    gridtune_result_free(result);
    gridtune_data_free(data);
}
