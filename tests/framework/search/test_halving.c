/* Successive halving, and the samples that it grows. */
#include "data/resample/samples.h"
#include "large_data.h"

enum {
    N_ROWS = 900
};

/* Nine in ten rows are of class 0, and the last is alone in class 2. Groups are ten rows long. */
static gt_subset sample_of(double share, bool grouped, bool timed) {
    static double y[N_ROWS];
    static double times[N_ROWS];
    static uint32_t groups[N_ROWS];
    for (uint32_t row = 0; row < N_ROWS; row++) {
        y[row] = row == N_ROWS - 1 && !grouped ? 2 : row >= 810;
        times[row] = row * 7 % N_ROWS;
        groups[row] = row / 10;
    }
    gt_design design = {.n_classes = 3};
    gt_frame frame = {.design = &design,
                      .n_rows = N_ROWS,
                      .y = y,
                      .groups = grouped ? groups : NULL,
                      .n_groups = N_ROWS / 10,
                      .times = timed ? times : NULL};
    g_autoptr(gt_sample_order) order =
        gt_sample_order_new(&frame, (gt_subset){.n_rows = N_ROWS}, true, 1, NULL);
    return gt_sample_take(order, share, keep(g_new(uint32_t, N_ROWS), g_free));
}

static size_t count_within(gt_subset sample, size_t begin, size_t end) {
    size_t count = 0;
    for (size_t i = 0; i < sample.n_rows; i++)
        count += sample.rows[i] >= begin && sample.rows[i] < end;
    return count;
}

TEST(samples_are_nested_and_have_every_class_in_proportion) {
    gt_subset small = sample_of(1.0 / 9, false, false);
    gt_subset large = sample_of(1.0 / 3, false, false);
    ck_assert_uint_eq(count_within(small, 0, 810), 90);
    ck_assert_uint_eq(count_within(small, 810, 899), 10);
    ck_assert_uint_eq(count_within(small, 899, 900), 1);
    ck_assert_uint_eq(large.n_rows, 270 + 30 + 1);
    for (size_t i = 0; i < small.n_rows; i++)
        ck_assert_uint_eq(count_within(large, small.rows[i], small.rows[i] + 1), 1);
}

TEST(samples_keep_groups_whole) {
    gt_subset sample = sample_of(0.25, true, false);
    ck_assert_uint_eq(sample.n_rows, 210 + 30);
    for (size_t first = 0; first < N_ROWS; first += 10)
        ck_assert_uint_eq(count_within(sample, first, first + 10) % 10, 0);
}

TEST(samples_in_time_are_the_latest_rows) {
    gt_subset sample = sample_of(0.1, false, true);
    ck_assert_uint_eq(sample.n_rows, 90);
    for (size_t i = 0; i < sample.n_rows; i++)
        ck_assert_uint_ge(sample.rows[i] * 7 % N_ROWS, 810);
}

/* The rows of each candidate's sample, with 0 for one that was scored in full. */
static const char *sample_sizes(const json_t *result) {
    const char *all = "";
    for (size_t i = 0; i < json_array_size(at(result, "candidates")); i++) {
        json_t *sample = json_object_get(at(result, format("candidates.%zu", i)), "sample");
        all = format("%s%s%.0f", all, i ? " " : "", sample ? number_at(sample, "rows") : 0);
    }
    return all;
}

/* Of constant predictions, the nearest to 2 is the best on any sample. */
TEST(the_best_two_in_five_go_on_to_three_times_the_rows) {
    json_t *result = cli_json("search faulty %s x=0.1:4.1:0.5 --halving", large_data(4500, "y"));
    ck_assert_str_eq(sample_sizes(result), "400 400 1200 0 0 1200 400 400 400");
    ck_assert_str_eq(text_at(result, "candidates.0.status"), "dropped");
    ck_assert_double_eq_tol(number_at(result, "candidates.0.sample.score"), 1.91, 0.02);
    ck_assert_double_eq(number_at(result, "fits.run"), 5 * (9 + 4 + 2));
    ck_assert(json_is_null(at(result, "corrected")));
    json_t *alone = cli_json("search faulty %s x=2.1 --as-given", large_data(4500, "y"));
    ck_assert(json_equal(at(result, "best.folds"), at(alone, "best.folds")));
}

TEST(candidates_of_one_fit_go_on_together) {
    json_t *result =
        cli_json("search faulty %s size=0,5 x=1.5,2,3 --halving", large_data(1500, "y"));
    ck_assert_str_eq(sample_sizes(result), "0 0 0 0 400 400");
}

/* `key` changes no prediction. Six of the 15 fits run on the second sample, and three in full. */
TEST(fits_that_tie_leave_room_for_others) {
    json_t *result =
        cli_json("search faulty %s x=0.6:2.6:0.5 key=1:3 --halving", large_data(4500, "y"));
    ck_assert_str_eq(sample_sizes(result),
                     "400 400 0 0 0 400 400 400 400 400 400 400 1200 1200 1200");
    ck_assert_double_eq(number_at(result, "fits.run"), 5 * (15 + 6 + 3));
}

/* A sample that tells no fit from another says nothing against the least simple. */
TEST(both_ends_of_a_field_that_ties_are_scored_in_full) {
    json_t *result = cli_json("search faulty %s x=2 key=1:3 --halving", large_data(1500, "y"));
    ck_assert_str_eq(sample_sizes(result), "0 400 0");
}

/* None of these trees can split 400 rows. */
TEST(fits_that_tie_only_on_a_small_sample_all_get_a_larger_one) {
    json_t *result =
        cli_json("search rpart %s minsplit=450,600,800,1100 cp=0 --halving", large_data(4500, "y"));
    ck_assert_str_eq(sample_sizes(result), "0 0 1200 1200");
}

TEST(a_fit_that_fails_on_a_sample_gets_all_the_rows) {
    json_t *result =
        cli_json("search faulty %s x=1:4 at=4 fault=fail --halving", large_data(1500, "y"));
    ck_assert_str_eq(text_at(result, "candidates.3.status"), "failed");
    ck_assert_double_eq(number_at(result, "best.params.x"), 2);
}

static const char *const halved_searches[] = {
    "minsplit=2,20,60,200 maxdepth=2,4,8 cp=0.001,0.01",
    "minsplit=2..400:log maxdepth=1:8 --strategy tpe --trials 24",
    "minsplit=2..400:log maxdepth=1:8 --strategy random --trials 12 --race --refine 1",
    "minsplit=2,20,200 maxdepth=2,4 --holdout 0.1 --outer 2",
    "minsplit=2,20,200 maxdepth=2,4 --time-column b",
};

TEST_EACH(halving_has_the_same_bits_however_it_is_run, G_N_ELEMENTS(halved_searches)) {
    const char *search =
        format("search rpart %s %s --halving", large_data(3500, "class"), halved_searches[_i]);
    json_t *first = cli_json("%s --workers 0 --no-share --out alone", search);
    ck_assert_ptr_nonnull(note(first, "remarks", "halved"));
    assert_same_answer(first, cli_json("%s --workers 3 --out run", search));
    json_t *resumed = cli_json("%s --out run", search);
    ck_assert_double_eq(number_at(resumed, "fits.run"), 0);
    assert_same_answer(first, resumed);
    assert_same_answer(first, cli_json("%s --time-budget 1e6 --out timed", search));
}

TEST(halving_says_when_it_can_do_nothing) {
    json_t *result = cli_json("search faulty %s x=1:3 --halving", large_data(200, "y"));
    assert_contains(note(result, "remarks", "no_halving"), "too few for a sample");
    outcome run = shell("gridtune search command --run 'echo {x}' x=1:3 --halving");
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, "there are none");
}
