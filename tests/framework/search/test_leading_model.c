/* On one split, --no-refit takes the winner's model from the fit that scored it. */
#include "models/faulty.h"
#include "support/command.h"

#define CONCRETE EXAMPLE("concrete.csv")

/* The responses are 1.5 and 2.5, so the prediction x + size is best at 2. */
static json_t *search_toy(const char *arguments) {
    toy_data();
    g_setenv("FAULTY_LOG", "fits.log", TRUE);
    return cli_json("search saves_candidates toy.csv 'y ~ a' --validation toy.csv --no-refit "
                    "--as-given --save model.gtm %s",
                    arguments);
}

static void assert_model_predicts_two(void) {
    ck_assert_double_eq(number_at(cli_json("score model.gtm toy.csv"), "scores.rmse"), 0.5);
}

static const char *const ways[] = {"--workers 0", "--workers 1", "--workers 3", "--no-share",
                                   "--time-budget 60"};

TEST_EACH(the_winner_is_not_fitted_again, G_N_ELEMENTS(ways)) {
    json_t *result = search_toy(format("x=-9,1,7,20 size=0,1,3 --test toy.csv %s", ways[_i]));
    ck_assert_int_eq(count_lines("fits.log", "^end x=1 "), _i == 3 ? 3 : 1);
    ck_assert_double_eq(number_at(result, "final.rows"), 6);
    ck_assert_double_eq(number_at(result, "test.scores.rmse"), 0.5);
    assert_model_predicts_two();
}

TEST(a_resumed_search_fits_the_winner) {
    search_toy("x=1,2,3 --out run");
    search_toy("x=1,2,3 --out run");
    ck_assert_int_eq(count_lines("fits.log", "^end"), 3 + 1);
    assert_model_predicts_two();
}

TEST(a_later_crash_does_not_lose_the_model) {
    search_toy("x=2,3 fault=segfault at=3 --workers 1");
    ck_assert_int_eq(count_lines("fits.log", "^end x=2"), 1);
    assert_model_predicts_two();
}

/* The last 20 of 100 times are held out, and the 10 before them are the gap. */
TEST(the_rows_in_a_gap_do_not_count_as_fitted) {
    output_of("(echo t,x,y; seq 100 | awk '{ print $1 \",\" $1 %% 13 \",\" $1 %% 17 }') > d.csv");
    json_t *result = cli_json("search gbm d.csv 'y ~ x' n.trees=5,10 --as-given --time-column t "
                              "--holdout 0.2 --gap 10 --no-refit");
    ck_assert_double_eq(number_at(result, "final.rows"), 70);
}

/* The winner has fewer trees than the fit that scored it, since unshrunk ones soon overfit. The
 * second search resumes the first, and so has to fit its winner. */
TEST_EACH(the_model_of_gbm_is_that_of_a_fit_at_the_winning_values, 2) {
    output_of("awk 'NR == 1 || NR %% 8 == 0' " CONCRETE " > train.csv; "
              "awk 'NR == 1 || NR %% 8 == 3' " CONCRETE " > held.csv");
    const char *search =
        format("search gbm train.csv 'compressive_strength ~ .' n.trees=3,150,200 "
               "shrinkage=1 interaction.depth=8 n.minobsinnode=2 early.stopping=%d "
               "--as-given --validation held.csv --no-refit --out run",
               200 * _i);
    json_t *kept = cli_json("%s --save kept.gtm", search);
    json_t *refitted = cli_json("%s --save refitted.gtm", search);
    ck_assert_double_lt(json_number_value(json_object_get(at(kept, "best.params"), "n.trees")),
                        200);
    ck_assert(json_equal(at(kept, "final"), at(refitted, "final")));
    output_of("cmp kept.gtm refitted.gtm");
    ck_assert_double_eq_tol(number_at(cli_json("score kept.gtm held.csv"), "scores.rmse"),
                            number_at(kept, "best.score"), 1e-12);
}
