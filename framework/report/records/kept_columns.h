/* The columns of a table that the option "keep" copies to a command's output. */
#ifndef GT_REPORT_RECORDS_KEPT_COLUMNS_H
#define GT_REPORT_RECORDS_KEPT_COLUMNS_H

#include "data/table/table.h"
#include "report/document/json_csv.h"

/* The numbers, as size_t, of the columns in `list`, which may be NULL. It refuses one whose name
 * `is_taken` by the output, unless that function is NULL. */
GArray *gt_kept_columns_find(const gt_table *table, const char *list,
                             bool (*is_taken)(const void *user, const char *name), const void *user,
                             GError **error);

void gt_csv_kept_titles(gt_document *document, const GArray *kept, const gt_table *table);
void gt_csv_kept_fields(gt_document *document, const GArray *kept, const gt_table *table,
                        size_t row);

/* An object from each name to its field's text; NULL if no column is kept. */
json_t *gt_kept_to_json(const GArray *kept, const gt_table *table, size_t row);

#endif
