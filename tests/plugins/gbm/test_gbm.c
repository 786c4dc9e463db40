#include "plugins/common/trees.h"

#include <math.h>

TEST_EACH(with_all_rows_in_the_bag_it_predicts_as_r_does, 5) {
    assert_predicts_as_r("gbm", _i, 1e-5);
}

TEST_EACH(it_has_about_the_cross_validated_score_of_r, 3) {
    assert_scores_as_r("gbm", _i, 0.05);
}

TEST(a_sample_too_small_to_split_is_refused) {
    outcome run = shell("gridtune fit gbm %s 'class ~ .' bag.fraction=0.07", EXAMPLE("heart.csv"));
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "a sample of 18 of the 270 training rows");
    assert_contains(run.err, "n.minobsinnode=10");
}

TEST(the_default_grid_serves_a_small_table) {
    GString *rows = g_string_new("x,y\n");
    for (int row = 0; row < 30; row++)
        g_string_append_printf(rows, "%d,%s\n", row % 2, row % 2 ? "odd" : "even");
    json_t *result = cli_json("search gbm %s 'y ~ x'", save_text("small.csv", rows));
    ck_assert_double_eq(number_at(result, "best.score"), 0);
}

TEST(interaction_depth_counts_splits) {
    json_t *model = cli_json("fit gbm %s 'compressive_strength ~ .' interaction.depth=5 n.trees=10",
                             EXAMPLE("concrete.csv"));
    assert_contains(text_at(model, "summary"), "Leaves per tree:  6.0");
}

/* One row in 100 is positive, so its leaf's Newton step is 0.99 / (0.01 * 0.99) = 100. */
TEST(a_step_in_log_odds_is_at_most_ten) {
    GString *rows = g_string_new("x,y\n1,yes\n");
    for (int row = 1; row < 100; row++)
        g_string_append(rows, "0,no\n");
    char **lines = fit_and_predict("gbm", save_text("rare.csv", rows),
                                   "'y ~ x' n.trees=1 shrinkage=1 bag.fraction=1 n.minobsinnode=1",
                                   "rare.csv", true);
    ck_assert_double_eq_tol(field_of(lines[0], 2), 1 / (1 + 99 * exp(-10)), 1e-9);
}
