/* What columns are taken to be: types, levels, missing values, the task and the classes. */
#include "fixture.h"

static const char *const missing_words[] = {"", "NA", "NaN", "N/A", "?", "#N/A", "nan", "\"\""};

TEST_EACH(a_gap_takes_the_median_or_a_level_of_its_own, G_N_ELEMENTS(missing_words)) {
    const char *word = missing_words[_i];
    ck_assert_str_eq(
        prepared(format("x,g,y\n1,a,p\n%s,b,q\n2,%s,p\n9,a,q\n", word, word), (setup){0}),
        "x ga gb g(missing) | 1 1 0 0 > p | 2 0 1 0 > q | 2 0 0 1 > p | 9 1 0 0 > q");
    assert_contains(notes_text(), "1 missing value imputed with the median of the training rows: "
                                  "1 in x");
    assert_contains(notes_text(), "1 missing value imputed as a level of their own: 1 in g");
}

TEST(more_words_can_mean_missing_or_none) {
    ck_assert_str_eq(
        prepared("x,y\n1,a\n-999.0,b\nnull,a\nNA,b\n3,a\n", (setup){.read.na = TYPED("-999,null")}),
        "x | 1 > a | 2 > b | 2 > a | 2 > b | 3 > a");
    ck_assert_str_eq(prepared("x,y\n1,NA\n2,EU\n3,\n", (setup){.read.na = TYPED("")}),
                     "x | 1 > NA | 2 > EU");
}

#define GAPS "x,z,y\n1,5,a\n,6,c\n3,7,b\n4,8,\n"

TEST(each_policy_for_gaps_does_what_it_says) {
    ck_assert_str_eq(prepared(GAPS, (setup){.frame.missing = GT_MISSING_INDICATE}),
                     "x z x(missing) | 1 5 0 > a | 2 6 1 > c | 3 7 0 > b");
    assert_contains(notes_text(), "left out 1 row with no response");
    ck_assert_str_eq(prepared(GAPS, (setup){.flags = GRIDTUNE_MISSING}),
                     "x z | 1 5 > a | NaN 6 > c | 3 7 > b");
    assert_contains(notes_text(), "1 missing value left for any model that handles");
    ck_assert_str_eq(prepared(GAPS, (setup){.frame.missing = GT_MISSING_DROP}),
                     "x z | 1 5 > a | 3 7 > b");
    assert_contains(notes_text(), "removes every row of the class \"c\"");
    assert_contains(notes_text(), "left out 1 row with a missing predictor");
    assert_contains(prepared(GAPS, (setup){.frame.missing = GT_MISSING_FAIL}),
                    "t.csv:3: column \"x\" has a missing value");
}

TEST(rows_remember_their_place_in_the_table) {
    const gt_frame *frame = frame_of(GAPS, (setup){.frame.missing = GT_MISSING_DROP});
    ck_assert_uint_eq(frame->source_rows[0], 0);
    ck_assert_uint_eq(frame->source_rows[1], 2);
}

TEST_EACH(an_unused_column_changes_nothing, 4) {
    const char *text = "x,z,z,note,y\n1,,1,#DIV/0!,a\n2,6,1,3,b\n3,7,1,4,a\n";
    ck_assert_str_eq(prepared(text, (setup){.formula = "y ~ x", .frame.missing = _i}),
                     "x | 1 > a | 2 > b | 3 > a");
    ck_assert_str_eq(
        prepared("x,z,y\n1,,a\n2,6,b\n", (setup){.formula = "y ~ . - z", .frame.missing = _i}),
        "x | 1 > a | 2 > b");
    ck_assert_str_eq(notes_text(), "");
}

static const char *const stray_words[] = {"years", "#DIV/0!", "about 50", "inf",    "-Infinity",
                                          "1e999", "0x1F",    "50%",      "5\u00b2"};

TEST_EACH(a_word_among_numbers_is_an_error, G_N_ELEMENTS(stray_words)) {
    const char *text = format("age,y\n30,a\n\n%s,b\n41,a\n", stray_words[_i]);
    ck_assert_str_eq(prepared(text, (setup){0}),
                     format("t.csv:4: column \"age\": \"%s\" is not a number; correct it, name it "
                            "in --na, or write factor(age)",
                            stray_words[_i]));
}

TEST(a_word_in_a_numeric_response_is_an_error) {
    assert_contains(prepared("x,y\n1,2.5\n2,high\n3,4\n", (setup){0}),
                    "t.csv:3: column \"y\": \"high\" is not a number");
}

TEST(numbers_never_become_a_factor_unasked) {
    assert_contains(prepared(repeated("x,y\n", "#,a\n-,b\n-,b\n", 12), (setup){0}),
                    "t.csv:3: column \"x\": \"-\" is not a number");
    const char *text = "n,y\n0,1.5\n1,2\n3+,3\n";
    const char *right = "n0 n1 n3+ | 1 0 0 > 1.5 | 0 1 0 > 2 | 0 0 1 > 3";
    ck_assert_str_eq(prepared(text, (setup){.frame.factors = TYPED("n")}), right);
    ck_assert_str_eq(prepared(text, (setup){.frame.factors = TYPED("all")}), right);
    ck_assert_str_eq(prepared("term,y\n36 months,1.5\n60 months,2\n", (setup){0}),
                     "term36 months term60 months | 1 0 > 1.5 | 0 1 > 2");
}

TEST(a_few_numbers_with_units_do_not_pass_in_silence) {

    frame_of("x,y\n1st,a\n2nd,b\n3rd,a\n", (setup){0});
    ck_assert_str_eq(notes_text(), "");
    frame_of(repeated("w,y\n", "# kg,#\n", 3), (setup){0});
    assert_contains(notes_text(), "column \"w\" holds numbers with units, such as \"1 kg\"");
}

TEST(rising_whole_numbers_draw_a_warning) {
    frame_of(repeated("n,half,y\n", "#0,#.5,#.5\n", 9), (setup){0});
    ck_assert_str_eq(notes_text(), "");
    frame_of(repeated("n,half,y\n", "#0,#.5,#.5\n", 10), (setup){0});
    assert_contains(notes_text(), "warning id_column: whole numbers rise from row to row, as an "
                                  "ID does, in n;");
}

TEST(useless_columns_are_left_out_with_a_note) {
    ck_assert_str_eq(prepared("one,none,x,tick,y\nk,,1,x,a\nk,NA,2,,b\n", (setup){0}),
                     "x tickx tick(missing) | 1 1 0 > a | 2 0 1 > b");
    assert_contains(notes_text(), "only one level: one");
    assert_contains(notes_text(), "no values: none");
    assert_contains(prepared("one,y\nk,a\nk,b\n", (setup){0}), "leaves no predictor");
}

TEST(names_and_levels_are_compared_in_one_unicode_form) {
    ck_assert_str_eq(prepared("cafe\u0301,y\nth\u00e9,1.5\nthe\u0301,2\nx,3\n",
                              (setup){.formula = "y ~ caf\u00e9"}),
                     "caf\u00e9th\u00e9 caf\u00e9x | 1 0 > 1.5 | 1 0 > 2 | 0 1 > 3");
}

TEST(a_name_matches_loosely_when_only_one_column_can_be_meant) {
    const char *text = "Fixed acidity,2nd (mg/l),ab,AB,Y\n1,2,3,4,p\n5,6,7,8,q\n";
    ck_assert_str_eq(prepared(text, (setup){.formula = "y ~ fixed.acidity + X2nd..mg.l. + AB"}),
                     "Fixed acidity 2nd (mg/l) AB | 1 2 4 > p | 5 6 8 > q");
    assert_contains(prepared(text, (setup){.formula = "y ~ Ab"}), "several columns named \"Ab\"");
}

TEST(values_that_differ_only_in_case_are_named) {
    frame_of("g,y\nmale,Yes\nMale,yes\nfemale,no\n", (setup){0});
    assert_contains(notes_text(), "\"Male\" and \"male\"");
    assert_contains(notes_text(), "\"Yes\" and \"yes\"");
}

static const struct {
    const char *text;
    const char *formula;
    gt_task asked;
    const char *shown;
} tasks[] = {
    {"x,y\n1,b\n2,B\n3,a\n", NULL, 0, "the response is text: B a b"},
    {"x,y\n1,10\n2,9.0\n3,+9\n4,-1\n", NULL, 0, "only 3 distinct whole values: -1 9 10"},
    {"x,y\n1,1\n2,1.5\n", NULL, 0, "the response has fractional values:"},
    {"x,y\n1,1\n2,1.5\n", "factor(y) ~ .", 0, "the response is a factor: 1 1.5"},
    {"x,y\n1,1\n2,1.5\n", NULL, GT_CLASSIFICATION, "--task: 1 1.5"},
    {"x,y\n1,0\n2,1\n", NULL, GT_REGRESSION, "--task:"},
    {"x,y\n1,1\n2,2\n", "log(y) ~ .", 0, "the response is a logarithm:"},
    {"x,y\n1,6\n2,7\n", "I(y >= 7) ~ .", 0, "the response is a comparison: FALSE TRUE"},
    {"x,y\n1,07\n2,10\n", NULL, 0, "codes padded with zeros: 07 10"},
};

TEST_EACH(the_task_follows_what_was_typed_then_the_values, G_N_ELEMENTS(tasks)) {
    setup how = {.formula = tasks[_i].formula, .frame.task = tasks[_i].asked};
    const gt_design *design = frame_of(tasks[_i].text, how)->design;
    const char *shown = format("%s:", design->task_reason);
    for (size_t k = 0; k < design->n_classes; k++)
        shown = format("%s %s", shown, design->classes[k]);
    ck_assert_msg(g_str_has_suffix(shown, tasks[_i].shown), "%s", shown);
    ck_assert_int_eq(design->task, design->n_classes ? GT_CLASSIFICATION : GT_REGRESSION);
}

TEST(ten_whole_values_are_classes_and_eleven_are_not) {
    ck_assert_uint_eq(frame_of(repeated("x,y\n", "#.5,#\n", 10), (setup){0})->design->n_classes,
                      10);
    ck_assert_int_eq(frame_of(repeated("x,y\n", "#.5,#\n", 11), (setup){0})->design->task,
                     GT_REGRESSION);
}

TEST(a_response_that_cannot_serve_is_refused) {
    setup regression = {.frame = {.task = GT_REGRESSION, .task_reason = "--metric rmse"}};
    assert_contains(prepared("x,y\n1,a\n2,b\n", regression),
                    "\"a\" is not a number; a regression (--metric rmse) needs one");
    regression.formula = "factor(y) ~ x";
    assert_contains(prepared("x,y\n1,1\n2,2\n", regression), "asks for a regression, but");
    assert_contains(prepared("x,y\n1,a\n2,a\n", (setup){0}), "only one class");
    assert_contains(prepared(repeated("x,y\n", "#,id#\n", 30), (setup){0}), "looks like an ID");
    assert_contains(
        prepared(repeated("x,y\n", "#,#.5\n", 1001), (setup){.frame.task = GT_CLASSIFICATION}),
        "1001 classes, and the limit is 1000");
}

TEST(a_metric_alone_does_not_make_classes_of_amounts) {
    setup how = {.frame = {.task = GT_CLASSIFICATION, .task_reason = "--metric error"}};
    assert_contains(prepared(repeated("x,y\n", "#,#.5\n", 11), how),
                    "--metric error is for classification, but the response \"y\" looks like");
    ck_assert_uint_eq(frame_of(repeated("x,y\n", "1,#\n2,#\n", 26), how)->design->n_classes, 26);
}

static const char *positive_of(const char *text, const char *named) {
    const gt_design *design = frame_of(text, (setup){.frame.positive = TYPED(named)})->design;
    return design->classes[design->positive];
}

TEST(the_positive_class_is_named_or_usual_or_rarer) {
    assert_contains(prepared("x,y\n1,a\n2,b\n3,c\n", (setup){.frame.positive = TYPED("b")}),
                    "make the response I(y == \"b\")");
    ck_assert_str_eq(positive_of("x,y\n1,1\n2,1\n3,2\n", NULL), "1");
    ck_assert_str_eq(positive_of("x,y\n1,Yes\n2,Yes\n3,No\n", NULL), "Yes");
    ck_assert_str_eq(positive_of("x,y\n1,TRUE\n2,TRUE\n3,FALSE\n", NULL), "TRUE");
    ck_assert_str_eq(positive_of("x,y\n1,ill\n2,well\n3,well\n", NULL), "ill");
    ck_assert_str_eq(positive_of("x,y\n1,ill\n2,well\n3,well\n", "Well"), "well");
    assert_contains(prepared("x,y\n1,ill\n2,well\n", (setup){.frame.positive = TYPED("wel")}),
                    "did you mean \"well\"?");
}

TEST(columns_with_a_role_are_read_and_only_dates_among_them_predict) {
    const char *text = "w,site,fold,day,x,y\n2,b,10,2024-3-1,1,p\n0,c,9,2020-01-01,2,q\n"
                       "0.5,a,9,2024/2/29 12:00,3,q\n1,b,10,2024-03-01T01:00:00+01:00,4,p\n";
    setup how = {.frame = {.weight_column = TYPED("w"),
                           .group_column = TYPED("site"),
                           .fold_column = TYPED("Fold"),
                           .time_column = TYPED("day")}};
    ck_assert_str_eq(prepared(text, how),
                     "day x | 1.709251e+09 1 > p | 1.709208e+09 3 > q | 1.709255e+09 4 > p");
    assert_contains(notes_text(), "left out 1 row with a weight of 0");
    const gt_frame *frame = frame_of(text, how);
    ck_assert(frame->weights[0] == 2 && frame->weights[1] == 0.5 && frame->weights[2] == 1);
    ck_assert(frame->groups[0] == 1 && frame->groups[1] == 0 && frame->groups[2] == 1);
    ck_assert(frame->folds[0] == 1 && frame->folds[1] == 0 && frame->folds[2] == 1);
    ck_assert_uint_eq(frame->n_groups, 2);
    ck_assert_double_eq(frame->times[0] - frame->times[1], 12 * 3600);
    ck_assert_double_eq(frame->times[0], frame->times[2]);
    how.formula = "y ~ x + site";
    assert_contains(prepared(text, how), "cannot be a predictor");
}

TEST(a_bad_weight_time_or_group_is_refused) {
    assert_contains(prepared("w,x,y\n1,1,a\n-1,2,b\n", (setup){.frame.weight_column = TYPED("w")}),
                    "t.csv:3: column \"w\": the weight \"-1\" is negative");
    assert_contains(prepared("t,x,y\n01/02/2024,1,a\n02/02/2024,2,b\n",
                             (setup){.frame.time_column = TYPED("t")}),
                    "give --date-order");
    assert_contains(prepared("g,x,y\nk,1,a\n,2,b\n", (setup){.frame.group_column = TYPED("g")}),
                    "t.csv:3: column \"g\": the row has no group");
    assert_contains(
        prepared("fold,x,y\n1,1,a\n2,2,b\n", (setup){.frame.fold_column = TYPED("flod")}),
        "--fold-column: t.csv has no column \"flod\"; did you mean \"fold\"?");
}
