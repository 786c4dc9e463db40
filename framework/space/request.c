#include "space/request.h"

#include "base/number.h"
#include "data/store.h"
#include "space/list.h"

#include <string.h>

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

struct gt_request {
    size_t n_models;
    gt_wishes *wishes;
    GStringChunk *texts;
    gt_task task;
    char *task_reason;
};

const gt_wishes *gt_request_wishes(const gt_request *request, const gt_schema *schema) {
    for (size_t i = 0; request && i < request->n_models; i++)
        if (request->wishes[i].schema == schema)
            return &request->wishes[i];
    for (size_t i = 0; request && i < request->n_models; i++)
        if (request->wishes[i].schema->table == schema->table)
            return &request->wishes[i];
    return NULL;
}

bool gt_wishes_read(const gt_wishes *wishes, const gt_assignment *assignment,
                    const gt_reading *reading, gt_axis *axis, GError **error) {
    bool read = gt_axis_read(axis, reading, assignment->parameter, assignment->text, error);
    if (read && assignment->line > 0 && axis->several)
        read = BAD(error, "\"%s\" is several values; give each its own row", assignment->text);
    if (read)
        return true;
    g_prefix_error(error, "%s: %s: ", wishes->schema->table->name,
                   wishes->schema->parameters[assignment->parameter].name);
    if (assignment->line > 0)
        g_prefix_error(error, "%s:%zu: ", wishes->file, assignment->line);
    return false;
}

/* ---- Names ---- */

static const char *model_name(const gt_request *request, size_t model) {
    return request->wishes[model].schema->table->name;
}

/* Whether `name` is for this model: it has no prefix, or the model's. */
static bool addresses(const gt_request *request, size_t model, const char *name) {
    const char *colon = strchr(name, ':');
    const char *own = model_name(request, model);
    return !colon || (strlen(own) == (size_t)(colon - name) && g_str_has_prefix(name, own));
}

static const char *without_prefix(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static size_t find_parameter(const gt_request *request, size_t model, const char *name) {
    return addresses(request, model, name)
               ? gt_schema_find(request->wishes[model].schema, without_prefix(name))
               : GT_NONE;
}

static bool check_model(const gt_request *request, const char *name, size_t length,
                        GError **error) {
    g_autofree char *model = g_strndup(name, length);
    g_autofree const char **known = g_new0(const char *, request->n_models + 1);
    for (size_t i = 0; i < request->n_models; i++)
        known[i] = model_name(request, i);
    if (g_strv_contains(known, model))
        return true;
    g_autofree char *hint = gt_suggest(model, known, request->n_models);
    return BAD(error, "\"%s\" is not one of the models given%s", model, hint);
}

/* Why a model lacks a parameter that the host adds to others; NULL for any other name. */
static const char *host_hint(const char *name) {
    return strcmp(name, "threshold") == 0       ? "; it needs a classifier with probabilities"
           : strcmp(name, "class.weights") == 0 ? "; it needs a classifier that takes weights"
                                                : NULL;
}

static void add_names(GPtrArray *known, const gt_schema *schema) {
    for (size_t i = 0; i < schema->n_parameters; i++) {
        const char *name = schema->parameters[i].name;
        if (!g_ptr_array_find_with_equal_func(known, name, g_str_equal, NULL))
            g_ptr_array_add(known, (void *)name);
    }
}

static bool check_name(const gt_request *request, const char *name, GError **error) {
    const char *bare = without_prefix(name);
    if (bare != name && !check_model(request, name, (size_t)(bare - name) - 1, error))
        return false;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(GString) models = g_string_new(NULL);
    size_t n_addressed = 0;
    for (size_t model = 0; model < request->n_models; model++) {
        if (find_parameter(request, model, name) != GT_NONE)
            return true;
        if (!addresses(request, model, name))
            continue;
        add_names(known, request->wishes[model].schema);
        g_string_append_printf(models, "%s%s", n_addressed++ ? ", " : "",
                               model_name(request, model));
    }
    g_autofree char *near = gt_suggest(bare, (const char *const *)known->pdata, known->len);
    const char *hint = host_hint(bare) ? host_hint(bare) : near;
    return BAD(error, "%s %s no parameter \"%s\"%s", models->str, n_addressed > 1 ? "have" : "has",
               bare, *hint ? hint : "; `gridtune models MODEL` lists them");
}

/* ---- Typed values ---- */

static const char *skip_blanks(const char *text) {
    while (g_ascii_isspace(*text))
        text++;
    return text;
}

/* The length of the name if `text` starts with "NAME=", and otherwise 0. */
static size_t name_length(const char *text) {
    size_t length = 0;
    while (text[length] && !g_ascii_isspace(text[length]) && !strchr("=,/<>\"(", text[length]))
        length++;
    return *skip_blanks(text + length) == '=' ? length : 0;
}

/* Values may hold blanks, as a class's name may, so they run up to the next "NAME=". */
static const char *end_of_values(const char *text) {
    while (*text) {
        const char *word = skip_blanks(text);
        if (word != text && name_length(word) > 0)
            break;
        text = word == text ? gt_list_skip(text) : word;
    }
    return text;
}

static bool assign(gt_request *request, const char *name, const char *text, GError **error) {
    if (!check_name(request, name, error))
        return false;
    for (size_t model = 0; model < request->n_models; model++) {
        gt_assignment assignment = {.parameter = find_parameter(request, model, name),
                                    .text = text};
        if (assignment.parameter != GT_NONE)
            g_array_append_val(request->wishes[model].typed, assignment);
    }
    return true;
}

static bool read_typed(gt_request *request, const char *text, GError **error) {
    if (!g_utf8_validate(text, -1, NULL))
        return BAD(error, "the parameters' values are not valid UTF-8");
    for (text = skip_blanks(text); *text;) {
        size_t length = name_length(text);
        if (length == 0)
            return BAD(error, "\"%.*s\" is not NAME=VALUES; write it like cost=1,10",
                       (int)strcspn(text, " \t\n"), text);
        g_autofree char *name = g_strndup(text, length);
        const char *start = strchr(text, '=') + 1;
        const char *end = end_of_values(start);
        if (!assign(request, name, g_string_chunk_insert_len(request->texts, start, end - start),
                    error))
            return false;
        text = skip_blanks(end);
    }
    return true;
}

/* ---- Grid files ---- */

/* NULL for an empty cell. */
static const char *cell_text(gt_request *request, const gt_table *file, size_t row, size_t column) {
    double number = gt_table_number(file, row, column);
    if (isnan(number))
        return NULL;
    /* A file may write its numbers with a decimal comma. */
    gt_number_text plain = gt_number_format(number);
    return g_string_chunk_insert_const(
        request->texts, number == GT_WORD ? gt_table_text(file, row, column) : plain.text);
}

/* A column's name, or the one parameter's that differs from it only in case. */
static const char *column_name(const gt_request *request, const gt_table *file, size_t column) {
    const char *name = gt_table_name(file, column);
    if (check_name(request, name, NULL))
        return name;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t model = 0; model < request->n_models; model++)
        add_names(known, request->wishes[model].schema);
    const char *alike = NULL;
    for (size_t i = 0; i < known->len; i++) {
        if (g_ascii_strcasecmp(known->pdata[i], name) != 0)
            continue;
        if (alike)
            return name;
        alike = known->pdata[i];
    }
    return alike ? alike : name;
}

/* In a table of one column, the reader keeps such rows. */
static bool is_blank_row(const gt_table *file, size_t row) {
    return gt_table_n_columns(file) == 1 && !*gt_table_text(file, row, 0);
}

/* The column that says which model a row is for, or GT_NONE. */
static size_t find_model_column(const gt_request *request, const gt_table *file) {
    for (size_t column = 0; column < gt_table_n_columns(file); column++)
        if (g_ascii_strcasecmp(gt_table_name(file, column), "model") == 0 &&
            !check_name(request, "model", NULL))
            return column;
    return GT_NONE;
}

static bool is_given(const gt_wishes *wishes, size_t parameter) {
    for (size_t i = 0; i < wishes->typed->len; i++)
        if (g_array_index(wishes->typed, gt_assignment, i).parameter == parameter)
            return true;
    for (size_t i = 0; i < wishes->columns->len; i++)
        if (g_array_index(wishes->columns, size_t, i) == parameter)
            return true;
    return false;
}

/* Notes the model's columns, and appends their places in the file to `places`. */
static bool take_columns(gt_request *request, size_t model, const gt_table *file, GArray *places,
                         GError **error) {
    gt_wishes *wishes = &request->wishes[model];
    for (size_t column = 0; column < gt_table_n_columns(file); column++) {
        const char *name = column_name(request, file, column);
        size_t parameter = find_parameter(request, model, name);
        if (parameter == GT_NONE)
            continue;
        if (is_given(wishes, parameter))
            return BAD(error, "the column \"%s\" repeats a parameter; give it in one place", name);
        g_array_append_val(wishes->columns, parameter);
        g_array_append_val(places, column);
    }
    return true;
}

static bool take_rows(gt_request *request, size_t model, const gt_table *file, size_t model_column,
                      GError **error) {
    gt_wishes *wishes = &request->wishes[model];
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(size_t));
    if (!take_columns(request, model, file, places, error))
        return false;
    for (size_t row = 0; row < gt_table_n_rows(file); row++) {
        if (is_blank_row(file, row))
            continue;
        const char *name =
            model_column == GT_NONE ? NULL : cell_text(request, file, row, model_column);
        if (name && strcmp(name, model_name(request, model)) != 0) {
            if (!check_model(request, name, strlen(name), error))
                return false;
            continue;
        }
        for (size_t i = 0; i < places->len; i++) {
            gt_assignment cell = {
                .parameter = g_array_index(wishes->columns, size_t, i),
                .text = cell_text(request, file, row, g_array_index(places, size_t, i)),
                .line = gt_table_row(file, row)->line};
            g_array_append_val(wishes->cells, cell);
        }
    }
    wishes->file = g_string_chunk_insert_const(request->texts, gt_table_source(file));
    return places->len == 0 || wishes->cells->len > 0 ||
           BAD(error, "no row is for %s; add one", model_name(request, model));
}

static bool read_file(gt_request *request, const gt_table *file, GError **error) {
    size_t model_column = find_model_column(request, file);
    bool read = gt_table_n_rows(file) <= GT_MOST_CANDIDATES ||
                BAD(error, "it has more than the limit of %zu rows", GT_MOST_CANDIDATES);
    for (size_t column = 0; read && column < gt_table_n_columns(file); column++)
        read = column == model_column || gt_table_column(file, column)->row_names ||
               check_name(request, column_name(request, file, column), error);
    for (size_t model = 0; read && model < request->n_models; model++)
        read = take_rows(request, model, file, model_column, error);
    if (!read)
        g_prefix_error(error, "%s: ", gt_table_source(file));
    return read;
}

/* ---- Checking, and the task ---- */

static void force_task(gt_request *request, bool classifies, bool regresses, const char *name,
                       const char *word) {
    if (request->task != GT_TASK_UNKNOWN || classifies == regresses)
        return;
    request->task = classifies ? GT_CLASSIFICATION : GT_REGRESSION;
    request->task_reason = g_strjoin("=", name, word, NULL);
}

static void force_by_choices(gt_request *request, const gt_schema *schema, size_t parameter,
                             const gt_axis *axis) {
    const gt_rule *rule = gt_schema_rule(schema, parameter);
    for (size_t i = 0; i < axis->values->len; i++) {
        gridtune_value value = gt_axis_value(axis, i);
        gt_choices choice = gt_choice_bit((size_t)value.number);
        force_task(request, rule->choices[GT_CLASSIFICATION] & choice,
                   rule->choices[GT_REGRESSION] & choice, schema->parameters[parameter].name,
                   value.word);
    }
}

static bool says_default(const char *text) {
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return strstr(lower, "default");
}

static bool check_assignments(gt_request *request, const gt_wishes *wishes,
                              const GArray *assignments, GError **error) {
    const gt_schema *schema = wishes->schema;
    gt_reading reading = {.schema = schema, .levels = 2, .words = request->texts};
    size_t n_values = 0;
    for (size_t i = 0; i < assignments->len; i++) {
        const gt_assignment *assignment = &g_array_index(assignments, gt_assignment, i);
        g_auto(gt_axis) axis = {0};
        if (!assignment->text)
            continue;
        if (!gt_wishes_read(wishes, assignment, &reading, &axis, error))
            return false;
        n_values += assignment->line == 0 ? axis.values->len : 0;
        if (n_values > 2 * GT_MOST_CANDIDATES)
            return BAD(error, "%s is given more than the limit of %zu values; take larger steps",
                       schema->table->name, 2 * GT_MOST_CANDIDATES);
        /* What "default" stands for follows the task, and so cannot settle it. */
        if (schema->parameters[assignment->parameter].type == GRIDTUNE_CHOICE &&
            !says_default(assignment->text))
            force_by_choices(request, schema, assignment->parameter, &axis);
    }
    return true;
}

gt_request *gt_request_new(const char *values, const gt_table *grid_file,
                           const gt_schema *const *schemas, size_t n_schemas, GError **error) {
    g_autoptr(gt_request) request = g_new0(gt_request, 1);
    request->n_models = n_schemas;
    request->wishes = g_new0(gt_wishes, n_schemas);
    request->texts = g_string_chunk_new(256);
    for (size_t i = 0; i < n_schemas; i++) {
        request->wishes[i] = (gt_wishes){
            .schema = schemas[i],
            .typed = g_array_new(FALSE, FALSE, sizeof(gt_assignment)),
            .columns = g_array_new(FALSE, FALSE, sizeof(size_t)),
            .cells = g_array_new(FALSE, FALSE, sizeof(gt_assignment)),
        };
        force_task(request, gt_schema_serves(schemas[i], GT_CLASSIFICATION),
                   gt_schema_serves(schemas[i], GT_REGRESSION), schemas[i]->table->name, NULL);
    }
    if ((values && !read_typed(request, values, error)) ||
        (grid_file && !read_file(request, grid_file, error)))
        return NULL;
    for (size_t i = 0; i < n_schemas; i++) {
        const gt_wishes *wishes = &request->wishes[i];
        if (!check_assignments(request, wishes, wishes->typed, error) ||
            !check_assignments(request, wishes, wishes->cells, error))
            return NULL;
    }
    return g_steal_pointer(&request);
}

gt_task gt_request_task(const gt_request *request, const char **reason) {
    if (reason && request->task != GT_TASK_UNKNOWN)
        *reason = request->task_reason;
    return request->task;
}

void gt_request_free(gt_request *request) {
    if (!request)
        return;
    for (size_t i = 0; i < request->n_models; i++) {
        g_array_unref(request->wishes[i].typed);
        g_array_unref(request->wishes[i].columns);
        g_array_unref(request->wishes[i].cells);
    }
    g_free(request->wishes);
    g_string_chunk_free(request->texts);
    g_free(request->task_reason);
    g_free(request);
}
