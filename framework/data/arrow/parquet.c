#include "data/arrow/parquet.h"

#include "base/json.h"
#include "base/system/install.h"
#include "base/threads/parallel.h"
#include "data/arrow/parquet_module.h"
#include "data/table/table_internal.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A run of a stream ends with the batch that reaches either of these. */
    RUN_ROWS = 1 << 15,
    RUN_FIELDS = 1 << 20,
    /* A whole file is read in parts of a few columns each. Every part reads the file's footer, so
     * it needs rows enough to pay for that. */
    ROWS_PER_PART = 20000,
    PARTS_PER_CORE = 8
};

/* The format's mark, and then the first byte of a page's header or of the file's footer. A table
 * whose first column is called PAR1 has no such byte. */
#define SIGNATURE "PAR1\x15"

static int open_descriptor(const char *path) {
    if (strcmp(path, "-") == 0)
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool gt_is_parquet(const char *path) {
    /* Even opening a named pipe could lose what its writer sends. */
    struct stat status;
    int failed = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    if (failed || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open_descriptor(path);
    if (descriptor < 0)
        return false;
    char start[sizeof SIGNATURE] = "";
    ssize_t size = pread(descriptor, start, strlen(SIGNATURE), 0);
    close(descriptor);
    return size > 0 && strcmp(start, SIGNATURE) == 0;
}

/* The module stays loaded: its library cannot be unloaded safely. */
static const gt_parquet_module *load_module(const char *source, GError **error) {
    g_autofree char *path = gt_installed_path(GT_PARQUET_MODULE_FILE);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        gt_set_error(
            error, GRIDTUNE_BAD_INPUT,
            "%s is a Parquet file, and this gridtune was built without the Parquet module; "
            "run `micromamba create -p DIR -c conda-forge libduckdb-devel` and build again "
            "with -DCMAKE_PREFIX_PATH=DIR, or save the table as CSV",
            source);
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    const gt_parquet_module *module = library ? dlsym(library, GT_PARQUET_MODULE_SYMBOL) : NULL;
    if (!module)
        gt_set_error(error, GRIDTUNE_SYSTEM_ERROR,
                     "%s is a Parquet file, and the Parquet module does not load: %s; install "
                     "DuckDB where it was when gridtune was built, or save the table as CSV",
                     source, dlerror());
    if (library)
        dlclose(library);
    return module;
}

typedef struct parquet_reader {
    char *source;
    int descriptor;
    const gt_parquet_module *module;
    size_t first_column; /* of the file, if this reads a part */
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    json_t *pandas;
    /* The next batch is read ahead, since a run must know whether it is the last. */
    struct ArrowArray next;
    size_t n_rows_wanted; /* to end the run that is being read */
    bool failed;
} parquet_reader;

static void parquet_reader_clear(parquet_reader *reader) {
    if (reader->next.release)
        reader->next.release(&reader->next);
    if (reader->schema.release)
        reader->schema.release(&reader->schema);
    if (reader->stream.release)
        reader->stream.release(&reader->stream);
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    json_decref(reader->pandas);
    g_free(reader->source);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(parquet_reader, parquet_reader_clear)

static bool refuse_file(parquet_reader *reader, GError **error) {
    g_autofree char *reason = g_utf8_make_valid(reader->stream.get_last_error(&reader->stream), -1);
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "cannot read the Parquet file %s: %s", reader->source,
                   reason);
}

static void read_ahead(parquet_reader *reader) {
    reader->failed = reader->stream.get_next(&reader->stream, &reader->next) != 0;
}

static bool open_reader(parquet_reader *reader, const char *path, GError **error) {
    reader->source =
        strcmp(path, "-") == 0 ? g_strdup("standard input") : g_utf8_make_valid(path, -1);
    reader->descriptor = open_descriptor(path);
    if (reader->descriptor < 0)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "cannot read %s: %s", reader->source,
                       g_strerror(errno));
    const gt_parquet_module *module = reader->module = load_module(reader->source, error);
    if (!module)
        return false;
    module->open(reader->descriptor, &reader->stream);
    if (reader->stream.get_schema(&reader->stream, &reader->schema) != 0)
        return refuse_file(reader, error);
    const char *pandas = module->pandas_metadata(&reader->stream);
    reader->pandas = pandas ? json_loads(pandas, 0, NULL) : NULL;
    return true;
}

/* ---- A run of rows, as an Arrow stream of its own ---- */

static void release_borrowed_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static int run_schema(struct ArrowArrayStream *run, struct ArrowSchema *schema) {
    const parquet_reader *reader = run->private_data;
    *schema = reader->schema;
    schema->release = release_borrowed_schema;
    return 0;
}

/* A failure only ends the run: the reader reports it afterwards. */
static int run_next(struct ArrowArrayStream *run, struct ArrowArray *batch) {
    parquet_reader *reader = run->private_data;
    *batch = (struct ArrowArray){0};
    if (reader->n_rows_wanted == 0 || !reader->next.release)
        return 0;
    *batch = reader->next;
    reader->n_rows_wanted -= MIN(reader->n_rows_wanted, (size_t)batch->length);
    read_ahead(reader);
    return 0;
}

static void run_release(struct ArrowArrayStream *run) {
    run->release = NULL;
}

/* Parquet has no place for a time zone, nor says which text is categorical, but pandas notes both.
 */
static void apply_pandas_metadata(gt_table *table, const json_t *pandas) {
    const json_t *descriptions = json_object_get(pandas, "columns");
    for (size_t i = 0; i < json_array_size(descriptions); i++) {
        const json_t *description = json_array_get(descriptions, i);
        const char *name = json_string_value(json_object_get(description, "field_name"));
        const char *type = json_string_value(json_object_get(description, "pandas_type"));
        const char *zone = json_string_value(
            json_object_get(json_object_get(description, "metadata"), "timezone"));
        g_autofree char *clean = name ? gt_text_clean(name) : NULL;
        size_t index = 0;
        if (!clean || !gt_table_lookup(table, clean, &index))
            continue;
        gt_column *column = &g_array_index(table->columns, gt_column, index);
        column->factor |= g_strcmp0(type, "categorical") == 0;
        g_autoptr(GError) unknown = NULL;
        if (zone && column->type == GT_COLUMN_TIMES && !column->fault &&
            !gt_column_set_time_zone(column, zone, &unknown))
            column->fault = g_strdup(unknown->message);
    }
}

static gt_table *read_run(parquet_reader *reader, size_t n_rows, GError **error) {
    reader->n_rows_wanted = n_rows;
    struct ArrowArrayStream run = {.get_schema = run_schema,
                                   .get_next = run_next,
                                   .release = run_release,
                                   .private_data = reader};
    g_autoptr(gt_table) table =
        gt_table_from_arrow(&run, reader->source, reader->first_column, error);
    if (!table)
        return NULL;
    if (reader->failed) {
        refuse_file(reader, error);
        return NULL;
    }
    apply_pandas_metadata(table, reader->pandas);
    return g_steal_pointer(&table);
}

static gt_table *read_all_rows(parquet_reader *reader, GError **error) {
    read_ahead(reader);
    return read_run(reader, SIZE_MAX, error);
}

/* ---- A whole file, in parts that threads read side by side ---- */

typedef struct parts {
    const parquet_reader *whole;
    size_t count;
    gt_table **tables;
    GError **errors;
} parts;

static void read_part(void *data, size_t part, G_GNUC_UNUSED size_t lane) {
    const parts *job = data;
    const parquet_reader *whole = job->whole;
    size_t first = (size_t)whole->schema.n_children * part / job->count;
    size_t end = (size_t)whole->schema.n_children * (part + 1) / job->count;
    g_auto(parquet_reader) reader = {.source = g_strdup(whole->source),
                                     .descriptor = -1,
                                     .first_column = first,
                                     .schema = whole->schema};
    reader.schema.children += first;
    reader.schema.n_children = (int64_t)(end - first);
    reader.schema.release = release_borrowed_schema;
    whole->module->open_part(&whole->stream, first, end - first, &reader.stream);
    job->tables[part] = read_all_rows(&reader, &job->errors[part]);
}

static gt_table *join_parts(const parts *job, GError **error) {
    if (!gt_keep_first_error(job->errors, job->count, error))
        return NULL;
    g_autoptr(gt_table) table = gt_table_new(job->whole->source, job->tables[0]->n_rows);
    for (size_t part = 0; part < job->count; part++)
        for (size_t j = 0; j < job->tables[part]->columns->len; j++) {
            gt_column *column = &g_array_index(job->tables[part]->columns, gt_column, j);
            if (!gt_table_move_column(table, column, error))
                return NULL;
        }
    apply_pandas_metadata(table, job->whole->pandas);
    return g_steal_pointer(&table);
}

gt_table *gt_parquet_read(const char *path, GError **error) {
    g_auto(parquet_reader) reader = {.descriptor = -1};
    if (!open_reader(&reader, path, error))
        return NULL;
    size_t n_parts = MIN((size_t)reader.schema.n_children, PARTS_PER_CORE * gt_n_cores());
    n_parts = MIN(n_parts, reader.module->n_rows(&reader.stream) / ROWS_PER_PART);
    if (n_parts < 2)
        return read_all_rows(&reader, error);
    g_autofree gt_table **tables = g_new0(gt_table *, n_parts);
    g_autofree GError **errors = g_new0(GError *, n_parts);
    parts job = {&reader, n_parts, tables, errors};
    gt_parallel(gt_n_cores(), n_parts, read_part, &job);
    gt_table *table = join_parts(&job, error);
    for (size_t part = 0; part < n_parts; part++)
        gt_table_free(tables[part]);
    return table;
}

/* ---- A file in runs of rows ---- */

bool gt_parquet_stream(const char *path,
                       bool (*each)(const gt_table *rows, void *user, GError **error), void *user,
                       GError **error) {
    g_auto(parquet_reader) reader = {.descriptor = -1};
    if (!open_reader(&reader, path, error))
        return false;
    read_ahead(&reader);
    size_t run_rows = MIN(RUN_ROWS, RUN_FIELDS / ((size_t)reader.schema.n_children + 1) + 1);
    g_auto(gt_stream_counts) counts = {0};
    size_t n_rows_before = 0;
    do {
        g_autoptr(gt_table) rows = read_run(&reader, run_rows, error);
        if (!rows)
            return false;
        rows->stream = &counts;
        rows->continues = reader.next.release != NULL;
        rows->n_rows_before = n_rows_before;
        n_rows_before += rows->n_rows;
        if (!each(rows, user, error))
            return false;
    } while (reader.next.release);
    return true;
}
