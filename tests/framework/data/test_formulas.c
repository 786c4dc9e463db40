#include "fixture.h"

#include <math.h>

#define TABLE "y,a,b,f,g,k\n0.5,1,2,p,u,10\n1.5,4,-1,q,v,2\n2,9,3,r,v,10\n"

/* A formula, then R's model.matrix without an intercept, and with one that is then left out. */
static const char *const from_r[][3] = {
    {"y ~ a + f + g", "a fp fq fr gv | 1 1 0 0 0 > 0.5 | 4 0 1 0 1 > 1.5 | 9 0 0 1 1 > 2",
     "a fq fr gv | 1 0 0 0 > 0.5 | 4 1 0 1 > 1.5 | 9 0 1 1 > 2"},
    {"y ~ g + a:f", "gu gv a:fp a:fq a:fr | 1 0 1 0 0 > 0.5 | 0 1 0 4 0 > 1.5 | 0 1 0 0 9 > 2",
     "gv a:fp a:fq a:fr | 0 1 0 0 > 0.5 | 1 0 4 0 > 1.5 | 1 0 0 9 > 2"},
    {"y ~ a*g", "a gu gv a:gv | 1 1 0 0 > 0.5 | 4 0 1 4 > 1.5 | 9 0 1 9 > 2",
     "a gv a:gv | 1 0 0 > 0.5 | 4 1 4 > 1.5 | 9 1 9 > 2"},
    {"y ~ f*g", "fp fq fr gv fq:gv fr:gv | 1 0 0 0 0 0 > 0.5 | 0 1 0 1 1 0 > 1.5 | 0 0 1 1 0 1 > 2",
     "fq fr gv fq:gv fr:gv | 0 0 0 0 0 > 0.5 | 1 0 1 1 0 > 1.5 | 0 1 1 0 1 > 2"},
    {"y ~ f:g",
     "fp:gu fq:gu fr:gu fp:gv fq:gv fr:gv | 1 0 0 0 0 0 > 0.5 | 0 0 0 0 1 0 > 1.5 | 0 0 0 0 0 1 > "
     "2",
     "fp:gu fq:gu fr:gu fp:gv fq:gv fr:gv | 1 0 0 0 0 0 > 0.5 | 0 0 0 0 1 0 > 1.5 | 0 0 0 0 0 1 > "
     "2"},
    {"y ~ (a + b):g - b:g", "a:gu a:gv | 1 0 > 0.5 | 0 4 > 1.5 | 0 9 > 2",
     "a:gu a:gv | 1 0 > 0.5 | 0 4 > 1.5 | 0 9 > 2"},
    {"y ~ a:b + a", "a a:b | 1 2 > 0.5 | 4 -4 > 1.5 | 9 27 > 2",
     "a a:b | 1 2 > 0.5 | 4 -4 > 1.5 | 9 27 > 2"},
    {"y ~ . - f - (a + k)", "b gu gv | 2 1 0 > 0.5 | -1 0 1 > 1.5 | 3 0 1 > 2",
     "b gv | 2 0 > 0.5 | -1 1 > 1.5 | 3 1 > 2"},
    {"y ~ factor(k) + log(a) + sqrt(a)",
     "factor(k)2 factor(k)10 log(a) sqrt(a) | 0 1 0 1 > 0.5 | 1 0 1.386294 2 > 1.5 | 0 1 2.197225 "
     "3 > 2",
     "factor(k)10 log(a) sqrt(a) | 1 0 1 > 0.5 | 0 1.386294 2 > 1.5 | 1 2.197225 3 > 2"},
    {"y ~ I(a^2) + I(-a^2/b+1) + I(2^-b)",
     "I(a^2) I(-a^2/b + 1) I(2^-b) | 1 0.5 0.25 > 0.5 | 16 17 2 > 1.5 | 81 -26 0.125 > 2",
     "I(a^2) I(-a^2/b + 1) I(2^-b) | 1 0.5 0.25 > 0.5 | 16 17 2 > 1.5 | 81 -26 0.125 > 2"},
    {"y ~ a + I(b>=2) + I(f=='q')",
     "a I(b >= 2)FALSE I(b >= 2)TRUE I(f == \"q\")TRUE | 1 0 1 0 > 0.5 | 4 1 0 1 > 1.5 | 9 0 1 0 > "
     "2",
     "a I(b >= 2)TRUE I(f == \"q\")TRUE | 1 1 0 > 0.5 | 4 0 1 > 1.5 | 9 1 0 > 2"},
    {"y ~ a*b*g",
     "a b gu gv a:b a:gv b:gv a:b:gv | 1 2 1 0 2 0 0 0 > 0.5 | 4 -1 0 1 -4 4 -1 -4 > 1.5 | 9 3 0 1 "
     "27 9 3 27 > 2",
     "a b gv a:b a:gv b:gv a:b:gv | 1 2 0 2 0 0 0 > 0.5 | 4 -1 1 -4 4 -1 -4 > 1.5 | 9 3 1 27 9 3 "
     "27 > 2"},
};

TEST_EACH(the_columns_are_those_of_r, G_N_ELEMENTS(from_r)) {
    setup no_intercept = {.formula = from_r[_i][0], .frame.coding = GT_CODING_R};
    ck_assert_str_eq(prepared(TABLE, no_intercept), from_r[_i][1]);
    setup contrasts = {.formula = from_r[_i][0], .flags = GRIDTUNE_CONTRASTS};
    ck_assert_str_eq(prepared(TABLE, contrasts), from_r[_i][2]);
}

TEST(heart_has_the_columns_that_e1071_gives_it) {
    setup how = {.formula = "class ~ .", .frame.coding = GT_CODING_R};
    assert_contains(prepared_file(EXAMPLE("heart.csv"), how),
                    "age sexfemale sexmale chest_painatypical chest_painnon-anginal "
                    "chest_paintypical resting_bp cholesterol high_blood_sugaryes "
                    "resting_ecgnormal resting_ecgst-t max_heart_rate exercise_anginayes oldpeak "
                    "slopeflat slopeup vessels thalnormal thalreversible | 70 0 1 0 0 0 130 ");
}

TEST(by_default_every_level_has_a_column) {
    ck_assert_str_eq(prepared(TABLE, (setup){.formula = "y ~ g + f"}),
                     "gu gv fp fq fr | 1 0 1 0 0 > 0.5 | 0 1 0 1 0 > 1.5 | 0 1 0 0 1 > 2");
}

TEST(target_and_drop_amount_to_a_formula) {
    setup how = {.frame = {.target = TYPED("my y"), .drop = TYPED("`p,q`, B")}};
    const char *text = "a,b,\"p,q\",My y\n1,2,3,u\n4,5,6,v\n";
    ck_assert_str_eq(prepared(text, how), "a | 1 > u | 4 > v");
    ck_assert_str_eq(frame_of(text, how)->design->formula, "`My y` ~ . - `p,q` - b");
    how.formula = "a ~ .";
    assert_contains(prepared(text, how), "not both");
    assert_contains(prepared(text, (setup){.formula = ""}), "such as '`My y` ~ .'");
    assert_contains(prepared(text, (setup){.formula = "My y ~ ."}), "'`My y` ~ .'");
}

TEST(a_transformed_response_can_be_undone) {
    const gt_frame *logs = frame_of(TABLE, (setup){.formula = "log(a) ~ ."});
    ck_assert_str_eq(logs->design->response, "log(a)");
    ck_assert_str_eq(logs->design->response_scale, "log");
    ck_assert_uint_eq(logs->design->n_variables, 5);
    ck_assert_double_eq(logs->y[1], log(4));
    ck_assert_double_eq_tol(gt_design_original_scale(logs->design, logs->y[2]), 9, 1e-14);
    const gt_frame *shifted = frame_of(TABLE, (setup){.formula = "log(a + 1) ~ b"});
    ck_assert_double_eq_tol(gt_design_original_scale(shifted->design, log(10)), 9, 1e-14);
    const gt_design *roots = frame_of(TABLE, (setup){.formula = "sqrt(a) ~ b"})->design;
    ck_assert_double_eq(gt_design_original_scale(roots, 3), 9);
    ck_assert_double_eq(gt_design_original_scale(roots, -3), 0);
    ck_assert_ptr_null(
        frame_of(TABLE, (setup){.formula = "log(2 * a) ~ b"})->design->response_scale);
    assert_contains(notes_text(), "predictions are of log(2 * a)");
}

TEST(a_gap_passes_through_an_expression) {
    ck_assert_str_eq(prepared("x,y\n1,5\n,NA\n,7\n3,8\n", (setup){.formula = "I(y > 6) ~ I(x^2)"}),
                     "I(x^2) | 1 > FALSE | 5 > TRUE | 9 > TRUE");
}

static const char *const faults[][2] = {
    {"y ~ a + poly(b, 2)", "character 9: there is no function \"poly\""},
    {"y ~ a + bb", "character 9: t.csv has no column \"bb\"; did you mean \"b\"?"},
    {"y ~ a +", "character 8: expected the name of a column"},
    {"y ~ a b", "character 7: expected +, -, *, : or the end\n  y ~ a b\n        ^"},
    {"y ~ a^2", "character 6: arithmetic and comparisons go inside I()"},
    {"y >= 1 ~ a", "character 3: arithmetic and comparisons go inside I()"},
    {"y ~ a | g", "character 7"},
    {"y ~ a - 1", "character 9: a number is not a term"},
    {"y ~ (a + b", "character 11: expected \")\""},
    {"y ~ `a", "character 5: this ` is not closed"},
    {"y ~ I(2)", "character 5: this uses no column"},
    {"y ~ I(a < b < k)", "character 13: expected \")\""},
    {"y ~ I(f > 'p')", "character 11: text in quotes"},
    {"y ~ log(factor(a))", "character 9: factor() cannot be inside"},
    {"y + a ~ b", "character 3: expected \"~\""},
    {"~ a", "character 1: name the response"},
    {"y /home/ada .", "a shell turns a bare ~ into a path"},
    {"y ~ a + log(y)", "column \"y\" is the response"},
    {"y ~ a - a", "leaves no predictor"},
    {"y ~ \xff", "not UTF-8"},
    {"y ~ log(b)", "t.csv:3: log(b) has no finite value where b is \"-1\""},
    {"y ~ I(1/(a - 1) > 0)", "t.csv:2: I(1/(a - 1) > 0) has no finite value"},
    {"y ~ sqrt(f)", "t.csv:2: column \"f\": \"p\" is not a number; sqrt(f) needs one"},
    {"y ~ a:b:f:g:k:log(a):log(k):sqrt(a):sqrt(k)", "at most 8 variables"},
};

TEST_EACH(anything_else_is_an_error_that_points_at_the_place, G_N_ELEMENTS(faults)) {
    assert_contains(prepared(TABLE, (setup){.formula = faults[_i][0]}), faults[_i][1]);
}

TEST(a_formula_past_a_limit_is_refused) {
    const char *const openings[] = {"(", "log(", "-", "2^"};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        assert_contains(prepared(TABLE, (setup){.formula = repeated(i < 2 ? "y ~ " : "y ~ I(",
                                                                    openings[i], 100000)}),
                        "nested more than 32 deep");
    assert_contains(prepared(TABLE, (setup){.formula = repeated("y ~ I(a", "+a", 200)}),
                    "at most 256");
    const char *wide = format("%s\n%s\n", repeated("y", ",x#", 2000), repeated("1", ",#", 2000));
    assert_contains(prepared(wide, (setup){.formula = "y ~ . * ."}), "more than 1000000 terms");
    setup crossed = {.formula = "y ~ f:g", .frame.factors = TYPED("all")};
    assert_contains(prepared(repeated("f,g,y\n", "#,#,#.5\n", 1001), crossed),
                    "more than 1000000 columns");
}
