#include "plugins/common/trees.h"

TEST_EACH(a_tree_of_all_rows_and_columns_predicts_as_r_does, 3) {
    assert_predicts_as_r("ranger", _i, 1e-7);
}

TEST_EACH(it_has_about_the_cross_validated_score_of_r, 5) {
    assert_scores_as_r("ranger", _i, 0.02);
}

TEST_EACH(the_summary_has_about_the_out_of_bag_error_of_r, 2) {
    json_t *wanted = load_case("ranger_out_of_bag", _i);
    json_t *model = cli_json("fit ranger rows.csv %s", text_at(wanted, "arguments"));
    const char *line = strstr(text_at(model, "summary"), "Out-of-bag");
    ck_assert_ptr_nonnull(line);
    double expected = number_at(wanted, "expected");
    ck_assert_double_eq_tol(g_ascii_strtod(strchr(line, ':') + 1, NULL), expected, 0.03 * expected);
}

TEST(a_sample_without_replacement_has_the_usual_share_of_the_rows) {
    json_t *model =
        cli_json("fit ranger %s 'class ~ .' replace=false num.trees=5", EXAMPLE("heart.csv"));
    assert_contains(text_at(model, "summary"), "170 of 270, without replacement");
}

/* Each tree draws one of the two rows, so the forest's mean is the second row's chance. */
TEST_EACH(a_weight_is_the_chance_of_being_drawn, 2) {
    write_file("two.csv", "x,y,w\n1,0,1\n2,1,3\n");
    char **lines = fit_and_predict("ranger", "two.csv",
                                   format("'y ~ x' --task regression --weight-column w "
                                          "num.trees=10000 sample.fraction=0.5 replace=%s",
                                          _i ? "true" : "false"),
                                   "two.csv", false);
    ck_assert_double_eq_tol(field_of(lines[0], 0), 0.75, 0.015);
}

TEST(no_leaf_is_smaller_than_min_bucket) {
    write_file("spike.csv", "x,y\n1,0\n2,0\n3,0\n4,0\n5,0\n6,0\n7,9\n");
    char **lines = fit_and_predict("ranger", "spike.csv",
                                   "'y ~ x' --task regression num.trees=1 replace=false "
                                   "sample.fraction=1 min.node.size=1 min.bucket=3",
                                   "spike.csv", false);
    ck_assert_double_eq(field_of(lines[6], 0), 3);
}
