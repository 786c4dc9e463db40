/* The top of the web report: what was predicted, when, how well, and by which model. */
#ifndef GT_REPORT_HTML_HEADLINE_H
#define GT_REPORT_HTML_HEADLINE_H

#include "report/document/document.h"
#include "search/result.h"

void gt_html_headline(gt_document *document, const gt_result *result);

#endif
