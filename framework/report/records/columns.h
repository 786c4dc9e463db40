/* How a table's columns are read, as JSON. */
#ifndef GT_REPORT_RECORDS_COLUMNS_H
#define GT_REPORT_RECORDS_COLUMNS_H

#include "options/options.h"

/* Reads the table as a fit would, or with no formula and no target, every column as a predictor.
 * Sets `*frame`, which the caller frees, unless it fails. */
json_t *gt_columns_to_json(const char *formula, const gt_table *table, const gt_options *options,
                           gt_frame **frame, gt_notes *notes, GError **error);

#endif
