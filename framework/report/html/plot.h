/* Draws a small SVG plot with axes in an HTML document. Positions are in the data's units. */
#ifndef GT_REPORT_HTML_PLOT_H
#define GT_REPORT_HTML_PLOT_H

#include "metric/curves.h"
#include "report/document/document.h"

#include <math.h>

typedef struct gt_axis_limits {
    const char *title;
    double low;
    double high;
    /* For x alone, and may be NULL: names for the positions 0, 1 and so on, in place of numbers. */
    GStrv labels;
    bool dates; /* likewise: the positions are seconds since 1970 */
} gt_axis_limits;

#define GT_EMPTY_LIMITS(name)                                                                      \
    ((gt_axis_limits){.title = (name), .low = INFINITY, .high = -INFINITY})
/* Widens the limits to include `value`, if that is finite. */
void gt_axis_limits_include(gt_axis_limits *limits, double value);

typedef enum gt_plot_shape {
    GT_SMALL_PLOT,
    GT_LOW_PLOT, /* with no title under it */
    GT_WIDE_PLOT
} gt_plot_shape;

typedef struct gt_plot {
    gt_document *document;
    gt_axis_limits x;
    gt_axis_limits y;
    double left; /* the edges of the data, in the SVG's own units */
    double right;
    double bottom;
} gt_plot;

/* Starts a <figure> of the class `kind`. */
void gt_figure_begin(gt_document *document, const char *kind, const char *caption);

/* Starts a plot with no figure round it, and draws its axes. `name` is for screen readers. */
gt_plot gt_plot_open(gt_document *document, const char *name, gt_plot_shape shape, gt_axis_limits x,
                     gt_axis_limits y);
void gt_plot_close(const gt_plot *plot);

/* The same for a small plot in a figure of its own. */
gt_plot gt_plot_begin(gt_document *document, const char *caption, gt_axis_limits x,
                      gt_axis_limits y);
/* `tip` shows on hovering, and may be NULL. */
void gt_plot_line(const gt_plot *plot, const char *css_class, const gt_point *points,
                  size_t n_points, const char *tip);
void gt_plot_dot(const gt_plot *plot, const char *css_class, gt_point point, double radius,
                 const char *tip);
void gt_plot_end(const gt_plot *plot);

enum {
    GT_N_COLORS = 10 /* the style sheet's classes c0 to c9 */
};

/* The names of the first `count` colours. */
void gt_legend(gt_document *document, const char *const *names, size_t count);
void gt_class_legend(gt_document *document, const gt_design *design);

/* Text centred on a place in an SVG's own units; `anchor` is "middle" or "end". */
void gt_svg_text(gt_document *document, double x, double y, const char *anchor, const char *text);

#endif
