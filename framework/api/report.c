/* The public calls that write reports. */
#include "api/entry.h"
#include "api/record.h"
#include "report/commands.h"
#include "report/document/escape.h"
#include "report/html/html.h"
#include "report/records/catalog.h"
#include "report/records/citations.h"
#include "report/records/columns.h"
#include "report/records/explanations.h"
#include "report/records/predictions.h"
#include "report/records/result.h"
#include "report/records/summary.h"
#include "report/text/catalog.h"
#include "report/text/citations.h"
#include "report/text/result.h"
#include "report/text/runs.h"
#include "report/text/summary.h"
#include "run/comparison.h"
#include "search/search.h"

#include <math.h>
#include <string.h>

/* One public call that writes. */
typedef struct report {
    gt_entry entry;
    const gt_options *options;
    gt_document document;
    gt_notes notes; /* its warnings go to the caller at the end */
} report;

static report begin(const gt_options *options, gridtune_write_fn write, void *user) {
    report self = {.entry = gt_enter_with(options),
                   .options = gt_options_or_default(options),
                   .document = gt_document_open(write, user, GT_TEXT)};
    self.document.width = self.options->style.width;
    self.document.color = self.options->style.color;
    return self;
}

static gridtune_status end(report *self, gridtune_error **error) {
    const gt_style *style = &self->options->style;
    if (!self->entry.error)
        gt_document_flush(&self->document, &self->entry.error);
    gridtune_status status = gt_leave(self->entry, error);
    const gridtune_warning *warning = NULL;
    for (size_t i = 0; (warning = gt_note_at(self->notes.warnings, i)); i++)
        if (style->warn && !style->quiet)
            style->warn(warning, style->warn_user);
    gt_document_clear(&self->document);
    gt_notes_clear(&self->notes);
    return status;
}

/* CSV has no room for remarks, so they go with the warnings. */
static void warn_of_remarks(report *self) {
    const gridtune_warning *remark = NULL;
    for (size_t i = 0; (remark = gt_note_at(self->notes.remarks, i)); i++)
        gt_warn(&self->notes, remark->code, "%s", remark->message);
}

static void write_json(report *self, json_t *json) {
    gt_document_json(&self->document, json);
    json_decref(json);
}

gridtune_status gridtune_write_result(const gridtune_result *result,
                                      const gridtune_options *options, gridtune_write_fn write,
                                      void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    if (!gt_is_given(&self.entry, result, "result"))
        return end(&self, error);
    if (self.options->style.json)
        gt_report_result_json(&self.document, result);
    else
        gt_report_result(&self.document, result);
    gt_notes_merge(&self.notes, &result->notes);
    return end(&self, error);
}

gridtune_status gridtune_write_run(const char *folder, const gridtune_options *options,
                                   gridtune_write_fn write, void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    g_autoptr(gt_run) run = gt_run_open_finished(folder, &self.entry.error);
    if (!run)
        return end(&self, error);
    if (self.options->style.json)
        gt_report_stored_result(&self.document, run->result);
    else
        gt_report_run(&self.document, run);
    const json_t *warnings = json_object_get(run->result, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        gt_warn(&self.notes, gt_member_shown(json_array_get(warnings, i), "code"), "%s",
                gt_member_shown(json_array_get(warnings, i), "message"));
    return end(&self, error);
}

gridtune_status gridtune_write_comparison(const char *const *folders, size_t n_folders,
                                          const gridtune_options *options, gridtune_write_fn write,
                                          void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    g_autoptr(json_t) json = gt_compare_runs(folders, n_folders, self.options, &self.entry.error);
    if (json && self.options->style.json)
        gt_document_json(&self.document, json);
    else if (json)
        gt_report_run_comparison(&self.document, json);
    return end(&self, error);
}

gridtune_status gridtune_write_html(const gridtune_result *result, gridtune_html contents,
                                    const gridtune_options *options, gridtune_write_fn write,
                                    void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    if (!gt_is_given(&self.entry, result, "result"))
        return end(&self, error);
    if (contents == GRIDTUNE_HTML_FIGURES)
        gt_report_html_figures(&self.document, result, &self.entry.error);
    else
        gt_report_html(&self.document, result, NULL, &self.entry.error);
    return end(&self, error);
}

gridtune_status gridtune_write_summary(const gridtune_model *model, const gridtune_options *options,
                                       gridtune_write_fn write, void *user,
                                       gridtune_error **error) {
    report self = begin(options, write, user);
    if (!gt_is_given(&self.entry, model, "model"))
        return end(&self, error);
    if (self.options->style.json)
        write_json(&self, gt_summary_to_json(model));
    else
        gt_report_summary(&self.document, model);
    gt_notes_merge(&self.notes, &model->notes);
    return end(&self, error);
}

gridtune_status gridtune_write_columns(const char *formula, const gridtune_data *data,
                                       const gridtune_options *options, gridtune_write_fn write,
                                       void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    if (gt_is_given(&self.entry, data, "data"))
        gt_report_columns(&self.document, formula, data, self.options, &self.notes,
                          &self.entry.error);
    return end(&self, error);
}

gridtune_status gridtune_columns(const char *formula, const gridtune_data *data,
                                 const gridtune_options *options, gridtune_record **record,
                                 gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    *record = NULL;
    if (!gt_is_given(&entry, data, "data"))
        return gt_leave(entry, error);
    g_auto(gt_notes) notes = {0};
    g_autoptr(gt_frame) frame = NULL;
    json_t *json = gt_columns_to_json(formula, data, entry.options, &frame, &notes, &entry.error);
    if (json)
        *record = gt_record_of(json);
    return gt_leave(entry, error);
}

typedef json_t *table_record(const gt_model *model, const gt_table *data, const gt_options *options,
                             gt_notes *notes, GError **error);

static gridtune_status record_on_table(table_record *make, const gridtune_model *model,
                                       const gridtune_data *data, const gridtune_options *options,
                                       gridtune_record **record, gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    *record = NULL;
    g_auto(gt_notes) notes = {0};
    if (gt_is_given(&entry, model, "model") && gt_is_given(&entry, data, "data"))
        *record = gt_record_of(make(model, data, entry.options, &notes, &entry.error));
    return gt_leave(entry, error);
}

gridtune_status gridtune_score(const gridtune_model *model, const gridtune_data *data,
                               const gridtune_options *options, gridtune_record **record,
                               gridtune_error **error) {
    return record_on_table(gt_score_record, model, data, options, record, error);
}

gridtune_status gridtune_effects(const gridtune_model *model, const gridtune_data *data,
                                 const gridtune_options *options, gridtune_record **record,
                                 gridtune_error **error) {
    return record_on_table(gt_effects_record, model, data, options, record, error);
}

gridtune_status gridtune_write_score(const gridtune_model *model, const gridtune_data *data,
                                     const gridtune_options *options, gridtune_write_fn write,
                                     void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    if (gt_is_given(&self.entry, model, "model") && gt_is_given(&self.entry, data, "data"))
        gt_report_score(&self.document, model, data, self.options, &self.notes, &self.entry.error);
    return end(&self, error);
}

gridtune_status gridtune_write_effects(const gridtune_model *model, const gridtune_data *data,
                                       const gridtune_options *options, gridtune_write_fn write,
                                       void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    if (gt_is_given(&self.entry, model, "model") && gt_is_given(&self.entry, data, "data"))
        gt_report_effects(&self.document, model, data, self.options, &self.notes,
                          &self.entry.error);
    return end(&self, error);
}

typedef bool rows_report(gt_document *document, const gt_model *model, const char *path,
                         const gt_options *options, gt_notes *notes, GError **error);

static gridtune_status write_rows(report self, rows_report *stream, const gridtune_model *model,
                                  const char *path, gridtune_error **error) {
    if (!gt_is_given(&self.entry, model, "model") || !gt_is_given(&self.entry, path, "path"))
        return end(&self, error);
    if (stream(&self.document, model, path, self.options, &self.notes, &self.entry.error))
        warn_of_remarks(&self);
    return end(&self, error);
}

gridtune_status gridtune_write_predictions(const gridtune_model *model, const char *path,
                                           const gridtune_options *options, gridtune_write_fn write,
                                           void *user, gridtune_error **error) {
    return write_rows(begin(options, write, user), gt_report_predictions, model, path, error);
}

gridtune_status gridtune_write_explanations(const gridtune_model *model, const char *path,
                                            const gridtune_options *options,
                                            gridtune_write_fn write, void *user,
                                            gridtune_error **error) {
    return write_rows(begin(options, write, user), gt_report_explanations, model, path, error);
}

/* The bytes go out untouched, except to a terminal: they can hold the data's names. */
static void write_exported(gt_document *document, const gt_writer *exported) {
    const char *bytes = (const char *)exported->bytes;
    if (exported->size > 0 && document->width) {
        g_autofree char *text = g_utf8_make_valid(bytes, (gssize)exported->size);
        gt_document_verbatim(document, text);
    } else if (exported->size > 0) {
        document->failed = !document->write(bytes, exported->size, document->user);
    }
}

gridtune_status gridtune_write_export(const gridtune_model *model, const gridtune_options *options,
                                      gridtune_write_fn write, void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    if (!gt_is_given(&self.entry, model, "model"))
        return end(&self, error);
    const char *prepared = self.options->style.prepared;
    g_auto(gt_writer) exported = {0};
    if (prepared)
        gt_report_prepared(&self.document, model, prepared, &self.options->read, &self.notes,
                           &self.entry.error);
    else if (gt_model_export(model, &exported, &self.entry.error))
        write_exported(&self.document, &exported);
    if (!prepared && !self.entry.error && gt_design_predicts_by_cost(model->design))
        gt_warn(&self.notes, "costs",
                "The back end's format has no place for the costs, so choose the class of least "
                "expected cost from its probabilities.");
    if (!prepared && !self.entry.error && !isnan(model->threshold))
        gt_warn(&self.notes, "threshold",
                "The back end's format has no place for the threshold, so apply %g to its "
                "probabilities yourself.",
                model->threshold);
    warn_of_remarks(&self);
    return end(&self, error);
}

gridtune_status gridtune_write_grid(const char *model, const char *values,
                                    const gridtune_options *options, gridtune_write_fn write,
                                    void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    if (!gt_is_given(&self.entry, model, "model"))
        return end(&self, error);
    bool written =
        gt_report_grid(&self.document, model, values, self.options, &self.notes, &self.entry.error);
    if (written && !self.options->style.json)
        warn_of_remarks(&self);
    return end(&self, error);
}

gridtune_status gridtune_write_models(const char *model, const gridtune_options *options,
                                      gridtune_write_fn write, void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    g_autoptr(gt_plugin_info) info =
        model ? gt_describe(model, self.options, &self.entry.error) : NULL;
    if (!model)
        gt_report_models(&self.document, self.options, &self.notes);
    else if (info && self.options->style.json)
        write_json(&self, gt_plugin_info_to_json(info));
    else if (info)
        gt_report_info(&self.document, info);
    return end(&self, error);
}

static GPtrArray *describe_all(const char *models, const gt_options *options, GError **error) {
    g_auto(GStrv) names = g_strsplit(models ? models : "", ",", -1);
    g_autoptr(GPtrArray) infos =
        g_ptr_array_new_with_free_func((GDestroyNotify)gt_plugin_info_free);
    for (char **name = names; *name; name++) {
        gt_plugin_info *info = gt_describe(g_strstrip(*name), options, error);
        if (!info)
            return NULL;
        g_ptr_array_add(infos, info);
    }
    return g_steal_pointer(&infos);
}

gridtune_status gridtune_write_citations(const char *models, const gridtune_options *options,
                                         gridtune_write_fn write, void *user,
                                         gridtune_error **error) {
    report self = begin(options, write, user);
    const gt_style *style = &self.options->style;
    g_autoptr(GPtrArray) infos = NULL;
    if (style->json && style->bibtex)
        gt_set_error(&self.entry.error, GRIDTUNE_BAD_USAGE, "give --json or --bibtex, not both");
    else
        infos = describe_all(models, self.options, &self.entry.error);
    if (infos) {
        const gt_plugin_info *const *all = (const gt_plugin_info *const *)infos->pdata;
        if (style->json)
            gt_report_citations_json(&self.document, all, infos->len);
        else if (style->bibtex)
            gt_report_bibtex(&self.document, all, infos->len);
        else
            gt_report_citations(&self.document, all, infos->len);
    }
    return end(&self, error);
}

gridtune_status gridtune_check(const char *model, const gridtune_options *options,
                               gridtune_write_fn write, void *user, gridtune_error **error) {
    report self = begin(options, write, user);
    if (gt_is_given(&self.entry, model, "model"))
        gt_report_checks(&self.document, model, self.options, &self.entry.error);
    return end(&self, error);
}

gridtune_status gridtune_describe(const char *model, const gridtune_options *options,
                                  gridtune_record **record, gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    *record = NULL;
    if (!gt_is_given(&entry, model, "model"))
        return gt_leave(entry, error);
    g_autoptr(gt_plugin_info) info = gt_describe(model, entry.options, &entry.error);
    if (info)
        *record = gt_record_of(gt_plugin_info_to_json(info));
    return gt_leave(entry, error);
}

bool gridtune_has_parameter(const char *models, const char *name, const gridtune_options *options) {
    gt_entry entry = gt_enter_with(options);
    g_autoptr(GPtrArray) infos = describe_all(models, entry.options, &entry.error);
    bool found = false;
    for (size_t i = 0; infos && i < infos->len; i++)
        found |= gt_schema_find(((const gt_plugin_info *)infos->pdata[i])->schema, name) != GT_NONE;
    gt_leave(entry, NULL);
    return found;
}

bool gridtune_write_message(const char *message, gridtune_write_fn write, void *user) {
    g_autofree char *shown = gt_visible(message, true);
    return write(shown, strlen(shown), user);
}
