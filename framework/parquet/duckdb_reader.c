/* The Parquet module, on DuckDB's C API. It uses only calls that releases 0.10 to 1.5 all have.
 *
 * DuckDB takes a file's name as a pattern or a URL, and folders such as "year=2024" as columns. So
 * it is never told the name: it reads the library's open descriptor through /proc. */
#include "data/arrow/parquet_module.h"

#include <duckdb.h>
#include <errno.h>
#include <string.h>

typedef struct parquet_file {
    char path[32];
    duckdb_database database;
    GString *selection; /* a part's columns, or NULL for all. A part borrows the database. */
    duckdb_connection connection;
    GPtrArray *names; /* of the columns, as the file spells them */
    char *pandas_metadata;
    int64_t n_rows;
    int64_t n_rows_read;
    duckdb_prepared_statement statement;
    duckdb_result rows;
    char *error;
} parquet_file;

static bool fail(parquet_file *file, const char *reason) {
    g_autoptr(GString) text = g_string_new(reason ? reason : "DuckDB gave no reason");
    g_string_truncate(text, strcspn(text->str, "\n"));
    g_string_replace(text, file->path, "this file", 0);
    g_free(file->error);
    file->error = g_strdup(text->str);
    return false;
}

/* An in-memory database that starts no threads, writes no files and loads no extensions. */
static bool open_database(parquet_file *file) {
    static const char *const settings[][2] = {{"autoinstall_known_extensions", "false"},
                                              {"autoload_known_extensions", "false"},
                                              {"temp_directory", ""},
                                              {"threads", "1"}};
    duckdb_config config = NULL;
    bool configured = duckdb_create_config(&config) == DuckDBSuccess;
    for (size_t i = 0; configured && i < G_N_ELEMENTS(settings); i++)
        configured = duckdb_set_config(config, settings[i][0], settings[i][1]) == DuckDBSuccess;
    char *reason = NULL;
    if (!configured)
        fail(file, "this release of DuckDB refuses the settings that keep it offline");
    else if (duckdb_open_ext(NULL, &file->database, config, &reason) != DuckDBSuccess)
        fail(file, reason);
    duckdb_free(reason);
    duckdb_destroy_config(&config);
    return !file->error;
}

static bool open_connection(parquet_file *file) {
    if (duckdb_connect(file->database, &file->connection) != DuckDBSuccess)
        return fail(file, NULL);
    /* A build that has this setting starts in the machine's zone, and any other is in UTC. */
    duckdb_query(file->connection, "SET TimeZone = 'UTC'", NULL);
    return true;
}

/* "SELECT `columns` FROM `function`(the file) `rest`" */
static char *select_from(const parquet_file *file, const char *columns, const char *function,
                         const char *rest) {
    return g_strdup_printf("SELECT %s FROM %s('%s') %s", columns, function, file->path, rest);
}

/* The caller destroys `result`, even on failure. */
static bool query(parquet_file *file, const char *columns, const char *function, const char *rest,
                  duckdb_result *result) {
    g_autofree char *text = select_from(file, columns, function, rest);
    if (duckdb_query(file->connection, text, result) != DuckDBSuccess)
        return fail(file, duckdb_result_error(result));
    return true;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_result, duckdb_destroy_result)

static char *text_at(duckdb_result *result, idx_t row) {
    char *value = duckdb_value_varchar(result, 0, row);
    char *copy = g_strdup(value ? value : "");
    duckdb_free(value);
    return copy;
}

/* DuckDB renames a column whose name differs from another's only in case, so the names are taken
 * from the file's schema. That is a tree, listed from its root with each node before its children.
 */
static bool read_names(parquet_file *file) {
    g_auto(duckdb_result) nodes = {0};
    if (!query(file, "name, coalesce(num_children, 0)::BIGINT", "parquet_schema", "", &nodes))
        return false;
    int64_t n_nested = 0;
    for (idx_t row = 1; row < duckdb_row_count(&nodes); row++) {
        if (n_nested == 0)
            g_ptr_array_add(file->names, text_at(&nodes, row));
        else
            n_nested--;
        n_nested += duckdb_value_int64(&nodes, 1, row);
    }
    return true;
}

static bool read_row_count(parquet_file *file) {
    g_auto(duckdb_result) count = {0};
    if (!query(file, "num_rows::BIGINT", "parquet_file_metadata", "", &count))
        return false;
    file->n_rows = duckdb_value_int64(&count, 0, 0);
    return true;
}

static bool read_pandas_metadata(parquet_file *file) {
    g_auto(duckdb_result) values = {0};
    if (!query(file, "decode(value)", "parquet_kv_metadata", "WHERE key = 'pandas'::BLOB", &values))
        return false;
    if (duckdb_row_count(&values) > 0)
        file->pandas_metadata = text_at(&values, 0);
    return true;
}

static bool read_schema(parquet_file *file, struct ArrowSchema *schema) {
    g_autofree char *text = select_from(file, "*", "read_parquet", "LIMIT 0");
    duckdb_arrow result = NULL;
    bool read = duckdb_query_arrow(file->connection, text, &result) == DuckDBSuccess;
    if (read)
        read = duckdb_query_arrow_schema(result, (duckdb_arrow_schema *)&schema) == DuckDBSuccess;
    const char *reason = read ? NULL : duckdb_query_arrow_error(result);
    /* Aliases would get past this refusal, but release 0.10 then reads the wrong columns. */
    if (reason && strstr(reason, "duplicate column name"))
        reason = "two of its columns have names that differ at most in case; rename one, or build "
                 "gridtune with a newer DuckDB";
    if (!read)
        fail(file, reason);
    duckdb_destroy_arrow(&result);
    if (!read)
        return false;
    for (guint j = 0; file->names->len == schema->n_children && j < file->names->len; j++)
        schema->children[j]->name = file->names->pdata[j];
    return true;
}

static bool start_rows(parquet_file *file) {
    if (file->selection && !open_connection(file))
        return false;
    const char *columns = file->selection ? file->selection->str : "*";
    g_autofree char *text = select_from(file, columns, "read_parquet", "");
    if (duckdb_prepare(file->connection, text, &file->statement) != DuckDBSuccess)
        return fail(file, duckdb_prepare_error(file->statement));
    if (duckdb_execute_prepared_streaming(file->statement, &file->rows) != DuckDBSuccess)
        return fail(file, duckdb_result_error(&file->rows));
    return true;
}

static bool read_description(parquet_file *file) {
    if (!open_database(file))
        return false;
    if (!open_connection(file))
        return false;
    if (!read_names(file))
        return false;
    if (!read_row_count(file))
        return false;
    return read_pandas_metadata(file);
}

/* It is asked once, before the rows. The columns' names last as long as the stream. */
static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    parquet_file *file = stream->private_data;
    if (!read_description(file))
        return EIO;
    return read_schema(file, schema) ? 0 : EIO;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    parquet_file *file = stream->private_data;
    *batch = (struct ArrowArray){0};
    if (!file->statement && !start_rows(file))
        return EIO;
    duckdb_data_chunk chunk = duckdb_stream_fetch_chunk(file->rows);
    if (chunk) {
        duckdb_result_arrow_array(file->rows, chunk, (duckdb_arrow_array *)&batch);
        duckdb_destroy_data_chunk(&chunk);
        file->n_rows_read += batch->length;
        return 0;
    }
    const char *reason = duckdb_result_error(&file->rows);
    if (!reason && file->n_rows_read == file->n_rows)
        return 0;
    fail(file, reason ? reason : "its number of rows is not the one that it declares");
    return EIO;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const parquet_file *file = stream->private_data;
    return file->error;
}

static void release(struct ArrowArrayStream *stream) {
    parquet_file *file = stream->private_data;
    duckdb_destroy_result(&file->rows);
    duckdb_destroy_prepare(&file->statement);
    duckdb_disconnect(&file->connection);
    if (file->selection)
        g_string_free(file->selection, TRUE);
    else
        duckdb_close(&file->database);
    g_ptr_array_unref(file->names);
    g_free(file->pandas_metadata);
    g_free(file->error);
    g_free(file);
    stream->release = NULL;
}

static void open_stream(int descriptor, struct ArrowArrayStream *stream) {
    parquet_file *file = g_new0(parquet_file, 1);
    g_snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", descriptor);
    file->names = g_ptr_array_new_with_free_func(g_free);
    *stream = (struct ArrowArrayStream){.get_schema = get_schema,
                                        .get_next = get_next,
                                        .get_last_error = get_last_error,
                                        .release = release,
                                        .private_data = file};
}

static size_t n_rows(const struct ArrowArrayStream *stream) {
    const parquet_file *file = stream->private_data;
    return (size_t)MAX(file->n_rows, 0);
}

/* Columns are chosen by position, so that no name from the file goes into a query. */
static void open_part(const struct ArrowArrayStream *stream, size_t first, size_t count,
                      struct ArrowArrayStream *part) {
    const parquet_file *whole = stream->private_data;
    parquet_file *file = g_new(parquet_file, 1);
    *file = (parquet_file){.database = whole->database,
                           .selection = g_string_new(NULL),
                           .names = g_ptr_array_ref(whole->names),
                           .n_rows = whole->n_rows};
    g_strlcpy(file->path, whole->path, sizeof file->path);
    for (size_t j = first; j < first + count; j++)
        g_string_append_printf(file->selection, "%s#%zu", j > first ? ", " : "", j + 1);
    *part = *stream;
    part->get_schema = NULL;
    part->private_data = file;
}

static const char *pandas_metadata(const struct ArrowArrayStream *stream) {
    const parquet_file *file = stream->private_data;
    return file->pandas_metadata;
}

__attribute__((visibility("default")))
const gt_parquet_module gridtune_parquet_module = {.open = open_stream,
                                                   .n_rows = n_rows,
                                                   .open_part = open_part,
                                                   .pandas_metadata = pandas_metadata};
