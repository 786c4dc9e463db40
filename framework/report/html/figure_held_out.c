#include "base/memory.h"
#include "report/html/figures.h"
#include "report/html/plot.h"
#include "report/text/score.h"
#include "search/scores/pooling.h"

enum {
    CALIBRATION_BINS = 10,
    MAX_DOTS = 1500
};

static const double roc_resolution = 0.002;

static void draw_guide(const gt_plot *plot, double x0, double y0, double x1, double y1) {
    gt_plot_line(plot, "guide", (gt_point[]){{.x = x0, .y = y0}, {.x = x1, .y = y1}}, 2, NULL);
}

static gt_plot begin_unit_square(gt_document *document, const gt_design *design, const char *name,
                                 const char *x, const char *y) {
    g_autofree char *caption =
        design->n_classes == 2
            ? g_strdup_printf("%s for the class %s", name, design->classes[design->positive])
            : g_strdup_printf("%s for each class against the rest", name);
    gt_plot plot = gt_plot_begin(document, caption, (gt_axis_limits){.title = x, .high = 1},
                                 (gt_axis_limits){.title = y, .high = 1});
    draw_guide(&plot, 0, 0, 1, 1);
    return plot;
}

static void draw_curve(const gt_plot *plot, const gt_design *design, size_t label,
                       const gt_curve *curve, bool with_dots) {
    bool binary = design->n_classes == 2;
    g_autofree char *series = g_strdup_printf("line series c%zu", label);
    gt_plot_line(plot, binary ? "line" : series, curve->points, curve->n_points,
                 design->classes[label]);
    for (size_t i = 0; binary && with_dots && i < curve->n_points; i++) {
        g_autofree char *tip = g_strdup_printf("%g rows", curve->points[i].weight);
        gt_plot_dot(plot, "dot", curve->points[i], 3.5, tip);
    }
}

static bool draw_curves(gt_document *document, const gt_frame *frame, const gt_joined *joined,
                        bool calibration, GError **error) {
    const gt_design *design = frame->design;
    gt_plot plot = calibration ? begin_unit_square(document, design, "Calibration",
                                                   "predicted probability", "observed share")
                               : begin_unit_square(document, design, "ROC curve",
                                                   "false positive rate", "true positive rate");
    for (size_t label = 0; label < design->n_classes; label++) {
        if (design->n_classes == 2 && label != design->positive)
            continue;
        g_autofree gt_curve *curve =
            calibration
                ? gt_calibration_curve(
                      frame, joined->rows, joined->predictions, label,
                      design->n_classes == 2 ? CALIBRATION_BINS : CALIBRATION_BINS / 2, error)
                : gt_roc_curve(frame, joined->rows, joined->predictions, label, roc_resolution,
                               error);
        if (!curve)
            return false;
        draw_curve(&plot, design, label, curve, calibration);
    }
    gt_plot_end(&plot);
    return true;
}

/* Scores are adjusted as they are for a pooled AUC, so that the curve's area is that AUC. */
static bool draw_roc(gt_document *document, const gt_out_of_fold *oof, const gt_joined *joined,
                     GError **error) {
    if (!oof->training_shares || joined->rows.n_rows != oof->splits->n_held_out)
        return draw_curves(document, oof->frame, joined, false, error);
    gt_joined tied = *joined;
    g_autofree double *numbers = GT_NEW(double, gt_predictions_count(joined->predictions), error);
    if (!numbers)
        return false;
    tied.predictions.numbers = numbers;
    gt_predictions_copy(tied.predictions, 0, joined->predictions);
    if (!gt_tie_pooled_scores(oof, tied.predictions, oof->splits->count, error))
        return false;
    return draw_curves(document, oof->frame, &tied, false, error);
}

static bool draw_classes(gt_document *document, const gt_out_of_fold *oof, const gt_joined *joined,
                         GError **error) {
    const gt_frame *frame = oof->frame;
    g_autofree double *counts = gt_confusion(frame, joined->rows, joined->predictions, error);
    if (!counts)
        return false;
    size_t n_classes = frame->design->n_classes;
    const char *kind = n_classes > GT_N_COLORS ? "wide dense" : n_classes > 2 ? "wide" : "small";
    gt_figure_begin(document, kind, "Confusion matrix");
    gt_report_confusion(document, frame->design, counts);
    gt_document_raw(document, "</figure>\n");
    unsigned outputs = n_classes <= GT_N_COLORS ? joined->predictions.outputs : 0;
    if (!outputs)
        return true;
    if (!draw_roc(document, oof, joined, error))
        return false;
    if ((outputs & GT_OUTPUT_PROBABILITIES) && !draw_curves(document, frame, joined, true, error))
        return false;
    if (frame->design->n_classes > 2)
        gt_class_legend(document, frame->design);
    return true;
}

/* The truth, or the residual, against the prediction. */
static void draw_scatter(gt_document *document, const gt_frame *frame, const gt_joined *joined,
                         bool residuals) {
    size_t n_dots = MIN(joined->rows.n_rows, MAX_DOTS);
    g_autofree gt_point *dots = g_new(gt_point, n_dots);
    gt_axis_limits x = GT_EMPTY_LIMITS("predicted");
    gt_axis_limits y =
        GT_EMPTY_LIMITS(residuals ? "observed less predicted" : frame->design->response);
    for (size_t i = 0; i < n_dots; i++) {
        size_t index = i * joined->rows.n_rows / n_dots;
        double predicted = joined->predictions.numbers[index];
        double truth = frame->y[gt_subset_row(joined->rows, index)];
        dots[i] = (gt_point){.x = predicted, .y = residuals ? truth - predicted : truth};
        gt_axis_limits_include(&x, predicted);
        gt_axis_limits_include(&y, dots[i].y);
        gt_axis_limits_include(&y, residuals ? 0 : predicted);
    }
    const char *name = residuals ? "Residuals" : "Observed against predicted";
    g_autofree char *caption =
        n_dots < joined->rows.n_rows
            ? g_strdup_printf("%s, for %zu of %zu rows", name, n_dots, joined->rows.n_rows)
            : g_strdup(name);
    gt_plot plot = gt_plot_begin(document, caption, x, y);
    for (size_t i = 0; i < n_dots; i++)
        gt_plot_dot(&plot, "cloud", dots[i], 2, NULL);
    draw_guide(&plot, x.low, residuals ? 0 : x.low, x.high, residuals ? 0 : x.high);
    gt_plot_end(&plot);
}

bool gt_figure_held_out(gt_document *document, const gt_result *result, const gt_joined *joined,
                        GError **error) {
    if (!joined)
        return true;
    bool drawn = true;
    gt_document_heading(document, "On rows that the model had not seen");
    gt_document_raw(document, "<div class=\"figures\">\n");
    if (result->frame->design->n_classes) {
        drawn =
            draw_classes(document, gt_prediction_store_rows(result->predictions), joined, error);
    } else {
        draw_scatter(document, result->frame, joined, false);
        draw_scatter(document, result->frame, joined, true);
    }
    gt_document_raw(document, "</div>\n");
    return drawn;
}
