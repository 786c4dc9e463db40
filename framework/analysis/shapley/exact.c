/* Gets Shapley values from the plugin's `explain`. */
#include "analysis/shapley/methods.h"

#include "base/memory.h"
#include "base/threads/parallel.h"
#include "data/prepare/recipe_internal.h"

enum {
    MIN_ROWS_FOR_THREADS = 16
};

struct gt_exact_method {
    gt_shapley_source source;
    uint32_t *predictor_of; /* for each prepared column */
    double *own_means;      /* if the model kept none */
    gridtune_total total;
};

/* False if a column is a product of several predictors, which a plugin could not tell apart. */
static bool map_columns(const gt_shapley_source *source, uint32_t *predictor_of) {
    const gt_recipe *recipe = source->model->recipe;
    const gt_columns *columns = &recipe->columns;
    for (size_t j = 0; j < recipe->design->sparse_width; j++)
        predictor_of[j] = source->predictor_of[j];
    for (size_t j = 0; j < columns->count; j++) {
        predictor_of[j] = source->predictor_of[columns->parts[columns->starts[j]].variable];
        for (size_t k = columns->starts[j]; k < columns->starts[j + 1]; k++)
            if (source->predictor_of[columns->parts[k].variable] != predictor_of[j])
                return false;
    }
    return true;
}

/* Sets the rest of `shapley`, whose `label` and `values` are given. */
static bool ask_plugin(const gt_exact_method *self, const gridtune_rows *rows,
                       gridtune_shapley *shapley, GError **error) {
    const gt_shapley_source *source = &self->source;
    shapley->n_predictors = source->predictors->count;
    shapley->predictor_of = self->predictor_of;
    shapley->means = self->own_means ? self->own_means : source->model->background->means;
    size_t lanes = rows->n_rows < MIN_ROWS_FOR_THREADS ? 1 : MIN(source->n_threads, gt_n_cores());
    return gt_model_explain(source->model, rows, lanes, source->canceller, shapley, error);
}

/* The plugin's answer for a row of the background shows what it gives for any. */
static bool find_total(gt_exact_method *self, GError **error) {
    const gt_model *model = self->source.model;
    const gt_background *background = self->source.background;
    gt_subset all = {.n_rows = background->rows->n_rows};
    g_autoptr(gridtune_rows) rows = gt_recipe_apply(model->recipe, background->rows, all, error);
    if (!rows)
        return false;
    if (!model->background || !model->background->means) {
        self->own_means = gt_column_means(rows, model->recipe->layout.n_columns, error);
        if (!self->own_means)
            return false;
    }
    g_autofree double *values = GT_NEW(double, self->source.predictors->count, error);
    if (!values)
        return false;
    gridtune_shapley shapley = {.label = model->design->n_classes == 2, .values = values};
    rows->n_rows = 1;
    if (!ask_plugin(self, rows, &shapley, error))
        return false;
    self->total = shapley.total;
    return true;
}

gt_exact_method *gt_exact_method_new(const gt_shapley_source *source, GError **error) {
    g_autoptr(gt_exact_method) self = g_new0(gt_exact_method, 1);
    const gt_model *model = source->model;
    self->source = *source;
    if (model->remote || model->n_members > 0 || model->design->n_classes == 1)
        return g_steal_pointer(&self);
    self->predictor_of = GT_NEW(uint32_t, model->recipe->layout.n_columns, error);
    if (!self->predictor_of)
        return NULL;
    if (map_columns(source, self->predictor_of) && !find_total(self, error))
        return NULL;
    return g_steal_pointer(&self);
}

gridtune_total gt_exact_total(const gt_exact_method *method) {
    return method->total;
}

bool gt_explain_exactly(const gt_exact_method *method, const gt_shapley_batch *batch,
                        GError **error) {
    const gt_model *model = method->source.model;
    g_autoptr(gridtune_rows) rows =
        gt_recipe_apply(model->recipe, batch->frame, batch->rows, error);
    if (!rows)
        return false;
    gridtune_shapley shapley = {.label = batch->label, .values = batch->values};
    if (!ask_plugin(method, rows, &shapley, error))
        return false;
    if (shapley.total != method->total)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "%s changed what its explanations add up to",
                       model->name);
    for (size_t i = 0; i < rows->n_rows; i++) {
        double total = batch->bases[i] = shapley.base + (rows->offsets ? rows->offsets[i] : 0);
        for (size_t p = 0; p < shapley.n_predictors; p++)
            total += batch->values[i * shapley.n_predictors + p];
        batch->totals[i] = total;
    }
    return true;
}

void gt_exact_method_free(gt_exact_method *method) {
    if (!method)
        return;
    g_free(method->predictor_of);
    g_free(method->own_means);
    g_free(method);
}
