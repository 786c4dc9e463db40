/* The public calls that search and fit. */
#include "search/search.h"
#include "api/entry.h"
#include "report/run_folder.h"
#include "run/rerun.h"

static gt_job new_job(const char *models, const char *formula, const gridtune_data *data,
                      const char *values, const gridtune_options *options) {
    return (gt_job){.models = models,
                    .formula = formula,
                    .data = data,
                    .values = values,
                    .options = gt_options_or_default(options),
                    .on_start = gt_report_start_folder};
}

gridtune_status gridtune_param_search(const char *models, const char *formula,
                                      const gridtune_data *data, const char *values,
                                      const gridtune_options *options, gridtune_result **result,
                                      gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    gt_job job = new_job(models, formula, data, values, options);
    *result = NULL;
    g_auto(gt_rerun) rerun = {0};
    if (!gt_rerun_complete(&rerun, &job, true, &entry.error))
        return gt_leave(entry, error);
    if (gt_destination_check(&job, true, &entry.error))
        gt_search(&job, gt_report_write_folder, result, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_fit(const char *name, const char *formula, const gridtune_data *data,
                             const char *values, const gridtune_options *options,
                             gridtune_model **model, gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    gt_job job = new_job(name, formula, data, values, options);
    *model = NULL;
    g_auto(gt_rerun) rerun = {0};
    if (!gt_rerun_complete(&rerun, &job, false, &entry.error))
        return gt_leave(entry, error);
    if (!gt_destination_check(&job, false, &entry.error))
        return gt_leave(entry, error);
    *model = gt_fit(&job, &entry.error);
    if (*model && !gt_report_write_model(*model, job.options, &entry.error))
        g_clear_pointer(model, gt_model_free);
    return gt_leave(entry, error);
}
