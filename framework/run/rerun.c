#include "run/rerun.h"

#include "base/atomic_file.h"
#include "data/table/table_internal.h"
#include "options/given_grid.h"
#include "run/request_file.h"
#include "run/stored_options.h"
#include "run/stored_values.h"
#include "search/auto/auto.h"
#include "search/search.h"

#include <string.h>

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

static bool open_run(gt_rerun *self, const gt_options *options, bool is_search, GError **error) {
    self->run = gt_run_open(options->from, error);
    if (!self->run)
        return false;
    if (!gt_run_check_request(self->run, error))
        return false;
    self->options = gt_options_borrow(options);
    return gt_restore_options(&self->options, self->run, is_search, error);
}

static gt_table *read_table(const char *path, const gt_options *options, GError **error) {
    gt_read_settings settings = options->read;
    settings.target = options->frame.target;
    return gt_table_read(path, &settings, error);
}

gt_table *gt_rerun_read(const char *path, const gt_options *options, GError **error) {
    g_auto(gt_rerun) self = {0};
    if (!options->from)
        return read_table(path, options, error);
    return open_run(&self, options, true, error) ? read_table(path, &self.options, error) : NULL;
}

/* ---- Models ---- */

static bool came_from_caller(const gt_run *run, const char *what) {
    return json_is_true(json_object_get(json_object_get(run->request, "from_caller"), what));
}

static bool can_find(const char *models, const gt_options *options) {
    g_auto(GStrv) names = g_strsplit(models, ",", -1);
    for (char **name = names; *name; name++) {
        g_auto(gt_source) source = {0};
        if (!gt_source_find(g_strstrip(*name), &options->plugins, &source, NULL))
            return false;
    }
    return true;
}

/* A stored name is looked up only where the caller's own would be. */
static bool check_stored_models(const gt_rerun *self, const char *models, GError **error) {
    const gt_run *run = self->run;
    const char *requested = gt_member_text(run->request, "models");
    if (strchr(requested, '/') || strchr(models, '/'))
        return BAD(error,
                   "%s names a plugin by its path, and none is loaded on a folder's word; if you "
                   "trust it, name the model again: %s",
                   run->name, requested);
    const gt_plugin_settings *plugins = &self->options.plugins;
    if (came_from_caller(run, "model") && !plugins->own && !plugins->programs)
        return BAD(error, "the model %s was code of the program that searched in %s; give it again",
                   models, run->name);
    const char *folders = gt_run_option(run, "plugin-dir");
    if (folders && !plugins->dirs && !can_find(models, &self->options))
        return BAD(error,
                   "%s took its plugins from %s, and none is loaded on a folder's word; if you "
                   "trust that place, give it again as --plugin-dir",
                   run->name, folders);
    return true;
}

static bool complete_search(gt_rerun *self, gt_job *job, GError **error) {
    const gt_run *run = self->run;
    const gt_options *given = job->options;
    const char *stored = gt_member_text(run->request, "models");
    if (!job->models && !check_stored_models(self, stored, error))
        return false;
    if (came_from_caller(run, "splits") && !gt_chooses_splits(given))
        return BAD(error, "the splits of %s were listed row by row; give them again", run->name);
    if (came_from_caller(run, "metric") && !given->own_metrics && !given->metric)
        return BAD(error,
                   "the metric of %s was code of the program that searched; give it again, "
                   "or choose another with --metric",
                   run->name);
    job->models = job->models ? job->models : stored;
    bool is_auto = false;
    if (!gt_auto_is_named(job->models, &is_auto, error))
        return false;
    if (is_auto)
        gt_forget_strategy(&self->options, given);
    self->grid = is_auto ? gt_given_grid(job->values, given, error)
                         : gt_widened_grid(run, job, g_str_equal(job->models, stored), error);
    return self->grid != NULL;
}

static size_t count_complete(const gt_run *run) {
    const json_t *candidates = json_object_get(run->result, "candidates");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(candidates); i++)
        count += g_str_equal(gt_member_shown(json_array_get(candidates, i), "status"), "ok");
    return count;
}

static const json_t *choose_candidate(const gt_run *run, size_t rank, GError **error) {
    const json_t *candidate =
        rank ? gt_run_ranked(run, rank - 1) : json_object_get(run->result, "best");
    size_t n_ranked = count_complete(run);
    if (!gt_member_text(run->result, "task"))
        gt_set_error(error, GRIDTUNE_BAD_USAGE, "%s holds scores of no model that could be fitted",
                     run->name);
    else if (!gt_member_text(candidate, "model") && rank > 0 && rank <= n_ranked)
        gt_set_error(
            error, GRIDTUNE_BAD_INPUT,
            "the ranks of %s cannot be read, as its result.json or results.csv was changed; "
            "search again with --from and --out to write them anew",
            run->name);
    else if (!gt_member_text(candidate, "model"))
        gt_set_error(error, GRIDTUNE_BAD_INPUT,
                     "%s has no candidate of rank %zu; it ranks %zu, those that were scored on "
                     "every split",
                     run->name, MAX(rank, 1), n_ranked);
    else
        return candidate;
    return NULL;
}

static bool check_named_model(const gt_job *job, const char *wanted, GError **error) {
    g_autoptr(gt_plugin_info) info = gt_describe(job->models, job->options, error);
    if (!info)
        return false;
    if (!g_str_equal(info->table.name, wanted))
        return BAD(error, "that candidate of %s is one of %s, and not of %s", job->options->from,
                   wanted, info->table.name);
    return true;
}

/* Costs choose the classes unless another metric is named, and a fit does not take the run's. */
static bool keep_role_of_costs(gt_rerun *self, const gt_options *given, GError **error) {
    if (!self->options.costs || given->costs || given->metric || given->own_metrics ||
        g_str_equal(gt_member_shown(self->run->result, "metric"), "cost"))
        return true;
    return gt_options_set(&self->options, "metric", "error", error);
}

/* A threshold is on the probability of the positive class, and other data may have another rarer
 * class. */
static bool keep_positive_class(gt_rerun *self, const json_t *candidate, GError **error) {
    const char *positive = gt_member_text(self->run->result, "positive");
    const json_t *threshold = json_object_get(json_object_get(candidate, "params"), "threshold");
    if (!positive || !json_is_number(threshold) || self->options.frame.positive)
        return true;
    return gt_options_set(&self->options, "positive", positive, error);
}

static bool complete_fit(gt_rerun *self, gt_job *job, GError **error) {
    if (!gt_run_read_result(self->run, error))
        return false;
    const json_t *result = self->run->result;
    const json_t *candidate = choose_candidate(self->run, self->options.rank, error);
    if (!candidate)
        return false;
    const char *model = gt_member_text(candidate, "model");
    if (job->models ? !check_named_model(job, model, error)
                    : !check_stored_models(self, model, error))
        return false;
    job->models = job->models ? job->models : model;
    if (!self->options.rank && gt_run_is_blended(self->run))
        gt_remark(&self->origin.notes, "single_candidate",
                  "the model of %s is an ensemble, and this is its best single candidate",
                  self->run->name);
    /* The search's metric, or another of its models, may have settled the task. */
    gt_frame_settings *frame = &self->options.frame;
    if (frame->task == GT_TASK_UNKNOWN) {
        frame->task = json_object_get(result, "classes") ? GT_CLASSIFICATION : GT_REGRESSION;
        frame->task_reason = gt_member_text(result, "task_reason");
    }
    if (!keep_role_of_costs(self, job->options, error))
        return false;
    if (!keep_positive_class(self, candidate, error))
        return false;
    self->grid = gt_candidate_grid(candidate, job, error);
    return self->grid != NULL;
}

/* ---- Data ---- */

/* `way` says how the caller could give it. */
static char *find_input(gt_rerun *self, const char *member, const char *way, GError **error) {
    const json_t *input = json_object_get(self->run->request, member);
    bool is_same = false;
    char *path = gt_input_find(input, self->run->home, &is_same);
    g_autofree char *name = gt_input_name(input);
    self->files_are_same &= is_same;
    if (!name)
        gt_set_error(error, GRIDTUNE_BAD_INPUT,
                     "%s does not know where its %s are, as they came from no file; give them "
                     "again%s",
                     self->run->name, g_str_equal(member, "data") ? "data" : "other rows", way);
    else if (!path)
        gt_set_error(error, GRIDTUNE_BAD_INPUT,
                     "%s, which %s searched with, has moved or is gone; name it where it is now%s",
                     gt_member_text(input, "path") ? gt_member_text(input, "path") : name,
                     self->run->name, way);
    return path;
}

static void note_given(gt_rerun *self, const char *member, const gt_table *table,
                       const char *path) {
    const json_t *input = json_object_get(self->run->request, member);
    self->files_are_same &= gt_input_matches(input, table ? table->source : path);
}

static bool complete_data(gt_rerun *self, gt_job *job, GError **error) {
    if (job->data)
        note_given(self, "data", job->data, NULL);
    if (job->data || !json_object_get(self->run->request, "data"))
        return true;
    g_autofree char *path = find_input(self, "data", "", error);
    job->data = self->data = path ? read_table(path, &self->options, error) : NULL;
    if (self->data && !self->files_are_same)
        self->origin.found = gt_table_source(self->data);
    return self->data != NULL;
}

static bool complete_validation(gt_rerun *self, const gt_options *given, GError **error) {
    gt_options *options = &self->options;
    if (options->validation || options->validation_data)
        note_given(self, "validation", options->validation_data, options->validation);
    if (gt_chooses_splits(given) || !json_object_get(self->run->request, "validation"))
        return true;
    bool were_same = self->files_are_same;
    options->validation = find_input(self, "validation", gt_spelled(", as --validation"), error);
    if (were_same && !self->files_are_same)
        self->origin.found = options->validation;
    return options->validation != NULL;
}

/* No fit depends on the test rows, so a search can do without them. */
static void complete_test(gt_rerun *self, bool is_search) {
    gt_options *options = &self->options;
    const json_t *input = json_object_get(self->run->request, "test");
    if (!is_search || !input || options->test || options->test_data || options->test_fraction > 0)
        return;
    options->test = gt_input_find(input, self->run->home, &(bool){false});
    if (!options->test)
        gt_warn(&self->origin.notes, "no_test",
                "The test rows of %s were not found, so there is no test score; give them again "
                "as --test.",
                self->run->name);
}

static bool is_same_folder(const char *named, const char *real) {
    g_autofree char *other = named ? gt_real_path(named) : NULL;
    return g_strcmp0(other, real) == 0;
}

/* A digest is of the frame, so it says nothing of data that are to make another frame. */
static void describe_origin(gt_rerun *self, const gt_job *job) {
    const json_t *request = self->run->request;
    gt_origin *origin = &self->origin;
    origin->name = self->run->name;
    origin->home = self->run->home;
    origin->is_out = is_same_folder(self->options.out, origin->home);
    origin->digest = gt_member_text(request, "digest");
    origin->weights_digest = gt_member_text(request, "weights_digest");
    bool has_other_bytes = origin->found && origin->digest;
    origin->checks_data =
        !self->files_are_same && (has_other_bytes || gt_makes_same_frame(job, self->run));
}

bool gt_rerun_complete(gt_rerun *self, gt_job *job, bool is_search, GError **error) {
    const gt_options *given = job->options;
    if (given->rank && (is_search || !given->from))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--rank chooses a candidate of an earlier run, for a fit with --from");
    if (!given->from)
        return true;
    if (!open_run(self, given, is_search, error))
        return false;
    if (is_search ? !complete_search(self, job, error) : !complete_fit(self, job, error))
        return false;
    if (job->formula && !given->frame.target)
        g_clear_pointer(&self->options.frame.target, g_free);
    if (!job->formula && !given->frame.target)
        job->formula = gt_member_text(self->run->request, "formula");
    self->files_are_same = true;
    if (!complete_data(self, job, error) || !complete_validation(self, given, error))
        return false;
    complete_test(self, is_search);
    g_clear_pointer(&self->options.grid, g_free);
    self->options.own_grid = self->grid;
    job->values = NULL;
    job->options = &self->options;
    job->origin = &self->origin;
    describe_origin(self, job);
    return true;
}

void gt_rerun_clear(gt_rerun *self) {
    gt_options_clear_texts(&self->options);
    gt_notes_clear(&self->origin.notes);
    g_clear_pointer(&self->data, gt_table_free);
    g_clear_pointer(&self->grid, gt_grid_free);
    g_clear_pointer(&self->run, gt_run_free);
}
