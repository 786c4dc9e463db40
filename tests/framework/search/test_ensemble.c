/* `faulty` predicts its `x` for every row, so the best weights follow from arithmetic. */
#include "large_data.h"
#include "models/faulty.h"

#define HEART "heart.csv 'class ~ .'"
#define VARIED                                                                                     \
    "glm,knn,rpart " EXAMPLE(                                                                      \
        "glass.csv") " 'Type ~ .' lambda=0.001,0.1 k=3,15 minsplit=20 --as-given --ensemble"

static size_t n_members(const json_t *result) {
    return json_array_size(at(result, "ensemble.members"));
}

static bool is_used(const json_t *result) {
    return json_is_true(at(result, "ensemble.used"));
}

/* What an ensemble of `faulty` predicts in a regression. */
static double blended_x(const json_t *result) {
    double sum = 0;
    for (size_t m = 0; m < n_members(result); m++)
        sum += number_at(result, format("ensemble.members.%zu.weight", m)) *
               number_at(result, format("ensemble.members.%zu.params.x", m));
    return sum;
}

static double last_number(const char *text) {
    g_auto(GStrv) words = g_strsplit_set(g_strchomp(keep(g_strdup(text), g_free)), ",\n", -1);
    return g_ascii_strtod(words[g_strv_length(words) - 1], NULL);
}

/* `n_rows` rows, whose last column is what `cell` gives. */
static const char *write_rows(size_t n_rows, const char *(*cell)(size_t row)) {
    g_autoptr(GString) text = g_string_new("a,t,g,y\n");
    for (size_t row = 0; row < n_rows; row++)
        g_string_append_printf(text, "%zu.5,%zu,g%zu,%s\n", row * 7919 % n_rows, row, row / 20,
                               cell(row));
    return format("%s 'y ~ a' --quiet", write_file("rows.csv", text->str));
}

/* ---- The weights ---- */

TEST(two_wrong_answers_are_mixed_into_the_right_one) {
    /* 0.6 * 1 + 0.4 * 3.5 is the mean, 2. */
    const char *data = toy_data();
    json_t *result =
        cli_json("search faulty %s x=1,3.5 --ensemble --save m.gtm --test toy.csv", data);
    ck_assert_uint_eq(n_members(result), 2);
    ck_assert_double_eq(number_at(result, "ensemble.members.0.weight"), 0.6);
    ck_assert_double_eq(number_at(result, "ensemble.members.0.params.x"), 1);
    ck_assert_double_eq_tol(number_at(result, "ensemble.score"), toy_rmse(2), 1e-12);
    ck_assert_double_eq_tol(number_at(result, "ensemble.single"), toy_rmse(1), 1e-12);
    ck_assert_double_eq_tol(number_at(result, "best.score"), toy_rmse(1), 1e-12);
    ck_assert_double_eq_tol(number_at(result, "test.score"), toy_rmse(2), 1e-12);
    ck_assert_double_eq_tol(last_number(shell("gridtune predict m.gtm toy.csv").out), 2, 1e-12);
    const char *text =
        shell("gridtune search faulty toy.csv 'y ~ a' --fold-column fold x=1,3.5 --ensemble").out;
    assert_contains(text, "Best: an ensemble of 2 models");
    assert_contains(text, "microseconds a row");
    assert_contains(shell("gridtune summary m.gtm").out, "0.400  faulty  x=3.5");
}

TEST(a_winner_that_no_mix_beats_is_kept) {
    json_t *result = cli_json("search faulty %s x=1,2,3 --ensemble", toy_data());
    ck_assert(!is_used(result));
    ck_assert_uint_eq(n_members(result), 1);
    ck_assert_double_eq(blended_x(result), 2);
    ck_assert_double_eq_tol(number_at(result, "ensemble.score"), toy_rmse(2), 1e-12);
    ck_assert_str_eq(text_at(result, "final.model"), "faulty");
}

static const char *hundredths(size_t row) {
    return format("%g", (double)(row * 37 % 100) / 100);
}

TEST(the_weights_follow_the_metric) {
    const char *search = format("search faulty %s x=0,1 --ensemble", write_rows(1000, hundredths));
    ck_assert_double_eq_tol(blended_x(cli_json("%s --metric pinball:0.8", search)), 0.8, 0.011);
    ck_assert_double_eq_tol(blended_x(cli_json("%s --metric r2", search)), 0.495, 0.011);
}

TEST_EACH(the_weights_follow_those_of_the_rows, 3) {
    /* Three quarters of the weight are on the rows with y = 1. */
    static const char *const metrics[] = {"mse", "brier", "cross_entropy"};
    g_autoptr(GString) text = g_string_new("a,w,y\n");
    for (size_t row = 0; row < 200; row++)
        g_string_append_printf(text, "%zu.5,%d,%zu\n", row, row % 2 ? 3 : 1, row % 2);
    json_t *result = cli_json("search unsaved %s 'y ~ a' x=0.5,1 --weight-column w --ensemble "
                              "--metric %s --cv 5",
                              write_file("rows.csv", text->str), metrics[_i]);
    /* The scores of always answering 0.75. Without the weights they would be 0.25 and 0.69. */
    double least = _i < 2 ? 0.75 * 0.25 : -0.75 * log(0.75) - 0.25 * log(0.25);
    ck_assert_double_eq_tol(number_at(result, "ensemble.score"), least, 0.005);
}

static const char *nine_in_ten(size_t row) {
    return row % 10 ? "yes" : "no";
}

TEST(a_temperature_sharpens_probabilities_that_are_too_mild) {
    /* Odds of 3 must be squared to reach 9. */
    json_t *result =
        cli_json("search faulty %s x=0.75 --ensemble --metric cross_entropy --save m.gtm",
                 write_rows(1000, nine_in_ten));
    ck_assert_double_eq_tol(number_at(result, "ensemble.temperature"), 0.5, 0.01);
    ck_assert_double_eq_tol(number_at(result, "ensemble.score"), -0.9 * log(0.9) - 0.1 * log(0.1),
                            1e-3);
    ck_assert_double_eq_tol(
        last_number(shell("gridtune predict m.gtm rows.csv --probabilities").out), 0.9, 0.005);
    result = cli_json("search faulty rows.csv 'y ~ a' x=0.9 --ensemble --metric cross_entropy");
    ck_assert(!is_used(result));
}

/* The class follows the sign of `a`, but one label in 20 is wrong. No logistic curve levels off at
 * 0.95, and spreading a tenth over both classes does. */
TEST(smoothing_allows_for_wrong_labels) {
    g_autoptr(GString) text = g_string_new("a,y\n");
    for (int row = 0; row < 2000; row++)
        g_string_append_printf(text, "%d.5,%s\n", row - 1000,
                               (row >= 1000) != (row % 20 == 10) ? "yes" : "no");
    json_t *result = cli_json("search glm %s 'y ~ a' lambda=0.0001 --ensemble "
                              "--metric cross_entropy --save m.gtm",
                              write_file("rows.csv", text->str));
    ck_assert_double_eq(number_at(result, "ensemble.smoothing"), 0.1);
    ck_assert_double_eq_tol(number_at(result, "ensemble.score"),
                            -0.95 * log(0.95) - 0.05 * log(0.05), 0.03);
    ck_assert_double_eq_tol(
        last_number(shell("gridtune predict m.gtm rows.csv --probabilities").out), 0.95, 1e-6);
    assert_contains(shell("gridtune summary m.gtm").out, "smoothing 0.1");
}

static const char *four_in_five(size_t row) {
    return row % 5 ? "yes" : "no";
}

TEST(the_square_roots_of_probabilities_are_averaged) {
    /* The roots are (0.6, 0.8) and (0.28, 0.96). Those of the right answer are as 1 to 2, which a
     * weight of 0.5 gives: (0.44, 0.88). A plain mean would need 0.43. */
    json_t *result =
        cli_json("search faulty %s x=0.64,0.9216 --ensemble --metric brier --save m.gtm",
                 write_rows(1000, four_in_five));
    ck_assert_double_eq(number_at(result, "ensemble.members.0.weight"), 0.5);
    ck_assert_double_eq_tol(
        last_number(shell("gridtune predict m.gtm rows.csv --probabilities").out), 0.8, 1e-12);
}

static const char *two_lone_classes(size_t row) {
    return row < 2 ? format("lone%zu", row) : nine_in_ten(row);
}

/* A tree of one leaf predicts the classes' shares, which are right as they are. */
TEST(a_class_that_a_split_lacks_does_not_soften_the_probabilities) {
    json_t *result =
        cli_json("search rpart %s cp=1 --as-given --ensemble --metric cross_entropy --save m.gtm",
                 write_rows(100, two_lone_classes));
    ck_assert_double_eq(number_at(result, "ensemble.temperature"), 1);
    ck_assert_double_eq_tol(
        last_number(shell("gridtune predict m.gtm rows.csv --probabilities").out), 0.89, 1e-9);
}

/* ---- The score ---- */

static const char *group_number(size_t row) {
    return format("%zu.5", row / 20);
}

TEST_EACH(a_group_has_no_say_in_the_weights_that_predict_it, 2) {
    /* The five groups have y = 0.5 to 4.5, and the others' mean misses each by 1.25 times its
     * distance from 2.5. Weights from all rows would give an mse of 2. */
    json_t *result = cli_json("search faulty %s x=2,3,1.875,3.125,0,5 --ensemble --group-column g "
                              "--cv 5 --repeats %d --metric mse",
                              write_rows(100, group_number), _i + 1);
    ck_assert_double_eq_tol(number_at(result, "ensemble.blended"), 2 * 1.25 * 1.25, 0.05);
}

static const char *step_up(size_t row) {
    return row < 500 ? "1.5" : "2.5";
}

TEST_EACH(in_time_the_weights_come_from_the_past, 2) {
    /* The last rows follow a step that no earlier rows foretell, so they are all off by 1. */
    json_t *result = cli_json("search faulty %s x=1,3 --ensemble --time-column t %s --out run",
                              write_rows(600, step_up), _i ? "--cv 5" : "--holdout 0.83333");
    ck_assert(is_used(result));
    ck_assert_double_eq_tol(last_number(read_file("run/predictions.csv")), 1.5, 0.02);
}

TEST(on_shuffled_labels_the_score_is_that_of_chance_and_draws_the_warning) {
    enum {
        N_SEEDS = 12
    };
    double honest = 0;
    double flattered = 0;
    size_t n_warned = 0;
    for (uint64_t seed = 0; seed < N_SEEDS; seed++) {
        gt_random random = {seed};
        g_autoptr(GString) text = g_string_new("a,b,c,y\n");
        for (size_t row = 0; row < 200; row++) {
            for (size_t j = 0; j < 3; j++)
                g_string_append_printf(text, "%.4f,", gt_random_unit(&random));
            g_string_append(text, row % 2 ? "yes\n" : "no\n");
        }
        json_t *result = cli_json("search knn,rpart %s 'y ~ .' k=1:31:2 minsplit=2,9,30 cp=0,0.02 "
                                  "--ensemble --no-refit --workers 0",
                                  write_file("noise.csv", text->str));
        honest += number_at(result, "ensemble.score") / N_SEEDS;
        flattered += number_at(result, "best.score") / N_SEEDS;
        n_warned += note(result, "warnings", "baseline") != NULL;
    }
    /* Twice the standard error of a mean over the seeds. */
    ck_assert_double_eq_tol(honest, 0.5, 0.03);
    ck_assert_double_lt(flattered, honest - 0.02);
    ck_assert_uint_ge(n_warned, N_SEEDS - 1);
}

TEST(nested_cross_validation_scores_the_ensemble) {
    json_t *result =
        cli_json("search faulty %s x=0,1 --ensemble --outer 3", write_rows(1000, hundredths));
    ck_assert_str_eq(text_at(result, "outer.winners.0"), "ensemble of 2");
    ck_assert_double_eq_tol(number_at(result, "outer.score"), sqrt(1.0 / 12), 0.005);
}

/* ---- The same answer ---- */

TEST(workers_sharing_and_resuming_change_no_bit) {
    json_t *first = cli_json("search " VARIED " --metric cross_entropy --out run --workers 3");
    ck_assert_uint_gt(n_members(first), 1);
    static const char *const others[] = {"--workers 0 --out a", "--no-share --out b", "--out run"};
    shell("cp run/model.gtm first.gtm");
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        json_t *other = cli_json("search " VARIED " --metric cross_entropy %s", others[i]);
        ck_assert(json_equal(at(first, "ensemble"), at(other, "ensemble")));
        ck_assert_int_eq(shell("cmp first.gtm %s/model.gtm", strrchr(others[i], ' ') + 1).status,
                         0);
    }
}

TEST_EACH(the_saved_model_scores_the_test_rows_as_the_search_did, 5) {
    /* Probabilities, thresholds, votes, decision values and a chain. */
    static const char *const searches[][2] = {
        {"glass.csv", "glm,knn,rpart glass.csv 'Type ~ .' lambda=0.001,0.1 k=3,15 minsplit=20 "
                      "--metric cross_entropy"},
        {"heart.csv", "glm,knn,rpart " HEART
                      " lambda=0.001,0.1 k=3,15 minsplit=20 --metric f1 threshold=0.3,0.45"},
        {"glass.csv", "linear,knn glass.csv 'Type ~ .' linear:type=l2r_l2loss_svc cost=1 k=3,9"},
        {"heart.csv", "linear,knn " HEART " linear:type=l2r_l2loss_svc cost=1 k=9 --metric auc"},
        {"concrete.csv", "glm,pca+knn concrete.csv 'log(compressive_strength) ~ .' lambda=0.01 k=5 "
                         "components=6 --metric mae"}};
    shell("cp " EXAMPLE("%s") " . && awk 'NR %% 3 == 1' %s > test.csv", searches[_i][0],
          searches[_i][0]);
    json_t *result =
        cli_json("search %s --as-given --ensemble --test test.csv --save m.gtm", searches[_i][1]);
    ck_assert(is_used(result));
    const char *metric = text_at(result, "metric");
    json_t *scored = cli_json("score m.gtm test.csv --metric %s", metric);
    ck_assert_double_eq(number_at(scored, format("scores.%s", metric)),
                        number_at(result, "test.score"));
}

TEST(past_the_cap_the_leaders_are_scored_again) {
    /* No x is near the mean, 2. */
    json_t *result = cli_json("search faulty %s x=0.01:1.8:0.01,2.2:4:0.01 --ensemble --memory 64M",
                              large_data(6000, "y"));
    ck_assert(is_used(result));
    ck_assert_double_eq_tol(blended_x(result), 2, 0.02);
}

/* ---- The final fits ---- */

TEST(a_member_whose_final_fit_fails_is_left_out_of_the_model_and_its_score) {
    json_t *result =
        cli_json("search faulty %s x=1,3.5 fault=fail-final at=3.5 --ensemble", toy_data());
    assert_contains(note(result, "warnings", "member_lost"), "asked to fail");
    ck_assert_double_eq(blended_x(result), 1);
    ck_assert_double_eq_tol(number_at(result, "ensemble.score"), toy_rmse(1), 1e-12);
}

TEST_EACH(a_member_that_outlasts_the_time_budget_is_left_out, 2) {
    json_t *result = cli_json("search faulty %s x=1,3.5 fault=hang-final at=3.5 --ensemble "
                              "--time-budget 1.5 --workers %d",
                              toy_data(), 2 * _i);
    assert_contains(note(result, "warnings", "member_lost"), "ran out of time");
    ck_assert_double_eq(blended_x(result), 1);
}

TEST(members_are_fitted_side_by_side_as_memory_allows) {
    g_setenv("FAULTY_LOG", "log", TRUE);
    cli_json("search faulty %s x=1,3.5 sleep=0.05 megabytes=600 --memory 1G --ensemble --workers 2",
             toy_data());
    ck_assert_str_eq(shell("tail -4 log | cut -d' ' -f1 | xargs").out, "final end final end\n");
    cli_json("search faulty %s x=1,3.5 --ensemble --workers 2", toy_data());
    ck_assert_str_eq(shell("grep final log | tail -2 | sed 's/.*pid//' | uniq | wc -l").out, "2\n");
}

TEST(what_cannot_be_blended_or_exported_is_explained) {
    assert_contains(shell("gridtune search command --run 'echo {x}' x=1,2 --ensemble").err,
                    "leave out --ensemble");
    cli_json("search faulty %s x=1,3.5 --ensemble --save m.gtm", toy_data());
    assert_contains(shell("gridtune export m.gtm").err, "an ensemble has no");
    assert_contains(shell("gridtune export m.gtm --prepared toy.csv").err, "an ensemble has no");
    write_file("one.csv", "a,y\n1,2\n");
    json_t *result =
        cli_json("search faulty toy.csv 'y ~ a' x=1,3.5 --validation one.csv --ensemble");
    assert_contains(note(result, "warnings", "no_ensemble"), "too few rows");
}
