/* The metrics by name, and a run's list of them. */
#include "base/number.h"
#include "metric/tally.h"
#include "space/schema/schema.h"

#define CLASSES .task = GT_CLASSIFICATION
#define NUMBERS .task = GT_REGRESSION
#define HIGHER .higher_is_better = true
#define ON_REQUEST .on_request = true
#define NAMED(word) .name = #word, .impl = &gt_##word##_impl

/* The squares of responses between this and its inverse are far from the ends of a double. */
#define LARGEST_RESPONSE 1e150

static const gt_metric built_in[] = {
    {NAMED(error), CLASSES},
    {NAMED(accuracy), CLASSES, HIGHER},
    {NAMED(balanced_accuracy), CLASSES, HIGHER},
    {NAMED(kappa), CLASSES, HIGHER},
    {NAMED(mcc), CLASSES, HIGHER},
    {NAMED(precision), CLASSES, HIGHER},
    {NAMED(recall), CLASSES, HIGHER},
    {NAMED(specificity), CLASSES, HIGHER},
    {NAMED(f1), CLASSES, HIGHER},
    {NAMED(fbeta), CLASSES, HIGHER, ON_REQUEST, .argument = 1},
    {NAMED(cost), CLASSES, ON_REQUEST},
    {NAMED(auc), CLASSES, HIGHER, .outputs = GT_OUTPUT_MARGINS},
    {NAMED(pr_auc), CLASSES, HIGHER, .outputs = GT_OUTPUT_MARGINS},
    {NAMED(lift), CLASSES, HIGHER, ON_REQUEST, .outputs = GT_OUTPUT_MARGINS, .argument = 0.1},
    {NAMED(brier), CLASSES, .outputs = GT_OUTPUT_PROBABILITIES},
    {NAMED(cross_entropy), CLASSES, .outputs = GT_OUTPUT_PROBABILITIES},
    {NAMED(cross_entropy_sum), CLASSES, .outputs = GT_OUTPUT_PROBABILITIES},
    {NAMED(rmse), NUMBERS},
    {NAMED(mse), NUMBERS},
    {NAMED(mae), NUMBERS},
    {NAMED(r2), NUMBERS, HIGHER},
    {NAMED(mape), NUMBERS, ON_REQUEST},
    {NAMED(rmsle), NUMBERS, ON_REQUEST},
    {NAMED(pinball), NUMBERS, ON_REQUEST, .argument = 0.5},
    {NAMED(huber), NUMBERS, ON_REQUEST, .argument = 1},
    {.name = "poisson_deviance",
     .impl = &gt_fixed_deviance_impl,
     NUMBERS,
     ON_REQUEST,
     .argument = 1},
    {.name = "gamma_deviance", .impl = &gt_fixed_deviance_impl, NUMBERS, ON_REQUEST, .argument = 2},
    {NAMED(tweedie_deviance), NUMBERS, ON_REQUEST, .argument = 1.5},
};

static const struct {
    const char *alias;
    const char *name;
} aliases[] = {
    {"log_loss", "cross_entropy"},
    {"logloss", "cross_entropy"},
    {"roc_auc", "auc"},
    {"average_precision", "pr_auc"},
    {"sensitivity", "recall"},
    {"rsq", "r2"},
    {"roc", "auc"},
    {"rsquared", "r2"},
    {"brier_score", "brier"},
    {"matthews_corrcoef", "mcc"},
    {"mean_absolute_error", "mae"},
    {"mean_squared_error", "mse"},
    {"root_mean_squared_error", "rmse"},
    {"mean_absolute_percentage_error", "mape"},
};

const gt_metric *gt_metric_at(size_t index) {
    return index < G_N_ELEMENTS(built_in) ? &built_in[index] : NULL;
}

static const gt_metric *find_built_in(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_ascii_strcasecmp(name, aliases[i].alias) == 0)
            name = aliases[i].name;
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        if (g_ascii_strcasecmp(name, built_in[i].name) == 0)
            return &built_in[i];
    return NULL;
}

static void fail_unknown(const char *name, const GArray *own, GError **error) {
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(const char *));
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        g_array_append_val(known, built_in[i].name);
    for (size_t i = 0; own && i < own->len; i++)
        g_array_append_val(known, g_array_index(own, gridtune_metric, i).name);
    /* scikit-learn negates its losses. */
    const gt_metric *loss =
        g_str_has_prefix(name, "neg_") ? find_built_in(name + strlen("neg_")) : NULL;
    g_autofree char *hint =
        gt_suggest(loss ? loss->name : name, &g_array_index(known, const char *, 0), known->len);
    gt_set_error(error, GRIDTUNE_BAD_USAGE, "there is no metric \"%s\"%s", name, hint);
}

static gt_metric from_own(const gridtune_metric *own) {
    return (gt_metric){.name = own->name,
                       .higher_is_better = own->higher_is_better,
                       .outputs = own->needs_probabilities ? GT_OUTPUT_PROBABILITIES : 0,
                       .own = *own};
}

/* The argument becomes part of the name, so that one run can have a metric with several. */
static bool set_argument(gt_metric *metric, const char *text, GError **error) {
    const gt_domain *domain = metric->impl->arguments;
    if (!domain)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "the metric %s takes no argument; leave out \":%s\"", metric->name, text);
    double number = 0;
    if (!gt_number_parse(text, &number) || !domain->holds(number))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "the metric %s takes a number %s, as in %s:%g, and not \"%s\"", metric->name,
                       domain->words, metric->name, metric->argument, text);
    g_autofree char *name = g_strconcat(metric->name, ":", gt_number_format(number).text, NULL);
    metric->name = g_intern_string(name);
    metric->argument = number;
    return true;
}

/* A caller's own comes before a built-in one of the same name. */
static bool find(const char *name, const GArray *own, gt_metric *metric, GError **error) {
    for (size_t i = 0; own && i < own->len; i++)
        if (g_str_equal(name, g_array_index(own, gridtune_metric, i).name)) {
            *metric = from_own(&g_array_index(own, gridtune_metric, i));
            return true;
        }
    size_t length = strcspn(name, ":");
    g_autofree char *stem = g_strndup(name, length);
    const gt_metric *known = find_built_in(stem);
    if (!known) {
        fail_unknown(stem, own, error);
        return false;
    }
    *metric = *known;
    if (!name[length])
        return true;
    return set_argument(metric, name + length + 1, error);
}

/* The metrics that were asked for, as an array of gt_metric, which may be empty. */
static GArray *look_up(const char *names, const GArray *own, GError **error) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(gt_metric));
    for (size_t i = 0; !names && own && i < own->len; i++) {
        gt_metric metric = from_own(&g_array_index(own, gridtune_metric, i));
        g_array_append_val(found, metric);
    }
    g_auto(GStrv) words = g_strsplit(names ? names : "", ",", -1);
    for (char **word = words; *word; word++) {
        gt_metric metric;
        if (!find(g_strstrip(*word), own, &metric, error))
            return NULL;
        g_array_append_val(found, metric);
    }
    return g_steal_pointer(&found);
}

static gt_task task_of(const gt_metric *metric) {
    return metric->outputs ? GT_CLASSIFICATION : metric->task;
}

bool gt_metrics_task(const char *names, const GArray *own, gt_task *task, GError **error) {
    *task = GT_TASK_UNKNOWN;
    g_autoptr(GArray) found = look_up(names, own, error);
    if (!found)
        return false;
    const gt_metric *forcing = NULL;
    for (size_t i = 0; i < found->len; i++) {
        const gt_metric *metric = &g_array_index(found, gt_metric, i);
        if (task_of(metric) == GT_TASK_UNKNOWN)
            continue;
        if (forcing && task_of(metric) != *task)
            return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                           "the metric %s is for %s, and %s is for %s; leave one of them out",
                           forcing->name, gt_task_word(*task), metric->name,
                           gt_task_word(task_of(metric)));
        forcing = metric;
        *task = task_of(metric);
    }
    return true;
}

bool gt_metrics_choose_by_cost(const char *names, const GArray *own) {
    g_autoptr(GArray) found = look_up(names, own, NULL);
    return found && found->len > 0 && g_array_index(found, gt_metric, 0).impl == &gt_cost_impl;
}

static gt_metric for_design(gt_metric metric, const gt_design *design) {
    bool two_classes = design->n_classes == 2;
    if (metric.impl == &gt_cost_impl) {
        metric.costs = design->costs;
        metric.outputs = gt_design_predicts_by_cost(design) ? GT_OUTPUT_PROBABILITIES : 0;
    }
    if (metric.outputs == GT_OUTPUT_MARGINS && !two_classes)
        metric.outputs = GT_OUTPUT_PROBABILITIES;
    if (!metric.impl && metric.outputs && two_classes)
        metric.outputs |= GT_OUTPUT_MARGINS;
    return metric;
}

static gt_metrics *list_new(void) {
    gt_metrics *list = g_new0(gt_metrics, 1);
    list->storage = g_ptr_array_new_with_free_func(g_free);
    return list;
}

static void list_add(gt_metrics *list, gt_metric metric) {
    for (size_t i = 0; i < list->count; i++)
        if (g_str_equal(list->items[i]->name, metric.name))
            return;
    metric.name = metric.own.name = g_intern_string(metric.name);
    g_ptr_array_add(list->storage, g_memdup2(&metric, sizeof metric));
    list->count = list->storage->len;
    list->items = (const gt_metric *const *)list->storage->pdata;
    list->outputs |= metric.outputs;
}

gt_metrics *gt_metrics_new(const char *names, const GArray *own, const gt_design *design,
                           GError **error) {
    if (names ? !*names : !(own && own->len))
        names = design->task == GT_CLASSIFICATION ? "error" : "rmse";
    g_autoptr(GArray) found = look_up(names, own, error);
    if (!found)
        return NULL;
    g_autoptr(gt_metrics) list = list_new();
    for (size_t i = 0; i < found->len; i++) {
        const gt_metric *metric = &g_array_index(found, gt_metric, i);
        if (task_of(metric) != GT_TASK_UNKNOWN && task_of(metric) != design->task) {
            gt_set_error(error, GRIDTUNE_BAD_INPUT,
                         "the metric %s is for %s, and predicting %s is a %s; choose another "
                         "metric",
                         metric->name, gt_task_word(task_of(metric)), design->response,
                         gt_task_word(design->task));
            return NULL;
        }
        if (metric->impl == &gt_cost_impl && !design->costs) {
            gt_set_error(error, GRIDTUNE_BAD_USAGE,
                         "the metric cost needs --costs, such as fp=100,fn=500 for two classes");
            return NULL;
        }
        list_add(list, for_design(*metric, design));
    }
    return g_steal_pointer(&list);
}

gt_metrics *gt_metrics_all(const gt_design *design, unsigned outputs) {
    if (outputs & GT_OUTPUT_PROBABILITIES)
        outputs |= GT_OUTPUT_MARGINS;
    gt_metrics *list = list_new();
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
        gt_metric metric = for_design(built_in[i], design);
        bool is_general = !metric.on_request || metric.costs;
        if (metric.task == design->task && is_general && !(metric.outputs & ~outputs))
            list_add(list, metric);
    }
    return list;
}

bool gt_check_scorable(const gt_frame *frame, GError **error) {
    double largest = 0;
    for (size_t i = 0; frame->design->n_classes == 0 && i < frame->n_rows; i++)
        largest = MAX(largest, fabs(frame->y[i]));
    if (largest == 0 || (largest >= 1 / LARGEST_RESPONSE && largest <= LARGEST_RESPONSE))
        return true;
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "the response %s reaches %.3g in size, which is too %s to square for a score or "
                   "its standard error; give it in other units, or take its logarithm",
                   frame->design->response, largest, largest > 1 ? "large" : "small");
}

bool gt_metrics_check_response(const gt_metrics *metrics, const gt_frame *frame, gt_subset rows,
                               GError **error) {
    for (size_t m = 0; m < metrics->count; m++) {
        const gt_metric *metric = metrics->items[m];
        const gt_metric_impl *impl = gt_metric_impl_of(metric);
        size_t n_classes = frame->design->n_classes;
        for (size_t i = 0; !metric->impl && n_classes > 0 && i < rows.n_rows; i++)
            if (frame->y[gt_subset_row(rows, i)] >= (double)n_classes)
                return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                               "the metric %s cannot score a class that the training data did not "
                               "have; remove those rows, or choose a built-in metric",
                               metric->name);
        const gt_domain *domain = impl->responses ? impl->responses(metric->argument) : NULL;
        for (size_t i = 0; domain && i < rows.n_rows; i++) {
            double y = frame->y[gt_subset_row(rows, i)];
            if (!domain->holds(y))
                return GT_FAIL(
                    error, GRIDTUNE_BAD_INPUT,
                    "%s needs responses %s, and %s has the value %g; choose another metric",
                    metric->name, domain->words, frame->design->response, y);
        }
    }
    return true;
}

const char *gt_baseline_name(const gt_metric *metric, const gt_design *design) {
    if (design->n_classes == 0)
        return gt_metric_constant(metric)->name;
    if (metric->costs)
        return "cheapest class";
    if (design->n_classes == 2 && gt_metric_impl_of(metric)->seeks_positive)
        return "positive class";
    return metric->outputs ? "classes' shares" : "commonest class";
}

bool gt_metrics_score(const gt_metrics *metrics, const gt_frame *frame, gt_subset rows,
                      gt_predictions predictions, double *scores, GError **error) {
    if (!gt_metrics_check_response(metrics, frame, rows, error))
        return false;
    g_autofree gridtune_outcome *outcome = gt_outcome_new(frame, rows, predictions, error);
    if (!outcome)
        return false;
    for (size_t i = 0; i < metrics->count; i++)
        if (!gt_metric_score(metrics->items[i], outcome, &scores[i], error))
            return false;
    return true;
}

char *gt_metrics_names(const gt_metrics *metrics) {
    GString *names = g_string_new(NULL);
    for (size_t m = 0; m < metrics->count; m++)
        g_string_append_printf(names, "%s%s", m ? "," : "", metrics->items[m]->name);
    return g_string_free(names, FALSE);
}

void gt_metrics_free(gt_metrics *metrics) {
    if (metrics)
        g_ptr_array_unref(metrics->storage);
    g_free(metrics);
}

void gt_predictions_copy(gt_predictions to, size_t first_row, gt_predictions from) {
    gridtune_output target = gt_predictions_parts(to);
    gridtune_output source = gt_predictions_parts(from);
    size_t bytes = from.n_rows * sizeof(double);
    memmove(target.values + first_row, source.values, bytes);
    if (target.margins && source.margins)
        memmove(target.margins + first_row, source.margins, bytes);
    if (target.probabilities && source.probabilities)
        memmove(target.probabilities + first_row * to.n_classes, source.probabilities,
                bytes * to.n_classes);
}
