/* Sorts a grid's explicit candidates among the models of a request. */
#include "base/number.h"
#include "space/request/request_internal.h"

#include <string.h>

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

/* The name of the column that says which model a row is for; NULL if there is none. */
static const char *find_model_column(const gt_request *request) {
    if (gt_request_check_name(request, "model", NULL))
        return NULL;
    const GPtrArray *columns = request->grid->columns;
    for (size_t i = 0; i < columns->len; i++)
        if (g_ascii_strcasecmp(columns->pdata[i], "model") == 0)
            return columns->pdata[i];
    return NULL;
}

/* A file's headings may differ from the parameters' names in case. */
static const char *parameter_name(const gt_request *request, const char *column) {
    return request->grid->file ? gt_request_spell(request, column) : column;
}

static bool is_given(const gt_model_request *model, size_t parameter) {
    for (size_t i = 0; i < model->crossed->len; i++)
        if (g_array_index(model->crossed, gt_assignment, i).parameter == parameter)
            return true;
    for (size_t i = 0; i < model->columns->len; i++)
        if (g_array_index(model->columns, size_t, i) == parameter)
            return true;
    return false;
}

/* Fills the model's `columns`, and appends their names in the grid to `names`. */
static bool take_columns(gt_request *request, size_t index, GPtrArray *names, GError **error) {
    gt_model_request *model = &request->models[index];
    const GPtrArray *columns = request->grid->columns;
    for (size_t i = 0; i < columns->len; i++) {
        const char *name = parameter_name(request, columns->pdata[i]);
        size_t parameter = gt_request_find(request, index, name);
        if (parameter == GT_NONE)
            continue;
        if (is_given(model, parameter))
            return BAD(error, "the column \"%s\" repeats a parameter; give it in one place", name);
        g_array_append_val(model->columns, parameter);
        g_ptr_array_add(names, columns->pdata[i]);
    }
    return true;
}

/* Sets `*item` to the row's value in that column, or to GT_ITEM_NONE. */
static bool find_field(const gt_grid *grid, gt_grid_row row, const char *column, gt_item *item,
                       GError **error) {
    *item = (gt_item){.kind = GT_ITEM_NONE};
    for (size_t i = row.first; i < row.end; i++) {
        const gt_grid_entry *field = &g_array_index(grid->fields, gt_grid_entry, i);
        if (field->name != column)
            continue;
        if (item->kind != GT_ITEM_NONE)
            return BAD(error, "row %zu gives %s two values; give each its own row", row.line,
                       column);
        *item = field->item;
    }
    return true;
}

static bool take_row(gt_model_request *model, const gt_grid *grid, gt_grid_row row,
                     const GPtrArray *names, GError **error) {
    for (size_t i = 0; i < names->len; i++) {
        gt_assignment field = {.parameter = g_array_index(model->columns, size_t, i),
                               .line = row.line};
        field.by_alias = gt_name_is_alias(model->schema, field.parameter, names->pdata[i]);
        if (!find_field(grid, row, names->pdata[i], &field.item, error))
            return false;
        g_array_append_val(model->fields, field);
    }
    return true;
}

static bool take_rows(gt_request *request, size_t index, const char *model_column, GError **error) {
    const gt_grid *grid = request->grid;
    gt_model_request *model = &request->models[index];
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    if (!take_columns(request, index, names, error))
        return false;
    for (size_t i = 0; i < grid->rows->len; i++) {
        gt_grid_row row = g_array_index(grid->rows, gt_grid_row, i);
        gt_item owner;
        if (!find_field(grid, row, model_column, &owner, error))
            return false;
        gt_number_text number = gt_number_format(owner.number);
        const char *name = owner.kind == GT_ITEM_NONE ? gt_request_model(request, index)
                           : owner.text               ? owner.text
                                                      : number.text;
        bool is_own = strcmp(name, gt_request_model(request, index)) == 0;
        if (!is_own && !gt_request_check_model(request, name, strlen(name), error))
            return false;
        if (is_own && !take_row(model, grid, row, names, error))
            return false;
    }
    if (names->len > 0 && model->fields->len == 0)
        return BAD(error, "no row is for %s; add one", gt_request_model(request, index));
    model->file = grid->file;
    model->lists_candidates = names->len > 0 || (!grid->file && grid->rows->len > 0);
    return true;
}

bool gt_request_take_rows(gt_request *request, GError **error) {
    const char *model_column = find_model_column(request);
    const GPtrArray *columns = request->grid->columns;
    for (size_t i = 0; i < columns->len; i++)
        if (columns->pdata[i] != model_column &&
            !gt_request_check_name(request, parameter_name(request, columns->pdata[i]), error))
            return false;
    for (size_t index = 0; index < request->n_models; index++)
        if (!take_rows(request, index, model_column, error))
            return false;
    return true;
}
