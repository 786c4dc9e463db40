/* The public calls that explain a model's predictions. */
#include "api/entry.h"
#include "api/record.h"
#include "report/content/reasons.h"
#include "report/document/json_csv.h"

struct gridtune_explanation {
    gt_explanations rows;
    json_t *facts;
    size_t n_reasons;   /* for each row */
    GPtrArray *reasons; /* row after row */
    gt_notes notes;
};

static void add_reasons(gridtune_explanation *self, const gt_predictors *predictors,
                        const gt_table *table, const gt_frame *frame) {
    gt_explained_row explained = {.predictors = predictors, .table = table, .frame = frame};
    for (; explained.row < frame->n_rows; explained.row++) {
        explained.values = self->rows.values + explained.row * predictors->count;
        gt_add_reasons(&explained, self->n_reasons, self->reasons);
    }
}

static bool explain(gridtune_explanation *self, const gt_model *model, const gt_table *table,
                    const gt_options *options, GError **error) {
    g_autoptr(gt_explainer) explainer = gt_explainer_new(model, options, &self->notes, error);
    if (!explainer)
        return false;
    g_autoptr(gt_frame) frame = gt_frame_apply(model->design, table, false, &self->notes, error);
    if (!frame)
        return false;
    if (!gt_explain(explainer, frame, 0, frame->n_rows, &self->rows, error))
        return false;
    const gt_explainer_facts *facts = gt_explainer_about(explainer);
    self->n_reasons = MIN(options->top, facts->predictors->count);
    add_reasons(self, facts->predictors, table, frame);
    self->facts = gt_explainer_to_json(facts);
    json_object_set_new(self->facts, "rows", gt_json_count(frame->n_rows));
    return true;
}

gridtune_status gridtune_explain(const gridtune_model *model, const gridtune_data *data,
                                 const gridtune_options *options,
                                 gridtune_explanation **explanation, gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    *explanation = NULL;
    if (!gt_is_given(&entry, model, "model") || !gt_is_given(&entry, data, "data"))
        return gt_leave(entry, error);
    *explanation = g_new0(gridtune_explanation, 1);
    (*explanation)->reasons = g_ptr_array_new_with_free_func(g_free);
    if (!explain(*explanation, model, data, entry.options, &entry.error))
        g_clear_pointer(explanation, gridtune_explanation_free);
    return gt_leave(entry, error);
}

gridtune_record *gridtune_explanation_record(const gridtune_explanation *explanation) {
    return gt_record_of(json_deep_copy(explanation->facts));
}

const double *gridtune_explanation_values(const gridtune_explanation *explanation) {
    return explanation->rows.values;
}

const double *gridtune_explanation_bases(const gridtune_explanation *explanation) {
    return explanation->rows.bases;
}

const double *gridtune_explanation_totals(const gridtune_explanation *explanation) {
    return explanation->rows.totals;
}

const size_t *gridtune_explanation_classes(const gridtune_explanation *explanation) {
    return explanation->rows.labels;
}

const char *gridtune_explanation_reason(const gridtune_explanation *explanation, size_t row,
                                        size_t rank) {
    if (row >= explanation->rows.n_rows || rank >= explanation->n_reasons)
        return NULL;
    return explanation->reasons->pdata[row * explanation->n_reasons + rank];
}

const gridtune_warning *gridtune_explanation_warning(const gridtune_explanation *explanation,
                                                     size_t index) {
    return gt_note_at(explanation->notes.warnings, index);
}

void gridtune_explanation_free(gridtune_explanation *explanation) {
    if (!explanation)
        return;
    gt_explanations_clear(&explanation->rows);
    json_decref(explanation->facts);
    g_ptr_array_unref(explanation->reasons);
    gt_notes_clear(&explanation->notes);
    g_free(explanation);
}
