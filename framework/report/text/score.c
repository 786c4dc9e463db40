#include "report/text/score.h"

#include "report/content/labels.h"
#include "report/document/escape.h"
#include "report/document/text_table.h"
#include "report/text/facts.h"

#include <math.h>

enum {
    MAX_CLASSES_SHOWN = 40,
    LONGEST_TITLE = 16
};

void gt_report_confusion(gt_document *document, const gt_design *design, const double *counts) {
    size_t n = design->n_classes;
    if (n > MAX_CLASSES_SHOWN) {
        gt_document_paragraph(document, "The confusion matrix of %zu classes is too large to show.",
                              n);
        return;
    }
    g_auto(gt_text_table) table = {.diagonal = true};
    gt_text_table_column(&table, GT_LEFT, "true \\ predicted");
    for (size_t column = 0; column < n; column++) {
        g_autofree char *title =
            gt_shorten(design->classes[column], document->width ? LONGEST_TITLE : SIZE_MAX);
        gt_text_table_column(&table, GT_RIGHT, title);
    }
    for (size_t row = 0; row < n; row++) {
        gt_text_table_cell(&table, "%s", design->classes[row]);
        for (size_t column = 0; column < n; column++) {
            double count = counts[row * n + column];
            gt_text_table_cell(&table, "%.*g", count == floor(count) ? DBL_DIG : 6, count);
        }
    }
    gt_document_table(document, &table);
}

void gt_report_score_text(gt_document *document, const gt_evaluation *evaluation,
                          const gt_notes *notes) {
    const gt_design *design = evaluation->model->design;
    gt_document_fact(document, "Model", "%s (version %s)", evaluation->model->name,
                     evaluation->model->version);
    gt_document_fact(document, "Data", "%s: %zu row%s%s", evaluation->source,
                     evaluation->frame->n_rows, gt_plural(evaluation->frame->n_rows),
                     evaluation->frame->weights ? ", weighted" : "");
    gt_report_design(document, design);
    if (!isnan(evaluation->threshold))
        gt_document_fact(document, "Threshold", "%s", gt_number_label(evaluation->threshold).text);
    gt_report_remarks(document, notes);
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_LEFT, "metric");
    gt_text_table_column(&table, GT_RIGHT, "score");
    for (size_t i = 0; i < evaluation->metrics->count; i++) {
        g_autofree char *label = gt_metric_label(evaluation->metrics->items[i]->name, design);
        gt_text_table_cell(&table, "%s", label);
        gt_text_table_cell(&table, "%s", GT_SCORE(evaluation->scores[i], evaluation->scores[i]));
    }
    gt_document_table(document, &table);
    if (evaluation->confusion) {
        gt_document_heading(document, "Confusion matrix");
        gt_report_confusion(document, design, evaluation->confusion);
    }
}
