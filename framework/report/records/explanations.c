#include "report/records/explanations.h"

#include "base/borrowed.h"
#include "data/table/table_internal.h"
#include "report/content/labels.h"
#include "report/content/reasons.h"
#include "report/records/kept_columns.h"
#include "report/records/predictions.h"

#define CLASS_TITLE "explained_class"

enum {
    ROUNDED_DIGITS = 4
};

typedef struct explanation_writer {
    gt_document *document;
    gt_design *design;
    const gt_explainer *explainer;
    const gt_explainer_facts *facts;
    const gt_options *options;
    gt_notes *notes;
    GPtrArray *own_titles; /* those that are neither kept nor a predictor's, in order */
    size_t n_reasons;
    GArray *kept; /* NULL until the first rows come */
    size_t n_rows;
} explanation_writer;

static bool names_classes(const explanation_writer *self) {
    return self->design->n_classes > 2;
}

/* ---- The header ---- */

static void list_own_titles(explanation_writer *self) {
    if (names_classes(self))
        g_ptr_array_add(self->own_titles, g_strdup(CLASS_TITLE));
    g_ptr_array_add(self->own_titles, g_strdup("base"));
    for (size_t rank = 1; rank <= self->n_reasons; rank++)
        g_ptr_array_add(self->own_titles, g_strdup_printf("reason_%zu", rank));
    g_ptr_array_add(self->own_titles, g_strdup("total"));
}

static bool is_own_title(const void *titles, const char *name) {
    return g_ptr_array_find_with_equal_func(gt_borrowed(titles), name, g_str_equal, NULL);
}

static bool is_taken(const explanation_writer *self, const gt_table *rows, const char *name) {
    for (size_t i = 0; i < self->kept->len; i++)
        if (g_str_equal(gt_table_name(rows, g_array_index(self->kept, size_t, i)), name))
            return true;
    return is_own_title(self->own_titles, name);
}

/* A predictor whose name is taken gets a prefix, until it is no column's name. */
static void write_predictor_title(const explanation_writer *self, const gt_table *rows,
                                  size_t predictor) {
    g_autofree char *name = gt_predictor_name(self->facts->predictors, predictor);
    g_autoptr(GString) title = g_string_new(name);
    bool clashes = is_taken(self, rows, name);
    while (clashes) {
        g_string_prepend(title, "shapley_");
        clashes = gt_table_lookup(rows, title->str, &(size_t){0});
    }
    gt_csv_text(self->document, title->str);
}

static void write_header(const explanation_writer *self, const gt_table *rows) {
    if (self->options->style.json) {
        g_autoptr(json_t) head = gt_explainer_to_json(self->facts);
        gt_document_json_open(self->document, head, "explanations");
        return;
    }
    gt_csv_kept_titles(self->document, self->kept, rows);
    for (size_t i = 0; i + 1 < self->own_titles->len; i++)
        gt_csv_text(self->document, self->own_titles->pdata[i]);
    for (size_t p = 0; !self->options->top && p < self->facts->predictors->count; p++)
        write_predictor_title(self, rows, p);
    gt_csv_text(self->document, "total");
    gt_csv_end_row(self->document);
}

/* ---- The rows ---- */

/* What is written of one row. */
typedef struct row_output {
    gt_explained_row explained;
    size_t label;
    double base;
    double total;
    GPtrArray *reasons;
} row_output;

/* Beside reasons in words, which are for people, a number is rounded too. */
static void write_end(const explanation_writer *self, double number) {
    if (self->options->top)
        gt_number_parse(gt_score_text(number, number, ROUNDED_DIGITS).text, &number);
    gt_csv_number(self->document, number);
}

static void write_csv_row(const explanation_writer *self, const row_output *row) {
    gt_document *document = self->document;
    gt_csv_kept_fields(document, self->kept, row->explained.table, row->explained.row);
    if (names_classes(self))
        gt_csv_response(document, self->design, (double)row->label);
    write_end(self, row->base);
    for (size_t rank = 0; rank < self->n_reasons; rank++)
        gt_csv_text(document, row->reasons->pdata[rank]);
    for (size_t p = 0; !self->options->top && p < self->facts->predictors->count; p++)
        gt_csv_number(document, row->explained.values[p]);
    write_end(self, row->total);
    gt_csv_end_row(document);
}

static void write_json_row(const explanation_writer *self, const row_output *row) {
    json_t *reasons = self->options->top ? json_array() : NULL;
    for (size_t rank = 0; rank < self->n_reasons && row->reasons->pdata[rank]; rank++)
        json_array_append_new(reasons, gt_json_text(row->reasons->pdata[rank]));
    json_t *label = names_classes(self) ? gt_json_text(self->design->classes[row->label]) : NULL;
    json_t *values = gt_json_numbers(row->explained.values, self->facts->predictors->count);
    json_t *kept = gt_kept_to_json(self->kept, row->explained.table, row->explained.row);
    gt_document_json_item(self->document, self->n_rows,
                          json_pack("{s:o*, s:o, s:o, s:o, s:o*, s:o*}", "class", label, "base",
                                    gt_json_number(row->base), "values", values, "total",
                                    gt_json_number(row->total), "reasons", reasons, "kept", kept));
}

static void write_batch(explanation_writer *self, const gt_table *rows, const gt_frame *frame,
                        size_t first, const gt_explanations *batch) {
    const gt_predictors *predictors = self->facts->predictors;
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < batch->n_rows; i++, self->n_rows++) {
        row_output row = {.explained = {.predictors = predictors,
                                        .table = rows,
                                        .frame = frame,
                                        .row = first + i,
                                        .values = batch->values + i * predictors->count},
                          .label = batch->labels[i],
                          .base = batch->bases[i],
                          .total = batch->totals[i],
                          .reasons = reasons};
        g_ptr_array_set_size(reasons, 0);
        gt_add_reasons(&row.explained, self->n_reasons, reasons);
        (self->options->style.json ? write_json_row : write_csv_row)(self, &row);
    }
}

static bool explain_rows(const gt_table *rows, void *user, GError **error) {
    explanation_writer *self = user;
    bool is_first = !self->kept;
    if (is_first)
        self->kept = gt_kept_columns_find(rows, self->options->keep,
                                          self->options->style.json ? NULL : is_own_title,
                                          self->own_titles, error);
    if (!self->kept)
        return false;
    g_autoptr(gt_frame) frame = gt_frame_apply(self->design, rows, false, self->notes, error);
    if (!frame)
        return false;
    if (is_first)
        write_header(self, rows);
    size_t batch_rows = gt_explainer_batch_rows(self->explainer);
    for (size_t first = 0; first < frame->n_rows; first += batch_rows) {
        g_auto(gt_explanations) batch = {0};
        if (!gt_explain(self->explainer, frame, first, MIN(batch_rows, frame->n_rows - first),
                        &batch, error))
            return false;
        write_batch(self, rows, frame, first, &batch);
        if (!gt_document_flush(self->document, error))
            return false;
    }
    return true;
}

bool gt_report_explanations(gt_document *document, const gt_model *model, const char *path,
                            const gt_options *options, gt_notes *notes, GError **error) {
    g_autoptr(gt_explainer) explainer = gt_explainer_new(model, options, notes, error);
    if (!explainer)
        return false;
    const gt_explainer_facts *facts = gt_explainer_about(explainer);
    g_autoptr(GPtrArray) own_titles = g_ptr_array_new_with_free_func(g_free);
    explanation_writer self = {.document = document,
                               .design = model->design,
                               .explainer = explainer,
                               .facts = facts,
                               .options = options,
                               .notes = notes,
                               .own_titles = own_titles,
                               .n_reasons = MIN(options->top, facts->predictors->count)};
    list_own_titles(&self);
    bool done = gt_table_stream(path, &options->read, explain_rows, &self, error);
    if (done && options->style.json && self.kept)
        gt_document_json_close(document);
    if (!options->style.json)
        gt_remark_on_totals(facts, notes);
    g_clear_pointer(&self.kept, g_array_unref);
    return done;
}
