/* Gives a design the variables and terms of a formula, and leaves out those that are not wanted. */
#include "data/load/builder.h"

#include "base/memory.h"
#include "data/formula/formula.h"

static bool append_column(GString *formula, const gt_table *table, const char *name,
                          GError **error) {
    size_t column = 0;
    if (!gt_table_find(table, name, &column, error))
        return false;
    gt_append_name(formula, gt_table_name(table, column));
    return true;
}

bool gt_table_implies_response(const gt_table *table) {
    return table->sparse && table->columns->len == 1;
}

static bool start_formula(GString *text, const gt_table *table, const char *formula,
                          const char *target, GError **error) {
    if (formula && target)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "give a formula or --target, not both");
    if (formula) {
        g_string_append(text, formula);
        return true;
    }
    size_t width = table->columns->len;
    if (!target && !gt_table_implies_response(table)) {
        gt_append_name(text, width ? gt_table_name(table, width - 1) : "y");
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "say which column to predict, with a formula such as '%s ~ .' or with "
                       "--target",
                       text->str);
    }
    if (!append_column(text, table, target ? target : gt_table_name(table, 0), error))
        return false;
    g_string_append(text, " ~ .");
    return true;
}

static char *spell_formula(const gt_table *table, const char *formula,
                           const gt_frame_settings *settings, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (settings->lacks_response && !formula)
        g_string_append(text, "~ .");
    else if (!start_formula(text, table, formula, settings->target, error))
        return NULL;
    g_auto(GStrv) dropped = gt_text_split(settings->drop ? settings->drop : "");
    for (char **name = dropped; *name; name++)
        if (**name && !append_column(g_string_append(text, " - "), table, *name, error))
            return NULL;
    return g_strdup(text->str);
}

static bool flag_column(const gt_builder *builder, const char *option, const char *name,
                        bool *flags) {
    size_t column = 0;
    if (!gt_table_find(builder->loader->table, name, &column, builder->loader->error)) {
        g_prefix_error(builder->loader->error, "%s: ", gt_spelled(option));
        return false;
    }
    flags[column] = true;
    return true;
}

static bool flag_reserved(const gt_builder *builder, bool *reserved) {
    const gt_frame_settings *settings = builder->settings;
    const char *const roles[][2] = {{"--weight-column", settings->weight_column},
                                    {"--group-column", settings->group_column},
                                    {"--time-column", settings->time_column},
                                    {"--fold-column", settings->fold_column}};
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (roles[i][1] && !flag_column(builder, roles[i][0], roles[i][1], reserved))
            return false;
    /* The time may predict too, but sparse rows have no room for it. */
    const gt_table *table = builder->loader->table;
    size_t time = 0;
    if (settings->time_column && !table->sparse &&
        gt_table_find(table, settings->time_column, &time, NULL))
        reserved[time] = false;
    return true;
}

/* "all" means the predictors. */
static bool flag_factors(const gt_builder *builder) {
    const char *factors = builder->settings->factors;
    const gt_table *table = builder->loader->table;
    if (factors && strcmp(factors, "all") == 0) {
        const char *response = gt_expression_column(builder->design->response_spec->expression);
        for (size_t j = 0; j < table->columns->len; j++)
            builder->loader->as_factor[j] = g_strcmp0(gt_table_name(table, j), response) != 0;
        return true;
    }
    g_auto(GStrv) names = gt_text_split(factors ? factors : "");
    for (char **name = names; *name; name++)
        if (**name && !flag_column(builder, "--factors", *name, builder->loader->as_factor))
            return false;
    return true;
}

static void move_variable(gt_loader *loader, size_t from, size_t to) {
    double *numbers = loader->predictors.numbers;
    size_t n_rows = loader->n_rows;
    loader->design->dense[to] = loader->design->dense[from];
    if (!numbers || from == to)
        return;
    memcpy(numbers + to * n_rows, numbers + from * n_rows, n_rows * sizeof(double));
    loader->missing_counts[to] = loader->missing_counts[from];
}

static void keep_wanted_terms(gt_writer *terms, const bool *unwanted, uint32_t *used) {
    size_t kept = 0;
    for (size_t t = 0; t < gt_terms_count(terms); t++) {
        gt_term term = *gt_terms_at(terms, t);
        bool wanted = true;
        for (size_t k = 0; k < term.degree && unwanted; k++)
            wanted &= !unwanted[term.variables[k]];
        for (size_t k = 0; k < term.degree && wanted; k++)
            used[term.variables[k]] = 1;
        if (wanted)
            *gt_terms_at(terms, kept++) = term;
    }
    terms->size = kept * sizeof(gt_term);
}

bool gt_build_prune(gt_builder *builder, const bool *unwanted) {
    gt_design *design = builder->design;
    g_autofree uint32_t *places = GT_NEW(uint32_t, design->n_dense, builder->loader->error);
    if (!places)
        return false;
    keep_wanted_terms(&design->terms, unwanted, places);
    uint32_t kept = 0;
    for (size_t v = 0; v < design->n_dense; v++) {
        if (places[v]) {
            move_variable(builder->loader, v, kept);
            places[v] = kept++;
        } else {
            gt_variable_spec_clear(&design->dense[v]);
        }
    }
    design->n_dense = kept;
    for (size_t t = 0; t < gt_terms_count(&design->terms); t++) {
        gt_term *term = gt_terms_at(&design->terms, t);
        for (size_t k = 0; k < term->degree; k++)
            term->variables[k] = places[term->variables[k]];
    }
    return true;
}

static void note_named_parts(gt_builder *builder, const gt_expression *expression) {
    size_t column = 0;
    for (size_t s = 0; s < expression->n_ops; s++) {
        const gt_expression_op *op = &expression->ops[s];
        if (op->operation == GT_PUSH_TIME_PART &&
            gt_table_lookup(builder->loader->table, op->column, &column))
            builder->named_parts[column] |= 1U << op->part;
    }
}

static bool adopt_formula(gt_builder *builder, gt_formula *formula) {
    for (size_t v = 0; v < formula->variables->len; v++)
        note_named_parts(builder, formula->variables->pdata[v]);
    gt_design *design = builder->design;
    design->dense = GT_NEW(gt_variable_spec, formula->variables->len, builder->loader->error);
    if (!design->dense)
        return false;
    design->n_dense = formula->variables->len;
    for (size_t v = 0; v < design->n_dense; v++)
        design->dense[v].expression = g_steal_pointer(&formula->variables->pdata[v]);
    design->response_spec->expression = g_steal_pointer(&formula->response);
    if (formula->offset) {
        design->offset = g_new0(gt_variable_spec, 1);
        design->offset->expression = g_steal_pointer(&formula->offset);
    }
    design->terms = formula->terms;
    formula->terms = (gt_writer){0};
    return gt_build_prune(builder, NULL);
}

static bool check_predictor_columns(const gt_builder *builder, const bool *reserved) {
    const gt_table *table = builder->loader->table;
    const char *response = gt_expression_sole_column(builder->design->response_spec->expression);
    const gt_expression *offset =
        builder->design->offset ? builder->design->offset->expression : NULL;
    for (size_t s = 0; offset && response && s < offset->n_ops; s++)
        if (g_strcmp0(offset->ops[s].column, response) == 0)
            return GT_FAIL(builder->loader->error, GRIDTUNE_BAD_INPUT,
                           "column %s is the response, so it cannot be in an offset",
                           gt_quote(response).text);
    for (size_t v = 0; v < builder->design->n_dense; v++) {
        const gt_expression *expression = builder->design->dense[v].expression;
        for (size_t s = 0; s < expression->n_ops; s++) {
            const char *name = expression->ops[s].column;
            size_t column = 0;
            if (!name)
                continue;
            if (!gt_table_lookup(table, name, &column))
                return gt_table_find(table, name, &column, builder->loader->error);
            const char *role = g_strcmp0(name, response) == 0 ? "is the response"
                               : reserved[column]             ? "gives weights, groups or folds"
                               : gt_table_column(table, column)->row_names ? "holds row names"
                                                                           : NULL;
            if (role)
                return GT_FAIL(builder->loader->error, GRIDTUNE_BAD_INPUT,
                               "column %s %s, so it cannot be a predictor; take it out of the "
                               "formula's right side",
                               gt_quote(name).text, role);
        }
    }
    return true;
}

static bool adopt_sparse(gt_builder *builder, bool has_dot) {
    const gt_table *table = builder->loader->table;
    gt_design *design = builder->design;
    if (!table->sparse)
        return true;
    if (design->n_dense > 0)
        return GT_FAIL(builder->loader->error, GRIDTUNE_BAD_INPUT,
                       "sparse data can have no other predictors; take %s out of the formula",
                       design->dense[0].expression->text);
    design->sparse_base = table->source && !table->has_index_zero && table->index_end > 0;
    design->sparse_width = has_dot ? table->index_end - design->sparse_base : 0;
    return true;
}

bool gt_build_terms(gt_builder *builder, const char *typed) {
    const gt_table *table = builder->loader->table;
    GError **error = builder->loader->error;
    g_autofree bool *reserved = GT_NEW(bool, table->columns->len, error);
    if (!reserved)
        return false;
    if (!flag_reserved(builder, reserved))
        return false;
    const char *text = builder->design->formula =
        spell_formula(table, typed, builder->settings, error);
    if (!text)
        return false;
    g_auto(gt_formula) formula = {0};
    if (!gt_formula_parse(text, builder->settings->lacks_response, table, reserved, &formula,
                          error))
        return false;
    if (!adopt_formula(builder, &formula))
        return false;
    if (formula.has_dot && table->columns->len > 0 && gt_table_column(table, 0)->row_names)
        gt_remark(builder->loader->notes, "row_names",
                  "the first column holds row names or numbers, and is not a predictor");
    if (!check_predictor_columns(builder, reserved))
        return false;
    if (!adopt_sparse(builder, formula.has_dot))
        return false;
    return flag_factors(builder);
}
