/* Earlier runs through gridtune.h. */
#include "framework/api/calls.h"

static gridtune_data *line(double last) {
    gridtune_data *data = KEEP(gridtune_data_new(6), data);
    assert_ok(gridtune_data_add_numbers(data, "x", (double[]){1, 2, 3, 4, 5, 6}, &error));
    assert_ok(gridtune_data_add_numbers(data, "y", (double[]){1.5, 2, 3, 4, 5, last}, &error));
    return data;
}

static gridtune_result *search_line(const char *model, const char *formula, gridtune_data *data,
                                    const char *values, const char *options) {
    gridtune_result *result = NULL;
    assert_ok(
        gridtune_param_search(model, formula, data, values, options_of(options), &result, &error));
    return KEEP(result, result);
}

static bool has_warning(const gridtune_result *result, const char *code) {
    for (size_t i = 0; gridtune_result_warning(result, i); i++)
        if (g_str_equal(gridtune_result_warning(result, i)->code, code))
            return true;
    return false;
}

TEST(a_table_from_memory_is_given_again) {
    search_line("knn", "y ~ x", line(6), "k=1,2", "cv=2 out=run");
    gridtune_result *result = NULL;
    gridtune_error *failure = NULL;
    gridtune_param_search(NULL, NULL, NULL, NULL, options_of("from=run"), &result, &failure);
    assert_contains(gridtune_error_message(KEEP(failure, error)), "came from no file");
    result = search_line(NULL, NULL, line(6), "k=3", "from=run");
    ck_assert_uint_eq(gridtune_result_n_candidates(result), 3);
    ck_assert(!has_warning(result, "other_data"));
    ck_assert(has_warning(search_line(NULL, NULL, line(7), NULL, "from=run"), "other_data"));
    gridtune_model *model = NULL;
    assert_ok(
        gridtune_fit(NULL, NULL, line(6), NULL, options_of("from=run rank=2"), &model, &error));
    gridtune_model_free(model);
}

TEST(runs_are_read_and_compared) {
    gridtune_result *result = search_line("knn", "y ~ x", line(6), "k=1,2", "cv=2 out=a");
    search_line(NULL, NULL, line(6), NULL, "from=a out=b");
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) again = g_string_new(NULL);
    assert_ok(gridtune_write_result(result, NULL, collect, first, &error));
    assert_ok(gridtune_write_run("a", NULL, collect, again, &error));
    ck_assert_str_eq(again->str, first->str);
    gridtune_record *record = NULL;
    assert_ok(gridtune_run_request("b", NULL, &record, &error));
    ck_assert_str_eq(gridtune_record_text(gridtune_record_member(KEEP(record, record), "formula")),
                     "y ~ x");
    assert_ok(gridtune_run_record("a", NULL, &record, &error));
    ck_assert_uint_eq(gridtune_record_size(gridtune_record_member(KEEP(record, record), "ranking")),
                      2);
    const char *const folders[] = {"a", "b"};
    assert_ok(gridtune_compare(folders, 2, NULL, &record, &error));
    ck_assert_str_eq(gridtune_record_text(gridtune_record_member(KEEP(record, record), "metric")),
                     "rmse");
    assert_ok(gridtune_write_comparison(folders, 2, NULL, collect, again, &error));
    assert_contains(again->str, "each difference is from a");
    ck_assert_int_eq(gridtune_compare(folders, 1, NULL, &record, NULL), GRIDTUNE_BAD_USAGE);
}
