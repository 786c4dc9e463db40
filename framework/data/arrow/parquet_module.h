/* The contract between the library and the optional module that decodes Parquet files. Only the
 * module links the decoding library, so that nothing else needs it or pays for loading it. */
#ifndef GT_DATA_ARROW_PARQUET_MODULE_H
#define GT_DATA_ARROW_PARQUET_MODULE_H

#include "data/arrow/arrow.h"

#define GT_PARQUET_MODULE_FILE "parquet.so"
#define GT_PARQUET_MODULE_SYMBOL "gridtune_parquet_module"

typedef struct gt_parquet_module {
    /* Makes `stream` give the rows of an open file, in order and in bounded memory. The file must
     * stay open until the stream is released. A failure shows when the schema is asked for. */
    void (*open)(int descriptor, struct ArrowArrayStream *stream);

    /* The rest need the schema to have been read. */
    size_t (*n_rows)(const struct ArrowArrayStream *stream);
    /* Makes `part` give the rows of `count` columns, and no schema. Each part may be read on a
     * thread of its own, and is released before `stream`. */
    void (*open_part)(const struct ArrowArrayStream *stream, size_t first, size_t count,
                      struct ArrowArrayStream *part);
    /* The JSON with which pandas describes its columns, or NULL. */
    const char *(*pandas_metadata)(const struct ArrowArrayStream *stream);
} gt_parquet_module;

#endif
