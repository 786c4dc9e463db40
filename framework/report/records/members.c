#include "report/records/members.h"

#include "space/schema/schema.h"

#include <math.h>

json_t *gt_scores_to_json(const gt_metrics *metrics, const double *scores) {
    json_t *object = json_object();
    for (size_t i = 0; i < metrics->count; i++)
        json_object_set_new(object, metrics->items[i]->name,
                            gt_json_number(scores ? scores[i] : (double)NAN));
    return object;
}

void gt_json_set_design(json_t *object, const gt_design *design) {
    json_object_set_new(object, "task", gt_json_text(gt_task_word(design->task)));
    json_object_set_new(object, "task_reason", gt_json_text(design->task_reason));
    json_object_set_new(object, "formula", gt_json_text(design->formula));
    json_object_set_new(object, "response", gt_json_text(design->response));
    if (design->response_scale)
        json_object_set_new(object, "response_scale", gt_json_text(design->response_scale));
    json_object_set_new(object, "predictors", gt_json_count(design->n_variables));
    if (design->n_classes == 0)
        return;
    json_t *classes = json_array();
    for (size_t i = 0; i < design->n_classes; i++)
        json_array_append_new(classes, gt_json_text(design->classes[i]));
    json_object_set_new(object, "classes", classes);
    if (design->n_classes == 2)
        json_object_set_new(object, "positive", gt_json_text(design->classes[design->positive]));
    if (design->costs)
        json_object_set_new(object, "costs", gt_design_costs_to_json(design));
}
