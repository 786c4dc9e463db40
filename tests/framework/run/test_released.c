/* A folder that gridtune 0.1.0 wrote. Expected values are those that it printed. */
#include "framework/report/samples.h"

static void copy_folder(void) {
    OUTPUT("cp -r '%s/tests/framework/run/released' old && chmod -R u+w old", SOURCE_DIR);
}

TEST(it_is_shown_with_its_ranks_and_warnings) {
    copy_folder();
    outcome shown = shell("gridtune show old/run");
    assert_contains(shown.out, "   1  0.33150  0.13741  rpart  cp=0.01 minsplit=4\n"
                               "   2  0.37912  0.08242  rpart  cp=0.3 minsplit=20\n"
                               "   3  0.37912  0.08242  rpart  cp=0.3 minsplit=4\n");
    assert_contains(shown.out, "Corrected   error 0.37946\n");
    assert_contains(shown.err, "warning: The best cp, 0.01, is the lowest");
    ck_assert_double_eq(number_at(cli_json("show old/run"), "best.params.minsplit"), 4);
}

TEST(its_search_is_widened_from_another_folder_and_paired_with_it) {
    copy_folder();
    json_t *wider = cli_json("search --from old/run cp=0.5 --out new");
    ck_assert_uint_eq(json_array_size(at(wider, "candidates")), 8);
    ck_assert_double_eq(number_at(wider, "seed"), 7);
    ck_assert_double_eq(number_at(wider, "splits.count"), 3);
    ck_assert_double_eq_tol(number_at(wider, "best.score"), 0.3315018315018315, 1e-15);
    json_t *compared = cli_json("compare old/run new");
    ck_assert(json_is_true(at(compared, "runs.1.paired")));
    ck_assert_double_eq(number_at(compared, "runs.1.difference"), 0);
    OUTPUT("diff -r old '%s/tests/framework/run/released'", SOURCE_DIR);
}

TEST(a_tied_candidate_is_fitted_by_the_rank_that_it_was_given) {
    copy_folder();
    json_t *model = cli_json("fit --from old/run --rank 4");
    ck_assert_double_eq(number_at(model, "params.cp"), 0.1);
    ck_assert_double_eq(number_at(model, "params.minsplit"), 20);
}

TEST(its_tables_may_have_been_saved_with_decimal_commas) {
    copy_folder();
    OUTPUT("cp -r old/run old/saved && sed -i 's/,/;/g; s/\\([0-9]\\)\\./\\1,/g' old/saved/*.csv");
    ck_assert_double_eq(number_at(cli_json("fit --from old/saved --rank 4"), "params.cp"), 0.1);
    ck_assert_double_eq(
        number_at(cli_json("compare old/run old/saved --metric brier"), "runs.1.difference"), 0);
    OUTPUT("sed -i 2d old/saved/results.csv");
    assert_contains(shell("gridtune fit --from old/saved --rank 4").err, "results.csv was changed");
}

TEST(changed_data_are_told_by_its_journal) {
    copy_folder();
    OUTPUT("sed -i 's/^70/71/' old/rows.tsv");
    assert_contains(shell("gridtune fit --from old/run").err, "rows.tsv has changed since");
}

TEST(without_its_report_it_can_only_be_read) {
    copy_folder();
    OUTPUT("rm old/run/report.html && gridtune show old/run && gridtune compare old/run old/run");
    assert_contains(shell("gridtune search --from old/run").err, "does not hold its request");
}
