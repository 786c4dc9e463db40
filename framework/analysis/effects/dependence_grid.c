#include "analysis/effects/dependence_grid.h"

#include "analysis/effects/variable_axis.h"
#include "base/compare.h"
#include "base/memory.h"
#include "base/radix_sort.h"
#include "data/frame/variable_spec.h"

#include <stdlib.h>

typedef struct grid_builder {
    const gt_effects_source *source;
    size_t max_points;
    size_t max_levels;
    GArray *dependences;
    GArray *settings;
    gt_sort_item *items; /* room to sort the donors, or a text's words */
} grid_builder;

static void clear_point(void *data) {
    gt_dependence_point *point = data;
    g_free(point->label);
    g_free(point->predictions);
}

static void clear_dependence(void *data) {
    gt_dependence *dependence = data;
    g_free(dependence->variable);
    g_array_unref(dependence->points);
}

GArray *gt_dependences_new(void) {
    GArray *dependences = g_array_new(FALSE, FALSE, sizeof(gt_dependence));
    g_array_set_clear_func(dependences, clear_dependence);
    return dependences;
}

/* "month(sold)" for "factor(month(sold))". */
static char *plain_name(const char *variable, gt_dependence_kind kind) {
    static const char wrapper[] = "factor(";
    if (kind != GT_OVER_LEVELS || !g_str_has_prefix(variable, wrapper) ||
        !g_str_has_suffix(variable, "))"))
        return g_strdup(variable);
    return g_strndup(variable + strlen(wrapper), strlen(variable) - strlen(wrapper) - 1);
}

static void begin_dependence(grid_builder *self, const char *variable, gt_dependence_kind kind,
                             size_t n_left_out) {
    gt_dependence dependence = {.variable = plain_name(variable, kind),
                                .kind = kind,
                                .points = g_array_new(FALSE, FALSE, sizeof(gt_dependence_point)),
                                .n_left_out = n_left_out};
    g_array_set_clear_func(dependence.points, clear_point);
    g_array_append_val(self->dependences, dependence);
}

/* Adds to the last dependence, which takes the label. */
static void add_point(grid_builder *self, gt_dependence_point point, gt_inputs inputs,
                      uint32_t donor) {
    point.predictions = g_new0(double, MAX(self->source->frame->design->n_classes, 1));
    GArray *points =
        g_array_index(self->dependences, gt_dependence, self->dependences->len - 1).points;
    g_array_append_val(points, point);
    gt_setting setting = {.inputs = inputs, .donor = donor, .predictions = point.predictions};
    g_array_append_val(self->settings, setting);
}

static double share_of(const grid_builder *self, size_t count) {
    return (double)count / (double)self->source->donors.n_rows;
}

/* Leaves in `items` each distinct value, in rising order, with a row that has it and its count.
 * A missing value is last. Levels that the model does not know are left out. */
static size_t count_values(grid_builder *self, const gt_variable_axis *axis) {
    gt_subset donors = self->source->donors;
    gt_sort_item *items = self->items;
    size_t n_known = 0;
    for (size_t i = 0; i < donors.n_rows; i++) {
        size_t row = gt_subset_row(donors, i);
        double value = gt_variable_axis_value(axis, self->source->frame, row);
        if (axis->kind != GT_OVER_LEVELS || isnan(value) ||
            value < (double)axis->spec->levels.count)
            items[n_known++] = gt_sort_item_of(value, row);
    }
    gt_radix_sort(items, n_known);
    size_t n_distinct = 0;
    for (size_t first = 0, end = 0; first < n_known; first = end) {
        end = gt_equal_keys_end(items, n_known, first);
        items[n_distinct] = items[first];
        items[n_distinct++].count = (uint32_t)(end - first);
    }
    return n_distinct;
}

/* Keeps values at evenly spaced quantiles. A very common value, such as 0 in a column of claims,
 * counts only as much as one point, so that it cannot take them all. */
static size_t keep_quantiles(gt_sort_item *items, size_t count, size_t max_points, size_t n_rows) {
    double cap = fmax((double)n_rows / (double)max_points, 1);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += fmin(items[i].count, cap);
    size_t n_kept = 0;
    size_t n_passed = 0;
    double reached = 0;
    for (size_t i = 0; i < count; i++) {
        reached += fmin(items[i].count, cap);
        size_t passed = (size_t)lround(reached / total * (double)max_points);
        if (passed > n_passed)
            items[n_kept++] = items[i];
        n_passed = passed;
    }
    return n_kept;
}

static int compare_keys(const void *first, const void *second) {
    const gt_sort_item *a = first;
    const gt_sort_item *b = second;
    return GT_COMPARE(a->key, b->key);
}

static int compare_counts(const void *first, const void *second) {
    const gt_sort_item *a = first;
    const gt_sort_item *b = second;
    return a->count == b->count ? compare_keys(a, b) : a->count > b->count ? -1 : 1;
}

/* They stay in their order. */
static size_t keep_commonest(gt_sort_item *items, size_t count, size_t max_points) {
    size_t n_kept = MIN(count, max_points);
    qsort(items, count, sizeof *items, compare_counts);
    qsort(items, n_kept, sizeof *items, compare_keys);
    return n_kept;
}

static void list_values(grid_builder *self, gt_inputs inputs, const gt_variable_axis *axis) {
    gt_sort_item *items = self->items;
    size_t count = count_values(self, axis);
    gt_sort_item missing = {0};
    if (count > 0 && items[count - 1].key == UINT64_MAX)
        missing = items[--count];
    bool levels = axis->kind == GT_OVER_LEVELS;
    if (levels)
        count = keep_commonest(items, count, self->max_levels);
    else if (count > self->max_points)
        count = keep_quantiles(items, count, self->max_points,
                               self->source->donors.n_rows - missing.count);
    if (count == 0 && missing.count == 0)
        return;
    begin_dependence(self, axis->name, axis->kind, levels ? axis->spec->levels.count - count : 0);
    for (size_t i = 0; i < count; i++) {
        double value = gt_key_number(items[i].key);
        gt_dependence_point point = {.label = gt_variable_axis_label(axis, value),
                                     .x = levels ? (double)NAN : value,
                                     .share =
                                         levels ? share_of(self, items[i].count) : (double)NAN};
        add_point(self, point, inputs, items[i].row);
    }
    if (missing.count > 0)
        add_point(self, (gt_dependence_point){.x = NAN, .share = share_of(self, missing.count)},
                  inputs, missing.row);
}

static gt_inputs one_input(gt_inputs inputs, size_t place) {
    return (gt_inputs){.variables = inputs.variables, .first = place, .end = place + 1};
}

/* A point for each of the commonest words among `inputs`. An item's key is its place there. */
static void list_words(grid_builder *self, gt_inputs inputs, const char *name) {
    const gt_frame *frame = self->source->frame;
    gt_subset donors = self->source->donors;
    size_t count = 0;
    for (size_t place = inputs.first; place < inputs.end; place++) {
        if (!gt_expression_is_word(frame->design->dense[inputs.variables[place]].expression))
            continue;
        const double *values = gt_frame_values(frame, inputs.variables[place]);
        gt_sort_item word = {.key = place};
        for (size_t i = 0; i < donors.n_rows; i++) {
            if (values[gt_subset_row(donors, i)] == 1) {
                word.row = (uint32_t)gt_subset_row(donors, i);
                word.count++;
            }
        }
        if (word.count > 0)
            self->items[count++] = word;
    }
    size_t n_kept = keep_commonest(self->items, count, self->max_levels);
    if (n_kept > 0)
        begin_dependence(self, name, GT_OVER_WORDS, count - n_kept);
    for (size_t i = 0; i < n_kept; i++) {
        gt_sort_item word = self->items[i];
        const gt_expression *expression =
            frame->design->dense[inputs.variables[word.key]].expression;
        gt_dependence_point point = {.label = g_strdup(expression->ops->word),
                                     .x = NAN,
                                     .share = share_of(self, word.count)};
        add_point(self, point, one_input(inputs, word.key), word.row);
    }
}

/* The parts of a date are moved one at a time, apart from its trend. Moved together, the weekday of
 * each chosen date would hide the trend. */
static void list_dense(grid_builder *self, gt_inputs inputs, const char *name) {
    const gt_design *design = self->source->frame->design;
    gt_inputs whole = inputs;
    while (whole.end > whole.first &&
           gt_is_part_of_column(&design->dense[whole.variables[whole.end - 1]]))
        whole.end--;
    if (whole.end > whole.first) {
        gt_variable_axis axis = gt_dense_axis(design, whole);
        list_values(self, whole, &axis);
    }
    for (size_t place = whole.end; place < inputs.end; place++) {
        if (gt_expression_is_word(design->dense[inputs.variables[place]].expression))
            continue;
        gt_variable_axis axis = gt_dense_axis(design, one_input(inputs, place));
        list_values(self, one_input(inputs, place), &axis);
    }
    list_words(self, inputs, name);
}

bool gt_list_dependences(const gt_effects_source *source, size_t predictor,
                         const gt_effects_settings *limits, GArray *dependences, GArray *settings,
                         GError **error) {
    gt_inputs inputs = gt_predictors_inputs(source->predictors, predictor, predictor + 1);
    g_autofree gt_sort_item *items =
        GT_NEW(gt_sort_item, MAX(2 * source->donors.n_rows, inputs.end - inputs.first), error);
    if (!items)
        return false;
    grid_builder self = {.source = source,
                         .max_points = limits->max_points,
                         .max_levels = limits->max_levels,
                         .dependences = dependences,
                         .settings = settings,
                         .items = items};
    g_autofree char *name = gt_predictor_name(source->predictors, predictor);
    if (inputs.variables) {
        list_dense(&self, inputs, name);
        return true;
    }
    gt_variable_axis axis = gt_sparse_axis(source->predictors, predictor, name);
    list_values(&self, inputs, &axis);
    return true;
}
