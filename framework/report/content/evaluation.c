#include "report/content/evaluation.h"

#include "data/load/load.h"
#include "metric/costs.h"
#include "metric/curves.h"
#include "options/cancel.h"

#include <math.h>

static bool predict_and_score(gt_evaluation *self, const gt_options *options, GError **error) {
    const gt_model *model = self->model;
    gt_subset rows = {.n_rows = self->frame->n_rows};
    gt_design scored = *model->design;
    if (options->costs) {
        scored.costs = self->costs = gt_costs_read(options->costs, model->design, error);
        if (!self->costs)
            return false;
    }
    self->metrics = options->metric || options->own_metrics
                        ? gt_metrics_new(options->metric, options->own_metrics, &scored, error)
                        : gt_metrics_all(&scored, model->supported_outputs);
    if (!self->metrics)
        return false;
    if (!gt_model_predict(model, self->frame, self->metrics->outputs, options->threshold,
                          options->workers, gt_canceller_of(options->cancel), &self->predictions,
                          error))
        return false;
    self->threshold = isnan(options->threshold) ? model->threshold : options->threshold;
    self->scores = g_new(double, self->metrics->count);
    if (!gt_metrics_score(self->metrics, self->frame, rows, self->predictions, self->scores, error))
        return false;
    if (model->design->n_classes == 0)
        return true;
    self->confusion = gt_confusion(self->frame, rows, self->predictions, error);
    return self->confusion != NULL;
}

gt_evaluation *gt_evaluation_new(const gt_model *model, const gt_table *data,
                                 const gt_options *options, gt_notes *notes, GError **error) {
    g_autoptr(gt_evaluation) self = g_new0(gt_evaluation, 1);
    self->model = model;
    self->source = gt_table_source(data);
    self->frame = gt_frame_apply(model->design, data, true, notes, error);
    if (!self->frame)
        return NULL;
    if (!gt_check_scorable(self->frame, error))
        return NULL;
    if (!predict_and_score(self, options, error))
        return NULL;
    return g_steal_pointer(&self);
}

void gt_evaluation_free(gt_evaluation *evaluation) {
    if (!evaluation)
        return;
    gt_frame_free(evaluation->frame);
    gt_metrics_free(evaluation->metrics);
    g_free(evaluation->predictions.numbers);
    g_free(evaluation->costs);
    g_free(evaluation->scores);
    g_free(evaluation->confusion);
    g_free(evaluation);
}
