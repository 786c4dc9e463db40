#include "data/load/loader.h"

#include "base/memory.h"

#include "data/fields/missing_words.h"
#include "data/formula/words.h"
#include "data/table/decimal_mark.h"

size_t gt_stream_count(const gt_loader *loader, const char *kind, const char *name, size_t count) {
    gt_stream_counts *stream = loader->table->stream;
    if (!stream || (!stream->counts && count == 0))
        return count;
    if (!stream->counts)
        stream->counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *key = g_strconcat(kind, " ", name, NULL);
    count += GPOINTER_TO_SIZE(g_hash_table_lookup(stream->counts, key));
    if (!loader->table->continues)
        return count;
    g_hash_table_insert(stream->counts, g_steal_pointer(&key), GSIZE_TO_POINTER(count));
    return 0;
}

bool gt_loader_init(gt_loader *loader, gt_design *design, const gt_table *table, gt_notes *notes,
                    GError **error) {
    gt_frame *frame = gt_frame_new(design);
    *loader = (gt_loader){
        .frame = frame, .design = design, .table = table, .notes = notes, .error = error};
    loader->converted = GT_NEW(double *, table->columns->len, error);
    if (!loader->converted)
        return false;
    loader->as_factor = GT_NEW(bool, table->columns->len, error);
    if (!loader->as_factor)
        return false;
    loader->rows = gt_frame_adopt(frame, GT_NEW(uint32_t, table->n_rows, error));
    if (!loader->rows)
        return false;
    loader->n_rows = table->n_rows;
    for (size_t i = 0; i < loader->n_rows; i++)
        loader->rows[i] = (uint32_t)i;
    gt_notes_merge(notes, &table->notes);
    return true;
}

gt_frame *gt_loader_finish(gt_loader *loader) {
    gt_frame *frame = g_steal_pointer(&loader->frame);
    frame->n_rows = loader->n_rows;
    frame->source_rows = loader->rows;
    frame->y = gt_frame_adopt(frame, g_steal_pointer(&loader->response.numbers));
    frame->weights = gt_frame_adopt(frame, g_steal_pointer(&loader->weights.numbers));
    frame->values = gt_frame_adopt(frame, g_steal_pointer(&loader->predictors.numbers));
    frame->missing_counts = gt_frame_adopt(frame, g_steal_pointer(&loader->missing_counts));
    return frame;
}

void gt_loader_clear(gt_loader *loader) {
    gt_frame_free(loader->frame);
    gt_notation_clear(&loader->notation);
    for (size_t j = 0; loader->converted && j < loader->table->columns->len; j++)
        g_free(loader->converted[j]);
    g_free(loader->converted);
    g_free(loader->as_factor);
    gt_values_list_clear(&loader->response);
    gt_values_list_clear(&loader->weights);
    gt_values_list_clear(&loader->predictors);
    g_free(loader->missing_counts);
}

void gt_usage_add(gt_usage usage, const gt_table *table, const char *name, bool numeric) {
    size_t column = 0;
    if (!name)
        return;
    if (!gt_table_lookup(table, name, &column) && !gt_table_find(table, name, &column, NULL))
        return;
    usage.used[column] = true;
    usage.numeric[column] |= numeric;
}

static void add_usage(gt_usage usage, const gt_table *table, const gt_variable_spec *spec) {
    const gt_expression *expression = spec->expression;
    bool is_factor =
        gt_expression_column(expression) && (expression->factor || spec->levels.count > 0);
    for (size_t s = 0; s < expression->n_ops; s++)
        gt_usage_add(usage, table, expression->ops[s].column,
                     !is_factor && !expression->ops[s].word);
}

gt_usage gt_load_usage(const gt_loader *loader, bool labelled) {
    const gt_design *design = loader->design;
    size_t width = loader->table->columns->len;
    gt_usage usage = {.used = g_new0(bool, width + 1), .numeric = g_new0(bool, width + 1)};
    for (size_t v = 0; v < design->n_dense; v++)
        add_usage(usage, loader->table, &design->dense[v]);
    for (size_t v = 0; v < design->n_sparse_variables; v++)
        add_usage(usage, loader->table, &design->sparse_variables[v]);
    if (design->offset)
        add_usage(usage, loader->table, design->offset);
    if (labelled) {
        add_usage(usage, loader->table, design->response_spec);
        gt_usage_add(usage, loader->table, design->weight_column, true);
    }
    return usage;
}

void gt_usage_clear(gt_usage *usage) {
    g_free(usage->used);
    g_free(usage->numeric);
}

bool gt_load_notation(gt_loader *loader, gt_usage usage, gt_mark *mark) {
    const gt_table *table = loader->table;
    for (size_t j = 0; j < table->columns->len; j++)
        if (usage.used[j] && gt_table_column(table, j)->fault)
            return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT, "%s",
                           gt_table_column(table, j)->fault);
    const char *na = table->na ? table->na : loader->design->na;
    if (na)
        gt_notation_set_missing(&loader->notation, na);
    *mark = gt_decimal_settle(table, usage.numeric, loader->design->mark, &loader->notation);
    return true;
}

/* Decides whether words such as "NA" are missing, and warns where that may lose a real value. */
static void resolve_missing(const gt_loader *loader, gt_variable_spec *spec, gt_values *values) {
    size_t column = values->column;
    const gt_design *design = loader->design;
    const gt_levels *known = gt_design_is_applied(design) ? &spec->levels : NULL;
    if (known && !design->verbatim) {
        gt_missing_assume(gt_loader_fields(loader), known, values);
        return;
    }
    bool loses_rows = spec == design->response_spec || design->missing == GT_MISSING_DROP;
    size_t row = 0;
    if (!values->as_written) {
        size_t count =
            gt_missing_among_numbers(gt_loader_fields(loader), known ? spec : NULL, values, &row);
        gt_warn_of_null_words(loader, column, count, row);
        /* With those rows gone, nothing else would tell later files to read the words alike. */
        if (count > 0 && loses_rows && !known)
            spec->has_missing = true;
    }
    gt_doubt doubt = gt_missing_resolve(gt_loader_fields(loader), known, values);
    if (doubt.count == 0 || loader->table->stream || !(loses_rows || gt_doubt_is_like_code(doubt)))
        return;
    gt_warn(loader->notes, "missing_word",
            "%s: column %s has %s in %zu row%s, which is taken as missing; if it is a real value, "
            "add --na ''",
            gt_table_source(loader->table), gt_quote(gt_table_name(loader->table, column)).text,
            gt_quote(doubt.word).text, doubt.count, gt_plural(doubt.count));
}

/* Computes the word variables at the start of `specs` that one pass over their column can serve. */
static bool find_words(const gt_loader *loader, const gt_variable_spec *specs, size_t count,
                       double *values) {
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    for (size_t v = 0; v < count && gt_look_for_words_alike(specs->expression, specs[v].expression);
         v++)
        g_ptr_array_add(alike, specs[v].expression);
    return gt_find_words(loader->table, &loader->notation, gt_loader_fields(loader).rows,
                         (const gt_expression *const *)alike->pdata, alike->len, values,
                         loader->error);
}

static bool read_variables(const gt_loader *loader, gt_variable_spec *specs, size_t count,
                           gt_values_list *list) {
    gt_fields fields = gt_loader_fields(loader);
    gt_values_list_clear(list);
    if (!gt_values_list_init(list, count, loader->n_rows, loader->error))
        return false;
    for (size_t v = 0; v < count; v++) {
        gt_values *values = &list->items[v];
        const gt_expression *expression = specs[v].expression;
        const char *name = gt_expression_column(expression);
        values->logical = expression->logical;
        if (name && gt_table_lookup(loader->table, name, &values->column)) {
            bool declared = !gt_design_is_applied(loader->design) &&
                            gt_load_is_declared_factor(loader, values->column);
            values->as_written = declared || expression->factor || specs[v].levels.count > 0;
            continue;
        }
        if (gt_expression_is_word(expression)) {
            bool is_done = v > 0 && gt_look_for_words_alike(specs[v - 1].expression, expression);
            if (!is_done && !find_words(loader, specs + v, count - v, values->numbers))
                return false;
            continue;
        }
        bool found = name ? gt_table_find(loader->table, name, &values->column, loader->error)
                          : gt_fields_compute(fields, expression, values->numbers, loader->error);
        if (!found)
            return false;
    }
    gt_values_list_read(list, fields);
    for (size_t v = 0; v < count; v++)
        if (list->items[v].has_nan && list->items[v].column != GT_COMPUTED)
            resolve_missing(loader, &specs[v], &list->items[v]);
    return true;
}

bool gt_load_response(gt_loader *loader) {
    return read_variables(loader, loader->design->response_spec, 1, &loader->response);
}

bool gt_load_predictors(gt_loader *loader) {
    const gt_design *design = loader->design;
    if (!read_variables(loader, design->dense, design->n_dense, &loader->predictors))
        return false;
    g_free(loader->missing_counts);
    loader->missing_counts = GT_NEW(gt_missing_counts, design->n_dense, loader->error);
    if (!loader->missing_counts)
        return false;
    for (size_t v = 0; v < design->n_dense; v++)
        loader->missing_counts[v].n_missing = gt_values_count_missing(&loader->predictors.items[v]);
    return true;
}

bool gt_load_check_missing(const gt_loader *loader) {
    const gt_design *design = loader->design;
    for (size_t v = 0; v < design->n_dense && design->missing == GT_MISSING_FAIL; v++) {
        size_t n_missing = loader->missing_counts[v].n_missing;
        if (n_missing == 0)
            continue;
        size_t i = 0;
        while (!isnan(loader->predictors.numbers[v * loader->n_rows + i]))
            i++;
        return GT_FAIL_AT(loader->table, loader->rows[i], loader->error,
                          "column %s has a missing value, which --missing fail forbids; fill it "
                          "in, or fit with --missing impute",
                          gt_quote(gt_expression_name(design->dense[v].expression)).text);
    }
    return true;
}
