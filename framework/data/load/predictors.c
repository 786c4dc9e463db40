/* Gives each dense predictor its type and levels, and leaves out those that cannot predict. */
#include "base/memory.h"
#include "data/fields/numeric_codes.h"
#include "data/fields/type_inference.h"
#include "data/load/builder.h"

enum {
    MAX_REPORTED = 20, /* faulty columns */
    ID_PERCENT = 90    /* a factor of IDs has this many levels for each 100 values */
};

typedef enum predictor_type {
    NUMERIC,
    DECLARED_FACTOR, /* by the formula, an option, the caller or the file */
    INFERRED_FACTOR,
    PADDED_CODES,
    ROW_ID,
    FREE_TEXT,
    FAULTY
} predictor_type;

static bool is_declared_factor(const gt_builder *builder, size_t variable) {
    const gt_values *values = &builder->loader->predictors.items[variable];
    return builder->design->dense[variable].expression->factor ||
           (values->column != GT_COMPUTED &&
            gt_load_is_declared_factor(builder->loader, values->column));
}

/* The type before the distinct values are known. */
static predictor_type first_guess(const gt_builder *builder, size_t variable) {
    const gt_loader *loader = builder->loader;
    const gt_values *values = &loader->predictors.items[variable];
    const gt_expression *expression = builder->design->dense[variable].expression;
    if (is_declared_factor(builder, variable))
        return DECLARED_FACTOR;
    if (values->column == GT_COMPUTED || (loader->converted[values->column] && !values->has_text))
        return NUMERIC;
    if (values->has_text || gt_values_column(values, loader->table)->verbatim)
        return INFERRED_FACTOR;
    bool is_bare = strcmp(gt_expression_name(expression), gt_expression_column(expression)) == 0;
    return is_bare && gt_are_padded_codes(values, gt_loader_fields(loader)) ? PADDED_CODES
                                                                            : NUMERIC;
}

/* With a row or so to each level there is nothing to encode, and a model would magnify the noise
 * that is left. */
static bool is_factor_of_ids(const gt_builder *builder, size_t variable) {
    const gt_loader *loader = builder->loader;
    const gt_values *values = &loader->predictors.items[variable];
    if (gt_values_column(values, loader->table)->type != GT_COLUMN_CODES ||
        loader->as_factor[values->column])
        return false;
    size_t n_levels = gt_values_n_distinct(values);
    size_t n_present = loader->n_rows - loader->missing_counts[variable].n_missing;
    return n_levels > GT_FEW_LEVELS && n_levels * 100 >= n_present * ID_PERCENT;
}

/* Only what a "." brought in is left out: a column that the formula names is wanted. */
static bool refine_type(const gt_builder *builder, size_t variable, predictor_type *type) {
    const gt_loader *loader = builder->loader;
    gt_values *values = &loader->predictors.items[variable];
    bool from_dot = builder->design->dense[variable].expression->from_dot;
    if (*type == NUMERIC && from_dot && !loader->converted[values->column]) {
        bool is_id = false;
        if (!gt_is_numeric_id(values, gt_loader_fields(loader), &is_id, loader->error))
            return false;
        *type = is_id ? ROW_ID : NUMERIC;
    } else if (*type == DECLARED_FACTOR && from_dot && is_factor_of_ids(builder, variable)) {
        *type = ROW_ID;
    } else if (*type == INFERRED_FACTOR || *type == PADDED_CODES) {
        gt_content content = gt_infer_content(values, loader->table);
        if (content == GT_CONTENT_FAULTY_NUMBERS)
            *type = FAULTY;
        else if (content != GT_CONTENT_LEVELS && from_dot)
            *type = content == GT_CONTENT_IDS ? ROW_ID : FREE_TEXT;
    }
    return true;
}

static bool is_left_out(predictor_type type) {
    return type == ROW_ID || type == FREE_TEXT;
}

/* Reads the predictors, encodes those that may be factors, and returns their types. */
static predictor_type *infer_types(const gt_builder *builder) {
    gt_loader *loader = builder->loader;
    size_t count = builder->design->n_dense;
    if (!gt_load_predictors(loader))
        return NULL;
    g_autofree predictor_type *types = GT_NEW(predictor_type, count, loader->error);
    if (!types)
        return NULL;
    g_autofree bool *encoded = GT_NEW(bool, count, loader->error);
    if (!encoded)
        return NULL;
    for (size_t v = 0; v < count; v++) {
        types[v] = first_guess(builder, v);
        encoded[v] = types[v] != NUMERIC;
    }
    if (!gt_values_list_encode(&loader->predictors, gt_loader_fields(loader), encoded,
                               loader->error))
        return NULL;
    size_t n_kept = 0;
    for (size_t v = 0; v < count; v++) {
        if (!refine_type(builder, v, &types[v]))
            return NULL;
        n_kept += !is_left_out(types[v]);
    }
    /* Numbers from 1 to n that are all there is to predict from are meant as a predictor. */
    for (size_t v = 0; n_kept == 0 && v < count; v++)
        types[v] = encoded[v] ? types[v] : NUMERIC;
    return g_steal_pointer(&types);
}

/* All faulty columns are reported at once. */
static bool check_faults(const gt_loader *loader, const predictor_type *types) {
    g_autoptr(GString) text = g_string_new(NULL);
    size_t count = 0;
    for (size_t v = 0; v < loader->design->n_dense; v++) {
        if (types[v] != FAULTY || count++ >= MAX_REPORTED)
            continue;
        g_autoptr(GError) fault = NULL;
        gt_refuse_faulty_numbers(&loader->predictors.items[v], loader->table, &fault);
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", fault->message);
    }
    if (count > MAX_REPORTED)
        g_string_append_printf(text, "\nand %zu more such columns", count - MAX_REPORTED);
    if (count > 0)
        return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT, "%s", text->str);
    return true;
}

/* Lists the variables of one type, and returns the first as a formula spells it; NULL if none. */
static const char *list_type(const gt_design *design, const predictor_type *types,
                             predictor_type type, gt_listing *names) {
    const char *first = NULL;
    for (size_t v = 0; v < design->n_dense; v++) {
        if (types[v] != type)
            continue;
        gt_listing_add(names, "%s", gt_expression_name(design->dense[v].expression));
        first = first ? first : design->dense[v].expression->text;
    }
    return first;
}

/* Says which IDs and texts are left out, and refuses to leave out everything. */
static bool remark_left_out(const gt_builder *builder, const predictor_type *types) {
    const gt_loader *loader = builder->loader;
    g_auto(gt_listing) ids = {0};
    g_auto(gt_listing) texts = {0};
    const char *id = list_type(loader->design, types, ROW_ID, &ids);
    const char *text = list_type(loader->design, types, FREE_TEXT, &texts);
    g_autofree char *of_ids = !id ? NULL
                                  : g_strdup_printf("left out as IDs or row numbers: %s; to use "
                                                    "one, name it in the formula, as in . + %s",
                                                    gt_listing_finish(&ids), id);
    g_autofree char *of_texts =
        !text ? NULL
              : g_strdup_printf("left out as free text: %s; to use the commonest words of one, add "
                                "words(%s) to the formula",
                                gt_listing_finish(&texts), text);
    bool none_left = (id || text) && ids.count + texts.count == loader->design->n_dense;
    for (size_t v = 0; none_left && v < loader->design->n_dense; v++)
        if (types[v] == FREE_TEXT)
            g_string_append_printf(builder->word_terms, " - %s + words(%s)",
                                   loader->design->dense[v].expression->text,
                                   loader->design->dense[v].expression->text);
    if (none_left)
        return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT, "%s has no predictor but those %s",
                       gt_table_source(loader->table), text ? of_texts : of_ids);
    if (id)
        gt_remark(loader->notes, "id_left_out", "%s", of_ids);
    if (text)
        gt_remark(loader->notes, "text_left_out", "%s", of_texts);
    return true;
}

/* Returns whether there is a reason to leave the variable out, and tells a caller who asked. */
static bool leave_out_for(const gt_builder *builder, size_t variable, const char *reason) {
    size_t column = builder->loader->predictors.items[variable].column;
    if (reason && builder->settings->why_left_out && column != GT_COMPUTED)
        builder->settings->why_left_out[column] = reason;
    return reason != NULL;
}

static const char *reason_of_type(predictor_type type) {
    if (type == ROW_ID)
        return "an ID or row number";
    return type == FREE_TEXT ? "free text" : NULL;
}

bool gt_build_without_ids(gt_builder *builder) {
    gt_loader *loader = builder->loader;
    g_autofree predictor_type *types = infer_types(builder);
    if (!types)
        return false;
    if (!remark_left_out(builder, types))
        return false;
    g_autofree bool *unwanted = GT_NEW(bool, builder->design->n_dense, loader->error);
    if (!unwanted)
        return false;
    for (size_t v = 0; v < builder->design->n_dense; v++)
        unwanted[v] = leave_out_for(builder, v, reason_of_type(types[v]));
    gt_values_list_clear(&loader->predictors);
    return gt_build_prune(builder, unwanted);
}

static bool make_factor(const gt_loader *loader, size_t variable, predictor_type type) {
    gt_values *values = &loader->predictors.items[variable];
    gt_variable_spec *spec = &loader->design->dense[variable];
    if (gt_values_n_distinct(values) > GT_MAX_COLUMNS)
        return GT_FAIL(loader->error, GRIDTUNE_BAD_INPUT,
                       "the factor %s has %zu levels, and the limit is %d; leave it out",
                       spec->expression->text, gt_values_n_distinct(values), GT_MAX_COLUMNS);
    if (type == INFERRED_FACTOR)
        gt_warn_of_doubtful_factor(values, loader->table, loader->notes);
    if (!gt_values_make_levels(values, loader->table, &spec->levels, loader->error))
        return false;
    gt_values_store_levels(values);
    gt_warn_of_case(&spec->levels, gt_expression_name(spec->expression), loader->notes);
    return true;
}

static void note_numbers(const gt_loader *loader, const predictor_type *types) {
    g_auto(gt_listing) rising = {0};
    for (size_t v = 0; v < loader->design->n_dense; v++) {
        const gt_values *values = &loader->predictors.items[v];
        if (types[v] != NUMERIC || values->column == GT_COMPUTED ||
            loader->converted[values->column])
            continue;
        if (gt_numbers_rise(values))
            gt_listing_add(&rising, "%s", loader->design->dense[v].expression->text);
        gt_warn_of_sentinels(values, gt_loader_fields(loader), loader->notes);
    }
    if (rising.count > 0)
        gt_warn(loader->notes, "id_column",
                "whole numbers rise from row to row, as an ID does, in %s; if the rows are sorted "
                "this gives the answer away, so leave it out with --drop unless it is a real "
                "measurement",
                gt_listing_finish(&rising));
    g_auto(gt_listing) padded = {0};
    const char *first = list_type(loader->design, types, PADDED_CODES, &padded);
    if (first)
        gt_remark(loader->notes, "padded_codes",
                  "taken as factors, since their digits are padded with zeros: %s; write I(%s) for "
                  "a number",
                  gt_listing_finish(&padded), first);
}

/* A factor of one level that is sometimes missing has two states, and so is worth keeping. */
static bool leave_out_useless(gt_builder *builder, const predictor_type *types) {
    const gt_loader *loader = builder->loader;
    g_autofree bool *unwanted = GT_NEW(bool, builder->design->n_dense, loader->error);
    if (!unwanted)
        return false;
    g_auto(gt_listing) empty = {0};
    g_auto(gt_listing) single = {0};
    for (size_t v = 0; v < builder->design->n_dense; v++) {
        const gt_variable_spec *spec = &builder->design->dense[v];
        bool is_empty = loader->missing_counts[v].n_missing == loader->n_rows;
        bool is_single = spec->levels.count == 1 && !spec->has_missing;
        bool unnamed = gt_values_column(&loader->predictors.items[v], loader->table)->unnamed;
        const char *reason = is_single ? "only one level" : reason_of_type(types[v]);
        unwanted[v] = leave_out_for(builder, v, is_empty ? "no values" : reason);
        if (is_single || (is_empty && !unnamed))
            gt_listing_add(is_empty ? &empty : &single, "%s", gt_expression_name(spec->expression));
    }
    if (empty.count > 0)
        gt_remark(loader->notes, "empty_column", "left out for having no values: %s",
                  gt_listing_finish(&empty));
    if (single.count > 0)
        gt_remark(loader->notes, "one_level", "left out for having only one level: %s",
                  gt_listing_finish(&single));
    return gt_build_prune(builder, unwanted);
}

bool gt_build_predictors(gt_builder *builder) {
    gt_loader *loader = builder->loader;
    g_autofree predictor_type *types = infer_types(builder);
    if (!types)
        return false;
    if (!check_faults(loader, types))
        return false;
    if (!remark_left_out(builder, types))
        return false;
    for (size_t v = 0; v < builder->design->n_dense; v++) {
        gt_variable_spec *spec = &builder->design->dense[v];
        spec->has_missing =
            loader->missing_counts[v].n_missing > 0 || (spec->has_missing && types[v] == NUMERIC);
        if (types[v] != NUMERIC && !is_left_out(types[v]) && !make_factor(loader, v, types[v]))
            return false;
    }
    note_numbers(loader, types);
    return leave_out_useless(builder, types);
}
