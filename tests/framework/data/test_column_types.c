/* Columns that are neither plain numbers nor plain levels: IDs, text, amounts, codes, sentinels. */
#include "fixture.h"

#include <math.h>

/* The names of a frame's variables, with the number of levels of each factor: "x g:3". */
static const char *variables(const gt_frame *frame) {
    const char *text = "";
    for (size_t v = 0; v < gt_frame_n_dense(frame); v++) {
        gt_variable variable = gt_frame_variable(frame, v);
        text = format("%s%s%s%s", text, v ? " " : "", variable.name,
                      variable.n_levels ? format(":%zu", variable.n_levels) : "");
    }
    return text;
}

static const char *const ids[][2] = {
    {"account", "#827-EMEUQ"}, {"key", "A#"},          {"n", "#"},
    {"PassengerId", "89#"},    {"customer_no", "9#7"}, {"Sample code number", "#1#"},
    {"ticket", "X-#"}};

TEST_EACH(a_dot_leaves_out_an_id_unless_it_is_named, G_N_ELEMENTS(ids)) {
    const char *text =
        repeated(format("%s,x,y\n", ids[_i][0]), format("%s,#.5,#.25\n", ids[_i][1]), 30);
    ck_assert_str_eq(variables(frame_of(text, (setup){0})), "x");
    assert_contains(notes_text(), format("left out as IDs or row numbers: %s;", ids[_i][0]));
    ck_assert_uint_eq(
        gt_frame_n_dense(frame_of(text, (setup){.formula = format("y ~ . + `%s`", ids[_i][0])})),
        2);
    ck_assert_uint_eq(gt_frame_n_dense(frame_of(text, (setup){.frame.factors = TYPED("all")})), 2);
}

TEST(numbers_that_measure_something_stay) {
    const char *text = repeated("day,year,height,store_id,y\n", "#,19#,5#,7,#.5\n", 9);
    text = format("%s10,200,510,8,1.5\n", text);
    ck_assert_str_eq(variables(frame_of(text, (setup){0})), "day year height store_id");
    ck_assert_str_eq(variables(frame_of(repeated("x,y\n", "#,#.5\n", 30), (setup){0})), "x");
}

TEST(free_text_is_left_out_with_an_offer_of_its_words) {
    const char *text =
        repeated("Full name,skills,x,y\n", "Mr # Smith,C;R#,1.5,a\nMs # Jones,R;Go#,#.5,b\n", 15);
    ck_assert_str_eq(variables(frame_of(text, (setup){0})), "x");
    assert_contains(notes_text(), "left out as free text: Full name, skills; to use the commonest "
                                  "words of one, add words(`Full name`)");
    assert_contains(variables(frame_of(text, (setup){.formula = "y ~ . - x"})), "smith");
    assert_contains(notes_text(), "its commonest words are used");
}

TEST(rows_are_not_dropped_for_what_an_id_lacks) {
    const char *text = repeated("cabin,x,y\n", "C#,1.5,a\n,#.5,b\n", 30);
    ck_assert_uint_eq(frame_of(text, (setup){.frame.missing = GT_MISSING_DROP})->n_rows, 60);
}

TEST(a_factor_may_have_thousands_of_levels) {
    ck_assert_str_eq(variables(frame_of(repeated("g,y\n", "g#,a\ng#,b\ng#,b\n", 3000), (setup){0})),
                     "g:3000");
}

static const char *const scales[] = {
    "< 1 year|1 year|2 years|3 years|4 years|5 years|6 years|7 years|8 years|9 years|10+ years",
    "0|1|2|3+",
    "2|3|4|5|6|7|8|9|10|J|Q|K|A",
    "<5%|5-10%|10%+",
    "$0-$10|$10-$20|$20+",
    "None|1|2",
    "1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19|20|21|21A",
    "010xx|020xx|030xx|140xx|150xx|160xx|170xx|180xx|190xx|200xx|210xx",
    "250.1|V45|V46|V47|V48|V49|V50|V51|V52|V53|V54|E8|1|2|3|4|5|6|7|8|9|10|11|12|13"};

TEST_EACH(bands_scales_and_mixed_codes_are_factors, G_N_ELEMENTS(scales)) {
    g_auto(GStrv) levels = g_strsplit(scales[_i], "|", -1);
    const char *lines = "";
    for (char **level = levels; *level; level++)
        lines = format("%s%s,#.5\n", lines, *level);
    ck_assert_str_eq(variables(frame_of(repeated("g,y\n", lines, 3), (setup){0})),
                     format("g:%u", g_strv_length(levels)));
}

TEST(one_word_among_a_few_numbers_is_a_level_but_never_a_class) {
    const char *text = format("%srotary,1.5\n", repeated("cylinders,y\n", "4,#.5\n6,1\n8,2\n", 20));
    ck_assert_str_eq(variables(frame_of(text, (setup){0})), "cylinders:4");
    assert_contains(notes_text(), "warning doubtful_factor");
    assert_contains(prepared(format("%srotary,2\n", text), (setup){.formula = "cylinders ~ y"}),
                    "\"rotary\" is not a number");
}

static const char *const amounts[][2] = {
    {"x,y\n10.76%,a\n-5 %,b\n0,a\n", "x | 10.76 > a | -5 > b | 0 > a"},
    {"x,y\n\"$29,181\",a\n950,b\n", "x | 29181 > a | 950 > b"},
    {"x,y\n\"($1,200.50)\",a\n-$3,b\n$-4,a\n", "x | -1200.5 > a | -3 > b | -4 > a"},
    {"x;y\n1.234,50 \u20ac;a\n2.500 \u20ac;b\n", "x | 1234.5 > a | 2500 > b"},
    {"x,y\n\"\u20b91,00,000\",a\n\u20b9 5,b\n", "x | 100000 > a | 5 > b"},
    {"x,y\nRs. 1200,a\nRs5,b\n", "x | 1200 > a | 5 > b"},
    {"x,y\nUS$1 200,a\nUS$3.459,b\n", "x | 1200 > a | 3.459 > b"},
    {"x,y\n$5,a\n\u20ac5,b\n",
     "t.csv:3: column \"x\": \"\u20ac5\" is not a number in the unit of \"$5\""},
    {"x,y\n5%,a\n0.5,b\n7%,a\n", "t.csv:3: column \"x\": \"0.5\" is not a number in the unit"},
    {"x,y\n$1.2M,a\n$500K,b\n", "write all of its values in one unit"},
    {"x,y\n\"10,765%\",a\n5%,b\n", "give --decimal"},
    {"x,y\n$5,a\n-,b\n$500,a\n", "\"-\" may stand for 0 or for a missing value"},
};

TEST_EACH(amounts_in_one_unit_are_numbers, G_N_ELEMENTS(amounts)) {
    assert_contains(prepared(amounts[_i][0], (setup){0}), amounts[_i][1]);
}

TEST(brackets_among_plain_numbers_are_minus_signs) {
    const char *text = repeated("w,y\n", "#.25,1.5\n(#.5),2.5\n", 20);
    const double *values = gt_frame_variable(frame_of(text, (setup){0}), 0).values;
    ck_assert_double_eq(values[0], 1.25);
    ck_assert_double_eq(values[39], -20.5);
    assert_contains(prepared("x,y\n(1),a\n(2),b\n(1),b\n", (setup){0}), "x(1)");
}

TEST(many_numbers_with_one_word_for_their_unit_are_numbers) {
    const char *text = repeated("w,y\n", "#.5 kg,#.5\n", 11);
    ck_assert_double_eq(gt_frame_variable(frame_of(text, (setup){0}), 0).values[10], 11.5);
    assert_contains(notes_text(), "read as numbers: w (in kg)");
    assert_contains(prepared(format("%s3 lb,1\n", text), (setup){0}),
                    "t.csv:13: column \"w\": \"3 lb\"");
}

TEST(amounts_serve_as_the_response_in_functions_and_in_later_files) {
    const char *text = "x,y\n10%,$5\n20%,$7\n";
    ck_assert_str_eq(prepared(text, (setup){.formula = "y ~ I(x / 100)"}),
                     "I(x/100) | 0.1 > 5 | 0.2 > 7");
    ck_assert_str_eq(prepared(text, (setup){.frame.factors = TYPED("x")}),
                     "x10% x20% | 1 0 > 5 | 0 1 > 7");
    ck_assert_str_eq(prepared_as(text, "x\n3.5%\n4\n", (setup){0}), "x | 3.5 | 4");
    assert_contains(notes_text(), "warning bare_percent");
    assert_contains(prepared_as(text, "x\n$3\n", (setup){0}), "is not in the column's unit");
}

TEST(a_callers_text_may_hold_amounts_or_measurements) {
    gridtune_data *data = keep(gridtune_data_new(12), (GDestroyNotify)gridtune_data_free);
    const char *rates[12];
    const char *charges[12];
    const char *zips[12];
    for (size_t i = 0; i < 12; i++) {
        rates[i] = format("%zu%%", i);
        charges[i] = i == 3 ? " " : format("%zu.25", i);
        zips[i] = format("0213%zu", i % 2);
    }
    gridtune_data_add_text(data, "y", rates, NULL);
    gridtune_data_add_text(data, "charge", charges, NULL);
    gridtune_data_add_text(data, "zip", zips, NULL);
    gt_frame *frame = frame_of_table(data, (setup){0});
    ck_assert_str_eq(variables(frame), "charge zip:2");
    ck_assert(frame->y[11] == 11 && frame->values[11] == 11.25 && isnan(frame->values[3]));
}

TEST(whole_numbers_given_as_text_are_numbers_only_beside_a_word_for_missing) {
    enum {
        N_ROWS = 24
    };
    const char *columns[3][N_ROWS];
    double y[N_ROWS];
    for (size_t i = 0; i < N_ROWS; i++) {
        columns[0][i] = i == 3 ? "?" : format("%zu", 50 + i % 12);
        columns[1][i] = format("%zu", 50 + i % 12);
        columns[2][i] = i == 3 ? "?" : format("0%zu", 50 + i % 12);
        y[i] = (double)i / 2;
    }
    gridtune_data *data = keep(gridtune_data_new(N_ROWS), (GDestroyNotify)gridtune_data_free);
    gridtune_data_add_numbers(data, "y", y, NULL);
    gridtune_data_add_text(data, "power", columns[0], NULL);
    gridtune_data_add_text(data, "code", columns[1], NULL);
    gridtune_data_add_text(data, "zip", columns[2], NULL);
    gt_frame *frame = frame_of_table(data, (setup){0});
    ck_assert_str_eq(variables(frame), "power code:12 zip:13");
    ck_assert(frame->values[2] == 52 && isnan(frame->values[3]));
}

TEST(padded_digits_are_codes) {
    const char *text = "code,y\n01,1.5\n10,2\n02,3\n";
    ck_assert_str_eq(prepared(text, (setup){0}),
                     "code01 code02 code10 | 1 0 0 > 1.5 | 0 0 1 > 2 | 0 1 0 > 3");
    assert_contains(notes_text(), "write I(code) for a number");
    ck_assert_str_eq(prepared(text, (setup){.formula = "y ~ I(code)"}),
                     "I(code) | 1 > 1.5 | 10 > 2 | 2 > 3");
    ck_assert_str_eq(prepared("x,y\n01.5,1.5\n0,2\n", (setup){0}), "x | 1.5 > 1.5 | 0 > 2");
}

TEST(a_sentinel_draws_a_warning) {
    frame_of(repeated("wide,y\n", "#0.5,#.5\n99,1\n", 12), (setup){0});
    ck_assert_str_eq(notes_text(), "");
    const char *text = repeated("temp,answer,y\n", "#.5,3,#.5\n-999.0,99,1\n2,1,2\n", 12);
    frame_of(text, (setup){.read.na = TYPED("-999,99")});
    ck_assert(!strstr(notes_text(), "sentinel"));
    frame_of(text, (setup){0});
    assert_contains(notes_text(), "column \"temp\" has -999 in 12 rows");
    assert_contains(notes_text(), "add --na -999");
    assert_contains(notes_text(), "column \"answer\" has 99 in 12 rows");
}

TEST(words_for_null_among_numbers_are_missing) {
    const char *text = "x,y\n1.5,a\nNULL,b\n2.5,a\n.,b\n-,a\n";
    ck_assert_str_eq(prepared(text, (setup){0}), "x | 1.5 > a | 2 > b | 2.5 > a | 2 > b | 2 > a");
    assert_contains(notes_text(), "\"NULL\" in column \"x\" is taken as missing");
    ck_assert_str_eq(prepared_as(text, "x\nnull\n", (setup){0}), "x | 2");
}

TEST(an_invisible_character_does_not_change_a_padded_code) {
    const char *clean = prepared("g,y\n05,1.5\n05,2\n05,1\n07,3\n07,4\n12,5\n", (setup){0});
    ck_assert_str_eq(
        prepared("g,y\n05,1.5\n\uFEFF05,2\n05\u00A0,1\n07,3\n\u200B07,4\n12,5\n", (setup){0}),
        clean);
    assert_contains(notes_text(), "padded with zeros");
}

TEST(a_dash_that_cost_training_its_row_is_missing_in_later_files_too) {
    write_file("d.csv", "x,y\n1.5,3.5\n2.5,-\n-,4.5\n2,4\n3,5\n");
    cli_json("fit lm d.csv --target y --missing drop --save m.gtm");
    json_t *scored = cli_json("score m.gtm d.csv");
    ck_assert_double_eq(number_at(scored, "rows"), 3); /* they lie on y = x + 2 */
    ck_assert_double_eq_tol(number_at(scored, "scores.mae"), 0, 1e-9);
}

#define TRAIN "x,y\n1,No\n2,No\n3,No\n4,No\n11,Yes\n12,Yes\n13,Yes\n14,Yes\n"

TEST(a_full_stop_is_matched_and_a_new_class_is_an_error_of_the_model) {
    write_file("train.csv", TRAIN);
    write_file("test.csv", "x,y\n1,No.\n12,Yes.\n13,Yes\n2,Maybe\n");
    const char *search = "search knn train.csv --target y k=1 --cv 2 --workers 1";
    json_t *result = cli_json(
        "%s --test test.csv --metric error,balanced_accuracy,brier,auc --save m.gtm", search);
    ck_assert_double_eq(number_at(result, "test.scores.error"), 0.25);
    ck_assert_double_eq_tol(number_at(result, "test.scores.balanced_accuracy"), 2.0 / 3, 1e-12);
    ck_assert_double_eq(number_at(result, "test.scores.brier"), 0.25);
    outcome scored = shell("gridtune score m.gtm test.csv");
    ck_assert_int_eq(scored.status, 0);
    assert_contains(scored.err, "\"Maybe\"");
    assert_contains(scored.err, "2 values of \"y\" matched");
    write_file("other.csv", "x,y\n1,a\n12,b\n");
    assert_contains(shell("gridtune score m.gtm other.csv").err, "nor is any other row's");
}

TEST(a_new_class_of_the_validation_rows_is_learned_by_the_final_fit) {
    write_file("train.csv", TRAIN);
    write_file("more.csv", "x,y\n1,No\n50,Maybe\n");
    json_t *result = cli_json(
        "search knn train.csv --target y k=1 --validation more.csv --workers 1 --save m.gtm");
    ck_assert_double_eq(number_at(result, "candidates.0.score"), 0.5);
    assert_contains(shell("gridtune predict m.gtm more.csv").out, "No\nMaybe\n");
}
