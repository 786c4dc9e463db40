/* How a table's columns are read, for people. */
#ifndef GT_REPORT_TEXT_COLUMNS_H
#define GT_REPORT_TEXT_COLUMNS_H

#include "data/frame/frame.h"
#include "report/document/document.h"

/* `columns` is that member of gt_columns_to_json. */
void gt_report_columns_text(gt_document *document, const char *source, const gt_frame *frame,
                            const json_t *columns, const gt_notes *notes);

#endif
