/* Reads bytes that cannot be trusted. It stands alone, so the shipped plugins use it too.
 * Reading past the end sets `failed` and gives zeros or NULL, so one check at the end is enough
 * for plain numbers. */
#ifndef GT_BASE_READER_H
#define GT_BASE_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Every item is padded to this many bytes, so that arrays can be used where they lie. */
#define GT_ITEM_ALIGNMENT 8U

typedef struct gt_reader {
    const unsigned char *next; /* aligned to GT_ITEM_ALIGNMENT */
    size_t left;
    bool failed;
} gt_reader;

static inline size_t gt_item_padding(size_t size) {
    return -size % GT_ITEM_ALIGNMENT;
}

/* An array, in place. */
static inline const void *gt_read_array(gt_reader *reader, size_t count, size_t size) {
    size_t bytes = 0;
    if (reader->failed || __builtin_mul_overflow(count, size, &bytes) || bytes > reader->left ||
        gt_item_padding(bytes) > reader->left - bytes) {
        reader->failed = true;
        return NULL;
    }
    const void *array = reader->next;
    bytes += gt_item_padding(bytes);
    reader->next += bytes;
    reader->left -= bytes;
    return array;
}

static inline uint64_t gt_read_count(gt_reader *reader) {
    const uint64_t *count = gt_read_array(reader, 1, sizeof *count);
    return count ? *count : 0;
}

static inline double gt_read_number(gt_reader *reader) {
    const double *number = gt_read_array(reader, 1, sizeof *number);
    return number ? *number : 0;
}

/* Text in place: its size with the closing zero, then its bytes. A size of 0 stands for NULL. */
static inline const char *gt_read_text(gt_reader *reader) {
    size_t size = gt_read_count(reader);
    const char *text = size ? gt_read_array(reader, size, 1) : NULL;
    if (text && text[size - 1] != '\0') {
        reader->failed = true;
        return NULL;
    }
    return text;
}

#endif
