#include "run/comparison.h"

#include "report/document/json_csv.h"
#include "run/held_out.h"
#include "search/scores/running_mean.h"

#include <string.h>

/* One run's score by one metric. */
typedef struct measurement {
    double score; /* NaN if it cannot be had */
    double se;
    GArray *values; /* of double: what two runs are paired by; may be NULL */
    bool by_block;  /* they are for blocks of rows, and not for splits */
    bool higher_is_better;
} measurement;

typedef struct entry {
    gt_run *run;
    gt_stored_predictions *predictions; /* may be NULL */
    const json_t *scored;               /* its ensemble, or its winner */
    measurement measured;
} entry;

static void clear_entry(void *item) {
    entry *self = item;
    g_clear_pointer(&self->measured.values, g_array_unref);
    gt_stored_predictions_free(self->predictions);
    gt_run_free(self->run);
}

/* ---- Measuring ---- */

/* The transformed response that a run's own scores are of; NULL if they are of the response. */
static const char *scale_of(const gt_run *run) {
    return gt_member_text(run->result, "response_scale") ? gt_member_text(run->result, "response")
                                                         : NULL;
}

static bool scales_agree(const GArray *entries) {
    const entry *all = &g_array_index(entries, entry, 0);
    for (size_t i = 1; i < entries->len; i++)
        if (g_strcmp0(scale_of(all[i].run), scale_of(all[0].run)) != 0)
            return false;
    return true;
}

static const json_t *find_metric(const gt_run *run, const char *name) {
    const json_t *metrics = json_object_get(run->result, "metrics");
    for (size_t i = 0; i < json_array_size(metrics); i++)
        if (g_strcmp0(gt_member_text(json_array_get(metrics, i), "name"), name) == 0)
            return json_array_get(metrics, i);
    return NULL;
}

static double n_splits_of(const gt_run *run) {
    return gt_member_number(json_object_get(run->result, "splits"), "count");
}

/* Of the mean of `values`, less those of `other` unless it is NULL. Repeated splits hold out the
 * same rows again, so they count as a search's do. */
static double standard_error(const entry *self, const GArray *other) {
    const GArray *values = self->measured.values;
    gt_running_mean mean = {0};
    for (size_t i = 0; i < values->len; i++)
        gt_running_mean_add(&mean, g_array_index(values, double, i) -
                                       (other ? g_array_index(other, double, i) : 0));
    double times = self->measured.by_block
                       ? 1
                       : (double)gt_stored_predictions_count(self->predictions) /
                             gt_member_number(self->run->result, "rows");
    return gt_running_mean_se(mean) * sqrt(CLAMP(times, 1, values->len));
}

static double mean_of(const GArray *values) {
    gt_running_mean mean = {0};
    for (size_t i = 0; i < values->len; i++)
        gt_running_mean_add(&mean, g_array_index(values, double, i));
    return gt_running_mean_value(mean);
}

static GArray *stored_folds(const json_t *scored) {
    const json_t *folds = json_object_get(scored, "folds");
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < json_array_size(folds); i++) {
        const json_t *fold = json_array_get(folds, i);
        double value = json_is_number(fold) ? json_number_value(fold) : (double)NAN;
        g_array_append_val(values, value);
    }
    return values;
}

static void take_stored(entry *self, const char *name) {
    const json_t *metric = find_metric(self->run, name);
    measurement *measured = &self->measured;
    if (!metric)
        return;
    measured->score = gt_member_number(json_object_get(self->scored, "scores"), name);
    measured->higher_is_better = json_is_true(json_object_get(metric, "higher_is_better"));
    measured->by_block |= json_is_true(json_object_get(metric, "pooled"));
    if (g_strcmp0(gt_member_text(self->run->result, "metric"), name) != 0)
        return;
    measured->se = gt_member_number(self->scored, "se");
    if (!measured->by_block)
        measured->values = stored_folds(self->scored);
}

/* predictions.csv has no weights, and does not say which rows go together. */
static void score_again(entry *self, const char *name) {
    const gt_run *run = self->run;
    measurement *measured = &self->measured;
    if (!self->predictions || !run->request || gt_run_option(run, "weight-column"))
        return;
    g_autoptr(gt_metrics) metrics = gt_stored_predictions_metric(self->predictions, name);
    if (!metrics)
        return;
    const gt_metric *metric = metrics->items[0];
    measured->higher_is_better = metric->higher_is_better;
    measured->values = measured->by_block ? gt_scores_by_block(self->predictions, metric)
                                          : gt_scores_by_split(self->predictions, metric);
    if (measured->values && isnan(measured->score))
        measured->score = mean_of(measured->values);
    if (measured->by_block &&
        (gt_run_option(run, "group-column") || gt_run_option(run, "time-column")))
        g_clear_pointer(&measured->values, g_array_unref);
    if (measured->values && isnan(measured->se))
        measured->se = standard_error(self, NULL);
}

/* Runs on different scales meet on the response's own. */
static bool measure(entry *self, const char *name, bool on_one_scale) {
    g_clear_pointer(&self->measured.values, g_array_unref);
    self->measured = (measurement){.score = NAN, .se = NAN, .by_block = n_splits_of(self->run) < 2};
    bool transformed = scale_of(self->run) != NULL;
    if (on_one_scale || !transformed)
        take_stored(self, name);
    if (!self->measured.values && !(on_one_scale && transformed))
        score_again(self, name);
    return !isnan(self->measured.score);
}

static bool costs_agree(const entry *first, const entry *other) {
    const json_t *own = first->run->result;
    const json_t *theirs = other->run->result;
    return !json_object_get(own, "costs") ||
           (json_equal(json_object_get(own, "costs"), json_object_get(theirs, "costs")) &&
            json_equal(json_object_get(own, "classes"), json_object_get(theirs, "classes")));
}

/* Returns the first run that has no such score, or NULL. */
static const entry *measure_all(GArray *entries, const char *name) {
    bool on_one_scale = scales_agree(entries);
    entry *all = &g_array_index(entries, entry, 0);
    for (size_t i = 0; i < entries->len; i++)
        if (!measure(&all[i], name, on_one_scale) ||
            (g_str_equal(name, "cost") && !costs_agree(all, &all[i])))
            return &all[i];
    return NULL;
}

/* Takes the first of the runs' metrics that all can give. If there is none, each has its own. */
static const char *choose_metric(GArray *entries) {
    entry *all = &g_array_index(entries, entry, 0);
    for (size_t i = 0; i < entries->len; i++) {
        const json_t *metrics = json_object_get(all[i].run->result, "metrics");
        for (size_t m = 0; m < json_array_size(metrics); m++) {
            const char *name = gt_member_shown(json_array_get(metrics, m), "name");
            if (!measure_all(entries, name))
                return name;
        }
    }
    for (size_t i = 0; i < entries->len; i++)
        measure(&all[i], gt_member_shown(all[i].run->result, "metric"), true);
    return NULL;
}

static bool measure_as_asked(GArray *entries, const char *name, GError **error) {
    if (strchr(name, ','))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "runs are compared by one metric at a time");
    const entry *lacking = measure_all(entries, name);
    gt_task task = GT_TASK_UNKNOWN;
    if (!lacking)
        return true;
    if (!gt_metrics_task(name, NULL, &task, error))
        return false;
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s has no score by %s, and its predictions.csv cannot give one; search again "
                   "with --from and that metric",
                   lacking->run->name, name);
}

/* ---- Pairing ---- */

/* NULL if they can be paired. */
static const char *obstacle_to_pairing(const entry *first, const entry *other) {
    if (!first->predictions || !other->predictions)
        return "one of them has no predictions.csv as its search wrote it";
    if (!gt_hold_out_same_rows(first->predictions, other->predictions))
        return "their splits differ";
    if (!gt_have_same_responses(first->predictions, other->predictions))
        return "their responses differ";
    if (g_strcmp0(gt_member_text(first->run->result, "positive"),
                  gt_member_text(other->run->result, "positive")) != 0)
        return "their positive classes differ";
    const char *weights[] = {gt_member_text(first->run->request, "weights_digest"),
                             gt_member_text(other->run->request, "weights_digest")};
    if (weights[0] && weights[1] ? !g_str_equal(weights[0], weights[1])
                                 : g_strcmp0(gt_run_option(first->run, "weight-column"),
                                             gt_run_option(other->run, "weight-column")) != 0)
        return "their weights differ";
    return NULL;
}

static void set_difference(json_t *json, const entry *first, const entry *self, bool has_metric) {
    const measurement *a = &first->measured;
    const measurement *b = &self->measured;
    const char *obstacle = self == first ? NULL : obstacle_to_pairing(first, self);
    if (self != first && !obstacle && !has_metric)
        obstacle = "no metric can be had for all of the runs";
    bool paired = self != first && !obstacle;
    bool has_se = paired && a->values && b->values && a->by_block == b->by_block &&
                  a->values->len == b->values->len;
    json_object_set_new(json, "paired", json_boolean(paired));
    json_object_set_new(json, "difference",
                        gt_json_number(paired ? b->score - a->score : (double)NAN));
    json_object_set_new(json, "difference_se",
                        gt_json_number(has_se ? standard_error(self, a->values) : (double)NAN));
    json_object_set_new(json, "reason", gt_json_text(obstacle));
}

/* ---- The record ---- */

static void set_text(json_t *object, const char *name, const char *text) {
    if (text)
        json_object_set_new(object, name, gt_json_text(text));
}

/* What the run was asked for, as text by name. */
static json_t *settings_of(const gt_run *run) {
    json_t *json = json_object();
    set_text(json, "data", gt_member_text(run->result, "data"));
    set_text(json, "formula", gt_member_text(run->result, "formula"));
    set_text(json, "models", gt_member_text(run->request, "models"));
    set_text(json, "splits", gt_member_text(json_object_get(run->result, "splits"), "description"));
    set_text(json, "metric", gt_member_text(run->result, "metric"));
    g_autofree char *seed = g_strdup_printf(
        "%" JSON_INTEGER_FORMAT, json_integer_value(json_object_get(run->result, "seed")));
    set_text(json, "seed", seed);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(run->request, "options"), name, value)
        set_text(json, name, json_string_value(value));
    return json;
}

/* The estimates that the run made by its own metric count only if that is the one shown. */
static json_t *entry_to_json(const entry *self, const char *metric, bool on_own_scale) {
    const json_t *result = self->run->result;
    const char *own = gt_member_shown(result, "metric");
    const json_t *best = json_object_get(result, "best");
    bool is_own = g_str_equal(metric, own) && on_own_scale;
    double corrected = gt_member_number(json_object_get(result, "corrected"), "score");
    const json_t *test = json_object_get(json_object_get(result, "test"), "scores");
    bool is_single = !gt_run_is_blended(self->run);
    g_autofree char *values = is_single ? gt_run_describe_candidate(self->run, best) : NULL;
    json_t *params = is_single ? json_object_get(best, "params") : NULL;
    return json_pack(
        "{s:o, s:o, s:O?, s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:o, s:o}", "run",
        gt_json_text(self->run->name), "model",
        gt_json_text(is_single ? gt_member_shown(best, "model") : "ensemble"), "params", params,
        "searched", gt_json_text(values), "candidates",
        gt_json_count(json_array_size(json_object_get(result, "candidates"))), "metric",
        gt_json_text(metric), "scale",
        gt_json_text(on_own_scale ? gt_member_text(result, "response_scale") : NULL),
        "higher_is_better", self->measured.higher_is_better, "score",
        gt_json_number(self->measured.score), "se", gt_json_number(self->measured.se), "corrected",
        gt_json_number(is_own && self->scored == best ? corrected : (double)NAN), "test",
        gt_json_number(on_own_scale ? gt_member_number(test, metric) : (double)NAN));
}

static bool add_entry(GArray *entries, const char *folder, GError **error) {
    entry self = {.run = gt_run_open_finished(folder, error)};
    if (!self.run)
        return false;
    const json_t *ensemble = json_object_get(self.run->result, "ensemble");
    self.scored = json_is_object(ensemble) ? ensemble : json_object_get(self.run->result, "best");
    self.predictions = gt_stored_predictions_read(self.run);
    g_array_append_val(entries, self);
    if (!json_is_object(self.scored))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "no candidate succeeded in %s; leave it out",
                       folder);
    return true;
}

json_t *gt_compare_runs(const char *const *folders, size_t n_folders, const gt_options *options,
                        GError **error) {
    if (!folders || n_folders < 2) {
        gt_set_error(error, GRIDTUNE_BAD_USAGE, "a comparison needs two runs or more");
        return NULL;
    }
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(entry));
    g_array_set_clear_func(entries, clear_entry);
    for (size_t i = 0; i < n_folders; i++)
        if (!add_entry(entries, folders[i], error))
            return NULL;
    if (options->metric && !measure_as_asked(entries, options->metric, error))
        return NULL;
    const char *metric = options->metric ? options->metric : choose_metric(entries);
    const entry *all = &g_array_index(entries, entry, 0);
    json_t *runs = json_array();
    for (size_t i = 0; i < n_folders; i++) {
        const gt_run *run = all[i].run;
        json_t *json =
            entry_to_json(&all[i], metric ? metric : gt_member_shown(run->result, "metric"),
                          !metric || scales_agree(entries) || !scale_of(run));
        set_difference(json, &all[0], &all[i], metric != NULL);
        json_object_set_new(json, "settings", settings_of(run));
        json_array_append_new(runs, json);
    }
    return json_pack("{s:o, s:o}", "metric", gt_json_text(metric), "runs", runs);
}
