#include "report/records/catalog.h"

#include "report/content/capabilities.h"

static const char *const sharing_names[] = {"refit", "key", "highest", "lowest"};
static const char *const simpler_names[] = {NULL, "lower", "higher"};

static json_t *override_to_json(const gridtune_override *override) {
    if (!override->range && !override->initial && !override->grid)
        return NULL;
    return json_pack("{s:o, s:o, s:o}", "range", gt_json_text(override->range), "default",
                     gt_json_text(override->initial), "grid", gt_json_text(override->grid));
}

static json_t *parameter_to_json(const gridtune_parameter *parameter) {
    const struct {
        const char *key;
        const char *text;
    } members[] = {{"name", parameter->name},
                   {"help", parameter->help},
                   {"type", gt_parameter_type_names[parameter->type]},
                   {"range", parameter->range},
                   {"words", parameter->words},
                   {"default", parameter->initial},
                   {"grid", parameter->grid},
                   {"aliases", parameter->aliases},
                   {"active", parameter->active},
                   {"unlimited", parameter->unlimited},
                   {"simpler", simpler_names[parameter->simpler]},
                   {"sharing", sharing_names[parameter->sharing]},
                   {"shared_when", parameter->shared_when}};
    json_t *json = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set_new(json, members[i].key, gt_json_text(members[i].text));
    json_object_update_new(json, json_pack("{s:o*, s:o*}", "classification",
                                           override_to_json(&parameter->classification),
                                           "regression", override_to_json(&parameter->regression)));
    return json;
}

json_t *gt_plugin_info_to_json(const gt_plugin_info *info) {
    const gridtune_plugin *table = &info->table;
    json_t *capabilities = json_object();
    json_t *parameters = json_array();
    for (const gt_capability *capability = gt_capabilities; capability->key; capability++)
        json_object_set_new(capabilities, capability->key,
                            json_boolean(gt_has_capability(table, capability)));
    json_object_set_new(capabilities, "save", json_boolean(info->can_save));
    json_object_set_new(capabilities, "export", json_boolean(info->can_export));
    for (size_t i = 0; i < info->schema->n_parameters; i++)
        json_array_append_new(parameters, parameter_to_json(&info->schema->parameters[i]));
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "name", gt_json_text(table->name), "version",
                     gt_json_text(table->version), "title", gt_json_text(table->title), "about",
                     gt_json_text(table->about), "capabilities", capabilities, "parameters",
                     parameters);
}

void gt_report_models_json(gt_document *document, const GPtrArray *infos) {
    g_autoptr(json_t) json = json_pack("{s:[], s:[]}", "models", "steps");
    for (size_t i = 0; i < infos->len; i++) {
        const gt_plugin_info *info = infos->pdata[i];
        json_t *list =
            json_object_get(json, info->table.flags & GRIDTUNE_STEP ? "steps" : "models");
        json_array_append_new(list, gt_plugin_info_to_json(info));
    }
    gt_document_json(document, json);
}
