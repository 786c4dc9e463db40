/* The public calls that give records of earlier runs. Those that write them are in report.c. */
#include "api/entry.h"
#include "api/record.h"
#include "run/comparison.h"

gridtune_status gridtune_run_request(const char *folder, const gridtune_options *options,
                                     gridtune_record **record, gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    *record = NULL;
    g_autoptr(gt_run) run = gt_run_open(folder, &entry.error);
    if (run && gt_run_check_request(run, &entry.error))
        *record = gt_record_of(g_steal_pointer(&run->request));
    return gt_leave(entry, error);
}

gridtune_status gridtune_run_record(const char *folder, const gridtune_options *options,
                                    gridtune_record **record, gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    g_autoptr(gt_run) run = gt_run_open_finished(folder, &entry.error);
    *record = run ? gt_record_of(g_steal_pointer(&run->result)) : NULL;
    return gt_leave(entry, error);
}

gridtune_status gridtune_compare(const char *const *folders, size_t n_folders,
                                 const gridtune_options *options, gridtune_record **record,
                                 gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    *record = gt_record_of(gt_compare_runs(folders, n_folders, entry.options, &entry.error));
    return gt_leave(entry, error);
}
