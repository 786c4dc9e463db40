/* What drives a model, for people to read. */
#ifndef GT_REPORT_TEXT_EFFECTS_H
#define GT_REPORT_TEXT_EFFECTS_H

#include "analysis/effects/effects.h"
#include "report/document/document.h"

/* `source` is the table's name. */
void gt_report_effects_text(gt_document *document, const gt_model *model, const char *source,
                            const gt_effects *effects, const gt_notes *notes);

#endif
