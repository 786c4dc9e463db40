/* What drives a model, as JSON. */
#ifndef GT_REPORT_RECORDS_EFFECTS_H
#define GT_REPORT_RECORDS_EFFECTS_H

#include "analysis/effects/effects.h"
#include "base/json.h"

/* `source` is the table's name. */
json_t *gt_effects_to_json(const gt_model *model, const char *source, const gt_effects *effects,
                           const gt_notes *notes);

#endif
