/* Writes and reads designs: as JSON for model files, which docs/formats/design-and-recipe.md
 * describes, and packed for workers. */
#include "base/memory.h"
#include "data/frame/column_format.h"
#include "data/frame/variable_spec.h"

#include <stdlib.h>

static const char *const task_names[] = {"", "classification", "regression", NULL};
static const char *const coding_names[] = {"onehot", "r", NULL};
static const char *const missing_names[] = {"impute", "indicate", "drop", "fail", NULL};

static json_t *spec_to_json(const gt_variable_spec *spec) {
    json_t *json = json_pack("{ss}", "expression", spec->expression->text);
    if (spec->levels.count > 0) {
        json_t *levels = json_array();
        for (size_t code = 0; code < spec->levels.count; code++)
            json_array_append_new(levels, json_string(spec->levels.names[code]));
        json_object_set_new(json, "levels", levels);
    }
    if (spec->has_missing)
        json_object_set_new(json, "has_missing", json_true());
    return json;
}

static json_t *term_to_json(const gt_term *term) {
    json_t *json = json_array();
    for (size_t k = 0; k < term->degree; k++)
        json_array_append_new(json, json_integer(term->variables[k]));
    return json;
}

static json_t *specs_to_json(const gt_variable_spec *specs, size_t count) {
    json_t *json = json_array();
    for (size_t v = 0; v < count; v++)
        json_array_append_new(json, spec_to_json(&specs[v]));
    return json;
}

static json_t *terms_to_json(const gt_writer *terms) {
    json_t *json = json_array();
    for (size_t t = 0; t < gt_terms_count(terms); t++)
        json_array_append_new(json, term_to_json(gt_terms_at(terms, t)));
    return json;
}

json_t *gt_design_costs_to_json(const gt_design *design) {
    json_t *rows = design->costs ? json_array() : NULL;
    for (size_t actual = 0; rows && actual < design->n_classes; actual++) {
        json_t *row = json_array();
        for (size_t k = 0; k < design->n_classes; k++)
            json_array_append_new(row, json_real(design->costs[actual * design->n_classes + k]));
        json_array_append_new(rows, row);
    }
    return rows;
}

/* Takes `variables` and `terms`. */
static json_t *to_json_with(const gt_design *design, json_t *variables, json_t *terms) {
    json_t *sparse = design->sparse_width
                         ? json_pack("{sI sI}", "base", (json_int_t)design->sparse_base, "width",
                                     (json_int_t)design->sparse_width)
                         : NULL;
    if (design->n_sparse_variables > 0)
        json_object_set_new(sparse, "variables",
                            specs_to_json(design->sparse_variables, design->n_sparse_variables));
    return json_pack(
        "{ss ss ss so sI ss* ss ss so so so* so* so* so* so* so*}", "formula", design->formula,
        "task", task_names[design->task], "task_reason", design->task_reason, "response",
        spec_to_json(design->response_spec), "positive", (json_int_t)design->positive, "weights",
        design->weight_column, "coding", coding_names[design->coding], "missing",
        missing_names[design->missing], "variables", variables, "terms", terms, "sparse", sparse,
        "decimal_comma", design->mark == GT_MARK_COMMA ? json_true() : NULL, "offset",
        design->offset ? spec_to_json(design->offset) : NULL, "max_levels",
        design->max_levels ? json_integer((json_int_t)design->max_levels) : NULL, "costs",
        gt_design_costs_to_json(design), "minimises_cost",
        design->minimises_cost ? json_true() : NULL);
}

json_t *gt_design_to_json(const gt_design *design) {
    json_t *json = to_json_with(design, specs_to_json(design->dense, design->n_dense),
                                terms_to_json(&design->terms));
    /* These say how to read later files. A packed design lacks them, since workers read none. */
    if (design->mark == GT_MARK_POINT)
        json_object_set_new(json, "decimal_point", json_true());
    if (design->na)
        json_object_set_new(json, "na", json_string(design->na));
    if (design->formats->len > 0)
        json_object_set_new(json, "formats", gt_column_formats_to_json(design->formats));
    if (design->verbatim)
        json_object_set_new(json, "verbatim", json_true());
    return json;
}

static bool refuse(const char *part, GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the stored design is damaged: bad %s", part);
}

/* NULL unless `json` is text that can stand in a C string. */
static const char *text_of(const json_t *json) {
    const char *text = json_string_value(json);
    return text && g_utf8_validate_len(text, json_string_length(json), NULL) ? text : NULL;
}

static bool read_choice(const json_t *json, const char *key, const char *const *names,
                        unsigned *choice, GError **error) {
    const char *text = text_of(json_object_get(json, key));
    for (*choice = 0; text && *text && names[*choice]; ++*choice)
        if (strcmp(text, names[*choice]) == 0)
            return true;
    return refuse(key, error);
}

static bool read_size(const json_t *json, size_t end, size_t *size) {
    *size = (size_t)json_integer_value(json);
    return json_is_integer(json) && *size < end;
}

static bool read_levels(const json_t *json, gt_levels *levels, GError **error) {
    size_t count = json_array_size(json);
    if (count == 0 || count > GT_MAX_COLUMNS)
        return refuse("levels", error);
    g_auto(GStrv) names = GT_NEW(char *, count + 1, error);
    if (!names)
        return false;
    for (size_t code = 0; code < count; code++) {
        names[code] = g_strdup(text_of(json_array_get(json, code)));
        if (!names[code])
            return refuse("levels", error);
    }
    if (!gt_levels_init(levels, g_steal_pointer(&names)))
        return refuse("levels", error);
    return true;
}

static bool read_spec(const json_t *json, gt_variable_spec *spec, GError **error) {
    const char *text = text_of(json_object_get(json, "expression"));
    const json_t *levels = json_object_get(json, "levels");
    const json_t *has_missing = json_object_get(json, "has_missing");
    spec->expression = text ? gt_expression_parse(text, NULL) : NULL;
    spec->has_missing = json_is_true(has_missing);
    if (!spec->expression || (spec->expression->factor && !levels) ||
        (has_missing && !json_is_boolean(has_missing)))
        return refuse("variable", error);
    if (!levels)
        return true;
    return read_levels(levels, &spec->levels, error);
}

static bool read_variables(const json_t *json, gt_variable_spec **specs, size_t *n_specs,
                           GError **error) {
    size_t count = json_array_size(json);
    if (!json_is_array(json) || count > GT_MAX_COLUMNS)
        return refuse("variables", error);
    *specs = GT_NEW(gt_variable_spec, count, error);
    if (!*specs)
        return false;
    *n_specs = count;
    for (size_t v = 0; v < count; v++)
        if (!read_spec(json_array_get(json, v), &(*specs)[v], error))
            return false;
    return true;
}

static bool read_term(const json_t *json, size_t n_variables, gt_term *term) {
    if (json_array_size(json) == 0 || json_array_size(json) > GT_MAX_DEGREE)
        return false;
    *term = (gt_term){.degree = (uint32_t)json_array_size(json)};
    for (size_t k = 0; k < term->degree; k++) {
        size_t variable = 0;
        if (!read_size(json_array_get(json, k), n_variables, &variable) ||
            (k > 0 && variable <= term->variables[k - 1]))
            return false;
        term->variables[k] = (uint32_t)variable;
    }
    return true;
}

static bool read_terms(const json_t *json, gt_design *design, GError **error) {
    size_t count = json_array_size(json);
    if (!json_is_array(json) || count > GT_MAX_COLUMNS || (count == 0) != (design->n_dense == 0))
        return refuse("terms", error);
    gt_term term = {0};
    for (size_t t = 0; t < count; t++) {
        uint32_t least_degree = term.degree;
        if (!read_term(json_array_get(json, t), design->n_dense, &term) ||
            term.degree < least_degree)
            return refuse("terms", error);
        gt_terms_add(&design->terms, term);
    }
    return true;
}

static bool read_sparse_variables(const json_t *json, gt_design *design, GError **error) {
    if (!json)
        return true;
    if (!read_variables(json, &design->sparse_variables, &design->n_sparse_variables, error))
        return false;
    size_t width = 0;
    for (size_t v = 0; v < design->n_sparse_variables; v++) {
        if (!gt_expression_column(design->sparse_variables[v].expression))
            return refuse("sparse variable", error);
        width += gt_sparse_variable_width(&design->sparse_variables[v]);
    }
    if (width == 0 || width != design->sparse_width)
        return refuse("sparse width", error);
    return true;
}

static bool read_sparse(const json_t *json, gt_design *design, GError **error) {
    bool read = !json || (read_size(json_object_get(json, "base"), 2, &design->sparse_base) &&
                          read_size(json_object_get(json, "width"), GT_MAX_SPARSE_COLUMNS + 1,
                                    &design->sparse_width));
    if (!read || (design->sparse_width > 0 && design->n_dense > 0))
        return refuse("sparse width", error);
    return read_sparse_variables(json_object_get(json, "variables"), design, error);
}

static bool read_settings(const json_t *json, gt_design *design, GError **error) {
    unsigned task = 0;
    unsigned coding = 0;
    unsigned missing = 0;
    if (!read_choice(json, "task", task_names, &task, error))
        return false;
    if (!read_choice(json, "coding", coding_names, &coding, error))
        return false;
    if (!read_choice(json, "missing", missing_names, &missing, error))
        return false;
    const json_t *max_levels = json_object_get(json, "max_levels");
    if (max_levels && !read_size(max_levels, GT_MAX_COLUMNS + 1, &design->max_levels))
        return refuse("max_levels", error);
    design->task = (gt_task)task;
    design->coding = (gt_coding)coding;
    design->missing = (gt_missing)missing;
    if (json_is_true(json_object_get(json, "decimal_comma")))
        design->mark = GT_MARK_COMMA;
    else if (json_is_true(json_object_get(json, "decimal_point")))
        design->mark = GT_MARK_POINT;
    design->na = g_strdup(text_of(json_object_get(json, "na")));
    design->verbatim = json_is_true(json_object_get(json, "verbatim"));
    const json_t *formats = json_object_get(json, "formats");
    if (formats && !gt_column_formats_from_json(formats, design->formats))
        return refuse("formats", error);
    const json_t *weights = json_object_get(json, "weights");
    design->weight_column = g_strdup(text_of(weights));
    design->formula = g_strdup(text_of(json_object_get(json, "formula")));
    design->task_reason = g_strdup(text_of(json_object_get(json, "task_reason")));
    if (!design->formula || !design->task_reason || (weights && !design->weight_column))
        return refuse("text", error);
    return true;
}

static bool read_response(const json_t *json, gt_design *design, GError **error) {
    if (!read_spec(json_object_get(json, "response"), design->response_spec, error))
        return false;
    size_t n_classes = design->response_spec->levels.count;
    bool fits_task = design->task == GT_REGRESSION ? n_classes == 0
                                                   : n_classes >= 2 && n_classes <= GT_MAX_CLASSES;
    if (!fits_task ||
        !read_size(json_object_get(json, "positive"), MAX(n_classes, 1), &design->positive))
        return refuse("classes", error);
    return true;
}

static bool read_offset(const json_t *json, gt_design *design, GError **error) {
    if (!json)
        return true;
    design->offset = g_new0(gt_variable_spec, 1);
    if (!read_spec(json, design->offset, error))
        return false;
    if (design->offset->expression->kind != GT_EXPRESSION_OFFSET ||
        design->offset->levels.count > 0)
        return refuse("offset", error);
    return true;
}

static bool read_costs(const json_t *json, gt_design *design, GError **error) {
    const json_t *rows = json_object_get(json, "costs");
    size_t n = design->response_spec->levels.count;
    if (!rows)
        return true;
    if (n == 0 || json_array_size(rows) != n)
        return refuse("costs", error);
    design->minimises_cost = json_is_true(json_object_get(json, "minimises_cost"));
    design->costs = GT_NEW(double, n *n, error);
    for (size_t i = 0; design->costs && i < n * n; i++) {
        const json_t *cost = json_array_get(json_array_get(rows, i / n), i % n);
        if (!json_is_number(cost))
            return refuse("costs", error);
        design->costs[i] = json_number_value(cost);
    }
    return design->costs != NULL;
}

/* Reads all but the variables and the terms, which `design` already has. */
static bool read_rest(const json_t *json, gt_design *design, GError **error) {
    if (!read_settings(json, design, error))
        return false;
    if (!read_response(json, design, error))
        return false;
    if (!read_costs(json, design, error))
        return false;
    if (!read_offset(json_object_get(json, "offset"), design, error))
        return false;
    if (!read_sparse(json_object_get(json, "sparse"), design, error))
        return false;
    return gt_design_complete(design, error);
}

gt_design *gt_design_from_json(const json_t *json, GError **error) {
    g_autoptr(gt_design) design = gt_design_new();
    if (!read_variables(json_object_get(json, "variables"), &design->dense, &design->n_dense,
                        error))
        return NULL;
    if (!read_terms(json_object_get(json, "terms"), design, error))
        return NULL;
    return read_rest(json, design, error) ? g_steal_pointer(&design) : NULL;
}

static void pack_json(json_t *json, gt_writer *writer) {
    char *text = json_dumps(json, JSON_COMPACT);
    writer->failed |= !text;
    gt_write_text(writer, text);
    free(text);
    json_decref(json);
}

static json_t *unpack_json(gt_reader *reader) {
    const char *text = gt_read_text(reader);
    return text ? json_loads(text, 0, NULL) : NULL;
}

/* A column of numbers is packed as its name, and any other variable as NULL and then JSON. */
void gt_design_pack(const gt_design *design, gt_writer *writer) {
    pack_json(to_json_with(design, json_null(), json_null()), writer);
    gt_write_count(writer, design->n_dense);
    for (size_t v = 0; v < design->n_dense; v++) {
        const gt_variable_spec *spec = &design->dense[v];
        const char *column = gt_expression_column(spec->expression);
        bool bare = column && spec->levels.count == 0 && !spec->has_missing &&
                    strcmp(column, gt_expression_name(spec->expression)) == 0;
        gt_write_text(writer, bare ? column : NULL);
        if (!bare)
            pack_json(spec_to_json(spec), writer);
    }
    gt_write_count(writer, design->terms.size);
    gt_write_array(writer, design->terms.bytes, design->terms.size, 1);
}

static bool unpack_variables(gt_reader *reader, gt_design *design, GError **error) {
    size_t count = gt_read_count(reader);
    design->dense = GT_NEW(gt_variable_spec, count, error);
    if (!design->dense)
        return false;
    design->n_dense = count;
    for (size_t v = 0; v < count; v++) {
        const char *column = gt_read_text(reader);
        g_autoptr(json_t) json = column ? NULL : unpack_json(reader);
        if (column)
            design->dense[v].expression = gt_expression_of_column(column);
        else if (!read_spec(json, &design->dense[v], error))
            return false;
    }
    return true;
}

gt_design *gt_design_unpack(gt_reader *reader, GError **error) {
    g_autoptr(gt_design) design = gt_design_new();
    g_autoptr(json_t) json = unpack_json(reader);
    if (!unpack_variables(reader, design, error))
        return NULL;
    size_t size = gt_read_count(reader);
    const void *terms = gt_read_array(reader, size, 1);
    gt_write_bytes(&design->terms, terms, terms ? size : 0);
    return read_rest(json, design, error) ? g_steal_pointer(&design) : NULL;
}
