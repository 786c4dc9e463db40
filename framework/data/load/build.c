/* From a table, a formula and options to a design and its frame. */
#include "base/memory.h"
#include "data/frame/copies.h"
#include "data/load/builder.h"

static bool check_rows_remain(const gt_loader *loader, const char *which) {
    if (loader->n_rows > 0)
        return true;
    return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT, "%s has no rows%s",
                   gt_table_source(loader->table), which);
}

static bool has_predictors(const gt_design *design) {
    return design->n_dense + design->sparse_width > 0;
}

static bool check_predictors_remain(const gt_builder *builder) {
    const gt_loader *loader = builder->loader;
    if (has_predictors(loader->design) || builder->settings->response_suffices)
        return true;
    const gt_table *table = loader->table;
    bool one_column = table->columns->len == 1 && !table->sparse;
    return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT,
                   "the formula %s leaves no predictor that varies in %s%s",
                   gt_quote(loader->design->formula).text, gt_table_source(table),
                   one_column ? gt_spelled(", which has only one column; see --separator") : "");
}

static bool find_notation(gt_builder *builder) {
    const gt_table *table = builder->loader->table;
    g_auto(gt_usage) usage = gt_load_usage(builder->loader, true);
    for (size_t j = 0; j < table->columns->len; j++)
        usage.numeric[j] &= !builder->loader->as_factor[j];
    gt_usage_add(usage, table, builder->settings->time_column, true);
    gt_usage_add(usage, table, builder->settings->group_column, false);
    gt_usage_add(usage, table, builder->settings->fold_column, false);
    return gt_load_notation(builder->loader, usage, &builder->design->mark);
}

static void flag_inputs(const gt_table *table, const gt_expression *expression, bool *flags) {
    size_t column = 0;
    for (size_t s = 0; !gt_expression_column(expression) && s < expression->n_ops; s++) {
        const gt_expression_op *op = &expression->ops[s];
        if (op->column && !op->word && gt_table_lookup(table, op->column, &column))
            flags[column] = true;
    }
}

/* A factor's text is not converted, unless a function or the splits need its numbers. */
static bool find_formats(gt_builder *builder) {
    gt_loader *loader = builder->loader;
    const gt_design *design = builder->design;
    const gt_table *table = loader->table;
    g_auto(gt_usage) usage = gt_load_usage(loader, true);
    size_t response = SIZE_MAX;
    const char *name = gt_expression_column(design->response_spec->expression);
    if (name && gt_table_lookup(table, name, &response))
        usage.numeric[response] &= builder->settings->task != GT_CLASSIFICATION;
    for (size_t j = 0; j < table->columns->len; j++) {
        usage.numeric[j] &= !loader->as_factor[j];
        if (usage.numeric[j] && gt_table_column(table, j)->factor)
            usage.numeric[j] = j != response && gt_load_is_factor_of_quantities(loader, j);
    }
    for (size_t v = 0; v < design->n_dense; v++)
        flag_inputs(table, design->dense[v].expression, usage.numeric);
    gt_usage_add(usage, table, builder->settings->time_column, true);
    gt_date_order order =
        builder->settings->date_order ? builder->settings->date_order : table->date_order;
    return gt_load_new_formats(loader, usage.numeric, response, order);
}

/* A "." takes the time column only if it holds dates. */
static bool leave_out_numeric_time(gt_builder *builder) {
    const gt_loader *loader = builder->loader;
    const gt_design *design = builder->design;
    size_t column = 0;
    if (!builder->settings->time_column ||
        !gt_table_find(loader->table, builder->settings->time_column, &column, NULL))
        return true;
    const char *name = gt_table_name(loader->table, column);
    const gt_column_format *format = gt_column_formats_find(design->formats, name);
    bool is_factor = gt_load_is_declared_factor(loader, column);
    if (format && format->kind == GT_FORMAT_DATE && !is_factor && !loader->table->sparse)
        return true;
    g_autofree bool *unwanted = GT_NEW(bool, design->n_dense, loader->error);
    if (!unwanted)
        return false;
    for (size_t v = 0; v < design->n_dense; v++) {
        const gt_expression *expression = design->dense[v].expression;
        unwanted[v] =
            expression->from_dot && g_strcmp0(gt_expression_column(expression), name) == 0;
    }
    return gt_build_prune(builder, unwanted);
}

/* Leaves out the rows that cannot be used, and chooses the task. */
static bool choose_rows(gt_builder *builder) {
    gt_loader *loader = builder->loader;
    const char *weights = builder->design->weight_column;
    if (!check_rows_remain(loader, ""))
        return false;
    if (!gt_load_labelled_rows(loader, weights))
        return false;
    if (!check_rows_remain(loader, weights ? " with a response and a weight" : " with a response"))
        return false;
    if (!gt_build_calendar_terms(builder))
        return false;
    if (!gt_build_task(builder))
        return false;
    /* A row is not to be lost for what it lacks in a column that is then left out. */
    if (builder->design->missing == GT_MISSING_DROP && !gt_build_without_ids(builder))
        return false;
    if (!gt_load_complete_rows(loader))
        return false;
    return check_rows_remain(loader, gt_spelled(" without a missing value; use --missing impute"));
}

static bool read_response(gt_builder *builder) {
    if (builder->settings->lacks_response)
        return check_rows_remain(builder->loader, "") && gt_build_calendar_terms(builder);
    return choose_rows(builder) && gt_build_response(builder);
}

static bool read_predictors(gt_builder *builder) {
    if (!gt_build_predictors(builder))
        return false;
    if (!check_predictors_remain(builder))
        return false;
    if (!gt_load_check_missing(builder->loader))
        return false;
    if (!gt_load_offsets(builder->loader))
        return false;
    return gt_load_sparse(builder->loader);
}

static bool build(gt_builder *builder, const char *formula) {
    if (!gt_build_terms(builder, formula))
        return false;
    if (!check_predictors_remain(builder))
        return false;
    if (!find_notation(builder))
        return false;
    if (!find_formats(builder))
        return false;
    if (!leave_out_numeric_time(builder))
        return false;
    if (!gt_build_sparse_variables(builder))
        return false;
    if (!read_response(builder))
        return false;
    if (!read_predictors(builder))
        return false;
    if (!gt_build_split_columns(builder))
        return false;
    return gt_design_complete(builder->design, builder->loader->error);
}

/* If free text is all that there is to predict from, it fails and gives `word_terms` a formula of
 * its words. */
static gt_frame *build_frame(const gt_table *table, const char *formula,
                             const gt_frame_settings *settings, GString *word_terms,
                             gt_notes *notes, GError **error) {
    g_autoptr(gt_design) design = gt_design_new();
    design->coding = settings->coding;
    design->max_levels = settings->max_levels;
    design->missing = settings->missing;
    design->na = g_strdup(table->na);
    design->verbatim = true;
    size_t column = 0;
    if (settings->weight_column && gt_table_find(table, settings->weight_column, &column, NULL))
        design->weight_column = g_strdup(gt_table_name(table, column));
    g_auto(gt_loader) loader;
    if (!gt_loader_init(&loader, design, table, notes, error))
        return NULL;
    g_autofree unsigned *named_parts = GT_NEW(unsigned, table->columns->len, error);
    if (!named_parts)
        return NULL;
    if (!build(&(gt_builder){&loader, design, settings, named_parts, word_terms}, formula)) {
        if (word_terms->len > 0)
            g_string_prepend(word_terms, design->formula);
        return NULL;
    }
    g_autoptr(gt_frame) frame = gt_loader_finish(&loader);
    /* Rows of one time stay together anyway, and later ones are new events. */
    bool joins_copies = frame->y && !settings->split_copies && !settings->time_column;
    if (joins_copies && has_predictors(design) && !gt_find_copies(frame, notes, error))
        return NULL;
    if (design->task == GT_REGRESSION && !design->response_scale &&
        !gt_expression_column(design->response_spec->expression))
        gt_remark(notes, "response_scale", "predictions are of %s, not of its columns",
                  design->response);
    return g_steal_pointer(&frame);
}

gt_frame *gt_frame_build(const gt_table *table, const char *formula,
                         const gt_frame_settings *settings, gt_notes *notes, GError **error) {
    g_autoptr(GString) word_terms = g_string_new(NULL);
    gt_frame *frame = build_frame(table, formula, settings, word_terms, notes, error);
    if (word_terms->len == 0)
        return frame;
    g_clear_error(error);
    g_autofree char *of_words = g_strdup(word_terms->str);
    gt_frame_settings spelled_out = *settings;
    spelled_out.target = spelled_out.drop = NULL;
    gt_remark(notes, "words",
              "free text is all that there is to predict from, so its commonest words are used");
    return build_frame(table, of_words, &spelled_out, word_terms, notes, error);
}
