/* Builds bytes in the form that gt_reader reads. Start with `g_auto(gt_writer) writer = {0};`.
 * After a failed allocation it ignores what it is given, until gt_writer_check reports it. */
#ifndef GT_BASE_WRITER_H
#define GT_BASE_WRITER_H

#include "base/error.h"
#include "base/reader.h"

#include <stdio.h>

typedef struct gt_writer {
    unsigned char *bytes;
    size_t size;
    size_t capacity;
    bool failed;
    FILE *stream; /* if set, the bytes go there and are not kept; its owner checks for errors */
} gt_writer;

/* Makes room for `size` more bytes; false if the writer has failed. */
bool gt_writer_reserve(gt_writer *writer, size_t size);

/* Bytes as they are, with no padding. */
void gt_write_bytes(gt_writer *writer, const void *bytes, size_t size);
void gt_write_array(gt_writer *writer, const void *items, size_t count, size_t size);
void gt_write_count(gt_writer *writer, uint64_t count);
void gt_write_number(gt_writer *writer, double number);
void gt_write_text(gt_writer *writer, const char *text);

bool gt_writer_check(const gt_writer *writer, GError **error);
void gt_writer_clear(gt_writer *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_writer, gt_writer_clear)

#endif
