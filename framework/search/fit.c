/* The jobs with no search in them: a single fit, and describing a plugin. */
#include "plugin/model/model_file.h"
#include "search/job/destination.h"
#include "search/search.h"
#include "search/setup/resume.h"
#include "space/grid/open_values.h"

#include <errno.h>
#include <math.h>

enum {
    /* Past this, predicting the training rows would be a noticeable share of a fit's time, so it is
     * done only for --metric. */
    MAX_ROWS_SCORED = 2000
};

static bool score_training(const gt_result *result, gt_refit *fit, GError **error) {
    const gt_metrics *metrics = result->metrics;
    g_autofree double *scores = g_new(double, metrics->count);
    if (!gt_metrics_score(metrics, result->frame, fit->held_out, fit->predictions, scores, error))
        return false;
    fit->model->training = json_object();
    for (size_t i = 0; i < metrics->count; i++)
        if (isfinite(scores[i]))
            json_object_set_new(fit->model->training, metrics->items[i]->name,
                                json_real(scores[i]));
    return true;
}

static bool check_folder(const gt_options *options, const gt_plugin_info *info, GError **error) {
    if (!options->out)
        return true;
    if (!info->can_save)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s cannot save its models; leave out --out",
                       info->table.name);
    if (g_mkdir_with_parents(options->out, 0777) != 0)
        return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR, "cannot make the folder %s: %s", options->out,
                       g_strerror(errno));
    g_autofree char *path = gt_result_path(options->out, GT_MODEL_FILE);
    return gt_model_check_path(path, options->force, error);
}

gt_model *gt_fit(const gt_job *job, GError **error) {
    g_auto(gt_session) session = {0};
    if (!gt_session_open(&session, job, true, error))
        return NULL;
    gt_result *result = session.result;
    gt_learner *learner = &result->learners[0];
    if (!gt_check_origin(&session, job->origin, &learner->notes, error))
        return NULL;
    size_t n_candidates = 0;
    g_autofree gridtune_value *values = gt_space_expand(learner->space, &n_candidates, error);
    if (!values)
        return NULL;
    if (!check_folder(job->options, learner->info, error))
        return NULL;
    gt_refit fit = gt_session_refit(&session, learner, values);
    if ((fit.train.n_rows <= MAX_ROWS_SCORED || job->options->metric) &&
        gt_check_scorable(result->frame, NULL)) {
        fit.held_out = fit.train;
        fit.outputs = result->metrics->outputs;
    }
    if (!gt_refit_run(session.pool, &fit, error)) {
        g_prefix_error(error, "%s: ", learner->info->table.name);
        return NULL;
    }
    bool scored = fit.held_out.n_rows == 0 || score_training(result, &fit, error);
    g_free(fit.predictions.numbers);
    g_autoptr(gt_model) model = gt_session_take_model(&session, &fit);
    if (!model->converged)
        gt_warn(&model->notes, "not_converged",
                "The fit did not converge; scale the data, or try milder values.");
    return scored ? g_steal_pointer(&model) : NULL;
}

gt_plugin_info *gt_describe_with(const char *model, const gt_grid *grid, const gt_options *options,
                                 GError **error) {
    g_auto(gt_source) source = {0};
    if (!gt_source_find(model, &options->plugins, &source, error))
        return NULL;
    source.open_parameters = grid ? gt_grid_open_parameters(grid) : NULL;
    g_autoptr(gt_worker_pool) pool =
        gt_worker_pool_new(&(gt_pool_settings){.n_workers = MIN(options->workers, 1)});
    gt_plugin_info *info = NULL;
    gt_worker_pool_use(pool, &source, &info, 1, error);
    return info;
}

gt_plugin_info *gt_describe(const char *model, const gt_options *options, GError **error) {
    return gt_describe_with(model, NULL, options, error);
}
