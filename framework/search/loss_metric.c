#include "search/loss_metric.h"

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

const char *gt_metric_of_auto(gt_result *result, const gt_options *options) {
    if (names_a_metric(options) || result->frame->design->task != GT_CLASSIFICATION)
        return options->metric;
    gt_remark(&result->notes, "default_metric",
              "auto chooses by cross_entropy, the log loss; --metric chooses another.");
    return "cross_entropy,error";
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
