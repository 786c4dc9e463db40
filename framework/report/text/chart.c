#include "report/text/chart.h"

#include "report/content/importance.h"
#include "report/content/labels.h"
#include "report/content/score_surface.h"
#include "report/document/escape.h"

#include <math.h>

enum {
    USUAL_WIDTH = 80,
    LONGEST_LABEL = 32,
    LONGEST_BAR = 40,
    CELL_DIGITS = 3
};

static size_t width_of(const gt_document *document) {
    return document->width ? document->width : USUAL_WIDTH;
}

/* What is left of the line for a bar, after `used` columns. */
static size_t bar_room(const gt_document *document, size_t used) {
    return width_of(document) > used ? MIN(width_of(document) - used, LONGEST_BAR) : 0;
}

static void repeat(gt_document *document, const char *fancy, const char *plain, size_t count) {
    for (size_t i = 0; i < count; i++)
        g_string_append(document->text, document->color ? fancy : plain);
}

static size_t label_width(const char *text) {
    g_autofree char *label = gt_shorten(text, LONGEST_LABEL);
    return gt_text_width(label);
}

/* Right-aligned in `width` columns. */
static void write_label(gt_document *document, const char *text, size_t width) {
    g_autofree char *label = gt_shorten(text, LONGEST_LABEL);
    gt_document_raw(document, "%*s%s", (int)(width - MIN(width, gt_text_width(label))), "", label);
}

void gt_html_bar_begin(gt_document *document, const char *kind, const char *name) {
    gt_document_raw(document, "<div class=\"%s\"><span>", kind);
    g_auto(GStrv) parts = g_strsplit(name, "_", -1);
    for (char **part = parts; *part; part++) {
        gt_document_text(document, *part);
        gt_document_raw(document, "%s", part[1] ? "_<wbr/>" : "");
    }
    gt_document_raw(document, "</span>");
}

void gt_html_bar(gt_document *document, const char *name, const char *value, double share) {
    gt_html_bar_begin(document, "bar", name);
    gt_document_raw(document,
                    "<svg height=\"14\" aria-hidden=\"true\"><rect width=\"%.1f%%\" "
                    "height=\"14\" rx=\"2\"/></svg><span>%s</span></div>\n",
                    100 * share, value);
}

static double finite_or_zero(double number) {
    return isfinite(number) ? number : 0;
}

void gt_chart_importance(gt_document *document, const GArray *columns) {
    size_t width = 0;
    double top = 0;
    for (size_t i = 0; i < columns->len; i++) {
        const gt_important_column *column = &g_array_index(columns, gt_important_column, i);
        width = MAX(width, label_width(column->name));
        top = fmax(top, finite_or_zero(column->importance));
    }
    size_t digits = gt_text_width(gt_score_text(top, top, 4).text);
    double room = (double)bar_room(document, width + digits + 4);
    gt_document_block(document);
    for (size_t i = 0; i < columns->len; i++) {
        const gt_important_column *column = &g_array_index(columns, gt_important_column, i);
        double importance = finite_or_zero(column->importance);
        double share = top > 0 ? fmax(importance, 0) / top : 0;
        gt_number_text value = gt_score_text(importance, top, 4);
        if (document->markup == GT_HTML) {
            gt_html_bar(document, column->name, value.text, share);
            continue;
        }
        size_t length = (size_t)lround(share * room);
        write_label(document, column->name, width);
        gt_document_raw(document, "  %*s%s", (int)digits, value.text, length ? "  " : "");
        gt_document_style(document, "36");
        repeat(document, "■", "#", length);
        gt_document_style(document, GT_PLAIN);
        gt_document_raw(document, "\n");
    }
}

static size_t widest_level(const gt_sweep *sweep) {
    size_t width = 0;
    for (size_t level = 0; level < sweep->n_levels; level++) {
        g_autofree char *label = gt_sweep_label(sweep, level);
        width = MAX(width, label_width(label));
    }
    return width;
}

static void write_level(gt_document *document, const gt_sweep *sweep, size_t level, size_t width) {
    g_autofree char *label = gt_sweep_label(sweep, level);
    write_label(document, label, width);
}

static double se_of(const gt_trial *trial) {
    return isfinite(trial->se[0]) ? trial->se[0] : 0;
}

/* Each level is a point on a shared scale, between whiskers of one standard error. */
static void write_profile(gt_document *document, const gt_sweep *sweep, const char *metric) {
    g_autofree const gt_trial **cells = gt_best_trials_by_level(sweep, NULL);
    double typical = sweep->result->best->scores[0];
    double low = INFINITY;
    double high = -INFINITY;
    size_t digits = 0;
    for (size_t i = 0; i < sweep->n_levels; i++) {
        low = fmin(low, cells[i]->scores[0] - se_of(cells[i]));
        high = fmax(high, cells[i]->scores[0] + se_of(cells[i]));
        digits = MAX(digits, gt_text_width(GT_SCORE(cells[i]->scores[0], typical)));
    }
    size_t width = widest_level(sweep);
    double scale = (double)bar_room(document, width + digits + 5) / (high - low);
    if (!isfinite(scale) || scale == 0)
        return;
    gt_document_heading(document, "Best %s by %s%s", metric, sweep->name,
                        gt_has_standard_errors(sweep->result) ? ", with its standard error" : "");
    gt_document_block(document);
    for (size_t i = 0; i < sweep->n_levels; i++) {
        double score = cells[i]->scores[0];
        size_t start = (size_t)lround((score - se_of(cells[i]) - low) * scale);
        size_t point = (size_t)lround((score - low) * scale);
        size_t end = (size_t)lround((score + se_of(cells[i]) - low) * scale);
        write_level(document, sweep, i, width);
        gt_document_raw(document, "  %*s  %*s", (int)digits, GT_SCORE(score, typical), (int)start,
                        "");
        gt_document_style(document, cells[i] == sweep->result->best ? GT_BOLD ";32" : "36");
        repeat(document, "─", "-", point - start);
        repeat(document, "●", "o", 1);
        repeat(document, "─", "-", end - point);
        gt_document_style(document, GT_PLAIN);
        gt_document_raw(document, "\n");
    }
}

typedef struct heat_map {
    gt_sweep across;
    gt_sweep down;
    size_t digits;
} heat_map;

static size_t margin_of(const heat_map *map) {
    return MAX(widest_level(&map->down), label_width(map->down.name));
}

static size_t column_width(const heat_map *map, size_t column) {
    g_autofree char *label = gt_sweep_label(&map->across, column);
    return MAX(label_width(label), map->digits);
}

static bool fits(const gt_document *document, const heat_map *map) {
    size_t width = margin_of(map) + 1;
    for (size_t column = 0; column < map->across.n_levels; column++)
        width += column_width(map, column) + 2;
    return width <= width_of(document);
}

/* The longer sweep goes across if it fits. If neither does, neighbouring levels of a numeric one
 * are merged. */
static heat_map arrange(const gt_document *document, const gt_sweep *first,
                        const gt_sweep *second) {
    g_autofree const gt_trial **cells = gt_best_trials_by_level(first, second);
    double typical = first->result->best->scores[0];
    size_t digits = 1;
    for (size_t i = 0; i < first->n_levels * second->n_levels; i++)
        if (cells[i])
            digits =
                MAX(digits,
                    gt_text_width(gt_score_text(cells[i]->scores[0], typical, CELL_DIGITS).text));
    heat_map wide = {*first, *second, digits};
    if (second->n_levels > first->n_levels)
        wide = (heat_map){*second, *first, digits};
    heat_map tall = {wide.down, wide.across, digits};
    if (fits(document, &wide))
        return wide;
    heat_map map = fits(document, &tall) || tall.across.numeric ? tall : wide;
    while (map.across.n_levels > 2 && !fits(document, &map))
        map.across.n_levels--;
    return map;
}

static void write_heat_cell(gt_document *document, const heat_map *map,
                            const gt_trial *const *cells, size_t index) {
    /* Viridis from worst to best, among the 256 colours, each with a legible text colour. */
    static const char *const styles[] = {
        "38;5;252;48;5;53", "38;5;255;48;5;60", "38;5;255;48;5;24", "38;5;255;48;5;30",
        "38;5;16;48;5;36",  "38;5;16;48;5;71",  "38;5;16;48;5;149", "1;38;5;16;48;5;220"};
    const gt_result *result = map->across.result;
    const gt_trial *cell = cells[index];
    int width = (int)column_width(map, index % map->across.n_levels);
    if (!cell) {
        gt_document_raw(document, " %*s ", width, "-");
        return;
    }
    double rank = gt_relative_rank(result, cells, map->across.n_levels * map->down.n_levels, cell);
    gt_document_style(document, styles[(size_t)(rank * (double)(G_N_ELEMENTS(styles) - 1))]);
    gt_document_raw(document, " %*s%c", width,
                    gt_score_text(cell->scores[0], result->best->scores[0], CELL_DIGITS).text,
                    cell == result->best ? '*' : ' ');
    gt_document_style(document, GT_PLAIN);
}

static void end_line(gt_document *document) {
    while (document->text->len > 0 && document->text->str[document->text->len - 1] == ' ')
        g_string_truncate(document->text, document->text->len - 1);
    gt_document_raw(document, "\n");
}

static void write_heat_map(gt_document *document, const heat_map *map, const char *metric) {
    g_autofree const gt_trial **cells = gt_best_trials_by_level(&map->across, &map->down);
    size_t margin = margin_of(map);
    gt_document_heading(document, "Best %s by %s (across) and %s (down)", metric, map->across.name,
                        map->down.name);
    gt_document_block(document);
    gt_document_style(document, GT_DIM);
    write_label(document, map->down.name, margin);
    gt_document_style(document, GT_PLAIN);
    for (size_t column = 0; column < map->across.n_levels; column++)
        write_level(document, &map->across, column, column_width(map, column) + 2);
    end_line(document);
    for (size_t row = 0; row < map->down.n_levels; row++) {
        write_level(document, &map->down, row, margin);
        gt_document_raw(document, " ");
        for (size_t column = 0; column < map->across.n_levels; column++)
            write_heat_cell(document, map, cells, row * map->across.n_levels + column);
        end_line(document);
    }
}

void gt_chart_scores(gt_document *document, const gt_result *result) {
    g_autoptr(GPtrArray) sweeps = gt_sweeps_new(result);
    g_autofree char *metric = gt_result_metric_label(result, 0);
    if (sweeps->len == 1) {
        write_profile(document, sweeps->pdata[0], metric);
    } else if (sweeps->len > 1) {
        heat_map map = arrange(document, sweeps->pdata[0], sweeps->pdata[1]);
        write_heat_map(document, &map, metric);
    }
}
