/* Ranks a model's prepared columns by the importance that its plugin gives them. */
#ifndef GT_REPORT_CONTENT_IMPORTANCE_H
#define GT_REPORT_CONTENT_IMPORTANCE_H

#include "plugin/model/model.h"

typedef struct gt_important_column {
    char *name; /* valid UTF-8 */
    double importance;
} gt_important_column;

/* At most `max_columns` of gt_important_column, the most important first. The array is empty if
 * the plugin gives no importance. */
GArray *gt_most_important_columns(const gt_model *model, size_t max_columns);

#endif
