/* "show", and searches and fits under --from. Each is held to the same command typed in full. */
#include "framework/report/samples.h"

#define KNN "search knn heart.csv 'class ~ .' --cv 3 --seed 4"

static void first_run(const char *more) {
    OUTPUT("cp '%s' . && gridtune " KNN " k=3,9 --out run %s", EXAMPLE("heart.csv"), more);
}

static void assert_same_candidates(json_t *found, json_t *expected) {
    ck_assert(json_equal(at(found, "candidates"), at(expected, "candidates")));
}

static void assert_refused(const char *command, const char *message) {
    outcome run = shell("%s", command);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, message);
}

TEST(show_prints_what_the_search_did_without_the_data) {
    outcome search = shell("cp '%s' . && gridtune " KNN " k=3,9 --out run", EXAMPLE("heart.csv"));
    outcome shown = shell("rm heart.csv && gridtune show run");
    assert_contains(shown.out, "Best: knn k=");
    ck_assert_str_eq(shown.out, search.out);
    ck_assert_str_eq(shown.err, search.err);
    ck_assert_str_eq(OUTPUT("gridtune show run --json"), read_file("run/result.json"));
}

TEST(another_metric_needs_no_fit_from_any_folder) {
    first_run("");
    OUTPUT("cp -r run before && cd / && gridtune search --from \"$OLDPWD/run\" --metric f1 --json "
           "> \"$OLDPWD/f1.json\"");
    json_t *again = keep(json_load_file("f1.json", 0, NULL), (GDestroyNotify)json_delete);
    ck_assert_double_eq(number_at(again, "fits.run"), 0);
    assert_same_candidates(again, cli_json(KNN " k=3,9 --metric f1"));
    OUTPUT("diff -r run before");
}

TEST(values_add_up_from_run_to_run) {
    first_run("");
    json_t *second = cli_json("search --from run k=5 --out second");
    ck_assert_double_eq(number_at(second, "fits.resumed"), 6);
    json_t *third = cli_json("search --from second scale=false --out second");
    assert_same_candidates(third, cli_json(KNN " k=3,5,9 scale=true,false"));
    ck_assert_double_eq(number_at(third, "fits.resumed"), 9);
    assert_same_candidates(cli_json("search --from second/other/1"), second);
    assert_same_candidates(cli_json("search --from second k=7 --as-given"),
                           cli_json(KNN " k=7 --as-given"));
}

TEST(a_default_grid_is_widened_and_not_replaced) {
    line_file();
    json_t *first = cli_json("search dial line.csv 'y ~ x' --out run");
    json_t *wider = cli_json("search --from run slope=7.25");
    size_t n_first = json_array_size(at(first, "candidates"));
    ck_assert_uint_gt(json_array_size(at(wider, "candidates")), n_first);
    ck_assert_double_eq(number_at(wider, "fits.resumed"), 5 * n_first);
}

TEST(an_option_takes_the_place_of_those_that_it_conflicts_with) {
    first_run("--strategy random --trials 2");
    json_t *again = cli_json("search --from run --holdout 0.3 --strategy grid --seed 1 --out new");
    assert_same_candidates(again, cli_json("search knn heart.csv 'class ~ .' k=3,9 --holdout 0.3"));
    assert_contains(OUTPUT("gridtune show new"), "no fit of run is used, because the seed changed");
}

TEST(other_models_keep_the_values_that_are_theirs) {
    first_run("");
    assert_same_candidates(cli_json("search --from run knn,rpart cp=0.1,0.2"),
                           cli_json("search knn,rpart heart.csv 'class ~ .' k=3,9 cp=0.1,0.2 "
                                    "--cv 3 --seed 4"));
    ck_assert_str_eq(text_at(cli_json("search --from run lm 'age ~ .'"), "best.model"), "lm");
}

TEST(the_rows_of_a_grid_file_are_remembered) {
    line_file();
    write_file("grid.csv", "Slope,shift\n2,1\n3,\n");
    json_t *first = cli_json("search dial line.csv 'y ~ x' --grid grid.csv --out run");
    OUTPUT("rm grid.csv");
    assert_same_candidates(cli_json("search --from run"), first);
}

static const char *const searches[] = {
    KNN " k=3,9 --test-fraction 0.2",
    "search pca+ksvm heart.csv --target class components=2,p/2 cost=1 class.weights=inverse",
    "search rpart,glm heart.csv 'class ~ . - age' cp=0.1,0.2 lambda=0.1,1 --validation more.csv"};

TEST_EACH(a_fit_of_the_winner_is_the_runs_model, G_N_ELEMENTS(searches)) {
    OUTPUT("cp '%s' . && head -50 heart.csv > more.csv && gridtune %s --out run",
           EXAMPLE("heart.csv"), searches[_i]);
    OUTPUT("mkdir sub && cd sub && gridtune fit --from ../run --save first.gtm");
    ck_assert_str_eq(OUTPUT("gridtune predict sub/first.gtm heart.csv --probabilities"),
                     OUTPUT("gridtune predict run heart.csv --probabilities"));
}

TEST(an_ensemble_is_shown_repeated_and_compared_by_its_own_score) {
    first_run("");
    json_t *blend = cli_json("search --from run knn,glm lambda=0.1 --ensemble --out blend");
    assert_contains(OUTPUT("gridtune show blend"), "nsemble");
    ck_assert(json_equal(at(cli_json("search --from blend"), "ensemble"), at(blend, "ensemble")));
    json_t *compared = at(cli_json("compare run blend"), "runs.1");
    ck_assert(json_is_true(at(compared, "paired")));
    ck_assert_double_eq(number_at(compared, "score"), number_at(blend, "ensemble.score"));
}

TEST(auto_leaves_out_stored_values_and_its_candidates_can_be_fitted) {
    first_run("--strategy random");
    json_t *found = cli_json("search --from run auto --time-budget 1 --out found");
    json_t *first = at(found, format("candidates.%.0f", number_at(found, "ranking.0")));
    ck_assert(json_equal(at(cli_json("fit --from found --rank 1"), "params"), at(first, "params")));
    ck_assert_double_gt(number_at(cli_json("search --from found"), "fits.resumed"), 0);
}

/* The errors are |shift - 1|. */
TEST(a_candidate_is_fitted_by_its_rank) {
    line_file();
    OUTPUT("gridtune search dial line.csv 'y ~ x' slope=2 shift=4,1.5,3 --out run");
    ck_assert_double_eq(number_at(cli_json("fit --from run --rank 2"), "params.shift"), 3);
    json_t *changed = cli_json("fit --from run --rank 3 slope=5");
    ck_assert_double_eq(number_at(changed, "params.shift"), 4);
    ck_assert_double_eq(number_at(changed, "params.slope"), 5);
    assert_refused("gridtune fit --from run --rank 4", "no candidate of rank 4; it ranks 3");
    assert_refused("gridtune fit --from run knn", "is one of dial, and not of knn");
    assert_refused("gridtune fit dial line.csv 'y ~ x' --rank 2", "for a fit with --from");
}

TEST(data_are_found_after_a_move_with_the_run_or_of_the_run) {
    first_run("");
    OUTPUT("mkdir a && mv run a && gridtune search --from a/run && mv a/run . && "
           "mv run heart.csv a && gridtune search --from a/run && mv a/heart.csv moved.csv");
    assert_refused("gridtune search --from a/run",
                   "heart.csv, which a/run searched with, has moved");
    json_t *named = cli_json("search --from a/run moved.csv");
    ck_assert_double_eq(number_at(named, "fits.run"), 0);
}

TEST(changed_data_are_used_only_if_they_are_named) {
    first_run("");
    OUTPUT("sed -i 's/$/\\r/' heart.csv");
    ck_assert_double_eq(number_at(cli_json("search --from run"), "fits.run"), 0);
    OUTPUT("sed -i 2d heart.csv");
    assert_refused("gridtune search --from run", "heart.csv has changed since the search in run");
    assert_refused("gridtune search --from run 'class ~ age'", "heart.csv has changed");
    assert_refused("gridtune fit --from run", "heart.csv has changed");
    outcome named = shell("gridtune search --from run heart.csv --out new");
    assert_contains(named.out, "269 rows");
    assert_contains(named.err, "The data have changed since the search in run");
}

static const char *const splitting_columns[] = {"group", "fold", "time"};

TEST_EACH(a_change_in_a_column_that_splits_the_rows_is_noticed, G_N_ELEMENTS(splitting_columns)) {
    OUTPUT(
        "(echo x,u,y; seq 40 | awk '{print $1 \",\" int(($1 - 1) / 5) \",\" 2.5 * $1}') > d.csv && "
        "gridtune search lm d.csv 'y ~ x' --%s-column u --out run && sed -i 's/$/\\r/' d.csv && "
        "gridtune fit --from run && sed -i 's/^2,0,/2,7,/' d.csv",
        splitting_columns[_i]);
    assert_refused("gridtune fit --from run", "d.csv has changed since the search in run");
    assert_contains(shell("gridtune fit --from run d.csv").err, "The data have changed");
}

static const char *const failures[] = {"k=-1", "--metric nonsense", "--cv 4",
                                       "faulty --as-given fault=fail",
                                       "faulty --as-given fault=fail --cv 4 --force"};

TEST_EACH(a_failed_search_into_the_same_folder_loses_nothing, G_N_ELEMENTS(failures)) {
    first_run("");
    OUTPUT("cp -r run before");
    ck_assert_int_ne(shell("gridtune search --from run --out run %s", failures[_i]).status, 0);
    OUTPUT("diff -r -x journal.sqlite run before");
    ck_assert_double_eq(number_at(cli_json("search --from run"), "fits.run"), 0);
}

TEST(a_search_that_did_not_finish_is_taken_up) {
    line_file();
    OUTPUT("gridtune search dial line.csv 'y ~ x' slope=1,2 --out run && rm run/result.json");
    assert_refused("gridtune show run", "has not finished");
    ck_assert_double_eq(number_at(cli_json("search --from run --out run"), "fits.resumed"), 10);
}

/* ---- Someone else's folder ---- */

TEST(a_stored_program_is_never_started) {
    write_file("job.sh", "touch ran; echo $1\n");
    write_file("grid.csv", "run,x\nsh job.sh {x},1\n");
    OUTPUT("gridtune search command --run 'sh job.sh {x}' x=1,2 --out run && "
           "gridtune search command --grid grid.csv --out rows && rm ran");
    OUTPUT("gridtune show run && gridtune compare run rows");
    assert_refused("gridtune search --from run x=3", "give it again as \"run\": sh job.sh {x}");
    assert_refused("gridtune search --from run command x=3", "never taken from a run's folder");
    assert_refused("gridtune search --from rows --out new", "never taken from a run's folder");
    assert_refused("gridtune fit --from run", "no model that could be fitted");
    ck_assert(!g_file_test("ran", G_FILE_TEST_EXISTS));
    json_t *again = cli_json("search --from run x=3 --run 'sh job.sh {x}' --out run");
    ck_assert_double_eq(number_at(again, "fits.run"), 1);
    ck_assert_double_eq(number_at(again, "fits.resumed"), 2);
}

TEST(no_plugin_is_loaded_from_a_stored_place_and_no_file_is_written_there) {
    line_file();
    OUTPUT("mkdir own && cp '" TEST_PLUGIN_DIR "/dial.so' own && "
           "gridtune search own/dial.so line.csv 'y ~ x' --out path && gridtune search dial "
           "line.csv 'y ~ x' --plugin-dir own --save kept.gtm --out dir && rm kept.gtm");
    assert_refused("gridtune search --from path", "name the model again: own/dial.so");
    assert_refused("gridtune fit --from path", "name the model again: own/dial.so");
    assert_refused("GRIDTUNE_PLUGIN_PATH= gridtune search --from dir", "again as --plugin-dir");
    OUTPUT("gridtune search --from path own/dial.so && gridtune fit --from path own/dial.so && "
           "sed -i 's/\"options\": {/&\"save\": \"kept.gtm\", /' dir/request.json && "
           "GRIDTUNE_PLUGIN_PATH= gridtune search --from dir --plugin-dir own && "
           "test ! -e kept.gtm");
}

TEST(stored_text_cannot_command_a_terminal) {
    line_file();
    OUTPUT("gridtune search dial line.csv 'y ~ x' --out run && cp -r run other && "
           "sed -i 's/y ~ x/\\\\u001b[2J/' run/request.json run/result.json");
    const char *text = OUTPUT("gridtune show run && gridtune compare run other");
    assert_contains(text, "Formula     \\x1b[2J");
    assert_lacks(text, "\033");
}

TEST(a_folder_that_is_no_run_is_refused_with_the_reason) {
    line_file();
    OUTPUT("mkdir empty && gridtune fit dial line.csv 'y ~ x' --out fitted && "
           "gridtune search dial line.csv 'y ~ x' --out run && cp -r run newer && "
           "sed -i 's/\"format\": 1/\"format\": 9/' newer/request.json && "
           "truncate -s 100 run/result.json");
    assert_refused("gridtune show line.csv", "line.csv is not a folder");
    assert_refused("gridtune search --from empty", "holds no finished search");
    assert_refused("gridtune show fitted", "holds a fitted model, and no search");
    assert_refused("gridtune show run", "it is damaged");
    assert_refused("gridtune show newer", "use a newer gridtune");
}
