/* Adds the ordinary rows of a delimited table on several threads. */
#ifndef GT_DATA_BULK_H
#define GT_DATA_BULK_H

#include "data/splitter.h"
#include "data/store.h"

enum {
    GT_BULK_BYTES = 1 << 20 /* a good amount to add at once */
};

typedef struct gt_bulk_rule {
    char separator;
    size_t expected_bytes; /* of the whole table, or 0 */
    /* Whether a record is a row of the table as it stands. Several threads call it. */
    bool (*is_ordinary)(const gt_record *record, const void *user);
    const void *user;
} gt_bulk_rule;

/* Takes lines off `lines` for as long as each is one ordinary record, or stops sooner, and returns
 * how many. No quote may be open at the first. */
size_t gt_bulk_add(gt_table *table, gt_lines *lines, gt_bulk_rule rule);

#endif
