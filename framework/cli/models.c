#include "models.h"

#include <glib.h>
#include <string.h>

typedef bool (*model_test)(const gridtune_record *model, const char *argument);

static bool any_model(const char *models, const gridtune_options *options, model_test test,
                      const char *argument) {
    g_auto(GStrv) names = g_strsplit(models ? models : "", ",", -1);
    bool found = false;
    for (char **name = names; *name && !found; name++) {
        gridtune_record *model = NULL;
        if (gridtune_describe(g_strstrip(*name), options, &model, NULL) == GRIDTUNE_OK)
            found = test(model, argument);
        gridtune_record_free(model);
    }
    return found;
}

static bool has_capability(const gridtune_record *model, const char *name) {
    const gridtune_record *capabilities = gridtune_record_member(model, "capabilities");
    return gridtune_record_number(gridtune_record_member(capabilities, name)) > 0;
}

static bool has_text(const gridtune_record *record, const char *member, const char *text) {
    return g_strcmp0(gridtune_record_text(gridtune_record_member(record, member)), text) == 0;
}

static bool has_text_parameter(const gridtune_record *model, const char *name) {
    const gridtune_record *parameters = gridtune_record_member(model, "parameters");
    for (size_t i = 0; i < gridtune_record_size(parameters); i++) {
        const gridtune_record *parameter = gridtune_record_item(parameters, i);
        if (has_text(parameter, "name", name))
            return has_text(parameter, "type", "text") || has_text(parameter, "type", "template");
    }
    return false;
}

static bool has_no_task(const gridtune_record *model, G_GNUC_UNUSED const char *unused) {
    return !has_capability(model, "classification") && !has_capability(model, "regression");
}

bool cli_models_are_open(const char *models, const gridtune_options *options) {
    return any_model(models, options, has_capability, "open");
}

bool cli_models_take_text(const char *models, const char *name, const gridtune_options *options) {
    return any_model(models, options, has_text_parameter, name);
}

bool cli_models_need_data(const char *models, const gridtune_options *options) {
    return !any_model(models, options, has_no_task, NULL);
}

char *cli_models_of_run(const char *folder) {
    gridtune_record *request = NULL;
    gridtune_run_request(folder, NULL, &request, NULL);
    const char *models = gridtune_record_text(gridtune_record_member(request, "models"));
    char *names = g_strdup(models && !strchr(models, '/') ? models : "");
    gridtune_record_free(request);
    return names;
}
