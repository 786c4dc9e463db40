#include "data/frame/design.h"

#include "data/frame/column_format.h"
#include "data/frame/variable_spec.h"

void gt_variable_spec_clear(gt_variable_spec *spec) {
    gt_expression_free(spec->expression);
    gt_levels_clear(&spec->levels);
    *spec = (gt_variable_spec){0};
}

gt_design *gt_design_new(void) {
    gt_design *design = g_new0(gt_design, 1);
    g_atomic_ref_count_init(&design->references);
    design->response_spec = g_new0(gt_variable_spec, 1);
    design->formats = gt_column_formats_new();
    return design;
}

gt_design *gt_design_ref(gt_design *design) {
    g_atomic_ref_count_inc(&design->references);
    return design;
}

void gt_design_unref(gt_design *design) {
    if (!design || !g_atomic_ref_count_dec(&design->references))
        return;
    g_free(design->formula);
    g_free(design->response);
    g_free(design->task_reason);
    gt_variable_spec_clear(design->response_spec);
    g_free(design->response_spec);
    if (design->offset)
        gt_variable_spec_clear(design->offset);
    g_free(design->offset);
    g_free(design->weight_column);
    g_free(design->na);
    g_free(design->costs);
    g_array_unref(design->formats);
    for (size_t v = 0; v < design->n_dense; v++)
        gt_variable_spec_clear(&design->dense[v]);
    g_free(design->dense);
    for (size_t v = 0; v < design->n_sparse_variables; v++)
        gt_variable_spec_clear(&design->sparse_variables[v]);
    g_free(design->sparse_variables);
    g_clear_pointer(&design->sparse_names, g_ptr_array_unref);
    gt_writer_clear(&design->terms);
    g_free(design->reducible);
    g_free(design);
}

static double undo_log10(double value) {
    return pow(10, value);
}

static double undo_sqrt(double value) {
    return value < 0 ? 0 : value * value;
}

static const struct {
    gt_operation operation;
    const char *name;
    double (*undo)(double value);
} response_scales[] = {{GT_LOG, "log", exp},
                       {GT_LOG1P, "log1p", expm1},
                       {GT_LOG2, "log2", exp2},
                       {GT_LOG10, "log10", undo_log10},
                       {GT_SQRT, "sqrt", undo_sqrt}};

/* A logarithm or root of a column can be undone, and so can one of the column plus a number. */
static void find_response_scale(gt_design *design) {
    const gt_expression_op *ops = design->response_spec->expression->ops;
    size_t n_ops = design->response_spec->expression->n_ops;
    bool shifted = n_ops == 4 && ops[2].operation == GT_ADD &&
                   (ops[0].operation == GT_PUSH_NUMBER || ops[1].operation == GT_PUSH_NUMBER);
    if (design->task != GT_REGRESSION || (n_ops != 2 && !shifted))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(response_scales); i++)
        if (ops[n_ops - 1].operation == response_scales[i].operation)
            design->response_scale = response_scales[i].name;
    design->response_shift = shifted ? ops[0].number + ops[1].number : 0;
}

static void name_sparse_columns(gt_design *design) {
    design->n_variables = design->n_sparse_variables;
    design->sparse_names = g_ptr_array_new_with_free_func(g_free);
    for (size_t v = 0; v < design->n_sparse_variables; v++) {
        const gt_variable_spec *spec = &design->sparse_variables[v];
        for (size_t k = 0; k < gt_sparse_variable_width(spec); k++)
            g_ptr_array_add(design->sparse_names,
                            g_strconcat(gt_expression_name(spec->expression),
                                        spec->levels.count ? spec->levels.names[k + 1] : NULL,
                                        NULL));
    }
}

bool gt_design_complete(gt_design *design, GError **error) {
    design->response = g_strdup(gt_expression_name(design->response_spec->expression));
    design->n_classes = design->response_spec->levels.count;
    design->classes = design->response_spec->levels.names;
    design->n_variables = design->n_dense + design->sparse_width;
    if (design->n_sparse_variables > 0)
        name_sparse_columns(design);
    find_response_scale(design);
    if (!gt_writer_check(&design->terms, error))
        return false;
    design->reducible = gt_terms_reducible(&design->terms, error);
    return design->reducible != NULL;
}

double gt_design_original_scale(const gt_design *design, double response) {
    for (size_t i = 0; design->response_scale && i < G_N_ELEMENTS(response_scales); i++)
        if (strcmp(design->response_scale, response_scales[i].name) == 0)
            return response_scales[i].undo(response) - design->response_shift;
    return response;
}
