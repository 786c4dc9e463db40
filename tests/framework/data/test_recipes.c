/* What is learned from training rows, and how other rows fare under it. */
#include "data/load/load.h"
#include "data/resample/unseen_levels.h"
#include "fixture.h"

#include <float.h>
#include <math.h>

#define ROWS(...)                                                                                  \
    ((gt_subset){sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), (uint32_t[]){__VA_ARGS__}})

static const char *learned_from(const char *text, gt_subset train, setup how) {
    const gt_frame *frame = frame_of(text, how);
    return show_rows(recipe_of(frame, train, how), frame);
}

/* R's scale() of RI, Na and Si, printed with %a. */
TEST(scaling_has_the_bits_that_r_gives) {
    setup how = {.formula = "Type ~ RI + Na + Si", .scale = true};
    const gt_frame *frame = frame_of(read_file(EXAMPLE("glass.csv")), how);
    const gt_recipe *recipe = recipe_of(frame, all_rows(frame), how);
    const double center[] = {0x1.84b398a0af89ep+0, 0x1.ad0d1c6c555d8p+3, 0x1.229a8e982a1bcp+6};
    const double spread[] = {0x1.8e0c3ce2d9e6bp-9, 0x1.a219dc7b2fb37p-1, 0x1.8c9144338a7d2p-1};
    const double last[] = {-0x1.a750b285beed8p-2, 0x1.01bd16bfbe72cp+0, 0x1.d4b720811b137p-1};
    /* R's own last bit depends on the width of long double. */
    double tolerance = LDBL_MANT_DIG == 64 ? DBL_MIN : 1e-12;
    for (size_t j = 0; j < 3; j++) {
        ck_assert_double_eq_tol(gt_recipe_layout(recipe)->center[j], center[j], tolerance);
        ck_assert_double_eq_tol(gt_recipe_layout(recipe)->spread[j], spread[j], tolerance);
        ck_assert_double_eq_tol(rows_of(recipe, frame)->x[213 * 3 + j], last[j], tolerance);
    }
}

TEST(only_a_constant_column_is_neutralised) {
    const char *text = "x,c,g,y\n1000,0.1,a,p\n2000,0.1,b,q\n3000,0.1,a,p\n5000,9000,b,q\n";
    ck_assert_str_eq(learned_from(text, ROWS(0, 1, 2), (setup){.scale = true}),
                     "x c ga gb | -1 0 1 0 > p | 0 0 0 1 > q | 1 0 1 0 > p | 3 0 0 1 > q");
}

TEST(a_held_out_value_changes_nothing_that_is_learned) {
    /* The median of 1, 3 is 2; then 1, 2, 3 have mean 2 and standard deviation 1. */
    setup how = {.scale = true, .flags = GRIDTUNE_SCALE_RESPONSE};
    ck_assert_str_eq(learned_from("x,y\n1,10.5\n,20.5\n3,30.5\n1e9,1e9\n", ROWS(0, 1, 2), how),
                     "x | -1 > -1 | 0 > 0 | 1 > 1 | 1e+09 > 1e+08");
}

TEST(gaps_that_stay_are_left_out_of_the_scaling) {
    ck_assert_str_eq(
        prepared("x,y\n1,a\n,b\n3,a\n5,b\n", (setup){.scale = true, .flags = GRIDTUNE_MISSING}),
        "x | -1 > a | NaN > b | 0 > a | 1 > b");
}

TEST(a_weight_of_three_is_three_copies) {
    /* The median of 1, 1, 1, 5, 11, 13 is 3. With it, the mean is 5 and the variance 152 / 6. */
    const char *text = "w,x,y\n3,1,a\n1,5,b\n1,,a\n1,11,b\n1,13,a\n";
    setup how = {.scale = true, .frame.weight_column = TYPED("w")};
    const gt_frame *weighted = frame_of(text, how);
    const gt_frame *plain = frame_of(text, (setup){.formula = "y ~ x"});
    const gt_recipe *recipes[] = {recipe_of(weighted, all_rows(weighted), how),
                                  recipe_of(plain, ROWS(0, 0, 0, 1, 2, 3, 4), how)};
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++) {
        ck_assert_double_eq(gt_recipe_layout(recipes[i])->center[0], 5);
        ck_assert_double_eq(gt_recipe_layout(recipes[i])->spread[0], sqrt(152.0 / 6));
    }
    ck_assert_double_eq(rows_of(recipes[0], weighted)->weights[0], 3);
}

#define LEVELS "g,y\na,0.5\nb,1\nb,2\nc,3\n"

static const struct {
    uint32_t flags;
    gt_coding coding;
    const char *unseen;
} unseen_codings[] = {
    {0, GT_CODING_ONEHOT, "| 0 0 0"},
    {0, GT_CODING_R, "| 0 0 0"},
    {GRIDTUNE_CONTRASTS, GT_CODING_ONEHOT, "| 0 0"},
    {GRIDTUNE_FACTORS, GT_CODING_ONEHOT, "| 1"},
    {GRIDTUNE_FACTORS | GRIDTUNE_MISSING, GT_CODING_ONEHOT, "| NaN"},
};

TEST_EACH(a_level_that_a_split_lacks_is_coded_as_a_new_one_is, G_N_ELEMENTS(unseen_codings)) {
    setup how = {.flags = unseen_codings[_i].flags, .frame.coding = unseen_codings[_i].coding};
    const char *unseen = unseen_codings[_i].unseen;
    ck_assert(g_str_has_suffix(learned_from(LEVELS, ROWS(0, 1, 2), how), format("%s > 3", unseen)));
    ck_assert(g_str_has_suffix(prepared_as(LEVELS, "g,x\nz,1\nNA,1\n", how),
                               format("%s %s", unseen, unseen)));
    assert_contains(notes_text(), "warning unseen_level: new.csv has levels that the training "
                                  "data did not, which count as none of the known ones: 1 in g");
}

TEST(levels_that_a_split_lacks_are_counted) {
    const gt_frame *frame = frame_of("f,g,y\n1,a,0.5\n1,c,1\n1,c,2\n2,a,3\n2,b,4\n",
                                     (setup){.frame.fold_column = TYPED("f")});
    g_autoptr(gt_splits) splits = gt_splits_new(frame, all_rows(frame), (gt_subset){0},
                                                &(gt_split_settings){0}, 1, NULL, NULL);
    ck_assert(gt_warn_of_unseen_levels(frame, splits, test_notes(), NULL));
    assert_contains(notes_text(), "warning unseen_level: 3 held-out values");
}

TEST(levels_that_come_later_in_time_are_not_called_rare) {
    const gt_frame *frame = frame_of("t,g,y\n1,a,0.5\n2,a,1\n3,a,2\n4,b,3\n5,b,4\n6,b,6\n",
                                     (setup){.frame.time_column = TYPED("t")});
    g_autoptr(gt_splits) splits =
        gt_splits_new(frame, all_rows(frame), (gt_subset){0}, &(gt_split_settings){.holdout = 0.5},
                      1, NULL, NULL);
    ck_assert(gt_warn_of_unseen_levels(frame, splits, test_notes(), NULL));
    assert_contains(notes_text(), "3 in g; a split trains only on earlier rows");
}

TEST(a_plugin_can_have_factors_as_codes) {
    setup how = {.flags = GRIDTUNE_FACTORS, .scale = true};
    const gt_frame *frame = frame_of("g,x,y\nb,1,p\n,2,q\na,3,p\n", how);
    const gt_recipe *recipe = recipe_of(frame, all_rows(frame), how);
    ck_assert_str_eq(show_rows(recipe, frame), "g x | 1 -1 > p | 2 0 > q | 0 1 > p");
    const gridtune_layout *layout = gt_recipe_layout(recipe);
    ck_assert_mem_eq(layout->n_levels, ((uint32_t[]){3, 0}), 2 * sizeof(uint32_t));
    ck_assert_str_eq(layout->levels[0][1], "b");
    ck_assert_str_eq(layout->levels[0][2], "(missing)");
}

#define TRAINING "zip,k,x,y\n01,1,1,p\n1,2,3,q\nA7,2,8,p\nB8,1,9,q\nC9,1,10,q\n"

TEST(new_rows_are_read_under_the_types_of_the_training_data) {
    setup how = {.formula = "y ~ zip + factor(k) + x", .flags = GRIDTUNE_FACTORS};
    ck_assert_str_eq(prepared_as(TRAINING, "X,extra,k,zip\n,?!,2.0,01\n", how),
                     "zip factor(k) x | 0 1 8");
    ck_assert_str_eq(prepared_as(TRAINING, "zip;k;x\n1;1;2,5\n", how), "zip factor(k) x | 1 0 2.5");
    ck_assert_ptr_null(strstr(notes_text(), "new.csv has levels"));
    ck_assert_str_eq(prepared_as(TRAINING, "zip,k,x\na7,1,2\n", how), "zip factor(k) x | 2 0 2");
    assert_contains(notes_text(), "1 value of \"zip\" matched");
    assert_contains(prepared_as(TRAINING, "zip,k,x\n01,1,much\n", how),
                    "new.csv:2: column \"x\": \"much\" is not a number");
    assert_contains(prepared_as(TRAINING, "k,y\n1,p\n", how), "has no columns \"zip\", \"x\"");
}

TEST(a_number_finds_its_own_level_beside_one_with_zeros) {
    setup how = {.formula = "y ~ factor(k)", .flags = GRIDTUNE_FACTORS};
    ck_assert_str_eq(prepared_as("k,y\n01,p\n1.0,q\n", "k\n+1\n01\n", how), "factor(k) | 1 | 0");
}

TEST(a_point_is_in_doubt_after_training_on_decimal_commas) {
    const char *text = "x\ty\n1.234\tp\n0,5\tq\n";
    assert_contains(prepared_as(text, "x,z\n1.234,1\n", (setup){0}), "\"1.234\" is in doubt");
    ck_assert_str_eq(prepared_as(text, "x\n1.234\n0.5\n", (setup){0}), "x | 1.234 | 0.5");
    ck_assert_str_eq(prepared_as(text, "x;z\n1.234;1\n", (setup){0}), "x | 1234");
}

TEST(one_column_cannot_stand_for_two) {
    assert_contains(prepared_as("x,X,y\n1,2,p\n3,4,q\n", "x,z\n1,2\n", (setup){0}),
                    "has no column \"X\"");
}

TEST(a_file_of_one_column_keeps_its_gaps_spaces_and_commas) {
    const char *numbers = "x,y\n1,p\n5,q\n";
    ck_assert_str_eq(prepared_as(numbers, "x\n2\n\n4\n\n\n", (setup){0}), "x | 2 | 3 | 4");
    ck_assert_str_eq(prepared_as(numbers, "x\n2,5\n4,5\n", (setup){0}), "x | 2.5 | 4.5");
    ck_assert_str_eq(prepared_as("city,y\nNew York,p\nSan Juan,q\n", "city\nSan Juan\nNew York\n",
                                 (setup){.flags = GRIDTUNE_FACTORS}),
                     "city | 1 | 0");
    ck_assert_str_eq(prepared_as("home town,y\nNew York,p\nRome,q\n", "home town\nRome\nNew York\n",
                                 (setup){.flags = GRIDTUNE_FACTORS}),
                     "home town | 1 | 0");
}

TEST(predicting_keeps_every_row) {
    setup how = {.frame.missing = GT_MISSING_DROP};
    ck_assert_str_eq(prepared_as("x,y\n1,p\n5,q\n", "x,y\n,p\n2,\n", how), "x | 3 | 2");
}

TEST(labelled_rows_join_those_of_the_training_data) {
    setup how = {.frame.weight_column = TYPED("w")};
    const gt_frame *first = frame_of("w,x,g,y\n2,1,a,p\n1,4,b,q\n", how);
    const gt_frame *second = frame_under(first, "y,g,x\nq,c,\n,a,1\n", true);
    g_autoptr(gt_frame) both = gt_frame_join(first, second, NULL);
    g_autoptr(gt_recipe) recipe = gt_recipe_learn_for_frame(both, ROWS(0, 1), 0, false, NULL);
    ck_assert_str_eq(show_rows(recipe, both), "x ga gb | 1 1 0 > p | 4 0 1 > q | 1 0 0 > q");
    ck_assert_mem_eq(both->weights, ((double[]){2, 1, 1}), 3 * sizeof(double));
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(gt_frame_apply(first->design, table_of("x,g,y\n1,a,r\n", (setup){0}), true,
                                      test_notes(), &error));
    assert_contains(error->message, "t.csv:2: column \"y\": \"r\" is not among");
}

TEST(numbers_too_large_to_work_with_are_refused) {
    g_autoptr(GError) scaling = NULL;
    const gt_frame *frame = frame_of("a,b,y\n1e300,1e300,p\n-1e300,2,q\n", (setup){0});
    ck_assert_ptr_null(gt_recipe_learn(frame, all_rows(frame), 0, true, &scaling));
    assert_contains(scaling->message, "the values of a are too large");
    g_autoptr(GError) product = NULL;
    frame = frame_of("a,b,y\n1e300,1e300,p\n-1e300,2,q\n", (setup){.formula = "y ~ a:b"});
    const gt_recipe *recipe = recipe_of(frame, all_rows(frame), (setup){0});
    ck_assert_ptr_null(gt_recipe_apply(recipe, frame, all_rows(frame), &product));
    assert_contains(product->message, "a value of a:b is too large");
}
