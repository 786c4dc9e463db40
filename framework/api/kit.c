/* The calls for plugin authors. */
#include "api/entry.h"
#include "base/install.h"
#include "generated/plugin_template.h"
#include "report/records.h"
#include "report/settings.h"
#include "search/check.h"

#include <errno.h>
#include <glib/gstdio.h>

#define TEMPLATE_NAME "shepard"

static bool write_file(const char *folder, const char *file, const GString *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents(path, text->str, (gssize)text->len, &failure) ||
           GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR, "%s", failure->message);
}

static GString *renamed(const char *template, const char *name) {
    GString *text = g_string_new(template);
    g_string_replace(text, TEMPLATE_NAME, name, 0);
    return text;
}

/* Lets CMake find this installation wherever it is. */
static void add_package_hint(GString *script) {
    g_autofree char *path = gt_installed_path("../cmake/gridtune");
    g_autofree char *folder = g_canonicalize_filename(path, NULL);
    g_autofree char *call = g_strdup_printf("(gridtune REQUIRED HINTS [==[%s]==])", folder);
    g_string_replace(script, "(gridtune REQUIRED)", call, 1);
}

static bool write_project(const char *name, GError **error) {
    if (!gt_is_plugin_name(name))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "\"%s\" cannot name a plugin; use letters, digits, \"_\" and \"-\"", name);
    if (g_mkdir(name, 0777) != 0)
        return errno == EEXIST ? GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                                         "./%s exists already; choose another name", name)
                               : GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR, "cannot make ./%s: %s", name,
                                         g_strerror(errno));
    g_autoptr(GString) script = renamed(template_script, name);
    g_autoptr(GString) source = renamed(template_source, name);
    g_autofree char *source_file = g_strconcat(name, ".c", NULL);
    add_package_hint(script);
    return write_file(name, "CMakeLists.txt", script, error) &&
           write_file(name, source_file, source, error);
}

gridtune_status gridtune_new_plugin(const char *name, gridtune_error **error) {
    gt_entry entry = gt_enter();
    write_project(name, &entry.error);
    return gt_leave(entry, error);
}

typedef struct tally {
    gt_page page;
    json_t *checks; /* NULL for text */
    size_t counts[GT_CHECK_FAILED + 1];
} tally;

static void print_finding(gt_page *page, const gt_finding *finding, const char *verdict) {
    enum {
        INDENT = 24
    };
    bool failed = finding->state == GT_CHECK_FAILED;
    gt_page_look(page, failed ? GT_BOLD : finding->state == GT_CHECK_SKIPPED ? GT_DIM : GT_PLAIN);
    gt_page_raw(page, "%-15s%-9s", finding->check->name, verdict);
    gt_page_wrapped(page, finding->text ? finding->text : finding->check->claim, INDENT);
    gt_page_look(page, GT_PLAIN);
    if (failed) {
        gt_page_raw(page, "%*s", INDENT, "");
        gt_page_wrapped(page, finding->check->advice, INDENT);
    }
    gt_page_flush(page, NULL);
}

static void take_finding(const gt_finding *finding, void *user) {
    static const char *const verdicts[] = {
        [GT_CHECK_PASSED] = "ok", [GT_CHECK_SKIPPED] = "skipped", [GT_CHECK_FAILED] = "failed"};
    tally *self = user;
    const gt_check *check = finding->check;
    self->counts[finding->state]++;
    if (self->checks)
        json_array_append_new(self->checks,
                              json_pack("{ss ss ss so ss?}", "name", check->name, "claim",
                                        check->claim, "status", verdicts[finding->state], "reason",
                                        gt_json_text(finding->text), "advice",
                                        finding->state == GT_CHECK_FAILED ? check->advice : NULL));
    else
        print_finding(&self->page, finding, verdicts[finding->state]);
}

static bool report_checks(tally *self, const char *model, const gt_settings *settings,
                          GError **error) {
    g_autoptr(json_t) report = json_pack("{so s[]}", "model", gt_json_text(model), "checks");
    self->checks = settings->style.json ? json_object_get(report, "checks") : NULL;
    if (!gt_check_plugin(model, &settings->run, take_finding, self, error))
        return false;
    size_t failed = self->counts[GT_CHECK_FAILED];
    size_t tried = failed + self->counts[GT_CHECK_PASSED];
    if (self->checks)
        gt_page_json(&self->page, report);
    else if (!failed)
        gt_page_raw(&self->page, "\nAll %zu checks that apply passed.\n", tried);
    return gt_page_flush(&self->page, error) &&
           (!failed || GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "%s failed %zu of %zu checks", model,
                               failed, tried));
}

gridtune_status gridtune_check(const char *model, const gridtune_options *options,
                               gridtune_write_fn write, void *user, gridtune_error **error) {
    gt_entry entry = gt_enter();
    const gt_settings *settings = (const gt_settings *)gt_options_or_default(options);
    tally self = {.page = gt_page_open(write, user, GT_TEXT)};
    self.page.width = settings->style.width;
    self.page.color = settings->style.color;
    report_checks(&self, model, settings, &entry.error);
    gt_page_clear(&self.page);
    return gt_leave(entry, error);
}
