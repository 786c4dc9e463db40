/* The metric cost, and the decisions that follow from it. A tree of one leaf predicts the classes'
 * shares, so each expected cost is worked out here. */
#include "support/command.h"

#define HEART EXAMPLE("heart.csv") " 'class ~ .'"
#define STUMP "rpart shares.csv 'y ~ x' cp=1 "

/* The shares of a, b and c are 0.6, 0.3 and 0.1; or, of a and b alone, 0.8 and 0.2. */
static void write_shares(bool of_two) {
    g_autoptr(GString) text = g_string_new("x,y\n");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(text, "%d,%c\n", i, (of_two ? "aaaabaaaab" : "aaaaaabbbc")[i % 10]);
    write_file("shares.csv", text->str);
}

static const char *first_prediction(void) {
    return text_at(cli_json("predict m.gtm shares.csv"), "predictions.0.prediction");
}

TEST(two_classes_take_the_threshold_at_which_both_answers_cost_the_same) {
    static const struct {
        const char *costs;
        double threshold;
        const char *prediction;
        double cost;
    } cases[] = {{"fp=1,fn=3", 0.25, "a", 0.2 * 3},
                 {"fp=1,fn=9", 0.1, "b", 0.8},
                 {"'0,1;9,0'", 0.1, "b", 0.8},
                 {"'FP = 1, fn = 3, tp = -6'", 0.1, "b", 0.8 - 0.2 * 6},
                 {"fp=9,fn=1 --positive a", 0.9, "b", 0.8}};
    write_shares(true);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_t *result =
            cli_json("search " STUMP "--as-given --save m.gtm --costs %s", cases[i].costs);
        ck_assert_str_eq(text_at(result, "metric"), "cost");
        ck_assert_double_eq(number_at(result, "best.params.threshold"), cases[i].threshold);
        ck_assert_double_eq_tol(number_at(result, "best.score"), cases[i].cost, 1e-12);
        ck_assert_double_eq_tol(number_at(result, "baseline"), cases[i].cost, 1e-12);
        ck_assert_str_eq(first_prediction(), cases[i].prediction);
    }
}

TEST(the_threshold_is_tuned_unless_it_is_given_or_another_metric_chooses) {
    const char *search = "search glm " HEART " lambda=0.01,0.1 --costs fp=100,fn=500";
    json_t *tuned = cli_json("%s", search);
    json_t *given = cli_json("%s threshold=0.5", search);
    json_t *beside = cli_json("%s --metric error", search);
    ck_assert_uint_eq(json_array_size(at(tuned, "candidates")), 22);
    ck_assert_uint_eq(json_array_size(at(given, "candidates")), 2);
    ck_assert_double_lt(number_at(tuned, "best.score"), 0.9 * number_at(given, "best.score"));
    for (int c = 0; c < 2; c++)
        ck_assert_double_eq(number_at(beside, format("candidates.%d.scores.cost", c)),
                            number_at(given, format("candidates.%d.score", c)));
}

/* Predicting a costs 0.3 * 2 + 0.1 * 20 = 2.6, b costs 0.6 + 0.1 * 5 = 1.1, and c 0.6 * 3 + 0.3. */
#define MATRIX "'0,1,3;2,0,1;20,5,0'"

TEST_EACH(many_classes_get_the_one_of_least_expected_cost, 4) {
    const char *json = "'{\"c\": {\"b\": 5, \"a\": 20}, \"a\": {\"b\": 1, \"c\": 3}, "
                       "\"b\": {\"a\": 2, \"c\": 1}}'";
    const char *const forms[] = {MATRIX, "costs.csv", "semicolons.csv", json};
    write_shares(false);
    write_file("costs.csv", "\"\",\"c\",\"a\",\"b\"\n\"b\",1,2,0\n\"a\",3,0,1\n\"c\",0,20,5\n");
    write_file("semicolons.csv", "\uFEFFactual;a;b;c\r\na;;1;3\r\nb;2;;1\r\nc;20;5;\r\n");
    json_t *result = cli_json("search " STUMP "--as-given --save m.gtm --costs %s", forms[_i]);
    ck_assert_double_eq_tol(number_at(result, "best.score"), 1.1, 1e-12);
    ck_assert_double_eq_tol(number_at(result, "baseline"), 1.1, 1e-12);
    ck_assert_str_eq(first_prediction(), "b");
    ck_assert_double_eq_tol(number_at(cli_json("score m.gtm shares.csv"), "scores.cost"), 1.1,
                            1e-12);
}

/* Calling a row of é an a costs 1,500.50, and the model always says a. */
TEST_EACH(a_file_of_costs_is_read_as_spreadsheets_write_it, 5) {
    static const char *const files[] = {
        "actual;a;\u00e9\na;0;2\n\u00e9;1500,5;0\n",
        "actual,a,\u00e9\na,0,2\n\u00e9,\"1,500.50\",0\n",
        "actual,a,\u00e9\na,$0,$2\n\u00e9,\"$1,500.50\",$0\n",
        "actual;a;\u00e9\na;0 \u20ac;2 \u20ac\n\u00e9;1.500,50 \u20ac;0 \u20ac\n",
        "ACTUAL,A,\u00c9\na,0,2\ne\u0301,1500.5,0\n"};
    write_file("shares.csv", "x,y\n1,a\n2,a\n3,a\n4,\u00e9\n");
    output_of("gridtune fit " STUMP "--save m.gtm");
    write_file("costs.csv", files[_i]);
    ck_assert_double_eq(
        number_at(cli_json("score m.gtm shares.csv --costs costs.csv"), "scores.cost"), 1500.5 / 4);
}

TEST(a_bad_cost_in_a_file_is_refused_with_its_line) {
    write_shares(true);
    write_file("costs.csv", "actual,a,b\na,0,1\nb,high,0\n");
    assert_contains(shell("gridtune fit " STUMP "--costs costs.csv").err,
                    "costs.csv:3: \"high\" is not a cost");
}

TEST(score_takes_other_costs_and_a_new_class_costs_the_most) {
    write_shares(false);
    output_of("gridtune fit " STUMP "--save m.gtm --costs " MATRIX);
    write_file("new.csv", "x,y\n1,a\n2,d\n");
    ck_assert_double_eq(number_at(cli_json("score m.gtm new.csv"), "scores.cost"), (1 + 5) / 2.0);
    ck_assert_double_eq(
        number_at(cli_json("score m.gtm new.csv --costs '0,7,1;1,0,1;1,1,0'"), "scores.cost"), 7);
}

TEST(a_run_does_not_reuse_classes_that_other_costs_chose) {
    write_shares(false);
    const char *search = "search " STUMP "--as-given --out run";
    ck_assert_double_eq_tol(number_at(cli_json("%s", search), "best.score"), 0.4, 1e-12);
    ck_assert_double_eq_tol(number_at(cli_json("%s --costs " MATRIX, search), "best.score"), 1.1,
                            1e-12);
    ck_assert_double_eq_tol(
        number_at(cli_json("%s --costs '0,1,1;1,0,1;90,90,0'", search), "best.score"), 0.9, 1e-12);
}

TEST(a_run_remembers_the_costs_of_a_file_that_is_gone) {
    write_shares(false);
    write_file("costs.csv", "actual,a,b,c\na,0,1,3\nb,2,0,1\nc,20,5,0\n");
    output_of("gridtune search " STUMP "--as-given --out run --costs costs.csv && rm costs.csv");
    ck_assert_double_eq_tol(number_at(cli_json("search --from run"), "best.score"), 1.1, 1e-12);
}

TEST(a_runs_costs_stay_with_the_names_of_their_classes) {
    write_shares(false);
    output_of("gridtune search " STUMP "--as-given --out run --costs " MATRIX);
    output_of("sed 's/,a$/,z/' shares.csv > renamed.csv");
    outcome refused = shell("gridtune search rpart renamed.csv --from run");
    ck_assert_int_eq(refused.status, 1);
    assert_contains(refused.err, "the costs of run hold unless you give others");
    assert_contains(refused.err, "no class \"a\"");
}

/* Missing a b costs 9. In the new rows a is the rarer class, at 0.4, and b is still the answer. */
TEST_EACH(costs_and_thresholds_stay_with_their_class_when_the_other_becomes_rarer, 2) {
    write_shares(true);
    output_of("gridtune search " STUMP "--as-given --out run %s",
              _i ? "threshold=0.1" : "--costs fp=1,fn=9");
    output_of(
        "awk -F, -v OFS=, 'NR > 1 { $2 = $1 %% 5 < 2 ? \"a\" : \"b\" } 1' shares.csv > new.csv");
    output_of("gridtune fit rpart new.csv --from run --save m.gtm");
    ck_assert_str_eq(first_prediction(), "b");
    if (_i == 0)
        ck_assert_double_eq_tol(
            number_at(cli_json("search rpart new.csv --from run threshold=0.5"), "best.score"), 0.4,
            1e-12);
}

/* Calling anything else a 1 is so costly that hardly a row should be. */
TEST_EACH(svms_chains_and_ensembles_follow_the_costs, 2) {
    output_of(
        "gridtune search %s " EXAMPLE("glass.csv") " 'Type ~ .' --as-given --save m.gtm --costs "
                                                   "'0,1,1,1,1,1;1e6,0,1,1,1,1;1e6,1,0,1,1,1;1e6,1,"
                                                   "1,0,1,1;1e6,1,1,1,0,1;1e6,1,1,1,1,0' %s",
        _i ? "ksvm,glm" : "pca+ksvm", _i ? "--ensemble" : "");
    ck_assert_str_eq(shell("gridtune predict m.gtm " EXAMPLE("glass.csv") " | grep -cx 1").out,
                     "0\n");
}

/* The commonest class is a. The cheapest is c, at 0.9 against 9.3 and 9.6. */
TEST_EACH(a_fit_from_a_run_predicts_by_the_costs_only_if_the_run_did, 2) {
    write_shares(false);
    output_of("gridtune search " STUMP "--as-given --out run --costs '0,1,1;1,0,1;90,90,0' %s && "
              "gridtune fit --from run --save m.gtm",
              _i ? "--metric error" : "");
    ck_assert_str_eq(first_prediction(), _i ? "a" : "c");
}

/* The budget is spent at once, so the quickest model wins alone. */
TEST(auto_names_the_threshold_of_the_costs_once) {
    write_shares(true);
    const char *text =
        shell("gridtune search auto shares.csv 'y ~ x' --costs fp=1,fn=3 --time-budget 1e-6").out;
    assert_contains(text, "threshold=0.25");
    ck_assert_ptr_null(strstr(text, "threshold=0.25 threshold"));
}

TEST(bad_costs_are_refused_with_the_cause) {
    static const char *const cases[][2] = {
        {"--metric cost", "the metric cost needs --costs"},
        {"--costs fp=1", "give both fp and fn"},
        {"--costs fp=1,fn=2,fp=3", "is given twice"},
        {"--costs fp=1,miss=2", "\"miss=2\" is none of fp, fn, tp and tn"},
        {"--costs fp=1,fn=2,", "\"\" is none of"},
        {"--costs fp=1,fn=much", "\"much\" is not a cost"},
        {"--costs fp=1,fn=inf", "\"inf\" is not a cost"},
        {"--costs fp=-1,fn=2", "costs less than the right answer"},
        {"--costs fp=0,fn=0", "no mistake costs more"},
        {"--costs '0,1;2'", "give 2 rows of 2 costs"},
        {"--costs '0,1;2,0;3,3'", "give 2 rows of 2 costs"},
        {"--costs '{\"a\": {\"b\": 1}}'", "no cost of predicting \"a\" for \"b\""},
        {"--costs '{\"a\": {\"z\": 1}}'", "y has no class \"z\""},
        {"--costs missing.csv", "\"missing.csv\" is no file"},
        {"--costs fp=1,fn=2 --task regression", "--costs is for classification"},
    };
    write_shares(true);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome run = shell("gridtune search " STUMP "%s", cases[i][0]);
        ck_assert_int_ne(run.status, 0);
        assert_contains(run.err, cases[i][1]);
    }
    write_shares(false);
    assert_contains(shell("gridtune search " STUMP "--costs fp=1,fn=2").err, "there are 3");
}
