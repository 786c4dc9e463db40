/* Reads a table under a design that was made from another. */
#include "data/load/loader.h"

#include "base/memory.h"
#include "base/number.h"

static void add_columns(GHashTable *names, const gt_variable_spec *spec) {
    for (size_t s = 0; s < spec->expression->n_ops; s++)
        if (spec->expression->ops[s].column)
            g_hash_table_add(names, spec->expression->ops[s].column);
}

typedef struct missing_columns {
    GHashTable *known; /* the design's columns; made when a name is first found inexactly */
    gt_listing absent;
    const char *first_absent;
} missing_columns;

/* A design with both "x" and "X" must not find both in one column. */
static bool is_present(const gt_loader *loader, const char *name, missing_columns *missing) {
    size_t column = 0;
    if (!gt_table_lookup(loader->table, name, &column))
        return false;
    const char *found = gt_table_name(loader->table, column);
    if (strcmp(found, name) == 0)
        return true;
    if (!missing->known) {
        missing->known = g_hash_table_new(g_str_hash, g_str_equal);
        add_columns(missing->known, loader->design->response_spec);
        for (size_t v = 0; v < loader->design->n_dense; v++)
            add_columns(missing->known, &loader->design->dense[v]);
        for (size_t v = 0; v < loader->design->n_sparse_variables; v++)
            add_columns(missing->known, &loader->design->sparse_variables[v]);
    }
    return !g_hash_table_contains(missing->known, found);
}

static void look_for_columns(const gt_loader *loader, const gt_variable_spec *spec,
                             missing_columns *missing) {
    for (size_t s = 0; s < spec->expression->n_ops; s++) {
        const char *name = spec->expression->ops[s].column;
        if (!name || g_strcmp0(name, missing->first_absent) == 0 ||
            is_present(loader, name, missing))
            continue;
        gt_listing_add(&missing->absent, "%s", gt_quote(name).text);
        missing->first_absent = missing->first_absent ? missing->first_absent : name;
    }
}

static bool check_columns(const gt_loader *loader, bool labelled) {
    const gt_design *design = loader->design;
    const char *source = gt_table_source(loader->table);
    if (loader->table->sparse != (design->sparse_width > 0 && design->n_sparse_variables == 0))
        return GT_FAIL(
            loader->error, GRIDTUNE_BAD_INPUT,
            "%s %s sparse (LIBSVM) data, and the training data %s; give both in one form", source,
            loader->table->sparse ? "is" : "is not", loader->table->sparse ? "was not" : "was");
    missing_columns missing = {0};
    for (size_t v = 0; v < design->n_dense; v++)
        look_for_columns(loader, &design->dense[v], &missing);
    for (size_t v = 0; v < design->n_sparse_variables; v++)
        look_for_columns(loader, &design->sparse_variables[v], &missing);
    if (design->offset)
        look_for_columns(loader, design->offset, &missing);
    if (labelled)
        look_for_columns(loader, design->response_spec, &missing);
    g_clear_pointer(&missing.known, g_hash_table_unref);
    g_auto(gt_listing) absent = missing.absent;
    if (absent.count == 0)
        return true;
    if (g_hash_table_contains(loader->table->by_name, missing.first_absent) &&
        !gt_table_find(loader->table, missing.first_absent, &(size_t){0}, loader->error))
        return false;
    return GT_FAIL(
        loader->error, GRIDTUNE_BAD_INPUT, "%s has no column%s %s, which %s needs%s", source,
        gt_plural(absent.count), gt_listing_finish(&absent), gt_quote(design->formula).text,
        loader->table->headless ? gt_spelled("; its first row looks like data, so give --names")
                                : "");
}

enum {
    /* This many rows of one new level are no longer a stray value. */
    MANY_UNSEEN = 10
};

/* A column of nothing but "true" and "false" stands for 1 and 0. */
static void read_booleans(const gt_loader *loader, gt_values *values) {
    const gt_table *table = loader->table;
    if (!values->has_text || !gt_column_has_text(gt_values_column(values, table)))
        return;
    for (size_t i = 0; i < values->n_rows; i++)
        if (!gt_values_is_missing(values, i) &&
            isnan(gt_read_boolean(gt_table_text(table, loader->rows[i], values->column))))
            return;
    for (size_t i = 0; i < values->n_rows; i++) {
        if (values->is_text[i])
            values->numbers[i] =
                gt_read_boolean(gt_table_text(table, loader->rows[i], values->column));
        values->is_text[i] = false;
    }
    values->has_text = false;
}

static bool check_numbers(const gt_loader *loader, gt_values *values) {
    read_booleans(loader, values);
    /* Spelling the advice below for each column would be a third of a one-row prediction. */
    if (gt_values_first_text(values) == values->n_rows)
        return true;
    return gt_values_check_numbers(
        values, gt_loader_fields(loader),
        gt_spelled("the training data had numbers here, so correct it or name it in --na"),
        loader->error);
}

/* How a variable's values matched the levels from training. */
typedef struct matching {
    size_t n_unseen;
    size_t first_unseen; /* a row of the table */
    size_t n_recased;
} matching;

static gt_match find_level(const gt_design *design, const gt_variable_spec *spec,
                           const gt_distinct_value *value, size_t *code) {
    const gt_levels *levels = &spec->levels;
    if (spec->expression->logical)
        return gt_levels_find(levels, value->number != 0 ? "TRUE" : "FALSE", NAN, code);
    gt_match match = gt_levels_find(levels, value->text, value->number, code);
    /* An older design named every level that is a number by its value. */
    if (!match && !design->verbatim && isfinite(value->number))
        match = gt_levels_find(levels, NULL, value->number, code);
    /* An older design took such a predictor for a new level, and must predict what it did. */
    if (!match && value->text && (design->verbatim || spec == design->response_spec))
        match = gt_levels_find_but_for_stop(levels, value->text, code);
    if (match)
        return match;
    return gt_levels_find_flag(
        levels, value->text ? value->text : gt_number_format(value->number).text, code);
}

/* Stores each row's level. One that the design lacks gets its number of levels. */
static matching match_levels(const gt_loader *loader, const gt_variable_spec *spec,
                             gt_values *values) {
    matching result = {0};
    for (size_t w = 0; w < gt_values_n_distinct(values); w++) {
        gt_distinct_value *value = gt_values_distinct(values, w);
        gt_match match = find_level(loader->design, spec, value, &value->level);
        result.n_recased += match == GT_MATCH_LOOSE ? value->count : 0;
        if (match)
            continue;
        value->level = spec->levels.count;
        result.first_unseen = result.n_unseen ? result.first_unseen : value->first_row;
        result.n_unseen += value->count;
    }
    gt_values_store_levels(values);
    const char *name = gt_expression_name(spec->expression);
    size_t n_recased = gt_stream_count(loader, "level_case", name, result.n_recased);
    if (n_recased > 0)
        gt_warn(loader->notes, "level_case",
                "%s: %zu value%s of %s matched the training data's only without regard to case or "
                "spelling",
                gt_table_source(loader->table), n_recased, gt_plural(n_recased),
                gt_quote(name).text);
    return result;
}

static bool read_response(gt_loader *loader) {
    const gt_variable_spec *response = loader->design->response_spec;
    gt_values *values = loader->response.items;
    size_t column = values->column;
    if (response->levels.count == 0)
        return check_numbers(loader, values);
    if (!gt_values_encode(values, gt_loader_fields(loader), loader->error))
        return false;
    matching result = match_levels(loader, response, values);
    if (result.n_unseen == 0)
        return true;
    size_t row = result.first_unseen;
    gt_quoted value = column == GT_COMPUTED ? (gt_quoted){"the value"}
                                            : gt_table_quote(loader->table, row, column);
    if (result.n_unseen == values->n_rows)
        return GT_FAIL_AT(loader->table, row, loader->error,
                          "column %s: %s is not among the training data's classes, and nor is any "
                          "other row's; write them as in training",
                          gt_quote(loader->design->response).text, value.text);
    gt_warn(loader->notes, "unseen_class",
            "%s has %zu row%s of a class that the training data did not, such as %s; each counts "
            "as an error of the model",
            gt_table_source(loader->table), result.n_unseen, gt_plural(result.n_unseen),
            value.text);
    return true;
}

static bool read_labels(gt_loader *loader) {
    const char *weights = loader->design->weight_column;
    if (weights && !gt_table_lookup(loader->table, weights, &(size_t){0})) {
        gt_remark(loader->notes, "unweighted",
                  "%s has no column %s, so each of its rows counts once",
                  gt_table_source(loader->table), gt_quote(weights).text);
        weights = NULL;
    }
    if (!gt_load_labelled_rows(loader, weights))
        return false;
    if (!gt_load_complete_rows(loader))
        return false;
    if (loader->n_rows == 0 && !loader->table->stream)
        return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT, "%s has no rows that can be scored",
                       gt_table_source(loader->table));
    return read_response(loader);
}

static void note_unseen_and_missing(const gt_loader *loader) {
    g_auto(gt_listing) unseen = {0};
    g_auto(gt_listing) missing = {0};
    for (size_t v = 0; v < loader->design->n_dense; v++) {
        const char *name = gt_expression_name(loader->design->dense[v].expression);
        gt_missing_counts missing_counts = loader->missing_counts[v];
        size_t n_unseen = gt_stream_count(loader, "unseen", name, missing_counts.n_unseen);
        size_t n_missing = gt_stream_count(loader, "missing", name, missing_counts.n_missing);
        if (n_unseen > 0)
            gt_listing_add(&unseen, "%zu in %s", n_unseen, name);
        if (n_missing > 0)
            gt_listing_add(&missing, "%zu in %s", n_missing, name);
    }
    const char *source = gt_table_source(loader->table);
    if (unseen.count > 0)
        gt_warn(loader->notes, "unseen_level",
                "%s has levels that the training data did not, which count as none of the known "
                "ones: %s",
                source, gt_listing_finish(&unseen));
    if (missing.count > 0)
        gt_remark(loader->notes, "missing",
                  "%s has missing values, which are imputed unless the model takes them: %s",
                  source, gt_listing_finish(&missing));
}

/* A column in which no value is a known level is coded in another way than in training. One new
 * level in a few rows is no sign of that. */
static bool check_some_level_known(const gt_loader *loader, const gt_variable_spec *spec,
                                   const gt_values *values, size_t n_unseen) {
    const char *name = gt_expression_name(spec->expression);
    size_t n_known =
        gt_stream_count(loader, "known", name,
                        values->n_rows - gt_count_nan(values->numbers, values->n_rows) - n_unseen);
    if (n_known > 0 || n_unseen == 0 || loader->table->continues)
        return true;
    bool stray = gt_values_n_distinct(values) == 1 && n_unseen < MANY_UNSEEN;
    bool older_model_predicts = !loader->design->verbatim && !loader->response.items;
    bool is_calendar_part = spec->expression->ops->operation == GT_PUSH_TIME_PART;
    if (stray || older_model_predicts || is_calendar_part)
        return true;
    const gt_distinct_value *first = gt_values_distinct(values, 0);
    g_auto(gt_listing) levels = {0};
    for (size_t code = 0; code < spec->levels.count; code++)
        gt_listing_add(&levels, "%s", gt_quote(spec->levels.names[code]).text);
    return GT_FAIL_AT(
        loader->table, first->first_row, loader->error,
        "column %s has values such as %s, and none of the training data's levels (%s); "
        "write it as in training, or fit without it",
        gt_quote(name).text,
        gt_quote(first->text ? first->text : gt_number_format(first->number).text).text,
        gt_listing_finish(&levels));
}

static bool read_predictors(gt_loader *loader) {
    const gt_design *design = loader->design;
    if (!gt_load_predictors(loader))
        return false;
    gt_values *values = loader->predictors.items;
    g_autofree bool *is_factor = GT_NEW(bool, design->n_dense, loader->error);
    if (!is_factor)
        return false;
    for (size_t v = 0; v < design->n_dense; v++) {
        is_factor[v] = design->dense[v].levels.count > 0;
        if (!is_factor[v] && !check_numbers(loader, &values[v]))
            return false;
    }
    if (!gt_values_list_encode(&loader->predictors, gt_loader_fields(loader), is_factor,
                               loader->error))
        return false;
    for (size_t v = 0; v < design->n_dense; v++) {
        if (!is_factor[v])
            continue;
        size_t n_unseen = match_levels(loader, &design->dense[v], &values[v]).n_unseen;
        loader->missing_counts[v].n_unseen = n_unseen;
        if (!check_some_level_known(loader, &design->dense[v], &values[v], n_unseen))
            return false;
    }
    note_unseen_and_missing(loader);
    return gt_load_check_missing(loader);
}

/* Such rows may be pandas' rows of NaN, or only the unused rows of a spreadsheet. */
static void warn_of_empty_last_rows(const gt_table *table, gt_notes *notes) {
    size_t first = table->n_rows;
    while (!table->continues && first > 0 && gt_table_row_is_empty(table, first - 1))
        first--;
    if (first < table->n_rows)
        gt_warn(notes, "empty_rows",
                "%s:%zu: from here on the rows have only empty fields, and each gets a prediction; "
                "remove them if they are not data",
                table->source, gt_table_row(table, first)->line);
}

/* Finds the design's columns, and how they are written. Clear the loader even on failure. */
static bool start(gt_loader *loader, gt_design *design, const gt_table *table, bool labelled,
                  gt_notes *notes, GError **error) {
    if (!gt_loader_init(loader, design, table, notes, error))
        return false;
    if (!check_columns(loader, labelled))
        return false;
    g_auto(gt_usage) usage = gt_load_usage(loader, labelled);
    if (!gt_load_notation(loader, usage, &(gt_mark){0}))
        return false;
    return gt_load_known_formats(loader, usage.used);
}

bool gt_table_has_response(gt_design *design, const gt_table *table) {
    missing_columns missing = {0};
    look_for_columns(&(gt_loader){.table = table, .design = design}, design->response_spec,
                     &missing);
    g_clear_pointer(&missing.known, g_hash_table_unref);
    g_auto(gt_listing) absent = missing.absent;
    return absent.count == 0;
}

gt_frame *gt_frame_apply(gt_design *design, const gt_table *table, bool labelled, gt_notes *notes,
                         GError **error) {
    g_auto(gt_loader) loader;
    if (!start(&loader, design, table, labelled, notes, error))
        return NULL;
    if (!labelled)
        warn_of_empty_last_rows(table, notes);
    else if (!read_labels(&loader))
        return NULL;
    if (!read_predictors(&loader))
        return NULL;
    if (!gt_load_offsets(&loader))
        return NULL;
    if (!gt_load_sparse(&loader))
        return NULL;
    return gt_loader_finish(&loader);
}

bool gt_design_add_classes(gt_design *design, const gt_table *table, GError **error) {
    if (design->n_classes == 0)
        return true;
    g_auto(gt_notes) ignored = {0};
    g_auto(gt_loader) loader;
    if (!start(&loader, design, table, true, &ignored, error))
        return false;
    if (!read_labels(&loader))
        return false;
    gt_values *values = loader.response.items;
    gt_levels *classes = &design->response_spec->levels;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t code = 0; code < classes->count; code++)
        g_ptr_array_add(names, g_strdup(classes->names[code]));
    for (size_t k = 0; k < gt_values_n_distinct(values); k++) {
        const gt_distinct_value *value = gt_values_distinct(values, k);
        if (value->level < classes->count)
            continue;
        g_autofree char *name = gt_values_level_name(values, table, value, true);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
        if (names->len > GT_MAX_CLASSES)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "%s brings the classes to more than %d, which is the limit",
                           gt_table_source(table), GT_MAX_CLASSES);
    }
    g_ptr_array_add(names, NULL);
    gt_levels_clear(classes);
    gt_levels_init(classes, (char **)g_ptr_array_free(g_steal_pointer(&names), FALSE));
    design->n_classes = classes->count;
    design->classes = classes->names;
    return true;
}
