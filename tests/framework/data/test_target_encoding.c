#include "fixture.h"

#include <math.h>

/* Factors with three or more levels are encoded. */
static const setup encoded = {.frame = {.max_levels = 2, .task = GT_REGRESSION}};

static const gridtune_rows *training_rows(const gt_frame *frame, gt_subset train, setup how) {
    return keep(gt_recipe_training_rows(recipe_of(frame, train, how), frame, train, NULL),
                (GDestroyNotify)gt_rows_free);
}

/* The mean is 6. Within levels the variance is 6 / 3 = 2, and between them (64 / 2 - 2) / 2 = 15,
 * so a level keeps 2 / (2 + 2 / 15) = 15 / 16 of its difference from the mean. */
#define THREE_LEVELS "g,y\na,1\na,3\nb,5\nb,7\nc,9\nc,11\n"

TEST_EACH(a_level_is_its_mean_shrunk_toward_the_common_mean, 3) {
    setup how = encoded;
    how.flags = (uint32_t[]){0, GRIDTUNE_CONTRASTS, GRIDTUNE_FACTORS | GRIDTUNE_MISSING}[_i];
    ck_assert_str_eq(prepared_as(THREE_LEVELS, "g,z\na,0\nb,0\nc,0\nnew,0\nNA,0\n", how),
                     "g | 2.25 | 6 | 9.75 | 6 | 6");
}

TEST(a_factor_at_the_limit_keeps_its_indicators) {
    setup how = {.frame = {.max_levels = 3, .task = GT_REGRESSION}};
    ck_assert_str_eq(prepared_as(THREE_LEVELS, "g\nb\n", how), "ga gb gc | 0 1 0");
}

TEST(missing_values_are_a_level) {
    setup how = encoded;
    how.flags = GRIDTUNE_FACTORS | GRIDTUNE_MISSING;
    ck_assert_str_eq(
        prepared_as("g,y\na,1\na,1\nb,2\nb,2\nc,3\nc,3\nNA,9\nNA,9\n", "g,z\nNA,0\na,0\n", how),
        "g | 9 | 1");
}

TEST(an_interaction_multiplies_the_encoding) {
    setup how = encoded;
    how.formula = "y ~ g:x";
    ck_assert_str_eq(
        prepared_as("g,x,y\na,1,1\na,2,3\nb,3,5\nb,4,7\nc,5,9\nc,6,11\n", "g,x\na,2\n", how),
        "g:x | 4.5");
}

/* Each row is an inner fold, and so gets 15 / 17 = 1 / (1 + 2 / 15) of the other's difference. */
TEST(a_training_row_is_encoded_without_its_own_response) {
    const gt_frame *frame = frame_of(THREE_LEVELS, encoded);
    const gridtune_rows *rows = training_rows(frame, all_rows(frame), encoded);
    for (size_t i = 0; i < 6; i++)
        ck_assert_double_eq_tol(rows->x[i], 6 + (frame->y[i ^ 1] - 6) * 15 / 17, 1e-12);
}

TEST(held_out_responses_play_no_part) {
    const char *shown[2];
    for (size_t i = 0; i < 2; i++) {
        const gt_frame *frame = frame_of(format(THREE_LEVELS "a,%zu\n", 1000 * i), encoded);
        shown[i] = show_rows(recipe_of(frame, (gt_subset){.n_rows = 6}, encoded),
                             frame_under(frame, "g\na\n", false));
        ck_assert_str_eq(shown[i], "g | 2.25");
    }
}

/* The weighted means are 2.5, 6.5 and 10.5. Within levels the variance is 9 / 3 = 3, and between
 * them (128 / 2 - 3) / 4 = 61 / 4, so a level keeps 4 / (4 + 12 / 61) = 61 / 64 of its difference.
 */
TEST(rows_count_by_their_weights) {
    setup how = encoded;
    how.frame.weight_column = TYPED("w");
    ck_assert_str_eq(
        prepared_as("g,w,y\na,1,1\na,3,3\nb,1,5\nb,3,7\nc,1,9\nc,3,11\n", "g\na\nb\n", how),
        "g | 2.6875 | 6.5");
}

TEST(classes_get_their_shares) {
    setup how = {.frame = {.max_levels = 2}};
    ck_assert_str_eq(prepared_as("g,y\na,yes\na,yes\nb,no\nb,no\nc,no\nc,no\nd,no\nd,no\n",
                                 "g\na\nb\nnew\n", how),
                     "g | 1 | 0 | 0.25");
    ck_assert_str_eq(
        prepared_as("g,y\na,p\na,p\nb,q\nb,q\nc,r\nc,r\nd,r\nd,r\n", "g\nb\nnew\n", how),
        "g(p) g(q) g(r) | 0 1 0 | 0.25 0.25 0.5");
}

TEST(a_new_level_gets_the_mean_of_the_rare_ones) {
    setup how = encoded;
    how.frame.factors = TYPED("g");
    const char *text = repeated("g,y\n", "a,0\nb,2\nrare#,10\n", 40);
    ck_assert_str_eq(prepared_as(text, "g\na\nnew\n", how), "g | 0 | 10");
}

TEST(a_group_is_encoded_without_its_own_rows) {
    setup how = encoded;
    how.frame.group_column = TYPED("site");
    const gt_frame *frame = frame_of("g,site,y\na,1,1\na,1,3\nb,2,5\nb,2,7\nc,3,9\nc,3,11\n", how);
    const gridtune_rows *rows = training_rows(frame, all_rows(frame), how);
    for (size_t i = 0; i < 6; i++)
        ck_assert_double_eq(rows->x[i], 6);
}

TEST(a_row_is_encoded_from_earlier_times_alone) {
    setup how = encoded;
    how.frame.time_column = TYPED("t");
    const gt_frame *frame = frame_of("g,t,y\na,1,1\na,2,3\nb,1,5\nb,2,7\nc,1,9\nc,2,11\n", how);
    const gridtune_rows *rows = training_rows(frame, all_rows(frame), how);
    for (size_t i = 0; i < 6; i++) {
        double earlier = i % 2 ? frame->y[i - 1] : 6;
        ck_assert_double_eq_tol(rows->x[i], 6 + (earlier - 6) * 15 / 17, 1e-12);
    }
}

/* The levels have no variance within them, so an encoding from any earlier row is the response. */
TEST_EACH(a_long_gap_still_leaves_most_rows_an_encoding, 3) {
    setup how = encoded;
    how.formula = "y ~ g";
    how.frame.time_column = TYPED("t");
    gt_frame *frame = frame_of(repeated("g,t,y\n", "a,#,1\nb,#,2\nc,#,6\n", 40), how);
    frame->gap = (double[]){30, 50, 1e9}[_i];
    const gridtune_rows *rows = training_rows(frame, all_rows(frame), how);
    for (size_t i = frame->n_rows / 2; i < frame->n_rows; i++)
        ck_assert_double_eq_tol(rows->x[i], frame->y[i], 1e-9);
}

/* Levels a and b have the same effect, but x is mostly 1 in a and mostly 0 in b, so their plain
 * means are 7.5 and 2.5. Three sweeps leave 1 / 6 ^ 3 of the effect of x. */
TEST_EACH(a_level_is_not_credited_with_the_effect_of_a_predictor_or_an_offset, 2) {
    setup how = encoded;
    how.formula = _i ? "y ~ g + offset(x)" : "y ~ g + x";
    const char *text = repeated("g,x,y\n",
                                "a,1,10\na,1,10\na,1,10\na,0,0\nb,0,0\nb,0,0\nb,0,0\nb,1,10\n"
                                "c,0,20\nc,0,20\nc,1,30\nc,1,30\n",
                                50);
    const gt_frame *frame = frame_of(text, how);
    const double *x = rows_of(recipe_of(frame, all_rows(frame), encoded),
                              frame_under(frame, "g,x\na,0\nb,0\nc,0\n", false))
                          ->x;
    ck_assert_double_eq_tol(x[0], 5, 0.05);
    ck_assert_double_eq_tol(x[_i ? 1 : 2], 5, 0.05);
    ck_assert_double_eq_tol(x[_i ? 2 : 4], 25, 0.05);
}

TEST(a_stored_encoding_gives_the_same_rows_and_a_damaged_one_is_refused) {
    const gt_frame *frame = frame_of(THREE_LEVELS, encoded);
    const gt_recipe *recipe = recipe_of(frame, all_rows(frame), encoded);
    g_auto(gt_writer) bytes = {0};
    gt_recipe_write(recipe, &bytes);
    g_autoptr(json_t) json = gt_design_to_json(frame->design);
    g_autoptr(gt_design) design = gt_design_from_json(json, NULL);
    g_autoptr(gt_recipe) loaded =
        gt_recipe_read(design, &(gt_reader){bytes.bytes, bytes.size, false}, NULL);
    ck_assert_str_eq(show_rows(loaded, frame), show_rows(recipe, frame));
    for (size_t size = 0; size < bytes.size; size++)
        ck_assert_ptr_null(gt_recipe_read(design, &(gt_reader){bytes.bytes, size, false}, NULL));
    memcpy(bytes.bytes + bytes.size - sizeof(double), &(double){NAN}, sizeof(double));
    ck_assert_ptr_null(gt_recipe_read(design, &(gt_reader){bytes.bytes, bytes.size, false}, NULL));
}
