/* Bar charts, score profiles and heat maps drawn with characters, for a terminal. */
#ifndef GT_REPORT_TEXT_CHART_H
#define GT_REPORT_TEXT_CHART_H

#include "report/document/document.h"
#include "search/job/result.h"

/* A bar for each gt_important_column. In an HTML document the bars are SVG. */
void gt_chart_importance(gt_document *document, const GArray *columns);

/* One such bar on a web page. It has `share` of the full length. */
void gt_html_bar(gt_document *document, const char *name, const char *value, double share);
/* Opens its <div> of the class `kind`, and writes the name, which may break after underscores. */
void gt_html_bar_begin(gt_document *document, const char *kind, const char *name);

/* A heat map of the score over the two parameters that matter most, or a profile over the only
 * one, or nothing. */
void gt_chart_scores(gt_document *document, const gt_result *result);

#endif
