#include "support/support.h"

#include <duckdb.h>
#include <glib/gstdio.h>

/* y = 1 + 2 x + 3 [g is b] */
#define LINE(n_rows)                                                                               \
    "SELECT 'r' || i AS id, i / 4 AS x, ['a', 'b'][i % 2 + 1] AS g, 1 + i / 2 + 3 * (i % 2) AS y " \
    "FROM range(" #n_rows ") AS numbers(i)"

/* pandas wrote it from a frame with the index 5, 3, 9 and these columns:
 *   t: 2024-01-15 10:00, 2024-07-15 23:00 and 2024-07-16 01:00 in Europe/Paris
 *   code: the categories 7, 8, 7;  x: 1, 2, 4;  y: 10.5, 23.5, 1.5 */
#define PANDAS "'" SOURCE_DIR "/tests/framework/parquet/pandas.parquet'"

static void write_table(const char *query, const char *path, const char *options) {
    duckdb_database database = NULL;
    duckdb_connection connection = NULL;
    duckdb_result result;
    ck_assert(duckdb_open(NULL, &database) == DuckDBSuccess);
    ck_assert(duckdb_connect(database, &connection) == DuckDBSuccess);
    duckdb_state state =
        duckdb_query(connection, format("COPY (%s) TO 'written' (%s)", query, options), &result);
    ck_assert_msg(state == DuckDBSuccess, "%s", duckdb_result_error(&result));
    duckdb_destroy_result(&result);
    duckdb_disconnect(&connection);
    duckdb_close(&database);
    ck_assert_int_eq(g_rename("written", path), 0);
}

static void write_parquet(const char *query, const char *path) {
    write_table(query, path, "FORMAT PARQUET, COMPRESSION ZSTD, ROW_GROUP_SIZE 10000");
}

static void fit_line(void) {
    write_parquet(LINE(40), "t.dat");
    cli_json("fit lm t.dat 'y ~ x + g' --save m.gtm");
}

TEST(a_search_is_the_same_as_on_the_csv_file) {
    const char *query = "SELECT sin(i) AS x, CASE WHEN i % 7 > 0 THEN i::SMALLINT END AS n, (i % "
                        "11 / 4)::DECIMAL(6, 2) AS d, "
                        "['u', 'v', NULL][i % 3 + 1] AS g, i % 5 = 0 AS flag, sin(i) + cos(3 * i) "
                        "AS y FROM range(90) AS numbers(i)";
    write_parquet(query, "t.dat");
    write_table(query, "t.csv", "FORMAT CSV, HEADER");
    const json_t *text =
        cli_json("search lm t.csv 'y ~ .' lambda=0,0.1 --validation t.csv --test t.csv");
    const json_t *typed = cli_json(
        "search lm t.dat 'y ~ .' lambda=0,0.1 --validation t.dat --test t.dat --save m.gtm");
    ck_assert(json_equal(at(typed, "candidates"), at(text, "candidates")));
    ck_assert(json_equal(at(typed, "test"), at(text, "test")));
    ck_assert_double_eq(number_at(cli_json("score m.gtm t.dat --metric rmse"), "score"),
                        number_at(text, "test.score"));
    ck_assert_double_eq(number_at(cli_json("score m.gtm - --metric rmse < t.dat"), "score"),
                        number_at(text, "test.score"));
}

TEST(a_file_that_threads_read_in_parts_is_the_same_as_the_csv_file) {
    const char *query =
        "SELECT sin(i) AS x, ['u', 'v', NULL][i % 3 + 1] AS g, i % 7 AS n, 'level ' "
        "|| i % 13 AS h, i % 5 = 0 AS flag, sin(i) + i % 13 + cos(3 * i) AS y FROM "
        "range(80001) AS numbers(i)";
    write_parquet(query, "t.dat");
    write_table(query, "t.csv", "FORMAT CSV, HEADER");
    const json_t *text = cli_json("search lm t.csv 'y ~ .' lambda=0 --cv 2");
    const json_t *typed = cli_json("search lm t.dat 'y ~ .' lambda=0 --cv 2");
    ck_assert(json_equal(at(typed, "candidates"), at(text, "candidates")));
}

TEST(predictions_are_streamed_in_order_with_kept_columns) {
    fit_line();
    write_parquet(LINE(70001), "new.dat");
    outcome run =
        shell("gridtune predict m.gtm new.dat --keep id,y | awk -F, "
              "'NR > 1 && $1 == \"r\" NR - 2 && ($2 - $3)^2 < 1e-10 {n++} END {print NR, n}'");
    ck_assert_str_eq(run.out, "70002 70001\n");
}

TEST(a_message_counts_rows_from_the_start_of_the_file) {
    write_parquet(LINE(40), "t.dat");
    cli_json("fit lm t.dat 'y ~ sqrt(x)' --save m.gtm");
    write_parquet("SELECT 39998 - i AS x FROM range(40000) AS numbers(i)", "new.dat");
    assert_contains(shell("gridtune predict m.gtm new.dat > out.csv").err,
                    "new.dat: row 40000: sqrt(x)");
}

TEST(a_file_with_no_rows_gives_no_predictions) {
    fit_line();
    write_parquet(LINE(0), "new.dat");
    ck_assert_str_eq(shell("gridtune predict m.gtm new.dat").out, "prediction\n");
}

static const char *const names[] = {"*.dat",         "t?.dat", "[t]1.dat", "it's; -- \"x\".dat",
                                    "g=z/x=9/t.dat", "~/t.dat"};

/* t1.dat is another table, which a pattern would match too. */
TEST_EACH(a_name_stays_a_name, G_N_ELEMENTS(names)) {
    write_parquet(LINE(7), "t1.dat");
    ck_assert_int_eq(g_mkdir_with_parents(keep(g_path_get_dirname(names[_i]), g_free), 0777), 0);
    write_parquet(LINE(40), names[_i]);
    const json_t *fit =
        cli_json("fit lm %s 'y ~ x + g'", (char *)keep(g_shell_quote(names[_i]), g_free));
    ck_assert_double_eq(number_at(fit, "rows"), 40);
    ck_assert_double_lt(number_at(fit, "training.rmse"), 1e-9);
}

TEST(a_name_that_looks_like_a_url_is_a_path) {
    write_parquet(LINE(7), "t.dat");
    const char *name = format("file://%s/t.dat", (char *)keep(g_get_current_dir(), g_free));
    assert_contains(shell("gridtune fit lm '%s' 'y ~ x'", name).err, "No such file or directory");
}

TEST(a_column_of_lists_matters_only_if_it_is_used) {
    write_parquet("SELECT [i, i] AS list, {'a': i, 'b': [1]} AS record, i AS x, i / 2 AS y FROM "
                  "range(9) AS numbers(i)",
                  "t.dat");
    ck_assert_double_lt(number_at(cli_json("fit lm t.dat 'y ~ x'"), "training.rmse"), 1e-9);
    assert_contains(shell("gridtune fit lm t.dat 'y ~ x + list'").err,
                    "column \"list\" holds lists or records");
}

TEST(a_damaged_file_is_refused) {
    fit_line();
    write_parquet(LINE(40000), "whole.dat");
    assert_contains(shell("head -c 3000 whole.dat > cut.dat; gridtune score m.gtm cut.dat").err,
                    "cannot read the Parquet file cut.dat");
    shell("cp whole.dat bad.dat; dd if=/dev/zero of=bad.dat bs=1 seek=$(($(wc -c < bad.dat) / 2)) "
          "count=40000 conv=notrunc");
    for (size_t i = 0; i < 2; i++) {
        outcome run = shell("gridtune %s m.gtm bad.dat > out.txt", i ? "score" : "predict");
        ck_assert_int_ne(run.status, 0);
        assert_contains(run.err, "cannot read the Parquet file bad.dat");
    }
}

TEST(what_pandas_notes_of_its_columns_is_kept) {
    const json_t *fit = cli_json("fit lm " PANDAS " 'y ~ hour(t)'");
    ck_assert_double_lt(number_at(fit, "training.rmse"), 1e-9);
    const char *summary = text_at(cli_json("fit lm " PANDAS " 'y ~ . - t'"), "summary");
    assert_contains(summary, "\ncode8 ");
    assert_contains(summary, "\nx ");
    ck_assert_ptr_null(strstr(summary, "index"));
}

/* The file has x: 1, 2, 4 and X: 10, 20, 50. Older releases of DuckDB cannot tell them apart. */
TEST(names_that_differ_in_case_are_kept_or_refused) {
    write_file("t.csv", "x,y\n1,0.5\n2,1.5\n");
    cli_json("fit lm t.csv 'y ~ x' --save m.gtm");
    outcome run = shell(
        "gridtune predict m.gtm '%s/tests/framework/parquet/cases.parquet' --keep x,X", SOURCE_DIR);
    if (run.status == 0)
        assert_contains(run.out, "x,X,prediction\n1,10,0.5\n2,20,1.5\n4,50,");
    else
        assert_contains(run.err, "names that differ at most in case");
}
