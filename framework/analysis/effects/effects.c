#include "analysis/effects/effects.h"

#include "analysis/effects/dependence_grid.h"
#include "analysis/effects/permutation.h"
#include "base/memory.h"
#include "base/system/clock.h"
#include "base/threads/parallel.h"

#include <math.h>

enum {
    /* Work is cut for a model or a row that is larger than these, since either slows predicting. */
    USUAL_MODEL_BYTES = 1 << 20,
    USUAL_ROW_WIDTH = 200,
    MIN_PREDICTIONS = 8000,

    MAX_DONORS = 20000,
    MAX_IMPORTANCE_ROWS = 10000,
    MAX_DEPENDENCE_ROWS = 1000,
    MIN_ROWS = 30,
    ENOUGH_ROWS = 1000, /* up to here, more rows are worth more than more repeats */
    MAX_REPEATS = 5,
    MIN_PREDICTIONS_EACH = 100, /* with fewer for each predictor, they are screened first */
    MIN_SCREENED = 12,
    MAX_MEASURED = 1000,
    MIN_DEPENDENCES = 3,

    FIRST_TRIAL_ROWS = 8,
    MAX_TRIAL_ROWS = 2048
};

#define IMPORTANCE_SHARE 0.7 /* of the work; partial dependence has the rest */
/* These are shares of the time limit. */
#define TRIAL_SHARE 0.02
#define PLANNED_SHARE 0.7

static double slowness_of(const gt_model *model, const gt_frame *frame) {
    const gridtune_layout *layout = gt_recipe_layout(model->recipe);
    size_t width = frame->starts ? frame->starts[frame->n_rows] / MAX(frame->n_rows, 1)
                                 : MAX(layout->n_columns, gt_frame_n_dense(frame));
    return fmax((double)model->payload_size / USUAL_MODEL_BYTES,
                (double)(width + layout->n_classes) / USUAL_ROW_WIDTH);
}

size_t gt_effects_work(const gt_model *model, const gt_frame *frame, size_t usual) {
    double slowness = 0;
    const gt_model *part = NULL;
    for (size_t i = 0; (part = gt_model_part(model, i)); i++)
        slowness += slowness_of(part, frame);
    return MAX((size_t)((double)usual / fmax(slowness, 1)), MIN_PREDICTIONS);
}

bool gt_has_effects(const gt_model *model) {
    return model->design->n_variables > 0 && gt_model_columns(model).count > 0;
}

static unsigned probabilities_of(const gt_model *model) {
    return model->supported_outputs & GT_OUTPUT_PROBABILITIES;
}

static size_t rows_for(size_t n_predictions, size_t n_passes, size_t max_rows) {
    return CLAMP(n_predictions / MAX(n_passes, 1), MIN_ROWS, max_rows);
}

/* ---- The time limit ---- */

static bool time_predictions(const gt_effects_source *source, size_t n_rows, double *seconds,
                             GError **error) {
    double started = gt_now();
    g_autoptr(gt_frame) frame =
        gt_frame_take(source->frame, (gt_subset){n_rows, source->donors.rows}, error);
    if (!frame)
        return false;
    gt_predictions predictions = {0};
    if (!gt_model_predict(source->model, frame, probabilities_of(source->model), NAN, 1,
                          source->canceller, &predictions, error))
        return false;
    g_free(predictions.numbers);
    *seconds = gt_now() - started;
    return true;
}

/* Lowers `max_predictions` to what there is time for. A trial that looks slow is repeated on more
 * rows, so that one pause of the machine does not change the answer. */
static bool fit_work_to_time(const gt_effects_source *source, gt_effects_settings *settings,
                             GError **error) {
    double started = gt_now();
    double seconds = 0;
    /* The first call may load the model. */
    if (!time_predictions(source, 1, &seconds, error))
        return false;
    double affordable = 0;
    double spent = 0;
    for (size_t n = FIRST_TRIAL_ROWS; n <= MAX_TRIAL_ROWS; n *= 4) {
        size_t n_rows = MIN(n, source->donors.n_rows);
        if (!time_predictions(source, n_rows, &seconds, error))
            return false;
        double left = settings->seconds - (gt_now() - started);
        affordable = fmax(affordable, PLANNED_SHARE * left * (double)n_rows / seconds);
        if (affordable >= (double)settings->max_predictions)
            return true;
        spent += seconds;
        if (spent > TRIAL_SHARE * settings->seconds)
            break;
    }
    settings->max_predictions = (size_t)affordable;
    return true;
}

/* ---- Importance ---- */

/* Names the predictors to be measured, and takes what that cost from `*work`. */
static gt_importance *choose_predictors(const gt_effects_source *source, size_t *work,
                                        size_t *count, GError **error) {
    size_t n_all = source->predictors->count;
    size_t n_affordable = CLAMP(*work / MIN_PREDICTIONS_EACH, 2 * MIN_SCREENED, MAX_MEASURED);
    *count = n_all <= n_affordable ? n_all : MAX(n_affordable / 4, MIN_SCREENED);
    g_autofree gt_importance *chosen = GT_NEW(gt_importance, *count, error);
    if (!chosen)
        return NULL;
    for (size_t i = 0; i < *count; i++)
        chosen[i].predictor = i;
    if (*count == n_all)
        return g_steal_pointer(&chosen);
    *work /= 2;
    size_t n_rows = rows_for(*work, gt_screening_shuffles(n_all, *count), MAX_IMPORTANCE_ROWS);
    g_autoptr(gt_row_sample) sample =
        gt_row_sample_new(source, n_rows, true, probabilities_of(source->model), error);
    if (!sample)
        return NULL;
    if (!gt_screen_predictors(sample, chosen, *count, error))
        return NULL;
    return g_steal_pointer(&chosen);
}

/* A score needs a second shuffle to show how much of it is chance. */
static size_t count_repeats(const gt_effects_source *source, size_t predictions_each, bool scored) {
    size_t affordable = predictions_each / MIN(source->rows.n_rows, ENOUGH_ROWS);
    size_t least = scored && predictions_each / 2 >= MIN_ROWS ? 2 : 1;
    return CLAMP(affordable, least, MAX_REPEATS);
}

/* The Brier score moves with every probability, where the error moves only with a class, and one
 * confident mistake cannot swamp it as it would the cross-entropy. */
static gt_metrics *default_metrics(const gt_model *model, GError **error) {
    return gt_metrics_new(probabilities_of(model) ? "brier" : NULL, NULL, model->design, error);
}

static gt_importance *measure_importance(gt_effects *self, const gt_effects_source *source,
                                         const gt_effects_settings *settings, size_t *count,
                                         GError **error) {
    g_autoptr(gt_metrics) usual = default_metrics(source->model, error);
    if (!usual)
        return NULL;
    const gt_metric *metric = settings->metric ? settings->metric : usual->items[0];
    metric = source->frame->y && !settings->ignore_response ? metric : NULL;
    size_t work = (size_t)(IMPORTANCE_SHARE * (double)settings->max_predictions);
    g_autofree gt_importance *importances = choose_predictors(source, &work, count, error);
    if (!importances)
        return NULL;
    /* Repeats that were asked for add to the work, and take no rows away. */
    size_t n_repeats = count_repeats(source, work / MAX(*count, 1), metric != NULL);
    g_autoptr(gt_row_sample) sample =
        gt_row_sample_new(source, rows_for(work, *count * n_repeats, MAX_IMPORTANCE_ROWS), true,
                          metric ? metric->outputs : probabilities_of(source->model), error);
    if (!sample)
        return NULL;
    gt_permutation permutation = {.sample = sample,
                                  .metric = metric,
                                  .n_repeats =
                                      settings->n_repeats ? settings->n_repeats : n_repeats,
                                  .importances = importances,
                                  .count = *count};
    if (!gt_permutation_run(&permutation, error))
        return NULL;
    self->metric = metric ? metric->name : NULL; /* it is interned */
    self->score = permutation.score;
    self->n_repeats = permutation.n_repeats;
    self->n_importance_rows = sample->frame->n_rows;
    return g_steal_pointer(&importances);
}

/* ---- Partial dependence ---- */

typedef struct dependence_jobs {
    const gt_row_sample *sample;
    const GArray *settings;
} dependence_jobs;

static bool predict_at_point(void *data, size_t index, GError **error) {
    const dependence_jobs *jobs = data;
    gt_setting setting = g_array_index(jobs->settings, gt_setting, index);
    size_t n_rows = jobs->sample->frame->n_rows;
    g_autofree uint32_t *donors = GT_NEW(uint32_t, n_rows, error);
    if (!donors)
        return false;
    for (size_t i = 0; i < n_rows; i++)
        donors[i] = setting.donor;
    gt_predictions predictions = gt_row_sample_predict(jobs->sample, setting.inputs, donors, error);
    if (!predictions.numbers)
        return false;
    gt_row_sample_means(jobs->sample, predictions, setting.predictions);
    g_free(predictions.numbers);
    return true;
}

static bool measure_dependence(gt_effects *self, const gt_effects_source *source,
                               const gt_effects_settings *settings,
                               const gt_importance *importances, GError **error) {
    size_t work = (size_t)((1 - IMPORTANCE_SHARE) * (double)settings->max_predictions);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(gt_setting));
    for (size_t i = 0; i < MIN(self->items->len, settings->max_dependences); i++) {
        if (self->out_of_time && i >= MIN_DEPENDENCES && points->len >= work / MIN_ROWS)
            break;
        if (!gt_list_dependences(source, importances[i].predictor, settings,
                                 gt_effect_at(self, i)->dependences, points, error))
            return false;
    }
    g_autoptr(gt_row_sample) sample =
        gt_row_sample_typical(source, rows_for(work, points->len, MAX_DEPENDENCE_ROWS),
                              probabilities_of(source->model), error);
    if (!sample)
        return false;
    self->n_dependence_rows = sample->frame->n_rows;
    gt_row_sample_means(sample, sample->predictions, self->means);
    dependence_jobs jobs = {.sample = sample, .settings = points};
    return gt_effects_run(source, points->len, predict_at_point, &jobs, error);
}

/* ---- Both ---- */

static void clear_effect(void *data) {
    gt_effect *effect = data;
    g_free(effect->predictor);
    g_array_unref(effect->dependences);
}

static gt_effects *measure(const gt_effects_source *source, const gt_effects_settings *asked,
                           GError **error) {
    gt_effects_settings settings = *asked;
    if (!fit_work_to_time(source, &settings, error))
        return NULL;
    g_autoptr(gt_effects) self = g_new0(gt_effects, 1);
    self->out_of_time = settings.max_predictions < asked->max_predictions;
    self->design = gt_design_ref(source->model->design);
    self->has_probabilities = probabilities_of(source->model);
    self->n_outputs = MAX(self->design->n_classes, 1);
    self->means = g_new0(double, self->n_outputs);
    self->n_rows = source->rows.n_rows;
    self->n_predictors = source->predictors->count;
    self->items = g_array_new(FALSE, FALSE, sizeof(gt_effect));
    g_array_set_clear_func(self->items, clear_effect);
    size_t count = 0;
    g_autofree gt_importance *importances =
        measure_importance(self, source, &settings, &count, error);
    if (!importances)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        gt_effect effect = {.predictor =
                                gt_predictor_name(source->predictors, importances[i].predictor),
                            .importance = importances[i].mean,
                            .sd = importances[i].sd,
                            .dependences = gt_dependences_new()};
        g_array_append_val(self->items, effect);
    }
    if (!measure_dependence(self, source, &settings, importances, error))
        return NULL;
    return g_steal_pointer(&self);
}

/* A caller's own code may not expect other threads, and a worker serves one call at a time. */
static bool needs_one_thread(const gt_model *model) {
    return model->remote || gt_source_needs_caller(&model->source);
}

static size_t count_threads(const gt_model *model, const gt_effects_settings *settings) {
    bool is_serial = needs_one_thread(model) || (settings->metric && !settings->metric->impl);
    const gt_model *part = NULL;
    for (size_t i = 0; (part = gt_model_part(model, i)); i++)
        is_serial |= needs_one_thread(part);
    return is_serial ? 1 : CLAMP(settings->n_threads, 1, gt_n_cores());
}

gt_effects *gt_effects_new(const gt_model *model, const gt_frame *frame, gt_subset rows,
                           const gt_effects_settings *settings, GError **error) {
    g_autoptr(gt_predictors) predictors = gt_predictors_new(model->design, error);
    if (!predictors)
        return NULL;
    size_t n_donors = MIN(rows.n_rows, MAX_DONORS);
    g_autofree uint32_t *donors = gt_draw_rows(rows, n_donors, settings->seed + 1, error);
    if (!donors)
        return NULL;
    gt_model view = model->lookup ? gt_model_without_lookup(model) : (gt_model){0};
    gt_effects_source source = {.model = model->lookup ? &view : model,
                                .frame = frame,
                                .rows = rows,
                                .donors = {n_donors, donors},
                                .predictors = predictors,
                                .seed = settings->seed,
                                .n_threads = count_threads(model, settings),
                                .canceller = settings->canceller};
    return measure(&source, settings, error);
}

void gt_effects_free(gt_effects *effects) {
    if (!effects)
        return;
    gt_design_unref(effects->design);
    g_array_unref(effects->items);
    g_free(effects->means);
    g_free(effects);
}
