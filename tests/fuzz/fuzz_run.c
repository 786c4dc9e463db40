/* Puts the input in the place of one file of a run's folder, which its first bytes choose, and
 * reads the folder in every way that stops short of a fit. */
#include "run/rerun.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define RELEASED SOURCE_DIR "/tests/framework/run/released/run"

static bool discard(G_GNUC_UNUSED const char *text, G_GNUC_UNUSED size_t size,
                    G_GNUC_UNUSED void *user) {
    return true;
}

static gt_result_file file_like(const char *text, size_t size) {
    if (size > 0 && *text == '{')
        return g_strstr_len(text, (gssize)size, "\"values\"") ? GT_REQUEST_FILE : GT_JSON_FILE;
    if (size > 0 && *text == '<')
        return GT_REPORT_FILE;
    return size > 1 && text[1] == 'a' ? GT_RESULTS_FILE : GT_PREDICTIONS_FILE;
}

static void fill_folder(const char *folder, const char *text, size_t size) {
    for (gt_result_file file = GT_RESULTS_FILE; file < GT_N_RESULT_FILES; file++) {
        g_autofree char *path = gt_result_path(folder, file);
        g_autofree char *original = gt_result_path(RELEASED, file);
        g_autofree char *kept = NULL;
        remove(path);
        if (file == file_like(text, size))
            g_file_set_contents_full(path, text, (gssize)size, 0, 0600, NULL);
        else if (g_file_get_contents(original, &kept, NULL, NULL))
            g_file_set_contents_full(path, kept, -1, 0, 0600, NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char *folder;
    static gt_table *table;
    if (!folder) {
        folder = g_dir_make_tmp("fuzz_run-XXXXXX", NULL);
        table = gt_table_read(RELEASED "/../rows.tsv", &(gt_read_settings){0}, NULL);
    }
    fill_folder(folder, size ? (const char *)data : "", size);
    gt_options options = gt_options_default();
    gridtune_write_run(folder, &options, discard, NULL, NULL);
    const char *const folders[] = {folder, RELEASED};
    gridtune_write_comparison(folders, 2, &options, discard, NULL, NULL);
    char metric[] = "brier";
    gt_options by_brier = options;
    by_brier.metric = metric;
    gridtune_write_comparison(folders, 2, &by_brier, discard, NULL, NULL);
    options.from = folder;
    for (size_t rank = 0; rank < 3; rank++) {
        options.rank = rank;
        gt_job job = {.options = &options, .data = rank == 1 ? NULL : table};
        g_auto(gt_rerun) rerun = {0};
        gt_rerun_complete(&rerun, &job, rank == 0, NULL);
    }
    return 0;
}
