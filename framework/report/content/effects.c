#include "report/content/effects.h"

#include "base/system/clock.h"
#include "data/table/text.h"
#include "options/cancel.h"
#include "report/content/trials.h"
#include "search/schedule/remote_model.h"

enum {
    TABLE_PREDICTIONS = 400000,
    TABLE_DEPENDENCES = 10,
    TABLE_POINTS = 12,
    TABLE_LEVELS = 31,
    RESULT_PREDICTIONS = 20000,
    RESULT_DEPENDENCES = 6,
    RESULT_POINTS = 10,
    RESULT_LEVELS = 12
};

#define TABLE_SECONDS 60.0
/* For a result, the work is planned for a share of the search's time, and given up well after. */
#define RESULT_SHARE 0.1
#define MIN_RESULT_SECONDS 0.5
#define GRACE_SECONDS 10.0
#define BUDGET_SHARE 0.99          /* the rest is for the other files */
#define SENDING_BYTES_A_SECOND 3e8 /* at which a model reaches a worker */

/* ---- On a table ---- */

static void add_remarks(const gt_effects *effects, const gt_model *model, double seconds,
                        gt_notes *notes) {
    if (effects->metric && effects->n_rows == model->n_rows)
        gt_remark(notes, "training_rows",
                  "If these are the training rows, a predictor that the model has only memorised "
                  "looks important too; new rows show what really helps.");
    if (effects->out_of_time)
        gt_warn(notes, "out_of_time",
                "The model predicts slowly, so fewer rows were used, to end in %g s; raise "
                "--time-budget for figures that are steadier, and the same each time.",
                seconds);
}

static gt_frame *read_rows(const gt_model *model, const gt_table *data, bool labelled,
                           gt_notes *notes, GError **error) {
    g_autoptr(gt_frame) frame = gt_frame_apply(model->design, data, labelled, notes, error);
    if (!frame)
        return NULL;
    if (frame->n_rows < 2) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT,
                     "%s has %zu row%s, and effects come from comparing rows; give more",
                     gt_table_source(data), frame->n_rows, gt_plural(frame->n_rows));
        return NULL;
    }
    if (labelled && !gt_check_scorable(frame, error))
        return NULL;
    return g_steal_pointer(&frame);
}

gt_effects *gt_effects_on_table(const gt_model *model, const gt_table *data,
                                const gt_options *options, gt_notes *notes, GError **error) {
    if (!gt_has_effects(model)) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT,
                     "this %s model takes no predictors from gridtune, so it has no effects",
                     model->name);
        return NULL;
    }
    bool has_metric = options->metric || options->own_metrics;
    g_autoptr(gt_frame) frame = read_rows(
        model, data, has_metric || gt_table_has_response(model->design, data), notes, error);
    if (!frame)
        return NULL;
    gt_subset rows = {.n_rows = frame->n_rows};
    g_autoptr(gt_metrics) metrics =
        gt_metrics_new(options->metric, options->own_metrics, model->design, error);
    if (!metrics)
        return NULL;
    if (has_metric && !gt_metrics_check_response(metrics, frame, rows, error))
        return NULL;
    gt_effects_settings settings = {
        .metric = has_metric ? metrics->items[0] : NULL,
        .seed = options->seed,
        .n_repeats = options->splits.repeats,
        .max_predictions = gt_effects_work(model, frame, TABLE_PREDICTIONS),
        .seconds = options->time_budget > 0 ? options->time_budget : TABLE_SECONDS,
        .max_dependences = options->top ? options->top : TABLE_DEPENDENCES,
        .max_points = TABLE_POINTS,
        .max_levels = TABLE_LEVELS,
        .n_threads = options->workers,
        .canceller = gt_canceller_of(options->cancel)};
    gt_effects *effects = gt_effects_new(model, frame, rows, &settings, error);
    if (effects)
        add_remarks(effects, model, settings.seconds, notes);
    return effects;
}

/* ---- For a result ---- */

typedef struct time_limit {
    double deadline;
    gridtune_cancel_token *cancel;
} time_limit;

static bool is_over(void *user) {
    const time_limit *limit = user;
    return gt_now() > limit->deadline || gt_is_cancelled(limit->cancel);
}

static double budget_end(const gt_result *result, const gt_options *options) {
    if (!options || options->time_budget <= 0)
        return INFINITY;
    double started = gt_options_clock_start(options, result->started);
    return started + BUDGET_SHARE * options->time_budget;
}

/* A search that kept its plugins out of this process goes on doing so. */
static gt_model *choose_predictor(const gt_result *result, gt_canceller canceller, GError **error) {
    bool is_here = !gt_model_can_save(result->model);
    for (size_t i = 0; i < result->n_learners; i++) {
        const gt_source *source = &result->learners[i].source;
        is_here |= source->program || gt_runs_in_caller(source, result->workers);
    }
    if (is_here)
        return gt_model_ref(result->model);
    return gt_model_in_worker(result->model, result->learners, result->n_learners,
                              gt_learner_of(result, result->best), canceller, error);
}

/* The model has seen these rows, so a loss of score would reward what it has memorised. The change
 * in prediction says only what it relies on, and is steady on far fewer rows. */
gt_effects *gt_effects_of_result(const gt_result *result, const gt_options *options,
                                 GError **error) {
    double planned = fmax(RESULT_SHARE * result->seconds, MIN_RESULT_SECONDS);
    time_limit limit = {.deadline =
                            fmin(gt_now() + planned + GRACE_SECONDS, budget_end(result, options)),
                        .cancel = options ? options->cancel : NULL};
    size_t n_bytes = 0;
    const gt_model *part = NULL;
    for (size_t i = 0; (part = gt_model_part(result->model, i)); i++)
        n_bytes += part->payload_size;
    if (gt_now() + (double)n_bytes / SENDING_BYTES_A_SECOND >= limit.deadline) {
        gt_set_error(error, GRIDTUNE_CANCELLED, "there is no time");
        return NULL;
    }
    gt_canceller canceller = {.cancelled = is_over, .user = &limit};
    g_autoptr(gt_model) model = choose_predictor(result, canceller, error);
    if (!model)
        return NULL;
    gt_effects_settings settings = {
        .ignore_response = true,
        .seed = result->seed,
        .max_predictions = gt_effects_work(result->model, result->frame, RESULT_PREDICTIONS),
        .seconds = fmin(planned, limit.deadline - gt_now()),
        .max_dependences = RESULT_DEPENDENCES,
        .max_points = RESULT_POINTS,
        .max_levels = RESULT_LEVELS,
        .n_threads = 1,
        .canceller = canceller};
    return gt_effects_new(model, result->frame, (gt_subset){.n_rows = result->frame->n_rows},
                          &settings, error);
}
