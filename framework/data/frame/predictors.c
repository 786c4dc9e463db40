#include "data/frame/predictors.h"

#include "base/borrowed.h"
#include "base/memory.h"
#include "data/frame/variable_spec.h"

static const char *name_of(const gt_variable_spec *spec) {
    const char *column = gt_expression_sole_column(spec->expression);
    return column ? column : gt_expression_name(spec->expression);
}

bool gt_is_part_of_column(const gt_variable_spec *spec) {
    const gt_expression *expression = spec->expression;
    return gt_expression_is_word(expression) ||
           (expression->n_ops == 1 && expression->ops->operation == GT_PUSH_TIME_PART);
}

/* Writes each variable's predictor, and returns how many there are. */
static size_t number_predictors(const gt_design *design, size_t *predictor_of) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal); /* from 1 */
    for (size_t v = 0; v < design->n_dense; v++) {
        const char *name = name_of(&design->dense[v]);
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, name));
        if (number == 0) {
            number = (size_t)g_hash_table_size(numbers) + 1;
            g_hash_table_insert(numbers, gt_borrowed(name), GSIZE_TO_POINTER(number));
        }
        predictor_of[v] = number - 1;
    }
    return g_hash_table_size(numbers);
}

static bool group_dense(gt_predictors *self, GError **error) {
    const gt_design *design = self->design;
    g_autofree size_t *predictor_of = GT_NEW(size_t, design->n_dense, error);
    if (!predictor_of)
        return false;
    self->count = number_predictors(design, predictor_of);
    self->variables = GT_NEW(uint32_t, design->n_dense, error);
    if (!self->variables)
        return false;
    self->starts = GT_NEW(size_t, self->count + 2, error);
    if (!self->starts)
        return false;
    /* A counting sort. Placing a predictor's variables moves next[i] from its start to its end. */
    size_t *next = self->starts + 1;
    for (size_t v = 0; v < design->n_dense; v++)
        next[predictor_of[v] + 1]++;
    for (size_t i = 1; i < self->count; i++)
        next[i] += next[i - 1];
    for (int parts = 0; parts <= 1; parts++)
        for (size_t v = 0; v < design->n_dense; v++)
            if (gt_is_part_of_column(&design->dense[v]) == parts)
                self->variables[next[predictor_of[v]]++] = (uint32_t)v;
    return true;
}

static bool group_sparse(gt_predictors *self, GError **error) {
    const gt_design *design = self->design;
    self->count = design->n_sparse_variables;
    self->starts = GT_NEW(size_t, self->count + 1, error);
    if (!self->starts)
        return false;
    for (size_t v = 0; v < self->count; v++)
        self->starts[v + 1] =
            self->starts[v] + gt_sparse_variable_width(&design->sparse_variables[v]);
    return true;
}

gt_predictors *gt_predictors_new(const gt_design *design, GError **error) {
    g_autoptr(gt_predictors) self = g_new0(gt_predictors, 1);
    self->design = design;
    self->count = design->sparse_width;
    if (design->n_sparse_variables > 0 && !group_sparse(self, error))
        return NULL;
    if (design->sparse_width == 0 && !group_dense(self, error))
        return NULL;
    return g_steal_pointer(&self);
}

void gt_predictors_free(gt_predictors *predictors) {
    if (!predictors)
        return;
    g_free(predictors->starts);
    g_free(predictors->variables);
    g_free(predictors);
}

gt_inputs gt_predictors_inputs(const gt_predictors *predictors, size_t first, size_t end) {
    const size_t *starts = predictors->starts;
    return (gt_inputs){.variables = predictors->variables,
                       .first = starts ? starts[first] : first,
                       .end = starts ? starts[end] : end};
}

char *gt_predictor_name(const gt_predictors *predictors, size_t predictor) {
    const gt_design *design = predictors->design;
    if (!predictors->starts)
        return g_strdup_printf("%zu", predictor + design->sparse_base);
    if (!predictors->variables)
        return g_strdup(name_of(&design->sparse_variables[predictor]));
    return g_strdup(name_of(&design->dense[predictors->variables[predictors->starts[predictor]]]));
}
