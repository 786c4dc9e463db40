#include "report/records/effects.h"

#include "report/content/trends.h"
#include "report/records/members.h"

static const char *const kind_names[] = {[GT_OVER_NUMBERS] = "numbers",
                                         [GT_OVER_DATES] = "dates",
                                         [GT_OVER_LEVELS] = "levels",
                                         [GT_OVER_WORDS] = "words"};

/* A number for a response, or one for each class. */
static json_t *outputs_to_json(const gt_effects *effects, const double *outputs) {
    return effects->design->n_classes ? gt_json_numbers(outputs, effects->n_outputs)
                                      : gt_json_number(outputs[0]);
}

static json_t *dependence_to_json(const gt_effects *effects, const gt_dependence *dependence) {
    json_t *points = json_array();
    for (size_t i = 0; i < dependence->points->len; i++) {
        const gt_dependence_point *point = gt_point_at(dependence, i);
        json_t *value = dependence->kind == GT_OVER_NUMBERS ? gt_json_number(point->x)
                                                            : gt_json_text(point->label);
        json_array_append_new(points, json_pack("{s:o, s:o, s:o}", "value", value, "share",
                                                gt_json_number(point->share), "prediction",
                                                outputs_to_json(effects, point->predictions)));
    }
    g_autofree char *trend = gt_trend_text(effects, dependence);
    return json_pack("{s:o, s:s, s:o, s:o, s:o}", "variable", gt_json_text(dependence->variable),
                     "kind", kind_names[dependence->kind], "trend", gt_json_text(trend), "points",
                     points, "left_out", gt_json_count(dependence->n_left_out));
}

static json_t *effect_to_json(const gt_effects *effects, const gt_effect *effect) {
    json_t *dependences = json_array();
    for (size_t i = 0; i < effect->dependences->len; i++)
        json_array_append_new(dependences,
                              dependence_to_json(effects, gt_dependence_at(effect, i)));
    return json_pack("{s:o, s:o, s:o, s:o}", "predictor", gt_json_text(effect->predictor),
                     "importance", gt_json_number(effect->importance), "sd",
                     gt_json_number(effect->sd), "dependence", dependences);
}

json_t *gt_effects_to_json(const gt_model *model, const char *source, const gt_effects *effects,
                           const gt_notes *notes) {
    json_t *json = json_pack("{s:o, s:o, s:o}", "model", gt_json_text(model->name), "data",
                             gt_json_text(source), "rows", gt_json_count(effects->n_rows));
    gt_json_set_design(json, effects->design);
    json_object_set_new(json, "metric", gt_json_text(effects->metric));
    json_object_set_new(json, "score", gt_json_number(effects->score));
    json_object_set_new(json, "repeats", gt_json_count(effects->n_repeats));
    json_object_set_new(json, "importance_rows", gt_json_count(effects->n_importance_rows));
    json_object_set_new(json, "dependence_rows", gt_json_count(effects->n_dependence_rows));
    json_object_set_new(json, "probabilities", json_boolean(effects->has_probabilities));
    json_object_set_new(json, "mean_prediction", outputs_to_json(effects, effects->means));
    gt_json_set_notes(json, notes);
    json_t *items = json_array();
    for (size_t i = 0; i < effects->items->len; i++)
        json_array_append_new(items, effect_to_json(effects, gt_effect_at(effects, i)));
    json_object_set_new(json, "effects", items);
    return json;
}
