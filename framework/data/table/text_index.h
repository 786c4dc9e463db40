/* Numbers distinct texts from 0, in the order in which they are added. A lookup is made for every
 * field of a factor, and GHashTable would take longer over it than all the rest of reading. */
#ifndef GT_DATA_TABLE_TEXT_INDEX_H
#define GT_DATA_TABLE_TEXT_INDEX_H

#include "data/table/column.h"

/* Start with `{0}`. */
typedef struct gt_text_index {
    struct gt_text_slot *slots;
    size_t capacity; /* 0 or a power of 2 */
    size_t count;
} gt_text_index;

/* The code of these bytes, or GT_NO_CODE. */
uint32_t gt_text_index_find(const gt_text_index *index, const void *text, size_t size);

/* Gives the next code to bytes that have none. They are borrowed. False if memory ran out. */
bool gt_text_index_add(gt_text_index *index, const void *text, size_t size, GError **error);

void gt_text_index_clear(gt_text_index *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_text_index, gt_text_index_clear)

#endif
