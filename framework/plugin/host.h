/* Makes the calls into a plugin, such as `fit` and `predict`, and checks what the plugin answers.
 * A host holds at most one fitted model, and the memos that the plugin keeps between fits. */
#ifndef GT_PLUGIN_HOST_H
#define GT_PLUGIN_HOST_H

#include "metric/metric.h"
#include "plugin/loader.h"
#include "plugin/services.h"

#include <math.h>

/* Set the fields down to `canceller`, and leave the rest zero. It must not move once used. */
typedef struct gt_host {
    const gt_plugin *plugin;
    gridtune_call context;      /* the data of each call, but for `values` */
    unsigned supported_outputs; /* from gt_supported_outputs */
    gt_last_words last_words;
    gt_canceller canceller;
    gt_notes *cell_notes;      /* for the warnings of a model that is only scored; may be NULL */
    const atomic_uchar *cores; /* as in gt_call */
    gt_row_origin origin;      /* of the rows of the next fit */

    void *inner_data; /* for `context.inner_split` */

    bool has_inverse_weights; /* the class weights are the inverse of the classes' sizes */

    gt_memos memos; /* those of `fit` */
    void *model;
    bool has_model;
    bool converged;
    gt_notes notes; /* the model's warnings, if it is kept */
} gt_host;

/* What a classifier's predictions can hold, as GT_OUTPUT_ bits. */
unsigned gt_supported_outputs(uint32_t flags, bool has_probabilities, size_t n_classes);

/* Whether probabilities cost a fit extra work, so that it gives them only on request. */
static inline bool gt_calibrates(uint32_t flags) {
    return flags & GRIDTUNE_MARGINS && !(flags & GRIDTUNE_FREE_PROBABILITIES);
}

/* Fills the zeroed `weights` so that each class that is present has the same total weight, and the
 * sum of all is unchanged. */
void gt_inverse_class_weights(const gridtune_rows *rows, size_t n_classes, double *weights);
/* Writes each row's weight times its class's. */
void gt_fold_class_weights(const gridtune_rows *rows, const double *class_weights, double *weights);

/* Replaces the model. A failure ends every scope. */
bool gt_host_fit(gt_host *host, const gridtune_value *values, const gridtune_rows *rows,
                 GError **error);
/* What a plugin gave to `inner_split`. */
typedef bool gt_inner_body(gridtune_call *inner, const gridtune_inner_rows *rows, void *data);
/* Calls `body` as a fit that leaves no model. */
bool gt_host_fit_inner(gt_host *host, const gridtune_value *values, const gridtune_inner_rows *rows,
                       gt_inner_body *body, void *data, GError **error);
/* Calls the plugin's `evaluate`. `scores->n_rows` says how many it is to give. Free their numbers
 * with g_free, even after a failure, which ends every scope. */
bool gt_host_evaluate(gt_host *host, const gridtune_value *values, const gridtune_split *split,
                      gt_predictions *scores, GError **error);
/* Calls a step's `resample`, as a fit that leaves no model. The draws last until the next. */
bool gt_host_resample(gt_host *host, const gridtune_value *values, const gridtune_rows *rows,
                      const gridtune_draw **draws, size_t *n_draws, GError **error);
/* Calls a fitted step's `transform`. */
bool gt_host_transform(const gt_host *host, const gridtune_value *values, const gridtune_rows *rows,
                       size_t width, double *output, GError **error);
/* The same for the rows that it was fitted on. */
bool gt_host_transform_training(const gt_host *host, const gridtune_value *values,
                                const gridtune_rows *rows, size_t width, double *output,
                                GError **error);
/* For a host with no model. `bytes` is aligned as a memo is, and must outlast the model. */
bool gt_host_load(gt_host *host, const gridtune_value *values, const void *bytes, size_t size,
                  GError **error);

/* What to ask the model for, with room for the answer. */
typedef struct gt_predict_request {
    const gridtune_value *values;
    const gridtune_rows *rows;
    unsigned outputs;
    gt_memos *memos; /* those of `predict`; the caller ends their scopes */
    bool converged;  /* set by the call */
} gt_predict_request;

/* Free `predictions->numbers` with g_free. It may also hold probabilities that were not wanted. */
bool gt_host_predict(const gt_host *host, gt_predict_request *request, gt_predictions *predictions,
                     GError **error);

/* A copy that owns its numbers, which are NULL on failure. */
gt_predictions gt_predictions_duplicate(gt_predictions predictions, GError **error);

/* Whether gt_choose_classes overrules the model's own classes, for which it needs probabilities. */
static inline bool gt_host_chooses_classes(const gt_design *design, double threshold) {
    return !isnan(threshold) || gt_design_predicts_by_cost(design);
}

/* Gives the positive class to the rows where its probability is at least `threshold`, or each row
 * the class of least expected cost if the design says so. */
void gt_choose_classes(gt_predictions predictions, const gt_design *design, double threshold);

/* Runs the plugin's `save`, `describe` or `export_model`, and appends what it writes. */
bool gt_host_write(const gt_host *host, const char *name,
                   bool (*function)(gridtune_call *, const void *), const gridtune_value *values,
                   gt_writer *output, GError **error);
bool gt_host_importance(const gt_host *host, const gridtune_value *values, double *of_columns,
                        GError **error);
/* Calls the plugin's `explain`, if it has one, and puts a response back in its own units. */
bool gt_host_explain(const gt_host *host, const gridtune_value *values, const gridtune_rows *rows,
                     gridtune_shapley *shapley, GError **error);
gridtune_demand gt_host_estimate(const gt_host *host, const gridtune_value *values, size_t n_rows,
                                 size_t n_entries);

/* Destroys the model, and ends `scope`, which is GRIDTUNE_MODEL or wider. */
void gt_host_end(gt_host *host, gridtune_scope scope);
void gt_host_clear(gt_host *host);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_host, gt_host_clear)

#endif
