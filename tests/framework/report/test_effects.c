/* `explain --effects`, with answers that follow from the data by hand. */
#include "../api/calls.h"

#include <math.h>

static void run(const char *arguments) {
    outcome done = shell("gridtune %s", arguments);
    ck_assert_msg(done.status == 0, "%.1500s", done.err);
}

/* y = 10 + 3x + 8 [plan is monthly] exactly, over a full grid, and `noise` has no part in it. */
static void fit_plans(const char *model, const char *formula) {
    g_autoptr(GString) table = g_string_new("noise,x,plan,y\n");
    for (int i = 0; i < 400; i++)
        g_string_append_printf(table, "%d,%d,%s,%d\n", i / 20, i % 5 + 1,
                               i / 5 % 4 ? "yearly" : "monthly",
                               10 + 3 * (i % 5 + 1) + (i / 5 % 4 ? 0 : 8));
    write_file("plans.csv", table->str);
    run(format("fit %s plans.csv '%s' --save m.gtm", model, formula));
}

static json_t *effect_of(json_t *json, const char *predictor) {
    size_t i = 0;
    json_t *effect = NULL;
    json_array_foreach(at(json, "effects"), i, effect) {
        if (g_str_equal(text_at(effect, "predictor"), predictor))
            return effect;
    }
    ck_abort_msg("no effect of %s", predictor);
    return NULL;
}

static const char *const linear_models[] = {"lm", "pca+lm pca:components=3"};

/* A shuffle adds twice a term's variance to the mse: 2 * 9 * 2 for x, 2 * 64 * 3/16 for plan. */
TEST_EACH(a_linear_model_has_the_effects_of_its_terms, G_N_ELEMENTS(linear_models)) {
    g_auto(GStrv) parts = g_strsplit(linear_models[_i], " ", 2);
    fit_plans(parts[0], format("y ~ .' '%s", parts[1] ? parts[1] : "lambda=0"));
    json_t *json = cli_json("explain m.gtm plans.csv --effects --metric mse --repeats 40");
    ck_assert_str_eq(text_at(json, "effects.0.predictor"), "x");
    ck_assert_double_eq_tol(number_at(json, "effects.0.importance"), 36, 1.5);
    ck_assert_double_eq_tol(number_at(effect_of(json, "plan"), "importance"), 24, 1.5);
    ck_assert_double_eq_tol(number_at(effect_of(json, "noise"), "importance"), 0, 1e-6);
    for (int i = 0; i < 5; i++) {
        json_t *point = at(json, format("effects.0.dependence.0.points.%d", i));
        ck_assert_double_eq(number_at(point, "value"), i + 1);
        ck_assert_double_eq_tol(number_at(point, "prediction"), 12 + 3 * (i + 1), 1e-4);
    }
    json_t *plan = at(effect_of(json, "plan"), "dependence.0");
    ck_assert_str_eq(text_at(plan, "trend"),
                     "highest for monthly (27.00), lowest for yearly (19.00)");
    ck_assert_double_eq(number_at(plan, "points.0.share"), 0.25);
    assert_contains(shell("gridtune explain m.gtm plans.csv --effects").out,
                    "x: rises from 15.00 at 1 to 27.00 at 5");
}

/* Two draws of x differ by 1.6 on average, and two of plan 3/8 of the time. */
TEST(with_no_response_importance_is_the_change_in_prediction) {
    fit_plans("lm", "y ~ .");
    shell("cut -d, -f1-3 plans.csv > new.csv");
    json_t *json = cli_json("explain m.gtm new.csv --effects --repeats 40 --top 1");
    ck_assert(json_is_null(at(json, "metric")));
    ck_assert_double_eq_tol(number_at(json, "effects.0.importance"), 3 * 1.6, 0.15);
    ck_assert_double_eq_tol(number_at(json, "effects.1.importance"), 8 * 0.375, 0.15);
    ck_assert_uint_eq(json_array_size(at(json, "effects.1.dependence")), 0);
    assert_contains(shell("gridtune explain m.gtm new.csv --effects --metric mae").err,
                    "has no column \"y\"");
}

TEST(the_terms_of_one_column_are_one_predictor_on_its_own_scale) {
    fit_plans("lm", "y ~ log(x) + I(x^2) + sqrt(x) + I(x^3) + plan");
    json_t *json = cli_json("explain m.gtm plans.csv --effects");
    ck_assert_uint_eq(json_array_size(at(json, "effects")), 2);
    json_t *last = at(effect_of(json, "x"), "dependence.0.points.4");
    ck_assert_double_eq(number_at(last, "value"), 5);
    ck_assert_double_eq_tol(number_at(last, "prediction"), 27, 1e-3);
}

TEST(the_seed_decides_the_answer_and_the_threads_do_not) {
    run("fit rpart '" EXAMPLE("heart.csv") "' 'class ~ .' --save m.gtm");
    const char *job = "explain m.gtm '" EXAMPLE("heart.csv") "' --effects";
    json_t *first = cli_json("%s --workers 1", job);
    ck_assert(json_equal(first, cli_json("%s --workers 4", job)));
    ck_assert(!json_equal(first, cli_json("%s --seed 2", job)));
}

TEST(the_predictors_that_matter_are_found_in_a_wide_sparse_table) {
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; i < 400; i++)
        g_string_append_printf(rows, "%d %d:1 1500:%d 2900:%d\n", 4 * (i % 2) + i % 3, 1 + i * 3,
                               i % 2, i % 3);
    write_file("wide.libsvm", rows->str);
    run("fit gbm wide.libsvm --task regression n.trees=30 --save m.gtm");
    json_t *json = cli_json("explain m.gtm wide.libsvm --effects");
    assert_contains(text_at(json, "effects.0.predictor"), "1500");
    assert_contains(text_at(json, "effects.1.predictor"), "2900");
    ck_assert_uint_le(json_array_size(at(json, "effects")), 1000);
}

TEST(a_date_has_a_trend_and_named_weekdays) {
    g_autoptr(GString) table = g_string_new("day,y\n");
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_dmy(&day, 1, G_DATE_JANUARY, 2024);
    for (int i = 0; i < 280; i++, g_date_add_days(&day, 1))
        g_string_append_printf(table, "2024-%02d-%02d,%g\n", g_date_get_month(&day),
                               g_date_get_day(&day), i / 10.0 + (i % 7 == 5 ? 50 : 0));
    write_file("days.csv", table->str);
    run("fit lm days.csv 'y ~ day' --save m.gtm");
    const char *text = shell("gridtune explain m.gtm days.csv --effects").out;
    assert_contains(text, "highest for Saturday");
    assert_contains(text, " at 2024-01-");
}

TEST(a_model_too_slow_for_its_time_uses_fewer_rows_and_says_so) {
    fit_plans("lm", "y ~ .");
    json_t *json = cli_json("explain m.gtm plans.csv --effects --time-budget 1e-6");
    ck_assert_str_eq(text_at(json, "warnings.0.code"), "out_of_time");
    ck_assert_double_lt(number_at(json, "importance_rows"), 400);
    ck_assert_double_eq_tol(number_at(effect_of(json, "noise"), "importance"), 0, 1e-6);
}

TEST(options_of_the_other_kind_of_explanation_are_refused) {
    assert_contains(shell("gridtune explain m.gtm d.csv --effects --keep x").err,
                    "--keep does not go with --effects");
    assert_contains(shell("gridtune explain m.gtm d.csv --metric mae").err,
                    "--metric needs --effects");
}

TEST(an_ensemble_has_the_effects_of_its_weighted_sum) {
    write_file("line.csv", "x,y\n1,2\n2,4\n3,6\n4,8\n5,10\n6,12\n7,14\n8,16\n9,18\n10,20.5\n");
    run("search dial line.csv 'y ~ x' slope=1,3 shift=0 --task regression --ensemble --save m.gtm");
    json_t *members = at(cli_json("summary m.gtm"), "members");
    double slope = 0;
    for (int m = 0; m < 2; m++)
        slope += number_at(members, format("%d.weight", m)) *
                 number_at(members, format("%d.params.slope", m));
    json_t *json = cli_json("explain m.gtm line.csv --effects");
    ck_assert_double_eq_tol(number_at(json, "effects.0.dependence.0.points.9.prediction"),
                            10 * slope, 1e-9);
}

TEST(one_row_is_refused) {
    fit_plans("lm", "y ~ .");
    outcome done = shell("head -2 plans.csv > one.csv; gridtune explain m.gtm one.csv --effects");
    ck_assert_int_eq(done.status, 1);
    assert_contains(done.err, "one.csv has 1 row");
}

TEST(names_and_levels_cannot_command_a_terminal) {
    write_file("odd.csv", "a\033[2J,y\np\033[0m,u\033[1m\nq,v\np\033[0m,u\033[1m\nq,v\nq,w\nq,w\n");
    run("fit knn odd.csv 'y ~ .' k=1 --save m.gtm");
    const char *text = shell("gridtune explain m.gtm odd.csv --effects").out;
    assert_contains(text, "a\\x1b[2J: class");
    ck_assert_ptr_null(strchr(text, '\033'));
}

TEST(the_library_gives_a_record_and_text) {
    const gridtune_model *model = gridtune_result_model(search("rpart", "cp=0.01", ""));
    gridtune_record *record = NULL;
    assert_ok(gridtune_effects(model, heart(), NULL, &record, &error));
    const gridtune_record *effects = gridtune_record_member(KEEP(record, record), "effects");
    ck_assert_uint_eq(gridtune_record_size(effects), 13);
    const gridtune_record *first = gridtune_record_item(effects, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    assert_ok(gridtune_write_effects(model, heart(), NULL, collect, text, &error));
    assert_contains(text->str, format("\n%s: ", gridtune_record_text(
                                                    gridtune_record_member(first, "predictor"))));
}
