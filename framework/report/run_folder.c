#include "report/run_folder.h"

#include "base/atomic_file.h"
#include "plugin/model/model_file.h"
#include "report/html/html.h"
#include "report/records/result.h"
#include "report/replace_check.h"
#include "report/text/result.h"
#include "run/request_file.h"
#include "search/job/destination.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* The drafts of one folder's results; NULL for a file that it is not to have. */
typedef struct drafts {
    gt_atomic_file *files[GT_N_RESULT_FILES];
} drafts;

static void drafts_clear(drafts *self) {
    for (size_t i = 0; i < GT_N_RESULT_FILES; i++)
        g_clear_pointer(&self->files[i], gt_atomic_file_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(drafts, drafts_clear)

/* Starts a file in `folder`. It gets the permissions of the file of the same name in `out`. */
static gt_atomic_file *open_draft(const char *out, const char *folder, gt_result_file file,
                                  GError **error) {
    g_autofree char *path = gt_result_path(folder, file);
    g_autofree char *like = gt_result_path(out, file);
    return gt_atomic_file_open(path, like, error);
}

static bool draft_model(drafts *self, const gt_model *model, const char *out, GError **error) {
    self->files[GT_MODEL_FILE] = open_draft(out, out, GT_MODEL_FILE, error);
    if (!self->files[GT_MODEL_FILE])
        return false;
    return gt_model_write(model, self->files[GT_MODEL_FILE], error);
}

static bool append_text(const char *text, size_t size, void *whole) {
    g_string_append_len(whole, text, (gssize)size);
    return true;
}

/* A search that has ended also keeps what it prints. */
static void write_request(gt_document *document, const gt_result *result) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(gt_document) output = gt_document_open(append_text, text, GT_TEXT);
    if (result->analysis.ranked)
        gt_report_result(&output, result);
    gt_document_flush(&output, NULL);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    gt_document_json_open(document, result->stored_request, "output");
    for (size_t i = 0; lines[i] && lines[i + 1]; i++)
        gt_document_json_item(document, i, gt_json_text(lines[i]));
    gt_document_json_close(document);
}

static bool write_result_file(gt_document *document, gt_result_file file, const gt_result *result,
                              const gt_job *job, GError **error) {
    if (file == GT_REPORT_FILE)
        return gt_report_html(document, result, job, error);
    if (file == GT_RESULTS_FILE)
        gt_report_result_csv(document, result);
    else if (file == GT_PREDICTIONS_FILE)
        gt_report_held_out_csv(document, result);
    else if (file == GT_REQUEST_FILE)
        write_request(document, result);
    else
        gt_report_result_json(document, result);
    return true;
}

static bool draft_file(drafts *self, gt_result_file file, const gt_result *result,
                       const gt_job *job, GError **error) {
    const char *out = job->options->out;
    gt_atomic_file *draft = self->files[file] = open_draft(out, out, file, error);
    if (!draft)
        return false;
    g_auto(gt_document) document = gt_document_open(gt_atomic_file_write, draft, GT_TEXT);
    if (!write_result_file(&document, file, result, job, error))
        return false;
    /* The draft remembers a failed write, and names the cause when it is finished. */
    gt_document_flush(&document, NULL);
    return gt_atomic_file_finish(draft, error);
}

static bool draft_results(drafts *self, const gt_result *result, const gt_job *job,
                          GError **error) {
    for (gt_result_file file = GT_RESULTS_FILE; file < GT_N_RESULT_FILES; file++) {
        if (file == GT_PREDICTIONS_FILE && !result->predictions)
            continue;
        if (!draft_file(self, file, result, job, error))
            return false;
    }
    return true;
}

static bool commit_drafts(drafts *self, GError **error) {
    for (size_t i = 0; i < GT_N_RESULT_FILES; i++)
        if (self->files[i] && !gt_atomic_file_commit(self->files[i], error))
            return false;
    return true;
}

/* The path of each file of one set of results, whether or not it exists. */
static GStrv paths_in(const char *folder) {
    GStrv paths = g_new0(char *, GT_N_RESULT_FILES + 1);
    for (gt_result_file file = 0; file < GT_N_RESULT_FILES; file++)
        paths[file] = gt_result_path(folder, file);
    return paths;
}

static GStrv paths_of(const drafts *self) {
    GStrv paths = g_new0(char *, GT_N_RESULT_FILES + 1);
    for (size_t i = 0; i < GT_N_RESULT_FILES; i++)
        paths[i] = g_strdup(self->files[i] ? gt_atomic_file_path(self->files[i]) : "");
    return paths;
}

static bool exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool are_same_results(GStrv first, GStrv second) {
    return gt_result_files_match(first[GT_JSON_FILE], second[GT_JSON_FILE]) &&
           gt_result_files_match(first[GT_MODEL_FILE], second[GT_MODEL_FILE]);
}

static bool copy_to_draft(const char *path, gt_atomic_file *draft, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) source = g_mapped_file_new(path, FALSE, &cause);
    if (!source)
        return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR, "cannot keep a copy: %s", cause->message);
    gt_atomic_file_write(g_mapped_file_get_contents(source), g_mapped_file_get_length(source),
                         draft);
    return gt_atomic_file_finish(draft, error);
}

/* The first folder other/N that is empty or already holds these same results. */
static char *choose_other_folder(const char *out, GStrv paths) {
    for (size_t number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("%zu", number);
        g_autofree char *folder = g_build_filename(out, "other", name, NULL);
        g_auto(GStrv) there = paths_in(folder);
        bool taken = false;
        for (size_t i = 0; i < GT_N_RESULT_FILES; i++)
            taken |= exists(there[i]);
        if (!taken || are_same_results(there, paths))
            return g_steal_pointer(&folder);
    }
}

/* Copies a set of results to a folder of their own below `out`, and returns its path. */
static char *set_aside(const char *out, GStrv paths, GError **error) {
    g_autofree char *folder = choose_other_folder(out, paths);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        gt_set_error(error, GRIDTUNE_SYSTEM_ERROR, "cannot make the folder %s: %s", folder,
                     g_strerror(errno));
        return NULL;
    }
    g_auto(drafts) copies = {0};
    for (gt_result_file file = 0; file < GT_N_RESULT_FILES; file++) {
        if (!exists(paths[file]))
            continue;
        copies.files[file] = open_draft(out, folder, file, error);
        if (!copies.files[file])
            return NULL;
        if (!copy_to_draft(paths[file], copies.files[file], error))
            return NULL;
    }
    if (!commit_drafts(&copies, error))
        return NULL;
    return g_steal_pointer(&folder);
}

/* Whether the files are worth keeping: more than the report of a search where all fits failed. */
static bool is_worth_keeping(GStrv paths, const json_t *json) {
    if (exists(paths[GT_MODEL_FILE]))
        return true;
    if (json)
        return !json_is_null(json_object_get(json, "best"));
    return exists(paths[GT_JSON_FILE]) || exists(paths[GT_RESULTS_FILE]);
}

static bool replace_results(drafts *new_files, gt_result *result, const char *out, GError **error) {
    if (!commit_drafts(new_files, error))
        return false;
    /* A file left by an earlier run would be mistaken for this run's. */
    g_auto(GStrv) paths = paths_in(out);
    for (size_t i = 0; i < GT_N_RESULT_FILES; i++)
        if (!new_files->files[i])
            unlink(paths[i]);
    result->earlier = GT_EARLIER_CURRENT;
    return true;
}

/* What replacing the earlier results would lose, for a message; NULL if nothing. */
static const char *describe_loss(const gt_result *result, const gt_job *job,
                                 const drafts *new_files, GStrv old_paths, const json_t *old_json) {
    if (result->earlier == GT_EARLIER_GIVEN_UP)
        return NULL;
    /* A search from this very run is meant to succeed it, though it may propose other candidates.
     */
    bool succeeds = job->origin && job->origin->is_out;
    if (!succeeds && !gt_result_covers(result, old_json))
        return "candidates that this search has not scored";
    if (!new_files->files[GT_MODEL_FILE] && exists(old_paths[GT_MODEL_FILE]))
        return "a model, and this search made none to save";
    return NULL;
}

static bool place_results(drafts *new_files, gt_result *result, const gt_job *job, GError **error) {
    const gt_options *options = job->options;
    const char *out = options->out;
    g_auto(GStrv) old_paths = paths_in(out);
    g_auto(GStrv) new_paths = paths_of(new_files);
    if (options->force || are_same_results(old_paths, new_paths))
        return replace_results(new_files, result, out, error);
    g_autoptr(json_t) old_json = json_load_file(old_paths[GT_JSON_FILE], 0, NULL);
    if (!is_worth_keeping(old_paths, old_json))
        return replace_results(new_files, result, out, error);
    const char *loss = describe_loss(result, job, new_files, old_paths, old_json);
    g_autofree char *other = set_aside(out, loss ? new_paths : old_paths, error);
    if (!other)
        return false;
    if (!loss)
        return replace_results(new_files, result, out, error);
    gt_warn(&result->notes, "results_kept",
            "%s keeps its earlier results, which have %s. This search's are in %s; search for all "
            "that you want together, or add --force to start again.",
            out, loss, other);
    return true;
}

bool gt_report_start_folder(gt_result *result, const gt_job *job, GError **error) {
    if (!job->options->out)
        return true;
    result->stored_request = gt_job_to_json(job, result);
    g_autofree char *earlier = gt_result_path(job->options->out, GT_JSON_FILE);
    if (exists(earlier))
        return true;
    g_auto(drafts) new_files = {0};
    return draft_file(&new_files, GT_REQUEST_FILE, result, job, error) &&
           commit_drafts(&new_files, error);
}

bool gt_report_write_folder(gt_result *result, const gt_job *job, bool failed, GError **error) {
    const gt_options *options = job->options;
    const gt_model *model =
        result->model && gt_model_can_save(result->model) ? result->model : NULL;
    if (model && !failed && gt_destination_saves_apart(options) &&
        !gt_model_save(model, options->save, error))
        return false;
    if (!options->out)
        return true;
    if (failed) {
        g_auto(GStrv) paths = paths_in(options->out);
        g_autoptr(json_t) json = json_load_file(paths[GT_JSON_FILE], 0, NULL);
        if (is_worth_keeping(paths, json))
            return true;
    }
    g_auto(drafts) new_files = {0};
    if (model && !draft_model(&new_files, model, options->out, error))
        return false;
    if (!draft_results(&new_files, result, job, error))
        return false;
    return place_results(&new_files, result, job, error);
}

static bool place_model(const gt_model *model, const gt_options *options, GError **error) {
    g_auto(drafts) new_files = {0};
    if (!draft_model(&new_files, model, options->out, error))
        return false;
    g_auto(GStrv) old_paths = paths_of(&(drafts){0});
    g_free(old_paths[GT_MODEL_FILE]);
    const char *old = old_paths[GT_MODEL_FILE] = gt_result_path(options->out, GT_MODEL_FILE);
    if (options->force) {
        if (!gt_destination_remove_search(options->out, error))
            return false;
    } else if (exists(old) &&
               !gt_result_files_match(old, gt_atomic_file_path(new_files.files[GT_MODEL_FILE]))) {
        g_autofree char *other = set_aside(options->out, old_paths, error);
        if (!other)
            return false;
    }
    return commit_drafts(&new_files, error);
}

bool gt_report_write_model(const gt_model *model, const gt_options *options, GError **error) {
    if (gt_destination_saves_apart(options) && !gt_model_save(model, options->save, error))
        return false;
    if (!options->out)
        return true;
    int lock = gt_journal_lock_folder(options->out, error);
    if (lock < 0)
        return false;
    bool placed = place_model(model, options, error);
    close(lock);
    return placed;
}
