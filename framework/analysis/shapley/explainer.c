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
/* A total that is this near the prediction differs from it only by rounding. A model may predict
 * in single precision. */
#define ROUNDING 1e-4

/* A model whose values are found by one method. */
typedef struct term {
    gt_shapley_source source;
    gt_exact_method *exact; /* NULL if they are sampled */
    double weight;
} term;

struct gt_explainer {
    gt_explainer_facts facts;
    gt_shapley_source source; /* of the whole model */
    gt_predictors *predictors;
    uint32_t *predictor_of;
    gt_background *own_background; /* if the model kept none */
    /* The parts of an ensemble for a regression, which is their sum; otherwise the model. */
    term *terms;
    size_t n_terms;
    gt_model without_lookup; /* what the terms explain, if the model has a lookup table */
    gridtune_total found;    /* what the terms' values add up to */
};

void gt_explainer_free(gt_explainer *explainer) {
    if (!explainer)
        return;
    for (size_t t = 0; t < explainer->n_terms; t++)
        gt_exact_method_free(explainer->terms[t].exact);
    g_free(explainer->terms);
    gt_background_free(explainer->own_background);
    g_free(explainer->predictor_of);
    gt_predictors_free(explainer->predictors);
    g_free(explainer);
}

static bool check_explainable(const gt_model *model, GError **error) {
    const gt_model *fitted = NULL;
    for (size_t i = 0; (fitted = gt_model_part(model, i)); i++)
        if (fitted->recipe->flags & GRIDTUNE_ROW_NUMBERS)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "%s reads the table itself, so gridtune cannot change its rows to "
                           "explain it",
                           fitted->name);
    return true;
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

static bool find_background(gt_explainer *self, gt_notes *notes, GError **error) {
    const gt_model *first = gt_model_part(self->source.model, 0);
    self->source.background = first->background;
    if (first->background)
        return true;
    gt_warn(notes, "no_background",
            "This model was saved by an older gridtune, so rows may be compared with one of "
            "medians and commonest levels. Fit it again to compare with all training rows.");
    self->source.background = self->own_background = gt_background_of_recipe(first->recipe, error);
    return self->own_background != NULL;
}

/* A member's values can be added to the others' only if they are of the response. */
static bool add_term(gt_explainer *self, const gt_model *model, double weight, GError **error) {
    term *added = &self->terms[self->n_terms++];
    *added = (term){.source = self->source, .weight = weight};
    added->source.model = model;
    added->exact = gt_exact_method_new(&added->source, error);
    if (!added->exact)
        return false;
    gridtune_total total = gt_exact_total(added->exact);
    if (total && (model == self->source.model || total == GRIDTUNE_TOTAL_RESPONSE)) {
        self->found = total;
        return true;
    }
    g_clear_pointer(&added->exact, gt_exact_method_free);
    self->found = gt_sampled_total(model);
    self->facts.is_exact = false;
    return true;
}

static bool choose_methods(gt_explainer *self, GError **error) {
    const gt_model *model = self->source.model;
    self->terms = g_new(term, model->n_members + 1);
    self->facts.is_exact = true;
    if (model->lookup) {
        self->without_lookup = gt_model_without_lookup(model);
        model = &self->without_lookup;
    }
    if (model->n_members == 0 || model->design->n_classes > 0)
        return add_term(self, model, 1, error);
    for (size_t m = 0; m < model->n_members; m++)
        if (!add_term(self, model->members[m].model, model->members[m].weight, error))
            return false;
    /* With no offsets, it gives what it adds to the sum. */
    return model->residual_model ? add_term(self, model->residual_model, 1, error) : true;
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
    if (!check_explainable(model, error))
        return NULL;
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
    if (!find_background(self, notes, error))
        return NULL;
    if (!choose_methods(self, error))
        return NULL;
    settle_total(self, options->link);
    return g_steal_pointer(&self);
}

const gt_explainer_facts *gt_explainer_about(const gt_explainer *explainer) {
    return &explainer->facts;
}

size_t gt_explainer_batch_rows(const gt_explainer *explainer) {
    size_t width = 0;
    const gt_model *fitted = NULL;
    for (size_t i = 0; (fitted = gt_model_part(explainer->source.model, i)); i++)
        width = MAX(width, fitted->recipe->layout.n_columns + explainer->predictors->count);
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

/* Adds a term's answers, times its weight, to those of the batch. */
static bool run_term(const term *own, const gt_shapley_batch *sums, GError **error) {
    size_t n_rows = sums->rows.n_rows;
    size_t n_predictors = own->source.predictors->count;
    g_auto(gt_explanations) found = {0};
    if (!allocate(&found, n_rows, n_predictors, error))
        return false;
    gt_shapley_batch batch = *sums;
    batch.values = found.values;
    batch.bases = found.bases;
    batch.totals = found.totals;
    bool done = own->exact ? gt_explain_exactly(own->exact, &batch, error)
                           : gt_explain_by_sampling(&own->source, &batch, error);
    for (size_t i = 0; i < n_rows * n_predictors; i++)
        sums->values[i] += own->weight * found.values[i];
    for (size_t i = 0; i < n_rows; i++) {
        sums->bases[i] += own->weight * found.bases[i];
        sums->totals[i] += own->weight * found.totals[i];
    }
    return done;
}

/* Shares the difference among the values by their size, so that they still add up. */
static void move_total(double *total, double target, double *values, size_t count) {
    double size = 0;
    for (size_t p = 0; p < count; p++)
        size += fabs(values[p]);
    for (size_t p = 0; size > 0 && p < count; p++)
        values[p] += (target - *total) * (fabs(values[p]) / size);
    *total = target;
}

/* Gives a total that is a prediction the very digits of `predict`, and what a lookup table adds. */
static bool round_to_predictions(const gt_explainer *self, const gt_shapley_batch *batch,
                                 GError **error) {
    if (self->found != gt_sampled_total(self->source.model) || self->facts.is_choice)
        return true;
    g_autoptr(gt_frame) rows = gt_frame_take(batch->frame, batch->rows, error);
    if (!rows)
        return false;
    g_autofree double *predicted = gt_predict_totals(&self->source, rows, batch->label, error);
    if (!predicted)
        return false;
    size_t count = self->predictors->count;
    for (size_t i = 0; i < rows->n_rows; i++)
        if (self->source.model->lookup ||
            fabs(batch->totals[i] - predicted[i]) <=
                ROUNDING * (fabs(batch->bases[i]) + fabs(predicted[i])))
            move_total(&batch->totals[i], predicted[i], batch->values + i * count, count);
    return true;
}

/* The explanations start at the frame's row `first`. */
static bool explain_class(const gt_explainer *self, const gt_frame *frame, size_t first,
                          gt_subset rows, size_t label, gt_explanations *explanations,
                          GError **error) {
    g_auto(gt_explanations) sums = {0};
    if (!allocate(&sums, rows.n_rows, self->predictors->count, error))
        return false;
    gt_shapley_batch batch = {.frame = frame,
                              .rows = rows,
                              .label = self->facts.design->n_classes == 2 ? 1 : label,
                              .values = sums.values,
                              .bases = sums.bases,
                              .totals = sums.totals};
    for (size_t t = 0; t < self->n_terms; t++)
        if (!run_term(&self->terms[t], &batch, error))
            return false;
    if (!round_to_predictions(self, &batch, error))
        return false;
    for (size_t i = 0; i < rows.n_rows; i++)
        store_row(self, &batch, i, explanations, rows.rows[i] - first);
    return true;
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
