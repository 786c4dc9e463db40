/* Reads a table from the Arrow C stream interface, which pandas, Polars and PyArrow all offer. */
#ifndef GT_DATA_ARROW_ARROW_H
#define GT_DATA_ARROW_ARROW_H

#include "data/table/table.h"

/* The layout of these structs, and their guards, are fixed by Arrow's specification. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* Copies all batches and releases `stream`, even on failure. A stream of plain arrays gives one
 * column. `source` is a file's name for messages, or NULL for a caller's table. Columns with no
 * name are numbered as if `first_column` others came before them. */
gt_table *gt_table_from_arrow(struct ArrowArrayStream *stream, const char *source,
                              size_t first_column, GError **error);

#endif
