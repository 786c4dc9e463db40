#include "run/request_file.h"

#include "base/number.h"
#include "data/frame/variable_spec.h"
#include "data/table/table_internal.h"
#include "report/document/json_csv.h"
#include "run/run.h"
#include "search/setup/digest.h"
#include "space/grid/open_values.h"

/* ---- The grid ---- */

static json_t *value_to_json(gt_item item) {
    if (item.text)
        return gt_json_text(item.text);
    if (item.kind == GT_ITEM_BOOLEAN)
        return json_boolean(item.number != 0);
    if (!isfinite(item.number))
        return json_string(gt_number_format(item.number).text);
    return item.kind == GT_ITEM_INTEGER ? json_integer((json_int_t)item.number)
                                        : json_real(item.number);
}

/* A whole real is told from an integer by its member's name, since JSON writes both alike. */
static const char *const item_members[] = {
    [GT_ITEM_SYNTAX] = "syntax", [GT_ITEM_FIELD] = "cell",      [GT_ITEM_WORD] = "word",
    [GT_ITEM_REAL] = "real",     [GT_ITEM_INTEGER] = "integer", [GT_ITEM_BOOLEAN] = "boolean"};

static json_t *entries_to_json(const GArray *entries, size_t first, size_t end) {
    json_t *list = json_array();
    for (size_t i = first; i < end; i++) {
        const gt_grid_entry *entry = &g_array_index(entries, gt_grid_entry, i);
        json_array_append_new(list,
                              json_pack("{s:o, s:o, s:o*}", "name", gt_json_text(entry->name),
                                        item_members[entry->item.kind], value_to_json(entry->item),
                                        "widens", entry->item.widens ? json_true() : NULL));
    }
    return list;
}

void gt_json_set_grid(json_t *request, const gt_grid *grid) {
    json_object_set_new(request, "values", entries_to_json(grid->crossed, 0, grid->crossed->len));
    if (grid->rows->len == 0)
        return;
    json_t *rows = json_array();
    for (size_t i = 0; i < grid->rows->len; i++) {
        gt_grid_row row = g_array_index(grid->rows, gt_grid_row, i);
        json_array_append_new(rows, entries_to_json(grid->fields, row.first, row.end));
    }
    json_object_set_new(request, "rows", rows);
    json_object_set_new(request, "rows_from", gt_json_text(grid->file));
}

gt_item gt_item_from_json(const json_t *value) {
    double number = json_number_value(value);
    if (json_is_string(value))
        return (gt_item){.kind = GT_ITEM_WORD, .text = json_string_value(value)};
    if (json_is_boolean(value))
        return (gt_item){.kind = GT_ITEM_BOOLEAN, .number = json_is_true(value)};
    if (json_is_integer(value) && gt_is_exact_integer(number))
        return (gt_item){.kind = GT_ITEM_INTEGER, .number = number};
    return (gt_item){.kind = json_is_number(value) ? GT_ITEM_REAL : GT_ITEM_NONE, .number = number};
}

static gt_item item_of_entry(const json_t *entry) {
    gt_item_kind kind = GT_ITEM_SYNTAX;
    while (kind < GT_ITEM_BOOLEAN && !json_object_get(entry, item_members[kind]))
        kind++;
    gt_item item = gt_item_from_json(json_object_get(entry, item_members[kind]));
    if ((item.kind == GT_ITEM_WORD && kind < GT_ITEM_WORD) ||
        (item.kind == GT_ITEM_INTEGER && kind == GT_ITEM_REAL))
        item.kind = kind;
    item.source = GT_FROM_RUN;
    item.widens = json_is_true(json_object_get(entry, "widens"));
    return item;
}

static bool add_entries(gt_grid *grid, const json_t *entries) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *name = gt_member_text(json_array_get(entries, i), "name");
        gt_item item = item_of_entry(json_array_get(entries, i));
        if (!name || item.kind == GT_ITEM_NONE)
            return false;
        gt_grid_add(grid, name, item);
    }
    return json_is_array(entries);
}

gt_grid *gt_grid_from_json(const json_t *request) {
    g_autoptr(gt_grid) grid = gt_grid_new();
    if (!add_entries(grid, json_object_get(request, "values")))
        return NULL;
    const json_t *rows = json_object_get(request, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        gt_grid_add_row(grid, i + 1);
        if (!add_entries(grid, json_array_get(rows, i)))
            return NULL;
    }
    const char *file = gt_member_text(request, "rows_from");
    if (file && grid->rows->len > 0)
        grid->file = g_string_chunk_insert_const(grid->texts, file);
    return g_steal_pointer(&grid);
}

/* ---- The rest ---- */

bool gt_option_is_restored(const gt_option *option) {
    return !option->incidental && g_strcmp0(option->about.value, "FILE") != 0 &&
           g_strcmp0(option->about.value, "DIR") != 0;
}

/* The plugins' folder is kept to tell the user of. */
static json_t *options_to_json(const gt_options *options) {
    json_t *json = json_object();
    const gt_option *option = NULL;
    for (size_t i = 0; (option = gt_option_at(i)); i++) {
        const char *name = option->about.name;
        g_autofree char *value = gt_options_get(options, name);
        if (value && (gt_option_is_restored(option) || g_str_equal(name, "plugin-dir")))
            json_object_set_new(json, name, gt_json_text(value));
    }
    return json;
}

static void set_input(json_t *json, const char *member, const gt_table *table, const char *path,
                      const char *folder) {
    if (table || path)
        json_object_set_new(json, member, gt_input_to_json(table ? table->source : path, folder));
}

static bool has_callers_model(const gt_result *result) {
    for (size_t m = 0; m < result->n_learners; m++)
        if (result->learners[m].source.program ||
            gt_source_needs_caller(&result->learners[m].source))
            return true;
    return false;
}

/* By the time that the run is taken up again, a file of costs may be gone, and the data may have
 * their classes in another order, or another positive class. */
static void write_out_costs(json_t *options, const gt_design *design) {
    g_autoptr(json_t) rows = json_object();
    size_t n = design->n_classes;
    for (size_t actual = 0; actual < n; actual++) {
        json_t *row = json_object();
        for (size_t predicted = 0; predicted < n; predicted++)
            json_object_set_new(row, design->classes[predicted],
                                json_real(design->costs[actual * n + predicted]));
        json_object_set_new(rows, design->classes[actual], row);
    }
    g_autofree char *text = json_dumps(rows, JSON_COMPACT);
    json_object_set_new(options, "costs", gt_json_text(text));
}

/* Where "auto" kept a factor that is otherwise encoded, a fit of one of its candidates must too. */
static void write_out_max_levels(json_t *options, const gt_design *design) {
    for (size_t v = 0; v < design->n_dense; v++)
        if (design->dense[v].levels.count > GT_DEFAULT_MAX_LEVELS && !gt_has_many_levels(design, v))
            json_object_set_new(options, "max-levels", json_sprintf("%zu", design->max_levels));
}

json_t *gt_job_to_json(const gt_job *job, const gt_result *result) {
    const gt_options *options = job->options;
    json_t *json = json_pack("{s:i, s:o, s:o, s:o}", "format", GT_REQUEST_FORMAT, "models",
                             gt_json_text(job->models), "formula", gt_json_text(job->formula),
                             "options", options_to_json(options));
    if (options->costs)
        write_out_costs(json_object_get(json, "options"), result->frame->design);
    if (result->is_auto)
        write_out_max_levels(json_object_get(json, "options"), result->frame->design);
    g_autoptr(gt_grid) none = gt_grid_new();
    gt_json_set_grid(json, result->is_auto ? none : gt_request_grid(result->request));
    set_input(json, "data", job->data, NULL, options->out);
    set_input(json, "validation", options->validation_data, options->validation, options->out);
    set_input(json, "test", options->test_data, options->test, options->out);
    g_autofree char *digest = gt_request_digest(result, options);
    json_object_set_new(json, "digest", gt_json_text(digest));
    json_object_set_new(json, "weights_digest", gt_json_text(result->weights_digest));
    json_object_set_new(json, "from_caller",
                        json_pack("{s:b, s:b, s:b}", "model", has_callers_model(result), "splits",
                                  options->splits.listed.count > 0, "metric",
                                  options->own_metrics && !options->metric));
    return json;
}
