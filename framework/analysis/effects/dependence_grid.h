/* Chooses the values at which partial dependence is measured. Each is the value of a real row, so
 * that all the variables which come from one column, such as `x` and `log(x)`, move together. */
#ifndef GT_ANALYSIS_EFFECTS_DEPENDENCE_GRID_H
#define GT_ANALYSIS_EFFECTS_DEPENDENCE_GRID_H

#include "analysis/effects/effects.h"
#include "analysis/effects/sample.h"

/* What one point sets every row to, and where its predictions go. */
typedef struct gt_setting {
    gt_inputs inputs;
    uint32_t donor;
    double *predictions;
} gt_setting;

/* Appends a predictor's gt_dependence to `dependences`, or one for each part of a date, with
 * predictions yet to be filled in. Appends a gt_setting to `settings` for each point. */
bool gt_list_dependences(const gt_effects_source *source, size_t predictor,
                         const gt_effects_settings *limits, GArray *dependences, GArray *settings,
                         GError **error);

/* An empty array of gt_dependence, which frees their contents with itself. */
GArray *gt_dependences_new(void);

#endif
