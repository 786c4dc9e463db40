/* What the reader of each format works with. */
#ifndef GT_DATA_READ_TABLE_READER_H
#define GT_DATA_READ_TABLE_READER_H

#include "data/read/csv_tokenizer.h"
#include "data/table/table_internal.h"

typedef struct gt_table_reader {
    gt_line_reader *input;
    const gt_read_settings *settings;
    gt_table *table;
    /* NULL unless the table is streamed. */
    bool (*each)(const gt_table *rows, void *user, GError **error);
    void *user;
} gt_table_reader;

/* Call before each row, or batch of rows. In a stream it may hand the rows so far on, and empty the
 * table. */
bool gt_table_reader_begin_row(gt_table_reader *reading, GError **error);
/* Adds a row that holds the record's first fields. */
bool gt_table_reader_end_row(gt_table_reader *reading, const gt_record *record, GError **error);
bool gt_table_reader_refuse_width(const gt_table_reader *reading, const gt_record *record,
                                  GError **error);

bool gt_is_arff(gt_lines head);
bool gt_read_arff(gt_table_reader *reading, GError **error);

bool gt_is_libsvm(gt_lines head);
bool gt_read_libsvm(gt_table_reader *reading, GError **error);

bool gt_read_delimited(gt_table_reader *reading, GError **error);

#endif
