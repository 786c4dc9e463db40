#include "report/content/labels.h"
#include "report/html/figures.h"
#include "report/html/plot.h"

enum {
    MAX_PERIODS = 120,
    MAX_CLASS_PERIODS = 24,
    ROWS_FOR_A_SHARE = 30, /* a share of fewer rows is mostly noise */
    MIN_PERIODS = 4
};

/* The held-out rows of one stretch of time, as weighted sums until they are all in. */
typedef struct period {
    double weight;
    double time;
    double observed;
    double predicted;
} period;

typedef struct timeline {
    const gt_frame *frame;
    gt_axis_limits x;
    gt_axis_limits y;
    size_t count;
    gt_point observed[MAX_PERIODS];
    gt_point predicted[MAX_PERIODS];
} timeline;

/* A response; whether the class is the positive one, in percent; or of many classes, whether it is
 * right, beside how sure the model was. */
static period row_values(const gt_frame *frame, size_t row, gt_predictions predictions,
                         size_t index) {
    const gt_design *design = frame->design;
    gridtune_output parts = gt_predictions_parts(predictions);
    double truth = frame->y[row];
    double value = parts.values[index];
    if (design->n_classes == 0)
        return (period){.observed = gt_design_original_scale(design, truth),
                        .predicted = gt_design_original_scale(design, value)};
    double label = design->n_classes == 2 ? (double)design->positive : value;
    double chance = parts.probabilities
                        ? parts.probabilities[index * design->n_classes + (size_t)label]
                        : value == label;
    return (period){.observed = truth == label ? 100 : 0, .predicted = 100 * chance};
}

static size_t count_periods(const gt_design *design, size_t n_rows) {
    if (design->n_classes == 0)
        return MAX_PERIODS;
    return CLAMP(n_rows / ROWS_FOR_A_SHARE, MIN_PERIODS, MAX_CLASS_PERIODS);
}

static void sum_up(timeline *self, const gt_joined *joined) {
    const gt_frame *frame = self->frame;
    for (size_t i = 0; i < joined->rows.n_rows; i++)
        gt_axis_limits_include(&self->x, frame->times[gt_subset_row(joined->rows, i)]);
    size_t n_periods = count_periods(frame->design, joined->rows.n_rows);
    double span = self->x.high - self->x.low;
    period periods[MAX_PERIODS] = {0};
    for (size_t i = 0; i < joined->rows.n_rows; i++) {
        size_t row = gt_subset_row(joined->rows, i);
        double place = span > 0 ? (frame->times[row] - self->x.low) / span * (double)n_periods : 0;
        period *own = &periods[(size_t)fmin(fmax(place, 0), (double)n_periods - 1)];
        period values = row_values(frame, row, joined->predictions, i);
        double weight = gt_frame_weight(frame, row);
        own->weight += weight;
        own->time += weight * (frame->times[row] - self->x.low);
        own->observed += weight * values.observed;
        own->predicted += weight * values.predicted;
    }
    for (const period *own = periods; own < periods + n_periods; own++) {
        if (own->weight == 0)
            continue;
        double time = self->x.low + own->time / own->weight;
        self->observed[self->count] = (gt_point){.x = time, .y = own->observed / own->weight};
        self->predicted[self->count] = (gt_point){.x = time, .y = own->predicted / own->weight};
        gt_axis_limits_include(&self->y, self->observed[self->count].y);
        gt_axis_limits_include(&self->y, self->predicted[self->count].y);
        self->count++;
    }
}

static double start_of(const gt_result *result, size_t split) {
    gt_subset rows = gt_splits_held_out(result->splits, split);
    double start = INFINITY;
    for (size_t i = 0; i < rows.n_rows; i++)
        start = fmin(start, result->frame->times[gt_subset_row(rows, i)]);
    return start;
}

static void draw_series(const gt_plot *plot, const char *color, const gt_point *points,
                        size_t count) {
    g_autofree char *line = g_strconcat("line series ", color, NULL);
    g_autofree char *dot = g_strconcat("mark ", color, NULL);
    gt_plot_line(plot, line, points, count, NULL);
    for (size_t i = 0; count <= MAX_CLASS_PERIODS && i < count; i++)
        gt_plot_dot(plot, dot, points[i], 2.5, NULL);
}

static void draw_timeline(gt_document *document, const gt_result *result, const timeline *self,
                          gt_plot_shape shape, bool has_predicted) {
    gt_plot plot = gt_plot_open(document, "Over time", shape, self->x, self->y);
    for (size_t s = 1; s < result->splits->count && result->splits->count <= MAX_CLASS_PERIODS;
         s++) {
        double start = start_of(result, s);
        gt_point ends[] = {{.x = start, .y = plot.y.low}, {.x = start, .y = plot.y.high}};
        gt_plot_line(&plot, "guide", ends, 2, NULL);
    }
    draw_series(&plot, "c0", self->observed, self->count);
    if (has_predicted)
        draw_series(&plot, "c1", self->predicted, self->count);
    gt_plot_close(&plot);
}

static char *describe(const gt_design *design) {
    if (design->n_classes == 0)
        return g_strdup_printf("The mean of %s", gt_response_column(design));
    if (design->n_classes == 2)
        return g_strdup_printf("The share of rows with %s = %s", design->response,
                               design->classes[design->positive]);
    return g_strdup("The share of rows that the model gets right");
}

void gt_figure_time(gt_document *document, const gt_result *result, const gt_joined *joined) {
    if (!joined || !result->splits->in_time || !result->frame->times)
        return;
    const gt_design *design = result->frame->design;
    timeline self = {.frame = result->frame,
                     .x = GT_EMPTY_LIMITS("time"),
                     .y = GT_EMPTY_LIMITS(design->n_classes ? "%" : gt_response_column(design))};
    self.x.dates = result->frame->times_are_dates;
    sum_up(&self, joined);
    bool has_predicted =
        design->n_classes <= 2 || joined->predictions.outputs & GT_OUTPUT_PROBABILITIES;
    g_autofree char *subject = describe(design);
    gt_document_heading(document, "Over time");
    gt_document_paragraph(document,
                          "%s, period by period. Each prediction comes from a model of earlier "
                          "rows alone%s.",
                          subject,
                          result->splits->count > 1 ? ", fitted anew at each dashed line" : "");
    if (has_predicted)
        gt_legend(document, (const char *const[]){"observed", "predicted"}, 2);
    /* The style sheet shows the one that suits the screen. */
    gt_document_raw(document, "<div class=\"timeline\">\n");
    draw_timeline(document, result, &self, GT_WIDE_PLOT, has_predicted);
    draw_timeline(document, result, &self, GT_SMALL_PLOT, has_predicted);
    gt_document_raw(document, "</div>\n");
}
