#include "analysis/shapley/explainer.h"

#include "analysis/shapley/methods.h"
#include "base/memory.h"
#include "base/number.h"
#include "data/frame/mixed_rows.h"
#include "data/prepare/recipe_internal.h"
#include "options/cancel.h"

enum {
    BATCH_NUMBERS = 1 << 19,
    MIN_BATCH_ROWS = 8,
    MAX_SAMPLED_ROWS = 256 /* they are slow, so their output should start soon */
};

/* Closer than this share of their size, a total and its base give no slope between them. */
#define NEAR 1e-6

struct gt_explainer {
    gt_explainer_facts facts;
    gt_shapley_source source;
    gt_predictors *predictors;
    uint32_t *predictor_of;
    gt_background *own_background; /* if the model kept none */
    gt_exact_method *exact;
    gridtune_total found; /* what the method's values add up to */
};

void gt_explainer_free(gt_explainer *explainer) {
    if (!explainer)
        return;
    gt_exact_method_free(explainer->exact);
    gt_background_free(explainer->own_background);
    g_free(explainer->predictor_of);
    gt_predictors_free(explainer->predictors);
    g_free(explainer);
}

static bool choose_label(const gt_design *design, const char *name, size_t *label, GError **error) {
    *label = design->n_classes > 2 ? GT_NONE : design->n_classes == 2 ? design->positive : 0;
    if (!name)
        return true;
    if (design->n_classes == 0)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "a regression has no class to explain");
    double number = NAN;
    if (!gt_number_parse(name, &number))
        number = NAN;
    if (gt_levels_find(&design->response_spec->levels, name, number, label))
        return true;
    g_autofree char *advice =
        gt_suggest(name, (const char *const *)design->classes, design->n_classes);
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the model has no class %s%s", gt_quote(name).text,
                   advice);
}

static bool find_predictors(gt_explainer *self, const gt_design *design, GError **error) {
    self->predictors = gt_predictors_new(design, error);
    if (!self->predictors)
        return false;
    self->predictor_of = GT_NEW(uint32_t, design->n_dense + design->sparse_width, error);
    if (!self->predictor_of)
        return false;
    for (size_t p = 0; p < self->predictors->count; p++) {
        gt_inputs inputs = gt_predictors_inputs(self->predictors, p, p + 1);
        for (size_t i = inputs.first; i < inputs.end; i++)
            self->predictor_of[inputs.variables ? inputs.variables[i] : i] = (uint32_t)p;
    }
    return true;
}

static bool choose_method(gt_explainer *self, gt_notes *notes, GError **error) {
    gt_shapley_source *source = &self->source;
    const gt_model *model = source->model;
    source->background = model->background;
    if (!source->background) {
        source->background = self->own_background = gt_background_of_recipe(model->recipe, error);
        if (!source->background)
            return false;
        gt_warn(notes, "no_background",
                "This model was saved by an older gridtune, so rows may be compared with one of "
                "medians and commonest levels. Fit it again to compare with all training rows.");
    }
    self->exact = gt_exact_method_new(source, error);
    if (!self->exact)
        return false;
    self->facts.is_exact = gt_exact_total(self->exact) != GRIDTUNE_TOTAL_NONE;
    self->found = self->facts.is_exact ? gt_exact_total(self->exact) : gt_sampled_total(model);
    return true;
}

static void settle_total(gt_explainer *self, bool link) {
    gt_explainer_facts *facts = &self->facts;
    bool is_transformed =
        self->found == GRIDTUNE_TOTAL_LOG_RESPONSE || facts->design->response_scale;
    facts->is_fitted_scale = is_transformed && link;
    facts->is_rescaled = is_transformed && !link;
    facts->total = facts->is_rescaled ? GRIDTUNE_TOTAL_RESPONSE : self->found;
    facts->is_choice = facts->total == GRIDTUNE_TOTAL_PROBABILITY &&
                       !(self->source.model->supported_outputs & GT_OUTPUT_PROBABILITIES);
}

gt_explainer *gt_explainer_new(const gt_model *model, const gt_options *options, gt_notes *notes,
                               GError **error) {
    if (model->recipe->flags & GRIDTUNE_ROW_NUMBERS) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT,
                     "%s reads the table itself, so gridtune cannot change its rows to explain it",
                     model->name);
        return NULL;
    }
    g_autoptr(gt_explainer) self = g_new0(gt_explainer, 1);
    self->facts.design = model->design;
    if (!choose_label(model->design, options->explained_class, &self->facts.label, error))
        return NULL;
    if (!find_predictors(self, model->design, error))
        return NULL;
    self->facts.predictors = self->predictors;
    self->source = (gt_shapley_source){.model = model,
                                       .predictors = self->predictors,
                                       .predictor_of = self->predictor_of,
                                       .seed = options->seed,
                                       .n_threads = options->workers,
                                       .canceller = gt_canceller_of(options->cancel)};
    if (!choose_method(self, notes, error))
        return NULL;
    settle_total(self, options->link);
    return g_steal_pointer(&self);
}

const gt_explainer_facts *gt_explainer_about(const gt_explainer *explainer) {
    return &explainer->facts;
}

size_t gt_explainer_batch_rows(const gt_explainer *explainer) {
    size_t width = explainer->source.model->recipe->layout.n_columns + explainer->predictors->count;
    size_t n_rows = MAX(BATCH_NUMBERS / (width + 1), MIN_BATCH_ROWS);
    return explainer->facts.is_exact ? n_rows : MIN(n_rows, MAX_SAMPLED_ROWS);
}

/* ---- Explaining ---- */

static bool allocate(gt_explanations *self, size_t n_rows, size_t n_predictors, GError **error) {
    *self = (gt_explanations){.n_rows = n_rows};
    self->values = GT_NEW(double, n_rows *(n_predictors + 2), error);
    if (!self->values)
        return false;
    self->bases = self->values + n_rows * n_predictors;
    self->totals = self->bases + n_rows;
    self->labels = GT_NEW(size_t, n_rows, error);
    return self->labels != NULL;
}

void gt_explanations_clear(gt_explanations *explanations) {
    g_free(explanations->values);
    g_free(explanations->labels);
    *explanations = (gt_explanations){0};
}

static bool find_labels(const gt_explainer *self, const gt_frame *frame, gt_subset rows,
                        size_t *labels, GError **error) {
    for (size_t i = 0; i < rows.n_rows; i++)
        labels[i] = self->facts.label;
    if (self->facts.label != GT_NONE)
        return true;
    g_autoptr(gt_frame) chosen = gt_frame_take(frame, rows, error);
    if (!chosen)
        return false;
    gt_predictions predictions = {0};
    if (!gt_model_predict(self->source.model, chosen, 0, NAN, self->source.n_threads,
                          self->source.canceller, &predictions, error))
        return false;
    for (size_t i = 0; i < rows.n_rows; i++)
        labels[i] = (size_t)predictions.numbers[i];
    g_free(predictions.numbers);
    return true;
}

static double response_of(const gt_explainer *self, double total) {
    return gt_design_original_scale(
        self->facts.design, self->found == GRIDTUNE_TOTAL_LOG_RESPONSE ? exp(total) : total);
}

/* How far the response moves for each unit of the fitted scale, between a base and a total. */
static double response_slope(const gt_explainer *self, double base, double total) {
    double margin = NEAR * (fabs(base) + 1);
    if (fabs(total - base) < margin) {
        double middle = (base + total) / 2;
        base = middle - margin / 2;
        total = middle + margin / 2;
    }
    return (response_of(self, total) - response_of(self, base)) / (total - base);
}

/* Copies a row's answer to its place, in the terms of the facts. */
static void store_row(const gt_explainer *self, const gt_shapley_batch *batch, size_t index,
                      gt_explanations *explanations, size_t place) {
    double base = batch->bases[index];
    double total = batch->totals[index];
    double factor = 1;
    if (self->facts.is_rescaled) {
        factor = response_slope(self, base, total);
        base = response_of(self, base);
        total = response_of(self, total);
    } else if (explanations->labels[place] != batch->label) { /* the other of two classes */
        double both = self->found == GRIDTUNE_TOTAL_PROBABILITY;
        factor = -1;
        base = both - base;
        total = both - total;
    }
    size_t count = self->predictors->count;
    for (size_t p = 0; p < count; p++) /* adding 0 turns -0 into 0 */
        explanations->values[place * count + p] = factor * batch->values[index * count + p] + 0.0;
    explanations->bases[place] = base;
    explanations->totals[place] = total;
}

/* The explanations start at the frame's row `first`. */
static bool explain_class(const gt_explainer *self, const gt_frame *frame, size_t first,
                          gt_subset rows, size_t label, gt_explanations *explanations,
                          GError **error) {
    g_auto(gt_explanations) found = {0};
    if (!allocate(&found, rows.n_rows, self->predictors->count, error))
        return false;
    gt_shapley_batch batch = {.frame = frame,
                              .rows = rows,
                              .label = self->facts.design->n_classes == 2 ? 1 : label,
                              .values = found.values,
                              .bases = found.bases,
                              .totals = found.totals};
    bool done = self->facts.is_exact ? gt_explain_exactly(self->exact, &batch, error)
                                     : gt_explain_by_sampling(&self->source, &batch, error);
    for (size_t i = 0; done && i < rows.n_rows; i++)
        store_row(self, &batch, i, explanations, rows.rows[i] - first);
    return done;
}

/* Explains the rows from `start` to before `end` of the explanations, class by class. */
static bool explain_batch(const gt_explainer *self, const gt_frame *frame, size_t first,
                          size_t start, size_t end, gt_explanations *explanations, GError **error) {
    g_autofree uint32_t *rows = GT_NEW(uint32_t, end - start, error);
    if (!rows)
        return false;
    for (size_t i = start; i < end; i++)
        rows[i - start] = (uint32_t)(first + i);
    size_t *labels = explanations->labels;
    if (!find_labels(self, frame, (gt_subset){end - start, rows}, labels + start, error))
        return false;
    for (size_t label = 0; label < MAX(self->facts.design->n_classes, 1); label++) {
        gt_subset chosen = {.rows = rows};
        for (size_t i = start; i < end; i++)
            if (labels[i] == label)
                rows[chosen.n_rows++] = (uint32_t)(first + i);
        if (chosen.n_rows && !explain_class(self, frame, first, chosen, label, explanations, error))
            return false;
    }
    return true;
}

bool gt_explain(const gt_explainer *explainer, const gt_frame *frame, size_t first, size_t n_rows,
                gt_explanations *explanations, GError **error) {
    if (!allocate(explanations, n_rows, explainer->predictors->count, error))
        return false;
    size_t batch_rows = gt_explainer_batch_rows(explainer);
    for (size_t start = 0; start < n_rows; start += batch_rows)
        if (!explain_batch(explainer, frame, first, start, MIN(start + batch_rows, n_rows),
                           explanations, error))
            return false;
    return true;
}
