#include "report/records/columns.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/number.h"
#include "data/fields/fields.h"
#include "data/frame/column_format.h"
#include "data/frame/variable_spec.h"
#include "report/document/json_csv.h"
#include "report/records/members.h"

#include <math.h>

enum {
    FEW_NUMBERS = 8 /* are listed, since they may be codes */
};

typedef struct column_report {
    const gt_table *table;
    const gt_frame *frame;
    const gt_frame_settings *settings;
    json_t **entries; /* for each column, a list of what is made of it; NULL if nothing is */
} column_report;

static json_t *new_entry(const char *name, const char *role, const char *type) {
    return json_pack("{s:o, s:s, s:s?, s:n, s:s}", "name", gt_json_text(name), "role", role, "type",
                     type, "missing", "values", "");
}

static void set_values(json_t *entry, gt_listing *values) {
    if (values->count > 0)
        json_object_set_new(entry, "values", gt_json_text(gt_listing_finish(values)));
}

/* ---- Factors ---- */

typedef struct level_count {
    const char *name;
    size_t count;
} level_count;

static int commonest_first(const void *a, const void *b) {
    return GT_COMPARE(((const level_count *)b)->count, ((const level_count *)a)->count);
}

static void describe_levels(json_t *entry, const gt_levels *levels, const double *codes,
                            size_t n_rows) {
    g_autoptr(GArray) counts = g_array_new(FALSE, TRUE, sizeof(level_count));
    g_array_set_size(counts, (guint)levels->count);
    for (size_t i = 0; i < n_rows; i++)
        if (!isnan(codes[i]))
            g_array_index(counts, level_count, (size_t)codes[i]).count++;
    json_t *by_name = json_object();
    for (size_t k = 0; k < levels->count; k++) {
        level_count *level = &g_array_index(counts, level_count, k);
        level->name = levels->names[k];
        json_object_set_new(by_name, level->name, gt_json_count(level->count));
    }
    json_object_set_new(entry, "levels", by_name);
    g_array_sort(counts, commonest_first);
    g_auto(gt_listing) values = {0};
    for (size_t k = 0; k < levels->count; k++)
        gt_listing_add(&values, "%s (%zu)", g_array_index(counts, level_count, k).name,
                       g_array_index(counts, level_count, k).count);
    set_values(entry, &values);
}

/* ---- Numbers ---- */

/* Fills `few` in rising order, and returns how many there are; 0 if there are more than a few. */
static size_t find_few_numbers(const double *numbers, size_t n_rows, double few[FEW_NUMBERS]) {
    size_t count = 0;
    for (size_t i = 0; i < n_rows; i++) {
        size_t place = 0;
        while (place < count && few[place] < numbers[i])
            place++;
        if (isnan(numbers[i]) || (place < count && few[place] == numbers[i]))
            continue;
        if (count == FEW_NUMBERS)
            return 0;
        memmove(few + place + 1, few + place, (count++ - place) * sizeof *few);
        few[place] = numbers[i];
    }
    return count;
}

static char *number_text(double number, bool is_date) {
    return is_date ? gt_time_format(number) : g_strdup(gt_number_label(number).text);
}

static void describe_numbers(json_t *entry, const double *numbers, size_t n_rows, bool is_date) {
    double low = NAN;
    double high = NAN;
    for (size_t i = 0; i < n_rows; i++) {
        low = fmin(low, numbers[i]);
        high = fmax(high, numbers[i]);
    }
    if (isnan(low))
        return;
    json_object_set_new(entry, "min", gt_json_number(low));
    json_object_set_new(entry, "max", gt_json_number(high));
    double few[FEW_NUMBERS];
    size_t n_few = is_date ? 0 : find_few_numbers(numbers, n_rows, few);
    g_auto(gt_listing) values = {0};
    for (size_t k = 0; k < n_few; k++)
        gt_listing_add(&values, "%s", gt_number_label(few[k]).text);
    g_autofree char *from = number_text(low, is_date);
    g_autofree char *to = number_text(high, is_date);
    if (n_few == 0)
        gt_listing_add(&values, "%s to %s", from, to);
    set_values(entry, &values);
}

/* ---- Variables ---- */

static bool is_date(const gt_design *design, const gt_expression *expression) {
    const char *column = gt_expression_column(expression);
    const gt_column_format *format =
        column ? gt_column_formats_find(design->formats, column) : NULL;
    return format && format->kind == GT_FORMAT_DATE;
}

/* `values` is NULL for a variable of sparse rows. */
static json_t *describe_variable(const gt_frame *frame, const gt_variable_spec *spec,
                                 const char *role, const double *values) {
    bool has_dates = is_date(frame->design, spec->expression);
    const char *type = has_dates ? "date" : "number";
    json_t *entry =
        new_entry(gt_expression_name(spec->expression), role, spec->levels.count ? "factor" : type);
    if (!values)
        return entry;
    json_object_set_new(entry, "missing", gt_json_count(gt_count_nan(values, frame->n_rows)));
    if (spec->levels.count > 0)
        describe_levels(entry, &spec->levels, values, frame->n_rows);
    else
        describe_numbers(entry, values, frame->n_rows, has_dates);
    return entry;
}

/* Takes the entry, and lists it under the first column that the expression reads. */
static void add_entry(const column_report *self, const gt_expression *expression, json_t *entry) {
    for (size_t i = 0; i < expression->n_ops; i++) {
        const char *name = expression->ops[i].column;
        size_t column = 0;
        if (!name || !gt_table_lookup(self->table, name, &column))
            continue;
        if (!self->entries[column])
            self->entries[column] = json_array();
        if (entry)
            json_array_append_new(self->entries[column], g_steal_pointer(&entry));
    }
    json_decref(entry);
}

static void add_variable(const column_report *self, const gt_variable_spec *spec, const char *role,
                         const double *values) {
    add_entry(self, spec->expression, describe_variable(self->frame, spec, role, values));
}

static const char *text_column(const gt_variable_spec *spec) {
    return gt_expression_is_word(spec->expression) ? spec->expression->ops->column : NULL;
}

/* One entry stands for the words of a text that start at `first`. Returns their end. */
static size_t add_words(const column_report *self, size_t first) {
    const gt_design *design = self->frame->design;
    const char *column = text_column(&design->dense[first]);
    g_auto(gt_listing) words = {0};
    size_t end = first;
    for (; end < design->n_dense && g_strcmp0(text_column(&design->dense[end]), column) == 0; end++)
        gt_listing_add(&words, "%s", design->dense[end].expression->ops->word);
    json_t *entry = new_entry(column, "predictor", "words");
    set_values(entry, &words);
    add_entry(self, design->dense[first].expression, entry);
    return end;
}

static void add_variables(const column_report *self) {
    const gt_frame *frame = self->frame;
    const gt_design *design = frame->design;
    if (frame->y)
        add_variable(self, design->response_spec, "response", frame->y);
    for (size_t v = 0; v < design->n_dense;) {
        if (text_column(&design->dense[v])) {
            v = add_words(self, v);
            continue;
        }
        add_variable(self, &design->dense[v], "predictor", gt_frame_values(frame, v));
        v++;
    }
    for (size_t v = 0; v < design->n_sparse_variables; v++)
        add_variable(self, &design->sparse_variables[v], "predictor", NULL);
    if (design->offset)
        add_variable(self, design->offset, "offset", frame->offsets);
}

/* ---- Columns that give no variable ---- */

/* NULL unless an option gives the column a role. */
static const char *role_of(const column_report *self, size_t column) {
    const gt_frame_settings *settings = self->settings;
    const char *const roles[][2] = {{"weights", settings->weight_column},
                                    {"groups", settings->group_column},
                                    {"time", settings->time_column},
                                    {"folds", settings->fold_column}};
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        size_t named = 0;
        if (roles[i][1] && gt_table_find(self->table, roles[i][1], &named, NULL) && named == column)
            return roles[i][0];
    }
    return NULL;
}

static const char *why_unused(const column_report *self, size_t column) {
    if (self->settings->why_left_out[column])
        return self->settings->why_left_out[column];
    return gt_table_column(self->table, column)->row_names ? "row names" : "not in the formula";
}

static json_t *describe_other(const column_report *self, size_t column) {
    const char *role = role_of(self, column);
    json_t *entry = new_entry(gt_table_name(self->table, column), role ? role : "unused", NULL);
    if (!role)
        json_object_set_new(entry, "values", json_string(why_unused(self, column)));
    return entry;
}

static json_t *list_columns(const column_report *self) {
    add_variables(self);
    json_t *list = json_array();
    for (size_t column = 0; column < gt_table_n_columns(self->table); column++) {
        g_autoptr(json_t) entries = self->entries[column];
        if (entries)
            json_array_extend(list, entries);
        else
            json_array_append_new(list, describe_other(self, column));
    }
    const gt_design *design = self->frame->design;
    if (design->sparse_width > 0 && design->n_sparse_variables == 0) {
        g_autofree char *name = g_strdup_printf("%zu to %zu", design->sparse_base,
                                                design->sparse_base + design->sparse_width - 1);
        json_array_append_new(list, new_entry(name, "predictor", "sparse"));
    }
    return list;
}

json_t *gt_columns_to_json(const char *formula, const gt_table *table, const gt_options *options,
                           gt_frame **frame, gt_notes *notes, GError **error) {
    size_t width = gt_table_n_columns(table);
    g_autofree const char **reasons = GT_NEW(const char *, width, error);
    if (!reasons)
        return NULL;
    g_autofree json_t **entries = GT_NEW(json_t *, width, error);
    if (!entries)
        return NULL;
    gt_frame_settings settings = options->frame;
    settings.date_order = options->read.date_order;
    settings.why_left_out = reasons;
    settings.response_suffices = true;
    settings.lacks_response = !formula && !settings.target && !gt_table_implies_response(table);
    *frame = gt_frame_build(table, formula, &settings, notes, error);
    if (!*frame)
        return NULL;
    json_t *json = json_pack("{s:o, s:o}", "data", gt_json_text(gt_table_source(table)), "rows",
                             gt_json_count((*frame)->n_rows));
    if (!settings.lacks_response)
        gt_json_set_design(json, (*frame)->design);
    gt_json_set_notes(json, notes);
    json_object_set_new(json, "columns",
                        list_columns(&(column_report){table, *frame, &settings, entries}));
    return json;
}
