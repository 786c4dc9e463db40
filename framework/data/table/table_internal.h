/* The inside of a table, for the readers that fill it and the code that makes frames of it. */
#ifndef GT_DATA_TABLE_TABLE_INTERNAL_H
#define GT_DATA_TABLE_TABLE_INTERNAL_H

#include "data/table/column.h"
#include "data/table/notation.h"
#include "data/table/record.h"
#include "data/table/table.h"
#include "data/table/text.h"

/* The response of LIBSVM text. */
#define GT_LABEL_COLUMN "label"

typedef struct gt_stored_row {
    size_t start; /* in the table's text */
    size_t line;
} gt_stored_row;

/* What has been counted in the earlier runs of a stream, for notes that come with the last. */
typedef struct gt_stream_counts {
    GHashTable *counts; /* from a key to a size; NULL while empty */
    gt_mark mark;       /* the decimal mark that they showed */
} gt_stream_counts;

static inline void gt_stream_counts_clear(gt_stream_counts *stream) {
    g_clear_pointer(&stream->counts, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_stream_counts, gt_stream_counts_clear)

struct gridtune_data {
    char *source;      /* NULL for a caller's arrays */
    const char *label; /* what messages call those in place of "the data"; or NULL */
    size_t n_rows;
    GArray *columns; /* of gt_column */
    GHashTable *by_name;
    GHashTable **by_loose_name; /* a cache, filled at its first use */
    char *na;                   /* the option; NULL if it was not given */
    gt_mark mark;               /* if an option or the format fixes it */
    gt_date_order date_order;   /* the option */
    bool headless;              /* its first row was taken for data */
    char separator;             /* 0 unless the table is delimited text */
    gt_notes notes;             /* from reading, for the frame to pass on */

    gt_writer rows;    /* of gt_stored_row */
    gt_writer offsets; /* of uint32_t, row after row: where each field starts in its row */
    gt_writer text;    /* fields, with one or more zeros after each */

    bool sparse;
    bool has_index_zero;
    size_t index_end;  /* above every index */
    gt_writer starts;  /* of size_t */
    gt_writer indices; /* of uint32_t, as written */
    gt_writer entries; /* of double */
    /* The file's columns are GT_COLUMN_SPARSE_FIELDS. `starts` and `indices` say which fields each
     * row has, and `offsets` has an item for each of those alone. */
    bool has_sparse_fields;

    gt_stream_counts *stream; /* NULL unless streamed */
    bool continues;           /* more runs will follow */
    size_t n_rows_before;     /* in earlier runs, for a format that has no lines to name */
};

gt_table *gt_table_new(const char *source, size_t n_rows);

/* Takes what `column` holds, even on failure. */
bool gt_table_add_column(gt_table *table, gt_column column, GError **error);
/* The same, and leaves `column` empty. */
bool gt_table_move_column(gt_table *table, gt_column *column, GError **error);

/* A file's rows are added in three steps: make room, fill it, and say how much is now in use.
 * Several threads can put rows at once. A row holds the record's first fields. */
bool gt_table_reserve(gt_table *table, size_t n_rows, size_t text_size);
void gt_table_put_row(gt_table *table, size_t row, size_t start, const gt_record *record);
void gt_table_set_size(gt_table *table, size_t n_rows, size_t text_size);

/* Like gt_table_find, with no message. `name` is clean. */
bool gt_table_lookup(const gt_table *table, const char *name, size_t *column);

static inline const gt_column *gt_table_column(const gt_table *table, size_t column) {
    return &g_array_index(table->columns, gt_column, column);
}

static inline const gt_stored_row *gt_table_row(const gt_table *table, size_t row) {
    return (const gt_stored_row *)table->rows.bytes + row;
}

static inline uint32_t gt_table_offset(const gt_table *table, size_t row, size_t column) {
    return ((const uint32_t *)table->offsets.bytes)[row * table->columns->len + column];
}

/* A field of GT_COLUMN_SPARSE_FIELDS; NULL if it is missing. */
const char *gt_table_sparse_field(const gt_table *table, size_t row, size_t column);

/* A field of a column that has text and is not of FIELDS; NULL if it is missing. */
static inline const char *gt_table_typed_text(const gt_table *table, size_t row, size_t column) {
    if (gt_table_column(table, column)->type == GT_COLUMN_SPARSE_FIELDS)
        return gt_table_sparse_field(table, row, column);
    return gt_column_text(gt_table_column(table, column), row);
}

/* Only for a column that has text. A missing value is "". */
static inline const char *gt_table_text(const gt_table *table, size_t row, size_t column) {
    if (gt_table_column(table, column)->type != GT_COLUMN_FIELDS) {
        const char *text = gt_table_typed_text(table, row, column);
        return text ? text : "";
    }
    return (const char *)table->text.bytes + gt_table_row(table, row)->start +
           (gt_table_offset(table, row, column) & ~GT_QUOTED);
}

/* Whether the field was in quotes. In a verbatim column, every field that is not missing is. */
static inline bool gt_table_is_quoted(const gt_table *table, size_t row, size_t column) {
    if (gt_table_column(table, column)->type != GT_COLUMN_FIELDS)
        return gt_table_typed_text(table, row, column) != NULL;
    return gt_table_offset(table, row, column) & GT_QUOTED;
}

/* Whether the row is one of delimited text, and has only empty fields. */
bool gt_table_row_is_empty(const gt_table *table, size_t row);

/* A time is its number of seconds. `notation` applies to fields that are not verbatim. */
gt_field gt_table_field(const gt_table *table, const gt_notation *notation, size_t row,
                        size_t column);

gt_quoted gt_table_quote(const gt_table *table, size_t row, size_t column);

/* Sets an error that starts with the place of `row`: "heart.csv:14: ". */
void gt_table_set_error(const gt_table *table, size_t row, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define GT_FAIL_AT(table, row, error, ...)                                                         \
    (gt_table_set_error(table, row, error, __VA_ARGS__), (bool)false)

#endif
