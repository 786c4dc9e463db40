#include "run/held_out.h"

#include "base/memory.h"
#include "data/table/table_internal.h"
#include "metric/tally.h"

#include <string.h>

/* A response that was transformed and back has 13 digits. */
#define RESPONSE_ROUNDING 1e-11

enum {
    ROW_COLUMN,
    SPLIT_COLUMN,
    TRUTH_COLUMN,
    PREDICTION_COLUMN,
    FIRST_PROBABILITY_COLUMN,
    MAX_BLOCKS = 128,
    MAX_SIZE_RATIO = 3 /* between splits whose scores are averaged */
};

struct gt_stored_predictions {
    const json_t *classes; /* NULL in a regression */
    size_t n_classes;
    size_t positive;
    size_t n_rows;
    gt_notation notation;
    GArray *starts;  /* of size_t: each split's first row, and the end of the last */
    double *numbers; /* what these point into */
    double *rows;
    double *truth;
    double *values;
    double *margins;       /* NULL without probabilities, or past two classes */
    double *probabilities; /* may be NULL */
};

/* ---- Reading ---- */

static double number_at(const gt_stored_predictions *self, const gt_table *table, size_t row,
                        size_t column) {
    gt_field field = gt_table_field(table, &self->notation, row, column);
    return field.kind == GT_FIELD_NUMBER ? field.number : (double)NAN;
}

static GHashTable *number_classes(const json_t *classes) {
    GHashTable *numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(classes); i++)
        if (json_is_string(json_array_get(classes, i)))
            g_hash_table_insert(numbers, g_strdup(json_string_value(json_array_get(classes, i))),
                                GSIZE_TO_POINTER(i + 1));
    return numbers;
}

/* A class that a spreadsheet would run was written after an apostrophe. */
static double response_at(const gt_stored_predictions *self, const gt_table *table, size_t row,
                          size_t column, GHashTable *classes) {
    if (g_hash_table_size(classes) == 0)
        return number_at(self, table, row, column);
    const char *text = gt_table_text(table, row, column);
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(classes, text));
    if (place == 0 && *text == '\'')
        place = GPOINTER_TO_SIZE(g_hash_table_lookup(classes, text + 1));
    return place ? (double)(place - 1) : (double)NAN;
}

static bool read_probabilities(gt_stored_predictions *self, const gt_table *table, size_t row) {
    double *of_row = self->probabilities + row * self->n_classes;
    for (size_t j = 0; j < self->n_classes; j++) {
        of_row[j] = number_at(self, table, row, FIRST_PROBABILITY_COLUMN + j);
        if (!isfinite(of_row[j]))
            return false;
    }
    if (self->margins)
        self->margins[row] = of_row[1];
    return true;
}

static bool read_rows(gt_stored_predictions *self, const gt_table *table) {
    g_autoptr(GHashTable) classes = number_classes(self->classes);
    if (g_hash_table_size(classes) != self->n_classes)
        return false;
    for (size_t row = 0; row < self->n_rows; row++) {
        double split = number_at(self, table, row, SPLIT_COLUMN);
        if (split == self->starts->len + 1)
            g_array_append_val(self->starts, row);
        self->rows[row] = number_at(self, table, row, ROW_COLUMN);
        self->truth[row] = response_at(self, table, row, TRUTH_COLUMN, classes);
        self->values[row] = response_at(self, table, row, PREDICTION_COLUMN, classes);
        if (split < 1 || split != self->starts->len || !(self->rows[row] >= 1) ||
            self->rows[row] > UINT32_MAX || !isfinite(self->truth[row]) ||
            !isfinite(self->values[row]))
            return false;
        if (self->probabilities && !read_probabilities(self, table, row))
            return false;
    }
    g_array_append_val(self->starts, self->n_rows);
    return true;
}

static bool is_delimited(const gt_table *table) {
    return table->separator && gt_table_n_columns(table) >= FIRST_PROBABILITY_COLUMN;
}

gt_stored_predictions *gt_stored_predictions_read(const gt_run *run) {
    g_autoptr(gt_table) table = gt_run_read_table(run, GT_PREDICTIONS_FILE);
    if (!table || !is_delimited(table) || gt_table_n_rows(table) == 0)
        return NULL;
    g_autoptr(gt_stored_predictions) self = g_new0(gt_stored_predictions, 1);
    self->classes = json_object_get(run->result, "classes");
    self->n_classes = json_array_size(self->classes);
    self->positive =
        json_equal(json_array_get(self->classes, 1), json_object_get(run->result, "positive")) != 0;
    self->notation = gt_run_table_notation(table);
    self->starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    size_t n = self->n_rows = gt_table_n_rows(table);
    bool has_probabilities = self->n_classes > 1 && gt_table_n_columns(table) ==
                                                        FIRST_PROBABILITY_COLUMN + self->n_classes;
    self->numbers = GT_NEW(double, n *(4 + (has_probabilities ? self->n_classes : 0)), NULL);
    if (!self->numbers || self->n_classes == 1)
        return NULL;
    self->rows = self->numbers;
    self->truth = self->rows + n;
    self->values = self->truth + n;
    self->margins = has_probabilities && self->n_classes == 2 ? self->values + n : NULL;
    self->probabilities = has_probabilities ? self->values + 2 * n : NULL;
    double n_splits = gt_member_number(json_object_get(run->result, "splits"), "count");
    if (!read_rows(self, table) || n_splits + 1 != self->starts->len)
        return NULL;
    return g_steal_pointer(&self);
}

size_t gt_stored_predictions_count(const gt_stored_predictions *self) {
    return self ? self->n_rows : 0;
}

/* ---- Pairing ---- */

bool gt_hold_out_same_rows(const gt_stored_predictions *a, const gt_stored_predictions *b) {
    return a->starts->len == b->starts->len &&
           memcmp(a->starts->data, b->starts->data, a->starts->len * sizeof(size_t)) == 0 &&
           memcmp(a->rows, b->rows, a->n_rows * sizeof(double)) == 0;
}

bool gt_have_same_responses(const gt_stored_predictions *a, const gt_stored_predictions *b) {
    if (a->n_classes != b->n_classes)
        return false;
    for (size_t i = 0; i < a->n_rows; i++) {
        double x = a->truth[i];
        double y = b->truth[i];
        bool same = a->n_classes ? json_equal(json_array_get(a->classes, (size_t)x),
                                              json_array_get(b->classes, (size_t)y))
                                 : fabs(x - y) <= RESPONSE_ROUNDING * fmax(fabs(x), 1e-3);
        if (!same)
            return false;
    }
    return true;
}

/* ---- Scoring ---- */

gt_metrics *gt_stored_predictions_metric(const gt_stored_predictions *self, const char *name) {
    char response[] = "";
    gt_design design = {.task = self->n_classes ? GT_CLASSIFICATION : GT_REGRESSION,
                        .response = response,
                        .n_classes = self->n_classes,
                        .positive = self->positive};
    g_autoptr(gt_metrics) metrics = *name ? gt_metrics_new(name, NULL, &design, NULL) : NULL;
    if (!metrics || metrics->count != 1 || (metrics->outputs && !self->probabilities))
        return NULL;
    gt_frame frame = {.design = &design, .n_rows = self->n_rows, .y = self->truth};
    if (!gt_metrics_check_response(metrics, &frame, (gt_subset){.n_rows = self->n_rows}, NULL))
        return NULL;
    return g_steal_pointer(&metrics);
}

static gridtune_outcome outcome_of(const gt_stored_predictions *self, size_t first, size_t end) {
    return (gridtune_outcome){.n_rows = end - first,
                              .n_classes = self->n_classes,
                              .positive = self->positive,
                              .truth = self->truth + first,
                              .predicted = self->values + first,
                              .margins = self->margins ? self->margins + first : NULL,
                              .probabilities = self->probabilities
                                                   ? self->probabilities + first * self->n_classes
                                                   : NULL};
}

static bool meets_need(const gridtune_outcome *outcome, gt_need need) {
    if (need != GT_NEEDS_CLASSES)
        return need == GT_NEEDS_NOTHING || outcome->n_rows > 1;
    g_autofree bool *seen = g_new0(bool, outcome->n_classes);
    for (size_t i = 0; i < outcome->n_rows; i++)
        seen[(size_t)outcome->truth[i]] = true;
    return !memchr(seen, false, outcome->n_classes);
}

GArray *gt_scores_by_split(const gt_stored_predictions *self, const gt_metric *metric) {
    g_autoptr(GArray) scores = g_array_new(FALSE, FALSE, sizeof(double));
    const size_t *starts = &g_array_index(self->starts, size_t, 0);
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    for (size_t split = 0; split + 1 < self->starts->len; split++) {
        gridtune_outcome outcome = outcome_of(self, starts[split], starts[split + 1]);
        double score = NAN;
        if (!meets_need(&outcome, metric->impl->need) ||
            !gt_metric_score(metric, &outcome, &score, NULL) || !isfinite(score))
            return NULL;
        g_array_append_val(scores, score);
        fewest = MIN(fewest, outcome.n_rows);
        most = MAX(most, outcome.n_rows);
    }
    return most > MAX_SIZE_RATIO * fewest ? NULL : g_steal_pointer(&scores);
}

/* Deals the rows out, each to the same block in every split, and returns the number of blocks. */
static size_t assign_blocks(const gt_stored_predictions *self, uint8_t *blocks) {
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < self->n_rows; i++) {
        void *row = GSIZE_TO_POINTER((size_t)self->rows[i]);
        if (!g_hash_table_contains(places, row))
            g_hash_table_insert(places, row, GUINT_TO_POINTER(g_hash_table_size(places)));
        blocks[i] = (uint8_t)(GPOINTER_TO_UINT(g_hash_table_lookup(places, row)) % MAX_BLOCKS);
    }
    return MIN(g_hash_table_size(places), MAX_BLOCKS);
}

GArray *gt_scores_by_block(const gt_stored_predictions *self, const gt_metric *metric) {
    size_t width = gt_metric_width(metric, self->n_classes);
    g_autofree uint8_t *blocks = GT_NEW(uint8_t, self->n_rows, NULL);
    if (!blocks)
        return NULL;
    size_t n_blocks = assign_blocks(self, blocks);
    g_autofree double *sums = g_new0(double, (n_blocks + 1) * width);
    gt_tallies tallies = {
        .n_blocks = n_blocks, .width = width, .blocks = blocks, .scale = 1, .sums = sums};
    gridtune_outcome outcome = outcome_of(self, 0, self->n_rows);
    if (!gt_metric_tally(metric, &outcome, &tallies, NULL))
        return NULL;
    for (size_t i = 0; i < n_blocks * width; i++)
        sums[n_blocks * width + i % width] += sums[i];
    double values[MAX_BLOCKS];
    gt_metric_jackknife(metric, sums, n_blocks, self->n_classes, self->positive, values);
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)), values, (guint)n_blocks);
}

void gt_stored_predictions_free(gt_stored_predictions *self) {
    if (!self)
        return;
    g_array_unref(self->starts);
    g_free(self->numbers);
    g_free(self);
}
