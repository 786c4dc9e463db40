#include "report/records/summary.h"

#include "report/content/importance.h"
#include "report/records/members.h"

enum {
    MAX_IMPORTANT_LISTED = 1000
};

/* An object from column name to importance, highest first; NULL if the model gives none. */
static json_t *importance_to_json(const gt_model *model) {
    if (!model->importance)
        return NULL;
    g_autoptr(GArray) columns = gt_most_important_columns(model, MAX_IMPORTANT_LISTED);
    json_t *object = json_object();
    for (size_t i = 0; i < columns->len; i++) {
        const gt_important_column *column = &g_array_index(columns, gt_important_column, i);
        json_object_set_new(object, column->name, gt_json_number(column->importance));
    }
    return object;
}

static json_t *identity_to_json(const gt_model *model) {
    return json_pack("{s:o, s:o, s:O?}", "model", gt_json_text(model->name), "version",
                     gt_json_text(model->version), "params", model->params);
}

static json_t *members_to_json(const gt_model *ensemble) {
    json_t *list = json_array();
    for (size_t m = 0; m < ensemble->n_members; m++) {
        json_t *member = identity_to_json(ensemble->members[m].model);
        json_object_set_new(member, "weight", json_real(ensemble->members[m].weight));
        json_array_append_new(list, member);
    }
    return list;
}

json_t *gt_summary_to_json(const gt_model *model) {
    json_t *json = identity_to_json(model);
    gt_json_set_design(json, model->design);
    json_object_update_new(
        json, json_pack("{s:o, s:o, s:b, s:b, s:o, s:O?, s:o, s:o*}", "rows",
                        gt_json_count(model->n_rows), "columns",
                        gt_json_count(gt_model_columns(model).count), "converged", model->converged,
                        "probabilities", (model->supported_outputs & GT_OUTPUT_PROBABILITIES) != 0,
                        "threshold", gt_json_number(model->threshold), "training", model->training,
                        "summary", gt_json_text(model->description), "importance",
                        importance_to_json(model)));
    if (model->n_members > 0)
        json_object_update_new(json, json_pack("{s:o, s:f, s:f}", "members", members_to_json(model),
                                               "temperature", model->calibration.temperature,
                                               "smoothing", model->calibration.smoothing));
    if (model->residual_model)
        json_object_set_new(json, "residual_model", identity_to_json(model->residual_model));
    if (model->lookup)
        json_object_set_new(json, "lookup_rows", gt_json_count(model->lookup->count));
    gt_json_set_notes(json, &model->notes);
    return json;
}
