/* The web report's style sheet. */
#ifndef GT_REPORT_HTML_STYLE_H
#define GT_REPORT_HTML_STYLE_H

#include "report/document/document.h"

void gt_html_style(gt_document *document);

#endif
