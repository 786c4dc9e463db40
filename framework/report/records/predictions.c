#include "report/records/predictions.h"

#include "base/number.h"
#include "data/load/load.h"
#include "options/cancel.h"
#include "report/records/kept_columns.h"

#include <string.h>

typedef struct prediction_writer {
    gt_document *document;
    const gt_model *model;
    const gt_options *options;
    gt_notes *notes;
    GArray *kept; /* the columns that "keep" names; NULL until the first rows come */
    size_t n_rows;
    double margin; /* of an interval */
} prediction_writer;

void gt_csv_response(gt_document *document, const gt_design *design, double response) {
    /* Unquoted, a class with an empty name could make a blank line, which readers skip. */
    if (design->n_classes && !*design->classes[(size_t)response])
        g_string_append(document->text, "\"\",");
    else if (design->n_classes)
        gt_csv_text(document, design->classes[(size_t)response]);
    else
        gt_csv_number(document, gt_design_original_scale(design, response));
}

void gt_csv_probability_titles(gt_document *document, const gt_design *design) {
    for (size_t i = 0; i < design->n_classes; i++) {
        g_autofree char *title = g_strconcat("prob_", design->classes[i], NULL);
        gt_csv_text(document, title);
    }
}

static bool is_output_title(const void *writer, const char *name) {
    const prediction_writer *self = writer;
    const gt_design *design = self->model->design;
    bool probability = self->options->probabilities && g_str_has_prefix(name, "prob_");
    for (size_t i = 0; probability && i < design->n_classes; i++)
        if (strcmp(name + strlen("prob_"), design->classes[i]) == 0)
            return true;
    if (self->options->interval > 0 && (g_str_equal(name, "lower") || g_str_equal(name, "upper")))
        return true;
    return strcmp(name, "prediction") == 0;
}

static void write_header(const prediction_writer *self, const gt_table *rows) {
    if (self->options->style.json) {
        gt_document_json_open(self->document, NULL, "predictions");
        return;
    }
    gt_csv_kept_titles(self->document, self->kept, rows);
    gt_csv_text(self->document, "prediction");
    if (self->options->interval > 0) {
        gt_csv_text(self->document, "lower");
        gt_csv_text(self->document, "upper");
    }
    if (self->options->probabilities)
        gt_csv_probability_titles(self->document, self->model->design);
    gt_csv_end_row(self->document);
}

static void write_csv_row(const prediction_writer *self, const gt_table *rows, size_t row,
                          const gridtune_output *output) {
    const gt_design *design = self->model->design;
    gt_csv_kept_fields(self->document, self->kept, rows, row);
    gt_csv_response(self->document, design, output->values[row]);
    if (self->options->interval > 0) {
        gt_csv_response(self->document, design, output->values[row] - self->margin);
        gt_csv_response(self->document, design, output->values[row] + self->margin);
    }
    for (size_t i = 0; output->probabilities && i < design->n_classes; i++)
        gt_csv_number(self->document, output->probabilities[row * design->n_classes + i]);
    gt_csv_end_row(self->document);
}

/* NULL if no interval was asked for. */
static json_t *bound_to_json(const prediction_writer *self, double bound) {
    if (self->options->interval == 0)
        return NULL;
    return gt_json_number(gt_design_original_scale(self->model->design, bound));
}

static void write_json_row(const prediction_writer *self, const gt_table *rows, size_t row,
                           const gridtune_output *output) {
    const gt_design *design = self->model->design;
    double value = output->values[row];
    json_t *probabilities = output->probabilities ? json_object() : NULL;
    json_t *kept = gt_kept_to_json(self->kept, rows, row);
    for (size_t i = 0; probabilities && i < design->n_classes; i++)
        json_object_set_new(probabilities, design->classes[i],
                            gt_json_number(output->probabilities[row * design->n_classes + i]));
    json_t *prediction = design->n_classes
                             ? gt_json_text(design->classes[(size_t)value])
                             : gt_json_number(gt_design_original_scale(design, value));
    gt_document_json_item(self->document, self->n_rows + row,
                          json_pack("{s:o, s:o*, s:o*, s:o*, s:o*}", "prediction", prediction,
                                    "lower", bound_to_json(self, value - self->margin), "upper",
                                    bound_to_json(self, value + self->margin), "probabilities",
                                    probabilities, "kept", kept));
}

static bool predict_rows(const gt_table *rows, void *user, GError **error) {
    prediction_writer *self = user;
    const gt_options *options = self->options;
    bool first = !self->kept;
    if (first)
        self->kept = gt_kept_columns_find(
            rows, options->keep, options->style.json ? NULL : is_output_title, self, error);
    if (!self->kept)
        return false;
    g_autoptr(gt_frame) frame =
        gt_frame_apply(self->model->design, rows, false, self->notes, error);
    if (!frame)
        return false;
    gt_predictions predictions = {0};
    if (!gt_model_predict(self->model, frame, options->probabilities ? GT_OUTPUT_PROBABILITIES : 0,
                          options->threshold, options->workers, gt_canceller_of(options->cancel),
                          &predictions, error))
        return false;
    if (first)
        write_header(self, rows);
    gridtune_output output = gt_predictions_parts(predictions);
    for (size_t row = 0; row < predictions.n_rows; row++)
        (self->options->style.json ? write_json_row : write_csv_row)(self, rows, row, &output);
    self->n_rows += predictions.n_rows;
    g_free(predictions.numbers);
    return gt_document_flush(self->document, error);
}

bool gt_report_predictions(gt_document *document, const gt_model *model, const char *path,
                           const gt_options *options, gt_notes *notes, GError **error) {
    prediction_writer self = {
        .document = document, .model = model, .options = options, .notes = notes};
    if (options->interval > 0 && !gt_residuals_margin(model->residuals, model->design,
                                                      options->interval, &self.margin, error))
        return false;
    bool done = gt_table_stream(path, &options->read, predict_rows, &self, error);
    if (done && options->style.json && self.kept)
        gt_document_json_close(document);
    g_clear_pointer(&self.kept, g_array_unref);
    return done;
}

/* Labels let the back end's own program report its accuracy, but every row must keep its line. */
static gt_frame *apply_with_labels(const gt_model *model, const gt_table *table, gt_notes *notes,
                                   GError **error) {
    g_auto(gt_notes) ignored = {0};
    g_autoptr(gt_frame) unlabelled = gt_frame_apply(model->design, table, false, notes, error);
    if (!unlabelled)
        return NULL;
    g_autoptr(gt_frame) labelled = gt_frame_apply(model->design, table, true, &ignored, NULL);
    if (labelled && labelled->n_rows == unlabelled->n_rows)
        return g_steal_pointer(&labelled);
    gt_warn(notes, "unlabelled", "%s does not give every row's response, so all labels are 0",
            gt_table_source(table));
    return g_steal_pointer(&unlabelled);
}

/* The form of the LIBSVM text that a back end reads. */
typedef struct row_format {
    size_t n_columns;
    bool from_zero;
} row_format;

/* A reader that counts from 0, as LightGBM does, takes the number of columns from the last entry,
 * so that is written even if it is 0. It cannot read a lone column that has an index. */
static void write_entry(gt_document *document, row_format format, size_t column, double entry) {
    gt_number_text number = gt_number_format(entry);
    if (format.from_zero && format.n_columns == 1)
        gt_document_raw(document, "\t%s", number.text);
    else
        gt_document_raw(document, " %zu:%s", format.from_zero ? column : column + 1, number.text);
}

static void write_prepared_row(gt_document *document, const gridtune_rows *rows, row_format format,
                               size_t row) {
    g_string_append(document->text, gt_number_format(rows->y ? rows->y[row] : 0).text);
    size_t first = rows->x ? row * format.n_columns : rows->starts[row];
    size_t end = rows->x ? first + format.n_columns : rows->starts[row + 1];
    size_t n_covered = 0;
    for (size_t i = first; i < end; i++) {
        double entry = rows->x ? rows->x[i] : rows->entries[i];
        if (entry == 0)
            continue;
        size_t column = rows->x ? i - first : rows->columns[i];
        write_entry(document, format, column, entry);
        n_covered = column + 1;
    }
    if (format.from_zero && n_covered < format.n_columns)
        write_entry(document, format, format.n_columns - 1, 0);
    g_string_append_c(document->text, '\n');
    gt_document_drain(document);
}

bool gt_report_prepared(gt_document *document, const gt_model *model, const char *path,
                        const gt_read_settings *read, gt_notes *notes, GError **error) {
    const gt_host *host = model->remote ? NULL : gt_model_open(model, error);
    if (!model->remote && !host)
        return false;
    g_autoptr(gt_table) table = gt_table_read(path, read, error);
    if (!table)
        return false;
    g_autoptr(gt_frame) frame = apply_with_labels(model, table, notes, error);
    if (!frame)
        return false;
    g_autoptr(gridtune_rows) rows =
        gt_recipe_apply(model->recipe, frame, (gt_subset){.n_rows = frame->n_rows}, error);
    if (!rows)
        return false;
    row_format format = {.n_columns = gt_recipe_layout(model->recipe)->n_columns,
                         .from_zero =
                             host && host->plugin->table.flags & GRIDTUNE_EXPORT_FROM_ZERO};
    for (size_t row = 0; row < rows->n_rows && !document->failed; row++)
        write_prepared_row(document, rows, format, row);
    return true;
}
