#include "data/arrow/arrow.h"

#include "data/arrow/arrow_column.h"
#include "data/table/limits.h"
#include "data/table/table_internal.h"

/* A stream's schema and its batches that have rows. All are held at once, so that each column is
 * allocated once. */
typedef struct arrow_batches {
    struct ArrowSchema schema;
    GArray *arrays; /* of struct ArrowArray */
    size_t n_rows;
    size_t first_column;
} arrow_batches;

static void release_array(void *data) {
    struct ArrowArray *array = data;
    array->release(array);
}

static bool refuse_stream(struct ArrowArrayStream *stream, int code, GError **error) {
    const char *reason = stream->get_last_error(stream);
    g_autofree char *valid = g_utf8_make_valid(reason ? reason : g_strerror(code), -1);
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the Arrow stream failed: %s", valid);
}

static bool take_batches(struct ArrowArrayStream *stream, arrow_batches *batches, GError **error) {
    int code = stream->get_schema(stream, &batches->schema);
    if (code != 0) {
        batches->schema.release = NULL;
        return refuse_stream(stream, code, error);
    }
    for (;;) {
        struct ArrowArray array = {0};
        code = stream->get_next(stream, &array);
        if (code != 0)
            return refuse_stream(stream, code, error);
        if (!array.release)
            return true;
        batches->n_rows += (size_t)array.length;
        if (array.length > 0)
            g_array_append_val(batches->arrays, array);
        else
            release_array(&array);
        if (batches->n_rows > GT_MAX_ROWS)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "the data has more than %d rows, which is the limit", GT_MAX_ROWS);
    }
}

static bool is_table(const arrow_batches *batches) {
    return strcmp(batches->schema.format, "+s") == 0;
}

static bool check_batch(const arrow_batches *batches, const struct ArrowArray *batch,
                        GError **error) {
    if (batch->n_children != batches->schema.n_children)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "a batch of the Arrow stream has other columns than its schema");
    if (batch->null_count > 0)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "the Arrow stream has rows that are null as a whole; remove them");
    return true;
}

static gt_column named_column(const struct ArrowSchema *field, size_t index) {
    g_autofree char *name = gt_text_clean(field->name ? field->name : "");
    /* pandas gives this name to an index that has none. */
    return (gt_column){.name = *name ? g_strdup(name) : g_strdup_printf("column.%zu", index + 1),
                       .unnamed = !*name,
                       .row_names = g_str_has_prefix(name, "__index_level_")};
}

static bool add_column(gt_table *table, const arrow_batches *batches, size_t index,
                       GError **error) {
    size_t n_chunks = batches->arrays->len;
    g_autofree gt_arrow_chunk *chunks = g_new(gt_arrow_chunk, n_chunks);
    for (size_t c = 0; c < n_chunks; c++) {
        const struct ArrowArray *batch = &g_array_index(batches->arrays, struct ArrowArray, c);
        chunks[c] = (gt_arrow_chunk){batch, (size_t)batch->offset, (size_t)batch->length};
        if (is_table(batches)) {
            chunks[c].array = batch->children[index];
            chunks[c].first += (size_t)chunks[c].array->offset;
        }
    }
    const struct ArrowSchema *field =
        is_table(batches) ? batches->schema.children[index] : &batches->schema;
    gt_column column = named_column(field, batches->first_column + index);
    if (!gt_arrow_read_column(field, chunks, n_chunks, &column, error)) {
        gt_column_clear(&column);
        return false;
    }
    return gt_table_add_column(table, column, error);
}

static gt_table *read_stream(struct ArrowArrayStream *stream, arrow_batches *batches,
                             const char *source, GError **error) {
    if (!take_batches(stream, batches, error))
        return NULL;
    for (size_t c = 0; is_table(batches) && c < batches->arrays->len; c++)
        if (!check_batch(batches, &g_array_index(batches->arrays, struct ArrowArray, c), error))
            return NULL;
    g_autoptr(gt_table) table = gt_table_new(source, batches->n_rows);
    size_t n_columns = is_table(batches) ? (size_t)batches->schema.n_children : 1;
    for (size_t j = 0; j < n_columns; j++)
        if (!add_column(table, batches, j, error))
            return NULL;
    return g_steal_pointer(&table);
}

gt_table *gt_table_from_arrow(struct ArrowArrayStream *stream, const char *source,
                              size_t first_column, GError **error) {
    if (!stream || !stream->release) {
        gt_set_error(error, GRIDTUNE_BAD_USAGE, "the Arrow stream is NULL or has been released");
        return NULL;
    }
    arrow_batches batches = {.arrays = g_array_new(FALSE, FALSE, sizeof(struct ArrowArray)),
                             .first_column = first_column};
    g_array_set_clear_func(batches.arrays, release_array);
    gt_table *table = read_stream(stream, &batches, source, error);
    g_array_unref(batches.arrays);
    if (batches.schema.release)
        batches.schema.release(&batches.schema);
    stream->release(stream);
    return table;
}
