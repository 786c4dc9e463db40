/* Metrics score predictions against the truth. To add one, write its gt_metric_impl (see tally.h)
 * in losses.c, labels.c or ranking.c, and give it a row in the table of metric.c. */
#ifndef GT_METRIC_METRIC_H
#define GT_METRIC_METRIC_H

#include "data/prepare/recipe.h"

/* What predictions hold beside their values. */
enum {
    GT_OUTPUT_MARGINS = 1, /* two classes only */
    GT_OUTPUT_PROBABILITIES = 2
};

/* One model's answers for some rows, as one run of numbers: the values, then any margins, then any
 * probabilities. It is a view, and owns nothing. */
typedef struct gt_predictions {
    size_t n_rows;
    size_t n_classes;
    unsigned outputs;
    double *numbers;
} gt_predictions;

static inline size_t gt_predictions_count(gt_predictions predictions) {
    return predictions.n_rows *
           (1 + (predictions.outputs & GT_OUTPUT_MARGINS ? 1U : 0U) +
            (predictions.outputs & GT_OUTPUT_PROBABILITIES ? predictions.n_classes : 0));
}

static inline gridtune_output gt_predictions_parts(gt_predictions predictions) {
    bool margins = predictions.outputs & GT_OUTPUT_MARGINS;
    double *rest = predictions.outputs ? predictions.numbers + predictions.n_rows : NULL;
    return (gridtune_output){.values = predictions.numbers,
                             .margins = margins ? rest : NULL,
                             .probabilities = predictions.outputs & GT_OUTPUT_PROBABILITIES
                                                  ? rest + (margins ? predictions.n_rows : 0)
                                                  : NULL};
}

/* Copies into the rows of `to` from `first_row` the parts that it has room for, which `from` must
 * hold. */
void gt_predictions_copy(gt_predictions to, size_t first_row, gt_predictions from);

typedef struct gt_metric {
    const char *name;
    gt_task task; /* GT_TASK_UNKNOWN for a caller's own */
    bool higher_is_better;
    unsigned outputs; /* for this design; margins come from probabilities if a model has none */
    const struct gt_metric_impl *impl; /* NULL for a caller's own */
    gridtune_metric own;
    double argument;     /* the number after the colon, as in "pinball:0.05", or its default */
    const double *costs; /* the design's, for the metric cost */
    bool on_request;     /* gt_metrics_all leaves it out */
} gt_metric;

/* Whether it only names a score that a plugin's `evaluate` returns. */
static inline bool gt_metric_is_returned(const gt_metric *metric) {
    return !metric->impl && !metric->own.score;
}

/* The metrics of a run; the first selects. */
typedef struct gt_metrics {
    size_t count;
    const gt_metric *const *items;
    unsigned outputs;   /* of them all */
    GPtrArray *storage; /* owns `items` */
} gt_metrics;

/* The built-in metrics; NULL past the last. */
const gt_metric *gt_metric_at(size_t index);

/* Checks `names` ("auc,error"; may be NULL), and gives the task that they force, if any. `own` is
 * a GArray of gridtune_metric, or NULL. */
bool gt_metrics_task(const char *names, const GArray *own, gt_task *task, GError **error);
gt_metrics *gt_metrics_new(const char *names, const GArray *own, const gt_design *design,
                           GError **error);
/* Whether the first of the names is the built-in metric cost. */
bool gt_metrics_choose_by_cost(const char *names, const GArray *own);
/* Every general built-in metric that predictions with these parts can serve. */
gt_metrics *gt_metrics_all(const gt_design *design, unsigned outputs);

/* Refuses a numeric response whose errors could not be squared. */
bool gt_check_scorable(const gt_frame *frame, GError **error);

/* Refuses a response that a metric is not defined for, such as a negative count. */
bool gt_metrics_check_response(const gt_metrics *metrics, const gt_frame *frame, gt_subset rows,
                               GError **error);

/* What the metric's baseline always guesses, as in "always guessing the median". */
const char *gt_baseline_name(const gt_metric *metric, const gt_design *design);

/* Writes one score for each metric; NaN where one is not defined on these rows. */
bool gt_metrics_score(const gt_metrics *metrics, const gt_frame *frame, gt_subset rows,
                      gt_predictions predictions, double *scores, GError **error);

/* Their names with commas between, for the caller to free. */
char *gt_metrics_names(const gt_metrics *metrics);

void gt_metrics_free(gt_metrics *metrics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_metrics, gt_metrics_free)

#endif
