#include "framework/report/samples.h"

static const struct {
    const char *arguments;
    int status;
    const char *message;
} mistakes[] = {
    {"", 2, "Usage: gridtune COMMAND"},
    {"serach dial line.csv", 2, "did you mean \"search\"?"},
    {"--json models", 2, "a command must come before \"--json\""},
    {"search dial line.csv 'y ~ x' --wokers 2", 2, "did you mean \"--workers\"?"},
    {"search dial line.csv 'y ~ x' -cv 2", 2, "did you mean \"--cv\"?"},
    {"search dial line.csv 'y ~ x' --cv", 2, "--cv needs a value: --cv K"},
    {"search dial line.csv 'y ~ x' --save --json", 2, "--save needs a value"},
    {"search dial line.csv 'y ~ x' --cv=one", 2, "not \"one\""},
    {"search dial line.csv 'y ~ x' --cv 3 --loo", 2, "--loo"},
    {"fit dial line.csv 'y ~ x' --cv 3", 2, "fit does not take --cv"},
    {"search dial line.csv 'y ~ x' --slope 1,10", 2, "write slope=1,10\n"},
    {"fit --gain=-2 dial line.csv 'y ~ x'", 2, "write gain=-2\n"},
    {"grid dial -shift -1 --json", 2, "write shift=-1\n"},
    {"search dial line.csv 'y ~ x' --threshold 0.3", 2, "write threshold=0.3\n"},
    {"search dial,gbm line.csv 'y ~ x' --n-trees 5", 2, "write n.trees=5\n"},
    {"search dial line.csv 'y ~ x' --cost 2", 2, "written NAME=VALUE, with no dashes"},
    {"search dial line.csv 'y ~ x' --folds 3", 2, "did you mean \"--cv\"?"},
    {"search dial line.csv 'y ~ x' --fight", 2, "no option \"--fight\"\n"},
    {"search dial line.csv 'y ~ x' cv=3", 2, "write the option --cv 3\n"},
    {"search dial line.csv 'y ~ x' n_jobs=2", 2, "write the option --workers 2\n"},
    {"search line.csv 'y ~ x'", 2, "no model was named"},
    {"search dial line.csv 'y ~ x' --out run --save run", 2, "choose another for --save"},
    {"fit dial line.csv 'y ~ x' --out a/b --save a", 2, "choose another for --save"},
    {"search dial line.csv 'y ~ x' --out run --save ./run/report.html", 2, "needs the name"},
    {"search dial line.csv 'y ~ x' --out run --save run/journal.sqlite", 2, "needs the name"},
    {"search dial line.csv 'y ~ x' --out run --save ru/x.gtm", 1, "cannot save a model in ru"},
    {"search dial line.csv 'y ~ x' --out run --save run/a/x.gtm", 1, "cannot save a model in"},
    {"search line.csv dial 'y ~ x'", 2, "the model comes before the data"},
    {"search dial", 2, "write: gridtune search MODEL"},
    {"search dial 'y ~ x' slope=1", 2, "no data file"},
    {"summary a.gtm b.gtm", 2, "\"b.gtm\" is one argument too many"},
    {"search dial line.csv y ~ .", 2, "put it in quotes, as 'y ~ .'"},
    {"search dial line.csv y ~ x + z slope=1", 2, "as 'y ~ x + z'"},
    {"search dial line.csv y~ .", 2, "as 'y~ .'"},
    {"search dial line.csv y ~.", 2, "as 'y ~.'"},
    {"search dial line.csv 'y ~ x' slope=1, 2", 2, "\"2\" is; write values as NAME=1,10"},
    {"cite --json --bibtex", 2, "not both"},
    {"search dail line.csv 'y ~ x'", 1, "did you mean \"dial\"?"},
    {"search dial absent.csv 'y ~ x'", 1, "absent.csv"},
    {"search dial line.csv 'y ~ x' slop=1", 1, "did you mean \"slope\"?"},
    {"search forest line.csv 'y ~ x'", 1, "; choose from "},
    {"search dial line.csv 'y ~ x' --metric neg_mean_absolute_error", 2, "mean \"mae\"?"},
    {"cite auto", 1, "name a model"},
    {"predict a.gtm line.csv -o p.csv", 2, "add > FILE"},
    {"predict line.csv line.csv", 1, "line.csv"},
};

TEST_EACH(a_mistake_gets_a_message_and_a_status, G_N_ELEMENTS(mistakes)) {
    line_file();
    outcome run = shell("HOME=/home/someone; export HOME; gridtune %s", mistakes[_i].arguments);
    assert_contains(run.err, mistakes[_i].message);
    ck_assert_int_eq(run.status, mistakes[_i].status);
    ck_assert_str_eq(run.out, "");
    ck_assert_str_eq(OUTPUT("ls -A"), "line.csv\n");
}

static const char *const saves[][2] = {{"search --out run", "run/x.gtm"},
                                       {"search --out ./run/", "run/model.gtm"},
                                       {"search --out runs/1", "runs/x.gtm"},
                                       {"fit --out \"$PWD/run\"", "run/x.gtm"}};

TEST_EACH(a_model_can_be_saved_in_a_folder_that_out_is_yet_to_make, G_N_ELEMENTS(saves)) {
    OUTPUT("gridtune %s dial %s 'y ~ x' --save %s", saves[_i][0], line_file(), saves[_i][1]);
    ck_assert_str_eq(text_at(cli_json("summary %s", saves[_i][1]), "model"), "dial");
}

TEST(a_runs_folder_stands_for_its_model) {
    OUTPUT("gridtune search dial %s 'y ~ x' slope=2,5 shift=1 --out run", line_file());
    ck_assert_double_eq(number_at(cli_json("score run line.csv"), "scores.mae"), 0);
}

static const char *const spellings[] = {
    "dial line.csv 'y ~ x' slope=2 shift=1.5,3 --metric=mae --metric rmse",
    "--metric mae,rmse dial 'y~x' line.csv slope=2 shift=1.5 shift=3",
    "dial - --target y 'slope=2 shift=1.5,3' --metric mae,rmse < line.csv",
    "--metric mae,rmse dial 'a=b~.csv' 'y ~ x' slope=2 shift=1.5,3",
};

TEST_EACH(arguments_are_told_apart_by_their_form, G_N_ELEMENTS(spellings)) {
    write_file("a=b~.csv", read_file(line_file()));
    json_t *json = cli_json("search %s", spellings[_i]);
    ck_assert_str_eq(text_at(json, "metric"), "mae");
    ck_assert_double_eq(number_at(json, "candidates.1.scores.rmse"), 2);
}

TEST(a_comparison_in_a_formula_is_no_value) {
    json_t *json = cli_json("fit dial %s 'I(y >= 5) ~ x'", line_file());
    ck_assert_str_eq(text_at(json, "task"), "classification");
}

TEST(a_tilde_in_values_makes_no_formula) {
    write_file("ages.csv", "x,y\n1,20~30\n2,20~30\n3,old\n4,old\n");
    json_t *json = cli_json("fit rpart ages.csv 'class.weights=20~30:2' 'y ~ x'");
    ck_assert_str_eq(text_at(json, "formula"), "y ~ x");
}

TEST(a_comparison_in_a_formula_makes_no_values) {
    static const char *const formulas[] = {"y >= 5 ~ x", "y==5 ~ x", "y != 5 ~ x", "y<=5~x"};
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++)
        assert_contains(shell("gridtune fit rpart %s '%s'", line_file(), formulas[i]).err,
                        "comparisons go inside I()");
}

TEST(nothing_is_written_unless_asked_for) {
    OUTPUT("gridtune search dial %s 'y ~ x'", line_file());
    ck_assert_str_eq(OUTPUT("ls -A"), "line.csv\n");
}

TEST(a_search_with_no_success_still_says_why) {
    outcome run = shell("gridtune search dial %s 'y ~ x' mood=grumpy", line_file());
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.out, "Failed fits");
    assert_contains(run.err, "gridtune: ");
    assert_lacks(run.err, "\033");
}

TEST(warnings_go_to_standard_error_unless_quiet) {
    const char *command = format("gridtune search dial %s 'y ~ x' slope=50,60", line_file());
    outcome run = shell("%s", command);
    assert_contains(run.err, "warning: ");
    outcome quiet = shell("%s --quiet", command);
    ck_assert_str_eq(quiet.err, "");
    ck_assert_str_eq(quiet.out, run.out);
}

static const char *const writers[] = {"--help", "models", "grid dial slope=1:50000",
                                      "search dial line.csv 'y ~ x' --json --quiet"};

TEST_EACH(output_that_is_lost_is_an_error, G_N_ELEMENTS(writers)) {
    line_file();
    outcome run = shell("gridtune %s > /dev/full", writers[_i]);
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err,
                    "gridtune: cannot write to standard output: No space left on device\n");
}
