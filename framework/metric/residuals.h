/* The sizes of a regression's held-out residuals, from which conformal intervals come. The method
 * is in docs/intervals.md. */
#ifndef GT_METRIC_RESIDUALS_H
#define GT_METRIC_RESIDUALS_H

#include "data/resample/splits.h"
#include "metric/metric.h"

/* An interval that reaches `margin` to each side covers the share `level` of new rows. */
typedef struct gt_coverage {
    double level;
    double margin; /* on the response's fitted scale */
} gt_coverage;

/* One block, to free with g_free. A few thousand steps at most, however many the rows. */
typedef struct gt_residuals {
    size_t n_rows; /* the different rows that were held out */
    size_t count;
    gt_coverage steps[]; /* at least one, and rising */
} gt_residuals;

/* `held_out` has the predictions for each of the splits. */
gt_residuals *gt_residuals_new(const gt_frame *frame, const gt_splits *splits,
                               const gt_predictions *held_out, GError **error);

/* The margin for a level. It refuses classes, NULL residuals, and a level that they cannot show. */
bool gt_residuals_margin(const gt_residuals *residuals, const gt_design *design, double level,
                         double *margin, GError **error);

/* NULL for NULL. */
json_t *gt_residuals_to_json(const gt_residuals *residuals);
/* NULL unless the JSON is valid. */
gt_residuals *gt_residuals_from_json(const json_t *json);

#endif
