/* Scores a fitted model on a table of labelled rows. */
#ifndef GT_REPORT_CONTENT_EVALUATION_H
#define GT_REPORT_CONTENT_EVALUATION_H

#include "metric/metric.h"
#include "options/options.h"
#include "plugin/model/model.h"

typedef struct gt_evaluation {
    const gt_model *model;
    const char *source; /* the table's name */
    gt_frame *frame;
    gt_metrics *metrics;
    gt_predictions predictions;
    double *costs;     /* NULL unless they were given in place of the model's */
    double threshold;  /* NaN if none applies */
    double *scores;    /* for each metric */
    double *confusion; /* as gt_confusion gives it; NULL in a regression */
} gt_evaluation;

/* Uses the metrics that the options name, or else all that suit the model. The result refers to
 * the model and the table. */
gt_evaluation *gt_evaluation_new(const gt_model *model, const gt_table *data,
                                 const gt_options *options, gt_notes *notes, GError **error);
void gt_evaluation_free(gt_evaluation *evaluation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_evaluation, gt_evaluation_free)

#endif
