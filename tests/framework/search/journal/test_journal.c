/* Stored cells are checked before they are believed, and older journals open whole. */
#include "models/faulty.h"

#include <sqlite3.h>

#define STORED SOURCE_DIR "/tests/framework/plugin/stored/"
#define STORED_SEARCH "search rpart " STORED "rows.csv 'class ~ .' cp=0.01,0.3 --cv 3 --out run"
#define HEART_SEARCH                                                                               \
    "search faulty " EXAMPLE("heart.csv") " 'class ~ .' x=0.1:0.9:0.1 --workers 0 --out run"

/* Runs SQL on the journal, and returns the number that its last statement gives. */
static int sql(const char *statements) {
    sqlite3 *database = NULL;
    ck_assert_int_eq(sqlite3_open("run/journal.sqlite", &database), SQLITE_OK);
    int number = 0;
    while (*statements) {
        sqlite3_stmt *statement = NULL;
        sqlite3_prepare_v2(database, statements, -1, &statement, &statements);
        if (sqlite3_step(statement) == SQLITE_ROW)
            number = sqlite3_column_int(statement, 0);
        ck_assert_msg(statement && sqlite3_finalize(statement) == SQLITE_OK, "%s",
                      sqlite3_errmsg(database));
    }
    sqlite3_close(database);
    return number;
}

static const char *notes_of(const json_t *result, const char *list) {
    return keep(json_dumps(at(result, list), 0), free);
}

static void assert_fits(const json_t *result, int run, int resumed) {
    ck_assert_double_eq(number_at(result, "fits.run"), run);
    ck_assert_double_eq(number_at(result, "fits.resumed"), resumed);
}

static const struct {
    const char *damage;
    int n_lost;
} damages[] = {
    {"UPDATE cells SET numbers = zeroblob(length(numbers)) WHERE rowid = 45", 1},
    {"UPDATE cells SET converged = 0 WHERE rowid = 2", 1},
    {"UPDATE cells SET status = 'failed', reason = 'no' WHERE rowid = 2", 1},
    {"UPDATE cells SET split = 9 WHERE candidate = 1 AND split = 0;"
     "UPDATE cells SET split = 0 WHERE candidate = 1 AND split = 1",
     2},
    {"DELETE FROM cells WHERE candidate = 1; UPDATE cells SET candidate = 1 WHERE candidate = 9",
     10},
    {"UPDATE facts SET value = '3' WHERE subject = 'the seed'", 0}};

TEST_EACH(a_damaged_cell_is_fitted_again_with_a_warning, G_N_ELEMENTS(damages)) {
    json_t *first = cli_json(HEART_SEARCH);
    sql(damages[_i].damage);
    json_t *second = cli_json(HEART_SEARCH);
    assert_fits(second, damages[_i].n_lost, 45 - damages[_i].n_lost);
    ck_assert(json_equal(at(first, "candidates"), at(second, "candidates")));
    assert_contains(notes_of(second, "warnings"), "damaged_journal");
    ck_assert(json_equal(at(first, "warnings"), at(cli_json(HEART_SEARCH), "warnings")));
}

enum {
    PAGE = 4096 /* the first holds the definitions of the tables */
};

static void assert_survives(const char *bytes, size_t size, const json_t *first) {
    ck_assert(g_file_set_contents_full("run/journal.sqlite", bytes, (gssize)size, 0, 0666, NULL));
    ck_assert(json_equal(at(first, "candidates"), at(cli_json(HEART_SEARCH), "candidates")));
}

TEST(no_flipped_byte_or_lost_page_changes_the_result) {
    json_t *first = cli_json(HEART_SEARCH);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    ck_assert(g_file_get_contents("run/journal.sqlite", &bytes, &size, NULL));
    for (size_t page = PAGE; page < size; page += (size_t)2 * PAGE) {
        const size_t places[] = {page, page + PAGE - 9};
        for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
            bytes[places[i]] ^= 0x41;
            assert_survives(bytes, size, first);
            bytes[places[i]] ^= 0x41;
        }
    }
    assert_survives(bytes, size - PAGE, first);
}

TEST(keys_have_one_spelling) {
    cli_json("search faulty %s x=0.1,2 --out run", toy_data());
    ck_assert_int_eq(sql("SELECT count(*) FROM candidates WHERE params LIKE '%\"x\":0.1}'"
                         " OR params LIKE '%\"x\":2}'"),
                     2);
}

/* The stored cells then stand for those of today's plugin. */
static void copy_format_1(void) {
    const char *version = text_at(cli_json(STORED_SEARCH), "models.0.version");
    shell("rm run/*; cp " STORED "1/journal.sqlite run");
    sql(format("UPDATE facts SET value = '%s' WHERE subject LIKE '%%plugin rpart'", version));
}

TEST(format_1_is_migrated_whole_and_its_spellings_of_a_candidate_are_merged) {
    copy_format_1();
    sql("INSERT INTO candidates SELECT 3, part, model, replace(params, '0.29999999999999999', "
        "'0.3') FROM candidates WHERE id = 2;"
        "INSERT INTO cells SELECT 3, split, status, reason, timeout, converged, parts, numbers"
        " FROM cells WHERE candidate = 2; DELETE FROM cells WHERE candidate = 2 AND split = 1");
    g_autoptr(json_t) stored = json_load_file(STORED "1/run.json", 0, NULL);
    for (int turn = 0; turn < 2; turn++) {
        json_t *result = cli_json(STORED_SEARCH);
        assert_fits(result, 0, 6);
        ck_assert(json_equal(at(result, "candidates.1.folds"), at(stored, "candidates.1.folds")));
    }
    ck_assert_int_eq(sql("PRAGMA user_version"), 2);
    ck_assert_int_eq(sql("SELECT count(*) FROM cells"), 6);
}

TEST(a_format_1_run_that_was_split_another_way_opens_and_keeps_its_cells) {
    copy_format_1();
    sql("UPDATE facts SET value = '#1' WHERE subject = 'the rows in the splits'");
    assert_contains(shell("gridtune " STORED_SEARCH " --cv 4").err, "the splits changed");
    json_t *result = cli_json(STORED_SEARCH);
    assert_fits(result, 6, 0);
    assert_contains(notes_of(result, "remarks"), "splits these rows in another way");
    assert_fits(cli_json(STORED_SEARCH), 0, 6);
    ck_assert_int_eq(sql("SELECT count(*) FROM cells"), 12);
}

TEST(a_format_1_run_that_used_an_id_column_opens_and_keeps_its_cells) {
    copy_format_1();
    sql("UPDATE facts SET value = '#1' WHERE subject = 'the data'");
    assert_contains(shell("gridtune " STORED_SEARCH).err, "the data changed");
    shell("awk '{ print (NR > 1 ? NR - 1 : \"id\") \",\" $0 }' " STORED "rows.csv > ids.csv");
    GString *search = g_string_new(STORED_SEARCH);
    g_string_replace(search, STORED "rows.csv", "ids.csv", 1);
    json_t *result = cli_json("%s", (char *)keep(g_string_free(search, false), g_free));
    assert_fits(result, 6, 0);
    assert_contains(notes_of(result, "remarks"), "reads or splits these rows in another way");
    ck_assert_int_eq(sql("SELECT count(*) FROM cells"), 12);
}

TEST(a_newer_format_is_refused) {
    cli_json(HEART_SEARCH);
    sql("PRAGMA user_version = 3");
    assert_contains(shell("gridtune " HEART_SEARCH).err, "format version 3");
}

TEST(a_test_file_with_a_new_level_does_not_stop_a_resume) {
    write_file("train.csv", "g,y\na,1\nb,2\na,3\nb,4\na,5\nb,6\n");
    write_file("test.csv", "g,y\na,1\nc,2\n");
    const char *search = "search faulty train.csv 'y ~ g' x=1,2 --cv 2 --out run";
    cli_json("%s", search);
    assert_fits(cli_json("%s --test test.csv", search), 0, 4);
    assert_fits(cli_json("%s", search), 0, 4);
}

TEST(a_new_version_of_a_plugin_fits_only_its_own_cells_again) {
    const char *rest = format("%s faulty:x=1,2 knn:k=1,2,3 --out run", toy_data());
    cli_json("search faulty,knn %s", rest);
    json_t *result = cli_json("search " TEST_PLUGIN_DIR "/faulty.newer.so,knn %s", rest);
    assert_fits(result, 6, 9);
    assert_contains(notes_of(result, "remarks"), "faulty is fitted again, because its version");
    assert_fits(cli_json("search faulty,knn %s", rest), 0, 15);
}

TEST_EACH(cells_of_another_version_of_a_library_are_not_mixed_in, 4) {
    static const char *const models[][2] = {{"svm", "LIBSVM"},
                                            {"linear", "LIBLINEAR"},
                                            {"lightgbm", "LightGBM"},
                                            {"normalize+xgboost", "XGBoost"}};
    if (shell("gridtune models %s", models[_i][0]).status != 0)
        return; /* it was not built */
    const char *search = format("search %s %s --as-given --out run", models[_i][0], toy_data());
    cli_json("%s", search);
    ck_assert_int_eq(
        sql(format("SELECT count(*) FROM setups WHERE version GLOB '*%s*[1-9]*'", models[_i][1])),
        1);
    assert_fits(cli_json("%s", search), 0, 3);
    sql("UPDATE setups SET version = version || '1'");
    assert_fits(cli_json("%s", search), 3, 0);
}

TEST(cells_of_another_instruction_set_are_not_mixed_in) {
    const char *search = format("search knn %s k=1,2 --out run", toy_data());
    cli_json("%s", search);
    sql("UPDATE setups SET isa = 'vax'");
    json_t *result = cli_json("%s", search);
    assert_fits(result, 6, 0);
    assert_contains(notes_of(result, "remarks"), "the instruction set changed from vax");
#if defined(__x86_64__)
    g_setenv("GRIDTUNE_ISA", "baseline", TRUE);
    cli_json("%s", search);
    ck_assert_int_eq(sql("SELECT count(*) FROM setups WHERE isa = 'baseline'"), 1);
#endif
}

TEST(a_model_with_no_vector_code_resumes_under_any_instruction_set) {
    cli_json(STORED_SEARCH);
    g_setenv("GRIDTUNE_ISA", "baseline", TRUE);
    assert_fits(cli_json(STORED_SEARCH), 0, 6);
}
