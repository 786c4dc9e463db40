/* What gbm adds to R's method of growing trees. expected.py wrote expected.csv. */
#include "base/random.h"
#include "plugins/common/trees.h"
#include "support/command.h"

#include <math.h>

#define TABLE SOURCE_DIR "/tests/plugins/gbm/expected.csv"
#define EXACT "bag.fraction=1 n.minobsinnode=1 "

static const char *const lightgbm_cases[] = {
    "'number ~ a + b + c' interaction.depth=5 l2.penalty=7",
    "'number ~ a + b + c' interaction.depth=70",
    "'factor(label) ~ a + b + c' interaction.depth=3 l2.penalty=2 second.order=true",
    "'number ~ a + b + c' interaction.depth=5 monotone=a:+/b:-",
};

TEST_EACH(it_predicts_as_lightgbm_does, G_N_ELEMENTS(lightgbm_cases)) {
    bool classifies = _i == 2;
    char **expected = split_text(read_file(TABLE), "\n") + 1;
    char **lines = fit_and_predict(
        "gbm", TABLE, format("%s " EXACT "n.trees=4 shrinkage=0.5", lightgbm_cases[_i]), TABLE,
        classifies);
    for (size_t row = 0; row < 120; row++)
        ck_assert_double_eq_tol(field_of(lines[row], classifies ? 2 : 0),
                                field_of(expected[row], 5 + (size_t)_i), 1e-5);
}

/* A wave in x, so that the constraint has work to do, beside columns of other kinds. */
static const char *write_waves(int n_rows) {
    gt_random random = {3};
    GString *rows = g_string_new("x,z,g,w,y,two\n");
    for (int row = 0; row < n_rows; row++) {
        double x = 10 * gt_random_unit(&random), z = gt_random_unit(&random);
        double y = 2 + x / 3 + sin(3 * x) + z * (row % 4) + gt_random_unit(&random);
        g_string_append_printf(rows, "%.3f,%.2f,g%d,%d,%.3f,%s\n", row % 11 ? x : NAN, z, row % 4,
                               1 + row % 3, y, y > 5 ? "b" : "a");
    }
    return save_text("waves.csv", rows);
}

static const char *const monotone_cases[] = {
    "'two ~ x + z + g'",
    "'two ~ x + z + g' second.order=true l2.penalty=1 --weight-column w",
    "'y ~ x + z + g' random.thresholds=true",
    "'y ~ x + z + g' distribution=quantile quantile=0.8",
    "'y ~ x + z + g' distribution=gamma",
};

TEST_EACH(predictions_never_go_against_a_constraint, G_N_ELEMENTS(monotone_cases)) {
    GString *sweeps = g_string_new("x,z,g\n");
    for (int row = 0; row < 400; row++)
        g_string_append_printf(sweeps, "%g,0.%d,g%d\n", row % 50 / 5.0, row / 50, row / 50 % 4);
    size_t field = _i < 2 ? 2 : 0;
    char **lines = fit_and_predict(
        "gbm", write_waves(600), format("%s monotone=x:+ interaction.depth=12", monotone_cases[_i]),
        save_text("sweeps.csv", sweeps), field);
    for (int row = 0; row < 400; row++)
        ck_assert(row % 50 == 0 || field_of(lines[row], field) >= field_of(lines[row - 1], field));
    ck_assert_double_gt(field_of(lines[399], field), field_of(lines[350], field) + 0.3);
}

TEST(the_empty_constraint_that_a_result_shows_can_be_given_back) {
    char **plain = fit_and_predict("gbm", TABLE, "'number ~ a + b'", TABLE, false);
    char **empty = fit_and_predict("gbm", TABLE, "'number ~ a + b' monotone=", TABLE, false);
    for (size_t row = 0; row < 120; row++)
        ck_assert_str_eq(empty[row], plain[row]);
}

static const char *const bad_constraints[][2] = {
    {"monotone=age:+", "no predictor \"age\""},
    {"monotone=x", "has no direction"},
    {"monotone=g:-", "is a factor"},
    {"monotone=x:+/x:-", "named twice"},
};

TEST_EACH(a_bad_constraint_is_refused, G_N_ELEMENTS(bad_constraints)) {
    outcome run =
        shell("gridtune fit gbm %s 'y ~ x + g' %s", write_waves(60), bad_constraints[_i][0]);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, bad_constraints[_i][1]);
}

TEST(a_tree_can_have_1023_splits) {
    json_t *model = cli_json("fit gbm %s 'y ~ x + z' " EXACT "n.trees=1 interaction.depth=1023",
                             write_waves(3000));
    assert_contains(text_at(model, "summary"), "Leaves per tree:  1024.0");
}

TEST(a_tree_splits_only_on_its_sample_of_the_columns) {
    const char *arguments = "'y ~ x + z + g' interaction.depth=20 column.fraction=0.33";
    json_t *one = cli_json("fit gbm %s %s n.trees=1", write_waves(600), arguments);
    assert_contains(text_at(one, "summary"), "Predictors used:  1 of 3");
    json_t *many = cli_json("fit gbm waves.csv %s n.trees=40", arguments);
    assert_contains(text_at(many, "summary"), "Predictors used:  3 of 3");
}

/* The best threshold is always the middle one. Random ones leave from 10 to 30 rows on the left. */
TEST(random_thresholds_vary_and_leave_enough_rows) {
    GString *rows = g_string_new("x,y\n");
    for (int row = 0; row < 40; row++)
        g_string_append_printf(rows, "%d,%d\n", row, row);
    save_text("line.csv", rows);
    uint64_t seen = 0;
    for (int seed = 1; seed <= 6; seed++) {
        char **lines = fit_and_predict(
            "gbm", "line.csv",
            format("'y ~ x' n.trees=1 shrinkage=1 bag.fraction=1 random.thresholds=true --seed %d",
                   seed),
            "line.csv", false);
        long n_left = lround(2 * field_of(lines[0], 0) + 1); /* from the mean of 0 to n - 1 */
        ck_assert(n_left >= 10 && n_left <= 30);
        seen |= (uint64_t)1 << n_left;
    }
    ck_assert_int_ge(__builtin_popcountll(seen), 3);
}

/* The mean is 100/41, and splitting off "rare" gains most. With 100 more rows at the mean, "rare"
 * is 17.6/101 above it and "high" 31.2/120, so "rare" is no longer last and cannot go alone. */
TEST_EACH(smoothing_moves_a_rare_level_toward_the_middle, 2) {
    GString *rows = g_string_new("g,y\nrare,20\n");
    for (int row = 0; row < 20; row++)
        g_string_append(rows, "low,0\nhigh,4\n");
    char **lines = fit_and_predict("gbm", save_text("levels.csv", rows),
                                   format("'y ~ g' --task regression " EXACT
                                          "n.trees=1 shrinkage=1 level.smoothing=%d",
                                          100 * _i),
                                   "levels.csv", false);
    ck_assert_double_eq_tol(field_of(lines[0], 0), _i ? 100.0 / 21 : 20, 1e-5);
}

TEST(a_small_signal_survives_beside_a_huge_one) {
    GString *rows = g_string_new("huge,small,y\n");
    for (int row = 0; row < 80; row++)
        g_string_append_printf(rows, "%d,%d,%.0f\n", row % 2, row / 2 % 4,
                               1e10 * (row % 2) + row / 2 % 4);
    char **lines = fit_and_predict(
        "gbm", save_text("both.csv", rows),
        "'y ~ .' --task regression bag.fraction=1 shrinkage=0.5 interaction.depth=3", "both.csv",
        false);
    for (int row = 0; row < 8; row++)
        ck_assert_double_eq_tol(field_of(lines[row], 0), 1e10 * (row % 2) + row / 2 % 4, 1e-3);
}

/* This many rows are shared among threads, and listed as bytes. */
TEST_EACH(a_tall_table_gives_the_same_bits_on_any_number_of_threads, 3) {
    static const char *const cases[] = {"'two ~ x + z + g' --weight-column w",
                                        "'two ~ x + z + g' second.order=true bag.fraction=1",
                                        "'y ~ x + z + g' distribution=huber"};
    const char *arguments = format("%s n.trees=3 interaction.depth=%d", cases[_i], 50 + 15 * _i);
    write_file("few.csv", read_file(write_waves(200)));
    char **one = fit_and_predict("gbm", write_waves(66000), format("%s --workers 1", arguments),
                                 "few.csv", _i < 2);
    char **many =
        fit_and_predict("gbm", "waves.csv", format("%s --workers 3", arguments), "few.csv", _i < 2);
    for (int row = 0; row < 200; row++)
        ck_assert_str_eq(one[row], many[row]);
}

/* Its histograms take two passes. Three columns give eight leaves, which one tree fits exactly. */
TEST(a_tall_table_of_many_columns_is_split_on_the_first_and_the_last) {
    output_of("awk 'BEGIN { srand(1); printf \"y\"; for (j = 0; j < 30; j++) printf \",x%%d\", j; "
              "for (i = 0; i < 66003; i++) { row = \"\"; "
              "for (j = 0; j < 30; j++) row = row \",\" (x[j] = int(10 * rand())); "
              "printf \"\\n%%d%%s\", (x[0] > 4) + 2 * (x[12] > 6) + 4 * (x[29] > 2), row } }' "
              "> tall.csv && head -n 101 tall.csv > few.csv");
    char **lines = fit_and_predict("gbm", "tall.csv",
                                   "'y ~ .' --task regression " EXACT
                                   "n.trees=1 shrinkage=1 interaction.depth=7",
                                   "few.csv", false);
    char **wanted = split_text(read_file("few.csv"), "\n") + 1;
    for (int row = 0; row < 100; row++)
        ck_assert_double_eq_tol(field_of(lines[row], 0), field_of(wanted[row], 0), 1e-5);
}

/* The bins of x are chosen on a sample, and the three rows that have `rare` still get their own.
 * The step in x may fall within a bin, which spans about 1 / 255 of its range. */
TEST(a_tall_table_is_binned_on_a_sample_where_a_column_has_many_values) {
    output_of("awk 'BEGIN { srand(1); print \"y,x,rare\"; for (i = 0; i < 131075; i++) { "
              "x = i %% 10 ? rand() : \"NA\"; rare = i %% 50000 == 7; "
              "print (rare ? 900 : x == \"NA\" ? 5 : x > 0.3) \",\" x \",\" rare } }' > tall.csv");
    write_file("few.csv", "x,rare\n-7,0\n0.29,0\n0.31,0\n7,0\nNA,0\n0.5,1\n");
    static const double wanted[] = {0, 0, 1, 1, 5, 900};
    const char *fit =
        "'y ~ .' --task regression " EXACT "n.trees=1 shrinkage=1 interaction.depth=3";
    char **lines =
        fit_and_predict("gbm", "tall.csv", format("%s --workers 3", fit), "few.csv", false);
    g_setenv("GRIDTUNE_ISA", "baseline", TRUE);
    char **alone =
        fit_and_predict("gbm", "tall.csv", format("%s --workers 1", fit), "few.csv", false);
    for (size_t row = 0; row < G_N_ELEMENTS(wanted); row++) {
        ck_assert_double_eq_tol(field_of(lines[row], 0), wanted[row], 0.02);
        ck_assert_str_eq(lines[row], alone[row]);
    }
}

/* Rows out of the bag are swept below 64 splits, and listed from there. These trees never get that
 * large, so the two ways must agree. */
TEST_EACH(rows_out_of_the_bag_are_scored_alike_in_small_and_large_trees, 2) {
    GString *rows = g_string_new("x,g,y\n");
    for (int row = 0; row < 600; row++)
        g_string_append_printf(rows, "%d,g%d,%d\n", row % 7, row % 5,
                               row % 7 * (row % 5) + row % 11);
    const char *arguments =
        format("'y ~ .' --task regression n.minobsinnode=1 n.trees=20 early.stopping=%d", 5 * _i);
    char **swept =
        fit_and_predict("gbm", save_text("cells.csv", rows),
                        format("%s interaction.depth=63", arguments), "cells.csv", false);
    char **listed = fit_and_predict(
        "gbm", "cells.csv", format("%s interaction.depth=64", arguments), "cells.csv", false);
    for (int row = 0; row < 35; row++)
        ck_assert_str_eq(swept[row], listed[row]);
}

/* ---- Early stopping ---- */

#define OVERFITS EXAMPLE("heart.csv") " 'class ~ .' shrinkage=0.3 interaction.depth=4"

TEST(early_stopping_refits_on_all_rows_for_the_best_number_of_rounds) {
    json_t *model = cli_json("fit gbm " OVERFITS " n.trees=500 early.stopping=7 --save early.gtm");
    const char *report = strstr(text_at(model, "summary"), "Early stopping:   round ");
    ck_assert_ptr_nonnull(report);
    long best = strtol(strstr(report, "round ") + strlen("round "), NULL, 10);
    ck_assert_int_lt(best, 100);
    assert_contains(report, format("was the best of %ld tried\n", best + 7));
    cli_json("fit gbm " OVERFITS " n.trees=%ld --save plain.gtm", best);
    ck_assert_str_eq(
        shell("gridtune predict early.gtm " EXAMPLE("heart.csv") " --probabilities").out,
        shell("gridtune predict plain.gtm " EXAMPLE("heart.csv") " --probabilities").out);
}

TEST(one_stopped_fit_serves_every_number_of_rounds) {
    const char *search =
        "search gbm " OVERFITS " n.trees=2,9,14,300 early.stopping=7 --as-given --metric brier";
    json_t *shared = cli_json("%s", search), *apart = cli_json("%s --no-share", search);
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq(number_at(shared, format("candidates.%d.score", i)),
                            number_at(apart, format("candidates.%d.score", i)));
}
