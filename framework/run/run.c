#include "run/run.h"

#include "base/atomic_file.h"
#include "base/number.h"
#include "data/table/decimal_mark.h"
#include "run/first_release.h"
#include "run/request_file.h"

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

/* Reading anything but a plain file might never end. */
static char *plain_file(const char *folder, gt_result_file file) {
    g_autofree char *path = gt_result_path(folder, file);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static bool has_file(const char *folder, gt_result_file file) {
    g_autofree char *path = plain_file(folder, file);
    return path != NULL;
}

/* Leaves `*json` NULL if there is no such file. Every such file has the member `list`. */
static bool read_json(const gt_run *run, gt_result_file file, const char *list, json_t **json,
                      GError **error) {
    g_autofree char *path = plain_file(run->name, file);
    if (!path)
        return true;
    json_error_t cause;
    *json = json_load_file(path, 0, &cause);
    if (!*json && json_error_code(&cause) == json_error_cannot_open_file)
        return BAD(error, "%s", cause.text);
    if (!*json)
        return BAD(error, "%s:%d: it is damaged (%s); run the search again", path, cause.line,
                   cause.text);
    if (gt_member_number(*json, "format") > GT_REQUEST_FORMAT)
        return BAD(error,
                   "%s has format version %g, but this gridtune reads up to version %d; use a "
                   "newer gridtune",
                   path, gt_member_number(*json, "format"), GT_REQUEST_FORMAT);
    if (!json_is_array(json_object_get(*json, list)))
        return BAD(error, "%s is not a search's: it has no list \"%s\"", path, list);
    return true;
}

static char *find_home(const char *folder) {
    g_autofree char *real = gt_real_path(folder);
    g_autofree char *journal = g_build_filename(real, GT_JOURNAL_FILE, NULL);
    g_autofree char *parent = g_path_get_dirname(real);
    if (g_str_has_suffix(parent, "/other") && !g_file_test(journal, G_FILE_TEST_EXISTS))
        return g_path_get_dirname(parent);
    return g_steal_pointer(&real);
}

static bool check_holds_search(const char *folder, GError **error) {
    if (!folder)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "the run's folder is NULL");
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return BAD(error, "%s is not a folder; name the one that a search wrote with --out",
                   folder);
    if (has_file(folder, GT_REQUEST_FILE) || has_file(folder, GT_JSON_FILE))
        return true;
    if (has_file(folder, GT_MODEL_FILE))
        return BAD(error, "%s holds a fitted model, and no search", folder);
    return BAD(error, "%s holds no finished search; name a folder that one wrote with --out",
               folder);
}

gt_run *gt_run_open(const char *folder, GError **error) {
    if (!check_holds_search(folder, error))
        return NULL;
    g_autoptr(gt_run) run = g_new(gt_run, 1);
    *run = (gt_run){.name = g_strdup(folder), .home = find_home(folder)};
    if (!read_json(run, GT_REQUEST_FILE, "values", &run->request, error))
        return NULL;
    g_autofree char *report = run->request ? NULL : plain_file(folder, GT_REPORT_FILE);
    g_autofree char *page = NULL;
    if (report && g_file_get_contents(report, &page, NULL, NULL))
        run->request = gt_request_from_report(page);
    return g_steal_pointer(&run);
}

bool gt_run_check_request(const gt_run *run, GError **error) {
    if (gt_member_text(run->request, "models"))
        return true;
    return BAD(error,
               "%s does not hold its request, in request.json or in report.html; give "
               "the whole search again",
               run->name);
}

bool gt_run_read_result(gt_run *run, GError **error) {
    if (!read_json(run, GT_JSON_FILE, "candidates", &run->result, error))
        return false;
    if (!run->result)
        return BAD(error,
                   "the search in %s has not finished; go on with it by giving that folder "
                   "as both --from and --out",
                   run->name);
    if (json_object_get(run->result, "ranking"))
        return true;
    g_autoptr(gt_table) ranked = gt_run_read_table(run, GT_RESULTS_FILE);
    json_object_set_new(run->result, "ranking",
                        gt_ranking_from_table(ranked, json_object_get(run->result, "candidates")));
    return true;
}

gt_run *gt_run_open_finished(const char *folder, GError **error) {
    g_autoptr(gt_run) run = gt_run_open(folder, error);
    return run && gt_run_read_result(run, error) ? g_steal_pointer(&run) : NULL;
}

gt_table *gt_run_read_table(const gt_run *run, gt_result_file file) {
    g_autofree char *path = plain_file(run->name, file);
    return path ? gt_table_read(path, &(gt_read_settings){.header = true}, NULL) : NULL;
}

gt_notation gt_run_table_notation(const gt_table *table) {
    gt_notation notation = {0};
    if (table->separator != ',')
        gt_decimal_settle(table, NULL, GT_MARK_POINT, &notation);
    return notation;
}

json_t *gt_run_ranked(const gt_run *run, size_t rank) {
    const json_t *place = json_array_get(json_object_get(run->result, "ranking"), rank);
    if (!json_is_integer(place))
        return NULL;
    return json_array_get(json_object_get(run->result, "candidates"),
                          (size_t)json_integer_value(place));
}

const char *gt_run_option(const gt_run *run, const char *name) {
    return gt_member_text(json_object_get(run->request, "options"), name);
}

char *gt_stored_value_format(const json_t *value) {
    if (json_is_number(value))
        return g_strdup(gt_number_format(json_number_value(value)).text);
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "true" : "false");
    return g_strdup(json_is_string(value) ? json_string_value(value) : "");
}

static json_t *searched_by(const gt_run *run, const char *model) {
    const json_t *models = json_object_get(run->result, "models");
    for (size_t i = 0; i < json_array_size(models); i++)
        if (g_strcmp0(gt_member_text(json_array_get(models, i), "model"), model) == 0)
            return json_object_get(json_array_get(models, i), "searched");
    return NULL;
}

char *gt_run_describe_candidate(const gt_run *run, const json_t *candidate) {
    json_t *searched = searched_by(run, gt_member_text(candidate, "model"));
    GString *text = g_string_new(NULL);
    for (void *at = json_object_iter(searched); at; at = json_object_iter_next(searched, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *value = json_object_get(json_object_get(candidate, "params"), name);
        g_autofree char *shown = gt_stored_value_format(value);
        if (value)
            g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", name, shown);
    }
    return g_string_free(text, FALSE);
}

void gt_run_free(gt_run *run) {
    if (!run)
        return;
    json_decref(run->request);
    json_decref(run->result);
    g_free(run->name);
    g_free(run->home);
    g_free(run);
}
