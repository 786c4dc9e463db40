#include "report/commands.h"

#include "options/given_grid.h"
#include "report/content/effects.h"
#include "report/records/catalog.h"
#include "report/records/checks.h"
#include "report/records/columns.h"
#include "report/records/effects.h"
#include "report/records/grid.h"
#include "report/records/score.h"
#include "report/text/catalog.h"
#include "report/text/checks.h"
#include "report/text/columns.h"
#include "report/text/effects.h"
#include "report/text/score.h"
#include "search/search.h"

void gt_report_models(gt_document *document, const gt_options *options, gt_notes *notes) {
    g_auto(GStrv) installed = gt_plugin_names(&options->plugins);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) infos =
        g_ptr_array_new_with_free_func((GDestroyNotify)gt_plugin_info_free);
    for (char **name = installed; *name; name++) {
        g_autoptr(GError) failure = NULL;
        gt_plugin_info *info = gt_describe(*name, options, &failure);
        if (!info) {
            gt_warn(notes, "bad_plugin", "%s", failure->message);
            continue;
        }
        g_ptr_array_add(names, *name);
        g_ptr_array_add(infos, info);
    }
    if (options->style.json)
        gt_report_models_json(document, infos);
    else
        gt_report_models_text(document, names, infos);
}

static bool report_candidates(gt_document *document, const gt_space *space, bool json,
                              gt_notes *notes, GError **error) {
    size_t n_candidates = 0;
    g_autofree gridtune_value *values = gt_space_expand(space, &n_candidates, error);
    if (!values)
        return false;
    if (json)
        gt_report_grid_json(document, space, values, n_candidates, notes);
    else
        gt_report_grid_csv(document, space, values, n_candidates);
    return true;
}

bool gt_report_grid(gt_document *document, const char *model, const char *values,
                    const gt_options *options, gt_notes *notes, GError **error) {
    g_autoptr(gt_grid) grid = gt_given_grid(values, options, error);
    if (!grid)
        return false;
    g_autoptr(gt_plugin_info) info = gt_describe_with(model, grid, options, error);
    if (!info)
        return false;
    const gt_schema *schema = info->schema;
    g_autoptr(gt_request) request = gt_request_from_grid(g_steal_pointer(&grid), &schema, 1, error);
    if (!request)
        return false;
    gt_space_settings shape = {.levels = options->levels, .as_given = options->as_given};
    g_autoptr(gt_space) space = gt_space_new(schema, request, &shape, notes, error);
    if (!space)
        return false;
    return report_candidates(document, space, options->style.json, notes, error);
}

bool gt_report_columns(gt_document *document, const char *formula, const gt_table *data,
                       const gt_options *options, gt_notes *notes, GError **error) {
    g_autoptr(gt_frame) frame = NULL;
    g_autoptr(json_t) json = gt_columns_to_json(formula, data, options, &frame, notes, error);
    if (!json)
        return false;
    if (options->style.json)
        gt_document_json(document, json);
    else
        gt_report_columns_text(document, gt_table_source(data), frame,
                               json_object_get(json, "columns"), notes);
    return true;
}

/* Writes the record, unless making it failed, and frees it. */
static bool write_record(gt_document *document, json_t *record) {
    if (!record)
        return false;
    gt_document_json(document, record);
    json_decref(record);
    return true;
}

json_t *gt_score_record(const gt_model *model, const gt_table *data, const gt_options *options,
                        gt_notes *notes, GError **error) {
    g_autoptr(gt_evaluation) evaluation = gt_evaluation_new(model, data, options, notes, error);
    return evaluation ? gt_score_to_json(evaluation, notes) : NULL;
}

bool gt_report_score(gt_document *document, const gt_model *model, const gt_table *data,
                     const gt_options *options, gt_notes *notes, GError **error) {
    if (options->style.json)
        return write_record(document, gt_score_record(model, data, options, notes, error));
    g_autoptr(gt_evaluation) evaluation = gt_evaluation_new(model, data, options, notes, error);
    if (!evaluation)
        return false;
    gt_report_score_text(document, evaluation, notes);
    return true;
}

json_t *gt_effects_record(const gt_model *model, const gt_table *data, const gt_options *options,
                          gt_notes *notes, GError **error) {
    g_autoptr(gt_effects) effects = gt_effects_on_table(model, data, options, notes, error);
    return effects ? gt_effects_to_json(model, gt_table_source(data), effects, notes) : NULL;
}

bool gt_report_effects(gt_document *document, const gt_model *model, const gt_table *data,
                       const gt_options *options, gt_notes *notes, GError **error) {
    if (options->style.json)
        return write_record(document, gt_effects_record(model, data, options, notes, error));
    g_autoptr(gt_effects) effects = gt_effects_on_table(model, data, options, notes, error);
    if (!effects)
        return false;
    gt_report_effects_text(document, model, gt_table_source(data), effects, notes);
    return true;
}

typedef struct check_report {
    gt_document *document;
    json_t *findings; /* an array; NULL for text, which is written as each check ends */
    size_t counts[GT_CHECK_FAILED + 1];
} check_report;

static void add_finding(const gt_finding *finding, void *user) {
    static const char *const statuses[] = {
        [GT_CHECK_PASSED] = "ok", [GT_CHECK_SKIPPED] = "skipped", [GT_CHECK_FAILED] = "failed"};
    check_report *report = user;
    const char *status = statuses[finding->state];
    report->counts[finding->state]++;
    if (report->findings)
        json_array_append_new(report->findings, gt_finding_to_json(finding, status));
    else
        gt_report_finding(report->document, finding, status);
}

bool gt_report_checks(gt_document *document, const char *model, const gt_options *options,
                      GError **error) {
    g_autoptr(json_t) json = json_pack("{so s[]}", "model", gt_json_text(model), "checks");
    check_report report = {.document = document,
                           .findings =
                               options->style.json ? json_object_get(json, "checks") : NULL};
    if (!gt_check_plugin(model, options, add_finding, &report, error))
        return false;
    size_t n_failed = report.counts[GT_CHECK_FAILED];
    size_t n_run = n_failed + report.counts[GT_CHECK_PASSED];
    if (report.findings)
        gt_document_json(document, json);
    else if (n_failed == 0)
        gt_document_raw(document, "\nAll %zu checks that apply passed.\n", n_run);
    if (!gt_document_flush(document, error))
        return false;
    if (n_failed > 0)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "%s failed %zu of %zu checks", model, n_failed,
                       n_run);
    return true;
}
