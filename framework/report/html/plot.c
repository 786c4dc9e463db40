#include "report/html/plot.h"

#include "report/document/escape.h"
#include "report/html/ticks.h"

#include <string.h>

enum {
    MIN_LEFT = 50,
    TITLE_ROOM = 26,
    RIGHT_MARGIN = 12,
    TOP = 8,
    TICK_ROOM = 22,
    LETTER_WIDTH = 7,
    LONGEST_TITLE = 36
};

static const struct {
    int width;
    int height;
    const char *css_class;
} shapes[] = {[GT_SMALL_PLOT] = {320, 240, "plot"},
              [GT_LOW_PLOT] = {320, 180, "plot"},
              [GT_WIDE_PLOT] = {900, 280, "plot broad"}};

void gt_axis_limits_include(gt_axis_limits *limits, double value) {
    if (isfinite(value)) {
        limits->low = fmin(limits->low, value);
        limits->high = fmax(limits->high, value);
    }
}

/* Leaves a margin round the data, and gives a range of one value some room. */
static gt_axis_limits pad(gt_axis_limits limits) {
    if (!isfinite(limits.high - limits.low)) {
        limits.low = 0;
        limits.high = 1;
    }
    double size = fmax(fabs(limits.low), fabs(limits.high));
    double margin = limits.labels ? 0.5 : 0.04 * (limits.high - limits.low);
    if (margin <= size * 1e-9)
        margin = size > 1e-300 ? 0.05 * size : 0.05;
    limits.low -= margin;
    limits.high += margin;
    return limits;
}

static double share_of(gt_axis_limits limits, double value) {
    return fmin(fmax((value - limits.low) / (limits.high - limits.low), 0), 1);
}

static double x_of(const gt_plot *plot, double x) {
    return plot->left + share_of(plot->x, x) * (plot->right - plot->left);
}

static double y_of(const gt_plot *plot, double y) {
    return plot->bottom - share_of(plot->y, y) * (plot->bottom - TOP);
}

void gt_svg_text(gt_document *document, double x, double y, const char *anchor, const char *text) {
    gt_document_raw(document, "<text x=\"%.1f\" y=\"%.1f\" dy=\".35em\" text-anchor=\"%s\">", x, y,
                    anchor);
    g_autofree char *cut = gt_shorten(text, LONGEST_TITLE);
    gt_document_text(document, cut);
    gt_document_raw(document, "</text>\n");
}

static void write_y_ticks(const gt_plot *plot, const gt_ticks *y) {
    for (size_t i = 0; i < y->count; i++) {
        gt_point rule[] = {{.x = plot->x.low, .y = y->values[i]},
                           {.x = plot->x.high, .y = y->values[i]}};
        gt_plot_line(plot, "rule", rule, 2, NULL);
        gt_svg_text(plot->document, plot->left - 6, y_of(plot, y->values[i]), "end",
                    y->labels[i].text);
    }
}

/* The letters that each of `count` labels has room for. */
static size_t label_room(const gt_plot *plot, size_t count) {
    return MAX((size_t)(plot->right - plot->left) / (LETTER_WIDTH * MAX(count, 1)), 1);
}

/* Labels are thinned out until they do not touch, and kept inside the picture. */
static void write_x_ticks(const gt_plot *plot) {
    gt_ticks x = (plot->x.dates ? gt_date_ticks : gt_number_ticks)(plot->x.low, plot->x.high);
    double width = (double)(LETTER_WIDTH * x.longest);
    double gap = x.count > 1 ? x_of(plot, x.values[1]) - x_of(plot, x.values[0]) : width;
    size_t stride = (size_t)ceil(width / fmax(gap, 1));
    for (size_t i = 0; i < x.count; i += MAX(stride, 1)) {
        double half = 0.45 * (double)(LETTER_WIDTH * strlen(x.labels[i].text));
        double place = fmin(x_of(plot, x.values[i]), plot->right + RIGHT_MARGIN - half);
        gt_svg_text(plot->document, place, plot->bottom + 12, "middle", x.labels[i].text);
    }
}

/* Numbers that would collide are thinned out. Words cannot be guessed, so they are cut instead. */
static void write_labels(const gt_plot *plot) {
    size_t count = g_strv_length(plot->x.labels);
    size_t room = label_room(plot, count);
    size_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = MAX(longest, gt_text_width(plot->x.labels[i]));
    bool words = g_ascii_isalpha(plot->x.labels[0][0]) && room >= 5;
    size_t stride = words ? 1 : (longest + room - 1) / room;
    for (size_t i = 0; i < count; i += MAX(stride, 1)) {
        g_autofree char *label = gt_shorten(plot->x.labels[i], words ? room + 1 : longest);
        gt_svg_text(plot->document, x_of(plot, (double)i), plot->bottom + 12, "middle", label);
    }
}

void gt_figure_begin(gt_document *document, const char *kind, const char *caption) {
    gt_document_raw(document, "<figure class=\"%s\"><figcaption>", kind);
    gt_document_text(document, caption);
    gt_document_raw(document, "</figcaption>\n");
}

gt_plot gt_plot_open(gt_document *document, const char *name, gt_plot_shape shape, gt_axis_limits x,
                     gt_axis_limits y) {
    bool has_title = shape != GT_LOW_PLOT && !x.dates;
    int height = shapes[shape].height;
    gt_plot plot = {.document = document,
                    .x = pad(x),
                    .y = pad(y),
                    .right = shapes[shape].width - RIGHT_MARGIN,
                    .bottom = height - TICK_ROOM - (has_title ? TITLE_ROOM - 8 : 0)};
    gt_ticks y_ticks = gt_number_ticks(plot.y.low, plot.y.high);
    plot.left = (double)MAX(MIN_LEFT, TITLE_ROOM + LETTER_WIDTH * y_ticks.longest);
    gt_document_raw(document, "<svg class=\"%s\" role=\"img\" viewBox=\"0 0 %d %d\" aria-label=\"",
                    shapes[shape].css_class, shapes[shape].width, height);
    gt_document_text(document, name);
    gt_document_raw(document, "\">\n");
    write_y_ticks(&plot, &y_ticks);
    if (x.labels)
        write_labels(&plot);
    else
        write_x_ticks(&plot);
    if (has_title)
        gt_svg_text(document, (plot.left + plot.right) / 2, height - 9, "middle", x.title);
    gt_document_raw(document, "<g transform=\"rotate(-90)\">");
    gt_svg_text(document, -(TOP + plot.bottom) / 2, 7, "middle", y.title);
    gt_document_raw(document, "</g>\n");
    return plot;
}

gt_plot gt_plot_begin(gt_document *document, const char *caption, gt_axis_limits x,
                      gt_axis_limits y) {
    gt_figure_begin(document, "small", caption);
    return gt_plot_open(document, caption, GT_SMALL_PLOT, x, y);
}

static void end_shape(gt_document *document, const char *tag, const char *tip) {
    if (!tip) {
        gt_document_raw(document, "/>\n");
        return;
    }
    gt_document_raw(document, "><title>");
    gt_document_text(document, tip);
    gt_document_raw(document, "</title></%s>\n", tag);
}

void gt_plot_line(const gt_plot *plot, const char *css_class, const gt_point *points,
                  size_t n_points, const char *tip) {
    gt_document_raw(plot->document, "<polyline class=\"%s\" points=\"", css_class);
    for (size_t i = 0; i < n_points; i++)
        gt_document_raw(plot->document, "%s%.1f,%.1f", i ? " " : "", x_of(plot, points[i].x),
                        y_of(plot, points[i].y));
    gt_document_raw(plot->document, "\"");
    end_shape(plot->document, "polyline", tip);
}

void gt_plot_dot(const gt_plot *plot, const char *css_class, gt_point point, double radius,
                 const char *tip) {
    gt_document_raw(plot->document, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"",
                    css_class, x_of(plot, point.x), y_of(plot, point.y), radius);
    end_shape(plot->document, "circle", tip);
}

void gt_plot_close(const gt_plot *plot) {
    gt_document_raw(plot->document, "</svg>\n");
}

void gt_plot_end(const gt_plot *plot) {
    gt_plot_close(plot);
    gt_document_raw(plot->document, "</figure>\n");
}

void gt_legend(gt_document *document, const char *const *names, size_t count) {
    gt_document_raw(document, "<div class=\"legend\">");
    for (size_t i = 0; i < count; i++) {
        gt_document_raw(document, "<span><b class=\"c%zu\">■</b>\u00a0", i);
        gt_document_text(document, names[i]);
        gt_document_raw(document, "</span> ");
    }
    gt_document_raw(document, "</div>\n");
}

void gt_class_legend(gt_document *document, const gt_design *design) {
    gt_legend(document, (const char *const *)design->classes, design->n_classes);
}
