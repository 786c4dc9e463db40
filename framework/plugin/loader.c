#include "plugin/loader.h"

#include "plugin/chain.h"
#include "space/open_parameters.h"

#include <dlfcn.h>
#include <string.h>

/* The first version's sizes: no plugin's are smaller. */
#define MIN_TABLE (offsetof(gridtune_plugin, unavailable) + sizeof(void (*)(void)))
#define MIN_PARAMETER (offsetof(gridtune_parameter, regression) + sizeof(gridtune_override))
#define MIN_CITATION (offsetof(gridtune_citation, url) + sizeof(const char *))

/* Copies a list whose items have the plugin's `given` size into one with our `size`. It ends at
 * the item whose text at `key` is NULL. */
static void *resize_list(const void *list, size_t given, size_t size, size_t key) {
    const char *items = list;
    size_t count = 0;
    while (items && *(const char *const *)(const void *)(items + count * given + key))
        count++;
    char *copy = g_malloc0_n(count + 1, size);
    for (size_t i = 0; i < count; i++)
        memcpy(copy + i * size, items + i * given, MIN(given, size));
    return copy;
}

static bool check_functions(const gridtune_plugin *table, const char *place, GError **error) {
    if (table->flags & GRIDTUNE_STEP) {
        if (table->resample ? table->fit || table->transform : !table->fit || !table->transform)
            return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                           "%s: a step's table needs fit and transform, or else resample alone",
                           place);
        return true;
    }
    if (table->transform || table->resample)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                       "%s: its table has a step's functions, so its flags need GRIDTUNE_STEP",
                       place);
    if (!table->evaluate && !(table->fit && table->predict))
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                       "%s: its table needs fit and predict, or else evaluate", place);
    return true;
}

static bool adopt_table(gt_plugin *plugin, const gridtune_plugin *given, const char *place,
                        GError **error) {
    if (given->abi_version != GRIDTUNE_ABI_VERSION)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                       "%s was built for plugin ABI version %u, but this gridtune has version %d; "
                       "rebuild it against this gridtune's plugin.h",
                       place, given->abi_version, GRIDTUNE_ABI_VERSION);
    if (given->table_size < MIN_TABLE || given->parameter_size < MIN_PARAMETER ||
        given->citation_size < MIN_CITATION)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                       "%s: its table must start with GRIDTUNE_PLUGIN_HEAD", place);
    gridtune_plugin *table = &plugin->table;
    memcpy(table, given, MIN(given->table_size, sizeof *table));
    table->parameters = plugin->parameters =
        resize_list(given->parameters, given->parameter_size, sizeof(gridtune_parameter),
                    offsetof(gridtune_parameter, name));
    table->citations = plugin->citations =
        resize_list(given->citations, given->citation_size, sizeof(gridtune_citation),
                    offsetof(gridtune_citation, title));
    table->table_size = sizeof *table;
    table->parameter_size = sizeof(gridtune_parameter);
    table->citation_size = sizeof(gridtune_citation);
    if (!table->version)
        table->version = "0";
    if (!gt_is_plugin_name(table->name))
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                       "%s: its table needs a name of letters, digits, \"_\" and \"-\"", place);
    if (!check_functions(table, place, error))
        return false;
    if (!table->evaluate && !(table->flags & (GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES)))
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                       "%s: its flags need GRIDTUNE_CLASSIFIES, GRIDTUNE_REGRESSES or both", place);
    return true;
}

/* A library is never unloaded: those that it links may have started threads. */
static const gridtune_plugin *open_library(gt_plugin *plugin, const char *path, GError **error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        gt_set_error(error, GRIDTUNE_BAD_PLUGIN, "cannot load the plugin %s: %s", path, dlerror());
        return NULL;
    }
    *(void **)&plugin->blas_threads = dlsym(library, "openblas_get_num_threads");
    *(void **)&plugin->set_blas_threads = dlsym(library, "openblas_set_num_threads");
    const gridtune_plugin *table = dlsym(library, "gridtune_plugin_table");
    if (!table)
        gt_set_error(error, GRIDTUNE_BAD_PLUGIN,
                     "%s is not a gridtune plugin: it exports no gridtune_plugin_table", path);
    return table;
}

static bool add_open_parameters(gt_plugin *plugin, const char *given, GError **error) {
    if (!given || !(plugin->table.flags & GRIDTUNE_OPEN))
        return true;
    gridtune_parameter *all = gt_open_parameters_add(&plugin->table, given, error);
    if (!all)
        return false;
    g_free(plugin->parameters);
    plugin->table.parameters = plugin->parameters = all;
    return true;
}

static gt_plugin *load_part(const gt_source *source, GError **error) {
    if (source->program && !source->table) {
        gt_set_error(error, GRIDTUNE_BAD_PLUGIN,
                     "%s is served by a worker program, so this process cannot load it; add its "
                     "table with gridtune_options_add_plugin",
                     source->served_name);
        return NULL;
    }
    g_autoptr(gt_plugin) plugin = g_new0(gt_plugin, 1);
    const gridtune_plugin *table =
        source->table ? source->table : open_library(plugin, source->path, error);
    const char *place = source->table ? "the caller's plugin" : source->path;
    if (!table)
        return NULL;
    if (!adopt_table(plugin, table, place, error))
        return NULL;
    if (!add_open_parameters(plugin, source->open_parameters, error))
        return NULL;
    return g_steal_pointer(&plugin);
}

gt_plugin *gt_plugin_load(const gt_source *source, GError **error) {
    if (source->n_steps == 0)
        return load_part(source, error);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)gt_plugin_free);
    for (size_t s = 0; s <= source->n_steps; s++) {
        gt_plugin *part = load_part(s < source->n_steps ? &source->steps[s] : source, error);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, part);
    }
    return gt_chain_join(parts, error);
}

void gt_plugin_free(gt_plugin *plugin) {
    if (!plugin)
        return;
    gt_chain_free(plugin->chain);
    g_free(plugin->parameters);
    g_free(plugin->citations);
    g_free(plugin);
}
