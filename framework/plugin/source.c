#include "plugin/source.h"

#include "base/compare.h"
#include "base/system/install.h"
#include "space/schema/parts.h"

#include <stdio.h>
#include <stdlib.h>

#define SUFFIX ".so"

bool gt_is_plugin_name(const char *name) {
    return name && *name && name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")] == 0;
}

bool gt_is_model_name(const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, GT_PART_SEPARATOR, -1);
    for (char **part = parts; *part; part++)
        if (!gt_is_plugin_name(*part))
            return false;
    return parts[0] != NULL;
}

/* In order. An empty entry, which a shell's PATH would take for the current folder, is skipped. */
static GStrv search_folders(const gt_plugin_settings *settings) {
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    const char *lists[] = {settings->dirs, g_getenv("GRIDTUNE_PLUGIN_PATH")};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_auto(GStrv) entries = g_strsplit(lists[i] ? lists[i] : "", ":", -1);
        for (char **entry = entries; *entry; entry++)
            if (**entry)
                g_strv_builder_add(folders, *entry);
    }
    g_autofree char *installed = gt_installed_path("plugins");
    g_strv_builder_add(folders, installed);
    return g_strv_builder_end(folders);
}

static void add_name(GPtrArray *names, const char *name) {
    if (gt_is_plugin_name(name) &&
        !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(name));
}

GStrv gt_plugin_names(const gt_plugin_settings *settings) {
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; settings->own && i < settings->own->len; i++)
        add_name(names, g_array_index(settings->own, const gridtune_plugin *, i)->name);
    g_autoptr(GList) served = settings->programs ? g_hash_table_get_keys(settings->programs) : NULL;
    for (const GList *name = served; name; name = name->next)
        add_name(names, name->data);
    g_auto(GStrv) folders = search_folders(settings);
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GDir) listing = g_dir_open(*folder, 0, NULL);
        for (const char *file = NULL; listing && (file = g_dir_read_name(listing));) {
            if (!g_str_has_suffix(file, SUFFIX))
                continue;
            g_autofree char *name = g_strndup(file, strlen(file) - strlen(SUFFIX));
            add_name(names, name);
        }
    }
    g_ptr_array_sort(names, gt_compare_strings);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

static bool take_file(const char *path, gt_source *source) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    source->path = realpath(path, NULL);
    return source->path != NULL;
}

/* Whether the name or the first line shows a script, or source code. */
static bool is_source_code(const char *path) {
    if (g_regex_match_simple("\\.(py|ipynb|r|jl|sh|c|cc|cpp)$", path, G_REGEX_CASELESS, 0))
        return true;
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char start[2] = {0};
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return size == sizeof start && memcmp(start, "#!", sizeof start) == 0;
}

static bool refuse_source_code(const char *model, GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s is a script or source code, but a model is a compiled plugin; "
                   "`gridtune models` lists them, and `gridtune new-plugin NAME` starts a new one",
                   model);
}

static bool find_by_path(const char *path, gt_source *source, GError **error) {
    if (is_source_code(path))
        return refuse_source_code(path, error);
    if (!take_file(path, source))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s: there is no such plugin file", path);
    return true;
}

static bool find_part(const char *model, const char *kind, const gt_plugin_settings *settings,
                      gt_source *source, GError **error) {
    if (strchr(model, '/'))
        return find_by_path(model, source, error);
    GStrv program = settings->programs ? g_hash_table_lookup(settings->programs, model) : NULL;
    if (program) {
        source->program = g_strdupv(program);
        source->served_name = g_strdup(model);
    }
    for (guint i = 0; settings->own && i < settings->own->len; i++) {
        const gridtune_plugin *table = g_array_index(settings->own, const gridtune_plugin *, i);
        if (g_strcmp0(table->name, model) == 0) {
            source->table = table;
            return true;
        }
    }
    if (program)
        return true;
    g_auto(GStrv) folders = search_folders(settings);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_strconcat(*folder, "/", model, SUFFIX, NULL);
        if (take_file(path, source))
            return true;
    }
    if (is_source_code(model))
        return refuse_source_code(model, error);
    if (g_str_equal(model, "auto"))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "auto is a search among all the models, and not one of them; name a model, "
                       "such as one that it chose");
    g_auto(GStrv) names = gt_plugin_names(settings);
    g_autofree char *hint =
        g_str_has_suffix(model, SUFFIX)
            ? g_strdup_printf("; for a file in this folder, write ./%s", model)
            : gt_suggest(model, (const char *const *)names, g_strv_length(names));
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "there is no %s \"%s\"%s", kind, model, hint);
}

static bool find_chain(const char *model, const gt_plugin_settings *settings, gt_source *source,
                       GError **error) {
    g_auto(GStrv) names = g_strsplit(model, GT_PART_SEPARATOR, -1);
    source->n_steps = g_strv_length(names) - 1;
    source->steps = g_new0(gt_source, source->n_steps);
    for (size_t s = 0; s <= source->n_steps; s++) {
        bool is_step = s < source->n_steps;
        gt_source *part = is_step ? &source->steps[s] : source;
        if (!*g_strstrip(names[s]))
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "\"%s\" lacks a name beside a \"+\"; write STEP+MODEL", model);
        if (!find_part(names[s], is_step ? "step" : "model", settings, part, error))
            return false;
        if (part->program)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "%s is served by a worker program, so it cannot be part of a chain",
                           names[s]);
    }
    return true;
}

bool gt_source_find(const char *model, const gt_plugin_settings *settings, gt_source *source,
                    GError **error) {
    *source = (gt_source){0};
    bool is_one_path = strchr(model, '/') && g_file_test(model, G_FILE_TEST_EXISTS);
    if (is_one_path || !strstr(model, GT_PART_SEPARATOR))
        return find_part(model, "model", settings, source, error);
    return find_chain(model, settings, source, error);
}

bool gt_source_needs_caller(const gt_source *source) {
    for (size_t s = 0; s < source->n_steps; s++)
        if (source->steps[s].table)
            return true;
    return source->table && !source->program;
}

gt_source gt_source_copy(const gt_source *source) {
    gt_source copy = {.table = source->table,
                      .path = g_strdup(source->path),
                      .program = g_strdupv(source->program),
                      .served_name = g_strdup(source->served_name),
                      .open_parameters = g_strdup(source->open_parameters),
                      .n_steps = source->n_steps,
                      .steps = g_new0(gt_source, source->n_steps)};
    for (size_t s = 0; s < source->n_steps; s++)
        copy.steps[s] = gt_source_copy(&source->steps[s]);
    return copy;
}

void gt_source_clear(gt_source *source) {
    for (; source->n_steps > 0; source->n_steps--)
        gt_source_clear(&source->steps[source->n_steps - 1]);
    g_clear_pointer(&source->steps, g_free);
    g_clear_pointer(&source->path, g_free);
    g_clear_pointer(&source->program, g_strfreev);
    g_clear_pointer(&source->served_name, g_free);
    g_clear_pointer(&source->open_parameters, g_free);
}
