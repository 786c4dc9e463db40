#include "search/job/loss_metric.h"

#include "metric/costs.h"
#include "space/default_metric.h"

static bool names_a_metric(const gt_options *options) {
    if (options->metric)
        return *options->metric != '\0';
    return options->own_metrics && options->own_metrics->len > 0;
}

/* A loss can take responses that its metric cannot, such as a 0 under mape. */
static void use_metric(gt_result *result, const char *name) {
    g_autoptr(GError) refusal = NULL;
    g_autoptr(gt_metrics) metrics = gt_metrics_new(name, NULL, result->frame->design, &refusal);
    gt_subset rows = {.n_rows = result->frame->n_rows};
    if (!metrics || !gt_metrics_check_response(metrics, result->frame, rows, &refusal)) {
        gt_remark(&result->notes, "default_metric", "The metric is rmse, since %s.",
                  refusal->message);
        return;
    }
    gt_metrics_free(result->metrics);
    result->metrics = g_steal_pointer(&metrics);
}

/* "auto" blends probabilities unless the options name a metric. */
static const char *metric_of_auto(gt_result *result, const gt_options *options) {
    if (names_a_metric(options) || result->frame->design->task != GT_CLASSIFICATION)
        return options->metric;
    gt_remark(&result->notes, "default_metric",
              "auto chooses by cross_entropy, the log loss; --metric chooses another.");
    return "cross_entropy,error";
}

/* Costs that were given are always reported, and choose unless another metric is named. */
static char *names_with_cost(const gt_options *options) {
    GString *names = g_string_new(options->metric);
    for (size_t i = 0; !options->metric && options->own_metrics && i < options->own_metrics->len;
         i++)
        g_string_append_printf(names, "%s%s", i ? "," : "",
                               g_array_index(options->own_metrics, gridtune_metric, i).name);
    g_string_append(names, names->len ? ",cost" : "cost");
    return g_string_free(names, FALSE);
}

bool gt_choose_metrics(gt_result *result, const gt_options *options, GError **error) {
    gt_design *design = result->frame->design;
    g_autofree char *with_cost = options->costs ? names_with_cost(options) : NULL;
    const char *names = with_cost ? with_cost : options->metric;
    if (with_cost) {
        design->costs = gt_costs_read(options->costs, design, error);
        if (!design->costs && options->from)
            g_prefix_error(error, "the costs of %s hold unless you give others; ", options->from);
        if (!design->costs)
            return false;
        design->minimises_cost = gt_metrics_choose_by_cost(names, options->own_metrics);
    } else if (result->is_auto) {
        names = metric_of_auto(result, options);
    }
    result->metrics = gt_metrics_new(names, options->own_metrics, design, error);
    return result->metrics != NULL;
}

bool gt_follow_loss(gt_result *result, const gt_options *options, GError **error) {
    if (names_a_metric(options) || result->frame->design->task != GT_REGRESSION)
        return true;
    g_autofree char *common = NULL;
    bool suits_some = false;
    for (size_t m = 0; m < result->n_learners; m++) {
        g_autofree char *metric = NULL;
        if (!gt_space_default_metric(result->learners[m].space, &metric, &suits_some, error))
            return false;
        if (m == 0)
            common = g_steal_pointer(&metric);
        else if (g_strcmp0(metric, common) != 0)
            g_clear_pointer(&common, g_free);
    }
    if (common)
        use_metric(result, common);
    else if (suits_some)
        gt_remark(&result->notes, "default_metric",
                  "The candidates minimise different losses, so they are compared by rmse, which "
                  "favours those that predict the mean; --metric chooses another.");
    return true;
}
