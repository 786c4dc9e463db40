#include "search/job/destination.h"

#include "base/atomic_file.h"
#include "plugin/model/model_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const own_files[] = {[GT_MODEL_FILE] = "model.gtm",
                                        [GT_RESULTS_FILE] = "results.csv",
                                        [GT_PREDICTIONS_FILE] = "predictions.csv",
                                        [GT_REPORT_FILE] = "report.html",
                                        [GT_REQUEST_FILE] = "request.json",
                                        [GT_JSON_FILE] = "result.json",
                                        (GT_JOURNAL_FILE "-wal"),
                                        (GT_JOURNAL_FILE "-shm"),
                                        (GT_JOURNAL_FILE "-journal"),
                                        GT_JOURNAL_FILE};

char *gt_result_path(const char *folder, gt_result_file file) {
    return g_build_filename(folder, own_files[file], NULL);
}

bool gt_destination_holds_search(const char *folder) {
    g_autofree char *journal = g_build_filename(folder, GT_JOURNAL_FILE, NULL);
    return g_file_test(journal, G_FILE_TEST_EXISTS);
}

/* Whether writing `written` would replace the file `other`, which need not exist yet. */
static bool overwrites(const char *written, const char *other) {
    g_autofree char *target = gt_real_path(written);
    g_autofree char *draft = g_strconcat(target, GT_PART_SUFFIX, NULL);
    g_autofree char *real = gt_real_path(other);
    return g_str_equal(real, target) || g_str_equal(real, draft);
}

static bool check_spares_inputs(const gt_job *job, const char *path, GError **error) {
    const gt_options *options = job->options;
    const gt_table *tables[] = {job->data, options->validation_data, options->test_data};
    const char *inputs[] = {NULL,          NULL,          NULL,        options->validation,
                            options->test, options->grid, "/dev/stdin"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        inputs[i] = tables[i] ? gt_table_source(tables[i]) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        if (inputs[i] && g_file_test(inputs[i], G_FILE_TEST_IS_REGULAR) &&
            overwrites(path, inputs[i]))
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "%s is an input, and would be written over; move it, or write elsewhere",
                           path);
    return true;
}

static bool check_writable(const char *folder, GError **error) {
    if (access(folder, W_OK | X_OK) == 0 || errno == ENOENT)
        return true;
    return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR,
                   "cannot write in the folder %s: %s; choose another --out", folder,
                   g_strerror(errno));
}

/* Without a journal beside it, a file with one of a search's names is somebody else's. */
static bool check_own_file(const gt_options *options, const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s is not a plain file; remove it, or choose another --out", path);
    if (!options->force && !gt_destination_holds_search(options->out))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s exists, but the folder holds no run; choose another --out, or add "
                       "--force to replace it",
                       path);
    g_autofree char *target = gt_real_path(path);
    g_autofree char *folder = g_path_get_dirname(target);
    return check_writable(folder, error);
}

static bool check_out(const gt_job *job, bool is_search, GError **error) {
    const gt_options *options = job->options;
    if (g_file_test(options->out, G_FILE_TEST_IS_DIR) && !check_writable(options->out, error))
        return false;
    bool has_search = gt_destination_holds_search(options->out);
    if (!is_search && has_search && !options->force)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s holds a search, whose model this would replace; choose another --out, "
                       "or add --force to start again",
                       options->out);
    size_t n_written = is_search || has_search ? G_N_ELEMENTS(own_files) : GT_MODEL_FILE + 1;
    for (size_t i = 0; i < n_written; i++) {
        g_autofree char *path = g_build_filename(options->out, own_files[i], NULL);
        if (!check_spares_inputs(job, path, error))
            return false;
        if (is_search && !check_own_file(options, path, error))
            return false;
    }
    return true;
}

/* Whether `path` is `folder` or lies below it. Both are real paths. */
static bool is_within(const char *path, const char *folder) {
    return g_str_has_prefix(path, folder) && strchr("/", path[strlen(folder)]);
}

static bool is_own_file(const char *folder, const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(own_files); i++) {
        g_autofree char *own = g_build_filename(folder, own_files[i], NULL);
        if (overwrites(own, path))
            return true;
    }
    return false;
}

bool gt_destination_saves_apart(const gt_options *options) {
    if (!options->save || !options->out)
        return options->save != NULL;
    g_autofree char *path = gt_result_path(options->out, GT_MODEL_FILE);
    g_autofree char *model = gt_real_path(path);
    g_autofree char *save = gt_real_path(options->save);
    return !g_str_equal(model, save);
}

static bool check_save(const gt_job *job, GError **error) {
    const gt_options *options = job->options;
    g_autofree char *save = gt_real_path(options->save);
    g_autofree char *folder = g_path_get_dirname(save);
    g_autofree char *out = options->out ? gt_real_path(options->out) : NULL;
    if (out && (is_within(out, save) || is_own_file(out, save)))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--out %s needs the name %s for itself; choose another for --save",
                       options->out, options->save);
    g_autofree char *named = g_path_get_dirname(options->save);
    const char *folders[] = {folder, named};
    for (size_t i = 0; i < G_N_ELEMENTS(folders) && !options->force; i++)
        if (gt_destination_holds_search(folders[i]) && is_own_file(folders[i], save))
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "%s belongs to a search; choose another name, or add --force",
                           options->save);
    /* The folder of "out", and those above it, are made later. */
    if (out && is_within(out, folder) && !g_file_test(folder, G_FILE_TEST_EXISTS))
        return true;
    if (!gt_model_check_path(options->save, options->force, error))
        return false;
    return check_spares_inputs(job, options->save, error);
}

bool gt_destination_check(const gt_job *job, bool is_search, GError **error) {
    if (gt_destination_saves_apart(job->options) && !check_save(job, error))
        return false;
    if (!job->options->out)
        return true;
    return check_out(job, is_search, error);
}

bool gt_destination_remove_search(const char *folder, GError **error) {
    for (size_t i = GT_MODEL_FILE + 1;
         i < G_N_ELEMENTS(own_files) && gt_destination_holds_search(folder); i++) {
        g_autofree char *path = g_build_filename(folder, own_files[i], NULL);
        if (unlink(path) != 0 && errno != ENOENT)
            return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR, "cannot remove %s: %s", path,
                           g_strerror(errno));
    }
    return true;
}
