#include "report/records/score.h"

#include "report/records/members.h"

json_t *gt_score_to_json(const gt_evaluation *evaluation, const gt_notes *notes) {
    size_t n_classes = evaluation->model->design->n_classes;
    json_t *json = json_pack("{s:o, s:o, s:o}", "model", gt_json_text(evaluation->model->name),
                             "data", gt_json_text(evaluation->source), "rows",
                             gt_json_count(evaluation->frame->n_rows));
    gt_json_set_design(json, evaluation->model->design);
    json_object_set_new(json, "threshold", gt_json_number(evaluation->threshold));
    json_object_set_new(json, "metric", gt_json_text(evaluation->metrics->items[0]->name));
    json_object_set_new(json, "score", gt_json_number(evaluation->scores[0]));
    json_object_set_new(json, "scores", gt_scores_to_json(evaluation->metrics, evaluation->scores));
    gt_json_set_notes(json, notes);
    if (!evaluation->confusion)
        return json;
    json_t *rows = json_array();
    for (size_t row = 0; row < n_classes; row++)
        json_array_append_new(rows,
                              gt_json_numbers(evaluation->confusion + row * n_classes, n_classes));
    json_object_set_new(json, "confusion", rows);
    return json;
}
