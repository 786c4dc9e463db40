/* The files of caret's answers come from expected.R. */
#include "plugins/svm/cases.h"

#define EXPECTED(file) read_file(SOURCE_DIR "/tests/plugins/knn/" file)

static void hold_out_every_fifth(const char *data) {
    output_of("awk 'NR %% 5 != 2' %s > training.csv && awk 'NR == 1 || NR %% 5 == 2' %s > new.csv",
              data, data);
}

/* The predictions for new.csv of a fit on training.csv, without the header. */
static const char *predictions(const char *fit, const char *options) {
    return output_of("gridtune fit knn training.csv %s --save model.gtm --force > /dev/null && "
                     "gridtune predict model.gtm new.csv %s | tail -n +2",
                     fit, options);
}

TEST(probabilities_are_those_of_caret) {
    hold_out_every_fifth(EXAMPLE("glass.csv"));
    assert_same_numbers(predictions("'Type ~ .' k=7", "--probabilities | cut -d, -f2-"),
                        EXPECTED("glass_k7.txt"), 1e-9);
}

/* These rows have many duplicates, and so many ties. */
TEST(responses_are_those_of_caret) {
    hold_out_every_fifth(EXAMPLE("concrete.csv"));
    assert_same_numbers(predictions("'compressive_strength ~ .' k=3", ""),
                        EXPECTED("concrete_k3.txt"), 1e-7);
}

TEST(rows_that_tie_with_the_last_neighbour_vote_too) {
    write_file("training.csv", "x,y\n0.1,1.5\n0.3,2.5\n0.5,8\n9,100\n");
    write_file("new.csv", "x\n0.3\n0.2\n");
    assert_same_numbers(predictions("'y ~ .' k=2", ""), "4 2", 1e-12);
    assert_same_numbers(predictions("'y ~ .' k=1", ""), "2.5 2", 1e-12);
}

TEST(distance_weights_are_inverse_and_an_exact_match_stands_alone) {
    write_file("training.csv", "x,y\n0,1.5\n4,5.5\n20,100\n");
    write_file("new.csv", "x\n1\n4\n");
    /* (1.5 / 1 + 5.5 / 3) / (1 / 1 + 1 / 3) = 2.5 */
    assert_same_numbers(predictions("'y ~ .' k=2 weights=distance", ""), "2.5 5.5", 1e-12);
}

TEST(a_tied_vote_goes_to_the_class_of_the_nearest_row) {
    write_file("training.csv", "x,y\n0,a\n4,b\n20,a\n");
    write_file("new.csv", "x\n1\n3\n2\n");
    ck_assert_str_eq(predictions("'y ~ .' k=2", ""), "a\nb\na\n");
}

TEST(a_k_above_the_rows_is_lowered_with_a_warning) {
    write_file("training.csv", "x,y\n0,1.5\n4,5.5\n20,2\n");
    write_file("new.csv", "x\n1\n");
    assert_same_numbers(predictions("'y ~ .' k=9", ""), "3", 1e-12);
    assert_contains(shell("gridtune fit knn training.csv 'y ~ .' k=9").err,
                    "more than the 3 training rows");
}

static const char *const extreme_rows[] = {"1e9 + %s", "1e-30 * %s", "1e25 * %s", "1e60 * %s"};

/* Floats cannot tell these rows apart. The neighbours of 1500.3 are rows 1499 to 1502. */
TEST_EACH(rows_beyond_single_precision_find_their_neighbours, G_N_ELEMENTS(extreme_rows)) {
    output_of("awk 'BEGIN {print \"x,y\"; for (i = 0; i < 3000; i++) printf \"%%.17g,%%.1f\\n\", "
              "%s, i + 0.5}' > training.csv",
              format(extreme_rows[_i], "i"));
    output_of("awk 'BEGIN {printf \"x\\n%%.17g\\n\", %s}' > new.csv",
              format(extreme_rows[_i], "1500.3"));
    assert_same_numbers(predictions("'y ~ .' k=4 scale=false", ""), "1501", 1e-9);
}

static const int even_ks[] = {2, 30, 64, 66, 200, 512, 900};

/* The whole numbers below 5000, in order and scattered. An even k takes as many from each side of
 * 2500.3, so their mean is 2500.5. */
TEST_EACH(every_k_finds_the_nearest_rows_in_any_order, 2 * G_N_ELEMENTS(even_ks)) {
    output_of("awk 'BEGIN {print \"x,y\"; for (i = 0; i < 5000; i++) {x = i * %d %% 5000; "
              "print x \",\" x + 0.25}}' > training.csv",
              _i % 2 ? 1237 : 1);
    write_file("new.csv", "x\n2500.3\n");
    assert_same_numbers(predictions(format("'y ~ .' k=%d", even_ks[_i / 2]), ""), "2500.75", 1e-9);
}

TEST(thousands_of_ties_all_vote) {
    output_of("awk 'BEGIN {print \"x,y\"; for (i = 0; i < 6000; i++) print i %% 2 \",\" i + 0.5}' "
              "> training.csv");
    write_file("new.csv", "x\n0\n1\n");
    assert_same_numbers(predictions("'y ~ .' k=1", ""), "2999.5 3000.5", 1e-9);
}

TEST(sparse_rows_give_what_the_same_rows_give_dense) {
    write_sparse("rows.svm", 2400, 200, 40, 0.3);
    output_of(
        "awk '{delete x; for (i = 2; i <= NF; i++) {split($i, e, \":\"); x[e[1]] = e[2]} "
        "for (c = 1; c <= 200; c++) printf \"%%s,\", x[c] + 0; print $1}' rows.svm > rows.csv");
    const char *search = "k=1,4,9 scale=false --holdout 0.1 --no-refit --metric cross_entropy";
    ck_assert(json_equal(
        at(cli_json("search knn rows.svm %s", search), "candidates"),
        at(cli_json("search knn rows.csv 'V201 ~ .' --no-header %s", search), "candidates")));
}

TEST(sharing_changes_no_bit) {
    assert_sharing_changes_nothing("knn " CONCRETE " --cv 3 k=1,2,5,40 weights=uniform,distance");
    assert_sharing_changes_nothing("knn " GLASS " --cv 3 k=1,2,5,400 --metric cross_entropy,error");
    /* Far more ties than the first search has room for. */
    assert_sharing_changes_nothing("knn " EXAMPLE("heart.csv") " 'age ~ sex' --cv 3 k=1,2,5");
}

TEST(a_prediction_does_not_depend_on_its_batch) {
    assert_rows_are_independent("knn " GLASS " weights=distance", EXAMPLE("glass.csv"),
                                "--probabilities");
}

/* From so far off all three rows tie, and two of them are of class b. */
TEST(distances_that_overflow_still_vote) {
    write_file("line.csv", "x,y\n1,a\n2,b\n3,b\n");
    write_file("far.csv", "x\n1e100\n1e200\n");
    output_of("gridtune fit knn line.csv 'y ~ .' k=1 weights=distance --save model.gtm");
    ck_assert_str_eq(output_of("gridtune predict model.gtm far.csv"), "prediction\nb\nb\n");
}
