/* The top of the web report: what was predicted, when, how well, and by which model. */
#ifndef GT_REPORT_HTML_HEADLINE_H
#define GT_REPORT_HTML_HEADLINE_H

#include "metric/curves.h"
#include "report/document/document.h"
#include "search/job/result.h"

/* `joined` has the result's held-out predictions, and may be NULL. */
void gt_html_headline(gt_document *document, const gt_result *result, const gt_joined *joined);

#endif
