/* The task, the classes and the positive class. */
#include "data/load/builder.h"

#include "data/fields/numeric_codes.h"
#include "data/fields/type_inference.h"

enum {
    MAX_IMPLIED_CLASSES = 10
};

static bool choose(gt_builder *builder, gt_task task, const char *reason) {
    builder->design->task = task;
    builder->design->task_reason = g_utf8_make_valid(reason, -1);
    return true;
}

static bool encode_response(const gt_loader *loader) {
    return gt_values_encode(loader->response.items, gt_loader_fields(loader), loader->error);
}

/* What the formula or the option "factors" says of the response. */
static gt_task task_of_formula(const gt_builder *builder, size_t column, const char **reason) {
    const gt_expression *response = builder->design->response_spec->expression;
    gt_operation last = response->ops[response->n_ops - 1].operation;
    *reason = response->logical ? "the response is a comparison" : "the response is a factor";
    if (response->factor || (column != GT_COMPUTED && builder->loader->as_factor[column]))
        return GT_CLASSIFICATION;
    *reason = last == GT_LOG ? "the response is a logarithm" : "the response is a square root";
    return last == GT_LOG || last == GT_SQRT ? GT_REGRESSION : GT_TASK_UNKNOWN;
}

static bool choose_from_numbers(gt_builder *builder, const double *y, size_t n_rows) {
    double distinct[MAX_IMPLIED_CLASSES + 1];
    size_t count = 0;
    for (size_t i = 0; i < n_rows; i++) {
        if (y[i] != floor(y[i]))
            return choose(builder, GT_REGRESSION, "the response has fractional values");
        size_t k = 0;
        while (k < count && distinct[k] != y[i])
            k++;
        if (k == count && count <= MAX_IMPLIED_CLASSES)
            distinct[count++] = y[i];
    }
    const gt_table *table = builder->loader->table;
    if (count > MAX_IMPLIED_CLASSES && table->sparse && table->source)
        return GT_FAIL(builder->loader->error, GRIDTUNE_BAD_INPUT,
                       "%s has more than %d different whole-number labels, which may be classes or "
                       "amounts; add --task classification or --task regression",
                       table->source, MAX_IMPLIED_CLASSES);
    bool few = count <= MAX_IMPLIED_CLASSES;
    g_autofree char *reason =
        few ? g_strdup_printf("the response has only %zu distinct whole values", count)
            : g_strdup_printf("the response has more than %d distinct numbers",
                              MAX_IMPLIED_CLASSES);
    return choose(builder, few ? GT_CLASSIFICATION : GT_REGRESSION, reason);
}

static bool choose_from_values(gt_builder *builder) {
    const gt_loader *loader = builder->loader;
    const gt_values *response = loader->response.items;
    const gt_column *column = gt_values_column(response, loader->table);
    if (column->factor)
        return choose(builder, GT_CLASSIFICATION, "the response is a factor");
    if (gt_values_converted(response, gt_loader_fields(loader)))
        return choose(builder, GT_REGRESSION, "the response is an amount");
    if (gt_are_padded_codes(response, gt_loader_fields(loader)) && !encode_response(loader))
        return false;
    if (response->encoded && !gt_looks_like_amounts(response))
        return choose(builder, GT_CLASSIFICATION, "the response is codes padded with zeros");
    if (!column->verbatim && !response->has_text)
        return choose_from_numbers(builder, response->numbers, response->n_rows);
    if (!encode_response(loader))
        return false;
    if (!gt_check_classes(response, loader->table, loader->error))
        return false;
    return choose(builder, GT_CLASSIFICATION, "the response is text");
}

static const char *typed_reason(const gt_frame_settings *settings) {
    return settings->task_reason ? settings->task_reason : "--task";
}

/* A metric or a parameter for classes may be a slip, where --task is not. */
static bool check_could_be_classes(gt_builder *builder) {
    const gt_loader *loader = builder->loader;
    const gt_values *values = loader->response.items;
    if (gt_values_column(values, loader->table)->factor)
        return true;
    if (!encode_response(loader))
        return false;
    if (!gt_check_classes(values, loader->table, loader->error))
        return false;
    if (!gt_looks_like_amounts(values))
        return true;
    return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT,
                   "%s is for classification, but the response %s looks like amounts, with %zu "
                   "different numbers; choose one for regression, such as --metric rmse, or add "
                   "--task classification",
                   builder->settings->task_reason,
                   gt_quote(gt_expression_name(builder->design->response_spec->expression)).text,
                   gt_values_n_distinct(values));
}

bool gt_build_task(gt_builder *builder) {
    const gt_frame_settings *settings = builder->settings;
    size_t column = builder->loader->response.items->column;
    const char *reason = NULL;
    gt_task implied = task_of_formula(builder, column, &reason);
    if (implied && settings->task && implied != settings->task)
        return GT_FAIL(builder->loader->error, GRIDTUNE_BAD_INPUT,
                       "%s asks for a %s, but %s; change one of them",
                       gt_spelled(typed_reason(settings)),
                       settings->task == GT_REGRESSION ? "regression" : "classification", reason);
    if (!implied && settings->task == GT_CLASSIFICATION &&
        strcmp(typed_reason(settings), "--task") != 0 && !check_could_be_classes(builder))
        return false;
    if (settings->task)
        return choose(builder, settings->task, gt_spelled(typed_reason(settings)));
    return implied ? choose(builder, implied, reason) : choose_from_values(builder);
}

static bool find_named_positive(gt_builder *builder, const char *name) {
    const gt_levels *classes = &builder->design->response_spec->levels;
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    double number = gt_notation_read(&(gt_notation){0}, valid).number;
    if (classes->count > 2)
        return GT_FAIL(builder->loader->error, GRIDTUNE_BAD_INPUT,
                       "--positive is for two classes, and there are %zu; to set one against the "
                       "rest, make the response I(%s == %s)",
                       classes->count, builder->design->response_spec->expression->text,
                       gt_quote(valid).text);
    if (gt_levels_find(classes, valid, number, &builder->design->positive))
        return true;
    g_autofree char *suggestion =
        gt_suggest(valid, (const char *const *)classes->names, classes->count);
    return GT_FAIL(builder->loader->error, GRIDTUNE_BAD_INPUT, "--positive: there is no class %s%s",
                   gt_quote(valid).text, suggestion);
}

static void find_usual_positive(gt_builder *builder) {
    const gt_levels *classes = &builder->design->response_spec->levels;
    const gt_loader *loader = builder->loader;
    const double *weights = loader->weights.numbers;
    size_t *positive = &builder->design->positive;
    if (gt_levels_find(classes, "1", 1, positive) ||
        gt_levels_find(classes, "yes", NAN, positive) ||
        gt_levels_find(classes, "true", NAN, positive))
        return;
    double sizes[GT_MAX_CLASSES] = {0};
    for (size_t i = 0; i < loader->n_rows; i++)
        sizes[gt_values_level(loader->response.items, i)] += weights ? weights[i] : 1;
    *positive = 0;
    for (size_t code = 1; code < classes->count; code++)
        *positive = sizes[code] <= sizes[*positive] ? code : *positive;
}

static bool find_classes(gt_builder *builder) {
    const gt_loader *loader = builder->loader;
    gt_variable_spec *response = builder->design->response_spec;
    const char *name = gt_expression_name(response->expression);
    if (!encode_response(loader))
        return false;
    if (!gt_values_make_levels(loader->response.items, loader->table, &response->levels,
                               loader->error))
        return false;
    gt_values_store_levels(loader->response.items);
    if (response->levels.count == 1)
        return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT,
                       "%s: the response %s is %s in every row used, so there is only one class "
                       "and nothing to predict",
                       gt_table_source(loader->table), gt_quote(name).text,
                       gt_quote(response->levels.names[0]).text);
    if (response->levels.count > GT_MAX_CLASSES)
        return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT,
                       "%s: the response %s has %zu classes, and the limit is %d; if it is an "
                       "amount, use --task regression",
                       gt_table_source(loader->table), gt_quote(name).text, response->levels.count,
                       GT_MAX_CLASSES);
    gt_warn_of_case(&response->levels, name, loader->notes);
    if (builder->settings->positive)
        return find_named_positive(builder, builder->settings->positive);
    find_usual_positive(builder);
    return true;
}

bool gt_build_response(gt_builder *builder) {
    const gt_loader *loader = builder->loader;
    const char *reason = builder->design->task_reason;
    if (builder->design->task == GT_CLASSIFICATION)
        return find_classes(builder);
    g_autofree char *way_out = g_strdup_printf("a regression (%s) needs one", reason);
    if (!gt_values_check_numbers(loader->response.items, gt_loader_fields(loader), way_out,
                                 loader->error))
        return false;
    gt_warn_of_sentinels(loader->response.items, gt_loader_fields(loader), loader->notes);
    if (builder->settings->positive)
        return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT,
                       "--positive names a class, but this is a regression (%s)", reason);
    return true;
}
