#include "report/content/labels.h"
#include "report/content/score_surface.h"
#include "report/content/trials.h"
#include "report/document/escape.h"
#include "report/html/figures.h"
#include "report/html/plot.h"

enum {
    MAX_PROFILES = 6,
    CELL_HEIGHT = 32,
    NARROWEST_CELL = 48,
    LETTER_WIDTH = 7,
    LONGEST_LABEL = 24,
    TITLE_ROOM = 20,
    FOOT = 40
};

static char *describe(const gt_trial *trial) {
    g_autofree char *values = gt_candidate_format(trial->space, trial->values);
    if (isnan(trial->se[0]))
        return g_strdup_printf("%s: %s", values, GT_SCORE(trial->scores[0], trial->scores[0]));
    return g_strdup_printf("%s: %s (se %s)", values, GT_SCORE(trial->scores[0], trial->scores[0]),
                           GT_SCORE(trial->se[0], trial->scores[0]));
}

static GStrv labels_of(const gt_sweep *sweep) {
    GStrv labels = g_new0(char *, sweep->n_levels + 1);
    for (size_t i = 0; i < sweep->n_levels; i++) {
        g_autofree char *label = gt_sweep_label(sweep, i);
        g_autoptr(GString) typeset = g_string_new(label);
        g_string_replace(typeset, "<=", "≤", 1);
        labels[i] = gt_shorten(typeset->str, LONGEST_LABEL);
    }
    return labels;
}

static void draw_profile(gt_document *document, const gt_sweep *sweep, const char *metric) {
    g_autofree const gt_trial **cells = gt_best_trials_by_level(sweep, NULL);
    g_autofree gt_point *points = g_new(gt_point, sweep->n_levels);
    g_auto(GStrv) labels = labels_of(sweep);
    gt_axis_limits y = GT_EMPTY_LIMITS(metric);
    for (size_t i = 0; i < sweep->n_levels; i++) {
        points[i] = (gt_point){.x = (double)i, .y = cells[i]->scores[0]};
        gt_axis_limits_include(&y, points[i].y);
        gt_axis_limits_include(&y, points[i].y - cells[i]->se[0]);
        gt_axis_limits_include(&y, points[i].y + cells[i]->se[0]);
    }
    g_autofree char *caption = g_strdup_printf("By %s", sweep->name);
    gt_axis_limits x = {
        .title = sweep->name, .high = (double)sweep->n_levels - 1, .labels = labels};
    gt_plot plot = gt_plot_begin(document, caption, x, y);
    if (sweep->numeric)
        gt_plot_line(&plot, "line", points, sweep->n_levels, NULL);
    for (size_t i = 0; i < sweep->n_levels; i++) {
        g_autofree char *tip = describe(cells[i]);
        double se = cells[i]->se[0];
        gt_point bar[] = {{.x = points[i].x, .y = points[i].y - se},
                          {.x = points[i].x, .y = points[i].y + se}};
        bool wins = cells[i] == sweep->result->best;
        if (isfinite(se))
            gt_plot_line(&plot, "line faint", bar, 2, NULL);
        gt_plot_dot(&plot, wins ? "winner" : "dot", points[i], wins ? 6 : 3.5, tip);
    }
    gt_plot_end(&plot);
}

/* From deep blue for the worst, through teal, to pale yellow for the best. */
static void write_color(gt_document *document, double rank) {
    static const double stops[][3] = {
        {45, 55, 115}, {42, 106, 142}, {44, 155, 140}, {130, 203, 130}, {245, 235, 130}};
    double place = rank * (double)(G_N_ELEMENTS(stops) - 1);
    size_t low = MIN((size_t)place, G_N_ELEMENTS(stops) - 2);
    gt_document_raw(document, "#");
    for (size_t i = 0; i < 3; i++)
        gt_document_raw(document, "%02x",
                        (unsigned)lround(stops[low][i] + (place - (double)low) *
                                                             (stops[low + 1][i] - stops[low][i])));
}

typedef struct heat_map {
    const gt_result *result;
    const gt_trial **cells;
    size_t n_columns;
    size_t n_rows;
    size_t left;
    size_t cell_width;
} heat_map;

static gt_number_text cell_text(const heat_map *map, const gt_trial *cell) {
    return gt_score_text(cell->scores[0], map->result->best->scores[0], 3);
}

static void draw_cell(gt_document *document, const heat_map *map, size_t index) {
    const gt_trial *cell = map->cells[index];
    size_t x = map->left + index % map->n_columns * map->cell_width;
    size_t y = index / map->n_columns * CELL_HEIGHT;
    double rank = gt_relative_rank(map->result, map->cells, map->n_columns * map->n_rows, cell);
    g_autofree char *tip = describe(cell);
    g_autofree char *box =
        g_strdup_printf("x=\"%zu\" y=\"%zu\" width=\"%zu\" height=\"%d\" rx=\"3\"", x + 1, y + 1,
                        map->cell_width - 2, CELL_HEIGHT - 2);
    gt_document_raw(document, "<g><title>");
    gt_document_text(document, tip);
    gt_document_raw(document, "</title><rect %s fill=\"", box);
    write_color(document, rank);
    gt_document_raw(document,
                    "\"/><text class=\"%s\" x=\"%zu\" y=\"%zu\" dy=\".35em\" "
                    "text-anchor=\"middle\">%s</text>",
                    rank < 0.45 ? "light" : "dark", x + map->cell_width / 2, y + CELL_HEIGHT / 2,
                    cell_text(map, cell).text);
    if (cell == map->result->best)
        gt_document_raw(document, "<rect class=\"ring\" %s/>", box);
    gt_document_raw(document, "</g>\n");
}

static size_t room_for(const char *text) {
    return LETTER_WIDTH * gt_text_width(text) + 8;
}

static void measure_heat_map(heat_map *map, char *const *columns, char *const *rows) {
    map->cell_width = NARROWEST_CELL;
    for (; *columns; columns++)
        map->cell_width = MAX(map->cell_width, room_for(*columns));
    for (; *rows; rows++)
        map->left = MAX(map->left, TITLE_ROOM + room_for(*rows));
    for (size_t i = 0; i < map->n_columns * map->n_rows; i++)
        if (map->cells[i])
            map->cell_width = MAX(map->cell_width, room_for(cell_text(map, map->cells[i]).text));
}

static void draw_heat_map(gt_document *document, const gt_sweep *across, const gt_sweep *down,
                          const char *metric) {
    g_autofree const gt_trial **cells = gt_best_trials_by_level(across, down);
    g_auto(GStrv) columns = labels_of(across);
    g_auto(GStrv) rows = labels_of(down);
    heat_map map = {across->result, cells, .n_columns = across->n_levels, .n_rows = down->n_levels};
    measure_heat_map(&map, columns, rows);
    size_t width = map.n_columns * map.cell_width;
    size_t height = map.n_rows * CELL_HEIGHT;
    g_autofree char *caption = g_strdup_printf("Best %s for each pair; lighter is better", metric);
    gt_figure_begin(document, "wide", caption);
    gt_document_raw(document,
                    "<div class=\"scroll\"><svg class=\"heat\" viewBox=\"0 0 %zu %zu\" "
                    "style=\"--natural:%zupx\">\n",
                    map.left + width, height + FOOT, map.left + width);
    for (size_t i = 0; i < map.n_columns * map.n_rows; i++)
        if (cells[i])
            draw_cell(document, &map, i);
    for (size_t i = 0; i < map.n_columns; i++)
        gt_svg_text(document, (double)map.left + ((double)i + 0.5) * (double)map.cell_width,
                    (double)height + 12, "middle", columns[i]);
    for (size_t i = 0; i < map.n_rows; i++)
        gt_svg_text(document, (double)map.left - 6, ((double)i + 0.5) * CELL_HEIGHT, "end",
                    rows[i]);
    gt_svg_text(document, (double)map.left + (double)width / 2, (double)height + 31, "middle",
                across->name);
    gt_document_raw(document, "<g transform=\"rotate(-90)\">");
    gt_svg_text(document, -fmax((double)height, (double)room_for(down->name) * 0.9) / 2, 7,
                "middle", down->name);
    gt_document_raw(document, "</g></svg></div></figure>\n");
}

void gt_figure_scores(gt_document *document, const gt_result *result) {
    g_autoptr(GPtrArray) sweeps = gt_sweeps_new(result);
    if (sweeps->len == 0)
        return;
    g_autofree char *metric = gt_result_metric_label(result, 0);
    gt_document_heading(document, "How the score depends on the parameters");
    gt_document_paragraph(
        document, "Each point is the best %s candidate with that value, ± one standard error.",
        gt_trial_model(result->best));
    gt_document_raw(document, "<div class=\"figures\">\n");
    for (size_t i = 0; i < MIN(sweeps->len, MAX_PROFILES); i++)
        draw_profile(document, sweeps->pdata[i], metric);
    if (sweeps->len > 1) {
        const gt_sweep *first = sweeps->pdata[0];
        const gt_sweep *second = sweeps->pdata[1];
        bool transposed = second->n_levels > first->n_levels;
        draw_heat_map(document, transposed ? second : first, transposed ? first : second, metric);
    }
    gt_document_raw(document, "</div>\n");
}
