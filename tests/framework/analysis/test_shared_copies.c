/* Copies of training rows in a validation or test file. */
#include "support/command.h"

#define SEARCH "search knn train.csv 'class ~ .' k=1 --as-given "

static void divide_heart(void) {
    output_of("sed -n '1,201p' " EXAMPLE("heart.csv") " > train.csv");
    output_of("sed -n '1p;202,$p' " EXAMPLE("heart.csv") " > new.csv");
    output_of("sed -n '1,31p;202,$p' " EXAMPLE("heart.csv") " > mixed.csv");
}

TEST_EACH(they_are_counted_and_the_other_rows_are_scored, 2) {
    const char *role = _i ? "test" : "validation";
    divide_heart();
    double honest =
        number_at(cli_json(SEARCH "--validation new.csv --metric error,brier"), "best.score");
    const char *warnings =
        shell("gridtune " SEARCH "--%s mixed.csv --metric error,brier", role).err;
    assert_contains(warnings, format("30 of the 100 %s rows are copies of training rows", role));
    assert_contains(warnings, format("On the other 70, error is %.4g.", honest));
}

TEST(a_file_without_copies_draws_no_warning) {
    divide_heart();
    ck_assert_ptr_null(strstr(shell("gridtune " SEARCH "--test new.csv").err, "copies"));
    ck_assert_ptr_null(
        strstr(shell("gridtune " SEARCH "--test mixed.csv --split-copies").err, "copies"));
}

TEST(rows_that_repeat_by_chance_are_no_copies) {
    divide_heart();
    outcome run = shell("gridtune search knn train.csv 'class ~ sex + age' k=9 --test new.csv");
    ck_assert_int_eq(run.status, 0);
    ck_assert_ptr_null(strstr(run.err, "copies"));
}
